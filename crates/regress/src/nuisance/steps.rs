//! Steps, for a mean that jumps along one column or an index, once or as a whole staircase. No spline follows a jump.
//!
//! Beside a line, each step of a staircase gains little alone. So binary segmentation (Scott and Knott, 1974) proposes
//! all steps together, and backward elimination then drops those that a curve can do without.

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_sample::Weights;
use itertools::Itertools;

use crate::Regression;
use crate::vectors::Vector;

/// Residuals count up to this many standard deviations, so that no outlier or rare event gets a step of its own.
const WINSORISED: f64 = 3.0;

/// The t² that a step needs beside all others grows by 1 with every `ROWS_A_PRICE` rows, within these limits. A
/// staircase of few rows has no high step, while in many rows a low price would let steps fit the noise on a slope.
const PRICES: [f64; 2] = [5.0, 15.0];
const ROWS_A_PRICE: f64 = 40.0;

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

/// The t² that a step needs in these rows.
pub(super) fn price(weights: &Weights) -> f64 {
    (weights.total() / ROWS_A_PRICE).clamp(PRICES[0], PRICES[1])
}

/// The steps along an axis that explain some of the `residuals` of an entered target.
pub(super) fn promising(
    regression: &Regression,
    target: usize,
    residuals: &[f32],
    axis: &Axis,
) -> Vec<Vector> {
    let (order, weights) = (&axis.ranking, regression.weights());
    let (left, freedom) = (regression.sums().left(target), regression.freedom().max(1) as f64);
    let of_residuals = RunningSums::new(residuals, order, weights);
    // The rows of one value may be alike, as the cars of one model are. A step then gains more by chance.
    let of_values: f64 = order.groups().map(|value| of_residuals.of(value).powi(2)).sum();
    let design_effect = (of_values / left.max(f64::MIN_POSITIVE)).max(1.0);
    let price = design_effect * price(weights);

    let reach = (WINSORISED * (left / freedom).sqrt()) as f32;
    let mut partial_residuals: Vector =
        residuals.iter().map(|value| value.clamp(-reach, reach)).collect();
    regression.add_component(target, &axis.curve, &mut partial_residuals);
    let least = price * left / freedom;
    let cuts = RunningSums::new(&partial_residuals, order, weights).segmentation(least);
    // A smooth slope is cut too, but the residuals do not jump at its cuts.
    if of_residuals.highest_jump(&cuts) <= least {
        return Vec::new();
    }

    // A trial of the steps alone spares most of them their products with all terms of the design.
    let steps = Vec::from_iter(cuts.into_iter().map(|cut| step(order, cut)));
    let mut trial = Regression::weighted(weights);
    let tried = Vec::from_iter(trial.enter(regression.residuals(steps.clone())));
    let target = trial.enter(vec![residuals.to_vec()]);
    for &step in &tried {
        trial.include(step);
    }
    let kept = trial.select(&tried, target.clone(), |_| price, 1.0);
    let share_left = trial.sums().left(target.start) / trial.sums().squares(target.start);
    let gain = -freedom * share_left.ln() / design_effect;
    let pays = gain >= SEARCH_PRICE + SEARCH_PRICE_A_STEP * kept.len() as f64;
    if pays { kept.into_iter().map(|place| steps[place].clone()).collect() } else { Vec::new() }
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

    /// The largest gain of one of some cuts, on any number of rows around it. A spline leaves only a narrow tooth of a jump.
    fn highest_jump(&self, cuts: &[usize]) -> f64 {
        let (rows, mut highest) = (self.sums.len() - 1, 0.0_f64);
        for (&cut, power) in cuts.iter().cartesian_product(1..rows.ilog2()) {
            let width = 1 << power;
            highest = highest.max(self.gain(cut.saturating_sub(width), cut, rows.min(cut + width)));
        }
        highest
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
