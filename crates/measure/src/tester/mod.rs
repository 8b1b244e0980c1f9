//! From a query about a frame to its answer.

mod frame_tile;
mod related;
mod shared_given;
mod steps;
mod verdict;

use std::ops::Range;

use depmeter_inference::{self as inference, Prepared, RobustTest};

use crate::permutation::SimulatedNull;
use crate::{
    Error, Frame, PairMeasure, Report, SIGNIFICANT, Sample, Scorer, Shortcuts, Side, Sign,
    Significance, Test, Weighting, with_sides,
};
pub use frame_tile::{Covered, FrameTile};
use related::PreparedColumns;
use shared_given::SharedGiven;
use steps::steps_of_climbers;
pub use steps::{climbs, innovations};

/// The work that is done unasked, in rough nanoseconds of one core: for one query, and for the
/// pairs of a table.
const UNASKED_WORK: f64 = 4e9;
const UNASKED_WORK_OF_PAIRS: f64 = 6e10;

/// What a score costs however few its rows.
const LEAST_WORK: f64 = 2000.0;

/// Permutations that stop early take about this many for the average pair of a real table.
const USUAL_PERMUTATIONS: f64 = 300.0;

/// A null that all pairs share can be ten times as fine as one pair's own.
const SHARED_PERMUTATIONS: usize = 9999;

/// An interaction whose p-value is already above this will be no discovery, so its further tests are not
/// worth the time.
const WORTH_TESTING: f64 = 0.2;

/// The prepared series of a table with `LONG_ROWS` rows are kept, up to `KEPT_CELLS` cells.
const LONG_ROWS: usize = 200_000;
const KEPT_CELLS: usize = 100_000_000;

/// The rough time of this number of scores, in nanoseconds.
pub fn work(measure: &impl PairMeasure, rows: usize, columns: usize, scores: f64) -> f64 {
    (measure.work(rows as f64, columns as f64) + LEAST_WORK) * scores
}

/// Whether this number of scores take only a few seconds.
fn is_quick(measure: &impl PairMeasure, rows: usize, columns: usize, scores: usize) -> bool {
    work(measure, rows, columns, scores as f64) <= UNASKED_WORK
}

/// What is asked of some columns of a frame, each given by its index. It is answered on the rows
/// that are complete in all of them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Query<'q> {
    /// Does one side depend on the other?
    Between {
        /// The columns of one side.
        x: &'q [usize],
        /// Those of the other.
        y: &'q [usize],
    },
    /// Do any of these columns depend on any others?
    Among(&'q [usize]),
    /// Is anything left between x and y once the given columns are accounted for?
    Given {
        /// One column.
        x: usize,
        /// The other.
        y: usize,
        /// The columns that are accounted for.
        given: &'q [usize],
    },
    /// Does each column depend on all the others together, beyond what fewer of them tell?
    Interaction(&'q [usize]),
    /// The same for only some of the columns.
    InteractionOn {
        /// All columns, three or more.
        columns: &'q [usize],
        /// The places among them of those that the others must explain.
        responses: &'q [usize],
    },
}

/// Answers queries about one frame with one measure. It keeps what the measure learns of each
/// column, and threads can share it.
///
/// ```
/// use depmeter_measure::{Frame, Null, Query, Series, Significance, Tester};
///
/// let frame = Frame::new([
///     Series::floats("x", &[1.0, 2.0, f64::NAN, 4.0])?,
///     Series::floats("y", &[1.0, 4.0, 9.0, 16.0])?,
/// ])?;
/// let tester = Tester::new(&depmeter_compare::Spearman, &frame, Significance::default())?;
/// let report = tester.answer(Query::Between { x: &[0], y: &[1] })?;
/// assert_eq!((report.score, report.n, report.null), (1.0, 3, Some(Null::Exact)));
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
pub struct Tester<'t, M: PairMeasure> {
    measure: &'t M,
    frame: &'t Frame<'t>,
    significance: Significance<'t>,
    scorer: Scorer<'t, M>,
    shared_null: Option<SimulatedNull>,
    prepared: PreparedColumns,
    given: Option<SharedGiven>,
}

