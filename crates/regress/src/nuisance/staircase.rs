//! A staircase along one column, such as bands of age or income make.
//!
//! Forward selection misses it, because beside a line each step alone gains little. So all steps are found
//! together, by binary segmentation (Scott and Knott, 1974), and compete as a whole with the column's curve.

use std::ops::Range;

use super::covariates::Numeric;
use super::steps::{RunningSums, step};
use crate::Regression;
use crate::vectors::{Vector, squares};

/// The t² that splits a segment. With less, the stairs of a smooth slope fit its noise too, and would often win.
const SPLIT_THRESHOLD: f64 = 20.0;

/// The staircase must beat the curve by this many residual variances for each step. It is a little more than the
/// 2 of the AIC, since the place of a step is chosen too.
const PRICE_OF_A_STEP: f64 = 3.0;

/// Residuals count up to this many standard deviations, so that no outlier or rare event gets a step of its own.
const WINSORISED: f64 = 3.0;

/// Fewer steps are found one by one. A steep curve takes more, which ends the search early.
const STEPS: Range<usize> = 3..100;

/// Adds a staircase along each column where that fits an entered target better than the column's curve does.
pub(super) fn add(regression: &mut Regression, target: usize, columns: &[Numeric]) {
    if columns.is_empty() {
        return;
    }
    let mut residuals = regression.residuals_of(target);
    for column in columns {
        if let Some(steps) = better_steps(regression, target, &residuals, column) {
            regression.add(steps);
            residuals = regression.residuals_of(target);
        }
    }
}

fn better_steps(
    regression: &Regression,
    target: usize,
    residuals: &[f32],
    Numeric { ranking, curve }: &Numeric,
) -> Option<Vec<Vector>> {
    let variance = regression.sums().left(target) / regression.freedom().max(1) as f64;
    let reach = (WINSORISED * variance.sqrt()) as f32;
    let mut partial_residuals: Vector =
        residuals.iter().map(|value| value.clamp(-reach, reach)).collect();
    let left_by_curve = squares(&partial_residuals, regression.weights());
    regression.add_component(target, curve, &mut partial_residuals);

    let sums = RunningSums::new(&partial_residuals, ranking, regression.weights());
    let segments = segments(&sums, SPLIT_THRESHOLD * variance)?;
    let explained: f64 = segments.iter().map(|segment| sums.explained(segment.clone())).sum();
    let left_by_steps = squares(&partial_residuals, regression.weights()) - explained;

    let count = segments.len() - 1;
    let price = PRICE_OF_A_STEP * variance * count as f64;
    let is_better = STEPS.contains(&count) && left_by_steps + price < left_by_curve;
    is_better.then(|| segments[1..].iter().map(|segment| step(ranking, segment.start)).collect())
}

/// Splits the positions for as long as a cut gains more than `least`. Gives up if the segments get too many.
fn segments(sums: &RunningSums, least: f64) -> Option<Vec<Range<usize>>> {
    let (mut done, mut waiting) = (Vec::new(), Vec::new());
    waiting.push(0..sums.rows());
    while let Some(segment) = waiting.pop() {
        match best_cut(sums, &segment, least) {
            Some(cut) => waiting.extend([cut..segment.end, segment.start..cut]),
            None => done.push(segment),
        }
        if done.len() + waiting.len() > STEPS.end {
            return None;
        }
    }
    Some(done)
}

fn best_cut(sums: &RunningSums, segment: &Range<usize>, least: f64) -> Option<usize> {
    let (mut best, mut most) = (None, least);
    for &cut in sums.cuts_within(segment) {
        let gain = sums.gain(segment.start, cut, segment.end);
        if gain > most {
            (best, most) = (Some(cut), gain);
        }
    }
    best
}
