//! The ticks of a clock.

use depmeter_measure::Series;
use depmeter_names::{ClockName, DatePart, Timing};
use depmeter_sample::{Calendar, Cycle};

use super::Columns;
use super::clock::Clock;

/// A clock is regular if so large a share of its steps lie this near a whole number of ticks. Working
/// days have four in five at one tick, and months differ by a tenth.
const REGULAR_SHARE: f64 = 0.7;
const NEAR: f64 = 0.15;

/// The usual step of an uneven clock has this many ticks, so that the lengths of its gaps survive.
const TICKS_AN_UNEVEN_STEP: f64 = 32.0;

const WEEK: usize = 7;

pub(super) struct Ticks {
    pub(super) of_stamps: Vec<u32>,
    pub(super) calendar: Calendar,
    pub(super) local_shifts: Option<Vec<u32>>,
    pub(super) length: TickLength,
}

/// How long one tick of a clock usually is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TickLength {
    /// The length.
    pub size: f64,
    /// Whether that is in seconds, and not in the clock's own numbers.
    pub is_seconds: bool,
    /// Whether it is a day of a clock that skips some days of every week.
    pub is_business_day: bool,
}

impl Ticks {
    /// The tick of each stamp. Rows without a time come last.
    pub(super) fn new(clock: &Clock, columns: &Columns<'_>) -> Self {
        let times = clock.times(columns);
        let apart = differences(&times);
        // Where rows are absent, the shorter steps still show the tick.
        let tick = quantile(&apart, 0.25).unwrap_or(1.0);
        let is_regular = is_regular(&apart, tick);
        let seconds = clock.seconds(columns);
        let (size, steps) = match is_regular {
            true => (tick, steps(&times, tick)),
            false => {
                let size = uneven_tick(tick, seconds);
                (size, uneven_steps(&times, size))
            }
        };
        // Very long gaps are cut, so that all ticks fit.
        let (all, mut ticks) = (steps.iter().map(|&step| step as f64).sum::<f64>(), vec![0]);
        let is_cut = all + clock.stamps.count as f64 > f64::from(u32::MAX);
        let longest = u32::MAX as usize / if is_cut { clock.stamps.count } else { 1 };
        for stamp in 1..clock.stamps.count {
            let step = steps.get(stamp - 1).map_or(1, |&step| step.min(longest));
            ticks.push(ticks[stamp - 1] + step as u32);
        }
        let mean = (times[times.len() - 1] - times[0]) / f64::from(ticks[times.len() - 1].max(1));
        let calendar = seconds.filter(|_| !is_cut).map(|seconds| Calendar::of_tick(seconds * mean));
        let is_day =
            seconds.is_some_and(|own| (own * size / Cycle::Day.seconds() - 1.0).abs() <= NEAR);
        let length = TickLength {
            size: size * seconds.unwrap_or(1.0),
            is_seconds: seconds.is_some(),
            is_business_day: is_day && is_regular && open_days(&times, tick).contains(&false),
        };
        Self {
            of_stamps: ticks,
            calendar: calendar.unwrap_or_default(),
            local_shifts: clock.local_shifts(columns, length.size),
            length,
        }
    }
}

impl Clock {
    /// Whether most of its times are one step after another.
    pub(super) fn has_even_steps(&self, columns: &Columns<'_>) -> bool {
        let steps = differences(&self.times(columns));
        let Some(tick) = quantile(&steps, 0.5) else { return false };
        let near = steps.iter().filter(|&&step| (step - tick).abs() <= NEAR * tick).count();
        near as f64 >= REGULAR_SHARE * steps.len() as f64
    }

    /// The finite time of each stamp that has one. A date and a time of day are added up. The stamps of other parts
    /// are just counted.
    fn times(&self, columns: &Columns<'_>) -> Vec<f64> {
        let counted = || Vec::from_iter((0..self.stamps.count).map(|stamp| stamp as f64));
        let Some(parts) = self.added_parts(columns) else { return counted() };
        let mut times = vec![None; self.stamps.count];
        for (row, &stamp) in self.stamps.codes.iter().enumerate() {
            let each = parts.iter().map(|(series, unit)| Some(series.number(row)? * unit));
            times[stamp as usize] = each.sum();
        }
        let times: Vec<f64> = times.into_iter().flatten().collect();
        let is_usable = times.len() > 1 && times.is_sorted();
        if is_usable && (times[times.len() - 1] - times[0]).is_finite() { times } else { counted() }
    }

