//! From the correlations of two sides' features to a score and a p-value.

use depmeter_cca::LargestSingularValue;
use depmeter_features::adaptive::{self as features, Binned, Level, SortedBasis, Span};
use depmeter_measure::{Error, Null, Test};
use depmeter_stattests::HarmonicMean;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::null::NullMoments;

/// Larger blocks cost more power than they bring.
const MAX_CELLS: usize = 256;

/// Categories and wide groups begin large, and must still meet this many features of the other
/// side.
const MIN_GROWTH: usize = 8;

/// Squared correlations this close are equal but for rounding.
const ROUNDING: f64 = 1e-12;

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

/// One resolution of each side.
#[derive(Clone, Copy)]
pub(super) struct Block<'l> {
    pub(super) x: &'l Level,
    pub(super) y: &'l Level,
}

impl Block<'_> {
    fn cells(self) -> usize {
        self.x.count * self.y.count
    }
}

/// The block with the highest score.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub(super) score: f64,
    pub(super) counts: [usize; 2],
}

impl<'l> Ladder<'l> {
    /// Of two single columns, whose rows have numbers below `all_rows`.
    pub(super) fn of_columns(x: SortedBasis<'l>, y: SortedBasis<'l>, all_rows: usize) -> Self {
        Self {
            correlations: features::correlations(x, y, all_rows),
            levels: [&x.basis.levels, &y.basis.levels],
            rows: x.order.len(),
            variances: None,
        }
    }

    pub(super) fn of_spans(
        x: &'l Span,
        x_columns: &[Binned<'_>],
        y: &'l Span,
        y_columns: &[Binned<'_>],
    ) -> Result<Self, Error> {
        let rows = x_columns[0].bins.len();
        if let (Some(x), Some(y)) = (x.levels.first(), y.levels.first()) {
            depmeter_cca::check_ranks(rows, x.count, y.count)?;
        }
        let correlations = x.correlations(x_columns, y, y_columns);
        Ok(Self { correlations, levels: [&x.levels, &y.levels], rows, variances: None })
    }

    fn blocks<'b>(&self, [x, y]: [&'b [Level]; 2]) -> impl Iterator<Item = Block<'b>> + use<'b> {
        let first = x.first().zip(y.first()).map_or(0, |(x, y)| Block { x, y }.cells());
        let limit = MAX_CELLS.max(MIN_GROWTH * first).min(self.rows).max(first);
        let all = x.iter().flat_map(move |x| y.iter().map(move |y| Block { x, y }));
        all.filter(move |block| block.cells() <= limit)
    }

    /// T of one block.
    pub(super) fn statistic(&self, block: Block<'_>) -> f64 {
        let correlations = self.leading([block.x.count, block.y.count]);
        (self.rows - 1) as f64 * correlations.fold(0.0, |sum, value| sum + value * value)
    }

    /// Each block with its statistic T.
    fn statistics(&self) -> impl Iterator<Item = (Block<'l>, f64)> {
        let sums =
            cumulative(self.correlations.mapv(|value| (self.rows - 1) as f64 * value * value));
        let variances = self.variances.clone().map(cumulative);
        self.blocks(self.levels).map(move |block| {
            let corner = [block.x.count - 1, block.y.count - 1];
            let inflation =
                variances.as_ref().map_or(1.0, |all| all[corner] / block.cells() as f64);
            (block, sums[corner] / inflation.max(1.0))
        })
    }

    /// The largest [`relative_statistic`] of a block, which is what permutations compare.
    pub(super) fn largest_statistic(&self) -> f64 {
        let relative = |(block, t): (Block<'_>, f64)| relative_statistic(t, block.cells() as f64);
        self.statistics().map(relative).fold(0.0, f64::max)
    }

    /// The largest share of y's features that x explains, less chance.
    pub(super) fn share(&self) -> f64 {
        let mut largest = 0.0_f64;
        for (block, statistic) in self.statistics() {
            let cells = block.cells() as f64;
            let excess = statistic - cells - cells.sqrt();
            largest = largest.max(excess / (self.rows * block.y.count) as f64);
        }
        largest
    }

    pub(super) fn test(&self) -> Test {
        Test::new(self.peak().score, self.p_value(), self.rows, Null::Formula)
    }

    /// Combines the blocks, each weighted by the inverse of its size.
    pub(super) fn p_value(&self) -> f64 {
        let mut all = HarmonicMean::default();
        for (block, statistic) in self.statistics() {
            let null = NullMoments::of_block(block.x, block.y, self.rows);
            all.add(1.0 / block.cells() as f64, null.p_value(statistic));
        }
        // No arrangement is rarer than one of all n!, and its mirror image scores alike.
        let rarest = 2.0 * (-libm::lgamma(self.rows as f64 + 1.0)).exp();
        all.p_value().max(rarest)
    }

    /// The largest √((r² − e)/(1 − e)), where r is a block's first canonical correlation and e the
    /// square that chance reaches. If none is positive, the first block with the score 0.
    pub(super) fn peak(&self) -> Peak {
        let [x, y] = self.levels.map(doublings);
        let counts = self.levels.map(|levels| levels.first().map_or(0, |level| level.count));
        let mut peak = Peak { score: 0.0, counts };
        let mut largest = LargestSingularValue::default();
        for block in self.blocks([&x, &y]) {
            let counts @ [a, b] = [block.x.count, block.y.count];
            if a + b >= self.rows {
                continue;
            }
            let (p, q) = (a as f64 / self.rows as f64, b as f64 / self.rows as f64);
            let chance = ((p * (1.0 - q)).sqrt() + (q * (1.0 - p)).sqrt()).powi(2);
            let to_beat = chance + peak.score.powi(2) * (1.0 - chance) + ROUNDING;
            if let Some(square) = largest.square_above(self.leading(counts), to_beat) {
                let share = (square - chance) / (1.0 - chance);
                let score = if share > 1.0 - ROUNDING { 1.0 } else { share.sqrt() };
                peak = Peak { score, counts };
            }
        }
        peak
    }

    fn leading(&self, [a, b]: [usize; 2]) -> ArrayView2<'_, f64> {
        self.correlations.slice(s![..a, ..b])
    }

    /// The unit combinations of the features that correlate most within a block.
    pub(super) fn directions(&self, counts: [usize; 2]) -> Result<[Array1<f64>; 2], Error> {
        if counts.contains(&0) {
            return Ok(counts.map(Array1::zeros));
        }
        let svd = depmeter_cca::svd::decompose(self.leading(counts))?;
        Ok([svd.left, svd.right].map(|vectors| vectors.column(0).to_owned()))
    }
}

/// T as a multiple of about its 99th percentile. Unlike a p-value it never underflows, and it stays
/// balanced between the blocks when dependent rows inflate them all.
pub(super) fn relative_statistic(statistic: f64, null_mean: f64) -> f64 {
    statistic / (null_mean + 3.0 * null_mean.sqrt())
}

/// The sum of each leading block.
fn cumulative(mut values: Array2<f64>) -> Array2<f64> {
    for axis in [Axis(0), Axis(1)] {
        values.accumulate_axis_inplace(axis, |before, sum| *sum += before);
    }
    values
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
