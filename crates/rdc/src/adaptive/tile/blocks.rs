//! From the correlations of a vector of pairs to their p-values. Two cheap bounds tell which pairs need none.

use depmeter_features::adaptive::{LADDER, MAX_FEATURES};
use depmeter_measure::Interest;
use depmeter_simd::prelude::*;
use depmeter_stattests::{HarmonicMean, SMALLEST_P};

use super::panel::{Correlations, Half, Rung, Short};
use crate::adaptive::ladder::{MAX_CELLS, Weight, rarest};
use crate::adaptive::null::Arrangements;
use crate::adaptive::p_value::{self, Trials};
use crate::adaptive::pattern;
use crate::adaptive::strength::least_share;

/// A block is quiet if the tail of its curve is at least about e to minus this. That is a hundred times
/// [`Interest::FAINT`], which leaves room for the factor before the exponential and for the ceiling of a beta.
const QUIET_EXPONENT: f64 = 9.0;

/// A bounded statistic is near its ceiling only if this much of a first or a second feature is explained.
const NEAR_CEILING: f64 = 0.65;

/// Room for the rounding of a bound.
const SLACK: f64 = 1e-3;

/// The memory in which vector after vector of pairs is tested.
pub(super) struct Blocks<S: Simd> {
    simd: S,
    rows: usize,
    arrangements: Arrangements,
    interest: Interest,
    /// The least squared score of interest, unless a small p-value alone can give that.
    least_share: Option<f64>,
    rarest: f64,
    /// The [`pattern::chance`] of each two numbers of features.
    chances: Vec<Vec<Option<f64>>>,
    pub(super) correlations: Correlations<S>,
    /// The sum of the squared correlations in each block, by its levels of x and of y.
    squares: Box<[[S::f64s; LADDER.len()]; LADDER.len()]>,
    trials: Vec<Trials<S>>,
    weights: Vec<Weight<S::f64s>>,
}

