//! The distribution of Kolmogorov's statistic, in the limit and at a finite sample size.

use std::f64::consts::PI;

/// Terms of a theta series. The next is below 1e-40 wherever these series are used.
const TERMS: u32 = 8;

/// P(K ≥ z) for Kolmogorov's limiting distribution of √n·D.
///
/// ```
/// assert!((depmeter_stattests::tails::kolmogorov(1.3580986393225507) - 0.05).abs() < 1e-15);
/// ```
pub fn kolmogorov(z: f64) -> f64 {
    if z <= 0.1 {
        1.0
    } else if z < 1.0 {
        1.0 - (2.0 * PI).sqrt() / z * theta(z, 0.5, |_| 1.0)
    } else {
        let term = |k: u32| (-2.0 * (f64::from(k) * z).powi(2)).exp();
        2.0 * (1..=TERMS / 2).map(|k| term(2 * k - 1) - term(2 * k)).sum::<f64>()
    }
}

/// P(D ≥ d) for the two-sided statistic of one continuous sample of `n` values, to five digits or
/// better. The choice of method follows Simard and L'Ecuyer (2011), as SciPy's does.
///
/// ```
/// // One uniform value is at least 0.8 from an end of its range with probability 0.4.
/// assert!((depmeter_stattests::tails::kolmogorov_finite(0.8, 1) - 0.4).abs() < 1e-15);
/// ```
pub fn kolmogorov_finite(d: f64, n: usize) -> f64 {
    let size = n as f64;
    let small = n <= 140;
    if size * d <= 0.5 {
        1.0
    } else if d >= 1.0 {
        0.0
    } else if d >= 0.5 || size * d * d >= if small { 4.0 } else { 2.2 } {
        // So far out, crossing both boundaries is all but impossible.
        2.0 * one_sided(d, n)
    } else if small || (n <= 100_000 && size * d.powf(1.5) <= 1.4) {
        1.0 - durbin(d, n)
    } else {
        1.0 - pelz_good(d * size.sqrt(), size)
    }
}

/// Birnbaum and Tingey's sum for P(D⁺ ≥ d).
fn one_sided(d: f64, n: usize) -> f64 {
    let size = n as f64;
    let ln_factorial = libm::lgamma(size + 1.0);
    let term = |j: f64| {
        let ln_choose = ln_factorial - libm::lgamma(j + 1.0) - libm::lgamma(size - j + 1.0);
        let edge = d + j / size;
        (ln_choose + (size - j) * (1.0 - edge).max(0.0).ln() + (j - 1.0) * edge.ln()).exp()
    };
    d * (0..n).map(|j| j as f64).take_while(|&j| j < size * (1.0 - d)).map(term).sum::<f64>()
}

/// Durbin's exact P(D < d): n!/nⁿ times the middle entry of the nth power of a small matrix.
fn durbin(d: f64, n: usize) -> f64 {
    let reach = (n as f64 * d).ceil();
    let excess = reach - n as f64 * d;
    let (middle, order) = (reach as usize - 1, 2 * reach as usize - 1);
    let entry = |row: usize, column: usize| {
        let Some(steps) = (row + 1).checked_sub(column) else { return 0.0 };
        let (left, bottom) = (column == 0, row == order - 1);
        let lost = f64::from(u8::from(left) + u8::from(bottom)) * excess.powi(steps as i32);
        let corner =
            if left && bottom { (2.0 * excess - 1.0).max(0.0).powi(order as i32) } else { 0.0 };
        (1.0 - lost + corner) / libm::tgamma(steps as f64 + 1.0)
    };
    let matrix = ndarray::Array2::from_shape_fn((order, order), |(row, column)| entry(row, column));
    let mut state = ndarray::Array1::zeros(order);
    state[middle] = 1.0;
    let mut ln_scale = 0.0;
    for step in 1..=n {
        state = matrix.dot(&state);
        let total = state.sum();
        state /= total;
        ln_scale += (total * step as f64 / n as f64).ln();
    }
    state[middle] * ln_scale.exp()
}

/// Pelz and Good's expansion of P(√n·D < z) in powers of 1/√n.
fn pelz_good(z: f64, n: f64) -> f64 {
    let s = z * z;
    let first = theta(z, 0.5, |h| h - s) / (6.0 * s * s);
    let second = theta(z, 0.5, |h| {
        (6.0 * s + 2.0) * s * s + (2.0 * s - 5.0) * s * h + (1.0 - 2.0 * s) * h * h
    }) / (72.0 * z.powi(7))
        - theta(z, 1.0, |h| h) / (36.0 * z.powi(3));
    let third = theta(z, 0.5, |h| {
        (5.0 - 30.0 * s) * h.powi(3)
            + (212.0 * s - 60.0) * s * h * h
            + (135.0 - 96.0 * s) * s * s * h
            - (30.0 + 90.0 * s) * s.powi(3)
    }) / (6480.0 * s.powi(5))
        + theta(z, 1.0, |h| (3.0 * s - h) * h) / (216.0 * s.powi(3));
    let limit = theta(z, 0.5, |_| 1.0) / z;
    (2.0 * PI).sqrt() * (limit + first / n.sqrt() + second / n + third / n.powf(1.5))
}

/// Σ weight(h)·exp(−h/2z²) over h = π²(k + `start`)², k = 0, 1, ….
fn theta(z: f64, start: f64, weight: impl Fn(f64) -> f64) -> f64 {
    let nodes = (0..TERMS).map(|k| (PI * (f64::from(k) + start)).powi(2));
    nodes.map(|h| weight(h) * (-h / (2.0 * z * z)).exp()).sum()
}
