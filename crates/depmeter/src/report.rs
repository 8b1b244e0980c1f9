//! One answer of one measure, as the front ends show it.

use depmeter_measure::{
    Error, JointMeasure, Null, PairMeasure, Permutations, Sample, Test, with_sides,
};

use crate::{Measure, Takes};

/// The work that is done unasked, in rough nanoseconds of one core: for a score that was not named,
/// and for the permutations behind a p-value.
const UNASKED_WORK: f64 = 4e9;

/// What is asked of some columns.
#[derive(Clone, Debug)]
pub enum Question<'d> {
    /// Does one side depend on the other?
    Between(Sample<'d>, Sample<'d>),
    /// Do any of these columns depend on any others?
    Among(Sample<'d>),
}

/// Where a p-value comes from.
#[derive(Clone, Copy)]
pub enum Significance<'p> {
    /// A formula where one holds. Otherwise these permutations, if they take only a few seconds.
    Automatic(Permutations<'p>),
    /// These permutations, however long they take.
    Permutations(Permutations<'p>),
}

/// A score, with its p-value if there is one.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The measure's score.
    pub score: f64,
    /// The number of rows.
    pub n: usize,
    /// Absent where permutations would have been slow and were not asked for.
    pub p_value: Option<f64>,
    /// Where the p-value comes from.
    pub null: Option<Null>,
}

impl From<Test> for Report {
    fn from(test: Test) -> Self {
        Self { score: test.score, n: test.n, p_value: Some(test.p_value), null: Some(test.null) }
    }
}

impl Question<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        let (Self::Between(sample, _) | Self::Among(sample)) = self;
        sample.rows()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        match self {
            Self::Between(x, y) => x.width() + y.width(),
            Self::Among(sample) => sample.width(),
        }
    }

    /// Whether the measure is defined for this number of columns.
    pub fn suits(&self, measure: &Measure) -> bool {
        match measure.about().takes {
            Takes::Columns => self.width() == 2,
            Takes::Groups => self.width() == 2 || matches!(self, Self::Between(..)),
            Takes::Set | Takes::Any => true,
        }
    }

    /// Whether this many scores take only a few seconds.
    pub fn is_quick(&self, measure: &Measure, scores: usize) -> bool {
        self.work(measure) * scores as f64 <= UNASKED_WORK
    }

    /// The rough time of one score in nanoseconds, from the size alone.
    pub fn work(&self, measure: &Measure) -> f64 {
        (measure.about().work)(self.rows() as f64, self.width() as f64) + 2000.0
    }

    /// Scores the columns and tests their independence.
    ///
    /// # Errors
    ///
    /// Those of [`PairMeasure::score`] or [`JointMeasure::score`], and of the [`Permutations`].
    ///
    /// ```
    /// use depmeter::{Null, Permutations, Question, Sample, Significance};
    ///
    /// let question = Question::Among(Sample::from_columns(&[[1.0, 2.0, 3.0], [1.0, 4.0, 9.0]])?);
    /// let report = question.answer(&"spearman".parse()?, Significance::Automatic(Permutations::default()))?;
    /// assert_eq!((report.score, report.null), (1.0, Some(Null::Exact)));
    /// # Ok::<(), depmeter::Error>(())
    /// ```
    pub fn answer(
        &self,
        measure: &Measure,
        significance: Significance<'_>,
    ) -> Result<Report, Error> {
        let permutations = match significance {
            Significance::Permutations(permutations) => permutations,
            Significance::Automatic(permutations) => match self.closed_form_test(measure)? {
                Some(test) => return Ok(test.into()),
                None if self.is_quick(measure, permutations.count()) => permutations,
                None => {
                    return Ok(Report {
                        score: self.score(measure)?,
                        n: self.rows(),
                        p_value: None,
                        null: None,
                    });
                }
            },
        };
        let test = match self {
            Self::Between(x, y) => permutations.test(&measure.pair(), x, y),
            Self::Among(sample) => permutations.test_joint(&measure.joint(), sample),
        };
        test.map(Report::from)
    }

    /// The score alone.
    ///
    /// # Errors
    ///
    /// Those of [`PairMeasure::score`] or [`JointMeasure::score`].
    pub fn score(&self, measure: &Measure) -> Result<f64, Error> {
        match self {
            Self::Between(x, y) => measure.pair().score(x, y),
            Self::Among(sample) => measure.joint().score(sample),
        }
    }

    fn closed_form_test(&self, measure: &Measure) -> Result<Option<Test>, Error> {
        let (pair, joint) = (measure.pair(), measure.joint());
        match self {
            Self::Between(x, y) => with_sides(&pair, x, y, |x, y| pair.closed_form_test(x, y)),
            Self::Among(sample) => joint.closed_form_test(&joint.admit(sample)?),
        }
    }
}
