//! How a column moves from row to row. Without a clock, that is all that can show a series.

use depmeter_measure::Series;

use super::evidence::scores;
use super::serial::autocorrelation;

/// A longer column is looked at through `WINDOWS` windows of consecutive rows.
const WINDOWS: usize = 32;

/// Fewer rows or values than these show no course.
const LEAST_ROWS: usize = 20;
const LEAST_VALUES: usize = 8;

/// With fewer rows, no path can be told from a table that is arranged by kind.
const LEAST_PATH_ROWS: usize = 100;

/// A path moves at least `GROWTH` times as far in `LONG_STEP` rows as in one. Noise about a level or a trend does not.
const LONG_STEP: usize = 16;
const GROWTH: f64 = 2.0;

/// Neighbours are alike enough to matter if the mean step is under this share of what shuffled rows would give. It is
/// an autocorrelation of about 0.3.
const ALIKE: f64 = 0.85;

/// A column is sorted if this share of its changes go one way, which leaves room for stray rows.
const ONE_WAY: f64 = 0.85;

/// It is also sorted if it changes at most so often for each value, as stacked classes do.
const CHANGES_A_CLASS: usize = 2;

/// What the steps of a column's ranks show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Course {
    /// Each row could stand anywhere.
    Scattered,
    /// Neighbours are alike, as in a noisy series, or in a file that is sorted by something else.
    Alike,
    /// It wanders smoothly, and so many times as far in a long step as in a short one.
    Path { growth: f64 },
    /// The rows are sorted by it.
    Sorted,
}

impl Course {
    /// Neighbours are alike from the z `clear`.
    pub(super) fn of(series: &Series<'_>, clear: f64) -> Self {
        let Ok(complete) = series.complete() else { return Self::Scattered };
        let column = complete.column(0);
        let (ranks, distinct) = (column.ranking().doubled_ranks(), column.ranking().distinct());
        if ranks.len() < LEAST_ROWS || distinct < 2 {
            return Self::Scattered;
        }
        let rises = ranks.windows(2).filter(|pair| pair[0] < pair[1]).count();
        let falls = ranks.windows(2).filter(|pair| pair[0] > pair[1]).count();
        let changes = rises + falls;
        let is_held = 2 * changes < ranks.len();
        if rises.max(falls) as f64 >= ONE_WAY * changes as f64
            || is_held && changes <= CHANGES_A_CLASS * distinct && column.is_categorical()
        {
            return Self::Sorted;
        }
        if column.is_categorical() || distinct < LEAST_VALUES {
            return Self::Scattered;
        }
        let step = mean_step(ranks, 1);
        let shuffled = shuffled_step(column.ranking().groups().map(|tie| tie.len()), ranks.len());
        let growth = mean_step(ranks, LONG_STEP) / step;
        if !is_held && ranks.len() >= LEAST_PATH_ROWS && growth >= GROWTH {
            Self::Path { growth }
        } else if step < ALIKE * shuffled
            && scores(column, 1).first().is_some_and(|level| autocorrelation(level, false) > clear)
        {
            Self::Alike
        } else {
            Self::Scattered
        }
    }
}

/// All rows, or evenly spaced windows of `length` consecutive ones.
pub(super) fn windows(rows: usize, length: usize) -> Vec<u32> {
    if rows <= WINDOWS * length {
        return (0..rows as u32).collect();
    }
    let starts = (0..WINDOWS).map(|window| (window * (rows - length) / (WINDOWS - 1)) as u32);
    starts.flat_map(|start| start..start + length as u32).collect()
}

/// The mean distance between ranks that stand this number of rows apart.
fn mean_step(doubled_ranks: &[u32], rows: usize) -> f64 {
    let pairs = doubled_ranks.iter().zip(&doubled_ranks[rows..]);
    let sum: u64 = pairs.map(|(earlier, later)| u64::from(earlier.abs_diff(*later))).sum();
    sum as f64 / (2 * (doubled_ranks.len() - rows)) as f64
}

/// The mean distance between the ranks of any two rows, from the sizes of the ties: (n³ − Σt³) / 3n(n − 1).
fn shuffled_step(ties: impl Iterator<Item = usize>, rows: usize) -> f64 {
    let (cubes, rows) = (ties.map(|size| (size as f64).powi(3)).sum::<f64>(), rows as f64);
    (rows.powi(3) - cubes) / (3.0 * rows * (rows - 1.0))
}
