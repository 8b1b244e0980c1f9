//! Sums and products of slices.

use fearless_simd::prelude::*;

/// Independent accumulators, to hide the latency of an addition.
const UNROLL: usize = 4;

/// Σ aᵢbᵢ over the length of the shorter slice.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let len = a.len().min(b.len());
    let a = a[..len].chunks_exact(UNROLL * lanes);
    let b = b[..len].chunks_exact(UNROLL * lanes);
    let tail: f64 = a.remainder().iter().zip(b.remainder()).map(|(a, b)| a * b).sum();
    let mut sums = [S::f64s::splat(simd, 0.0); UNROLL];
    for (a, b) in a.zip(b) {
        for (i, sum) in sums.iter_mut().enumerate() {
            let a = S::f64s::from_slice(simd, &a[i * lanes..][..lanes]);
            *sum = a.mul_add(S::f64s::from_slice(simd, &b[i * lanes..][..lanes]), *sum);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + tail
}

/// Σ aᵢ.
#[inline(always)]
pub fn sum<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let chunks = values.chunks_exact(UNROLL * lanes);
    let tail: f64 = chunks.remainder().iter().sum();
    let mut sums = [S::f64s::splat(simd, 0.0); UNROLL];
    for chunk in chunks {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum += S::f64s::from_slice(simd, &chunk[i * lanes..][..lanes]);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + tail
}

/// `target += factor · source`, over the length of the shorter slice.
#[inline(always)]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{levels, vectorize, with_level};

    #[test]
    fn sums_of_integers_are_exact_at_every_length_and_level() {
        for level in levels() {
            for n in 0..100_u32 {
                let values: Vec<f64> = (1..=n).map(f64::from).collect();
                let got = with_level(
                    level,
                    || vectorize!(simd => (sum(simd, &values), dot(simd, &values, &values))),
                );
                assert_eq!(
                    got,
                    (f64::from(n * (n + 1) / 2), f64::from(n * (n + 1) * (2 * n + 1) / 6))
                );
            }
        }
    }
}
