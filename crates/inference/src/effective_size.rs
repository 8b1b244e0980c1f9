//! The effective sample size: how many independent rows a correlation is worth. For series that is
//! Bartlett's formula (1935), and for groups Kish's design effect (1965).

use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};
use depmeter_stattests::{HarmonicMean, tails};

use crate::features::{FeatureRows, LANES, Lanes, dense, products, products_of_squares};

/// Each lag is this many times the one before, or one more.
const LAG_GROWTH: f64 = 1.2;

/// An autocorrelation is taken over about this many rows, or a sixteenth of all.
const SAMPLED_ROWS: usize = 2048;

/// Fewer degrees of freedom would make even a perfect fit no evidence.
const LEAST_FREEDOM: f64 = 0.5;

/// A pattern spread over many correlations is tested by the sum of their z², if there are this many.
const POOLED_CELLS: usize = 16;

/// The squares are not independent, so their sum varies about this much more than χ² does. Absolute
/// autocorrelations already put its mean near 0.6 of χ²'s.
const POOLED_SPREAD: f64 = 1.3;

/// That test's weight beside the test of each correlation.
const POOLED_WEIGHT: f64 = 1.0 / 3.0;

/// The autocorrelations of some features at one lag, which stands for `width` lags.
#[derive(Clone, Debug)]
pub(crate) struct Lag {
    correlations: [f64; LANES],
    width: f64,
    /// The share of the rows that have a partner so far on.
    overlap: f64,
}

/// Up to half the length, about a mean of 0 and as a share of a variance of 1.
pub(crate) fn autocorrelations(rows: &[Lanes]) -> Vec<Lag> {
    let stride = (rows.len() / SAMPLED_ROWS.max(rows.len() / 16)) | 1;
    let sampled: Vec<Lanes> = rows.iter().step_by(stride).copied().collect();
    let (mut lags, mut lag) = (Vec::new(), 1);
    while lag <= rows.len() / 2 {
        // Long lags are whole strides, so that both rows are among the sampled ones.
        let grown = (lag + 1).max((lag as f64 * LAG_GROWTH) as usize);
        let next = if grown - lag < stride { grown } else { grown / stride * stride };
        let sums = match lag % stride {
            0 => lagged_sums(&sampled, &sampled[lag / stride..], 1),
            _ => lagged_sums(&sampled, &rows[lag..], stride),
        };
        let count = (rows.len() - lag).div_ceil(stride) as f64;
        lags.push(Lag {
            correlations: sums.map(|sum| f64::from(sum) / count),
            width: (next - lag) as f64,
            overlap: 1.0 - lag as f64 / rows.len() as f64,
        });
        lag = next;
    }
    lags
}

/// The sum of each earlier row times every `stride`th later one.
pub(crate) fn lagged_sums(earlier: &[Lanes], later: &[Lanes], stride: usize) -> Lanes {
    // With several sums, no addition waits for the one before it.
    const PARTS: usize = 4;
    let (blocks, rest) = earlier[..later.len().div_ceil(stride)].as_chunks::<PARTS>();
    vectorize!(simd => {
        let mut sums = [f32x8::splat(simd, 0.0); PARTS];
        let mut at = 0;
        for block in blocks {
            for (sum, row) in sums.iter_mut().zip(block) {
                *sum = f32x8::from_slice(simd, row).mul_add(f32x8::from_slice(simd, &later[at]), *sum);
                at += stride;
            }
        }
        for row in rest {
            sums[0] += f32x8::from_slice(simd, row) * f32x8::from_slice(simd, &later[at]);
            at += stride;
        }
        *(sums[0] + sums[1] + sums[2] + sums[3]).as_array()
    })
}

/// Bartlett's factor on the variance of a correlation, from the sizes of its terms, which is safer
/// than their signed sum. Terms that chance would give are cut by `noise`.
fn inflation(x: &[Lag], y: &[Lag], [a, b]: [usize; 2], noise: f64) -> f64 {
    let size = |lag: &Lag, lane: usize| {
        Some(lag.correlations[lane].abs()).filter(|&size| size > noise).unwrap_or(0.0)
    };
    1.0 + 2.0
        * x.iter().zip(y).map(|(x, y)| x.width * x.overlap * size(x, a) * size(y, b)).sum::<f64>()
}

