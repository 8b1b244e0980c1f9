//! The two tests that bear Bartlett's name.

use crate::error::{require_all, require_count};
use crate::{Error, Outcome, tails};

/// Tests whether all canonical correlations between two sets of variables are zero.
///
/// With ranks a and b, the statistic −(n − (a + b + 3)/2)·Σ ln(1 − ρᵢ²) is about chi-squared with
/// a·b degrees of freedom. That holds for roughly normal data, and fails where a few rows carry
/// most of the variance on both sides.
///
/// # Errors
///
/// If a correlation is outside [0, 1], a rank is 0, or there are not more rows than a + b.
///
/// ```
/// let outcome = depmeter_stattests::bartlett_canonical(&[0.3], 100, 1, 2)?;
/// assert!((outcome.p_value - 0.91_f64.powf(48.5)).abs() < 1e-14);
/// # Ok::<(), depmeter_stattests::Error>(())
/// ```
pub fn bartlett_canonical(
    correlations: &[f64],
    rows: usize,
    rank_x: usize,
    rank_y: usize,
) -> Result<Outcome, Error> {
    require_count("variables on each side", 1, rank_x.min(rank_y))?;
    require_count("rows", rank_x + rank_y + 1, rows)?;
    if let Some(&value) = correlations.iter().find(|rho| !(0.0..=1.0).contains(*rho)) {
        return Err(Error::OutOfRange {
            name: "a canonical correlation",
            expected: "from 0 to 1",
            value,
        });
    }
    // A correlation of 1 is known only to rounding. Saying so keeps the statistic finite.
    let ln_unexplained = |rho: &f64| (-(rho * rho).min(1.0 - f64::EPSILON)).ln_1p();
    let ln_lambda: f64 = correlations.iter().map(ln_unexplained).sum();
    let statistic = -(rows as f64 - (rank_x + rank_y + 3) as f64 / 2.0) * ln_lambda;
    Ok(Outcome::new(statistic, tails::chi_squared(statistic, (rank_x * rank_y) as f64), false))
}

/// Tests whether normal samples have equal variances, as SciPy's `bartlett` does.
///
/// # Errors
///
/// If there are fewer than two samples, or one is constant, has fewer than two values, or holds
/// NaN or infinity.
///
/// ```
/// let outcome = depmeter_stattests::bartlett_variances(&[&[1.0, 2.0, 3.0], &[11.0, 12.0, 13.0]])?;
/// assert!(outcome.statistic < 1e-14);
/// # Ok::<(), depmeter_stattests::Error>(())
/// ```
pub fn bartlett_variances(samples: &[&[f64]]) -> Result<Outcome, Error> {
    require_count("samples", 2, samples.len())?;
    let ln_variances = samples.iter().enumerate().map(|(index, values)| ln_variance(index, values));
    let ln_variances = ln_variances.collect::<Result<Vec<f64>, Error>>()?;
    let largest = ln_variances.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut freedom = 0.0;
    let mut reciprocals = 0.0;
    let mut pooled = 0.0;
    let mut separate = 0.0;
    for (values, ln_variance) in samples.iter().zip(ln_variances) {
        let own_freedom = (values.len() - 1) as f64;
        freedom += own_freedom;
        reciprocals += 1.0 / own_freedom;
        pooled += own_freedom * (ln_variance - largest).exp();
        separate += own_freedom * (ln_variance - largest);
    }
    let contrasts = (samples.len() - 1) as f64;
    let correction = 1.0 + (reciprocals - 1.0 / freedom) / (3.0 * contrasts);
    let statistic = (freedom * (pooled / freedom).ln() - separate).max(0.0) / correction;
    Ok(Outcome::new(statistic, tails::chi_squared(statistic, contrasts), false))
}

/// A logarithm, so that no scale of the data overflows.
fn ln_variance(sample: usize, values: &[f64]) -> Result<f64, Error> {
    require_count("values in each sample", 2, values.len())?;
    require_all(sample, values, f64::is_finite)?;
    if values.iter().all(|&value| value == values[0]) {
        return Err(Error::Constant { sample });
    }
    let exponent = libm::ilogb(values.iter().fold(0.0, |largest, value| value.abs().max(largest)));
    let origin = libm::scalbn(values[0], -exponent);
    let shifted = || values.iter().map(|&value| libm::scalbn(value, -exponent) - origin);
    let mean = shifted().sum::<f64>() / values.len() as f64;
    let squares: f64 = shifted().map(|value| (value - mean).powi(2)).sum();
    Ok((squares / (values.len() - 1) as f64).ln()
        + f64::from(2 * exponent) * std::f64::consts::LN_2)
}
