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

/// Each of `ROUNDS` rounds tries `STEPS_A_ROUND` steps of each column.
const ROUNDS: usize = 4;
const STEPS_A_ROUND: usize = 6;

/// Adds steps where the residuals of a target jump along one of some orders. The target has this
/// number in the regression. Returns the highest t² of those that it added.
pub(super) fn add(regression: &mut Regression, target: Range<usize>, orders: &[&Ranking]) -> f64 {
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
    let sums = RunningSums::new(residuals, order, weights);
    // The rows of one value may be alike, as the cars of one model are. They count as one cluster.
    let of_values = order.groups().map(|value| sums.of(value).powi(2));
    let variance = of_values.sum::<f64>().max(squares(residuals, weights)) / weights.total();
    let (least, mut jumps) = (LOCAL_THRESHOLD * variance, Vec::new());
    let widths = [rows / 100, rows / 20].map(|width| width.max(2));
    for width in widths {
        for &cut in &sums.cuts {
            let squares = sums.gain(cut.saturating_sub(width), cut, rows.min(cut + width));
            if squares > least {
                jumps.push(Jump { cut, squares });
            }
        }
    }
    let mut steps = Vec::new();
    while steps.len() < STEPS_A_ROUND
        && let Some(&Jump { cut, .. }) = jumps.iter().max_by(|a, b| a.squares.total_cmp(&b.squares))
    {
        jumps.retain(|other| other.cut.abs_diff(cut) > widths[1] / 2);
        steps.push(step(order, cut));
    }
    steps
}

struct Jump {
    /// The position of the first row after it.
    cut: usize,
    /// What it would explain of the rows around it.
    squares: f64,
}

/// The indicator of the rows from this position of an order on.
pub(super) fn step(order: &Ranking, cut: usize) -> Vector {
    let least_rank = 2 * cut as u32 + 1;
    order.doubled_ranks().iter().map(|&rank| f32::from(rank > least_rank)).collect()
}

/// The weighted sums of some values up to each position of an order.
pub(super) struct RunningSums {
    sums: Vec<f64>,
    sizes: Vec<f64>,
    /// The positions at which a new value begins.
    cuts: Vec<usize>,
}

impl RunningSums {
    pub(super) fn new(values: &[f32], order: &Ranking, weights: &Weights) -> Self {
        let (mut sums, mut sizes) = (vec![0.0; order.len() + 1], vec![0.0; order.len() + 1]);
        for (position, &row) in order.order().iter().enumerate() {
            let weight = weights.of(row as usize);
            sums[position + 1] = sums[position] + weight * f64::from(values[row as usize]);
            sizes[position + 1] = sizes[position] + weight;
        }
        let cuts = order.groups().skip(1).map(|value| value.start).collect();
        Self { sums, sizes, cuts }
    }

    pub(super) fn rows(&self) -> usize {
        self.sums.len() - 1
    }

    pub(super) fn cuts_within(&self, positions: &Range<usize>) -> &[usize] {
        let first = self.cuts.partition_point(|&cut| cut <= positions.start);
        &self.cuts[first..self.cuts.partition_point(|&cut| cut < positions.end)]
    }

    fn of(&self, positions: Range<usize>) -> f64 {
        self.sums[positions.end] - self.sums[positions.start]
    }

    fn size(&self, positions: Range<usize>) -> f64 {
        self.sizes[positions.end] - self.sizes[positions.start]
    }

    /// The sum of squares that the mean of these positions explains.
    pub(super) fn explained(&self, positions: Range<usize>) -> f64 {
        self.of(positions.clone()).powi(2) / self.size(positions).max(f64::MIN_POSITIVE)
    }

    /// What a mean before the cut and another from it on explain, beyond one mean of both.
    pub(super) fn gain(&self, start: usize, cut: usize, end: usize) -> f64 {
        let (before, after) = (self.size(start..cut), self.size(cut..end));
        let jump = self.of(cut..end) * before - self.of(start..cut) * after;
        jump * jump / (before * after * (before + after)).max(f64::MIN_POSITIVE)
    }
}
