//! P-values that hold for sparse data too, with a block in each lane of a vector.
//!
//! A p-value is the larger of two tails. One is that of a curve with the statistic's first three cumulants.
//! It falls too fast where the statistic is made of a few coincidences of rare values, so the other is the
//! chance of those.

use depmeter_simd::prelude::*;
use depmeter_simd::{ln, vectorize};

use super::gamma::{self, ln_factorial, ln_falling_share, small_exp};
use super::null::{BOUNDED_FEATURES, Coincidences, NullMoments};

/// With a variance below this share of the mean, every arrangement gives one statistic but for rounding.
const NO_VARIANCE: f64 = 1e-9;

/// A rate of coincidences beyond this is as good as infinite, and keeps the tail finite.
const MAX_RATE: f64 = 1e9;

/// Above this p-value the curve is right, provided that coincidences are common.
const BULK: f64 = 0.1;

/// The tail of the coincidences adds up the chances of the cells, and so overshoots once it is
/// large. Past this it would only hide the curve, and no usual level is affected.
const MAX_COINCIDENCE_TAIL: f64 = 0.3;

/// The tests of some blocks.
#[derive(Clone, Copy)]
pub(super) struct Trials<S: Simd> {
    null: NullMoments<S::f64s>,
    statistic: S::f64s,
    /// The other lanes get the p-value 1.
    is_wanted: S::mask64s,
    /// The curve, as a gamma distribution with this shape and a value that has the same tail.
    shape: S::f64s,
    value: S::f64s,
    pub(super) p_value: S::f64s,
}

impl<S: Simd> Trials<S> {
    #[inline(always)]
    pub(super) fn new(
        null: NullMoments<S::f64s>,
        statistic: S::f64s,
        is_wanted: S::mask64s,
    ) -> Self {
        let is_wanted = is_wanted & null.variance.simd_gt(null.mean * NO_VARIANCE);
        Self { null, statistic, is_wanted, shape: statistic, value: statistic, p_value: statistic }
    }

    /// The features of the smaller side, or 0 if either side is not smooth.
    #[inline(always)]
    fn least_smooth_count(&self) -> S::f64s {
        self.null.smooth_counts[0].min(self.null.smooth_counts[1])
    }

    #[inline(always)]
    fn is_bounded(&self) -> S::mask64s {
        let least = self.least_smooth_count();
        least.simd_gt(0.0) & least.simd_le(BOUNDED_FEATURES)
    }

    #[inline(always)]
    fn fit_curve(&mut self, simd: S, rows: f64) {
        let NullMoments { mean, variance, third_cumulant, .. } = self.null;
        let (one, excess) = (S::f64s::splat(simd, 1.0), self.statistic - mean);
        // T = mean + scale·(G − shape), for a gamma G, has the variance scale²·shape and the third cumulant
        // 2·scale³·shape. A bounded T can have any small skewness, which no such curve follows, so the scale is
        // kept to at least half that of a gamma that starts at 0.
        let per_scale = variance * mean * 2.0 / (third_cumulant * mean).max(variance * variance);
        let mut shape = variance * per_scale * per_scale;
        let mut value = shape + excess * per_scale;

        // At most min(a, b) canonical correlations can be 1.
        let above = self.least_smooth_count() * (rows - 1.0) - mean;
        // Nearer to that ceiling, the beta would have to start above the mean, or barely below.
        let is_beta = self.is_bounded() & (above * per_scale).simd_gt(2.0) & self.is_wanted;
        if is_beta.any_true() {
            // A beta(α, β) that ends so far above the mean. With s = α + β, its variance is
            // below·above/(s + 1), and its third cumulant 2·variance·(above − below)/(s + 2).
            let below = (above * per_scale - 1.0) * variance / (variance * per_scale + above);
            let (size, per_width) = (below * above / variance - 1.0, one / (below + above));
            let alpha = size * below * per_width;
            let rest = ((above - excess) * per_width).max(f64::MIN_POSITIVE);
            // Bartlett: −(β + (α − 1)/2)·ln(1 − beta) is near a gamma with the shape α.
            value = is_beta.select(((alpha + 1.0) * 0.5 - size) * ln(simd, rest), value);
            shape = is_beta.select(alpha, shape);
        }
        self.shape = self.is_wanted.select(shape, one);
        self.value = self.is_wanted.select(value, one);
    }

    #[inline(always)]
    fn take_tail(&mut self, simd: S) {
        let mut p_value = gamma::upper_tail(simd, self.shape, self.value);
        // A curve with less than one degree of freedom calls even the commonest value unusual.
        let is_low = self.shape.simd_lt(0.5) & self.statistic.simd_le(self.null.mean);
        if (is_low & p_value.simd_lt(1.0)).any_true() {
            let textbook = gamma::upper_tail(simd, self.null.mean * 0.5, self.statistic * 0.5);
            p_value = is_low.select(p_value.max(textbook), p_value);
        }
        self.p_value = self.is_wanted.select(p_value, S::f64s::splat(simd, 1.0));
    }

