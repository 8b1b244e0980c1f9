//! Linear canonical correlation, as a measure.

use depmeter_cca::{Cca, Factor};
use depmeter_measure::{Error, Null, PairMeasure, Report, Sample, Side, Test};
use depmeter_stattests::bartlett_canonical;

use super::moments::Moments;
use super::student_test;

/// Canonical correlation (CCA): the highest correlation between a linear combination of the columns
/// of x and one of y, from 0 to 1. For two single columns it is the size of Pearson's r.
///
/// A column that is constant, or a combination of those before it, is left out.
///
/// **Cost.** O(n·d²), for at most 2,000 columns a side.
///
/// **P-value.** Bartlett's test, or Student's for two single columns. Where skewed or heavy-tailed
/// columns would make it reject too often, [`test`](PairMeasure::test) permutes instead.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: an infinite value, or ranks that add up to
/// n or more, which would force a score of 1.
///
/// ```
/// use depmeter_compare::{CanonicalCorrelation, PairMeasure};
///
/// let x = ndarray::array![[1.0, 0.0], [2.0, 5.0], [3.0, 1.0], [4.0, 4.0], [0.0, 2.0]];
/// let y = &x.column(0) - &x.column(1);
/// assert!(CanonicalCorrelation.score(&x, &y)? > 1.0 - 1e-14);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Hotelling, *Relations between two sets of variates*, Biometrika 28, 1936.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CanonicalCorrelation;

const MAX_COLUMNS: u64 = 2000;

/// Bartlett's formula needs this many rows for each column.
const ROWS_A_COLUMN: usize = 5;

impl PairMeasure for CanonicalCorrelation {
    type Summary = Vec<Moments>;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        (20.0 + columns * columns) * rows
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Vec<Moments>, Error> {
        Error::check_cost("columns", MAX_COLUMNS, side.width())?;
        side.require_rows(3)?;
        side.require_order()?;
        if side.columns().all(|column| column.is_constant()) {
            side.require_variation(0)?;
        }
        let varying = side.columns().filter(|column| !column.is_constant());
        varying.map(|column| Ok(Moments::of_values(&column.scaled()?.values))).collect()
    }

    fn compare(&self, x: Side<'_, Vec<Moments>>, y: Side<'_, Vec<Moments>>) -> Result<f64, Error> {
        Ok(fit(x.sample, y.sample)?.correlations[0])
    }

    fn closed_form_test(
        &self,
        x: Side<'_, Vec<Moments>>,
        y: Side<'_, Vec<Moments>>,
    ) -> Result<Option<Test>, Error> {
        let rows = x.rows();
        if !x.summary.iter().all(|x| y.summary.iter().all(|&y| x.is_near_normal_with(y, rows))) {
            return Ok(None);
        }
        let fit = fit(x.sample, y.sample)?;
        let score = fit.correlations[0];
        let ranks = [fit.x.rank(), fit.y.rank()];
        if ranks == [1, 1] {
            return Ok(Some(student_test(Report::new(score, rows))));
        }
        let outcome = bartlett_canonical(&fit.correlations, rows, ranks[0], ranks[1])
            .map_err(Error::undefined)?;
        Ok((rows >= ROWS_A_COLUMN * (ranks[0] + ranks[1]))
            .then(|| Test::new(score, outcome.p_value, rows, Null::Formula)))
    }
}

fn fit(x: &Sample<'_>, y: &Sample<'_>) -> Result<depmeter_cca::Canonical, Error> {
    let factor = Factor::accumulate(x.rows(), x.width() + y.width(), |rows, block| {
        for (column, target) in
            x.columns().chain(y.columns()).zip(block.chunks_exact_mut(rows.len()))
        {
            target.copy_from_slice(&column.scaled()?.values[rows.clone()]);
        }
        Ok::<_, Error>(())
    })?;
    Ok(Cca::default().solve(&factor, x.width())?)
}