    /// Its columns, each with its unit in that of the first, if they add up to a time.
    fn added_parts<'c>(&self, columns: &Columns<'c>) -> Option<Vec<(&'c Series<'c>, f64)>> {
        let date = columns[self.columns[0]]?;
        let mut parts = vec![(date, 1.0)];
        for &column in &self.columns[1..] {
            let series = columns[column]?;
            let is_hour = series.clock_name() == Some(ClockName::Part(DatePart::Hour));
            let seconds = step(series).or(is_hour.then_some(3600.0))?;
            parts.push((series, seconds / step(date)?));
        }
        Some(parts)
    }

    /// For each stamp, the ticks of this many seconds by which its local time is ahead of that in winter.
    fn local_shifts(&self, columns: &Columns<'_>, tick: f64) -> Option<Vec<u32>> {
        let times = columns[self.columns[0]]?;
        let (zone, step) = (times.zone()?, step(times)?);
        let mut offsets = vec![None; self.stamps.count];
        for (row, &stamp) in self.stamps.codes.iter().enumerate() {
            offsets[stamp as usize] = times.number(row).map(|time| zone.offset(time * step));
        }
        let least = offsets.iter().flatten().copied().min()?;
        let shift = |offset: &Option<i32>| {
            (f64::from(offset.unwrap_or(least) - least) / tick).round() as u32
        };
        Some(offsets.iter().map(shift).collect())
    }

    /// The length of one step of its [`times`](Self::times), if its kind or its name tells.
    fn seconds(&self, columns: &Columns<'_>) -> Option<f64> {
        if let Some(unit) = self.added_parts(columns).and_then(|parts| step(parts[0].0)) {
            return Some(unit);
        }
        let finest = columns[*self.columns.last()?].filter(|finest| !finest.is_time())?;
        let (day, year) = (Cycle::Day.seconds(), Cycle::Year.seconds());
        let part = match finest.clock_name() {
            Some(ClockName::Part(part)) => part,
            _ if finest.looks_like_years() => DatePart::Year,
            _ => return None,
        };
        // The stamps of several parts are counted, so the finest must take all its values.
        let is_counted_in_full = self.columns.len() == 1 || finest.distinct() + 1 >= part.cycle();
        match part {
            _ if !is_counted_in_full => None,
            DatePart::Year => Some(year),
            DatePart::Quarter => Some(year / 4.0),
            DatePart::Month => Some(year / 12.0),
            DatePart::Week => Some(Cycle::Week.seconds()),
            DatePart::Day => Some(day),
            DatePart::Hour => Some(day / 24.0),
            _ => None,
        }
    }
}

/// For times, the seconds of one step of their numbers.
fn step(series: &Series<'_>) -> Option<f64> {
    series.time_scale().map(|scale| scale.seconds)
}

/// Whether most of some steps are whole numbers of a tick.
pub(crate) fn is_regular(steps: &[f64], tick: f64) -> bool {
    let is_whole = |&&step: &&f64| (step / tick - (step / tick).round().max(1.0)).abs() <= NEAR;
    steps.iter().filter(is_whole).count() as f64 >= REGULAR_SHARE * steps.len() as f64
}

fn differences(times: &[f64]) -> Vec<f64> {
    times.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// That of some steps, unless it is 0.
pub(crate) fn quantile(steps: &[f64], share: f64) -> Option<f64> {
    let place = (steps.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*steps.to_vec().select_nth_unstable_by(place, f64::total_cmp).1).filter(|&step| step > 0.0)
}

/// The place of a time in a week of seven ticks, which starts at the `first` time.
fn weekday(time: f64, first: f64, tick: f64) -> usize {
    ((time - first) / tick).round().rem_euclid(WEEK as f64) as usize % WEEK
}

/// Whether any time falls on each [`weekday`].
fn open_days(times: &[f64], tick: f64) -> [bool; WEEK] {
    let mut is_open = [false; WEEK];
    times.iter().for_each(|&time| is_open[weekday(time, times[0], tick)] = true);
    is_open
}

/// The ticks of this length from each time to the next, at least 1. Days of the week on which no time
/// ever falls are no gaps.
pub(crate) fn steps(times: &[f64], tick: f64) -> Vec<usize> {
    let day = |time: f64| weekday(time, times[0], tick);
    let is_open = open_days(times, tick);
    let open_days = is_open.iter().filter(|&&is_open| is_open).count();
    let step = |times: &[f64]| {
        let ticks = ((times[1] - times[0]) / tick).round() as usize;
        let of_last_week =
            (1..=ticks % WEEK).filter(|ahead| is_open[(day(times[0]) + ahead) % WEEK]);
        (ticks / WEEK * open_days + of_last_week.count()).max(1)
    };
    times.windows(2).map(step).collect()
}

/// The tick of an uneven clock whose shorter steps have this length. If `seconds` says how long its numbers are, a
/// day has a whole number of ticks.
fn uneven_tick(usual: f64, seconds: Option<f64>) -> f64 {
    let size = usual / TICKS_AN_UNEVEN_STEP;
    match seconds.map(|seconds| Cycle::Day.seconds() / seconds) {
        Some(day) if day >= size => day / (day / size).round(),
        _ => size,
    }
}

/// The steps of this length from each time to the next, at least 1. What one loses by rounding is made up by the
/// following ones, so that a count of steps stays true to the time.
pub(crate) fn uneven_steps(times: &[f64], step: f64) -> Vec<usize> {
    let (mut steps, mut owed) = (Vec::new(), 0.0);
    for pair in times.windows(2) {
        // A new unit starts the clock again.
        let due = if pair[1] < pair[0] { 1.0 } else { owed + (pair[1] - pair[0]) / step };
        steps.push(due.round().max(1.0) as usize);
        owed = due - due.round().max(1.0);
    }
    steps
}
