//! The columns that others predict, and that can therefore go.

mod choice;

use depmeter_measure::{
    Error, Frame, PairMeasure, Progress, Query, Report, Sample, Series, Shape, Significance, Tester,
};
use rayon::prelude::*;

use crate::{Pair, Pairs};

/// Among many columns on few rows, some reach any score by chance. Only the discoveries at this rate count.
const RATE: f64 = 0.05;

/// A link with a column that locates the rows counts from this score.
const NEARLY_EXACT: f64 = 0.99;

/// Unrelated series can score high, so a link in related rows must pass their test at this level, unless it is exact.
const RELATED_LEVEL: f64 = 0.01;

/// Fewer rows apart from a column's commonest value have no score of their own.
const LEAST_UNUSUAL: usize = 10;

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

    /// Says that these columns date the rows, place them or name their groups. A date follows any slow series, and tells nothing of a
    /// new day. So a link with one of them counts only if it is all but exact, as that of a town with its county is.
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
        let ranks = choice::preferences(self.target, measure, frame, &all)?;
        let is_kept = choice::kept(&all, &ranks);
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
        let of_pair = |pair: &Pair| self.within_pair(measure, &tester, frame, pair);
        Ok(pairs.par_iter().map(of_pair).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// None, one or both of the directions of a pair.
    fn within_pair(
        &self,
        measure: &impl PairMeasure,
        tester: &Tester<'_, impl PairMeasure>,
        frame: &Frame<'_>,
        pair: &Pair,
    ) -> Result<Vec<Predicted>, Error> {
        let ends = [pair.x, pair.y];
        let is_located = ends.iter().any(|end| self.locating.contains(end));
        let least = if is_located { self.at.max(NEARLY_EXACT) } else { self.at };
        let may_be_spurious = !frame.structure().are_independent()
            && !Error::split(tester.answer(Query::Among(&ends)))?
                .is_ok_and(|report| report.p_value <= Some(RELATED_LEVEL));
        let mut found = Vec::new();
        for (by, column, share) in
            [(pair.x, pair.y, pair.detail.x_predicts_y), (pair.y, pair.x, pair.detail.y_predicts_x)]
        {
            let covered = pair.n as f64 / frame.count_complete(&[column])? as f64;
            let mut score = (covered * share.unwrap_or(pair.strength().powi(2))).sqrt();
            if score >= least
                && let Some(share) = share_of_unusual_rows(measure, frame, by, column)?
            {
                score = score.min(share.sqrt());
            }
            if score >= least && (!may_be_spurious || share == Some(1.0)) {
                let shape = pair.detail.shape;
                found.push(Predicted { column, by, score, shape, is_mutual: false });
            }
        }
        if let [first, second] = &mut found[..] {
            (first.is_mutual, second.is_mutual) = (true, true);
        }
        Ok(found)
    }
}

/// If one value fills most rows of a column, the share of its other rows that `by` explains. Without it, a flag for a pool
/// would predict the pool's area.
fn share_of_unusual_rows(
    measure: &impl PairMeasure,
    frame: &Frame<'_>,
    by: usize,
    column: usize,
) -> Result<Option<f64>, Error> {
    let [predictor, own] = frame.sides(&[by], &[column])?;
    let ranking = own.column(0).ranking();
    let commonest = ranking.ties().iter().find(|tie| 2 * tie.len() > own.rows());
    let Some(commonest) =
        commonest.filter(|tie| ranking.distinct() > 2 && own.rows() - tie.len() >= LEAST_UNUSUAL)
    else {
        return Ok(None);
    };
    let mut keep = vec![true; own.rows()];
    for position in commonest.clone() {
        keep[ranking.order()[position as usize] as usize] = false;
    }
    let rest = |side: &Sample<'_>| side.column(0).filtered(&keep).map(Series::from);
    let pair = Frame::new([rest(&predictor)?, rest(&own)?])?;
    let report = Tester::new(measure, &pair, Significance::Skip)?.answer(Query::Among(&[0, 1]));
    Ok(Some(Error::split(report)?.map_or(0.0, predicted_share)))
}

/// The share of y that x explains, or for a measure without a direction the square of its score.
fn predicted_share(report: Report) -> f64 {
    report.detail.x_predicts_y.unwrap_or(report.score.powi(2))
}
