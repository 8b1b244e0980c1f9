//! Steps, for a mean that jumps along one column or an index, once or as a whole staircase. No spline follows a jump.
//!
//! Beside a line, each step of a staircase gains little alone. So binary segmentation (Scott and Knott, 1974) proposes
//! all steps together, and backward elimination then drops those that a curve can do without.

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_sample::Weights;

use crate::Regression;
use crate::vectors::{Vector, squares};

/// Residuals count up to this many standard deviations, so that no outlier or rare event gets a step of its own.
const WINSORISED: f64 = 3.0;

/// The t² that a step needs beside all others. It is low, since a staircase of few rows has no high step.
pub(super) const STEP_PRICE: f64 = 5.0;

/// Many steps can stand in for a line, and then each needs the others. So together they must also lower
/// −2 log likelihood by `SEARCH_PRICE`, which chance seldom reaches, and by `SEARCH_PRICE_A_STEP` for each.
const SEARCH_PRICE: f64 = 22.0;
const SEARCH_PRICE_A_STEP: f64 = 1.0;

/// The most steps that are proposed. A steep curve would take hundreds.
const MAX_STEPS: usize = 64;

/// An order of the rows along which a mean may jump.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub(super) ranking: Ranking,
    /// The vectors of a regression that make its curve along that order.
    pub(super) curve: Vec<usize>,
}

/// The steps along an axis that explain some of the `residuals` of an entered target.
pub(super) fn promising(
    regression: &Regression,
    target: usize,
    residuals: &[f32],
    axis: &Axis,
) -> Vec<Vector> {
    let variance = regression.sums().left(target) / regression.freedom().max(1) as f64;
    let reach = (WINSORISED * variance.sqrt()) as f32;
    let mut partial_residuals: Vector =
        residuals.iter().map(|value| value.clamp(-reach, reach)).collect();
    regression.add_component(target, &axis.curve, &mut partial_residuals);
    let sums = RunningSums::new(&partial_residuals, &axis.ranking, regression.weights());
    let design_effect = design_effect(residuals, &axis.ranking, regression.weights());
    let cuts = sums.segmentation(design_effect * STEP_PRICE * variance);
    let steps = Vec::from_iter(cuts.into_iter().map(|cut| step(&axis.ranking, cut)));
    if steps.is_empty() {
        return steps;
    }

    // A trial of the steps alone spares most of them their products with all terms of the design.
    let mut trial = Regression::weighted(regression.weights());
    let tried = Vec::from_iter(trial.enter(regression.residuals(steps.clone())));
    let left = trial.enter(vec![residuals.to_vec()]);
    for &step in &tried {
        trial.include(step);
    }
    let kept = trial.select(&tried, left.clone(), |_| design_effect * STEP_PRICE, 1.0);
    let share_left = trial.sums().left(left.start) / trial.sums().squares(left.start);
    let gain = -(regression.freedom() as f64) * share_left.ln() / design_effect;
    if gain < SEARCH_PRICE + SEARCH_PRICE_A_STEP * kept.len() as f64 {
        return Vec::new();
    }
    kept.into_iter().map(|place| steps[place].clone()).collect()
}

/// The rows of one value may be alike, as the cars of one model are. A step then gains this many times as much by chance.
fn design_effect(residuals: &[f32], order: &Ranking, weights: &Weights) -> f64 {
    if !order.has_ties() {
        return 1.0;
    }
    let sums = RunningSums::new(residuals, order, weights);
    let of_values: f64 = order.groups().map(|value| sums.of(value).powi(2)).sum();
    (of_values / squares(residuals, weights).max(f64::MIN_POSITIVE)).max(1.0)
}

/// The indicator of the rows from this position of an order on.
fn step(order: &Ranking, cut: usize) -> Vector {
    let least_rank = 2 * cut as u32 + 1;
    order.doubled_ranks().iter().map(|&rank| f32::from(rank > least_rank)).collect()
}

/// The weighted sums of some values up to each position of an order.
struct RunningSums {
    sums: Vec<f64>,
    sizes: Vec<f64>,
    /// The positions at which a new value begins.
    cuts: Vec<usize>,
}

/// The best cut of a segment, and the squares that it explains.
struct Split {
    segment: Range<usize>,
    cut: usize,
    gain: f64,
}

impl RunningSums {
    fn new(values: &[f32], order: &Ranking, weights: &Weights) -> Self {
        let (mut sums, mut sizes) = (vec![0.0; order.len() + 1], vec![0.0; order.len() + 1]);
        for (position, &row) in order.order().iter().enumerate() {
            let weight = weights.of(row as usize);
            sums[position + 1] = sums[position] + weight * f64::from(values[row as usize]);
            sizes[position + 1] = sizes[position] + weight;
        }
        let cuts = order.groups().skip(1).map(|value| value.start).collect();
        Self { sums, sizes, cuts }
    }

    /// The cuts that each gain more than `least`, the best first.
    fn segmentation(&self, least: f64) -> Vec<usize> {
        let mut cuts = Vec::new();
        let mut waiting = Vec::from_iter(self.best_split(0..self.sums.len() - 1, least));
        while cuts.len() < MAX_STEPS {
            waiting.sort_by(|a, b| a.gain.total_cmp(&b.gain));
            let Some(Split { segment, cut, .. }) = waiting.pop() else { break };
            waiting.extend(self.best_split(segment.start..cut, least));
            waiting.extend(self.best_split(cut..segment.end, least));
            cuts.push(cut);
        }
        cuts
    }

    fn best_split(&self, segment: Range<usize>, least: f64) -> Option<Split> {
        let first = self.cuts.partition_point(|&cut| cut <= segment.start);
        let (mut best, mut most) = (None, least);
        for &cut in self.cuts[first..].iter().take_while(|&&cut| cut < segment.end) {
            let gain = self.gain(segment.start, cut, segment.end);
            if gain > most {
                (best, most) = (Some(cut), gain);
            }
        }
        Some(Split { cut: best?, gain: most, segment })
    }

    fn of(&self, positions: Range<usize>) -> f64 {
        self.sums[positions.end] - self.sums[positions.start]
    }

    fn size(&self, positions: Range<usize>) -> f64 {
        self.sizes[positions.end] - self.sizes[positions.start]
    }

    /// What a mean before the cut and another from it on explain, beyond one mean of both.
    fn gain(&self, start: usize, cut: usize, end: usize) -> f64 {
        let (before, after) = (self.size(start..cut), self.size(cut..end));
        let jump = self.of(cut..end) * before - self.of(start..cut) * after;
        jump * jump / (before * after * (before + after)).max(f64::MIN_POSITIVE)
    }
}
