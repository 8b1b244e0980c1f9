//! Whether a series drifts with the clock. The other tests would take a plain trend for autocorrelation.
//!
//! A trend is a slow wave that is larger than the next faster ones. If those in turn are larger than
//! still faster ones, the series wanders, and its waves are taken to grow with their length as those of
//! a random walk do.

use std::f64::consts::PI;

use depmeter_stattests::{HarmonicMean, tails};

use crate::RobustTest;
use crate::features::{FeatureRows, LANES, products};

/// The polynomials of time that make a trend, and the cosines after them that are slow and fast.
const TREND: usize = 4;
const SLOW: usize = 8;
const FAST: usize = 28;

/// Slow waves with this many times the power of the fast ones show that a series wanders. Less is
/// enough where the fast ones already have twice the power of independent rows.
const WANDERING: f64 = 2.0;
const WANDERING_IF_AUTOCORRELATED: f64 = 1.1;

/// The waves are taken of the sums over at most this many batches.
const BATCHES: usize = 256;

pub(crate) fn test(clock: &FeatureRows, series: &FeatureRows) -> RobustTest {
    let (sums, rows) = (products(&clock.rows, &series.rows), series.rows.len());
    let (count, length) = (clock.count.min(TREND), rows.div_ceil(BATCHES));
    let (mut all, mut effective) = (HarmonicMean::default(), rows as f64);
    for lane in 0..series.count.min(if series.is_nominal { LANES } else { 2 }) {
        let slopes: Vec<f64> = sums[..count].iter().map(|sums| sums[lane] / rows as f64).collect();
        let mut left = vec![0.0; rows.div_ceil(length)];
        for (row, (time, values)) in clock.rows.iter().zip(&series.rows).enumerate() {
            left[row / length] += f64::from(values[lane])
                - slopes
                    .iter()
                    .zip(time)
                    .map(|(slope, &time)| slope * f64::from(time))
                    .sum::<f64>();
        }
        let power = |wave: usize| {
            let cosine = |at: usize| {
                (PI * wave as f64 * (at as f64 + 0.5) * length as f64 / rows as f64).cos()
            };
            left.iter().enumerate().map(|(at, sum)| sum * cosine(at)).sum::<f64>().powi(2) * 2.0
                / rows as f64
        };
        let powers: Vec<f64> =
            (count + 1..=(count + SLOW + FAST).min(rows - 1)).map(power).collect();
        let mean = |powers: &[f64]| powers.iter().sum::<f64>() / powers.len().max(1) as f64;
        let (slow, fast) = powers.split_at(SLOW.min(powers.len()));
        let variance = (1.0 - slopes.iter().map(|slope| slope * slope).sum::<f64>()).max(1e-6);
        let ratio =
            if mean(&powers) > 2.0 * variance { WANDERING_IF_AUTOCORRELATED } else { WANDERING };
        let wanders = mean(slow) > ratio * mean(fast);
        let as_first: Vec<f64> = slow
            .iter()
            .zip(count + 1..)
            .map(|(power, wave)| power * (wave * wave) as f64)
            .collect();
        for (at, slope) in slopes.iter().enumerate() {
            let (noise, freedom) = match wanders {
                true => (mean(&as_first) / ((at + 1) * (at + 1)) as f64, slow.len() as f64),
                false => (mean(&powers), powers.len() as f64),
            };
            let signal = slope * slope * rows as f64;
            let p_value = tails::correlation(
                (signal / (signal + noise * freedom + 1e-300)).sqrt(),
                freedom.max(1.0),
            );
            all.add((((at + 1) * (lane + 1)) as f64).powi(-2), p_value);
            if at + lane == 0 {
                effective = rows as f64 * variance / noise.max(1e-6);
            }
        }
    }
    RobustTest { p_value: all.p_value(), effective_rows: effective }
}
