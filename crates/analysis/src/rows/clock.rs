//! A column of times that ticks nearly regularly. Other dates, such as of birth, are ordinary columns.

use depmeter_measure::Series;
use depmeter_sample::name_words;

use super::{Columns, groups, numbered};

/// Numbers are times under a name with one of these words.
const TIME_WORDS: [&str; 17] = [
    "t",
    "time",
    "timestamp",
    "ts",
    "epoch",
    "date",
    "datetime",
    "year",
    "month",
    "week",
    "day",
    "hour",
    "step",
    "period",
    "wave",
    "visit",
    "frame",
];

/// So large a share of the steps must be near the usual one. Working days have four in five.
const REGULAR: f64 = 0.7;

/// A clock has at least so many ticks, or in each of many groups a few.
const LEAST_TICKS: usize = 10;
const LEAST_TICKS_IN_GROUPS: usize = 3;

const WEEK: usize = 7;

fn candidates<'c>(columns: &'c Columns<'c>) -> impl Iterator<Item = (usize, &'c Series<'c>)> {
    let is_named = |series: &Series<'_>| {
        name_words(series.name()).iter().any(|word| TIME_WORDS.contains(&word.as_str()))
    };
    let times = numbered(columns).filter(|(_, series)| series.is_time());
    let numbers = numbered(columns).filter(move |(_, series)| {
        !series.is_time() && !series.is_categorical() && is_named(series)
    });
    times.chain(numbers).filter(|(_, series)| 10 * series.count() >= 9 * series.rows())
}

/// The times, where a gap has that of the row before it.
pub(crate) fn carried(series: &Series<'_>) -> Vec<f64> {
    let mut last = (0..series.rows()).find_map(|row| series.number(row)).unwrap_or(0.0);
    let carry = |row: usize| {
        last = series.number(row).unwrap_or(last);
        last
    };
    (0..series.rows()).map(carry).collect()
}

/// The ticks from each row to the next, at least 1. A tick is the median step within the `groups`.
/// Days of the week on which no row ever falls are no gaps.
pub(crate) fn steps(times: &[f64], groups: Option<&[u32]>) -> Option<Vec<usize>> {
    let is_within = |&row: &usize| groups.is_none_or(|codes| codes[row] == codes[row - 1]);
    let mut within: Vec<f64> =
        (1..times.len()).filter(is_within).map(|row| times[row] - times[row - 1]).collect();
    let middle = within.len().checked_sub(1)?.div_ceil(2);
    let tick = Some(*within.select_nth_unstable_by(middle, f64::total_cmp).1)
        .filter(|&tick| tick > 0.0)?;

    let day =
        |time: f64| ((time - times[0]) / tick).round().rem_euclid(WEEK as f64) as usize % WEEK;
    let mut is_open = [false; WEEK];
    times.iter().for_each(|&time| is_open[day(time)] = true);
    let open_days = is_open.iter().filter(|&&is_open| is_open).count();
    let step = |times: &[f64]| {
        let ticks = ((times[1] - times[0]) / tick).round() as usize;
        let of_last_week =
            (1..=ticks % WEEK).filter(|ahead| is_open[(day(times[0]) + ahead) % WEEK]);
        (ticks / WEEK * open_days + of_last_week.count()).max(1)
    };
    Some(times.windows(2).map(step).collect())
}

/// The tick of each row in this order, or only the first if most rows share their time.
pub(super) fn ticks(clock: &Series<'_>, order: Option<&[u32]>) -> Vec<u32> {
    let mut times = carried(clock);
    if let Some(order) = order {
        times = depmeter_copula::gather(&times, order);
    }
    let (mut ticks, mut tick) = (vec![0], 0_u32);
    for step in steps(&times, None).unwrap_or_default() {
        tick = tick.saturating_add(step.try_into().unwrap_or(u32::MAX));
        ticks.push(tick);
    }
    ticks
}

/// The median of some numbers, if most are near it.
pub(crate) fn usual(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    let median = *values.select_nth_unstable_by(middle, f64::total_cmp).1;
    let near = values.iter().filter(|&&value| (value - median).abs() <= 0.15 * median).count();
    (near as f64 >= REGULAR * values.len() as f64).then_some(median)
}

/// How many rows share each tick, if the ticks are regular within each group.
fn rows_a_tick(times: &[f64], codes: Option<&[u32]>) -> Option<f64> {
    struct Row {
        group: u32,
        time: f64,
    }
    let row =
        |(row, &time): (usize, &f64)| Row { group: codes.map_or(0, |codes| codes[row]), time };
    let mut rows: Vec<Row> = times.iter().enumerate().map(row).collect();
    rows.sort_by(|a, b| a.group.cmp(&b.group).then(a.time.total_cmp(&b.time)));
    let (mut steps, mut counts, mut groups) = (Vec::new(), Vec::new(), 0);
    for group in rows.chunk_by(|a, b| a.group == b.group) {
        counts.extend(group.chunk_by(|a, b| a.time == b.time).map(|tick| tick.len() as f64));
        let apart = group.windows(2).map(|pair| pair[1].time - pair[0].time);
        steps.extend(apart.filter(|&step| step > 0.0));
        groups += 1;
    }
    let has_ticks = counts.len() >= LEAST_TICKS.max(LEAST_TICKS_IN_GROUPS * groups);
    usual(steps).and(usual(counts)).filter(|_| has_ticks)
}

/// The clock, within the groups if there are any. A date may stand for several rows in turn, as a
/// year does for its quarters, if the rows are in its order.
pub(super) fn find(columns: &Columns<'_>, codes: Option<&[u32]>) -> Option<usize> {
    let mut best: Option<(f64, usize)> = None;
    for (index, series) in candidates(columns) {
        let times = carried(series);
        let is_sorted = times.is_sorted() || times.iter().rev().is_sorted();
        let count = rows_a_tick(&times, codes).filter(|&count| count == 1.0 || is_sorted);
        if let Some(count) = count.filter(|&count| best.is_none_or(|best| count < best.0)) {
            best = Some((count, index));
        }
    }
    best.map(|(_, index)| index)
}

/// Categories and a clock, where each category has each tick once, as stations have their hours.
pub(super) fn find_panel(columns: &Columns<'_>, clock: Option<usize>) -> Option<(usize, usize)> {
    const MAX_TRIED: usize = 8;
    let known = clock.and_then(|clock| Some((clock, columns[clock]?)));
    let clocks: Vec<_> = if known.is_some() {
        Vec::from_iter(known)
    } else {
        candidates(columns).take(MAX_TRIED).collect()
    };
    for (clock, series) in
        clocks.into_iter().filter(|(_, series)| 3 * series.distinct() <= 2 * series.rows())
    {
        let times = carried(series);
        for (group, labels) in
            numbered(columns).filter(|(_, series)| series.is_categorical()).take(MAX_TRIED)
        {
            if rows_a_tick(&times, Some(&groups::codes(labels))) == Some(1.0) {
                return Some((group, clock));
            }
        }
    }
    None
}
