//! The unit and the scale on which a column stays readable.

use std::sync::Arc;

use depmeter::Series;
use depmeter::sample::{TimeKind, TimeScale};
use kuva::render::datetime::DateTimeAxis;
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::render_utils::generate_ticks;

use crate::numbers::{round_step, significant, written};

/// A column is skewed if the middle 80% of its values take less than this share of the axis.
const CROWDED: f64 = 0.25;

/// A logarithmic scale needs values that differ by this factor.
const LEAST_RATIO: f64 = 15.0;

const DAY: f64 = 86_400.0;

/// The units of a duration, with their seconds.
const UNITS: [(f64, &str); 5] =
    [(DAY, "days"), (3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms")];

/// No calendar date lies more seconds than this from 1970.
const FARTHEST_DATE: f64 = 1e12;

/// A date that lies more than this many median deviations from the median stands for "never", as
/// 9999-12-31 does. It is drawn at the edge.
const FAR_DATE: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    /// The values less an origin, in a unit. Both are plain unless the ticks could not be told apart.
    Linear { origin: f64, unit: f64 },
    /// The power of ten.
    Log,
    /// Straight up to this size, and beyond it a step for each power of ten, on both sides of 0.
    SignedLog(f64),
    /// Seconds since 1970.
    Date,
    /// Seconds since midnight.
    TimeOfDay,
}

/// A column's *numbers* become *values* in the unit that is shown, and those get *places* on the scale.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    /// The seconds of one step of the numbers, and of the unit. Both are 1 unless these are times.
    step: f64,
    unit: f64,
    /// Follows a value, as `min` or `UTC` does.
    suffix: &'static str,
    scale: Scale,
    /// The least and the greatest value.
    range: [f64; 2],
    has_far_dates: bool,
}

/// A labelled place on an axis.
#[derive(Clone)]
pub(crate) struct Tick {
    pub(crate) value: f64,
    pub(crate) text: String,
}

impl Axis {
    /// For some finite numbers of a column, of which there is at least one.
    pub(crate) fn new(series: &Series<'_>, numbers: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = numbers.collect();
        sorted.sort_by(f64::total_cmp);
        let time = series.time_scale();
        let step = time.map_or(1.0, |time| time.seconds);
        let (unit, suffix) = time.map_or((1.0, ""), |time| unit_of(time, &sorted));
        let (scale, range) = (Scale::Log, [0.0; 2]);
        let mut axis = Self { step, unit, suffix, scale, range, has_far_dates: false };
        sorted.iter_mut().for_each(|number| *number = axis.value(*number));

        let [low, high] = [sorted[0], sorted[sorted.len() - 1]];
        axis.range = [low, high];
        axis.scale = match time.map(|time| time.kind) {
            Some(TimeKind::OfDay) => Scale::TimeOfDay,
            Some(TimeKind::Date) if sorted[sorted.len() / 2].abs() < FARTHEST_DATE => {
                axis.range = near_dates(&sorted);
                axis.has_far_dates = axis.range != [low, high];
                Scale::Date
            }
            _ => skewed_scale(&sorted).unwrap_or_else(|| linear_scale(low, high)),
        };
        axis
    }

    /// One of the column's numbers in the unit that is shown.
    pub(crate) fn value(&self, number: f64) -> f64 {
        // Dividing by a whole number keeps midnight exact.
        if self.step < self.unit {
            number / (self.unit / self.step).round()
        } else {
            number * (self.step / self.unit)
        }
    }

