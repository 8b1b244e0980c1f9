//! Columns that go round like the hour, the weekday or the month. Their past predicts them in full,
//! so they have no innovations. A pair with one asks whether the other column follows that cycle.

use depmeter_copula::Ranking;

use super::features::{Features, products};
use super::innovations::stretch_length;
use super::{effective, past, stretches};
use crate::Column;

/// A value must come round so often, and all values together so often.
const LEAST_TURNS: usize = 3;
const LEAST_RETURNS: usize = 12;

/// So many crossings of its median tell whether a wave is regular.
const MAX_CROSSINGS: usize = 200;

/// So large a share of the returns must be this near the usual one. Gaps spoil the others. A series
/// that switches at random reaches about half that share.
const REGULAR_SHARE: f64 = 0.65;
const NEAR: f64 = 0.2;

/// A wave is computed, and not measured, if its past leaves less than this share of its variance.
const EXACT: f64 = 1e-4;

/// The rows of one turn, if a column is a calendar or an exact wave.
pub(super) fn turn(column: &Column<'_>) -> Option<usize> {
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
    let turn = usual(crossings.windows(3).map(|rows| rows[2] - rows[0]).collect())?;
    let values = Features::of_values(&column.scaled().ok()?.values);
    let left = past::innovations(values, None).lane(0);
    // The first rows have too short a past.
    let squares: f64 = left.iter().skip(past::LAGS).map(|value| value * value).sum();
    (squares < EXACT * left.len() as f64 && LEAST_TURNS * turn <= left.len()).then_some(turn)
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
    usual(once).or_else(|| usual(twice)).filter(|&turn| LEAST_TURNS * turn <= ranking.len())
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
pub(super) fn p_value(
    [x, y]: [&Features; 2],
    turns: [Option<usize>; 2],
    innovations: impl Fn(usize) -> Features,
) -> Option<f64> {
    let test = |x: &Features, y: &Features, length: usize| {
        Some(stretches::of_runs([x, y], [&x.rows, &y.rows], length, 1.0))
    };
    match turns {
        [None, None] => None,
        [Some(_), None] => test(x, &innovations(1), stretch_length(x.rows.len())),
        [None, Some(_)] => test(y, &innovations(0), stretch_length(x.rows.len())),
        [Some(first), Some(second)] => test(x, y, first.max(second)),
    }
}

/// From how much the strongest correlation varies between turns.
pub(super) fn effective_rows([x, y]: [&Features; 2], turn: usize) -> f64 {
    let [a, b] = effective::strongest(x, y);
    let turns = x.rows.chunks_exact(turn).zip(y.rows.chunks_exact(turn));
    let sums: Vec<f64> = turns.map(|(x, y)| products(x, y)[a][b]).collect();
    let count = sums.len() as f64;
    let mean = sums.iter().sum::<f64>() / count;
    let variance = sums.iter().map(|sum| (sum - mean).powi(2)).sum::<f64>() / (count - 1.0);
    // Independent rows would give a sum the variance 1 + r² for each row.
    let independent = turn as f64 * (1.0 + (mean / turn as f64).powi(2));
    x.rows.len() as f64 / (variance / independent).max(1.0)
}
