//! Measures of X against Y.

use std::sync::OnceLock;

use depmeter_copula::Ranking;

use crate::significance::robust_test;
use crate::{Abilities, AsSample, Error, PARALLEL_ROWS, Report, Sample, Significance, Test};

/// The work of a measure that does not state its own.
pub(crate) const WORK_A_CELL: f64 = 25.0;

/// A measure of the dependence between two sides, each of one or more columns.
///
/// Users call [`score`](Self::score), [`test`](Self::test) and [`bind`](Self::bind). Implementors
/// write [`summarise`](Self::summarise) and [`compare`](Self::compare). All else has a default.
pub trait PairMeasure: Sync {
    /// What the measure learns from one side alone, such as a basis or a kernel width.
    ///
    /// It must stay valid when the side's rows are permuted. Then one summary serves every partner
    /// of a column, and every permutation of a test.
    type Summary: Send + Sync + 'static;

    /// Whether a negative score shows dependence too, so that tests use its absolute value.
    fn is_signed(&self) -> bool {
        false
    }

    /// Whether exchanging the sides leaves the score as it is. Unless a measure says so, a matrix
    /// scores each pair both ways.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// The rough time of one score of this number of ranked rows and columns, in nanoseconds. It decides
    /// what is done unasked, where a clock would make results vary. The default is that of a few
    /// passes over the cells.
    fn work(&self, rows: f64, columns: f64) -> f64 {
        WORK_A_CELL * rows * columns
    }

    /// What else it can do, such as following weights or accounting for given columns.
    fn abilities(&self) -> Abilities<'_> {
        Abilities::default()
    }

    /// Checks the settings, before any data are seen.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Checks one side and summarises it. The settings have been validated.
    ///
    /// # Errors
    ///
    /// If the measure is not defined for this side.
    fn summarise(&self, side: &Sample<'_>) -> Result<Self::Summary, Error>;

    /// Scores two summarised sides of equal length.
    ///
    /// # Errors
    ///
    /// If the measure is not defined for these sides together.
    fn compare(&self, x: Side<'_, Self::Summary>, y: Side<'_, Self::Summary>)
    -> Result<f64, Error>;

    /// The score with its interval, shape and direction, as far as the measure has them.
    ///
    /// # Errors
    ///
    /// As [`compare`](Self::compare).
    fn describe(
        &self,
        x: Side<'_, Self::Summary>,
        y: Side<'_, Self::Summary>,
    ) -> Result<Report, Error> {
        Ok(Report::new(self.compare(x, y)?, x.sample.weights().reported()))
    }

    /// That, with a p-value that needs no simulation, if there is one that holds for these sides.
    ///
    /// # Errors
    ///
    /// As [`compare`](Self::compare).
    fn closed_form_test(
        &self,
        _x: Side<'_, Self::Summary>,
        _y: Side<'_, Self::Summary>,
    ) -> Result<Option<Test>, Error> {
        Ok(None)
    }

    /// What a permutation test compares: by default the score, or its size if it is signed.
    ///
    /// # Errors
    ///
    /// As [`compare`](Self::compare).
    fn statistic(
        &self,
        x: Side<'_, Self::Summary>,
        y: Side<'_, Self::Summary>,
    ) -> Result<f64, Error> {
        self.compare(x, y).map(|score| if self.is_signed() { score.abs() } else { score })
    }

    /// Scores `x` against `y`.
    ///
    /// # Errors
    ///
    /// If a setting is out of range; if the input is empty, unequal in length or holds NaN; or if
    /// the measure is not defined for it, as for a constant column or too few rows.
    fn score(
        &self,
        x: &(impl AsSample + ?Sized),
        y: &(impl AsSample + ?Sized),
    ) -> Result<f64, Error>
    where
        Self: Sized,
    {
        with_sides(self, x, y, |x, y| self.compare(x, y))
    }

    /// Scores `x` against `y` and tests their independence: in closed form where that holds, and
    /// otherwise by the default [`Permutations`](crate::Permutations).
    ///
    /// # Errors
    ///
    /// As [`score`](Self::score).
    fn test(
        &self,
        x: &(impl AsSample + ?Sized),
        y: &(impl AsSample + ?Sized),
    ) -> Result<Test, Error>
    where
        Self: Sized,
    {
        with_sides(self, x, y, |x, y| test_sides(self, x, y))
    }

    /// Scores and tests what is left between two single columns once the `given` ones are accounted
    /// for.
    ///
    /// # Errors
    ///
    /// [`Error::NoGiven`] unless the measure can do that; [`Error::Determined`]; or those of
    /// [`score`](Self::score).
    fn test_given(
        &self,
        x: &Sample<'_>,
        y: &Sample<'_>,
        given: &Sample<'_>,
    ) -> Result<Test, Error> {
        let conditional = self.abilities().given.ok_or(Error::NoGiven)?;
        let pair = x.require_one_column()?.join(y.require_one_column()?)?;
        let [pair, given] = pair.join(given)?.split_at(2)?;
        conditional.test_pair(&pair, &given)
    }

    /// Binds the measure to a sample, to score many pairs of its columns.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range.
    fn bind<'s>(&'s self, sample: &'s Sample<'s>) -> Result<Scorer<'s, Self>, Error>
    where
        Self: Sized,
    {
        self.validate()?;
        check_weights(self, sample)?;
        Ok(Scorer {
            measure: self,
            sample,
            summaries: sample.columns().map(|_| OnceLock::new()).collect(),
        })
    }
}