    pub(crate) fn place(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Linear { origin, unit } => value / unit - origin / unit,
            Scale::Log => value.log10(),
            Scale::SignedLog(size) if value.abs() <= size => value / size,
            Scale::SignedLog(size) => value.signum() * (1.0 + value.abs().log10() - size.log10()),
            Scale::Date | Scale::TimeOfDay => value,
        }
    }

    /// The value of one of the column's numbers, within the axis.
    pub(crate) fn within(&self, number: f64) -> f64 {
        self.value(number).clamp(self.range[0], self.range[1])
    }

    /// The place of that value.
    pub(crate) fn place_of_number(&self, number: f64) -> f64 {
        self.place(self.within(number))
    }

    pub(crate) fn value_at(&self, place: f64) -> f64 {
        match self.scale {
            Scale::Linear { origin, unit } => origin + place * unit,
            Scale::Log => 10_f64.powf(place),
            Scale::SignedLog(size) if place.abs() <= 1.0 => place * size,
            Scale::SignedLog(size) => place.signum() * size * 10_f64.powf(place.abs() - 1.0),
            Scale::Date | Scale::TimeOfDay => place,
        }
    }

    pub(crate) fn is_linear(&self) -> bool {
        matches!(self.scale, Scale::Linear { .. })
    }

    pub(crate) fn is_calendar(&self) -> bool {
        matches!(self.scale, Scale::Date | Scale::TimeOfDay)
    }

    /// Whether a few far values would rule the mean.
    pub(crate) fn needs_median(&self) -> bool {
        matches!(self.scale, Scale::Log | Scale::Date)
    }

    /// The column's name, with the unit and the scale.
    pub(crate) fn title(&self, name: &str) -> String {
        let is_log = matches!(self.scale, Scale::Log | Scale::SignedLog(_));
        let mut notes = Vec::from_iter(Some(self.suffix).filter(|suffix| !suffix.is_empty()));
        notes.extend(is_log.then_some("log scale"));
        notes.extend(self.has_far_dates.then_some("far dates at the edge"));
        if notes.is_empty() { name.to_owned() } else { format!("{name} ({})", notes.join(", ")) }
    }

    /// A value with its unit, as exactly as the axis can show it.
    pub(crate) fn text(&self, value: f64) -> String {
        let half = self.range[1] / 2.0 - self.range[0] / 2.0;
        let date = |format: &str| DateTimeAxis::days(format).format_tick(value);
        let text = match self.scale {
            Scale::Date if half >= 12.0 * DAY => date("%Y-%m-%d"),
            Scale::Date if half >= 720.0 => date("%Y-%m-%d %H:%M"),
            Scale::Date => date("%Y-%m-%d %H:%M:%S"),
            Scale::TimeOfDay if half >= 720.0 => date("%H:%M"),
            Scale::TimeOfDay => date("%H:%M:%S"),
            Scale::Linear { .. } if half > 0.0 && value != 0.0 => {
                let digits = value.abs().log10().floor() - (half / 150.0).log10().floor() + 1.0;
                written(significant(value, digits.max(2.0) as usize))
            }
            _ => written(significant(value, 3)),
        };
        format!("{text} {}", self.suffix).trim_end().to_owned()
    }

    /// A mean of this many rows, with only the digits that chance leaves alone.
    pub(crate) fn rough_text(&self, value: f64, rows: f64) -> String {
        // About twice the standard error of that mean.
        let noise = (self.range[1] / 2.0 - self.range[0] / 2.0) / rows.sqrt();
        let date = |format: &str| DateTimeAxis::days(format).format_tick(value);
        match self.scale {
            Scale::Date if noise >= 180.0 * DAY => date("%Y"),
            Scale::Date if noise >= 7.0 * DAY => date("%Y-%m"),
            Scale::Linear { .. } if noise >= f64::MIN_POSITIVE => {
                let step = 10_f64.powf(noise.log10().floor());
                self.text((value / step).round() * step)
            }
            Scale::Log | Scale::SignedLog(_) => self.text(significant(value, 2)),
            _ => self.text(value),
        }
    }

    /// The difference between two values, to two digits and with its unit.
    pub(crate) fn difference_text(&self, difference: f64) -> String {
        format!("{} {}", written(significant(difference, 2)), self.suffix).trim_end().to_owned()
    }

    /// Round values that cut the axis into at most about `count` bins. The first is not above any
    /// value on it, and the last is above all.
    pub(crate) fn edges(&self, count: usize, is_whole: bool) -> Vec<f64> {
        let [low, high] = self.range;
        if matches!(self.scale, Scale::Log | Scale::SignedLog(_)) {
            let [first, last] = self.range.map(|value| self.place(value));
            let edge = |index: usize| {
                // The outer edges lie a little outside, so that rounding cannot move them in.
                let share = 1.1 * index as f64 / count as f64 - 0.05;
                significant(self.value_at(first + share * (last - first)).clamp(-1e308, 1e308), 2)
            };
            let mut edges = Vec::from_iter((0..=count).map(edge));
            edges.dedup();
            return edges;
        }
        let width = (high / count as f64 - low / count as f64).max(1e-12 * high.abs()).max(1e-300);
        let base = match self.scale {
            Scale::Linear { .. } => 1.0,
            _ => [DAY, 3600.0, 60.0].into_iter().find(|&base| width > 0.8 * base).unwrap_or(1.0),
        };
        let is_counted = is_whole || self.is_calendar() || low == high;
        let step = base * round_step((width / base).max(f64::from(is_counted)));
        let [first, last] = self.range.map(|value| (value / step + 1e-9).floor() as i64);
        let edge = |index: i64| significant((index as f64 * step).clamp(-1e308, 1e308), 15);
        (first..=last + 1).map(edge).collect()
    }

    /// A few round values between two others.
    pub(crate) fn ticks(&self, [low, high]: [f64; 2]) -> Vec<Tick> {
        if let Some(dates) = self.dates([low, high]) {
            let tick = |value: f64| Tick { value, text: dates.format_tick(value) };
            return dates.generate_ticks(low, high).into_iter().map(tick).collect();
        }
        let [first, last] = [low, high].map(|value| self.place(value));
        // A short part of a logarithmic scale holds too few powers of ten.
        let values = match self.decades_a_tick().filter(|step| last - first >= 2.0 * step) {
            Some(step) => {
                let indices = (first / step).ceil() as i64..=(last / step).floor() as i64;
                indices.map(|index| significant(self.value_at(index as f64 * step), 1)).collect()
            }
            None => generate_ticks(low / 10.0, high / 10.0, 5)
                .iter()
                .map(|tick| 10.0 * tick)
                .collect::<Vec<_>>(),
        };
        let tick = |value: f64| Tick { value, text: written(significant(value, 14)) };
        values.into_iter().filter(|value| (low..=high).contains(value)).map(tick).collect()
    }

    fn decades_a_tick(&self) -> Option<f64> {
        let decades = self.place(self.range[1]) - self.place(self.range[0]);
        match self.scale {
            Scale::Log if decades < 2.5 => Some(0.5),
            Scale::Log | Scale::SignedLog(_) => Some((decades / 6.0).ceil().max(1.0)),
            _ => None,
        }
    }

    fn dates(&self, [low, high]: [f64; 2]) -> Option<DateTimeAxis> {
        let mut dates = self.is_calendar().then(|| DateTimeAxis::auto(low, high))?;
        if self.scale == Scale::TimeOfDay && high - low >= 120.0 {
            dates.format = "%H:%M".to_owned();
        }
        let step = dates.generate_ticks(low, high).len().div_ceil(4).max(1);
        Some(dates.with_step(step))
    }
}

