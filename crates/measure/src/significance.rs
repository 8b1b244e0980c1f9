//! The choice between a formula and permutations.

use crate::{Error, JointMeasure, Null, PairMeasure, Permutations, Sample, Side, Structure, Test};

/// Where a p-value may come from. No formula is used for ordered or grouped rows.
#[derive(Clone, Copy)]
pub enum Significance<'p> {
    /// Nowhere: give the score alone.
    Skip,
    /// A formula, where one holds.
    Formula,
    /// A formula where one holds, and otherwise these permutations.
    Automatic(Permutations<'p>),
    /// These permutations.
    Permutations(Permutations<'p>),
}

impl Default for Significance<'_> {
    fn default() -> Self {
        Self::Automatic(Permutations::default())
    }
}

/// A score, with its p-value if there is one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// The measure's score.
    pub score: f64,
    /// The number of rows.
    pub n: usize,
    /// As [`Test::p_value`].
    pub p_value: Option<f64>,
    /// Where the p-value comes from.
    pub null: Option<Null>,
}

impl Report {
    fn untested(score: f64, n: usize) -> Self {
        Self { score, n, p_value: None, null: None }
    }
}

impl From<Test> for Report {
    fn from(test: Test) -> Self {
        Self { score: test.score, n: test.n, p_value: Some(test.p_value), null: Some(test.null) }
    }
}

impl Significance<'_> {
    /// Whether a formula is tried for rows of this structure.
    pub fn takes_formula(&self, structure: &Structure) -> bool {
        matches!(self, Self::Formula | Self::Automatic(_)) && *structure == Structure::Independent
    }

    fn permutations(&self) -> Option<&Permutations<'_>> {
        match self {
            Self::Automatic(permutations) | Self::Permutations(permutations) => Some(permutations),
            Self::Skip | Self::Formula => None,
        }
    }

    pub(crate) fn formula<M: PairMeasure>(
        &self,
        measure: &M,
        x: Side<'_, M::Summary>,
        y: Side<'_, M::Summary>,
    ) -> Result<Option<Test>, Error> {
        let structure = x.sample.structure_with(y.sample);
        if self.takes_formula(structure) { measure.closed_form_test(x, y) } else { Ok(None) }
    }

    pub(crate) fn joint_formula(
        &self,
        measure: &impl JointMeasure,
        sample: &Sample<'_>,
    ) -> Result<Option<Test>, Error> {
        if self.takes_formula(sample.structure()) {
            measure.closed_form_test(sample)
        } else {
            Ok(None)
        }
    }

    /// Scores and tests two sides, as [`with_sides`](crate::with_sides) gives them.
    ///
    /// # Errors
    ///
    /// Those of [`Permutations::test`].
    pub fn report<M: PairMeasure>(
        &self,
        measure: &M,
        x: Side<'_, M::Summary>,
        y: Side<'_, M::Summary>,
    ) -> Result<Report, Error> {
        Ok(match (self.formula(measure, x, y)?, self.permutations()) {
            (Some(test), _) => test.into(),
            (None, Some(permutations)) => permutations.test_sides(measure, x, y)?.into(),
            (None, None) => Report::untested(measure.compare(x, y)?, x.rows()),
        })
    }

    /// Scores and tests a set of columns.
    ///
    /// # Errors
    ///
    /// Those of [`Permutations::test_joint`].
    pub fn report_joint<M: JointMeasure>(
        &self,
        measure: &M,
        sample: &Sample<'_>,
    ) -> Result<Report, Error> {
        let sample = measure.admit(sample)?;
        Ok(match (self.joint_formula(measure, &sample)?, self.permutations()) {
            (Some(test), _) => test.into(),
            (None, Some(permutations)) => permutations.test_joint(measure, &sample)?.into(),
            (None, None) => Report::untested(measure.evaluate(&sample)?, sample.rows()),
        })
    }
}
