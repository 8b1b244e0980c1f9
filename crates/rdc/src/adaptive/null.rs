//! The distribution of a block's statistic over all arrangements of the rows.
//!
//! The statistic is T = m·‖C‖², where C correlates a features of x with b features of y over n rows,
//! and m = n − 1. With P and Q the projections on the two sets of features, that is m·tr(PQ). It is near χ²
//! with a·b degrees of freedom, unless a few rows carry the features. Their leverages h = n·Pᵢᵢ tell how far
//! that is so.
//!
//! Each moment of T is a sum of products of one factor for each side. The types here hold one number or a
//! vector of them, and round alike for both.

use std::ops::{Add, Mul};

use depmeter_features::adaptive::Level;
use depmeter_simd::prelude::*;

/// The first features of an untied column are bounded, so that no few rows can carry a product.
pub(super) const BOUNDED_FEATURES: f64 = 2.0;

/// What one level of k features brings to the moments of its blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Factors<T> {
    pub(super) count: T,
    /// The same if the column is smooth, and otherwise 0.
    smooth_count: T,
    /// Those of the variance: for normal features, and for their excess kurtosis.
    normal_variance: T,
    excess_variance: T,
    /// Those of the five terms of the third cumulant.
    third: [T; 5],
    rarest: Rarest<T>,
}

/// A side as if all its values were as rare as the rarest.
///
/// The indicator of a share p of the rows has the leverage h = (1 − p)/p on them, and the skewness
/// (h − 1)/√h. So a side's largest leverage gives the size of its rarest values, and its mean cube
/// their number.
#[derive(Clone, Copy, Debug, Default)]
struct Rarest<T> {
    values: T,
    rows: T,
    squared_skewness: T,
}

impl Factors<f64> {
    #[inline(always)]
    pub(super) fn new(level: &Level, rows: usize) -> Self {
        let Level { mean_square, mean_cube, largest, .. } = *level;
        let (n, m, k) = (rows as f64, rows as f64 - 1.0, level.count as f64);
        Self {
            count: k,
            smooth_count: if level.is_smooth { k } else { 0.0 },
            normal_variance: k * (m - k),
            excess_variance: (n + 1.0) * mean_square - m * k * (k + 2.0),
            third: [
                k * (m - k) * (m - 2.0 * k),
                mean_square - k,
                mean_square - k * k,
                mean_square - k * (k + 2.0),
                (mean_cube - 3.0 * k * mean_square + 2.0 * k.powi(3)).max(0.0),
            ],
            rarest: Rarest {
                values: (mean_cube * (1.0 + largest) / largest.powi(3)).clamp(1.0, k),
                rows: n / (1.0 + largest),
                squared_skewness: (largest - 1.0).max(0.0).powi(2) / largest,
            },
        }
    }

    /// The same in every lane.
    #[inline(always)]
    pub(super) fn splat<S: Simd>(&self, simd: S) -> Factors<S::f64s> {
        Self::packed(
            #[inline(always)]
            |read| S::f64s::splat(simd, read(self)),
        )
    }

    /// Those whose every field is what `pack` makes of a function that reads it, such as a vector of several levels'.
    #[inline(always)]
    pub(super) fn packed<T>(pack: impl Fn(fn(&Self) -> f64) -> T) -> Factors<T> {
        Factors {
            count: pack(|own| own.count),
            smooth_count: pack(|own| own.smooth_count),
            normal_variance: pack(|own| own.normal_variance),
            excess_variance: pack(|own| own.excess_variance),
            third: [
                pack(|own| own.third[0]),
                pack(|own| own.third[1]),
                pack(|own| own.third[2]),
                pack(|own| own.third[3]),
                pack(|own| own.third[4]),
            ],
            rarest: Rarest {
                values: pack(|own| own.rarest.values),
                rows: pack(|own| own.rarest.rows),
                squared_skewness: pack(|own| own.rarest.squared_skewness),
            },
        }
    }
}

/// One number, or a vector of them.
pub(super) trait Number:
    Copy + Add<Output = Self> + Mul<Output = Self> + Mul<f64, Output = Self>
{
}

