//! Intervals of the classical coefficients.
//!
//! Their textbook variances hold for normal data. On heavy tails, ties and curves they can be far
//! too small, so the rows themselves are asked too.

use depmeter_measure::{Detail, Interval, Report, Side};
use depmeter_simd::vectorize;

use super::moments::Moments;

/// Rows that are summed side by side.
const LANES: usize = 8;

/// How many times its `textbook` variance the correlation r of two columns has, on Fisher's scale. It
/// is 1 unless the rows show clearly more, so that normal data get the textbook interval.
///
/// For standard f and g, n·Var r = Var(fg − r(f² + g²)/2), which that scale divides by (1 − r²)².
pub(super) fn inflation<T: Copy>(
    [x, y]: [&[T]; 2],
    number: impl Fn(T) -> f64,
    moments: [Moments; 2],
    r: f64,
    textbook: f64,
) -> f64 {
    let n = x.len() as f64;
    let [x_scale, y_scale] = moments.map(|moments| moments.deviation.recip());
    // The mean of the influence is 0.
    let squared_influence = |x: T, y: T| {
        let f = (number(x) - moments[0].mean) * x_scale;
        let g = (number(y) - moments[1].mean) * y_scale;
        (f * g - r / 2.0 * (f * f + g * g)).powi(2)
    };
    let ((x_blocks, x_rest), (y_blocks, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    vectorize!(_ => for (x, y) in x_blocks.iter().zip(y_blocks) {
        for lane in 0..LANES {
            sums[lane] += squared_influence(x[lane], y[lane]);
        }
    });
    let rest = x_rest.iter().zip(y_rest).map(|(&x, &y)| squared_influence(x, y));
    let variance = rest.chain(sums).sum::<f64>() / n;
    let inflation = variance / (1.0 - r * r).max(1e-6).powi(2) / textbook;
    // For normal data this has the standard error √(8/n).
    if inflation > 1.0 + 1.5 * (8.0 / n).sqrt() { inflation } else { 1.0 }
}

/// That of Spearman's correlation, whose textbook variance is Bonett and Wright's (2000).
pub(super) fn inflation_of_ranks(sides: [Side<'_, Moments>; 2], rho: f64) -> f64 {
    let ranks = sides.map(|side| side.ranking().doubled_ranks());
    let moments = sides.map(|side| *side.summary);
    inflation(ranks, |rank| f64::from(rank as i32), moments, rho, spearman_noise(rho))
}

pub(super) fn spearman_noise(rho: f64) -> f64 {
    1.0 + rho * rho / 2.0
}

/// A coefficient of some rows, whose variance on Fisher's scale is `noise` over `freedom`. With hardly a degree
/// of freedom, no such formula holds.
pub(super) fn with_interval(score: f64, rows: usize, noise: f64, freedom: f64) -> Report {
    let interval = (freedom >= 2.0).then(|| Interval::fisher(score, noise / freedom));
    Report::new(score, rows).with_detail(Detail::of_interval(interval))
}