/// One side of a comparison, with its summary.
#[derive(Debug)]
pub struct Side<'s, Summary> {
    /// The columns.
    pub sample: &'s Sample<'s>,
    /// What [`PairMeasure::summarise`] made of them.
    pub summary: &'s Summary,
}

impl<Summary> Clone for Side<'_, Summary> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Summary> Copy for Side<'_, Summary> {}

impl<'s, Summary> Side<'s, Summary> {
    /// The number of rows.
    pub fn rows(self) -> usize {
        self.sample.rows()
    }

    /// The ranking of the first column, which for many measures is the only one.
    pub fn ranking(self) -> &'s Ranking {
        self.sample.column(0).ranking()
    }
}

/// Validates and summarises `x` and `y`, and hands them to `work`. It is the first step of a
/// measure's own methods, such as one that returns fitted transforms.
///
/// # Errors
///
/// Those of [`PairMeasure::score`] and of `work`.
pub fn with_sides<M: PairMeasure, R>(
    measure: &M,
    x: &(impl AsSample + ?Sized),
    y: &(impl AsSample + ?Sized),
    work: impl FnOnce(Side<'_, M::Summary>, Side<'_, M::Summary>) -> Result<R, Error>,
) -> Result<R, Error> {
    measure.validate()?;
    let (x, y) = (x.as_sample("x")?, y.as_sample("y")?);
    check_weights(measure, &x.join(&y)?)?;
    let (x_summary, y_summary) =
        for_both(x.rows(), || measure.summarise(&x), || measure.summarise(&y));
    work(Side { sample: &x, summary: &x_summary? }, Side { sample: &y, summary: &y_summary? })
}

fn check_weights(measure: &impl PairMeasure, sample: &Sample<'_>) -> Result<(), Error> {
    if measure.abilities().takes_weights {
        Ok(())
    } else {
        sample.require_no_weights("this measure")
    }
}

/// Does the work of two sides, at the same time if they are long.
fn for_both<R: Send>(
    rows: usize,
    x: impl FnOnce() -> R + Send,
    y: impl FnOnce() -> R + Send,
) -> (R, R) {
    if rows >= PARALLEL_ROWS { rayon::join(x, y) } else { (x(), y()) }
}

fn test_sides<M: PairMeasure>(
    measure: &M,
    x: Side<'_, M::Summary>,
    y: Side<'_, M::Summary>,
) -> Result<Test, Error> {
    let robust = robust_test(x.sample, Some(y.sample))?;
    Ok(Significance::default()
        .test_sides(measure, x, y, robust)?
        .expect("permutations always test"))
}

/// A measure bound to a sample. It ranks and summarises each column once, and gives exactly the
/// results of scoring each pair alone. Threads can share it.
pub struct Scorer<'s, M: PairMeasure> {
    measure: &'s M,
    sample: &'s Sample<'s>,
    summaries: Vec<OnceLock<Result<M::Summary, Error>>>,
}

impl<M: PairMeasure> Scorer<'_, M> {
    /// Scores column `x` against column `y`.
    ///
    /// # Errors
    ///
    /// If an index is out of range, or the measure is not defined for this pair.
    pub fn score(&self, x: usize, y: usize) -> Result<f64, Error> {
        self.with_columns(x, y, |x, y| self.measure.compare(x, y))
    }

    /// Tests column `x` against column `y`, as [`PairMeasure::test`] does.
    ///
    /// # Errors
    ///
    /// As [`score`](Self::score).
    pub fn test(&self, x: usize, y: usize) -> Result<Test, Error> {
        self.with_columns(x, y, |x, y| test_sides(self.measure, x, y))
    }

    /// Hands two summarised columns to `work`, as [`with_sides`] does.
    ///
    /// # Errors
    ///
    /// As [`score`](Self::score), and those of `work`.
    pub(crate) fn with_columns<R>(
        &self,
        x: usize,
        y: usize,
        work: impl FnOnce(Side<'_, M::Summary>, Side<'_, M::Summary>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let x_sample = self.sample.select(&[x])?;
        let y_sample = self.sample.select(&[y])?;
        if self.summaries[x].get().is_none() && self.summaries[y].get().is_none() {
            let learn = |index, sample| drop(self.side(index, sample));
            for_both(self.sample.rows(), || learn(x, &x_sample), || learn(y, &y_sample));
        }
        work(self.side(x, &x_sample)?, self.side(y, &y_sample)?)
    }

    #[cfg(feature = "tester")]
    pub(crate) fn forget(&mut self) {
        self.summaries.fill_with(OnceLock::new);
    }

    fn side<'c>(
        &'c self,
        index: usize,
        sample: &'c Sample<'c>,
    ) -> Result<Side<'c, M::Summary>, Error> {
        let cell = &self.summaries[index];
        // Computed outside the cell: a summary may wait on the thread pool, and this thread could
        // then be handed another pair that needs the same cell.
        let summary = cell.get().unwrap_or_else(|| {
            let fresh = self.measure.summarise(sample);
            cell.get_or_init(|| fresh)
        });
        Ok(Side { sample, summary: summary.as_ref().map_err(Error::clone)? })
    }
}
