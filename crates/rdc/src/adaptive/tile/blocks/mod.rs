//! From the correlations of a vector of pairs to their p-values.

mod bounds;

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

/// Room for the rounding of a bound.
const SLACK: f64 = 1e-3;

/// The fields of a [`HarmonicMean`], for a vector of pairs.
struct HarmonicSums<V> {
    weight: V,
    weighted_logs: V,
    inverses: V,
}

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
        let HarmonicSums { weight, inverses, .. } = self.harmonic_sums();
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
        let sums = self.harmonic_sums();
        let mut lanes = may_pass.to_bitmask();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let mean = HarmonicMean {
                weight: sums.weight.as_slice()[lane],
                weighted_logs: sums.weighted_logs.as_slice()[lane],
                inverses: sums.inverses.as_slice()[lane],
            };
            let p_value = mean.p_value().max(self.rarest);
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

    /// It adds in the order of [`Ladder::p_value`](crate::adaptive::ladder::Ladder::p_value).
    #[inline(always)]
    fn harmonic_sums(&self) -> HarmonicSums<S::f64s> {
        let zero = S::f64s::splat(self.simd, 0.0);
        let mut sums = HarmonicSums { weight: zero, weighted_logs: zero, inverses: zero };
        for (trials, weight) in self.trials.iter().zip(&self.weights) {
            sums.weight += weight.value;
            sums.weighted_logs += weight.value * weight.log;
            sums.inverses +=
                weight.value * ((zero + HarmonicMean::HEADROOM) / trials.p_value.max(SMALLEST_P));
        }
        sums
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
