//! Intervals of the classical coefficients.
//!
//! Their textbook variances hold for normal data. On heavy tails, ties and curves they can be far
//! too small, so the rows themselves are asked too.

use depmeter_measure::{Described, Detail, Interval};
use depmeter_simd::vectorize;

/// Rows that are summed side by side.
const LANES: usize = 8;

/// How many times its `textbook` variance a correlation r of these deviations has, on Fisher's
/// scale. It is 1 unless the rows show clearly more, so that normal data get the textbook interval.
///
/// For standard f and g, n·Var r = Var(fg − r(f² + g²)/2), which that scale divides by (1 − r²)².
pub(super) fn inflation<T: Copy>(
    [x, y]: [&[T]; 2],
    deviation: impl Fn(usize, T) -> f64,
    textbook: impl Fn(f64) -> f64,
) -> f64 {
    let n = x.len() as f64;
    let mut lanes = [[0.0; LANES]; 8];
    let mut add = |lane: usize, x: T, y: T| {
        let (f, g) = (deviation(0, x), deviation(1, y));
        let [ff, fg, gg] = [f * f, f * g, g * g];
        for (sums, term) in
            lanes.iter_mut().zip([ff, fg, gg, ff * ff, ff * fg, fg * fg, fg * gg, gg * gg])
        {
            sums[lane] += term;
        }
    };
    let ((x_blocks, x_rest), (y_blocks, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    vectorize!(_ => for (x, y) in x_blocks.iter().zip(y_blocks) {
        for lane in 0..LANES {
            add(lane, x[lane], y[lane]);
        }
    });
    x_rest.iter().zip(y_rest).for_each(|(&x, &y)| add(0, x, y));

    let [ff, fg, gg, f4, f3g, f2g2, fg3, g4] = lanes.map(|sums| sums.iter().sum::<f64>() / n);
    let scale = (ff * gg).sqrt();
    let r = fg / scale;
    let cross = f2g2 / (ff * gg);
    let variance = cross - r * (f3g / ff + fg3 / gg) / scale
        + r * r / 4.0 * (f4 / (ff * ff) + 2.0 * cross + g4 / (gg * gg));
    let inflation = variance / (1.0 - r * r).max(1e-6).powi(2) / textbook(r);
    // For normal data this has the standard error √(8/n).
    if inflation > 1.0 + 1.5 * (8.0 / n).sqrt() { inflation } else { 1.0 }
}

/// That of Spearman's correlation, whose textbook variance is Bonett and Wright's (2000).
pub(super) fn inflation_of_ranks(doubled_ranks: [&[u32]; 2]) -> f64 {
    let centre = doubled_ranks[0].len() as f64 + 1.0;
    inflation(doubled_ranks, |_, rank| f64::from(rank as i32) - centre, spearman_noise)
}

pub(super) fn spearman_noise(rho: f64) -> f64 {
    1.0 + rho * rho / 2.0
}

/// A coefficient whose variance on Fisher's scale is `noise` over `freedom`. With hardly a degree
/// of freedom, no such formula holds.
pub(super) fn with_interval(score: f64, noise: f64, freedom: f64) -> Described {
    let interval = (freedom >= 2.0).then(|| Interval::fisher(score, noise / freedom));
    Described { score, detail: Detail { interval, ..Detail::default() } }
}
