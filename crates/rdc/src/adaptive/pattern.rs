//! Dependence that shows in neither the level nor the spread of one side: the largest canonical
//! correlation of a block, as far as the bulk of the rows carries it.

use depmeter_cca::LargestSingularValue;
use depmeter_features::adaptive::Level;
use ndarray::{ArrayView2, s};

use super::ladder::cell_limit;
use super::share::{Share, doublings, rounded};

/// Chance reaches r² = (√(p(1 − q)) + √(q(1 − p)))², where p and q are the features of each side
/// for each row. This factor covers its scatter about that edge.
const EDGE_FACTOR: f64 = 1.3;

/// Transforms with up to the kurtosis κ of normal data count in full. Beyond it r² is multiplied by
/// (3/κ)^1.5, so that a pattern on a twentieth of the rows scores about a quarter.
const NORMAL_KURTOSIS: f64 = 3.0;
const DISCOUNT_POWER: f64 = 1.5;

/// Patterns are sought in the blocks from 4 × 4 to 16 × 16. Level and spread cover the thinner ones.
const PATTERN_FEATURES: [usize; 2] = [4, 16];

/// The levels of a single column in which a pattern is sought.
pub(super) fn levels(all: &[Level]) -> &[Level] {
    let [fewest, most] = PATTERN_FEATURES;
    &all[all.partition_point(|level| level.count < fewest)
        ..all.partition_point(|level| level.count <= most)]
}

/// The best block.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub(super) share: Share,
    /// The same, less only the bias that r² has where there is a pattern.
    pub(super) unbiased: Share,
    /// The unit combinations of each side's features that correlate most.
    pub(super) directions: [Vec<f64>; 2],
}

impl Pattern {
    /// The block of these levels with the highest share, if that is above `to_beat`. `kurtosis`
    /// gives that of a combination of one side's features.
    pub(super) fn best(
        correlations: ArrayView2<'_, f64>,
        levels: [&[Level]; 2],
        rows: usize,
        mut to_beat: f64,
        kurtosis: impl Fn(usize, &[f64]) -> f64,
    ) -> Option<Self> {
        let (n, limit) = (rows as f64, cell_limit(levels, rows));
        let mut largest = LargestSingularValue::default();
        let mut best = None;
        for (x, y) in itertools::iproduct!(doublings(levels[0]), doublings(levels[1])) {
            let (p, q) = (x.count as f64 / n, y.count as f64 / n);
            let chance = EDGE_FACTOR * ((p * (1.0 - q)).sqrt() + (q * (1.0 - p)).sqrt()).powi(2);
            if x.count * y.count > limit || p + q >= 1.0 || chance >= 1.0 || to_beat >= 1.0 {
                continue;
            }
            let block = correlations.slice(s![..x.count, ..y.count]);
            let Some(square) = largest.square_above(block, chance + to_beat * (1.0 - chance))
            else {
                continue;
            };
            let directions = largest.directions(block).map(|direction| direction.to_vec());
            let least = kurtosis(0, &directions[0]).min(kurtosis(1, &directions[1]));
            let discount = (NORMAL_KURTOSIS / least).min(1.0).powf(DISCOUNT_POWER);
            let less = |chance: f64| rounded(discount * (square - chance) / (1.0 - chance));
            if less(chance) > to_beat {
                to_beat = less(chance);
                // The two directions have a + b − 1 degrees of freedom between them.
                let freedom = (x.count + y.count - 1) as f64;
                let null_variance = 2.0 * freedom / (n * n);
                let share = Share { value: to_beat, null_variance, ..Share::default() };
                let unbiased = Share { value: less(freedom / n), ..share };
                best = Some(Self { share, unbiased, directions });
            }
        }
        best
    }
}
