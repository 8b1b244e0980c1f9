//! Does a column have the same distribution in two parts of the rows?

use depmeter_features::adaptive::{Basis, Ordered};
use depmeter_inference::{LinearEstimate, RowDesign};
use depmeter_measure::{
    Error, Frame, PairMeasure, Query, SIGNIFICANT, Sample, Significance, Tester,
};
use depmeter_regress::nuisance::Strata;
use depmeter_regress::vectors::{Vector, product};

use crate::effect::rows_that_count;

/// In related rows, the level and the spread of numbers are compared, or this many contrasts of categories.
const NUMBER_FEATURES: usize = 2;
const CATEGORY_FEATURES: usize = 8;

/// The p-value of the link between a column and one that has two values and marks the parts.
///
/// Two stretches of one slow series differ by chance, and so do two sets of patients. In related rows, a difference
/// in the mean of one of the column's features must therefore be significant too.
///
/// ```
/// use depmeter_analysis::{Frame, Series, test_shift};
/// use depmeter_rdc::AdaptiveRdc;
///
/// let column = |value: fn(f64) -> f64| Series::floats("", Vec::from_iter((0..400).map(f64::from).map(value)));
/// let part = column(|row| f64::from(row >= 200.0))?;
/// let wider = column(|row| (row * row).sin() * if row < 200.0 { 1.0 } else { 2.0 })?;
/// assert!(test_shift(&AdaptiveRdc, &Frame::new([wider, part])?, 0, 1)? < 1e-9);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
///
/// # Errors
///
/// If the measure has no formula for the pair, or is not defined for it.
pub fn test_shift(
    measure: &impl PairMeasure,
    frame: &Frame<'_>,
    column: usize,
    parts: usize,
) -> Result<f64, Error> {
    let both = frame.complete(&[column, parts])?;
    let pair = Frame::new([column, parts].map(|index| frame.series()[index].clone()))?;
    let report =
        Tester::new(measure, &pair, Significance::Formula)?.answer(Query::Among(&[0, 1]))?;
    let p_value = report.p_value.ok_or_else(|| Error::undefined("the measure has no formula"))?;
    let rows = rows_that_count(both.structure(), &frame.series()[column], &[]);
    if p_value > SIGNIFICANT || rows.are_independent() {
        return Ok(p_value);
    }
    Ok(p_value.max(of_features(&both, &RowDesign::for_means(&rows, both.rows()))))
}

/// Wald's test of each feature's difference in means, with Bonferroni's correction.
fn of_features(both: &Sample<'_>, design: &RowDesign) -> f64 {
    let (column, weights) = (both.column(0), both.weights());
    let parts = Strata::new(weights, [both.column(1).ranking()]);
    let of_parts = [weights.total() / parts.sizes[0], -weights.total() / parts.sizes[1]];
    let contrast: Vector = parts.codes.iter().map(|&part| of_parts[part as usize] as f32).collect();

    let ordered = Ordered::from(column.ranking()).weighted(weights.values());
    let basis = Basis::new(ordered, column.is_categorical());
    let count = if basis.is_nominal { CATEGORY_FEATURES } else { NUMBER_FEATURES };
    let features = basis.of_rows(column.ranking(), count);
    let (tests, mut least) = (features.len() as f64, 1.0_f64);
    for mut residuals in features {
        let means = parts.means(&residuals);
        parts.centre(&mut residuals);
        let influence = &product(&contrast, &residuals);
        let estimate = LinearEstimate { contrast: &contrast, residuals: &residuals, influence };
        least =
            least.min(tests * design.uncertainty(estimate).p_value((means[0] - means[1]).into()));
    }
    least
}
