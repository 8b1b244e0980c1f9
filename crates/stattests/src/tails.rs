//! Tail probabilities, computed directly and never as 1 − cdf.
//!
//! These are mathematical functions in the manner of [`f64::ln`]: NaN in gives NaN out.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

pub use crate::kolmogorov::{kolmogorov, kolmogorov_finite};

/// P(Z ≥ z) for a standard normal Z.
///
/// ```
/// assert!((depmeter_stattests::tails::normal(1.959963984540054) - 0.025).abs() < 1e-16);
/// ```
pub fn normal(z: f64) -> f64 {
    libm::erfc(z * FRAC_1_SQRT_2) / 2.0
}

/// The z at which [`normal`] is this, for a probability from 0 to 1.
///
/// ```
/// assert!((depmeter_stattests::tails::normal_quantile(0.025) - 1.959963984540054).abs() < 1e-9);
/// ```
pub fn normal_quantile(tail: f64) -> f64 {
    statrs::function::erf::erfc_inv(2.0 * tail) / FRAC_1_SQRT_2
}

/// P(X ≥ x) for a chi-squared X. The degrees of freedom need not be whole.
///
/// ```
/// assert!((depmeter_stattests::tails::chi_squared(6.0, 2.0) - (-3.0_f64).exp()).abs() < 1e-15);
/// ```
pub fn chi_squared(x: f64, freedom: f64) -> f64 {
    if x <= 0.0 {
        1.0
    } else if x == f64::INFINITY || freedom == 0.0 {
        0.0
    } else {
        statrs::function::gamma::checked_gamma_ur(freedom / 2.0, x / 2.0).unwrap_or(f64::NAN)
    }
}

/// P(K ≥ `count`) for a Poisson K, continued smoothly between whole counts.
///
/// ```
/// let none = (-2.0_f64).exp();
/// assert!((depmeter_stattests::tails::poisson(1.0, 2.0) - (1.0 - none)).abs() < 1e-14);
/// ```
pub fn poisson(count: f64, rate: f64) -> f64 {
    // Beyond this the series needs hundreds of terms, and the signed root of the deviance is exact
    // to a few parts in a thousand.
    const LARGE_RATE: f64 = 100.0;
    if count <= 0.0 {
        1.0
    } else if rate > LARGE_RATE {
        let excess = (count - 1.0 / 3.0) / rate - 1.0;
        let deviance =
            2.0 * rate * ((1.0 + excess) * excess.max(-1.0 + f64::EPSILON).ln_1p() - excess);
        normal(deviance.max(0.0).sqrt().copysign(excess))
    } else {
        statrs::function::gamma::checked_gamma_lr(count, rate).unwrap_or(f64::NAN)
    }
}

/// P(|R| ≥ |r|) for the correlation R of independent normal variables: Student's two-sided t test
/// with `freedom` degrees of freedom, which is n − 2 for n rows.
///
/// ```
/// // With two degrees of freedom, R is uniform.
/// assert!((depmeter_stattests::tails::correlation(0.75, 2.0) - 0.25).abs() < 1e-15);
/// ```
pub fn correlation(r: f64, freedom: f64) -> f64 {
    let (r, a) = (r.abs(), freedom / 2.0);
    if r >= 1.0 {
        return 0.0;
    }
    // The tail is the incomplete beta function I(1 − r²; a, ½).
    let unexplained = (1.0 - r) * (1.0 + r);
    let ln_unexplained = if r < 0.5 { (-r * r).ln_1p() } else { unexplained.ln() };
    let front = r * (a * ln_unexplained + ln_gamma_half_step(a)).exp() / PI.sqrt();
    if r * r > 1.5 / (a + 2.5) {
        front * beta_fraction(a, 0.5, unexplained) / a
    } else {
        1.0 - 2.0 * front * beta_fraction(0.5, a, r * r)
    }
}

/// P(R² ≥ `share`) for a fit of a number of `terms` to normal noise, which leaves `freedom` degrees of
/// freedom: the F test. Neither need be whole.
///
/// ```
/// // With two terms the tail is (1 − R²)^(freedom/2).
/// assert!((depmeter_stattests::tails::explained(0.5, 2.0, 20.0) * 1024.0 - 1.0).abs() < 1e-10);
/// ```
pub fn explained(share: f64, terms: f64, freedom: f64) -> f64 {
    // Beyond this Bartlett's χ² is exact to a part in a thousand, and the fraction would be slow.
    const LARGE_FREEDOM: f64 = 2000.0;
    if share <= 0.0 || terms <= 0.0 || freedom <= 0.0 {
        1.0
    } else if share >= 1.0 {
        0.0
    } else if freedom > LARGE_FREEDOM.max(20.0 * terms) {
        chi_squared(-(freedom + terms / 2.0 - 1.0) * (-share).ln_1p(), terms)
    } else {
        statrs::function::beta::checked_beta_reg(freedom / 2.0, terms / 2.0, 1.0 - share)
            .unwrap_or(f64::NAN)
    }
}

/// ln Γ(a + ½) − ln Γ(a). For large a the difference of the two would lose its digits.
fn ln_gamma_half_step(a: f64) -> f64 {
    if a < 100.0 {
        libm::lgamma(a + 0.5) - libm::lgamma(a)
    } else {
        a.ln() / 2.0 - 1.0 / (8.0 * a) + 1.0 / (192.0 * a.powi(3)) - 1.0 / (640.0 * a.powi(5))
    }
}

/// The continued fraction of the incomplete beta function, by Lentz's method.
fn beta_fraction(a: f64, b: f64, x: f64) -> f64 {
    // With a or b equal to ½ it converges within a few hundred terms.
    const MAX_TERMS: u32 = 10_000;
    let mut denominator = 1.0 / (1.0 - (a + b) * x / (a + 1.0));
    let (mut numerator, mut value) = (1.0, denominator);
    for m in (1..MAX_TERMS).map(f64::from) {
        let even = m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m));
        let odd = -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0));
        for term in [even, odd] {
            denominator = 1.0 / (1.0 + term * denominator);
            numerator = 1.0 + term / numerator;
            value *= numerator * denominator;
        }
        if (numerator * denominator - 1.0).abs() < 1e-15 {
            break;
        }
    }
    value
}
