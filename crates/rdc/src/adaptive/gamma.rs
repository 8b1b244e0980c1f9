//! The gamma function and the tails of the gamma distribution, in every lane of a vector. They have no loop
//! that depends on the values, and a tail is good to 0.4%, or to 2.5% below the shape 1.

use std::f64::consts::TAU;

use depmeter_simd::prelude::*;
use depmeter_simd::{exp, ln};
use depmeter_stattests::tails;

/// Below this shape the expansion fails, and the exact tail is taken. Only sparse data have such shapes.
const LEAST_SHAPE: f64 = 0.4;

/// Within this relative distance of the mean, the terms of the expansion cancel and their series are used.
const NEAR: f64 = 0.1;

/// Mills's ratio at w is t times this polynomial in t = 3/(3 + w), to 1e-4. It is a least-squares fit.
const MILLS: [f64; 6] =
    [1.0 / 3.0, 0.333_120_65, 0.302_231_78, 0.177_520_12, 0.262_472_3, -0.155_470_32];

/// P(G ≥ `value`) for a gamma G with the scale 1.
#[inline(always)]
pub(super) fn upper_tail<S: Simd>(simd: S, shape: S::f64s, value: S::f64s) -> S::f64s {
    let far = far_tail(simd, shape, value);
    let mut tail = value.simd_lt(shape).select(-far + 1.0, far);
    if shape.simd_lt(LEAST_SHAPE).any_true() {
        for (lane, &shape) in
            shape.as_slice().iter().enumerate().filter(|(_, shape)| **shape < LEAST_SHAPE)
        {
            tail.as_mut_slice()[lane] =
                tails::chi_squared(2.0 * value.as_slice()[lane], 2.0 * shape);
        }
    }
    tail
}

/// The chance that a Poisson count with a rate of 1 or more reaches a higher `count`.
#[inline(always)]
pub(super) fn poisson_tail<S: Simd>(simd: S, count: S::f64s, rate: S::f64s) -> S::f64s {
    far_tail(simd, count, rate)
}

/// The logarithm of that for a rate up to 1, by the series 1 + r/(c + 1)·(1 + r/(c + 2)·(1 + …)).
#[inline(always)]
pub(super) fn ln_rare_poisson_tail<S: Simd>(simd: S, count: S::f64s, rate: S::f64s) -> S::f64s {
    const TERMS: u32 = 7;
    // As one fraction, it takes one division.
    let (mut above, mut below) = (S::f64s::splat(simd, 1.0), S::f64s::splat(simd, 1.0));
    for term in (1..=TERMS).rev() {
        below *= count + f64::from(term);
        above = above.mul_add(rate, below);
    }
    count * ln(simd, rate) - rate - ln_factorial(simd, count) + ln(simd, above / below)
}

/// The tail on the side of `value` that lies away from the mean, by the first terms of the uniform expansion in
/// Temme, *The asymptotic expansion of the incomplete gamma functions* (1979).
///
/// For the shape a and the value a·(1 + d), let η²/2 = d − ln(1 + d) and w = η·√a. The upper tail is then
/// φ(w)·(Mills(w) + (c₀ + c₁/a + c₂/a²)/√a).
#[inline(always)]
fn far_tail<S: Simd>(simd: S, shape: S::f64s, value: S::f64s) -> S::f64s {
    let one = S::f64s::splat(simd, 1.0);
    let per_shape = one / shape;
    let ratio = (value * per_shape).max(1e-100);
    let d = ratio - 1.0;
    let is_near = d.abs().simd_lt(NEAR);
    let series = d * d * polynomial(simd, d, [1.0, -2.0 / 3.0, 0.5, -0.4, 1.0 / 3.0, -2.0 / 7.0]);
    let eta_squared = is_near.select(series, (d - ln(simd, ratio)) * 2.0);
    let eta = eta_squared.sqrt().copysign(d);
    let root = shape.sqrt();

    // One division serves for four.
    let (w_shifted, d_shifted) = (eta.abs() * root + 3.0, d + 2.0);
    let (away, shifted) = (is_near.select(one, eta * d), w_shifted * d_shifted);
    let per_all = one / (away * shifted);
    let (per_eta, per_d) = (per_all * shifted * d, per_all * shifted * eta);
    let (t, per_d_shifted) = (per_all * away * d_shifted * 3.0, per_all * away * w_shifted);

    let c0 = is_near.select(eta * (1.0 / 12.0) - 1.0 / 3.0, per_d - per_eta);
    let c1 = per_eta * per_eta * per_eta - per_d * polynomial(simd, per_d, [1.0 / 12.0, 1.0, 1.0]);
    let c1 = is_near.select(one * (-1.0 / 540.0), c1);
    // In place of c₂ and all later terms, a curve that is fitted to what they add at a = ½.
    let c2 = (d.min(0.0) * 1.4 + 1.0) * per_d_shifted * 0.007;
    let terms = (c2.mul_add(per_shape, c1).mul_add(per_shape, c0)) * root * per_shape;
    let density = small_exp(simd, eta_squared * shape * -0.5) * TAU.sqrt().recip();
    density * (t * polynomial(simd, t, MILLS) + terms * one.copysign(d)).max(0.0)
}

