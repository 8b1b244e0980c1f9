//! The columns that others predict, and that can therefore go.

use std::collections::BTreeSet;

use depmeter_measure::{
    Error, Frame, PairMeasure, Progress, Query, Series, Shape, Significance, Tester,
};
use depmeter_regress::nuisance::{own_values, standard};
use depmeter_regress::vectors::{dot, narrow};
use rayon::prelude::*;

use crate::{Pair, Pairs};

/// Among many columns on few rows, some reach any score by chance. Only the discoveries at this rate count.
const RATE: f64 = 0.05;

/// From this score on, one column is a function of the other, however the rows relate.
const EXACT: f64 = 0.995;

/// Unrelated series can score high, so any weaker link in related rows must pass their test at this level.
const RELATED_LEVEL: f64 = 0.01;

/// Finds the columns that a kept one predicts.
///
/// The score of a prediction is the root of the share of a column that the other explains. A row in which the other
/// has a gap counts as unexplained. So x predicts x², but x² does not predict x.
///
/// ```
/// use depmeter_analysis::{Frame, Redundancy, Series};
/// use depmeter_rdc::AdaptiveRdc;
///
/// let column = |name, shape: fn(f64) -> f64| {
///     Series::floats(name, Vec::from_iter((-100..=100).map(f64::from).map(shape)))
/// };
/// let frame = Frame::new([column("square", |x| x * x)?, column("x", |x| x)?])?;
/// let found = Redundancy::default().run(&AdaptiveRdc, &frame)?;
/// assert_eq!((found.len(), found[0].column, found[0].by), (1, 0, 1));
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Redundancy<'p> {
    at: f64,
    target: Option<usize>,
    locating: &'p [usize],
    progress: Option<Progress<'p>>,
}

/// A column that another predicts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predicted {
    /// Its index.
    pub column: usize,
    /// That of the column which predicts it.
    pub by: usize,
    /// The root of the share that is explained.
    pub score: f64,
    /// The shape of their link.
    pub shape: Option<Shape>,
    /// Whether it predicts the other in turn.
    pub is_mutual: bool,
}

impl Default for Redundancy<'_> {
    fn default() -> Self {
        Self { at: Self::USUAL_SCORE, target: None, locating: &[], progress: None }
    }
}

impl<'p> Redundancy<'p> {
    /// The default of [`at`](Self::at).
    pub const USUAL_SCORE: f64 = 0.9;

    /// Sets the least score of a prediction, in (0, 1].
    #[must_use]
    pub fn at(self, at: f64) -> Self {
        Self { at, ..self }
    }

    /// Of columns that predict each other, keeps the one that tells this column best. The target itself neither goes nor
    /// makes another go.
    #[must_use]
    pub fn target(self, target: Option<usize>) -> Self {
        Self { target, ..self }
    }

    /// Says that these columns date the rows or name their groups. A date follows any slow series, and tells nothing of a
    /// new day. So a link with one of them counts only if it is exact, as that of a town with its county is.
    #[must_use]
    pub fn locating(self, locating: &'p [usize]) -> Self {
        Self { locating, ..self }
    }

    /// Sets a callback that follows the work and can cancel it.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Each column that can go, with the kept column that predicts it best. The highest scores come first.
    ///
    /// # Errors
    ///
    /// If the least score is out of range, or those of [`Pairs::run`].
    pub fn run(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
    ) -> Result<Vec<Predicted>, Error> {
        let mut all = self.predictions(measure, frame, None)?;
        all.retain(|one| Some(one.column) != self.target && Some(one.by) != self.target);
        let ranks = self.preferences(measure, frame, &all)?;
        let is_kept = kept(&all, &ranks);
        all.retain(|one| is_kept[one.by] && !is_kept[one.column]);
        all.sort_by(|a, b| {
            (b.score.total_cmp(&a.score))
                .then(ranks[a.by].cmp(&ranks[b.by]))
                .then(ranks[a.column].cmp(&ranks[b.column]))
        });
        let mut is_listed = vec![false; ranks.len()];
        all.retain(|one| !std::mem::replace(&mut is_listed[one.column], true));
        Ok(all)
    }

