//! The test of what several columns tell only together.

use crate::{Error, Sample, Test};

/// What some columns together tell about a target, beyond what fewer of them do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gain {
    /// Its strength, from 0 to 1, and its p-value.
    pub test: Test,
    /// The statistic that a permutation test compares.
    pub statistic: f64,
}

/// What subspace search asks of a measure.
pub trait InteractionTest: Sync {
    /// Tests two or more `others` against a target of one column, as the structure of their rows
    /// requires.
    ///
    /// # Errors
    ///
    /// If the test is not defined for these columns.
    fn interaction(&self, others: &Sample<'_>, target: &Sample<'_>) -> Result<Gain, Error>;
}