    #[inline(always)]
    fn allow_for_coincidences(&mut self, simd: S, rows: f64, lanes: S::mask64s) {
        let (excess, coincidences) = (self.statistic - self.null.mean, self.null.coincidences);
        let is_sparse = coincidences.squared_skewness.simd_ge(rows);
        let may_matter =
            self.p_value.simd_le(BULK) | (is_sparse & self.p_value.simd_lt(MAX_COINCIDENCE_TAIL));
        let is_needed = lanes & may_matter & excess.simd_gt(0.0) & !self.is_bounded();
        if is_needed.any_true() {
            let tail = coincidence_tail(simd, &coincidences, excess.max(0.0), rows, is_needed);
            let larger = self.p_value.max(tail.min(MAX_COINCIDENCE_TAIL));
            self.p_value = is_needed.select(larger, self.p_value);
        }
    }
}

/// Sets each p-value to the tail of its curve. It goes stage by stage over all blocks, so that no step waits for the
/// one before it.
#[inline(never)]
pub(super) fn take_curves<S: Simd>(simd: S, all: &mut [Trials<S>], rows: usize) {
    simd.vectorize(
        #[inline(always)]
        || {
            for trials in all.iter_mut() {
                trials.fit_curve(simd, rows as f64);
            }
            for trials in all.iter_mut() {
                trials.take_tail(simd);
            }
        },
    );
}

/// Then raises those of these `lanes` to the chance of the coincidences, where that is larger.
#[inline(never)]
pub(super) fn allow_for_coincidences<S: Simd>(
    simd: S,
    all: &mut [Trials<S>],
    rows: usize,
    lanes: S::mask64s,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            for trials in all.iter_mut() {
                trials.allow_for_coincidences(simd, rows as f64, lanes);
            }
        },
    );
}

/// The p-value of one statistic.
pub(super) fn of_one(null: &NullMoments<f64>, statistic: f64, rows: usize) -> f64 {
    vectorize!(simd => in_every_lane(simd, null, statistic, rows))
}

#[inline(always)]
fn in_every_lane<S: Simd>(simd: S, null: &NullMoments<f64>, statistic: f64, rows: usize) -> f64 {
    let every_lane = S::mask64s::splat(simd, true);
    let mut trials = [Trials::new(null.splat(simd), S::f64s::splat(simd, statistic), every_lane)];
    take_curves(simd, &mut trials, rows);
    allow_for_coincidences(simd, &mut trials, rows, every_lane);
    trials[0].p_value.as_slice()[0]
}

/// The chance that the cells supply the whole excess. One with c rows adds (c − rate)²/variance to the
/// statistic, where its usual part is 1.
#[inline(always)]
fn coincidence_tail<S: Simd>(
    simd: S,
    coincidences: &Coincidences<S::f64s>,
    excess: S::f64s,
    n: f64,
    is_needed: S::mask64s,
) -> S::f64s {
    let (one, is_sparse) = (S::f64s::splat(simd, 1.0), coincidences.squared_skewness.simd_ge(n));
    let mut tail = one;
    if (is_needed & !is_sparse).any_true() {
        let rate = one * n / coincidences.squared_skewness.max(n / MAX_RATE);
        tail = coincidences.cells
            * gamma::poisson_tail(simd, rate + ((excess + 1.0) * rate).sqrt(), rate);
    }
    if (is_needed & is_sparse).any_true() {
        tail = is_sparse.select(sparse_tail(simd, coincidences, excess, n), tail);
    }
    tail
}

/// The same with less than one row to expect in a cell. The mean and the variance are then the hypergeometric ones.
#[inline(always)]
fn sparse_tail<S: Simd>(
    simd: S,
    coincidences: &Coincidences<S::f64s>,
    excess: S::f64s,
    n: f64,
) -> S::f64s {
    let Coincidences { cells, rows: [x_rows, y_rows], .. } = *coincidences;
    let rate = x_rows * y_rows * (1.0 / n);
    let variance = rate * (x_rows - n) * (y_rows - n) * (1.0 / (n * (n - 1.0)));
    let needed = rate + ((excess + 1.0) * variance).sqrt();
    // A cell holds no more rows than its values have, and each that it takes leaves fewer.
    let count = needed.min(x_rows.min(y_rows).max(1.0));
    let depletion = ln_falling_share(simd, x_rows.max(count), count)
        + ln_falling_share(simd, y_rows.max(count), count);
    let ln_full_cells =
        ln(simd, cells) + gamma::ln_rare_poisson_tail(simd, count, rate) + depletion;
    // An excess that one cannot supply takes k full cells, with the chance full_cellsᵏ/k!.
    let ratio = needed / count;
    let k = ratio * ratio;
    small_exp(simd, (k * ln_full_cells - ln_factorial(simd, k)).min(0.0))
}
