//! Steps, for a mean that jumps along one column. No spline follows a jump.

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_sample::Weights;

use crate::Regression;
use crate::vectors::{Vector, squares};

/// The t² that a step needs. Among all cuts of a column, chance seldom reaches it.
const THRESHOLD: f64 = 15.0;

/// A step is tried if the rows around it give this t². The splines have taken some of it already.
const LOCAL_THRESHOLD: f64 = 8.0;

/// Each of `ROUNDS` rounds tries `STEPS_A_ROUND` steps of each column. A staircase needs them all.
const ROUNDS: usize = 4;
const STEPS_A_ROUND: usize = 6;

/// Adds steps where the residuals of a target jump along one of some orders. The target has this
/// number in the regression. Returns the highest t² of those that it added.
pub(super) fn add(regression: &mut Regression, target: Range<usize>, orders: &[Ranking]) -> f64 {
    let mut highest = 0.0_f64;
    for _ in 0..ROUNDS * usize::from(!orders.is_empty()) {
        let residuals = regression.residuals_of(target.start);
        let mut steps = Vec::new();
        for order in orders {
            steps.extend(likeliest(&residuals, order, regression.weights()));
        }
        let steps = regression.enter(steps);
        let chosen = regression.select(steps, target.clone(), THRESHOLD, 1.0);
        if chosen.is_empty() {
            break;
        }
        highest = chosen.iter().fold(highest, |highest, &(_, gain)| highest.max(gain));
    }
    highest
}

/// The steps at which the residuals just before and just after differ most, as far as they are worth a test.
fn likeliest(residuals: &[f32], order: &Ranking, weights: &Weights) -> Vec<Vector> {
    let rows = order.len();
    let (mut sums, mut sizes) = (vec![0.0; rows + 1], vec![0.0; rows + 1]);
    for (position, &row) in order.order().iter().enumerate() {
        let weight = weights.of(row as usize);
        sums[position + 1] = sums[position] + weight * f64::from(residuals[row as usize]);
        sizes[position + 1] = sizes[position] + weight;
    }
    // The rows of one value may be alike, as the cars of one model are. They count as one cluster.
    let of_values = order.groups().map(|value| (sums[value.end] - sums[value.start]).powi(2));
    let variance = of_values.sum::<f64>().max(squares(residuals, weights)) / weights.total();
    let cuts: Vec<usize> = order.groups().skip(1).map(|value| value.start).collect();
    let (least, mut jumps) = (LOCAL_THRESHOLD * variance, Vec::new());
    let widths = [rows / 100, rows / 20].map(|width| width.max(2));
    for width in widths {
        for &cut in &cuts {
            let (from, to) = (cut.saturating_sub(width), rows.min(cut + width));
            let (before, after) = (sizes[cut] - sizes[from], sizes[to] - sizes[cut]);
            let jump = (sums[to] - sums[cut]) * before - (sums[cut] - sums[from]) * after;
            let scale = before * after * (before + after);
            if jump * jump > least * scale {
                jumps.push(Jump { cut, squares: jump * jump / scale });
            }
        }
    }
    let mut steps = Vec::new();
    while steps.len() < STEPS_A_ROUND
        && let Some(&Jump { cut, .. }) = jumps.iter().max_by(|a, b| a.squares.total_cmp(&b.squares))
    {
        jumps.retain(|other| other.cut.abs_diff(cut) > widths[1] / 2);
        let least_rank = 2 * cut as u32 + 1;
        steps
            .push(order.doubled_ranks().iter().map(|&rank| f32::from(rank > least_rank)).collect());
    }
    steps
}

struct Jump {
    /// The position of the first row after it.
    cut: usize,
    /// What it would explain of the rows around it.
    squares: f64,
}