/// eˣ for x ≤ 0, down to the least float.
#[inline(always)]
pub(super) fn small_exp<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    let cube_root = exp(simd, x * (1.0 / 3.0));
    cube_root * cube_root * cube_root
}

/// What Stirling's formula for ln Γ(z) leaves, to 1e-5 for z ≥ 1. It is a Padé approximant, adjusted to hold at 1.
#[inline(always)]
fn stirling_rest<S: Simd>(z: S::f64s) -> S::f64s {
    (z * z).mul_add(21.0, 4.0) / (z * (z * z).mul_add(252.0, 56.41))
}

/// ln k!, for any k ≥ 0.
#[inline(always)]
pub(super) fn ln_factorial<S: Simd>(simd: S, k: S::f64s) -> S::f64s {
    let z = k + 1.0;
    (k + 0.5) * ln(simd, z) - z + TAU.ln() / 2.0 + stirling_rest::<S>(z)
}

/// ln(r!/((r − c)!·rᶜ)): the chance that c draws among r `rows` all differ. In this form no large terms cancel.
#[inline(always)]
pub(super) fn ln_falling_share<S: Simd>(simd: S, rows: S::f64s, count: S::f64s) -> S::f64s {
    let (all, left) = (rows + 1.0, rows + 1.0 - count);
    let rests = stirling_rest::<S>(all) - stirling_rest::<S>(left);
    (left - 0.5) * ln(simd, all / left) + count * (ln(simd, all / rows) - 1.0) + rests
}

/// With the coefficients of the lowest power first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, x: S::f64s, coefficients: [f64; N]) -> S::f64s {
    let mut sum = S::f64s::splat(simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

#[cfg(test)]
mod tests {
    use depmeter_simd::{levels, vectorize, with_level};

    use super::*;

    #[inline(always)]
    fn all_at<S: Simd>(simd: S, first: f64, second: f64) -> [f64; 4] {
        let [first, second] = [first, second].map(|value| S::f64s::splat(simd, value));
        let upper = upper_tail(simd, first, second);
        let lower = second.simd_le(1.0).select(
            small_exp(simd, ln_rare_poisson_tail(simd, first, second)),
            poisson_tail(simd, first, second),
        );
        let falling = ln_falling_share(simd, first + second, second);
        [upper, lower, ln_factorial(simd, first), falling].map(|lanes| lanes.as_slice()[0])
    }

    #[test]
    fn the_tails_and_the_factorials_are_near_the_exact_ones() {
        for (level, shape) in itertools::iproduct!(levels(), [0.01, 0.4, 0.5, 1.0, 2.5, 18.0, 95.0])
        {
            for step in -400..400 {
                let value = shape * (f64::from(step) / 50.0).exp();
                let [upper, lower, factorial, falling] =
                    with_level(level, || vectorize!(simd => all_at(simd, shape, value)));
                let assert_near = |got: f64, exact: f64, tolerance: f64| {
                    assert!(
                        (got - exact).abs() <= tolerance * exact + 1e-300,
                        "{shape} {value}: {got} {exact}"
                    );
                };
                assert_near(
                    upper,
                    tails::chi_squared(2.0 * value, 2.0 * shape),
                    if shape < 1.0 { 0.025 } else { 0.004 },
                );
                if value < shape {
                    assert_near(
                        lower,
                        tails::poisson(shape, value),
                        if value <= 1.0 { 1e-4 } else { 0.004 },
                    );
                }
                let (rows, exact) = (shape + value, libm::lgamma(shape + 1.0));
                assert!((factorial - exact).abs() < 1e-4);
                assert!(
                    (falling - (libm::lgamma(rows + 1.0) - exact - value * rows.ln())).abs() < 1e-4
                );
            }
        }
    }
}
