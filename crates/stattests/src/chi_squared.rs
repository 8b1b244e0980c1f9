//! Pearson's chi-squared test of independence.

use ndarray::{ArrayView2, Axis};

use crate::error::require_count;
use crate::{Error, Outcome, tails};

/// Tests whether the rows and columns of a table of counts are independent.
///
/// The statistic is Σ (O − E)²/E, with (rows − 1)(columns − 1) degrees of freedom. The p-value is
/// a large-sample one, and is rough where expected counts are below about 5. It equals that of
/// SciPy's `chi2_contingency`, except that empty rows and columns are ignored rather than refused.
///
/// ```
/// use depmeter_stattests::ChiSquared;
///
/// let counts = ndarray::array![[30, 10], [10, 30]];
/// assert_eq!(ChiSquared::default().yates(false).test(counts.view())?.statistic, 20.0);
/// # Ok::<(), depmeter_stattests::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ChiSquared {
    yates: bool,
}

impl Default for ChiSquared {
    fn default() -> Self {
        Self { yates: true }
    }
}

impl ChiSquared {
    /// Whether each |O − E| of a 2 × 2 table shrinks by a half, but not below 0. On by default.
    #[must_use]
    pub fn yates(self, yates: bool) -> Self {
        Self { yates }
    }

    /// Runs the test.
    ///
    /// # Errors
    ///
    /// If every count is 0.
    pub fn test(&self, counts: ArrayView2<'_, u64>) -> Result<Outcome, Error> {
        let totals = |axis| counts.fold_axis(Axis(axis), 0.0, |total, &count| total + count as f64);
        let (row_totals, column_totals) = (totals(1), totals(0));
        let total = row_totals.sum();
        require_count("observations", 1, total as usize)?;
        let [rows, columns] = [&row_totals, &column_totals]
            .map(|totals| totals.iter().filter(|&&sum| sum > 0.0).count());
        let freedom = (rows - 1) * (columns - 1);
        if freedom == 0 {
            return Ok(Outcome::new(0.0, 1.0, false));
        }
        let correction = if self.yates && freedom == 1 { 0.5 } else { 0.0 };
        let mut statistic = 0.0;
        for ((row, column), &count) in counts.indexed_iter() {
            let expected = row_totals[row] * column_totals[column] / total;
            if expected > 0.0 {
                statistic +=
                    ((count as f64 - expected).abs() - correction).max(0.0).powi(2) / expected;
            }
        }
        Ok(Outcome::new(statistic, tails::chi_squared(statistic, freedom as f64), false))
    }
}
