//! The one place that decides where a p-value comes from.
//!
//! A measure's formula is used only where the measure says that it holds, and otherwise the rows are
//! permuted. Where the rows are not independent, the test of `depmeter-inference` must reject
//! too.

use crate::{
    Error, JointMeasure, Null, PairMeasure, Permutations, Progress, Sample, Side, Sign, Test,
};
use depmeter_sample::RobustTest;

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
}

/// What the rows say of x against y, or of the columns of x against each other, unless they are plain.
#[cfg(feature = "tester")]
pub(crate) fn robust_test(
    x: &Sample<'_>,
    y: Option<&Sample<'_>>,
) -> Result<Option<RobustTest>, Error> {
    Ok(depmeter_inference::of_samples(x, y))
}

/// The measure's own test would be wrong for rows that are not plain.
#[cfg(not(feature = "tester"))]
pub(crate) fn robust_test(
    x: &Sample<'_>,
    y: Option<&Sample<'_>>,
) -> Result<Option<RobustTest>, Error> {
    if x.structure().are_plain() && y.is_none_or(|y| y.structure().are_plain()) {
        return Ok(None);
    }
    Err(Error::undefined("a test of related rows needs the Cargo feature `tester`"))
}
