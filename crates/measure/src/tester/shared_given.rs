//! Given columns that are fitted once, for many pairs.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::{Conditional, ConditionalTest, Error, Frame, Sample, Test};

/// Each tested column with gaps needs a fit on its own rows. Such fits are kept up to this many rows in all, at
/// about 1.5 kB a row. However short, a fit takes the memory of `LEAST_ROWS`.
const KEPT_ROWS: usize = 250_000;
const LEAST_ROWS: usize = 1000;

/// The given columns that many queries of a frame share.
pub(super) struct SharedGiven {
    columns: Vec<usize>,
    /// Their fit on all their complete rows, and the number of those.
    complete: Box<dyn ConditionalTest>,
    rows: usize,
    /// By the index of a tested column with gaps.
    with_gaps: HashMap<usize, WithGaps>,
}

/// The fit on the rows that one more column has. The first pair that needs it makes it.
struct WithGaps {
    rows: usize,
    test: OnceLock<Box<dyn ConditionalTest>>,
}

impl SharedGiven {
    pub(super) fn new(
        measure: &dyn Conditional,
        frame: &Frame<'_>,
        columns: &[usize],
    ) -> Result<Self, Error> {
        let given = frame.complete(columns)?;
        let (complete, rows) = (measure.condition(&given)?, given.rows());
        let series = frame.series();
        let gappy = (0..series.len()).filter(|&index| series[index].has_gaps());
        let mut with_gaps = HashMap::new();
        for index in gappy.take(KEPT_ROWS / rows.max(LEAST_ROWS)) {
            let keep = frame.complete_rows(&[columns, &[index]].concat())?;
            let rows = keep.iter().flatten().filter(|&&keep| keep).count();
            with_gaps.insert(index, WithGaps { rows, test: OnceLock::new() });
        }
        Ok(Self { columns: columns.to_vec(), complete, rows, with_gaps })
    }

    pub(super) fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// Tests the columns with these indices, which `pair` holds on the rows of `given`.
    pub(super) fn test(
        &self,
        measure: &dyn Conditional,
        indices: [usize; 2],
        pair: &Sample<'_>,
        given: &Sample<'_>,
    ) -> Result<Test, Error> {
        // A pair's rows are among those of each of its columns, so equal counts mean equal rows.
        if pair.rows() == self.rows {
            return self.complete.test(pair, indices.map(Some));
        }
        for gappy in indices {
            let Some(fit) = self.with_gaps.get(&gappy).filter(|fit| fit.rows == pair.rows()) else {
                continue;
            };
            // Fitted outside the cell, for the reason that `Scorer::side` gives.
            let test = match fit.test.get() {
                Some(test) => test,
                None => {
                    let fresh = measure.condition(given)?;
                    fit.test.get_or_init(|| fresh)
                }
            };
            // Its partner meets no other column on these rows.
            return test.test(pair, indices.map(|index| (index == gappy).then_some(index)));
        }
        measure.condition(given)?.test(pair, [None; 2])
    }

    /// Frees all but the fit of the complete rows.
    pub(super) fn forget(&mut self) {
        self.complete.forget();
        for fit in self.with_gaps.values_mut() {
            fit.test.take();
        }
    }
}
