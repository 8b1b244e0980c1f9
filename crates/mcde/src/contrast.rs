//! An estimate and its Monte Carlo error.

use depmeter_measure::Error;
use depmeter_stattests::hoeffding_bound;

/// The mean of 1 − p over some iterations.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Contrast {
    /// The contrast, from 0 to 1.
    pub score: f64,
    /// The number of iterations behind it.
    pub iterations: usize,
}

impl Contrast {
    /// With probability `confidence`, endless iterations would give a score within this distance:
    /// Hoeffding's √(ln(2/δ)/(2M)), where δ = 1 − confidence.
    ///
    /// It covers the Monte Carlo error only. The limit itself varies between samples, so this is no
    /// significance level: use [`JointMeasure::test`](crate::JointMeasure::test) for that.
    ///
    /// # Errors
    ///
    /// If `confidence` is not strictly between 0 and 1.
    pub fn bound(&self, confidence: f64) -> Result<f64, Error> {
        hoeffding_bound(self.iterations, confidence).map_err(setting_error)
    }
}

pub(crate) fn setting_error(error: depmeter_stattests::Error) -> Error {
    match error {
        depmeter_stattests::Error::OutOfRange { name, expected, value } => {
            Error::Setting { name, expected: expected.into(), value: value.to_string() }
        }
        other => Error::undefined(other),
    }
}
