//! Columns that go round like the hour, the weekday or the month. Their past predicts them in full,
//! so they have no innovations. A pair with one asks whether the other column follows that cycle.

use depmeter_copula::Ranking;

use crate::features::{FeatureRows, products};
use crate::innovations::batch_length;
use crate::{autoregression, effective_size, sandwich, seasons};
use depmeter_regress::Regression;
use depmeter_regress::vectors::{Vector, narrow};
use depmeter_sample::{Column, Structure};
use depmeter_stattests::tails;

/// A value must come round so often, and all values together so often.
const LEAST_TURNS: usize = 3;
const LEAST_RETURNS: usize = 10;

/// This many crossings of its median tell whether a wave is regular.
const MAX_CROSSINGS: usize = 200;

/// So large a share of the returns must be this near the usual one. Gaps spoil the others. A series
/// that switches at random reaches about half that share.
const REGULAR_SHARE: f64 = 0.65;
const NEAR: f64 = 0.2;

/// A wave is computed, and not measured, if its past leaves less than this share of its variance.
const EXACT: f64 = 1e-4;

/// The rows of one turn, if a column is a calendar or an exact wave.
pub(crate) fn period_rows(column: &Column<'_>) -> Option<usize> {
    turn_of_values(column.ranking()).or_else(|| turn_of_wave(column))
}

/// If the column crosses its median regularly, and its past predicts it in full.
fn turn_of_wave(column: &Column<'_>) -> Option<usize> {
    let ranks = column.ranking().doubled_ranks();
    let is_high = |row: u32| ranks[row as usize] as usize > ranks.len();
    let crossings: Vec<u32> = (1..ranks.len() as u32)
        .filter(|&row| is_high(row) != is_high(row - 1))
        .take(MAX_CROSSINGS)
        .collect();
    let period_rows = usual(crossings.windows(3).map(|rows| rows[2] - rows[0]).collect())?;
    let values = FeatureRows::of_values(&column.scaled().ok()?.values);
    let left = autoregression::innovations(values, None).lane(0);
    // The first rows have too short a past.
    let squares: f64 = left.iter().skip(autoregression::LAGS).map(|value| value * value).sum();
    (squares < EXACT * left.len() as f64 && LEAST_TURNS * period_rows <= left.len())
        .then_some(period_rows)
}

/// If each value comes round regularly. It may do so twice in a turn, as the sine of the hour does.
fn turn_of_values(ranking: &Ranking) -> Option<usize> {
    if LEAST_TURNS * ranking.distinct() > ranking.len() {
        return None;
    }
    let ranks = ranking.doubled_ranks();
    let (mut once, mut twice) = (Vec::new(), Vec::new());
    for tie in ranking.ties() {
        let rows = &ranking.order()[tie.start as usize..tie.end as usize];
        let mut starts = rows.to_vec();
        starts.retain(|&row| row > 0 && ranks[row as usize - 1] != ranks[row as usize]);
        starts.sort_unstable();
        once.extend(starts.windows(2).map(|starts| starts[1] - starts[0]));
        twice.extend(starts.windows(3).map(|starts| starts[2] - starts[0]));
    }
    // A value that lasts for many rows, as a month does for days, shows its turn sooner.
    let least = if ranking.distinct() * LEAST_RETURNS * 2 <= ranking.len() {
        seasons::LEAST_TURNS
    } else {
        LEAST_TURNS as f64
    };
    usual(once)
        .or_else(|| usual(twice))
        .filter(|&period_rows| least * period_rows as f64 <= ranking.len() as f64)
}

/// The median of some distances, if most are near it.
fn usual(mut distances: Vec<u32>) -> Option<usize> {
    let count = Some(distances.len()).filter(|&count| count >= LEAST_RETURNS)?;
    let median = *distances.select_nth_unstable(count / 2).1;
    let reach = (NEAR * f64::from(median)) as u32;
    let near = distances.iter().filter(|distance| distance.abs_diff(median) <= reach).count();
    (near as f64 >= REGULAR_SHARE * count as f64).then_some(median as usize)
}

