//! Measures whose type is known only at run time.

use std::any::Any;
use std::time::Instant;

use depmeter_measure::{Column, Error, JointMeasure, PairMeasure, Sample, Side, Test};

type AnySummary = Box<dyn Any + Send + Sync>;

/// Any [`PairMeasure`], as [`Measure::pair`](crate::Measure::pair) gives it.
pub struct AnyPair(Box<dyn PairMeasure<Summary = AnySummary> + Send>);

/// Any [`JointMeasure`], as [`Measure::joint`](crate::Measure::joint) gives it.
pub struct AnyJoint(Box<dyn JointMeasure + Send>);

impl AnyPair {
    pub(crate) fn new(measure: impl PairMeasure<Summary: 'static> + Send + 'static) -> Self {
        Self(Box::new(Erased(measure)))
    }
}

impl AnyJoint {
    pub(crate) fn new(measure: impl JointMeasure + Send + 'static) -> Self {
        Self(Box::new(measure))
    }
}

/// A measure that boxes its summaries, so that all measures have one type of them.
struct Erased<M>(M);

fn typed<Summary: 'static>(side: Side<'_, AnySummary>) -> Side<'_, Summary> {
    Side {
        sample: side.sample,
        summary: side.summary.downcast_ref().expect("a measure is given only its own summaries"),
    }
}

impl<M: PairMeasure<Summary: 'static>> PairMeasure for Erased<M> {
    type Summary = AnySummary;

    fn is_signed(&self) -> bool {
        self.0.is_signed()
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<AnySummary, Error> {
        Ok(Box::new(self.0.summarise(side)?))
    }

    fn compare(&self, x: Side<'_, AnySummary>, y: Side<'_, AnySummary>) -> Result<f64, Error> {
        self.0.compare(typed(x), typed(y))
    }

    fn closed_form_test(
        &self,
        x: Side<'_, AnySummary>,
        y: Side<'_, AnySummary>,
    ) -> Result<Option<Test>, Error> {
        self.0.closed_form_test(typed(x), typed(y))
    }

    fn statistic(&self, x: Side<'_, AnySummary>, y: Side<'_, AnySummary>) -> Result<f64, Error> {
        self.0.statistic(typed(x), typed(y))
    }

    fn test_kept_rows(&self, x: &Column<'_>, y: &Column<'_>, keep: &[bool]) -> Option<Test> {
        self.0.test_kept_rows(x, y, keep)
    }
}

impl PairMeasure for AnyPair {
    type Summary = AnySummary;

    fn is_signed(&self) -> bool {
        self.0.is_signed()
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<AnySummary, Error> {
        self.0.summarise(side)
    }

    fn compare(&self, x: Side<'_, AnySummary>, y: Side<'_, AnySummary>) -> Result<f64, Error> {
        self.0.compare(x, y)
    }

    fn closed_form_test(
        &self,
        x: Side<'_, AnySummary>,
        y: Side<'_, AnySummary>,
    ) -> Result<Option<Test>, Error> {
        self.0.closed_form_test(x, y)
    }

    fn statistic(&self, x: Side<'_, AnySummary>, y: Side<'_, AnySummary>) -> Result<f64, Error> {
        self.0.statistic(x, y)
    }

    fn test_kept_rows(&self, x: &Column<'_>, y: &Column<'_>, keep: &[bool]) -> Option<Test> {
        self.0.test_kept_rows(x, y, keep)
    }
}

impl JointMeasure for AnyJoint {
    fn is_signed(&self) -> bool {
        self.0.is_signed()
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        self.0.evaluate(sample)
    }

    fn closed_form_test(&self, sample: &Sample<'_>) -> Result<Option<Test>, Error> {
        self.0.closed_form_test(sample)
    }

    fn statistic(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        self.0.statistic(sample)
    }

    fn estimate(&self, sample: &Sample<'_>, deadline: Option<Instant>) -> Result<f64, Error> {
        self.0.estimate(sample, deadline)
    }
}

/// A pair measure in the place of a joint one, for a set of exactly two columns.
pub(crate) struct OfTwo<M>(pub(crate) M);

fn split<'d>(sample: &Sample<'d>) -> Result<[Sample<'d>; 2], Error> {
    match sample.width() {
        2 => Ok([sample.select(&[0])?, sample.select(&[1])?]),
        found => Err(Error::ColumnCount { expected: "two sides, or a set of two columns", found }),
    }
}

impl<M: PairMeasure> JointMeasure for OfTwo<M> {
    fn is_signed(&self) -> bool {
        self.0.is_signed()
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        let [x, y] = split(sample)?;
        self.0.score(&x, &y)
    }

    fn closed_form_test(&self, sample: &Sample<'_>) -> Result<Option<Test>, Error> {
        let [x, y] = split(sample)?;
        depmeter_measure::with_sides(&self.0, &x, &y, |x, y| self.0.closed_form_test(x, y))
    }
}
