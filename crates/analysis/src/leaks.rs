//! The columns that tell a target so well that they may have been recorded after it.

use depmeter_measure::{Error, Frame, PairMeasure, Query, Report, Series, Significance, Tester};
use depmeter_regress::nuisance::Strata;
use rayon::prelude::*;

use crate::Redundancy;

/// A column gives the target away if it explains `LEAST_SHARE` of it, and what is left, times the chance that two rows
/// differ in the target, is at most `LEFT_OVER`. For classes that is about 98 rows of 100 right, and for numbers a
/// score of 0.98.
const LEAST_SHARE: f64 = 0.5;
const LEFT_OVER: f64 = 0.04;

/// Any two series that climb explain each other. Numbers give others away only if their steps agree this well too.
const SAME_STEPS: f64 = 0.9;

/// Honest gaps seldom explain this share of a target.
const GAPS_SHARE: f64 = 0.2;

/// A target of numbers has classes if it has no more values than this.
const MAX_CLASSES: usize = 10;

/// A class is strikingly constant if `LEAST_RATE` of the other rows differ from its value, and at that rate it would
/// have `EXPECTED_ROWS` such rows itself.
const LEAST_RATE: f64 = 0.05;
const EXPECTED_ROWS: f64 = 20.0;

/// A smaller class is often constant by chance, and is not counted.
const LEAST_CLASS: f64 = 8.0;

/// The level of the test that each sign must pass, for all columns together.
const LEVEL: f64 = 0.01;

/// A column that may be a leak.
///
/// ```
/// use depmeter_analysis::{Frame, Leak, LeakSign, Series};
/// use depmeter_rdc::AdaptiveRdc;
///
/// let column = |name, value: fn(u32) -> u32| Series::floats(name, Vec::from_iter((0..900).map(value).map(f64::from)));
/// let left = column("left", |row| u32::from(row % 3 == 0))?;
/// let refund = column("refund", |row| if row % 9 == 0 { row } else { 0 })?;
/// let leaks = Leak::find(&AdaptiveRdc, &Frame::new([left, refund])?, 0)?;
/// assert_eq!((leaks[0].column, leaks[0].sign), (1, LeakSign::ConstantIn { class: 0.0 }));
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leak {
    /// Its index.
    pub column: usize,
    /// What makes it suspect.
    pub sign: LeakSign,
}

/// What makes a column suspect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LeakSign {
    /// It all but gives the target away.
    Values,
    /// Its gaps tell the target.
    Gaps,
    /// It has one value throughout exactly one class of the target.
    ConstantIn {
        /// The target's value or code there.
        class: f64,
    },
    /// It predicts a column that has one of the other signs.
    StandsIn {
        /// The index of that column.
        leak: usize,
    },
}

impl Leak {
    /// Those for the target with this index. The stand-ins come last.
    ///
    /// # Errors
    ///
    /// If the index is out of range, or the target has no value.
    pub fn find(
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        target: usize,
    ) -> Result<Vec<Self>, Error> {
        let frame = &frame.where_complete(&[target])?;
        let search = Search::new(measure, frame, target);
        let columns = (0..frame.series().len()).into_par_iter().filter(|&column| column != target);
        let leak =
            |column: usize| Some(Self { column, sign: search.sign(&frame.series()[column])? });
        let mut leaks: Vec<Self> = columns.filter_map(leak).collect();
        leaks.extend(Self::stand_ins(measure, frame, target, &leaks)?);
        Ok(leaks)
    }

    /// The other columns that predict one of some leaks, or its gaps if it is those that tell.
    fn stand_ins(
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        target: usize,
        leaks: &[Self],
    ) -> Result<Vec<Self>, Error> {
        let (all, mut found) = (frame.series(), Vec::new());
        let is_leak = |column: usize| leaks.iter().any(|leak| leak.column == column);
        let mut open =
            Vec::from_iter((0..all.len()).filter(|&column| column != target && !is_leak(column)));
        for &Self { column: leak, sign } in leaks {
            if open.is_empty() {
                break;
            }
            let telling = all[leak]
                .gaps()
                .filter(|_| sign == LeakSign::Gaps)
                .unwrap_or_else(|| all[leak].clone());
            let beside =
                Frame::new(open.iter().map(|&column| all[column].clone()).chain([telling]))?;
            let beside = beside.structured(frame.structure().clone())?;
            let places = Redundancy::default().stand_ins(measure, &beside, open.len())?;
            let columns = Vec::from_iter(places.into_iter().map(|place| open[place]));
            open.retain(|column| !columns.contains(column));
            found.extend(
                columns
                    .into_iter()
                    .map(|column| Self { column, sign: LeakSign::StandsIn { leak } }),
            );
        }
        Ok(found)
    }
}