/// The test of two sides with these turns, if either has one.
///
/// Without a link the `innovations` of the other side are noise, and so have nothing in common with
/// any fixed pattern. Two calendars must meet in the same way in each turn of the slower one.
pub(crate) fn p_value(
    [x, y]: [&FeatureRows; 2],
    turns: [Option<usize>; 2],
    innovations: impl Fn(usize) -> FeatureRows,
) -> Option<f64> {
    let test = |x: &FeatureRows, y: &FeatureRows, length: usize| {
        Some(sandwich::of_runs([x, y], [&x.rows, &y.rows], length, 1.0))
    };
    match turns {
        [None, None] => None,
        [Some(_), None] => test(x, &innovations(1), batch_length(x.rows.len())),
        [None, Some(_)] => test(y, &innovations(0), batch_length(x.rows.len())),
        [Some(first), Some(second)] => test(x, y, first.max(second)),
    }
}

/// Whether a series follows a wave that has a period of `period_rows`. The wave and the series' past are fitted together,
/// since the past alone would absorb a slow wave.
pub(crate) fn wave_p_value(
    features: &FeatureRows,
    period_rows: usize,
    structure: &Structure,
) -> f64 {
    // Beside a random walk, χ² is too large by about this over the number of turns.
    const DRIFT: f64 = 2.2;
    let (values, rows) = (narrow(&features.lane(0)), features.rows.len());
    let time = |row: usize| structure.times().map_or(row as f64, |times| times[row].into());
    let span = time(rows - 1) + 1.0;
    let estimate = period_rows as f64 * span / rows as f64;
    let known = structure
        .calendar()
        .periods()
        .map(|(_, period)| period)
        .find(|period| (period / estimate - 1.0).abs() < NEAR);
    let of_time =
        |map: &dyn Fn(f64) -> f64| Vector::from_iter((0..rows).map(|row| map(time(row)) as f32));
    let mut regression = Regression::new(rows);
    regression.add([autoregression::past(&values), vec![of_time(&|time| time / span)]].concat());
    let target = regression.enter(vec![values]).start;
    let (before, mut least) = (regression.sums().left(target).max(1e-30), 1.0_f64);
    for harmonic in [1.0, 2.0] {
        let pace = harmonic * std::f64::consts::TAU / known.unwrap_or(estimate);
        regression
            .add(vec![of_time(&|time| (pace * time).sin()), of_time(&|time| (pace * time).cos())]);
        let statistic =
            regression.freedom() as f64 * (before / regression.sums().left(target).max(1e-30)).ln();
        least = least.min(
            2.0 * tails::chi_squared(
                statistic / (1.0 + DRIFT * period_rows as f64 / rows as f64),
                2.0 * harmonic,
            ),
        );
    }
    least
}

/// From how much the strongest correlation varies between turns.
pub(crate) fn effective_rows([x, y]: [&FeatureRows; 2], period_rows: usize) -> f64 {
    let [a, b] = effective_size::strongest(x, y);
    let turns = x.rows.chunks_exact(period_rows).zip(y.rows.chunks_exact(period_rows));
    let sums: Vec<f64> = turns.map(|(x, y)| products(x, y)[a][b]).collect();
    let count = sums.len() as f64;
    if sums.len() < 2 {
        return count.max(1.0);
    }
    let mean = sums.iter().sum::<f64>() / count;
    let variance = sums.iter().map(|sum| (sum - mean).powi(2)).sum::<f64>() / (count - 1.0);
    // Independent rows would give a sum the variance 1 + r² for each row.
    let independent = period_rows as f64 * (1.0 + (mean / period_rows as f64).powi(2));
    x.rows.len() as f64 / (variance / independent).max(1.0)
}
