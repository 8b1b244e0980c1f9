//! The one place that decides where a p-value comes from.
//!
//! A measure's formula is used only where the measure says that it holds, and otherwise the rows are
//! permuted. Where the rows are not independent, the test of [`depmeter_inference`] must reject
//! too.

use crate::{
    Error, Gain, JointMeasure, Null, PairMeasure, Permutations, Progress, Sample, Side, Sign, Test,
};
use depmeter_inference::RobustTest;

/// A correction for many tests needs this many rearrangements for each one that it may admit.
const DRAWS_A_REJECTION: f64 = 3.0;

/// A test draws this many however little they can change.
const LEAST_COUNT: usize = 99;

/// Beyond this many, a test would not end in reasonable time.
const MAX_RAISED_COUNT: f64 = 1e6;

/// Where a p-value may come from.
#[derive(Clone, Copy)]
pub enum Significance<'p> {
    /// Nowhere: give the score alone.
    Skip,
    /// A formula, where one holds.
    Formula,
    /// A formula where one holds, and otherwise these permutations if they take only seconds.
    Affordable(Permutations<'p>),
    /// A formula where one holds, and otherwise these permutations.
    Automatic(Permutations<'p>),
    /// These permutations, which shift ordered rows and exchange groups.
    Permutations(Permutations<'p>),
}

impl Default for Significance<'_> {
    fn default() -> Self {
        Self::Automatic(Permutations::default())
    }
}

impl<'p> Significance<'p> {
    /// The permutations, if it may draw any.
    pub fn permutations(self) -> Option<Permutations<'p>> {
        match self {
            Self::Skip | Self::Formula => None,
            Self::Affordable(all) | Self::Automatic(all) | Self::Permutations(all) => Some(all),
        }
    }

    fn map(self, change: impl FnOnce(Permutations<'p>) -> Permutations<'p>) -> Self {
        match self {
            Self::Skip | Self::Formula => self,
            Self::Affordable(permutations) => Self::Affordable(change(permutations)),
            Self::Automatic(permutations) => Self::Automatic(change(permutations)),
            Self::Permutations(permutations) => Self::Permutations(change(permutations)),
        }
    }

    /// Sets a callback that follows any permutations and can cancel them.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        self.map(|permutations| permutations.progress(progress))
    }

    /// Draws enough permutations that one of this number of `tests` can pass at this level, once its
    /// p-value is multiplied by their number.
    #[must_use]
    pub fn reaching(self, level: f64, tests: usize) -> Self {
        let needed = (DRAWS_A_REJECTION * tests as f64 / level).min(MAX_RAISED_COUNT) as usize;
        self.map(|permutations| permutations.with_count(permutations.count().max(needed)))
    }

    /// Decides whether [`Affordable`](Self::Affordable) permutations are drawn.
    pub(crate) fn settled(self, is_quick: bool) -> Self {
        match self {
            Self::Affordable(permutations) if is_quick => Self::Automatic(permutations),
            Self::Affordable(_) => Self::Formula,
            other => other,
        }
    }

    pub(crate) fn takes_formula(self) -> bool {
        !matches!(self, Self::Skip | Self::Permutations(_))
    }

    /// The rows as the measure's own test takes them.
    fn plain<'s>(self, sample: &Sample<'s>) -> Sample<'s> {
        if self.takes_formula() { sample.unrelated() } else { sample.clone() }
    }

    /// Draws no more than would reach a p-value that another test has already set as the least.
    fn down_to(self, robust: Option<RobustTest>) -> Self {
        let Some(robust) = robust.filter(|_| self.takes_formula()) else { return self };
        let enough = (DRAWS_A_REJECTION / robust.p_value).min(MAX_RAISED_COUNT) as usize;
        self.map(|all| all.with_count(all.count().min(enough.max(LEAST_COUNT))))
    }

    /// The test of two sides whose rows have had this robust test, if one may be made.
    pub(crate) fn test_sides<M: PairMeasure>(
        self,
        measure: &M,
        x: Side<'_, M::Summary>,
        y: Side<'_, M::Summary>,
        robust: Option<RobustTest>,
    ) -> Result<Option<Test>, Error> {
        let sign = Sign::of(measure.is_signed());
        let formula = if self.takes_formula() { measure.closed_form_test(x, y)? } else { None };
        let test = match (formula, self.down_to(robust).permutations()) {
            (None, Some(permutations)) => {
                let (x_sample, y_sample) = (self.plain(x.sample), self.plain(y.sample));
                Some(permutations.test_sides(
                    measure,
                    Side { sample: &x_sample, ..x },
                    Side { sample: &y_sample, ..y },
                )?)
            }
            // Where permutations would be slow, the robust test stands alone.
            (None, None) => {
                let Some(robust) = robust.filter(|_| self.takes_formula()) else {
                    return Ok(None);
                };
                let wide = measure.describe(x, y)?.widened(robust, sign);
                return Ok(Some(wide.tested(robust.p_value, Null::Formula)));
            }
            (formula, _) => formula,
        };
        Ok(test.map(|test| test.allowing(robust, sign)))
    }

    /// The test of a set, if one may be made.
    pub(crate) fn test_set(
        self,
        measure: &dyn JointMeasure,
        set: &Sample<'_>,
    ) -> Result<Option<Test>, Error> {
        let set = &self.plain(set);
        let formula = if self.takes_formula() { measure.closed_form_test(set)? } else { None };
        let Some(permutations) = self.permutations() else { return Ok(formula) };
        let test = match formula {
            None => {
                permutations.test_set(measure.describe(set)?, set, |set| measure.statistic(set))?
            }
            Some(rough) if measure.is_formula_rough(set, rough.p_value) => {
                let evidence = |set: &Sample<'_>| {
                    Ok(measure.closed_form_test(set)?.map_or(0.0, |test| -test.p_value.ln()))
                };
                permutations.test_set(rough.untested(), &set.with_canonical_columns(), evidence)?
            }
            Some(test) => test,
        };
        Ok(Some(test))
    }

    /// The test of an interaction in related rows, beside the `plain` one that it must pass too.
    pub(crate) fn test_gain(
        self,
        plain: Test,
        others: &Sample<'_>,
        own: &Sample<'_>,
        gain: impl Fn(&Sample<'_>, &Sample<'_>) -> Result<Gain, Error> + Sync,
    ) -> Result<Test, Error> {
        let Self::Permutations(permutations) = self else { return Ok(gain(others, own)?.test) };
        let unrelated = others.unrelated();
        let statistic = |own: &Sample<'_>| Ok(gain(&unrelated, &own.unrelated())?.statistic);
        permutations.test_statistic(plain.untested(), others, own, statistic)
    }
}
