//! The rows, cut by a column into its categories or its eighths.

use std::cmp::Reverse;
use std::ops::Range;

use depmeter_measure::{Column, Weights};

/// Numbers are cut into this many bands. The outer quarters are compared, and the rest show whether the link turns.
const EIGHTHS: usize = 8;

/// A table with an entry for every byte needs no check of its bounds in the pass over the rows.
const CODES: usize = 256;

/// The commonest categories that can be compared.
const MAX_CATEGORIES: usize = 50;

/// A category is compared if it has `AMPLE_ROWS` rows, or `FAIR_PART` of the mean. The means of rarer ones are extreme
/// by chance.
const AMPLE_ROWS: f64 = 20.0;
const FAIR_PART: f64 = 1.0 / 3.0;

pub(super) struct Bands {
    /// The band of each row. For categories, one past the last holds those that are not compared.
    pub(super) of_rows: Vec<u8>,
    /// A row of each category. Eighths have none.
    pub(super) examples: Vec<usize>,
    pub(super) count: usize,
}

/// Weighted sums over some rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub(super) size: f64,
    values: f64,
    squares: f64,
    /// That of the column by which the rows were cut.
    positions: f64,
}

impl Bands {
    /// The categories keep their order.
    pub(super) fn of_categories(column: &Column<'_>) -> Self {
        let (ranking, weights) = (column.ranking(), column.weights());
        let mut all = Vec::from_iter(ranking.groups().map(|value| &ranking.order()[value]));
        if all.len() > 2 {
            let least = AMPLE_ROWS.min(FAIR_PART * weights.total() / all.len() as f64);
            all.retain(|rows| weights.sum(rows) >= least);
        }
        all.sort_by_cached_key(|rows| Reverse(weights.sum(rows).to_bits()));
        all.truncate(MAX_CATEGORIES);
        all.sort_by_key(|rows| ranking.doubled_ranks()[rows[0] as usize]);
        let mut of_rows = vec![all.len() as u8; column.rows()];
        for (band, rows) in all.iter().enumerate() {
            rows.iter().for_each(|&row| of_rows[row as usize] = band as u8);
        }
        let examples = all.iter().map(|rows| rows[0] as usize).collect();
        Self { of_rows, examples, count: all.len() }
    }

    /// Tied rows stay together, in the eighth that holds their middle. Some eighths may therefore be empty.
    pub(super) fn of_numbers(column: &Column<'_>) -> Self {
        let (quantiles, weights) = (column.quantiles(), column.weights());
        let mut sizes = vec![0.0; quantiles.ends.len()];
        if let Some(weights) = weights.values() {
            for (&quantile, weight) in quantiles.of_rows.iter().zip(weights) {
                sizes[usize::from(quantile)] += weight;
            }
        } else {
            let mut start = 0;
            for (size, &end) in sizes.iter_mut().zip(&quantiles.ends) {
                (*size, start) = ((end - start) as f64, end);
            }
        }
        let (mut eighths, mut below) = ([0_u8; CODES], 0.0);
        for (eighth, size) in eighths.iter_mut().zip(sizes) {
            let middle = (below + size / 2.0) / weights.total();
            *eighth = ((middle * EIGHTHS as f64) as usize).min(EIGHTHS - 1) as u8;
            below += size;
        }
        let of_rows = quantiles.of_rows.iter().map(|&own| eighths[usize::from(own)]).collect();
        Self { of_rows, examples: Vec::new(), count: EIGHTHS }
    }

    /// Those of each band, for a value and a position of each row.
    pub(super) fn sums(
        &self,
        values: impl Iterator<Item = f64>,
        positions: &[f64],
        weights: &Weights,
    ) -> Vec<Sums> {
        let mut all = [Sums::default(); CODES];
        for (row, ((&band, value), position)) in
            self.of_rows.iter().zip(values).zip(positions).enumerate()
        {
            let (sums, weight) = (&mut all[usize::from(band)], weights.of(row));
            sums.size += weight;
            sums.values += weight * value;
            sums.squares += weight * value * value;
            sums.positions += weight * position;
        }
        all[..self.count].to_vec()
    }
}

/// The eighths of the highest quarter and of the lowest. A tie that covers a whole quarter stands for it.
pub(super) fn outer_quarters(is_filled: impl Fn(usize) -> bool) -> [Range<usize>; 2] {
    let first = (0..EIGHTHS).find(|&eighth| is_filled(eighth)).unwrap_or(0);
    let last = (0..EIGHTHS).rfind(|&eighth| is_filled(eighth)).unwrap_or(0);
    [last.min(EIGHTHS - 2)..EIGHTHS, 0..(first + 1).max(2)]
}

impl Sums {
    pub(super) fn pooled(all: &[Self]) -> Self {
        let mut total = Self::default();
        for own in all {
            total.size += own.size;
            total.values += own.values;
            total.squares += own.squares;
            total.positions += own.positions;
        }
        total
    }

    pub(super) fn mean(self) -> f64 {
        self.values / self.size
    }

    pub(super) fn mean_position(self) -> f64 {
        self.positions / self.size
    }

    pub(super) fn variance(self) -> f64 {
        (self.squares - self.values * self.mean()).max(0.0) / (self.size - 1.0).max(1.0)
    }
}
