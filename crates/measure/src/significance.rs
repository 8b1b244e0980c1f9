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

    /// Scores and tests two sides, as [`with_sides`](crate::with_sides) gives them.
    ///
    /// # Errors
    ///
    /// Those of [`Permutations::test`].
    pub fn report<M: PairMeasure + ?Sized>(
        &self,
        measure: &M,
        x: Side<'_, M::Summary>,
        y: Side<'_, M::Summary>,
    ) -> Result<Report, Error> {
        let structure = x.sample.structure_with(y.sample);
        match (
            self.takes_formula(structure)
                .then(|| measure.closed_form_test(x, y))
                .transpose()?
                .flatten(),
            self,
        ) {
            (Some(test), _) => Ok(test.into()),
            (None, Self::Automatic(permutations) | Self::Permutations(permutations)) => {
                permutations.test_sides(measure, x, y).map(Report::from)
            }
            (None, _) => {
                Ok(Report { score: measure.compare(x, y)?, n: x.rows(), p_value: None, null: None })
            }
        }
    }

    /// Scores and tests a set of columns.
    ///
    /// # Errors
    ///
    /// Those of [`Permutations::test_joint`].
    pub fn report_joint<M: JointMeasure + ?Sized>(
        &self,
        measure: &M,
        sample: &Sample<'_>,
    ) -> Result<Report, Error> {
        let sample = measure.admit(sample)?;
        match (
            self.takes_formula(sample.structure())
                .then(|| measure.closed_form_test(&sample))
                .transpose()?
                .flatten(),
            self,
        ) {
            (Some(test), _) => Ok(test.into()),
            (None, Self::Automatic(permutations) | Self::Permutations(permutations)) => {
                permutations.test_joint(measure, &sample).map(Report::from)
            }
            (None, _) => Ok(Report {
                score: measure.evaluate(&sample)?,
                n: sample.rows(),
                p_value: None,
                null: None,
            }),
        }
    }
}