/// What two autocorrelations may be by chance, at the rows that they were taken from.
fn chance(rows: usize) -> f64 {
    2.5 / (rows.min(SAMPLED_ROWS.max(rows / 16)) as f64).sqrt()
}

/// The test of each correlation of the features on its effective rows, and of all together.
pub(crate) fn p_value([x, y]: [&FeatureRows; 2], [x_lags, y_lags]: [&[Lag]; 2]) -> f64 {
    let (sums, rows) = (products(&x.rows, &y.rows), x.rows.len() as f64);
    let fourth_moments = products_of_squares(&x.rows, &y.rows);
    // The noise of a sampled autocorrelation is not that of the whole series.
    let noise = if x.rows.len() > 2 * SAMPLED_ROWS { chance(x.rows.len()) } else { 0.0 };
    let degree = |features: &FeatureRows, lane: usize| {
        if features.is_nominal { 1.0 } else { (lane + 1) as f64 }
    };
    let (mut all, mut squares) = (HarmonicMean::default(), 0.0);
    for (a, sums) in sums.iter().enumerate().take(x.count) {
        for (b, sum) in sums.iter().enumerate().take(y.count) {
            let r = sum / rows;
            // Where two rare events meet, a few rows carry the sum. Normal values give 1 here.
            let peakedness = (fourth_moments[a][b] / rows / (1.0 + 2.0 * r * r)).max(1.0);
            let effective = rows / inflation(x_lags, y_lags, [a, b], noise) / peakedness;
            let freedom = (effective - 2.0).max(LEAST_FREEDOM);
            // Most correlations are far from significant, and there a rough tail is enough.
            let p_value = if r * r * freedom < 1.0 && r.abs() < 0.7 {
                1.0 - 0.6 * r.abs() * freedom.sqrt()
            } else {
                tails::correlation(r, freedom)
            };
            all.add((degree(x, a) * degree(y, b)).powi(-2), p_value);
            squares += z_squared(r, freedom);
        }
    }
    let cells = x.count * y.count;
    if cells < POOLED_CELLS {
        return all.p_value();
    }
    let pooled = tails::chi_squared(squares / POOLED_SPREAD, cells as f64 / POOLED_SPREAD);
    all.p_value().min(pooled / POOLED_WEIGHT)
}

/// The square of the normal score with a correlation's tail, by Wallace's approximation (1959).
pub(crate) fn z_squared(r: f64, freedom: f64) -> f64 {
    let factor = (8.0 * freedom + 1.0) / (8.0 * freedom + 3.0);
    -factor * factor * freedom * (1.0 - r * r).max(1e-9).ln()
}

/// The two features that correlate most.
pub(crate) fn strongest(x: &FeatureRows, y: &FeatureRows) -> [usize; 2] {
    let sums = products(&x.rows, &y.rows);
    let size = |&[a, b]: &[usize; 2]| sums[a][b].abs() / ((a + b + 2) as f64).sqrt();
    (0..LANES * LANES)
        .map(|cell| [cell / LANES, cell % LANES])
        .max_by(|a, b| size(a).total_cmp(&size(b)))
        .unwrap_or_default()
}

pub(crate) fn rows_of_series([x, y]: [&FeatureRows; 2], [x_lags, y_lags]: [&[Lag]; 2]) -> f64 {
    x.rows.len() as f64 / inflation(x_lags, y_lags, strongest(x, y), chance(x.rows.len()))
}

/// By Kish's design effect, from the share of each feature that lies between the groups. Where the
/// groups resemble each other too, it takes `groups_alike` of them to tell as much as one would.
pub(crate) fn rows_of_groups([x, y]: [&FeatureRows; 2], codes: &[u32], groups_alike: f64) -> f64 {
    let ((places, count), rows) = (dense(codes), codes.len() as f64);
    let mut sizes = vec![0.0; count];
    places.iter().for_each(|&place| sizes[place] += 1.0);
    let between = |features: &FeatureRows, lane: usize| {
        let within: f64 =
            features.within(codes).rows.iter().map(|row| f64::from(row[lane]).powi(2)).sum();
        (1.0 - within / (rows - count as f64).max(1.0)).clamp(0.0, 1.0)
    };
    let ([a, b], usual_size) =
        (strongest(x, y), sizes.iter().map(|size| size * size).sum::<f64>() / rows);
    rows / (1.0 + (groups_alike * usual_size - 1.0) * between(x, a) * between(y, b))
}