impl<T: Copy + Add<Output = T> + Mul<Output = T> + Mul<f64, Output = T>> Number for T {}

/// What the number of rows brings to the moments.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrangements {
    normal_variance: f64,
    excess_variance: f64,
    third: [f64; 5],
}

impl Arrangements {
    /// The variance is exact, as in [`trace_variance`]. The third cumulant is that of Pillai's trace for normal
    /// features, plus the leading terms in 1/n and 1/n².
    ///
    /// For one standard z with cumulants κ, the third cumulant of z² is 8 + 10κ₃² + 12κ₄ + κ₆. Summed
    /// over a block, 10κ₃² parts into 4·Σκᵢⱼₖ² + 6·Σₖ(Σᵢκᵢᵢₖ)². Each cumulant of a correlation is the
    /// product of the two sides' own, over a power of √n, and a side's sums are moments of h. Those of
    /// the third order are exact for indicators, and upper bounds for other features.
    pub(super) fn new(rows: usize) -> Self {
        let (n, m) = (rows as f64, rows as f64 - 1.0);
        let normal = 8.0 / ((m - 1.0) * (m - 2.0) * (m + 2.0) * (m + 4.0));
        Self {
            normal_variance: 2.0 / ((n + 1.0) * (n - 2.0)),
            excess_variance: m / (n * (n - 3.0) * (n + 1.0) * (n - 2.0)),
            third: [normal, 4.0 / n, 6.0 / n, 12.0 / n, 1.0 / (n * n)],
        }
    }

    #[inline(always)]
    pub(super) fn variance<T: Number>(&self, x: &Factors<T>, y: &Factors<T>) -> T {
        x.normal_variance * y.normal_variance * self.normal_variance
            + x.excess_variance * y.excess_variance * self.excess_variance
    }

    #[inline(always)]
    pub(super) fn moments<T: Number>(&self, x: &Factors<T>, y: &Factors<T>) -> NullMoments<T> {
        let mut third_cumulant = x.third[0] * y.third[0] * self.third[0];
        for term in 1..self.third.len() {
            third_cumulant = third_cumulant + x.third[term] * y.third[term] * self.third[term];
        }
        NullMoments {
            // An arrangement takes Q, on average, to b/m of the projection on all centred vectors.
            mean: x.count * y.count,
            variance: self.variance(x, y),
            third_cumulant,
            smooth_counts: [x.smooth_count, y.smooth_count],
            coincidences: Coincidences {
                cells: x.rarest.values * y.rarest.values,
                squared_skewness: x.rarest.squared_skewness * y.rarest.squared_skewness,
                rows: [x.rarest.rows, y.rarest.rows],
            },
        }
    }
}

/// The distribution of a statistic over all arrangements of the rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NullMoments<T> {
    pub(super) mean: T,
    pub(super) variance: T,
    pub(super) third_cumulant: T,
    /// If the lesser is from 1 to [`BOUNDED_FEATURES`], the statistic approaches its largest value smoothly, and
    /// has no coincidences.
    pub(super) smooth_counts: [T; 2],
    pub(super) coincidences: Coincidences<T>,
}

/// A block as if it were a table of equally rare cells, each where a rare value of x meets one of y.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Coincidences<T> {
    pub(super) cells: T,
    /// A Poisson count that is as skewed as a cell has n over this as its rate: about the rows to expect in it.
    pub(super) squared_skewness: T,
    /// Those of a rare value of each side.
    pub(super) rows: [T; 2],
}

impl<T: Number> NullMoments<T> {
    /// Where a few of the correlations vary most, as in a block with fewer degrees of freedom
    /// (Satterthwaite, 1946).
    #[inline(always)]
    pub(super) fn uneven(self, factor: T) -> Self {
        Self {
            variance: self.variance * factor,
            third_cumulant: self.third_cumulant * factor * factor,
            ..self
        }
    }
}

impl NullMoments<f64> {
    pub(super) fn of_block(x: &Level, y: &Level, rows: usize) -> Self {
        Arrangements::new(rows).moments(&Factors::new(x, rows), &Factors::new(y, rows))
    }

