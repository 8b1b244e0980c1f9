//! One p-value from many dependent ones.

use crate::SMALLEST_P;

/// The harmonic mean of dependent p-values is too small by about this much for each nat of entropy
/// in the weights. Simulation gives 1.8 for nested tests, and up to 2.9 for independent ones.
const SHIFT_A_NAT: f64 = 2.0;

/// Combines p-values by their weighted harmonic mean h. In the far tail h is itself a p-value, if the tests are
/// independent or their statistics are jointly normal, as those of depmeter nearly are.
///
/// That does not hold for every dependence. At worst, the level of K equally weighted tests is too high by a factor of
/// about ln K (Vovk and Wang, 2020).
///
/// At ordinary levels h is too small. With x = 1/h − 1 and H the entropy of the weights, p = 1/(1 + x²/(x + 2H)), so
/// that for large x the odds against are x − 2H. This correction is our own, and was fitted by simulation.
///
/// ```
/// let mut tests = depmeter_stattests::HarmonicMean::default();
/// tests.add(3.0, 1e-200);
/// assert!((tests.p_value() / 1e-200 - 1.0).abs() < 1e-12);
/// // Far in the tail, a test with three quarters of the weight counts for that share.
/// tests.add(1.0, 0.5);
/// assert!((tests.p_value() * 0.75 / 1e-200 - 1.0).abs() < 1e-12);
/// ```
///
/// The mean is from Wilson, *The harmonic mean p-value for combining dependent tests*, PNAS 116, 2019. His correction,
/// by the Landau distribution, is that for many independent tests, and is not used.
#[derive(Clone, Copy, Debug, Default)]
pub struct HarmonicMean {
    /// The sum of the weights w.
    #[doc(hidden)]
    pub weight: f64,
    /// That of w·ln w.
    #[doc(hidden)]
    pub weighted_logs: f64,
    /// That of w·[`HEADROOM`](Self::HEADROOM)/p.
    #[doc(hidden)]
    pub inverses: f64,
}

impl HarmonicMean {
    /// Inverses are scaled by this, so that the sum of many of the least p-value stays finite.
    #[doc(hidden)]
    pub const HEADROOM: f64 = 1e-20;

    /// Takes in one test. Only the ratios of the weights matter, and each must be above 0.
    pub fn add(&mut self, weight: f64, p_value: f64) {
        self.weight += weight;
        self.weighted_logs += weight * weight.ln();
        self.inverses += weight * (Self::HEADROOM / p_value.max(SMALLEST_P));
    }

    /// The p-value of all tests together, and 1 if there is none.
    pub fn p_value(self) -> f64 {
        if self.weight == 0.0 {
            return 1.0;
        }
        let odds = (self.inverses / self.weight / Self::HEADROOM).min(f64::MAX) - 1.0;
        let entropy = (self.weight.ln() - self.weighted_logs / self.weight).max(0.0);
        if odds > 0.0 { 1.0 / (1.0 + odds / (1.0 + SHIFT_A_NAT * entropy / odds)) } else { 1.0 }
    }
}
