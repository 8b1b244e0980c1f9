//! What can go wrong.

/// Why a test cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is too little data.
    #[error("the test needs at least {needed} {what}, but there are {found}")]
    TooFew {
        /// What was counted.
        what: &'static str,
        /// How many the test needs.
        needed: usize,
        /// How many there are.
        found: usize,
    },
    /// A value is NaN, or infinite where the test does arithmetic on it.
    #[error("sample {sample} holds {value} at index {index}")]
    NotANumber {
        /// The sample, counted from 0.
        sample: usize,
        /// The place in that sample.
        index: usize,
        /// The value.
        value: f64,
    },
    /// A sample has no variance.
    #[error("sample {sample} is constant")]
    Constant {
        /// The sample, counted from 0.
        sample: usize,
    },
    /// An argument is outside its range.
    #[error("{name} must be {expected}, not {value}")]
    OutOfRange {
        /// The argument.
        name: &'static str,
        /// Its range, in words.
        expected: &'static str,
        /// The value given.
        value: f64,
    },
    /// The exact distribution would take too long.
    #[error(
        "samples of {first} and {second} are too large for the exact method; use the asymptotic one"
    )]
    TooLargeForExact {
        /// The size of the first sample.
        first: usize,
        /// The size of the second sample.
        second: usize,
    },
}

pub(crate) fn require_count(what: &'static str, needed: usize, found: usize) -> Result<(), Error> {
    if found < needed { Err(Error::TooFew { what, needed, found }) } else { Ok(()) }
}

pub(crate) fn require_all(
    sample: usize,
    values: &[f64],
    is_valid: fn(f64) -> bool,
) -> Result<(), Error> {
    match values.iter().position(|&value| !is_valid(value)) {
        Some(index) => Err(Error::NotANumber { sample, index, value: values[index] }),
        None => Ok(()),
    }
}
