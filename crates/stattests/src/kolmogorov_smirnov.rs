//! The two-sample Kolmogorov-Smirnov test.

use crate::pooled::pool;
use crate::{Error, MAX_EXACT_STEPS, Method, Outcome, tails};

/// SciPy's limit for choosing the exact method.
const MAX_AUTO_EXACT: usize = 10_000;

/// Tests whether two samples come from one distribution, against any difference.
///
/// The statistic is D, the largest gap between the two empirical distribution functions, taken at
/// the ends of tie groups. The p-value is two-sided and assumes continuous data, so ties make it
/// conservative. It equals that of SciPy's `ks_2samp`: exact up to 10,000 values a sample, and
/// beyond that the one-sample distribution at the size n₁n₂/(n₁ + n₂).
///
/// ```
/// use depmeter_stattests::KolmogorovSmirnov;
///
/// let outcome = KolmogorovSmirnov::default().test(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0])?;
/// assert!((outcome.p_value - 2.0 / 20.0).abs() < 1e-15);
/// # Ok::<(), depmeter_stattests::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct KolmogorovSmirnov {
    method: Method,
}

impl KolmogorovSmirnov {
    /// Chooses how the p-value is found.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method }
    }

    /// Runs the test.
    ///
    /// # Errors
    ///
    /// If a sample is empty or holds NaN, or the exact method was asked for and would take more
    /// than a few seconds.
    pub fn test(&self, first: &[f64], second: &[f64]) -> Result<Outcome, Error> {
        let (m, n) = (first.len(), second.len());
        // Gaps in units of 1/(mn) are whole, so that equal gaps compare equal.
        let (mut gap, mut widest) = (0_i128, 0);
        for group in pool(first, second)? {
            gap += group.first as i128 * n as i128 - group.second as i128 * m as i128;
            widest = widest.max(gap.unsigned_abs());
        }
        let pairs = m as f64 * n as f64;
        let distance = widest as f64 / pairs;
        let exact = match self.method {
            Method::Auto => m.max(n) <= MAX_AUTO_EXACT,
            method => method == Method::Exact,
        };
        let p_value = if widest == 0 {
            1.0
        } else if !exact {
            let effective = (pairs / (m + n) as f64).round_ties_even().max(1.0);
            tails::kolmogorov_finite(distance, effective as usize)
        } else if pairs * (2.0 * distance).min(1.0) <= MAX_EXACT_STEPS {
            escape_probability(m.max(n), m.min(n), widest)
        } else {
            return Err(Error::TooLargeForExact { first: m, second: n });
        };
        Ok(Outcome::new(distance, p_value, exact))
    }
}

/// The share of lattice paths from (0, 0) to (m, n) that reach |i·n − j·m| ≥ `gap`.
fn escape_probability(m: usize, n: usize, gap: u128) -> f64 {
    // escaped[j] is that share among the paths to (i, j). Outside the band it is 1.
    let mut escaped = vec![1.0; n + 1];
    let mut previous_start = 0;
    for i in 0..=m {
        let centre = i as u128 * n as u128;
        let start = centre.checked_sub(gap).map_or(0, |low| low / m as u128 + 1) as usize;
        let end = (((centre + gap - 1) / m as u128) as usize).min(n);
        escaped[previous_start..start].fill(1.0);
        previous_start = start;
        let mut left = 1.0;
        for (j, share) in escaped.iter_mut().enumerate().take(end + 1).skip(start) {
            let from_above = i as f64 / (i + j).max(1) as f64;
            let from_left = j as f64 / (i + j).max(1) as f64;
            left = from_above * *share + from_left * left;
            // Subnormal numbers are slow, and too small to matter.
            *share = if left < f64::MIN_POSITIVE { 0.0 } else { left };
            left = *share;
        }
    }
    escaped[n]
}