/// The axis in a figure of the plotting library, whose data are places.
impl Axis {
    fn label(&self, name: &str) -> String {
        let title = self.title(name);
        match self.scale {
            Scale::Linear { origin, unit } if origin != 0.0 => {
                format!("({title} − {origin:e}) / {unit:e}")
            }
            Scale::Linear { unit, .. } if unit != 1.0 => format!("{title} / {unit:e}"),
            _ => title,
        }
    }

    fn limits(&self) -> [f64; 2] {
        let [low, high] = self.range.map(|value| self.place(value));
        let room = if high > low { 0.04 * (high - low) } else { 0.5 };
        [low - room, high + room]
    }

    /// The distance between ticks, and their text, unless the library's own will do.
    fn tick_format(&self) -> Option<(f64, TickFormat)> {
        let axis = *self;
        let text = move |place: f64| written(significant(axis.value_at(place), 2));
        Some((self.decades_a_tick()?, TickFormat::Custom(Arc::new(text))))
    }

    pub(crate) fn across(&self, name: &str, layout: Layout) -> Layout {
        let [low, high] = self.limits();
        let mut layout =
            layout.with_x_label(self.label(name)).with_x_axis_min(low).with_x_axis_max(high);
        layout.x_datetime = self.dates([low, high]);
        match self.tick_format() {
            Some((step, format)) => layout.with_x_tick_step(step).with_x_tick_format(format),
            None => layout,
        }
    }

    pub(crate) fn up(&self, name: &str, layout: Layout) -> Layout {
        let [low, high] = self.limits();
        let mut layout =
            layout.with_y_label(self.label(name)).with_y_axis_min(low).with_y_axis_max(high);
        layout.y_datetime = self.dates([low, high]);
        match self.tick_format() {
            Some((step, format)) => layout.with_y_tick_step(step).with_y_tick_format(format),
            None => layout,
        }
    }
}

