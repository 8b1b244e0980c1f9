//! From the correlations of two sides' features to a p-value.

use depmeter_features::adaptive::Level;
use depmeter_simd::prelude::*;
use depmeter_simd::vectorize;
use depmeter_stattests::{HarmonicMean, SMALLEST_P};
use ndarray::ArrayView2;

use super::null::{Arrangements, Factors, Number};
use super::p_value::{self, Trials};

/// Larger blocks cost more power than they bring.
pub(super) const MAX_CELLS: usize = 256;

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
    /// Their places among the levels.
    places: [usize; 2],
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
        // The squares of each feature of y, summed over the features of x so far.
        let (mut by_feature, mut x_done) = (vec![0.0; correlations.ncols()], 0);
        let (mut sum, mut y_done) = (0.0, 0);
        let mut ladder = Self::of_squares(levels, rows, |_| 0.0);
        vectorize!(_ => for block in &mut ladder.blocks {
            while x_done < block.x.count {
                let row = correlations.row(x_done);
                // The arms do the same, but only that of a slice vectorises.
                match row.as_slice() {
                    Some(row) => by_feature.iter_mut().zip(row).for_each(|(sum, r)| *sum += r * r),
                    None => by_feature.iter_mut().zip(row).for_each(|(sum, r)| *sum += r * r),
                }
                (x_done, sum, y_done) = (x_done + 1, 0.0, 0);
            }
            sum = by_feature[y_done..block.y.count].iter().fold(sum, |sum, squares| sum + squares);
            y_done = block.y.count;
            block.statistic = (rows - 1) as f64 * sum;
        });
        ladder
    }

    /// `squares` gives the sum of the squared correlations of the leading features of x and of y.
    pub(super) fn of_squares(
        levels: [&'l [Level]; 2],
        rows: usize,
        squares: impl Fn([usize; 2]) -> f64,
    ) -> Self {
        let limit = cell_limit(levels, rows);
        let mut blocks = Vec::with_capacity(levels[0].len() * levels[1].len());
        for (x_place, x) in levels[0].iter().enumerate() {
            let fitting = levels[1].iter().take_while(|y| x.count * y.count <= limit);
            for (y_place, y) in fitting.enumerate() {
                blocks.push(Block {
                    x,
                    y,
                    places: [x_place, y_place],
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

    /// The p-value of each block.
    fn p_values(&self) -> Vec<f64> {
        vectorize!(simd => self.p_values_in_lanes(simd))
    }

    /// With a level of y in each lane.
    #[inline(always)]
    fn p_values_in_lanes<S: Simd>(&self, simd: S) -> Vec<f64> {
        let (lanes, arrangements) = (S::f64s::LEN, Arrangements::new(self.rows));
        let mut of_y = Vec::new();
        for levels in self.levels[1].chunks(lanes) {
            let all = Vec::from_iter(levels.iter().map(|level| Factors::new(level, self.rows)));
            of_y.push(Factors::packed(
                #[inline(always)]
                |read| filled(simd, &all, read),
            ));
        }
        let of_each_x = || self.blocks.chunk_by(|own, next| own.places[0] == next.places[0]);
        let mut trials = Vec::with_capacity(self.levels[0].len() * of_y.len());
        for blocks in of_each_x() {
            let x = Factors::new(blocks[0].x, self.rows).splat(simd);
            for (blocks, y) in blocks.chunks(lanes).zip(&of_y) {
                let mut null = arrangements.moments(&x, y);
                for (lane, block) in
                    blocks.iter().enumerate().filter(|(_, block)| block.has_normal_side)
                {
                    null.smooth_counts[0].as_mut_slice()[lane] = block.x.count as f64;
                    null.smooth_counts[1].as_mut_slice()[lane] = block.y.count as f64;
                }
                let null = null.uneven(filled(simd, blocks, |block| block.unevenness));
                let is_used = S::mask64s::from_bitmask(simd, (1 << blocks.len()) - 1);
                trials.push(Trials::new(
                    null,
                    filled(simd, blocks, |block| block.statistic),
                    is_used,
                ));
            }
        }
        p_value::take_curves(simd, &mut trials, self.rows);
        p_value::allow_for_coincidences(
            simd,
            &mut trials,
            self.rows,
            S::mask64s::splat(simd, true),
        );
        let mut p_values = Vec::with_capacity(self.blocks.len());
        for (blocks, trials) in of_each_x().flat_map(|blocks| blocks.chunks(lanes)).zip(&trials) {
            p_values.extend_from_slice(&trials.p_value.as_slice()[..blocks.len()]);
        }
        p_values
    }

    /// Adds the test of each block to others. Together they get this weight.
    pub(super) fn add_to(&self, all: &mut HarmonicMean, weight: f64) {
        let total: f64 = self.blocks.iter().map(|block| 1.0 / block.cells()).sum();
        for (block, p_value) in self.blocks.iter().zip(self.p_values()) {
            all.add(weight / total / block.cells(), p_value);
        }
    }

    /// Combines the blocks, each weighted by the inverse of its size.
    pub(super) fn p_value(&self) -> f64 {
        let [of_x, of_y] =
            self.levels.map(|levels| Vec::from_iter(levels.iter().map(Weight::of_level)));
        let mut all = HarmonicMean::default();
        for (block, p_value) in self.blocks.iter().zip(self.p_values()) {
            let Weight { value, log } = of_x[block.places[0]].times(of_y[block.places[1]]);
            all.weight += value;
            all.weighted_logs += value * log;
            all.inverses += value * (HarmonicMean::HEADROOM / p_value.max(SMALLEST_P));
        }
        all.p_value().max(rarest(self.rows))
    }
}

/// A vector of one value of each item. The last fills the lanes that are left.
#[inline(always)]
fn filled<S: Simd, T>(simd: S, items: &[T], read: impl Fn(&T) -> f64) -> S::f64s {
    let last = items.len() - 1;
    S::f64s::from_fn(simd, |lane| read(&items[lane.min(last)]))
}

/// The weight of a level or a block among the others, and its logarithm.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight<T> {
    pub(super) value: T,
    pub(super) log: T,
}

impl Weight<f64> {
    pub(super) fn of_level(level: &Level) -> Self {
        Self { value: 1.0 / level.count as f64, log: -(level.count as f64).ln() }
    }
}

impl<T: Number> Weight<T> {
    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Self {
        Self { value: self.value * other.value, log: self.log + other.log }
    }
}

/// The least p-value. No arrangement is rarer than one of all n!, and its mirror image scores alike.
pub(super) fn rarest(rows: usize) -> f64 {
    2.0 * (-libm::lgamma(rows as f64 + 1.0)).exp()
}

/// T as a multiple of about its 99th percentile. Unlike a p-value it never underflows, and it stays
/// balanced between the blocks when dependent rows inflate them all.
pub(super) fn relative_statistic(statistic: f64, null_mean: f64) -> f64 {
    statistic / (null_mean + 3.0 * null_mean.sqrt())
}
