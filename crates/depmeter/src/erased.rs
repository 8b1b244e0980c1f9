//! Measures whose type is known only at run time.

use std::any::Any;
use std::ops::Deref;
use std::sync::LazyLock;
use std::time::Instant;

use depmeter_measure::{
    Abilities, Error, JointMeasure, PairMeasure, Report, Sample, Side, Test, with_sides,
};
use depmeter_rdc::AdaptiveRdc;

type AnySummary = Box<dyn Any + Send + Sync>;

/// Any [`PairMeasure`], as [`Measure::pair`](crate::Measure::pair) gives it.
pub type AnyPair = DynPair<'static>;

/// Studies run every measure as this one type, so that their loops are compiled once.
pub(crate) type DynPair<'m> = Erased<Box<dyn PairMeasure<Summary = AnySummary> + Send + 'm>>;

/// A pointer to a measure. It boxes the summaries, so that all measures have one type of them.
pub struct Erased<P>(P);

impl AnyPair {
    /// Hides the type of a measure.
    pub fn new(measure: impl PairMeasure + Send + 'static) -> Self {
        Self(Box::new(Erased(Box::new(measure))))
    }
}

/// Hides the type of a borrowed measure.
pub(crate) fn erased(measure: &impl PairMeasure) -> DynPair<'_> {
    Erased(Box::new(Erased(measure)))
}

/// The measure that a study uses for its own checks.
pub(crate) fn ardc() -> &'static AnyPair {
    static ARDC: LazyLock<AnyPair> = LazyLock::new(|| AnyPair::new(AdaptiveRdc));
    &ARDC
}

fn typed<Summary: 'static>(side: Side<'_, AnySummary>) -> Side<'_, Summary> {
    Side {
        sample: side.sample,
        summary: side.summary.downcast_ref().expect("a measure is given only its own summaries"),
    }
}

impl<P: Deref<Target: PairMeasure> + Sync> PairMeasure for Erased<P> {
    type Summary = AnySummary;

    fn is_signed(&self) -> bool {
        self.0.is_signed()
    }

    fn is_symmetric(&self) -> bool {
        self.0.is_symmetric()
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        self.0.work(rows, columns)
    }

    fn abilities(&self) -> Abilities<'_> {
        self.0.abilities()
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

    fn describe(&self, x: Side<'_, AnySummary>, y: Side<'_, AnySummary>) -> Result<Report, Error> {
        self.0.describe(typed(x), typed(y))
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
}

/// Any measure as a [`JointMeasure`], as [`Measure::joint`](crate::Measure::joint) gives it. One
/// that has no form for sets takes a set of two.
pub struct AnyJoint(pub AnyPair);

fn two_sides<'d>(sample: &Sample<'d>) -> Result<[Sample<'d>; 2], Error> {
    if sample.width() == 2 { sample.split_at(1) } else { Err(Error::not_a_pair(sample.width())) }
}

impl JointMeasure for AnyJoint {
    fn is_signed(&self) -> bool {
        self.0.is_signed()
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        match self.0.abilities().sets {
            Some(measure) => measure.evaluate(sample),
            None => two_sides(sample).and_then(|[x, y]| self.0.score(&x, &y)),
        }
    }

    fn describe(&self, sample: &Sample<'_>) -> Result<Report, Error> {
        if let Some(measure) = self.0.abilities().sets {
            return measure.describe(sample);
        }
        let [x, y] = two_sides(sample)?;
        with_sides(&self.0, &x, &y, |x, y| self.0.describe(x, y))
    }

    fn closed_form_test(&self, sample: &Sample<'_>) -> Result<Option<Test>, Error> {
        if let Some(measure) = self.0.abilities().sets {
            return measure.closed_form_test(sample);
        }
        let [x, y] = two_sides(sample)?;
        with_sides(&self.0, &x, &y, |x, y| self.0.closed_form_test(x, y))
    }

    fn is_formula_rough(&self, sample: &Sample<'_>, p_value: f64) -> bool {
        self.0.abilities().sets.is_some_and(|measure| measure.is_formula_rough(sample, p_value))
    }

    fn statistic(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        if let Some(measure) = self.0.abilities().sets {
            return measure.statistic(sample);
        }
        let [x, y] = two_sides(sample)?;
        with_sides(&self.0, &x, &y, |x, y| self.0.statistic(x, y))
    }

    fn estimate(&self, sample: &Sample<'_>, deadline: Option<Instant>) -> Result<f64, Error> {
        match self.0.abilities().sets {
            Some(measure) => measure.estimate(sample, deadline),
            None => self.evaluate(sample),
        }
    }
}
