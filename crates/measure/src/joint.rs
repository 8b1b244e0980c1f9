//! Measures of a set of columns.

use std::time::Instant;

use crate::pair::WORK_A_CELL;
use crate::significance::robust_test;
use crate::{
    Abilities, AsSample, Error, PairMeasure, Report, Sample, Side, Sign, Significance, Test,
};

/// A measure of how far two or more columns are from being mutually independent.
///
/// Users call [`score`](Self::score) and [`test`](Self::test). Implementors write
/// [`evaluate`](Self::evaluate). To score many subspaces, make one [`Sample`] and
/// [`select`](Sample::select) from it: no column is sorted twice.
pub trait JointMeasure: Sync {
    /// Whether a negative score shows dependence too, so that tests use its absolute value.
    fn is_signed(&self) -> bool {
        false
    }

    /// As [`Abilities::shares_null`].
    fn shares_null(&self) -> bool {
        false
    }

    /// As [`PairMeasure::work`].
    fn work(&self, rows: f64, columns: f64) -> f64 {
        WORK_A_CELL * rows * columns
    }

    /// Checks the settings, before any data are seen.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Scores a sample of two or more columns. The settings have been validated.
    ///
    /// # Errors
    ///
    /// If the measure is not defined for the sample.
    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error>;

    /// As [`PairMeasure::describe`].
    ///
    /// # Errors
    ///
    /// As [`evaluate`](Self::evaluate).
    fn describe(&self, sample: &Sample<'_>) -> Result<Report, Error> {
        Ok(Report::new(self.evaluate(sample)?, sample.rows()))
    }

    /// That, with a p-value that needs no simulation, if there is one that holds for the sample.
    ///
    /// # Errors
    ///
    /// As [`evaluate`](Self::evaluate).
    fn closed_form_test(&self, _sample: &Sample<'_>) -> Result<Option<Test>, Error> {
        Ok(None)
    }

    /// Whether this p-value of the formula is valid but so cautious that permutations, where they
    /// are allowed, should make it exact.
    fn is_formula_rough(&self, _sample: &Sample<'_>, _p_value: f64) -> bool {
        false
    }

    /// The score of one window of a stream. A measure that draws at random should draw alike for
    /// every window, so that only the data move its score, and should settle for less by the
    /// `deadline`.
    ///
    /// # Errors
    ///
    /// As [`evaluate`](Self::evaluate).
    fn estimate(&self, sample: &Sample<'_>, _deadline: Option<Instant>) -> Result<f64, Error> {
        self.evaluate(sample)
    }

    /// What a permutation test compares: by default the score, or its size if it is signed.
    ///
    /// # Errors
    ///
    /// As [`evaluate`](Self::evaluate).
    fn statistic(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        self.evaluate(sample).map(|score| if self.is_signed() { score.abs() } else { score })
    }

    /// Scores all columns of `data` together.
    ///
    /// # Errors
    ///
    /// If a setting is out of range; if the input is empty, has one column or holds NaN; or if the
    /// measure is not defined for it, as for a constant column or too few rows.
    fn score(&self, data: &(impl AsSample + ?Sized)) -> Result<f64, Error>
    where
        Self: Sized,
    {
        self.evaluate(&self.admit(data)?)
    }

    /// Scores the columns and tests their mutual independence: in closed form where that holds, and
    /// otherwise by the default [`Permutations`](crate::Permutations).
    ///
    /// # Errors
    ///
    /// As [`score`](Self::score).
    fn test(&self, data: &(impl AsSample + ?Sized)) -> Result<Test, Error>
    where
        Self: Sized,
    {
        let set = self.admit(data)?;
        let test = Significance::default().test_set(self, &set)?.expect("permutations always test");
        Ok(test.allowing(robust_test(&set, None)?, Sign::of(self.is_signed())))
    }

    /// Validates the settings and the data: the first step of a measure's own methods.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the input is empty, has one column or holds NaN.
    fn admit<'d>(&self, data: &'d (impl AsSample + ?Sized)) -> Result<Sample<'d>, Error>
    where
        Self: Sized,
    {
        self.validate()?;
        let sample = data.as_sample("column")?;
        sample.require_several_columns()?;
        Ok(sample)
    }
}

/// A joint measure in the place of a pair measure: it scores the columns of both sides together.
///
/// With several columns on a side the score also rewards dependence within that side. The p-value
/// does not, because the test keeps the columns of a side together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jointly<M>(pub M);

impl<M: JointMeasure> PairMeasure for Jointly<M> {
    type Summary = ();

    fn is_signed(&self) -> bool {
        self.0.is_signed()
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        self.0.work(rows, columns)
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities { shares_null: self.0.shares_null(), sets: Some(&self.0), ..Abilities::default() }
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }

    fn summarise(&self, _side: &Sample<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn compare(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<f64, Error> {
        self.0.evaluate(&x.sample.join(y.sample)?)
    }

    fn describe(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<Report, Error> {
        self.0.describe(&x.sample.join(y.sample)?)
    }

    fn statistic(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<f64, Error> {
        self.0.statistic(&x.sample.join(y.sample)?)
    }

    fn closed_form_test(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<Option<Test>, Error> {
        let both = x.sample.join(y.sample)?;
        if both.width() == 2 { self.0.closed_form_test(&both) } else { Ok(None) }
    }
}
