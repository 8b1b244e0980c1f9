//! Subspace search.

mod change;
mod responses;
mod run;
mod triples;

use std::time::Duration;

use depmeter_measure::{
    Error, Frame, JointMeasure, PairMeasure, Permutations, Progress, Significance,
};

pub use change::{LinkChange, Place, Way};

/// All pairs are tried, and kept, so the columns are limited.
const MAX_COLUMNS: u64 = 2000;

/// A product of more columns than this is too noisy to show.
const MAX_SIZE: usize = 6;

/// Finds interactions: sets of columns that matter only together.
///
/// An interaction is what no additive fit explains of a *response*, on the scale where that fit is best. So a sum is
/// none. The response is the target, or else the column of a triple whose two partners are unrelated, as the
/// factors of an experiment are. Where there is no such column, each must pass as the response. A response must also
/// depend on each of two related partners given the other, so a chain does not count.
///
/// All pairs are tested. Every triple is screened on a few products, and the likeliest are tested.
/// Larger sets are all tested where that is cheap; otherwise the best sets of one size are extended
/// by every column. The q-values count every set that could have been tried.
///
/// ```
/// use depmeter_analysis::{Frame, Search, Series};
/// use depmeter_rdc::AdaptiveRdc;
///
/// let bit = |name, bit: fn(i64) -> i64| {
///     Series::integers(name, (0..400).map(|row| Some(bit(row) % 2)))
/// };
/// let frame = Frame::new([
///     bit("a", |row| row)?,
///     bit("b", |row| row / 2)?,
///     bit("c", |row| row / 4)?,
///     bit("a xor c", |row| row + row / 4)?,
/// ])?;
/// let best = &Search::default().run(&AdaptiveRdc, &frame)?.subspaces[0];
/// assert!(best.columns == [0, 2, 3] && best.q_value < 1e-20);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Search<'p> {
    min_size: usize,
    max_size: usize,
    target: Option<usize>,
    max_triples: Option<usize>,
    budget: Option<Duration>,
    significance: Significance<'p>,
    progress: Option<Progress<'p>>,
}

/// One set of columns.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Subspace {
    /// Their indices, in increasing order.
    pub columns: Vec<usize>,
    /// The one that the others explain, if one stands out.
    pub response: Option<usize>,
    /// The strength of the dependence that needs all of them, or the score of the given measure.
    pub score: f64,
    /// The rows that are complete in them.
    pub n: usize,
    /// The p-value of the dependence that needs all of them.
    pub p_value: f64,
    /// The p-value corrected for the size of the search, as a false discovery rate.
    pub q_value: f64,
}

/// The result of a search.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Every set that was tested and is defined, strongest first. With related rows, those that are not
    /// significant come last.
    pub subspaces: Vec<Subspace>,
    /// The smallest size that was searched by a beam and not in full.
    pub beam_from: Option<usize>,
    /// Whether more triples looked like discoveries than there was room to test.
    pub is_crowded: bool,
    /// Whether the budget or the callback ended the search early.
    pub was_stopped: bool,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self {
            min_size: 2,
            max_size: 3,
            target: None,
            max_triples: None,
            budget: None,
            significance: Significance::default(),
            progress: None,
        }
    }
}

impl<'p> Search<'p> {
    /// Sets the fewest columns in a set. The default is 2, and 3 leaves out the pairs.
    #[must_use]
    pub fn min_size(self, min_size: usize) -> Self {
        Self { min_size, ..self }
    }

    /// Sets the most columns in a set, from 2 to 6. The default is 3.
    #[must_use]
    pub fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// Keeps to the sets of three or more that hold this column: those whose other members interact in their
    /// effect on it.
    #[must_use]
    pub fn target(self, target: Option<usize>) -> Self {
        Self { target, ..self }
    }

    /// Tests no more than this number of the likeliest triples, but at least 120. By default it is as many as take
    /// some seconds. Unlike a budget, this gives the same result on every machine.
    #[must_use]
    pub fn max_triples(self, max_triples: Option<usize>) -> Self {
        Self { max_triples, ..self }
    }

    /// Sets the time after which the search returns what it has. The first few sets are always
    /// tried.
    #[must_use]
    pub fn budget(self, budget: Option<Duration>) -> Self {
        Self { budget, ..self }
    }

    /// Tests ordered or grouped rows by these permutations, in place of a formula. The search's callback
    /// replaces theirs.
    #[must_use]
    pub fn permutations(self, permutations: Permutations<'p>) -> Self {
        Self { significance: Significance::Permutations(permutations), ..self }
    }

    /// Sets a callback that follows the work. If it asks to stop, the search returns what it has.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Ranks the sets by the strength of the dependence that needs all their columns.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the frame has one column or more than 2,000.
    pub fn run(&self, test: &impl PairMeasure, frame: &Frame<'_>) -> Result<Found, Error> {
        self.search(test, None, frame)
    }

    /// Ranks the sets by a measure of any dependence among their columns. With MWP that is the MCDE
    /// poster's search for high contrast. The p-values remain those of `test`.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and if the measure does not take sets of this size.
    pub fn run_by<M: JointMeasure>(
        &self,
        measure: &M,
        test: &impl PairMeasure,
        frame: &Frame<'_>,
    ) -> Result<Found, Error> {
        measure.validate()?;
        self.search(test, Some(measure), frame)
    }

    fn search(
        &self,
        test: &impl PairMeasure,
        ranking: Option<&dyn JointMeasure>,
        frame: &Frame<'_>,
    ) -> Result<Found, Error> {
        Error::check_range("the size", 2..=MAX_SIZE, self.max_size)?;
        Error::check_range("the least size", 2..=self.max_size, self.min_size)?;
        let width = frame.filled().require_several_columns()?.width();
        Error::check_limit("columns", MAX_COLUMNS, width as u64, "use fewer")?;
        if let Some(target) = self.target {
            test.summarise(&frame.complete(&[target])?)?;
            Error::check_range("the size of a set with a target", 3..=MAX_SIZE, self.max_size)?;
            return run::search(&self.min_size(self.min_size.max(3)), test, ranking, frame);
        }
        run::search(self, test, ranking, frame)
    }
}
