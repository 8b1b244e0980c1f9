//! Tests of what some columns add to others.

use crate::{Error, Sample, Test};

/// What some columns tell about a target beyond what is already accounted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gain {
    /// The strength of what is added, from 0 to 1, and its p-value for independent rows.
    pub test: Test,
    /// The share of the target's unexplained variation that is explained, less chance.
    pub share: f64,
    /// The statistic that a permutation test compares.
    pub statistic: f64,
}

/// Tests of conditional dependence: what feature selection and subspace search ask.
pub trait ConditionalTest: Sync {
    /// Accounts for the `given` columns, if there are any, in a target of one column.
    ///
    /// # Errors
    ///
    /// If the test is not defined for these columns.
    fn model(
        &self,
        given: Option<&Sample<'_>>,
        target: &Sample<'_>,
    ) -> Result<Box<dyn ConditionalModel>, Error>;

    /// What all `others` together tell about a target of one column, beyond what fewer of them do.
    ///
    /// # Errors
    ///
    /// If the test is not defined for these columns.
    fn interaction(&self, others: &Sample<'_>, target: &Sample<'_>) -> Result<Gain, Error>;
}

/// A target, less what the given columns explain.
pub trait ConditionalModel: Sync {
    /// What one more column, on the model's rows, adds to it.
    ///
    /// # Errors
    ///
    /// If the test is not defined for this column.
    fn gain(&self, candidate: &Sample<'_>) -> Result<Gain, Error>;
}
