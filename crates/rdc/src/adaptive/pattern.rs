//! Dependence that shows in neither the level nor the spread of one side: the largest canonical
//! correlation of a block, as far as the bulk of the rows carries it. Two columns of categories are one block.

use depmeter_cca::LargestSingularValue;
use depmeter_features::adaptive::{Level, Ordered};
use ndarray::{Array2, ArrayView2, Axis, s};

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
pub(super) const PATTERN_FEATURES: [usize; 2] = [4, 16];

/// The commonest categories that are told apart. The others are pooled.
const MAX_CATEGORIES: usize = 16;

/// The levels of a single column in which a pattern is sought.
pub(super) fn levels(all: &[Level]) -> &[Level] {
    let [fewest, most] = PATTERN_FEATURES;
    &all[all.partition_point(|level| level.count < fewest)
        ..all.partition_point(|level| level.count <= most)]
}

/// The squared canonical correlation that chance reaches with these numbers of features, unless that is 1.
pub(super) fn chance(counts: [usize; 2], rows: usize) -> Option<f64> {
    let [p, q] = counts.map(|count| count as f64 / rows as f64);
    let chance = EDGE_FACTOR * ((p * (1.0 - q)).sqrt() + (q * (1.0 - p)).sqrt()).powi(2);
    (p + q < 1.0 && chance < 1.0).then_some(chance)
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
            let Some(chance) = chance([x.count, y.count], rows) else { continue };
            if x.count * y.count > limit || to_beat >= 1.0 {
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

    /// That of two columns of categories, by correspondence analysis (Hirschfeld, 1935). It finds the order of answers
    /// such as "agree" and "strongly agree" without knowing the words. Their rows have numbers below `all_rows`.
    pub(super) fn of_categories(sides: [Ordered<'_>; 2], all_rows: usize) -> Option<Self> {
        let [x, y] = sides.map(|side| pooled_codes(side, all_rows));
        let (rows, mut shares) = (sides[0].total(), Array2::<f64>::zeros((x.count, y.count)));
        for &row in sides[0].order {
            shares[[x.codes[row as usize].into(), y.codes[row as usize].into()]] +=
                sides[0].weight(row) / rows;
        }
        let margins = [shares.sum_axis(Axis(1)), shares.sum_axis(Axis(0))];
        for ((own, other), share) in shares.indexed_iter_mut() {
            let expected = margins[0][own] * margins[1][other];
            *share = (*share - expected) / expected.sqrt();
        }
        // A unit direction u gives the category c the value u_c/√p_c.
        let kurtosis = |side: usize, direction: &[f64]| {
            direction.iter().zip(&margins[side]).map(|(part, share)| part.powi(4) / share).sum()
        };
        // Even a share below chance sets the upper end of the interval.
        let to_beat = -1.0;
        let levels = [x.count, y.count].map(|count| [Level::new(count, &[], &[])]);
        Self::best(
            shares.view(),
            [&levels[0], &levels[1]],
            rows.round() as usize,
            to_beat,
            kurtosis,
        )
    }
}

/// A small number for the category of each row.
struct Codes {
    codes: Vec<u8>,
    count: usize,
}

fn pooled_codes(column: Ordered<'_>, all_rows: usize) -> Codes {
    let mut sizes = Vec::from_iter(column.values().map(|value| column.size(value)));
    sizes.sort_by(|a, b| b.total_cmp(a));
    // Equal sizes are treated alike, so that the names of the categories do not matter.
    let largest_pooled = sizes.get(MAX_CATEGORIES).copied().unwrap_or(0.0);
    let (mut codes, mut count) = (vec![0; all_rows], usize::from(largest_pooled > 0.0));
    for value in column.values().filter(|value| column.size(value.clone()) > largest_pooled) {
        column.order[value].iter().for_each(|&row| codes[row as usize] = count as u8);
        count += 1;
    }
    Codes { codes, count }
}