/// The seconds and the name of the unit in which some times are shown.
fn unit_of(time: TimeScale, sorted: &[f64]) -> (f64, &'static str) {
    if time.kind != TimeKind::Duration {
        return (1.0, if time.is_utc { "UTC" } else { "" });
    }
    let usual = sorted[sorted.len() / 10].abs().max(sorted[9 * sorted.len() / 10].abs());
    let fits = |&(unit, _): &(f64, &str)| usual * time.seconds >= 3.0 * unit;
    UNITS.into_iter().find(fits).unwrap_or(UNITS[UNITS.len() - 1])
}

/// The first and the last of the dates that are not far from the others. Each distinct date counts once.
fn near_dates(sorted: &[f64]) -> [f64; 2] {
    let mut dates = sorted.to_vec();
    dates.dedup();
    let median = dates[dates.len() / 2];
    let mut deviations = Vec::from_iter(dates.iter().map(|date| (date - median).abs()));
    deviations.sort_by(f64::total_cmp);
    let reach = (FAR_DATE * deviations[deviations.len() / 2]).min(FARTHEST_DATE);
    dates.retain(|date| (date - median).abs() <= reach);
    [dates[0], dates[dates.len() - 1]]
}

fn skewed_scale(sorted: &[f64]) -> Option<Scale> {
    let (low, high, tenth) = (sorted[0], sorted[sorted.len() - 1], sorted.len() / 10);
    let bulk = sorted[sorted.len() - 1 - tenth] / 2.0 - sorted[tenth] / 2.0;
    if bulk >= CROWDED * (high / 2.0 - low / 2.0) {
        return None;
    }
    if low > 0.0 {
        return (high / low >= LEAST_RATIO).then_some(Scale::Log);
    }
    let mut sizes: Vec<f64> =
        sorted.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
    sizes.sort_by(f64::total_cmp);
    let size = 10_f64.powf(sizes.get(sizes.len() / 4)?.log10().floor().max(-300.0));
    (high.max(-low) / size >= LEAST_RATIO).then_some(Scale::SignedLog(size))
}

fn linear_scale(low: f64, high: f64) -> Scale {
    let (half, size) = (high / 2.0 - low / 2.0, low.abs().max(high.abs()));
    let origin = if half < 1e-5 * size && (half > 0.0 || size > 1e6) { low } else { 0.0 };
    let is_plain = origin == 0.0 && (half == 0.0 || (1e-4..1e9).contains(&half));
    let unit =
        if is_plain || half == 0.0 { 1.0 } else { 10_f64.powf(half.log10().floor().max(-300.0)) };
    Scale::Linear { origin, unit }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(values: &[f64]) -> [f64; 2] {
        let axis = Axis::new(&Series::floats("x", values).unwrap(), values.iter().copied());
        axis.range.map(|value| axis.place(value))
    }

    fn of_times(seconds: &[f64], scale: TimeScale) -> Axis {
        let numbers = Vec::from_iter(seconds.iter().map(|time| time / scale.seconds));
        let series = Series::floats("t", &numbers).unwrap().into_times_in(scale);
        Axis::new(&series, numbers.iter().copied())
    }

    #[test]
    fn a_skewed_column_gets_powers_of_ten() {
        let mut values: Vec<f64> = (10..100).map(f64::from).chain([1e6]).collect();
        assert_eq!(places(&values), [1.0, 6.0]);
        values.push(-1000.0);
        assert_eq!(places(&values), [-3.0, 6.0]);
        assert_eq!(places(&values[..90]), [10.0, 99.0]);
    }

    #[test]
    fn dates_in_any_unit_are_the_same_and_one_in_9999_moves_no_other() {
        let days = (19_723..19_823).chain([2_932_896]).map(|day| f64::from(day) * DAY);
        for seconds in [DAY, 1.0, 1e-3, 1e-6, 1e-9] {
            let scale = TimeScale { seconds, kind: TimeKind::Date, is_utc: true };
            let axis = of_times(&Vec::from_iter(days.clone()), scale);
            assert_eq!(axis.range.map(|day| axis.text(day)), ["2024-01-01 UTC", "2024-04-09 UTC"]);
            assert_eq!(axis.title("t"), "t (UTC, far dates at the edge)");
        }
    }

    #[test]
    fn durations_and_times_of_day_are_no_dates() {
        let seconds = [240.0, 300.0, 720.0, 2000.0];
        let text = |kind: TimeKind| {
            let axis = of_times(&seconds, TimeScale { seconds: 1e-9, kind, is_utc: false });
            axis.text(axis.value(720e9))
        };
        assert_eq!([TimeKind::Duration, TimeKind::OfDay].map(text), ["12 min", "00:12"]);
    }
}
