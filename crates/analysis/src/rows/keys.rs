//! The columns that a file is sorted by.

use depmeter_measure::Series;
use depmeter_measure::related::{Features, Lanes, memory};

use super::sampled::Sampled;

/// Runs that are shorter than this on average would leave nothing to judge. A key with such runs is
/// taken out as a curve, in straight pieces of so many rows.
const SHORT_RUN: usize = 4;
const PIECE_ROWS: usize = 24;

/// Numbers within runs are sorted only if so many steps all go one way.
const LEAST_STEPS: usize = 12;

/// A series that switches more often is hardly ever sorted by chance.
const FEW_RUNS: usize = 12;

/// The runs of rows that agree in all keys.
pub(super) struct Runs {
    pub(super) keys: Vec<usize>,
    /// Whether each row begins a run.
    starts: Vec<bool>,
    /// Whether the last key has nearly a value for each row.
    is_curve: bool,
}

impl Runs {
    /// Keys nest: within each run of one, each value of the next is one run.
    pub(super) fn find(columns: &[(usize, &Series<'_>)]) -> Self {
        let rows = columns.first().map_or(0, |(_, series)| series.rows());
        let mut runs = Self {
            keys: Vec::new(),
            starts: (0..rows).map(|row| row == 0).collect(),
            is_curve: false,
        };
        while !runs.is_curve {
            let unused = columns.iter().filter(|(index, _)| !runs.keys.contains(index));
            let sorted: Vec<_> = unused
                .filter_map(|&(index, series)| Some((index, runs.changes(series)?)))
                .collect();
            let Some((_, coarsest)) = sorted.iter().min_by_key(|(_, changes)| changes.len()) else {
                break;
            };
            runs.is_curve = SHORT_RUN * (coarsest.len() + runs.count()) > rows;
            let is_alike =
                |(_, changes): &&(usize, Vec<usize>)| runs.is_curve || changes == coarsest;
            runs.keys.extend(sorted.iter().filter(is_alike).map(|(index, _)| index));
            if !runs.is_curve {
                runs.cut(coarsest.iter().copied());
            }
        }
        runs
    }

    fn count(&self) -> usize {
        self.starts.iter().filter(|&&is_start| is_start).count()
    }

    /// Whether a series could have made them, by switching now and then.
    pub(super) fn are_few(&self) -> bool {
        !self.is_curve && self.count() <= FEW_RUNS
    }

    pub(super) fn cut(&mut self, rows: impl Iterator<Item = usize>) {
        rows.for_each(|row| self.starts[row] = true);
    }

    /// The rows at which a column changes within the runs, if it is sorted within each.
    fn changes(&self, series: &Series<'_>) -> Option<Vec<usize>> {
        let (mut changes, mut seen) = (Vec::new(), std::collections::HashSet::new());
        let (mut last, mut direction) = (None, None);
        for (row, &is_start) in self.starts.iter().enumerate() {
            if is_start {
                last = None;
                seen.clear();
            }
            let Some(value) = series.number(row) else { continue };
            let Some(before) = last.replace(value).filter(|&before| before != value) else {
                continue;
            };
            seen.insert(before.to_bits());
            let is_sorted = match series.is_categorical() {
                true => !seen.contains(&value.to_bits()),
                false => *direction.get_or_insert(value > before) == (value > before),
            };
            if !is_sorted {
                return None;
            }
            changes.push(row);
        }
        let has_long_runs = LEAST_STEPS * (changes.len() + self.count()) <= self.starts.len();
        (has_long_runs
            || changes.len() >= LEAST_STEPS && !series.is_categorical()
            || self.keys.is_empty())
        .then_some(changes)
    }

    /// The run of each row, or for a curve its piece, unless there is only one.
    pub(super) fn codes(&self) -> Option<Vec<u32>> {
        let (mut code, mut length) = (0, 0);
        let next = |&is_start: &bool| {
            length += 1;
            if is_start || self.is_curve && length > PIECE_ROWS {
                (code, length) = (code + 1, 1);
            }
            code
        };
        Some(self.starts.iter().map(next).collect::<Vec<u32>>())
            .filter(|codes| codes.last() > Some(&1))
    }

    /// What the runs leave of some features.
    pub(super) fn remainder(&self, features: &Features, sampled: &Sampled) -> Features {
        let Some(codes) =
            self.codes().map(|codes| depmeter_copula::gather(&codes, &sampled.places))
        else {
            return features.clone();
        };
        let mut left = features.within(&codes);
        let mut rest = &mut left.rows[..];
        for piece in codes.chunk_by(u32::eq).filter(|_| self.is_curve) {
            remove_slope(rest.split_off_mut(..piece.len()).unwrap_or_default());
        }
        left
    }

    pub(super) fn evidence(&self, features: &Features, sampled: &Sampled) -> f64 {
        memory::of_neighbours(&self.remainder(features, sampled), true)
    }
}

fn remove_slope(rows: &mut [Lanes]) {
    let middle = (rows.len() as f32 - 1.0) / 2.0;
    let squares: f32 = (0..rows.len()).map(|at| (at as f32 - middle).powi(2)).sum();
    for lane in 0..memory::WATCHED {
        let slope =
            rows.iter().enumerate().map(|(at, row)| (at as f32 - middle) * row[lane]).sum::<f32>()
                / squares.max(1e-9);
        rows.iter_mut().enumerate().for_each(|(at, row)| row[lane] -= slope * (at as f32 - middle));
    }
}
