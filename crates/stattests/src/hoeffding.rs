//! Hoeffding's inequality for the mean of independent draws from [0, 1].

use crate::error::{Error, require_count};

/// How far the mean of `count` independent draws from [0, 1] can lie from its expectation, with
/// probability `confidence`: √(ln(2/δ)/(2·count)), where δ = 1 − confidence.
///
/// # Errors
///
/// If `count` is 0, or `confidence` is not strictly between 0 and 1.
///
/// ```
/// let bound = depmeter_stattests::hoeffding_bound(50, 0.95)?;
/// assert!((bound - 0.192).abs() < 1e-3);
/// # Ok::<(), depmeter_stattests::Error>(())
/// ```
pub fn hoeffding_bound(count: usize, confidence: f64) -> Result<f64, Error> {
    require_count("draws", 1, count)?;
    Ok((exponent(confidence)? / count as f64).sqrt())
}

/// The fewest draws for which [`hoeffding_bound`] is at most `accuracy`.
///
/// # Errors
///
/// If `accuracy` is not positive, or `confidence` is not strictly between 0 and 1.
///
/// ```
/// assert_eq!(depmeter_stattests::hoeffding_count(0.1, 0.95)?, 185);
/// # Ok::<(), depmeter_stattests::Error>(())
/// ```
pub fn hoeffding_count(accuracy: f64, confidence: f64) -> Result<usize, Error> {
    if accuracy > 0.0 {
        Ok(((exponent(confidence)? / (accuracy * accuracy)).ceil() as usize).max(1))
    } else {
        Err(Error::OutOfRange { name: "accuracy", expected: "above 0", value: accuracy })
    }
}

fn exponent(confidence: f64) -> Result<f64, Error> {
    if confidence > 0.0 && confidence < 1.0 {
        Ok((2.0 / (1.0 - confidence)).ln() / 2.0)
    } else {
        Err(Error::OutOfRange {
            name: "confidence",
            expected: "between 0 and 1",
            value: confidence,
        })
    }
}