    /// The sum with a statistic that is uncorrelated with this one.
    pub(super) fn plus(self, other: Self) -> Self {
        let mut coincidences = Coincidences::default();
        for null in [self, other].into_iter().filter(|null| !null.is_bounded()) {
            coincidences = pooled(coincidences, null.coincidences);
        }
        Self {
            mean: self.mean + other.mean,
            variance: self.variance + other.variance,
            third_cumulant: self.third_cumulant + other.third_cumulant,
            smooth_counts: [0.0; 2],
            coincidences,
        }
    }

    fn is_bounded(&self) -> bool {
        (1.0..=BOUNDED_FEATURES).contains(&self.smooth_counts[0].min(self.smooth_counts[1]))
    }

    /// The same in every lane.
    #[inline(always)]
    pub(super) fn splat<S: Simd>(&self, simd: S) -> NullMoments<S::f64s> {
        let splat = |value: f64| S::f64s::splat(simd, value);
        let Coincidences { cells, squared_skewness, rows } = self.coincidences;
        NullMoments {
            mean: splat(self.mean),
            variance: splat(self.variance),
            third_cumulant: splat(self.third_cumulant),
            smooth_counts: self.smooth_counts.map(splat),
            coincidences: Coincidences {
                cells: splat(cells),
                squared_skewness: splat(squared_skewness),
                rows: rows.map(splat),
            },
        }
    }
}

/// The rarer cells rule the tail of a sum. The others count for a share that falls quickly with
/// their rate, since they need more rows to supply as much.
fn pooled(first: Coincidences<f64>, second: Coincidences<f64>) -> Coincidences<f64> {
    let is_first_rarer = first.squared_skewness > second.squared_skewness;
    let (rarer, other) = if is_first_rarer { (first, second) } else { (second, first) };
    let ratio = other.squared_skewness / rarer.squared_skewness.max(f64::MIN_POSITIVE);
    Coincidences { cells: rarer.cells + other.cells * ratio.powi(3), ..rarer }
}

/// The exact variance of tr(PW) over all arrangements, from Kazi-Aoual, Hitier, Sabatier and
/// Lebreton, *Refined approximations to permutation tests for multivariate inference* (1995).
///
/// P projects on the k features of a level, so tr P = tr P² = k. The centred matrix W is given by
/// tr W, tr W² and the mean of (n·Wᵢᵢ)².
pub(super) fn trace_variance(
    level: &Level,
    trace: f64,
    trace_of_square: f64,
    mean_square: f64,
    rows: usize,
) -> f64 {
    let (n, m, k) = (rows as f64, rows as f64 - 1.0, level.count as f64);
    let normal = 2.0 * k * (m - k) * (m * trace_of_square - trace * trace);
    let kurtosis = ((n + 1.0) * level.mean_square - m * k * (k + 2.0))
        * ((n + 1.0) * mean_square - m * (trace * trace + 2.0 * trace_of_square));
    (normal + kurtosis * m / (n * (n - 3.0))) / (m * m * (n + 1.0) * (n - 2.0))
}

#[test]
fn the_mean_and_variance_are_those_of_all_arrangements() {
    // Two indicators, of 2 and of 3 rows among 9. Their overlap is hypergeometric.
    let level = |ones: f64| {
        let zeros = 9.0 - ones;
        Level::new(1, &[zeros / ones, ones / zeros], &[ones / 9.0, zeros / 9.0])
    };
    let (mut mean, mut mean_square) = (0.0, 0.0);
    for (overlap, ways) in [(0.0_f64, 15.0), (1.0, 18.0), (2.0, 3.0)] {
        let statistic = 8.0 * (9.0 * overlap - 6.0).powi(2) / (2.0 * 7.0 * 3.0 * 6.0);
        mean += ways / 36.0 * statistic;
        mean_square += ways / 36.0 * statistic * statistic;
    }
    let null = NullMoments::of_block(&level(2.0), &level(3.0), 9);
    assert!((null.mean - mean).abs() + (null.variance - (mean_square - mean * mean)).abs() < 1e-13);
}
