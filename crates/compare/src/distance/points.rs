//! Rows as points in space.

use depmeter_measure::{Error, Sample};
use depmeter_simd::MAX_LANES;
use depmeter_simd::prelude::*;

use crate::units::OneScale;

/// Pairs of rows times columns: about a minute's work. Two single columns reach it at 200,000 rows.
const MAX_WORK: u64 = 20_000_000_000;

/// Columns on one scale. Each is padded, so that a vector can be loaded from any row.
pub(super) struct Points {
    columns: Vec<Vec<f64>>,
    pub(super) rows: usize,
}

impl Points {
    /// Refuses a side whose pairs would take too long to visit.
    pub(super) fn check_size(side: &Sample<'_>) -> Result<(), Error> {
        // A column costs about a quarter of what the kernel does.
        let limit = (8 * MAX_WORK / (side.width() as u64 + 3)).isqrt();
        Error::check_cost("rows", limit, side.rows())
    }

    /// The values, all divided by one power of two.
    pub(super) fn of_values(side: &Sample<'_>) -> Result<Self, Error> {
        Ok(Self::new(OneScale::new(side)?.columns))
    }

    /// The ranks. They are whole numbers, so equal distances stay exactly equal.
    pub(super) fn of_ranks(side: &Sample<'_>) -> Self {
        Self::new(side.rankings().iter().map(|ranking| ranking.ranks()).collect())
    }

    fn new(mut columns: Vec<Vec<f64>>) -> Self {
        let rows = columns[0].len();
        columns.iter_mut().for_each(|column| column.resize(rows + MAX_LANES, 0.0));
        Self { columns, rows }
    }

    pub(super) fn in_units_of(mut self, unit: f64) -> Self {
        let factor = 1.0 / unit.max(1e-300);
        self.columns.iter_mut().flatten().for_each(|value| *value *= factor);
        self
    }

    /// The values, if there is only one column.
    pub(super) fn as_scalars(&self) -> Option<&[f64]> {
        (self.columns.len() == 1).then(|| &self.columns[0][..self.rows])
    }

    /// Writes the squared distances from `row` to the rows from `first` on, in whole vectors.
    #[inline(always)]
    pub(super) fn squared_distances<S: Simd>(
        &self,
        simd: S,
        row: usize,
        first: usize,
        target: &mut [f64],
    ) {
        let lanes = S::f64s::LEN;
        for (index, column) in self.columns.iter().enumerate() {
            let own = column[row];
            for (sum, others) in
                target.chunks_exact_mut(lanes).zip(column[first..].chunks_exact(lanes))
            {
                let difference = S::f64s::from_slice(simd, others) - own;
                match index {
                    0 => (difference * difference).store_slice(sum),
                    _ => difference
                        .mul_add(difference, S::f64s::from_slice(simd, sum))
                        .store_slice(sum),
                }
            }
        }
    }
}
