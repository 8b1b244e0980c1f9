//! The questions that front ends ask, and how much work goes into their p-values.

use depmeter_analysis::{Found, Frame, Pairs, Search, Select, Step};
use depmeter_measure::{Error, Permutations, Report, Sample, Significance, Structure, with_sides};
use depmeter_rdc::AdaptiveRdc;

use crate::{Measure, Takes};

/// The work that is done unasked, in rough nanoseconds of one core: for one question, and for the
/// pairs of a table.
const UNASKED_WORK: f64 = 4e9;
const UNASKED_WORK_OF_PAIRS: f64 = 6e10;

/// Permutations that stop early take about this many for the average pair of a real table.
const USUAL_PERMUTATIONS: f64 = 300.0;

/// What is asked of some columns.
#[derive(Clone, Debug)]
pub enum Question<'d> {
    /// Does one side depend on the other?
    Between(Sample<'d>, Sample<'d>),
    /// Do any of these columns depend on any others?
    Among(Sample<'d>),
}

/// What a user asked of p-values.
#[derive(Clone, Copy, Default)]
pub struct Testing<'p> {
    /// So many permutations for every p-value, or with 0 no p-values. `None` takes a formula where
    /// one holds, and otherwise permutes if that is quick or the rows are ordered or grouped.
    pub count: Option<usize>,
    /// The seed and the callback of any permutations.
    pub permutations: Permutations<'p>,
}

impl<'p> Testing<'p> {
    fn significance(self, structure: &Structure, is_quick: bool) -> Significance<'p> {
        match self.count {
            Some(0) => Significance::Skip,
            Some(_) => Significance::Permutations(self.permutations()),
            None if is_quick || *structure != Structure::Independent => {
                Significance::Automatic(self.permutations)
            }
            None => Significance::Formula,
        }
    }

    fn permutations(self) -> Permutations<'p> {
        self.count.map_or(self.permutations, |count| {
            self.permutations.with_count(count).stop_early(false)
        })
    }
}

impl<'d> Question<'d> {
    fn sample(&self) -> &Sample<'d> {
        let (Self::Between(sample, _) | Self::Among(sample)) = self;
        sample
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.sample().rows()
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
        measure.work(self.rows(), self.width()) * scores as f64 <= UNASKED_WORK
    }

    /// Scores the columns and tests their independence.
    ///
    /// # Errors
    ///
    /// Those of the measure and of the permutations.
    ///
    /// ```
    /// use depmeter::{Null, Question, Sample, Testing};
    ///
    /// let question = Question::Among(Sample::from_columns(&[[1.0, 2.0, 3.0], [1.0, 4.0, 9.0]])?);
    /// let report = question.answer(&"spearman".parse()?, Testing::default())?;
    /// assert_eq!((report.score, report.null), (1.0, Some(Null::Exact)));
    /// # Ok::<(), depmeter::Error>(())
    /// ```
    pub fn answer(&self, measure: &Measure, testing: Testing<'_>) -> Result<Report, Error> {
        self.report(
            measure,
            testing.significance(
                self.sample().structure(),
                self.is_quick(measure, testing.permutations.count()),
            ),
        )
    }

    /// As [`answer`](Self::answer), with a given source of the p-value.
    ///
    /// # Errors
    ///
    /// Those of the measure and of the permutations.
    pub fn report(
        &self,
        measure: &Measure,
        significance: Significance<'_>,
    ) -> Result<Report, Error> {
        let pair = measure.pair();
        match self {
            Self::Between(x, y) => with_sides(&pair, x, y, |x, y| significance.report(&pair, x, y)),
            // One side against the other is what the measure knows best.
            Self::Among(both) if both.width() == 2 => {
                Self::Between(both.select(&[0])?, both.select(&[1])?).report(measure, significance)
            }
            Self::Among(sample) => significance.report_joint(&measure.joint(), sample),
        }
    }
}

impl Measure {
    /// The rough time of one score in nanoseconds, from the size and the settings alone.
    pub fn work(&self, rows: usize, columns: usize) -> f64 {
        let values = self.values();
        let setting = |key: &str, default: f64| {
            values.get(key).and_then(serde_json::Value::as_f64).map_or(1.0, |value| value / default)
        };
        let factor = setting("iterations", 50.0)
            * if matches!(self, Self::Rdc(_)) { setting("k", 20.0).powi(2) } else { 1.0 };
        (self.about().work)(rows as f64, columns as f64) * factor + 2000.0
    }

    /// Whether exchanging the sides leaves the score as it is.
    pub fn is_symmetric(&self) -> bool {
        !matches!(self, Self::Ace(_) | Self::Xi(_))
    }

    /// The settings that test `count` pairs of `rows` rows with this measure. Run them with
    /// [`pair`](Self::pair).
    pub fn pairs<'p>(
        &self,
        rows: usize,
        count: u64,
        structure: &Structure,
        testing: Testing<'p>,
    ) -> Pairs<'p> {
        let shares_null = matches!(self, Self::Mwp(_) | Self::Ksp(_));
        let is_quick =
            self.work(rows, 2) * USUAL_PERMUTATIONS * count as f64 <= UNASKED_WORK_OF_PAIRS;
        let is_null_quick = shares_null
            && testing.count.is_none()
            && self.work(rows, 2) * 1e4 <= UNASKED_WORK_OF_PAIRS;
        let shared = is_null_quick.then(|| testing.permutations.with_count(9999));
        Pairs::default().significance(testing.significance(structure, is_quick)).shared_null(shared)
    }

    /// Runs a selection. The adaptive RDC decides which columns add something; any other measure
    /// then picks among those by its score of the enlarged set.
    ///
    /// # Errors
    ///
    /// As [`Select::run`].
    pub fn select<'p>(
        &self,
        select: Select<'p>,
        frame: &Frame<'_>,
        testing: Testing<'p>,
    ) -> Result<Vec<Step>, Error> {
        select.by_score(!matches!(self, Self::Ardc(_))).permutations(testing.permutations()).run(
            &self.pair(),
            &AdaptiveRdc,
            frame,
        )
    }

    /// Runs a search. The adaptive RDC gives the p-values; any other measure ranks the sets.
    ///
    /// # Errors
    ///
    /// As [`Search::run_by`].
    pub fn search<'p>(
        &self,
        search: Search<'p>,
        frame: &Frame<'_>,
        testing: Testing<'p>,
    ) -> Result<Found, Error> {
        let search = search.permutations(testing.permutations());
        match self {
            Self::Ardc(test) => search.run(test, frame),
            _ => search.run_by(&self.joint(), &AdaptiveRdc, frame),
        }
    }
}
