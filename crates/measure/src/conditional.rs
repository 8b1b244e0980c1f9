//! The test of a pair, given other columns.

use crate::{Error, Sample, Test};

/// A measure that can account for given columns.
pub trait Conditional: Sync {
    /// Scores and tests what is left between the two columns of `pair`. `given` has the same rows.
    ///
    /// # Errors
    ///
    /// [`Error::Determined`], or if the measure is not defined for these columns.
    fn test_pair(&self, pair: &Sample<'_>, given: &Sample<'_>) -> Result<Test, Error>;

    /// Fits some given columns once, for many pairs.
    ///
    /// # Errors
    ///
    /// If the measure cannot account for these columns or, by default, fits them anew for each pair.
    fn condition(&self, _given: &Sample<'_>) -> Result<Box<dyn ConditionalTest>, Error> {
        Err(Error::undefined("this measure fits the given columns anew for each pair"))
    }
}

/// What a measure has learnt of some given columns. It tests any number of pairs on their rows.
pub trait ConditionalTest: Send + Sync {
    /// Tests the two columns of a sample. The fit of a column that has a key is kept under it, for other pairs.
    ///
    /// # Errors
    ///
    /// As [`Conditional::test_pair`].
    fn test(&self, pair: &Sample<'_>, keys: [Option<usize>; 2]) -> Result<Test, Error>;

    /// Frees the fits of all keys.
    fn forget(&mut self);
}
