//! From the correlations of two sides' features to a p-value.

use depmeter_features::adaptive::Level;
use depmeter_stattests::HarmonicMean;
use ndarray::{Array2, ArrayView2};

use super::null::NullMoments;

/// Larger blocks cost more power than they bring.
const MAX_CELLS: usize = 256;

/// Categories and wide groups begin large, and must still meet this many features of the other
/// side.
const MIN_GROWTH: usize = 8;

/// A statistic for each resolution of x with each of y.
pub(super) struct Ladder<'l> {
    pub(super) blocks: Vec<Block<'l>>,
    pub(super) levels: [&'l [Level]; 2],
    pub(super) rows: usize,
}

/// One resolution of each side.
#[derive(Clone, Copy)]
pub(super) struct Block<'l> {
    pub(super) x: &'l Level,
    pub(super) y: &'l Level,
    /// T: the sum of the squared correlations of their features, times n − 1.
    pub(super) statistic: f64,
    /// The mean square of the correlations' variances over their squared mean: 1 if all vary alike.
    pub(super) unevenness: f64,
    /// Whether one side is normal scores without ties. No few rows then carry a product, however rare the
    /// values of the other side.
    pub(super) has_normal_side: bool,
}

impl Block<'_> {
    pub(super) fn cells(&self) -> f64 {
        (self.x.count * self.y.count) as f64
    }

    fn p_value(&self, rows: usize) -> f64 {
        let [x, y] = [self.x, self.y].map(|level| {
            let mut level = *level;
            level.is_smooth |= self.has_normal_side;
            level
        });
        NullMoments::of_block(&x, &y, rows).uneven(self.unevenness).p_value(self.statistic)
    }
}

/// The most correlations in a block.
pub(super) fn cell_limit([x, y]: [&[Level]; 2], rows: usize) -> usize {
    let first = x.first().zip(y.first()).map_or(0, |(x, y)| x.count * y.count);
    MAX_CELLS.max(MIN_GROWTH * first).min(rows).max(first)
}

impl<'l> Ladder<'l> {
    /// From the correlation of each feature of x with each of y.
    pub(super) fn new(
        correlations: ArrayView2<'_, f64>,
        levels: [&'l [Level]; 2],
        rows: usize,
    ) -> Self {
        let sums = cumulative(correlations.mapv(|value| value * value));
        Self::of_squares(levels, rows, |[x, y]| sums[[x - 1, y - 1]])
    }

    /// `squares` gives the sum of the squared correlations of the leading features of x and of y.
    pub(super) fn of_squares(
        levels: [&'l [Level]; 2],
        rows: usize,
        squares: impl Fn([usize; 2]) -> f64,
    ) -> Self {
        let limit = cell_limit(levels, rows);
        let mut blocks = Vec::with_capacity(levels[0].len() * levels[1].len());
        for x in levels[0] {
            for y in levels[1].iter().take_while(|y| x.count * y.count <= limit) {
                blocks.push(Block {
                    x,
                    y,
                    statistic: (rows - 1) as f64 * squares([x.count, y.count]),
                    unevenness: 1.0,
                    has_normal_side: false,
                });
            }
        }
        Self { blocks, levels, rows }
    }

    /// The largest [`relative_statistic`] of a block, which is what permutations compare.
    pub(super) fn largest_statistic(&self) -> f64 {
        let relative = |block: &Block<'_>| relative_statistic(block.statistic, block.cells());
        self.blocks.iter().map(relative).fold(0.0, f64::max)
    }

    /// Adds the test of each block to others. Together they get this weight.
    pub(super) fn add_to(&self, all: &mut HarmonicMean, weight: f64) {
        let total: f64 = self.blocks.iter().map(|block| 1.0 / block.cells()).sum();
        for block in &self.blocks {
            all.add(weight / total / block.cells(), block.p_value(self.rows));
        }
    }

    /// Combines the blocks, each weighted by the inverse of its size.
    pub(super) fn p_value(&self) -> f64 {
        let mut all = HarmonicMean::default();
        for block in &self.blocks {
            all.add(1.0 / block.cells(), block.p_value(self.rows));
        }
        // No arrangement is rarer than one of all n!, and its mirror image scores alike.
        let rarest = 2.0 * (-libm::lgamma(self.rows as f64 + 1.0)).exp();
        all.p_value().max(rarest)
    }
}

/// T as a multiple of about its 99th percentile. Unlike a p-value it never underflows, and it stays
/// balanced between the blocks when dependent rows inflate them all.
pub(super) fn relative_statistic(statistic: f64, null_mean: f64) -> f64 {
    statistic / (null_mean + 3.0 * null_mean.sqrt())
}

/// The sum of each leading block.
pub(super) fn cumulative(mut values: Array2<f64>) -> Array2<f64> {
    let length = if values.is_standard_layout() { values.ncols() } else { values.nrows() };
    let all = values.as_slice_memory_order_mut().expect("an owned array is contiguous");
    let mut before: &[f64] = &[];
    for line in all.chunks_exact_mut(length.max(1)) {
        let mut sum = 0.0;
        for value in line.iter_mut() {
            sum += *value;
            *value = sum;
        }
        line.iter_mut().zip(before).for_each(|(value, before)| *value += before);
        before = line;
    }
    values
}