struct Search<'s, M> {
    measure: &'s M,
    frame: &'s Frame<'s>,
    target: &'s Series<'s>,
    classes: Option<Strata>,
    /// The share of the target that gives it away.
    telling_share: f64,
}

/// What a column holds in one class of the target.
#[derive(Clone, Copy, Default)]
struct InClass {
    first_row: usize,
    value: Option<f64>,
    varies: bool,
}

impl<'s, M: PairMeasure> Search<'s, M> {
    fn new(measure: &'s M, frame: &'s Frame<'s>, target: usize) -> Self {
        let target = &frame.series()[target];
        let (ranking, weights) = (target.column().ranking(), frame.filled().weights());
        let mut diversity = 1.0;
        for value in ranking.groups() {
            diversity -= (weights.sum(&ranking.order()[value]) / weights.total()).powi(2);
        }
        let has_classes = target.is_categorical() || ranking.distinct() <= MAX_CLASSES;
        Self {
            measure,
            frame,
            target,
            classes: has_classes.then(|| Strata::new(weights, [ranking])),
            telling_share: (1.0 - LEFT_OVER / diversity).max(LEAST_SHARE),
        }
    }

    fn sign(&self, series: &Series<'_>) -> Option<LeakSign> {
        let class = self.constant_class(series);
        if let Some(gaps) = series.gaps() {
            let is_suspect = class.is_some_and(|class| class.value.is_none())
                || self.constant_class(&gaps).is_some()
                || self.share(&gaps) >= Some(GAPS_SHARE);
            if is_suspect && self.sure_link(&gaps).is_some() {
                return Some(LeakSign::Gaps);
            }
        }
        if self.share(series) >= Some(self.telling_share) {
            let beyond = self.sure_link(series)?.detail.beyond.filter(|_| self.classes.is_none());
            return beyond.is_none_or(|beyond| beyond >= SAME_STEPS).then_some(LeakSign::Values);
        }
        let class = self.target.number(class?.first_row)?;
        self.sure_link(series).map(|_| LeakSign::ConstantIn { class })
    }

    fn pair(&self, series: &Series<'s>) -> Option<Frame<'s>> {
        Frame::new([series.clone(), self.target.clone()]).ok()
    }

    /// The share of the target that a column explains.
    fn share(&self, series: &Series<'_>) -> Option<f64> {
        let pair = self.pair(series)?;
        let tester = Tester::new(self.measure, &pair, Significance::Skip).ok()?;
        tester.answer(Query::Among(&[0, 1])).ok()?.detail.x_predicts_y
    }

    /// Its link with the target, if that passes the test which allows for the rows.
    fn sure_link(&self, series: &Series<'_>) -> Option<Report> {
        let pair = self.pair(series)?.structured(self.frame.structure().clone()).ok()?;
        let tester = Tester::new(self.measure, &pair, Significance::Formula).ok()?;
        let report = tester.answer(Query::Among(&[0, 1])).ok()?;
        (report.p_value? * self.frame.series().len() as f64 <= LEVEL).then_some(report)
    }

    /// The one class in which a column has a single value or none, if that is striking.
    fn constant_class(&self, series: &Series<'_>) -> Option<InClass> {
        let Strata { codes, sizes, weights, .. } = self.classes.as_ref()?;
        let mut all = vec![InClass::default(); sizes.len()];
        let mut still_constant = sizes.len();
        for (row, &code) in codes.iter().enumerate() {
            let (own, value) = (&mut all[code as usize], series.number(row));
            if own.value.is_none() {
                (own.first_row, own.value) = (row, value);
            } else if !own.varies && value.is_some() && !series.is_same(row, own.first_row) {
                own.varies = true;
                still_constant -= 1;
            }
            if still_constant == 0 {
                return None;
            }
        }
        let mut constant =
            (0..sizes.len()).filter(|&code| !all[code].varies && sizes[code] >= LEAST_CLASS);
        let code = constant.next().filter(|_| constant.next().is_none())?;

        let (mut agreeing, mut differing) = (0.0, 0.0);
        for (row, &own) in codes.iter().enumerate() {
            if !series.is_same(row, all[code].first_row) {
                differing += if series.has(row) { weights.of(row) } else { 0.0 };
            } else if own as usize == code {
                agreeing += weights.of(row);
            }
        }
        let rate = differing / (weights.total() - sizes[code]);
        (rate >= LEAST_RATE && rate * agreeing >= EXPECTED_ROWS).then_some(all[code])
    }
}