impl<'t, M: PairMeasure> Tester<'t, M> {
    /// A tester whose p-values come from where `significance` allows.
    ///
    /// # Errors
    ///
    /// If a setting of the measure is outside its range.
    pub fn new(
        measure: &'t M,
        frame: &'t Frame<'t>,
        significance: Significance<'t>,
    ) -> Result<Self, Error> {
        let scorer = measure.bind(frame.filled())?;
        if let Significance::Permutations(_) = significance {
            frame.filled().require_no_weights("a test by permutations")?;
        }
        let prepared = PreparedColumns::new(frame);
        Ok(Self { measure, frame, significance, scorer, shared_null: None, prepared, given: None })
    }

    /// Prepares for this number of pairs of single columns. What is affordable is then judged for all of
    /// them together, and those that can share one null do.
    ///
    /// # Errors
    ///
    /// If the count of permutations is out of range, or on cancellation.
    pub fn for_pairs(mut self, pairs: u64) -> Result<Self, Error> {
        let (rows, structure) = (self.frame.rows(), self.frame.structure());
        let is_quick = |scores: f64| work(self.measure, rows, 2, scores) <= UNASKED_WORK_OF_PAIRS;
        if let Significance::Affordable(permutations) = self.significance
            && self.measure.abilities().shares_null
            && structure.are_plain()
            && is_quick(SHARED_PERMUTATIONS as f64)
        {
            let null = permutations.with_count(SHARED_PERMUTATIONS).simulate(self.measure, rows);
            self.shared_null = Error::split(null)?.ok();
        }
        self.significance = self.significance.settled(is_quick(USUAL_PERMUTATIONS * pairs as f64));
        Ok(self)
    }

    /// Fits these given columns once, for all queries that have just them. If that fails, each query
    /// tries for itself and gives the reason.
    #[must_use]
    pub fn for_given(mut self, columns: &[usize]) -> Self {
        let conditional = self.measure.abilities().given;
        self.given = conditional.and_then(|own| SharedGiven::new(own, self.frame, columns).ok());
        self
    }

    /// Frees what the measure has learnt of the columns.
    pub fn forget_columns(&mut self) {
        self.scorer.forget();
        self.given.iter_mut().for_each(SharedGiven::forget);
        // A prepared series is small beside a long column, and slow to make.
        if self.frame.rows() * self.frame.series().len() > KEPT_CELLS
            || self.frame.rows() < LONG_ROWS
        {
            self.prepared = PreparedColumns::new(self.frame);
        }
    }

    /// Scores and tests some columns.
    ///
    /// # Errors
    ///
    /// If an index is out of range or no row is complete; if the measure does not take such a query
    /// or is not defined for these columns; or on cancellation.
    pub fn answer(&self, query: Query<'_>) -> Result<Report, Error> {
        match query {
            Query::Between { x: &[x], y: &[y] } | Query::Among(&[x, y]) => self.pair(x, y),
            Query::Between { x, y } => self.between(x, y),
            Query::Among(columns) => self.among(columns),
            Query::Given { x, y, given: [] } => self.pair(x, y),
            Query::Given { x, y, given } => self.remaining(x, y, given),
            Query::Interaction(&[x, y]) => self.pair(x, y),
            Query::Interaction(columns) => {
                self.interaction(columns, &Vec::from_iter(0..columns.len()))
            }
            Query::InteractionOn { columns, responses } => self.interaction(columns, responses),
        }
    }

