//! Cheap bounds on the p-value and the score, which tell the pairs that need no test.

use depmeter_features::adaptive::{LADDER, MAX_FEATURES};
use depmeter_simd::prelude::*;

use super::Blocks;
use crate::adaptive::tile::panel::{Half, Short};

/// A block is quiet if the tail of its curve is at least about e to minus this. That is a hundred times
/// `Interest::FAINT`, which leaves room for the factor before the exponential and for the ceiling of a beta.
const QUIET_EXPONENT: f64 = 9.0;

/// A bounded statistic is near its ceiling only if this much of a first or a second feature is explained.
const NEAR_CEILING: f64 = 0.65;

impl<S: Simd> Blocks<S> {
    /// The pairs that may have a p-value of [`FAINT`](depmeter_measure::Interest::FAINT) or less.
    ///
    /// A gamma curve with the scale s has about the tail exp(−e²/(2·variance + s·e)) or more at an excess e, and its
    /// scale is at least variance/(2·mean). A beta falls faster than that only near its ceiling.
    #[inline(always)]
    pub(super) fn is_loud(&self, xs: &Half<S>, y: &Short) -> S::mask64s {
        let explained = self.explained(xs, y);
        let (freedom, mut most) = ((self.rows - 1) as f64, S::f64s::splat(self.simd, 0.0));
        for (x, squares) in xs.rungs.iter().zip(self.squares.iter()) {
            for (y, &squares) in y.rungs_beside(x.count).iter().zip(squares) {
                let variance = self.arrangements.variance(&x.factors, &y.factors.splat(self.simd));
                let mean = x.factors.count * y.factors.count;
                let excess = squares.mul_sub(freedom, mean);
                let room = variance
                    * mean.mul_add(2.0 * QUIET_EXPONENT, excess.abs() * (QUIET_EXPONENT / 2.0));
                most = most.max((excess * excess.abs()).mul_sub(mean, room));
            }
        }
        most.simd_gt(0.0) | explained.simd_gt(NEAR_CEILING)
    }

    /// No level explains more of a first or a second feature of the other side than this.
    #[inline(always)]
    fn explained(&self, xs: &Half<S>, y: &Short) -> S::f64s {
        let (x_last, y_last, squares) = (xs.rungs.len() - 1, y.rungs.len() - 1, &self.squares);
        let of_first = squares[x_last][0].max(squares[0][y_last]);
        let of_y_second = squares[x_last][y_last.min(1)] - squares[x_last][0];
        let of_x_second = squares[x_last.min(1)][y_last] - squares[0][y_last];
        of_first.max(of_y_second).max(of_x_second)
    }

    /// The pairs whose level, spread or pattern may have this share.
    #[inline(always)]
    pub(super) fn may_reach(
        &self,
        xs: &Half<S>,
        index: usize,
        y: &Short,
        share: f64,
    ) -> S::mask64s {
        let (correlations, mut may_reach) =
            (&self.correlations[index], self.explained(xs, y).simd_ge(share));
        for (x_place, x) in xs.rungs.iter().enumerate().filter(|(_, x)| x.has_patterns) {
            let y_rungs = y.rungs_beside(x.count).iter().enumerate();
            for (y_place, y) in y_rungs.filter(|(_, y)| y.has_patterns) {
                let Some(chance) = self.chances[x.count][y.count] else { continue };
                let needed = chance + share * (1.0 - chance);
                // The largest of the squared singular values is below their sum, and below the root of the sum of
                // their squares.
                if (self.squares[x_place][y_place].simd_gt(needed) & !may_reach).any_true() {
                    let fourth_powers =
                        self.fourth_powers(&correlations[..LADDER[x_place]], y.count);
                    may_reach |= fourth_powers.simd_gt(needed * needed);
                }
            }
        }
        may_reach
    }

    /// The sum of the fourth powers of a block's singular values, which is that of the squares of its Gram matrix.
    #[inline(always)]
    fn fourth_powers(&self, rows: &[[S::f64s; MAX_FEATURES]], columns: usize) -> S::f64s {
        const STEP: usize = 4;
        let zero = S::f64s::splat(self.simd, 0.0);
        let mut total = zero;
        for first in (0..columns).step_by(STEP) {
            for other in (0..=first).step_by(STEP) {
                let mut gram = [[zero; STEP]; STEP];
                for row in rows {
                    let (left, right) = (&row[first..][..STEP], &row[other..][..STEP]);
                    for a in 0..STEP {
                        for b in 0..STEP {
                            gram[a][b] = left[a].mul_add(right[b], gram[a][b]);
                        }
                    }
                }
                let mut sum = zero;
                for &entry in gram.as_flattened() {
                    sum = entry.mul_add(entry, sum);
                }
                total += sum * if other == first { 1.0 } else { 2.0 };
            }
        }
        total
    }
}
