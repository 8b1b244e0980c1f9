//! The spread of a column's residuals, as the given columns set it.

use depmeter_copula::Ranking;

use super::{Covariates, standard};
use crate::Regression;
use crate::vectors::{Vector, narrow, product, sum};

/// The t² that a term of the spread needs, and the most such terms.
const SPREAD_THRESHOLD: f64 = 12.0;
const SPREAD_TERMS: f64 = 8.5;

/// The logarithm of the residuals' spread at each row, if it varies. `index` ranks the fitted means.
pub(super) fn log_spread(
    residuals: &[f32],
    covariates: &Covariates,
    index: &Ranking,
) -> Option<Vector> {
    // The floor keeps the logarithm of a small residual finite, and flattens the fit by a quarter.
    const RESTORED: f32 = 1.3;
    let (rows, weights) = (residuals.len(), covariates.lines.weights());
    let sizes: Vector = residuals.iter().map(|value| value.abs()).collect();
    let floor = (0.25 * sum(&weights.weigh(&sizes)) / weights.total()) as f32 + f32::MIN_POSITIVE;
    let logs = vec![sizes.iter().map(|size| (size + floor).ln()).collect::<Vector>()];

    let level = narrow(&standard(weights.mid_ranks(index), weights));
    let mut terms = covariates.first_features(2, usize::MAX);
    terms.extend([product(&level, &level), level]);
    let mut regression = Regression::weighted(weights);
    let (terms, target) = (regression.enter(terms), regression.enter(logs.clone()));
    regression
        .select(
            &Vec::from_iter(terms),
            target,
            |_| SPREAD_THRESHOLD,
            SPREAD_TERMS / weights.total(),
        )
        .first()?;

    let fitted = regression.fitted(&logs).remove(0);
    let mut sorted = fitted.clone();
    let [least, most] = [rows / 100, rows - 1 - rows / 100]
        .map(|position| *sorted.select_nth_unstable_by(position, f32::total_cmp).1);
    Some(fitted.iter().map(|value| RESTORED * (value.clamp(least, most) - least)).collect())
}