    /// The measure's [tile](crate::Shortcuts::tile) of these columns, if it has one and p-values come from formulas.
    ///
    /// # Panics
    ///
    /// If an index is out of range.
    pub fn tile(&self, columns: Range<usize>) -> Option<FrameTile<'t>> {
        FrameTile::new(self.shortcuts()?, self.frame, columns)
    }

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        self.measure.abilities().shortcuts.filter(|_| self.significance.takes_formula())
    }

    fn significance(&self, rows: usize, columns: usize) -> Significance<'t> {
        let count = self.significance.permutations().map_or(0, |permutations| permutations.count());
        let is_quick = is_quick(self.measure, rows, columns, count);
        self.significance.settled(is_quick)
    }

    /// Whether the plain test fails for two sides. Each pair is judged for itself.
    fn is_autocorrelated(&self, x: &[usize], y: &[usize]) -> bool {
        let autocorrelation = |side: &[usize]| {
            let all = side.iter().filter_map(|&column| self.frame.series().get(column));
            all.map(|series| series.autocorrelation()).max().unwrap_or_default()
        };
        !self.frame.structure().are_independent() && autocorrelation(x).matters(autocorrelation(y))
    }

    fn is_weighted(&self) -> bool {
        self.frame.filled().weights().kind().is_some()
    }

    fn any_are_autocorrelated(&self, columns: &[usize]) -> bool {
        (1..columns.len()).any(|end| self.is_autocorrelated(&columns[..end], &columns[end..=end]))
    }

    /// Some columns on their complete rows. Those count as independent unless the sides are autocorrelated, and lose
    /// any parts of their structure that the `tested` columns define.
    fn sample(
        &self,
        tested: &[usize],
        given: &[usize],
        is_autocorrelated: bool,
    ) -> Result<Sample<'t>, Error> {
        let sample = self.frame.complete(&[tested, given].concat())?;
        if !is_autocorrelated {
            return Ok(sample.unrelated());
        }
        let follows = tested.iter().map(|&column| self.frame.series()[column].autocorrelation());
        let rows = sample.structure().without_defined(follows);
        sample.structured(rows)
    }

    /// The test of two columns whose rows are not plain, and which `both` holds.
    fn related_pair(&self, indices: [usize; 2], both: &Sample<'_>) -> Result<Report, Error> {
        let test = |x: Side<'_, _>, y: Side<'_, _>| {
            if matches!(self.significance, Significance::Skip) {
                return self.sides(x, y, None);
            }
            self.prepared.with_test(self.frame, indices, both, |robust, prepared| {
                let report = self.sides(x, y, Some(robust))?;
                let is_held_back =
                    robust.p_value <= SIGNIFICANT && report.p_value > Some(robust.p_value);
                match is_held_back.then(|| self.of_innovations(prepared)).flatten() {
                    Some(within) => Ok(report.or_within(within, robust)),
                    None => Ok(report),
                }
            })
        };
        if both.rows() == self.frame.rows() {
            return self.scorer.with_columns(indices[0], indices[1], test);
        }
        let [x, y] = both.split_at(1)?;
        with_sides(self.measure, &x, &y, test)
    }

    /// The measure's own test of what the groups and the past leave of two columns. Large differences between the
    /// groups hide a link within them from its test of the columns themselves.
    fn of_innovations(&self, [x, y]: [&Prepared; 2]) -> Option<Test> {
        if self.is_weighted() || !self.significance.takes_formula() {
            return None;
        }
        let [x, y] = [x.first_innovations()?, y.first_innovations()?];
        with_sides(self.measure, x, y, |x, y| self.measure.closed_form_test(x, y)).ok()?
    }

    fn pair(&self, x: usize, y: usize) -> Result<Report, Error> {
        let keep = self.frame.complete_rows(&[x, y])?;
        let is_autocorrelated = self.is_autocorrelated(&[x], &[y]);
        if is_autocorrelated || self.frame.filled().weights().kind() == Some(Weighting::Sampling) {
            return self.related_pair([x, y], &self.sample(&[x, y], &[], is_autocorrelated)?);
        }
        if !self.frame.structure().are_independent() && !self.significance.takes_formula() {
            return self.between(&[x], &[y]);
        }
        let Some(keep) = keep else {
            return self.scorer.with_columns(x, y, |x, y| match &self.shared_null {
                Some(null) if is_untied(x) && is_untied(y) => {
                    Ok(null.test(self.measure, x, y)?.into())
                }
                _ => self.sides(x, y, None),
            });
        };
        let filled = self.frame.filled();
        if let Some(shortcuts) = self.shortcuts()
            && !self.is_weighted()
            && let Some(test) = shortcuts.test_kept_rows(filled.column(x), filled.column(y), &keep)
        {
            return Ok(test.into());
        }
        self.between(&[x], &[y])
    }

    fn between(&self, x: &[usize], y: &[usize]) -> Result<Report, Error> {
        let [x, y] =
            self.sample(&[x, y].concat(), &[], self.is_autocorrelated(x, y))?.split_at(x.len())?;
        with_sides(self.measure, &x, &y, |x, y| {
            self.sides(x, y, inference::of_samples(x.sample, Some(y.sample)))
        })
    }

    fn sides(
        &self,
        x: Side<'_, M::Summary>,
        y: Side<'_, M::Summary>,
        robust: Option<RobustTest>,
    ) -> Result<Report, Error> {
        let significance = self.significance(x.rows(), x.sample.width() + y.sample.width());
        let test = significance.test_sides(self.measure, x, y, robust)?;
        test.map_or_else(|| self.measure.describe(x, y), |test| Ok(test.into()))
    }

    /// Rearranging the rows would cut a column's links with the given ones too, so only a formula
    /// can test this.
    fn remaining(&self, x: usize, y: usize, columns: &[usize]) -> Result<Report, Error> {
        if let Significance::Permutations(_) = self.significance {
            return Err(Error::undefined(
                "rearranging the rows cannot test a link given other columns",
            ));
        }
        let all = self.sample(&[x, y], columns, self.is_autocorrelated(&[x], &[y]))?;
        let conditional = self.measure.abilities().given.ok_or(Error::NoGiven)?;
        let [pair, given] = all.split_at(2)?;
        let test = match &self.given {
            Some(shared) if shared.columns() == columns => {
                shared.test(conditional, [x, y], &pair, &given)
            }
            _ => conditional.test_pair(&pair, &given),
        };
        let test = match test {
            Err(error @ Error::Determined { .. }) => {
                let [pair, given] = steps_of_climbers(&all).ok_or(error)?.split_at(2)?;
                conditional.test_pair(&pair, &given)?
            }
            test => test?,
        };
        Ok(if matches!(self.significance, Significance::Skip) {
            test.untested()
        } else {
            test.into()
        })
    }

    fn among(&self, columns: &[usize]) -> Result<Report, Error> {
        let set = self.sample(columns, &[], self.any_are_autocorrelated(columns))?;
        set.require_several_columns()?.require_no_weights("a set of columns")?;
        let measure = self.measure.abilities().sets.ok_or(Error::not_a_pair(set.width()))?;
        let test = self.significance(set.rows(), set.width()).test_set(measure, &set)?;
        let Some(test) = test else { return measure.describe(&set) };
        Ok(test.allowing(inference::of_samples(&set, None), Sign::of(measure.is_signed())).into())
    }

    /// The weakest of the tests of one of the `responses` against the other columns.
    fn interaction(&self, columns: &[usize], responses: &[usize]) -> Result<Report, Error> {
        let test = self.measure.abilities().interactions.ok_or(Error::NoGiven)?;
        let set = self.sample(columns, &[], self.any_are_autocorrelated(columns))?;
        set.require_no_weights("an interaction")?;
        let width = set.require_several_columns()?.width();
        Error::check_range("the number of responses", 1..=width, responses.len())?;
        let split = |set: &Sample<'t>, own: usize| {
            let others: Vec<usize> = (0..width).filter(|&other| other != own).collect();
            Ok::<_, Error>([set.select(&others)?, set.select(&[own])?])
        };
        let mut weakest = Test::new(f64::INFINITY, 0.0, set.rows(), crate::Null::Formula);
        let weaken = |weakest: &mut Test, test: Test| {
            weakest.score = weakest.score.min(test.score);
            if test.p_value >= weakest.p_value {
                (weakest.p_value, weakest.null) = (test.p_value, test.null);
            }
        };
        let plain = set.unrelated();
        for &own in responses {
            let [others, own] = split(&plain, own)?;
            weaken(&mut weakest, test.interaction(&others, &own)?.test);
            if weakest.p_value > WORTH_TESTING {
                break;
            }
        }
        if matches!(self.significance, Significance::Skip) {
            return Ok(weakest.untested());
        }
        for &own in responses {
            if weakest.p_value > WORTH_TESTING || set.structure().are_independent() {
                break;
            }
            let [others, own] = split(&set, own)?;
            let gain = |others: &Sample<'_>, own: &Sample<'_>| test.interaction(others, own);
            let related = self.significance.test_gain(weakest, &others, &own, gain)?;
            weaken(&mut weakest, related);
        }
        Ok(weakest.into())
    }
}

fn is_untied<Summary>(side: Side<'_, Summary>) -> bool {
    !side.sample.column(0).is_categorical() && !side.ranking().has_ties()
}
