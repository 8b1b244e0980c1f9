//! From the correlations of two sides' features to a score and a p-value.

use depmeter_measure::{Null, Test};
use ndarray::{Array1, Array2, ArrayView2, s};

use super::eigen;
use super::null::{Chance, Combination, Level};

/// Larger blocks cost more power than they bring.
const MAX_CELLS: usize = 256;

/// The correlation of each feature of x with each of y. Every leading block is a canonical
/// correlation problem at one resolution.
pub(super) struct Ladder<'l> {
    pub(super) correlations: Array2<f64>,
    pub(super) levels: [&'l [Level]; 2],
    pub(super) rows: usize,
    /// The mean square of each product of features, where the sides share a scale even under the
    /// null.
    pub(super) variances: Option<Array2<f64>>,
}

/// The block with the highest score.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub(super) score: f64,
    pub(super) counts: [usize; 2],
}

impl Ladder<'_> {
    fn blocks<'b>(
        &self,
        [x, y]: [&'b [Level]; 2],
    ) -> impl Iterator<Item = [&'b Level; 2]> + use<'b> {
        // Categories and wide groups begin large, and must still meet a few features of the other
        // side.
        let first = x.first().zip(y.first()).map_or(0, |(x, y)| x.count * y.count);
        let limit = MAX_CELLS.max(8 * first).min(self.rows).max(first);
        x.iter()
            .flat_map(move |x| y.iter().map(move |y| [x, y]))
            .filter(move |[x, y]| x.count * y.count <= limit)
    }

    /// T of one block, and its distribution under independence.
    pub(super) fn statistic(&self, x: &Level, y: &Level) -> (f64, Chance) {
        let squares = self
            .correlations
            .slice(s![..x.count, ..y.count])
            .fold(0.0, |sum, value| sum + value * value);
        ((self.rows - 1) as f64 * squares, Chance::of_block(x, y, self.rows))
    }

    /// Each block with its statistic T.
    fn statistics(&self) -> impl Iterator<Item = ([&Level; 2], f64)> {
        let cumulative = |mut sums: Array2<f64>| {
            (0..2).for_each(|axis| {
                sums.accumulate_axis_inplace(ndarray::Axis(axis), |before, sum| *sum += before)
            });
            sums
        };
        let sums =
            cumulative(self.correlations.mapv(|value| (self.rows - 1) as f64 * value * value));
        let variances = self.variances.clone().map(cumulative);
        self.blocks(self.levels).map(move |[x, y]| {
            let corner = [x.count - 1, y.count - 1];
            let inflation = variances
                .as_ref()
                .map_or(1.0, |variances| variances[corner] / (x.count * y.count) as f64);
            ([x, y], sums[corner] / inflation.max(1.0))
        })
    }

    /// The largest T as a multiple of about its 99th percentile. Unlike a p-value it never
    /// underflows, and it stays balanced between the blocks when dependent rows inflate them all.
    pub(super) fn standout(&self) -> f64 {
        self.largest(|statistic, cells, _| statistic / (cells + 3.0 * cells.sqrt()))
    }

    /// The largest share of y's features that x explains, less chance.
    pub(super) fn share(&self) -> f64 {
        self.largest(|statistic, cells, y_count| {
            (statistic - cells - cells.sqrt()) / (self.rows as f64 * y_count)
        })
    }

    fn largest(&self, value: impl Fn(f64, f64, f64) -> f64) -> f64 {
        self.statistics()
            .map(|([x, y], statistic)| value(statistic, (x.count * y.count) as f64, y.count as f64))
            .fold(0.0, f64::max)
    }

    pub(super) fn test(&self) -> Test {
        Test::new(self.peak().score, self.p_value(), self.rows, Null::Formula)
    }

    /// Combines the blocks, each weighted by the inverse of its size.
    pub(super) fn p_value(&self) -> f64 {
        let block = |([x, y], statistic): ([&Level; 2], f64)| {
            (1.0 / (x.count * y.count) as f64, Chance::of_block(x, y, self.rows).p_value(statistic))
        };
        // No arrangement is rarer than one of all n!, and its mirror image scores alike.
        let rarest = 2.0 * (-libm::lgamma(self.rows as f64 + 1.0)).exp();
        self.statistics().map(block).collect::<Combination>().p_value().max(rarest)
    }

    /// The largest √((r² − e)/(1 − e)), where r is a block's first canonical correlation and e the
    /// square that chance reaches. If none is positive, the first block with the score 0.
    pub(super) fn peak(&self) -> Peak {
        let [x, y] = self.levels.map(doublings);
        let mut peak = Peak {
            score: 0.0,
            counts: [&x, &y].map(|levels| levels.first().map_or(0, |level| level.count)),
        };
        let mut scratch = eigen::Scratch::default();
        for [a, b] in self
            .blocks([&x, &y])
            .map(|block| block.map(|level| level.count))
            .filter(|[a, b]| a + b < self.rows)
        {
            let (p, q) = (a as f64 / self.rows as f64, b as f64 / self.rows as f64);
            let chance = ((p * (1.0 - q)).sqrt() + (q * (1.0 - p)).sqrt()).powi(2);
            // The margin keeps rounding from moving the peak to a finer block that only ties.
            let to_beat = chance + peak.score.powi(2) * (1.0 - chance) + 1e-12;
            if let Some(square) = scratch.largest_square_above(self.block([a, b]), to_beat) {
                let share = (square - chance) / (1.0 - chance);
                peak = Peak {
                    score: if share > 1.0 - 1e-12 { 1.0 } else { share.sqrt() },
                    counts: [a, b],
                };
            }
        }
        peak
    }

    fn block(&self, [a, b]: [usize; 2]) -> ArrayView2<'_, f64> {
        self.correlations.slice(s![..a, ..b])
    }

    /// The unit combinations of the features that correlate most within a block.
    pub(super) fn directions(
        &self,
        counts: [usize; 2],
    ) -> Result<[Array1<f64>; 2], depmeter_cca::Error> {
        if counts.contains(&0) {
            return Ok(counts.map(Array1::zeros));
        }
        let svd = depmeter_cca::svd::decompose(self.block(counts))?;
        Ok([svd.left, svd.right].map(|vectors| vectors.column(0).to_owned()))
    }
}

/// The levels that are scored: each with twice the features of the one before, and the last. Every
/// further block would be one more chance for noise.
fn doublings(levels: &[Level]) -> Vec<Level> {
    let mut kept: Vec<Level> = Vec::new();
    for (index, level) in levels.iter().enumerate() {
        if index + 1 == levels.len() || kept.last().is_none_or(|last| level.count >= 2 * last.count)
        {
            kept.push(*level);
        }
    }
    kept
}