    /// The columns that predict this one and so could take its place, the best first. The target is none of them.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn stand_ins(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        column: usize,
    ) -> Result<Vec<usize>, Error> {
        let mut all = self.predictions(measure, frame, Some(column))?;
        all.retain(|one| one.column == column && Some(one.by) != self.target);
        let name = |one: &Predicted| frame.series()[one.by].name();
        all.sort_by(|a, b| b.score.total_cmp(&a.score).then(name(a).cmp(name(b))));
        Ok(all.iter().map(|one| one.by).collect())
    }

    /// Those within all pairs, or within the pairs of one column.
    fn predictions(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        only: Option<usize>,
    ) -> Result<Vec<Predicted>, Error> {
        Error::check_rate("the score at which a column is redundant", self.at)?;
        let mut search = Pairs::default()
            .target(only)
            .fdr(Some(RATE))
            .at_least(self.at)
            .significance(Significance::Formula);
        if let Some(progress) = self.progress {
            search = search.progress(progress);
        }
        let pairs = search.run(measure, &frame.unrelated())?.pairs;
        let tester = Tester::new(measure, frame, Significance::Formula)?;
        let of_pair = |pair: &Pair| self.within_pair(&tester, frame, pair);
        Ok(pairs.par_iter().map(of_pair).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// None, one or both of the directions of a pair.
    fn within_pair(
        &self,
        tester: &Tester<'_, impl PairMeasure>,
        frame: &Frame<'_>,
        pair: &Pair,
    ) -> Result<Vec<Predicted>, Error> {
        let ends = [pair.x, pair.y];
        let must_be_exact = ends.iter().any(|end| self.locating.contains(end))
            || !frame.structure().are_independent()
                && !Error::split(tester.answer(Query::Among(&ends)))?
                    .is_ok_and(|report| report.p_value <= Some(RELATED_LEVEL));
        let least = if must_be_exact { self.at.max(EXACT) } else { self.at };
        let mut found = Vec::new();
        for (by, column, share) in
            [(pair.x, pair.y, pair.detail.x_predicts_y), (pair.y, pair.x, pair.detail.y_predicts_x)]
        {
            let covered = pair.n as f64 / frame.count_complete(&[column])? as f64;
            let score = (covered * share.unwrap_or(pair.strength().powi(2))).sqrt();
            if score >= least {
                let shape = pair.detail.shape;
                found.push(Predicted { column, by, score, shape, is_mutual: false });
            }
        }
        if let [first, second] = &mut found[..] {
            (first.is_mutual, second.is_mutual) = (true, true);
        }
        Ok(found)
    }

    /// For each column that is in a prediction, its place from the one most worth keeping.
    fn preferences(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        all: &[Predicted],
    ) -> Result<Vec<usize>, Error> {
        let tester = Tester::new(measure, frame, Significance::Skip)?;
        let mut explained = vec![0; frame.series().len()];
        for one in all {
            explained[one.by] += (1000.0 * one.score.powi(2)).round() as u64;
        }
        let merit = |column: usize| {
            let mut merit = Merit::new(&frame.series()[column], column, explained[column])?;
            if let Some(target) = self.target
                && let Ok(report) = Error::split(tester.answer(Query::Among(&[column, target])))?
            {
                let share = report.detail.x_predicts_y.unwrap_or(report.score.powi(2));
                merit.told = share * report.n as f64;
            }
            Ok(merit)
        };
        let columns = BTreeSet::from_iter(all.iter().flat_map(|one| [one.column, one.by]));
        let mut merits = columns.into_par_iter().map(merit).collect::<Result<Vec<_>, Error>>()?;
        merits.sort_by(|a, b| {
            (b.told.total_cmp(&a.told))
                .then(b.filled.cmp(&a.filled))
                .then(b.explained.cmp(&a.explained))
                .then(b.distinct.cmp(&a.distinct))
                .then(b.evenness.cmp(&a.evenness))
                .then(a.name.cmp(b.name))
        });
        let mut ranks = vec![usize::MAX; frame.series().len()];
        for (rank, merit) in merits.iter().enumerate() {
            ranks[merit.column] = rank;
        }
        Ok(ranks)
    }
}

/// What speaks for keeping a column, from the weightiest field down. None depends on its place in the table.
struct Merit<'m> {
    column: usize,
    /// The share of the target that it explains, times the rows on which it does.
    told: f64,
    filled: usize,
    /// The shares that it explains of the columns which it predicts, in thousandths.
    explained: u64,
    distinct: usize,
    /// The correlation of its values with their ranks, in hundredths. It is higher for x than for x³.
    evenness: u32,
    name: &'m str,
}

impl<'m> Merit<'m> {
    fn new(series: &'m Series<'_>, column: usize, explained: u64) -> Result<Self, Error> {
        let complete = series.complete()?;
        let (own, weights) = (complete.column(0), complete.weights());
        let ranks = narrow(&standard(own.ranking().ranks(), weights));
        let correlation = dot(&weights.weigh(&ranks), &own_values(own)) / weights.total();
        Ok(Self {
            column,
            told: 0.0,
            filled: own.rows(),
            explained,
            distinct: own.ranking().distinct(),
            evenness: if own.is_categorical() { 0 } else { (100.0 * correlation).round() as u32 },
            name: series.name(),
        })
    }
}

/// Keeps one column at a time, and drops all that it predicts. A column waits for those that predict it one way only,
/// as x² waits for x. A dropped column drops no other, so nothing goes through a chain.
fn kept(all: &[Predicted], ranks: &[usize]) -> Vec<bool> {
    let width = ranks.len();
    let (mut predicted_by, mut awaited) = (vec![Vec::new(); width], vec![0_usize; width]);
    for one in all {
        predicted_by[one.by].push(one);
        awaited[one.column] += usize::from(!one.is_mutual);
    }
    let turn = |column: usize, awaited: &[usize]| Turn {
        is_waiting: awaited[column] > 0,
        rank: ranks[column],
        column,
    };
    let mut open = BTreeSet::from_iter((0..width).map(|column| turn(column, &awaited)));
    let mut is_kept = vec![false; width];
    while let Some(Turn { column: next, .. }) = open.pop_first() {
        is_kept[next] = true;
        let mut decided = vec![next];
        for one in &predicted_by[next] {
            if open.remove(&turn(one.column, &awaited)) {
                decided.push(one.column);
            }
        }
        for one in decided.iter().flat_map(|&column| &predicted_by[column]) {
            if !one.is_mutual && open.remove(&turn(one.column, &awaited)) {
                awaited[one.column] -= 1;
                open.insert(turn(one.column, &awaited));
            }
        }
    }
    is_kept
}

/// The least is decided next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    is_waiting: bool,
    rank: usize,
    column: usize,
}