impl<S: Simd> Blocks<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, rows: usize, interest: Interest) -> Self {
        let (zero, share) = (S::f64s::splat(simd, 0.0), interest.least_score.powi(2) - SLACK);
        let counts = || 0..=pattern::PATTERN_FEATURES[1];
        Self {
            simd,
            rows,
            arrangements: Arrangements::new(rows),
            interest,
            least_share: (share > least_share(0.0, rows)).then_some(share),
            rarest: rarest(rows),
            chances: Vec::from_iter(
                counts().map(|x| counts().map(|y| pattern::chance([x, y], rows)).collect()),
            ),
            correlations: [(); 2].map(|()| vec![[zero; MAX_FEATURES]; MAX_FEATURES]),
            squares: Box::new([[zero; LADDER.len()]; LADDER.len()]),
            trials: Vec::new(),
            weights: Vec::new(),
        }
    }

    /// Tests the half of a panel with this index against y. It tells `found` the lane and the p-value of each pair
    /// of interest, and whether that may reach the least score.
    #[inline(always)]
    pub(super) fn test(
        &mut self,
        xs: &Half<S>,
        index: usize,
        y: &Short,
        mut found: impl FnMut(usize, f64, bool),
    ) {
        if xs.rungs.is_empty() {
            return;
        }
        self.sum_squares(xs, index, y);
        let may_reach = match self.least_share {
            Some(share) if !y.is_rare_flag => self.may_reach(xs, index, y, share) | xs.is_rare_flag,
            _ => xs.is_used,
        };
        if self.interest.counted <= Interest::FAINT && (may_reach | self.is_loud(xs, y)).all_false()
        {
            return;
        }
        self.take_curves(xs, y);
        // The p-value is no lower than the harmonic mean, which coincidences can only raise.
        let Interest { counted, listed, .. } = self.interest;
        let [weight, _, inverses] = self.harmonic_sums();
        let highest = may_reach.select(
            S::f64s::splat(self.simd, counted.max(listed)),
            S::f64s::splat(self.simd, counted),
        );
        let may_pass = (inverses * highest)
            .simd_ge(weight * (HarmonicMean::HEADROOM * (1.0 - SLACK)))
            & xs.is_used;
        if may_pass.all_false() {
            return;
        }
        p_value::allow_for_coincidences(self.simd, &mut self.trials, self.rows, may_pass);
        let [weight, weighted_logs, inverses] = self.harmonic_sums();
        let mut lanes = may_pass.to_bitmask();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let [weight, weighted_logs, inverses] =
                [weight, weighted_logs, inverses].map(|sums| sums.as_slice()[lane]);
            let p_value =
                HarmonicMean { weight, weighted_logs, inverses }.p_value().max(self.rarest);
            if p_value <= counted || (p_value <= listed && may_reach.test(lane)) {
                found(lane, p_value, may_reach.test(lane));
            }
        }
    }

    /// It adds in the order of [`Ladder::new`](crate::adaptive::ladder::Ladder::new).
    #[inline(always)]
    fn sum_squares(&mut self, xs: &Half<S>, index: usize, y: &Short) {
        let zero = S::f64s::splat(self.simd, 0.0);
        let (mut by_feature, mut x_done) = ([zero; MAX_FEATURES], 0);
        for ((x, &x_count), squares) in xs.rungs.iter().zip(&LADDER).zip(self.squares.iter_mut()) {
            let y_rungs = y.rungs_beside(x.count);
            let reach = y_rungs.last().map_or(0, |rung| rung.count);
            for row in &self.correlations[index][x_done..x_count] {
                for (sum, &r) in by_feature[..reach].iter_mut().zip(row) {
                    *sum += r * r;
                }
            }
            x_done = x_count;
            let (mut sum, mut y_done) = (zero, 0);
            for (y, squares) in y_rungs.iter().zip(squares) {
                for &of_feature in &by_feature[y_done..y.count] {
                    sum += of_feature;
                }
                (*squares, y_done) = (sum, y.count);
            }
        }
    }

    /// The pairs that may have a p-value of [`Interest::FAINT`] or less.
    ///
    /// A gamma curve with the scale s has about the tail exp(−e²/(2·variance + s·e)) or more at an excess e, and its
    /// scale is at least variance/(2·mean). A beta falls faster than that only near its ceiling.
    #[inline(always)]
    fn is_loud(&self, xs: &Half<S>, y: &Short) -> S::mask64s {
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
    fn may_reach(&self, xs: &Half<S>, index: usize, y: &Short, share: f64) -> S::mask64s {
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

    /// Gives each block its weight, and the tail of its curve.
    #[inline(always)]
    fn take_curves(&mut self, xs: &Half<S>, y: &Short) {
        let zero = S::f64s::splat(self.simd, 0.0);
        self.trials.clear();
        self.weights.clear();
        for (x, squares) in xs.rungs.iter().zip(self.squares.iter()) {
            for (y, &squares) in y.rungs_beside(x.count).iter().zip(squares) {
                let y = self.splat(y);
                let (null, weight) =
                    (self.arrangements.moments(&x.factors, &y.factors), x.weight.times(y.weight));
                let fits = null.mean.simd_le(MAX_CELLS.min(self.rows) as f64);
                self.trials.push(Trials::new(null, squares * (self.rows - 1) as f64, fits));
                self.weights.push(Weight { value: fits.select(weight.value, zero), ..weight });
            }
        }
        p_value::take_curves(self.simd, &mut self.trials, self.rows);
    }

    /// The fields of a [`HarmonicMean`] of the blocks, as [`Ladder::p_value`](crate::adaptive::ladder::Ladder::p_value)
    /// adds them.
    #[inline(always)]
    fn harmonic_sums(&self) -> [S::f64s; 3] {
        let zero = S::f64s::splat(self.simd, 0.0);
        let [mut total, mut weighted_logs, mut inverses] = [zero; 3];
        for (trials, weight) in self.trials.iter().zip(&self.weights) {
            total += weight.value;
            weighted_logs += weight.value * weight.log;
            inverses +=
                weight.value * ((zero + HarmonicMean::HEADROOM) / trials.p_value.max(SMALLEST_P));
        }
        [total, weighted_logs, inverses]
    }

    /// A level of y, in every lane.
    #[inline(always)]
    fn splat(&self, rung: &Rung<f64>) -> Rung<S::f64s> {
        let Rung { factors, weight: Weight { value, log }, count, has_patterns } = rung;
        let factors = factors.splat(self.simd);
        let weight = Weight {
            value: S::f64s::splat(self.simd, *value),
            log: S::f64s::splat(self.simd, *log),
        };
        Rung { factors, weight, count: *count, has_patterns: *has_patterns }
    }
}
