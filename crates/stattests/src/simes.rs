//! Simes's combination of p-values (1986), with Benjamini and Hochberg's weights (1997).

/// The least of each p-value over the weight of those up to it. The weights sum to 1.
///
/// It holds for tests that are independent or rise and fall together, and is never above
/// Bonferroni's bound.
///
/// ```
/// // Neither 0.03/0.5 nor 0.04/0.5 is below 0.05, but 0.04/1 is.
/// assert_eq!(depmeter_stattests::simes([0.04, 0.03], [0.5, 0.5]), 0.04);
/// assert_eq!(depmeter_stattests::simes([0.9, 0.01], [0.75, 0.25]), 0.04);
/// ```
pub fn simes<const N: usize>(p_values: [f64; N], weights: [f64; N]) -> f64 {
    let mut least = 1.0_f64;
    for p_value in p_values {
        let lower = p_values.iter().zip(weights).filter(|(other, _)| **other <= p_value);
        least = least.min(p_value / lower.map(|(_, weight)| weight).sum::<f64>());
    }
    least
}
