//! Tests given columns that were fitted once.

use crate::{Error, Sample, Test};

/// What a measure has learnt of some given columns, from [`PairMeasure::condition`](crate::PairMeasure::condition).
/// It tests any number of pairs on their rows.
pub trait ConditionalTest: Send + Sync {
    /// Tests the two columns of a sample. Each has a key, under which its fit is kept for other pairs.
    ///
    /// # Errors
    ///
    /// As [`PairMeasure::test_given`](crate::PairMeasure::test_given).
    fn test(&self, pair: &Sample<'_>, keys: [usize; 2]) -> Result<Test, Error>;

    /// Frees the fits of all keys.
    fn forget(&mut self);
}
