//! Sine, cosine, exponential and logarithm of whole vectors.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::prelude::*;

use crate::{MAX_LANES, vectorize};

/// Adding 1.5·2⁵² rounds to an integer and leaves it in the low bits.
const ROUND: f64 = 6_755_399_441_055_744.0;

/// π in three parts. The first two have 33 bits, so their small multiples are exact.
const PI_PARTS: [f64; 3] = [
    f64::from_bits(0x4009_21FB_5440_0000),
    f64::from_bits(0x3DE0_B461_1A60_0000),
    f64::from_bits(0x3BB3_198A_2E03_7073),
];

/// ln 2 in two parts, split likewise.
const LN_2_PARTS: [f64; 2] =
    [f64::from_bits(0x3FE6_2E42_FEE0_0000), f64::from_bits(0x3DEA_39EF_3579_3C76)];

/// Up to here the multiple of π/2 has 20 bits, which keeps the reduction exact.
const LARGEST_ANGLE: f64 = 1e6;

/// 1/k!
const TAYLOR: [f64; 22] = {
    let (mut terms, mut factorial, mut k) = ([1.0; 22], 1.0, 1);
    while k < terms.len() {
        factorial *= k as f64;
        terms[k] = 1.0 / factorial;
        k += 1;
    }
    terms
};

/// Replaces each value by its sine, to within 5e-16.
pub fn sin_in_place(values: &mut [f64]) {
    shifted_sine_in_place(values, 0.0, f64::sin);
}

/// Replaces each value by its cosine, to within 5e-16.
pub fn cos_in_place(values: &mut [f64]) {
    shifted_sine_in_place(values, 0.5, f64::cos);
}

fn shifted_sine_in_place(values: &mut [f64], half_turns: f64, scalar: fn(f64) -> f64) {
    vectorize!(simd => {
        if values.iter().fold(true, |small, value| small & (value.abs() <= LARGEST_ANGLE)) {
            map_in_place(simd, values, #[inline(always)] |x| shifted_sine(simd, x, half_turns));
        } else {
            values.iter_mut().for_each(|value| *value = scalar(*value));
        }
    });
}

/// sin(x + π·`half_turns`).
#[inline(always)]
fn shifted_sine<S: Simd>(simd: S, x: S::f64s, half_turns: f64) -> S::f64s {
    let rounded = x.mul_add(FRAC_1_PI, half_turns) + ROUND;
    let multiple = rounded - ROUND - half_turns;
    let mut reduced = x;
    for part in PI_PARTS {
        reduced = multiple.mul_add(-part, reduced);
    }
    let square = -(reduced * reduced);
    let mut series = S::f64s::splat(simd, TAYLOR[21]);
    for k in (1..10).rev() {
        series = series.mul_add(square, TAYLOR[2 * k + 1]);
    }
    let sine = (series * square).mul_add(reduced, reduced);
    S::f64s::from_bits(sine.to_bits() ^ (rounded.to_bits() << 63))
}

/// eˣ for x ≤ 709, to a relative 5e-16. Below −300 the result stays e⁻³⁰⁰, so that products of
/// two results are never subnormal, which is slow.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    let x = x.max(-300.0);
    let rounded = x.mul_add(LOG2_E, ROUND);
    let power = rounded - ROUND;
    let reduced = power.mul_add(-LN_2_PARTS[1], power.mul_add(-LN_2_PARTS[0], x));
    // Odd and even terms apart halve the chain of dependent operations.
    let square = reduced * reduced;
    let mut even = S::f64s::splat(simd, TAYLOR[12]);
    let mut odd = S::f64s::splat(simd, TAYLOR[11]);
    for k in (1..6).rev() {
        even = even.mul_add(square, TAYLOR[2 * k]);
        odd = odd.mul_add(square, TAYLOR[2 * k - 1]);
    }
    let series = even.mul_add(reduced, odd).mul_add(reduced, 1.0);
    S::f64s::from_bits(series.to_bits() + (rounded.to_bits() << 52))
}

/// ln x for a positive, finite and normal x, to a relative 1e-10.
#[inline(always)]
pub fn ln<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    // x = 2ᵏ·m, with m between √½ and √2. The bits of k + 1023 come first.
    let biased = (x.to_bits() + (1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> 52;
    let m = S::f64s::from_bits(x.to_bits() + 1.0_f64.to_bits() - (biased << 52));
    let power = S::f64s::from_bits(biased + ROUND.to_bits()) - (ROUND + 1023.0);
    // ln m = 2·artanh z.
    let z = (m - 1.0) / (m + 1.0);
    let mut series = S::f64s::splat(simd, 2.0 / 11.0);
    for odd in [9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series.mul_add(z * z, 2.0 / odd);
    }
    power.mul_add(LN_2, z * series)
}

/// Applies a vector function to a slice of any length.
#[inline(always)]
pub fn map_in_place<S: Simd>(simd: S, values: &mut [f64], map: impl Fn(S::f64s) -> S::f64s) {
    let lanes = S::f64s::LEN;
    let mut chunks = values.chunks_exact_mut(lanes);
    for chunk in &mut chunks {
        map(S::f64s::from_slice(simd, chunk)).store_slice(chunk);
    }
    let tail = chunks.into_remainder();
    if !tail.is_empty() {
        let mut padded = [0.0; MAX_LANES];
        padded[..tail.len()].copy_from_slice(tail);
        let mapped = map(S::f64s::from_slice(simd, &padded[..lanes]));
        tail.copy_from_slice(&mapped.as_slice()[..tail.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{levels, with_level};

    fn grid(low: f64, high: f64) -> Vec<f64> {
        (0..=10_002).map(|i| low + (high - low) * f64::from(i) / 10_002.0).collect()
    }

    #[test]
    fn sine_and_cosine_match_the_standard_library() {
        for level in levels() {
            for reach in [1e-9, 1.0, 40.0, 1e6, 1e18] {
                let angles = grid(-reach, reach);
                let (mut sines, mut cosines) = (angles.clone(), angles.clone());
                with_level(level, || sin_in_place(&mut sines));
                with_level(level, || cos_in_place(&mut cosines));
                for (i, x) in angles.iter().enumerate() {
                    assert!((sines[i] - x.sin()).abs() <= 5e-16 * reach.min(1.0), "sin {x}");
                    assert!((cosines[i] - x.cos()).abs() <= 5e-16, "cos {x}");
                }
            }
        }
    }

    #[test]
    fn logarithm_matches_the_standard_library() {
        for level in levels() {
            let inputs = [grid(-700.0, 700.0), grid(-1.0, 1.0), grid(-1e-9, 1e-9)].concat();
            let inputs = Vec::from_iter(inputs.into_iter().map(f64::exp));
            let mut outputs = inputs.clone();
            with_level(
                level,
                || vectorize!(simd => map_in_place(simd, &mut outputs, |x| ln(simd, x))),
            );
            for (x, got) in inputs.iter().zip(outputs) {
                assert!((got - x.ln()).abs() <= 1e-10 * x.ln().abs(), "ln {x}");
            }
        }
    }

    #[test]
    fn exponential_matches_the_standard_library() {
        for level in levels() {
            let mut inputs = grid(-320.0, 709.0);
            inputs.extend([0.0, f64::NEG_INFINITY]);
            let mut outputs = inputs.clone();
            with_level(
                level,
                || vectorize!(simd => map_in_place(simd, &mut outputs, |x| exp(simd, x))),
            );
            for (x, got) in inputs.iter().zip(outputs) {
                assert!((got / x.max(-300.0).exp() - 1.0).abs() <= 5e-16, "exp {x}");
            }
        }
    }
}
