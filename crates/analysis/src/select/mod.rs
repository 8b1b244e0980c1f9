//! Feature selection: a quick model screens the columns, and the conditional test confirms each pick.

mod candidate;
mod confirmation;
mod effects;
mod model;
mod path;
mod related;
mod review;
mod screen;
mod together;

use depmeter_measure::{
    Error, Frame, PairMeasure, Permutations, Progress, Query, Series, Significance, Tester, climbs,
    innovations,
};
use rayon::prelude::*;

use crate::Redundancy;
use crate::confirm::{SETTLED, is_rare, numbered, part};
use candidate::Candidate;
use confirmation::Confirmation;
use model::Model;
use path::{Path, Pick, Preference};
use related::RelatedScreen;

/// Columns times rows, about a minute's work a step.
const MAX_CELLS: u64 = 200_000_000;

/// Later picks would rest on a model that has no room for products.
const MAX_STEPS: usize = 100;

/// A longer table is searched on this many rows, which show a gain of 0.04. To those come all rare values of the
/// target, or if it has none those of the candidates.
const SEARCHED_ROWS: usize = 10_000;

/// The steps of a target that climbs are searched at this share of the level.
const STEPS_SHARE: f64 = 0.5;

/// Adds, one at a time, the column that tells most about a target beyond those already chosen. When
/// none adds anything it tries pairs, and then a column on trial, which later picks may bear out. At last it drops any
/// pick that the others make needless.
///
/// P-values are corrected for the number of candidates, so a useless column is chosen in about
/// `level` of all runs. All candidates are judged on the rows that have a target, and a gap is one
/// more value of a candidate.
///
/// ```
/// use depmeter_analysis::{Frame, Select, Series};
/// use depmeter_rdc::AdaptiveRdc;
/// use ndarray::Array1;
///
/// let wave = |pace: f64| Array1::from_shape_fn(400, |row| (pace * (row * row) as f64).sin());
/// let target = wave(1.0) + wave(3.1).pow2() + 0.1 * wave(0.77);
/// let frame = Frame::new([
///     Series::floats("a", wave(1.0).to_vec())?,
///     Series::floats("useless", wave(2.3).to_vec())?,
///     Series::floats("b", wave(3.1).to_vec())?,
///     Series::floats("target", target.to_vec())?,
/// ])?;
/// let steps = Select::new(3).run(&AdaptiveRdc, &AdaptiveRdc, &frame)?;
/// assert!(steps.iter().map(|step| step.column).eq([0, 2]));
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Select<'p> {
    target: usize,
    given: &'p [usize],
    max: usize,
    level: f64,
    by_score: bool,
    permutations: Permutations<'p>,
    progress: Option<Progress<'p>>,
}

/// One chosen column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Step {
    /// Its index.
    pub column: usize,
    /// How well all columns so far explain the target: the root of their share of it. Each gain takes its square from
    /// what is left: 1 − score² = (1 − the score before²)·(1 − gain²). Where the picks go [by score](Select::by_score)
    /// and the measure takes several columns a side, it is that measure's.
    pub score: f64,
    /// How strongly it predicts what the columns before it could not, from 0 to 1.
    pub gain: f64,
    /// The chance that one of this step's candidates would seem to add as much, if none did.
    pub p_value: f64,
    /// The rows used.
    pub n: usize,
    /// The other columns that predict it, and so [could take its place](Redundancy::stand_ins).
    pub substitutes: Vec<usize>,
    /// The pick without which this one adds nothing.
    pub partner: Option<usize>,
    /// Whether it is the first pick, and its gaps tell more than its values.
    pub is_by_gaps: bool,
}

/// The shares of the target that one column explains.
#[derive(Default)]
struct Shares {
    by_values: f64,
    by_gaps: f64,
}

struct Picked {
    /// The model of the given columns alone.
    base: Model,
    picks: Vec<Pick>,
}

impl<'p> Select<'p> {
    /// The most picks, unless [`max`](Self::max) says otherwise.
    pub const USUAL_MAX: usize = 20;

    /// The level, unless [`level`](Self::level) says otherwise.
    pub const USUAL_LEVEL: f64 = 0.05;

    /// Selects for the column with this index.
    pub fn new(target: usize) -> Self {
        Self {
            target,
            given: &[],
            max: Self::USUAL_MAX,
            level: Self::USUAL_LEVEL,
            by_score: false,
            permutations: Permutations::default(),
            progress: None,
        }
    }

    /// Takes these columns as chosen from the start. They get no step.
    #[must_use]
    pub fn given(self, given: &'p [usize]) -> Self {
        Self { given, ..self }
    }

    /// Sets the most columns to choose, from 1 to 100. The default is 20.
    #[must_use]
    pub fn max(self, max: usize) -> Self {
        Self { max, ..self }
    }

    /// Sets the highest p-value of a pick, in (0, 1]. The default is 0.05, and 1 never stops early.
    #[must_use]
    pub fn level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Whether to pick, among the columns that add something, by the measure's score of the
    /// enlarged set, as the RDC poster does. The default picks the column that explains most of
    /// what is left.
    #[must_use]
    pub fn by_score(self, by_score: bool) -> Self {
        Self { by_score, ..self }
    }

    /// Sets the permutations for a test that has no formula. Their count is raised to suit the
    /// candidates.
    #[must_use]
    pub fn permutations(self, permutations: Permutations<'p>) -> Self {
        Self { permutations, ..self }
    }

    /// Sets a callback that follows each step and can cancel the work.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// The chosen columns, in order. There are none if no column tells anything about the target.
    ///
    /// # Errors
    ///
    /// If a setting is out of range; if the target is constant, too short, or unsuited to the
    /// measure; if the frame has more than 200 million cells; or on cancellation.
    pub fn run<M: PairMeasure>(
        &self,
        measure: &M,
        test: &impl PairMeasure,
        frame: &Frame<'_>,
    ) -> Result<Vec<Step>, Error> {
        Error::check_range("max", 1..=MAX_STEPS, self.max)?;
        Error::check_rate("the level", self.level)?;
        Error::check_limit(
            "cells",
            MAX_CELLS,
            (frame.rows() * frame.filled().require_several_columns()?.width()) as u64,
            "use fewer",
        )?;
        let target = frame.complete(&[self.target])?;
        measure.bind(&target)?;
        measure.summarise(&target)?;
        test.summarise(&target)?;
        frame.complete_rows(self.given)?;

        let whole = frame.where_complete(&[self.target])?;
        let keeps_target = is_rare(&whole.series()[self.target], SEARCHED_ROWS);
        let side =
            (0..whole.series().len()).filter(|&column| (column == self.target) == keeps_target);
        let frame = part(&numbered(&whole), SEARCHED_ROWS, &Vec::from_iter(side))?;
        let Picked { base, mut picks } = self.picks(measure, test, &frame)?;
        if picks.len() < self.max && climbs(&frame, self.target) {
            // Whatever climbs too explains all of its ranks. Its steps may still follow those of other columns.
            let chosen = [self.given, &path::columns(&picks)].concat();
            let level = if self.level < 1.0 { STEPS_SHARE * self.level } else { 1.0 };
            let further = Select { given: &chosen, max: self.max - picks.len(), level, ..*self };
            picks.extend(further.picks(measure, test, &innovations(&frame)?)?.picks);
        }

        let columns = [self.given, &path::columns(&picks)].concat();
        let mut before = if self.given.is_empty() { 0.0 } else { base.r_squared().max(0.0).sqrt() };
        let scores_sets = self.by_score && scores_sets(measure, &frame);
        let redundancy = Redundancy::default().target(Some(self.target));
        let mut steps: Vec<Step> = Vec::new();
        for (place, pick) in (self.given.len()..).zip(picks) {
            let is_first = place == 0 && pick.partner.is_none();
            let alone =
                if is_first { self.shares(test, &whole, pick.column)? } else { Shares::default() };
            let of_all_rows = Some(alone.by_values + alone.by_gaps).filter(|&share| share > 0.0);
            let gain = of_all_rows.unwrap_or(pick.partial_r2).clamp(0.0, 1.0).sqrt();
            let mut score = (1.0 - (1.0 - before * before) * (1.0 - gain * gain)).sqrt();
            if scores_sets {
                score =
                    self.score(measure, &frame, &columns[..place], pick.column)?.unwrap_or(score);
            }
            before = score;
            let mut substitutes = redundancy.stand_ins(test, &frame, pick.column)?;
            substitutes.retain(|other| !columns.contains(other));
            steps.push(Step {
                column: pick.column,
                score,
                gain,
                p_value: pick.p_value,
                n: frame.filled().weights().reported(),
                substitutes,
                partner: pick.partner,
                is_by_gaps: alone.by_gaps > alone.by_values,
            });
        }
        Ok(steps)
    }

    fn picks(
        &self,
        measure: &impl PairMeasure,
        test: &impl PairMeasure,
        frame: &Frame<'_>,
    ) -> Result<Picked, Error> {
        let candidates = frame.series().par_iter().cloned().map(Candidate::new);
        let candidates: Vec<Candidate<'_>> = candidates.collect::<Result<_, _>>()?;
        let is_open = |column: &usize| {
            let is_known = |&given: &usize| {
                given == *column || candidates[given].determines(&candidates[*column])
            };
            *column != self.target
                && !self.given.iter().any(is_known)
                && candidates[*column].varies()
        };
        let open: Vec<usize> = (0..candidates.len()).filter(is_open).collect();
        let size = |chosen: &[usize], column| {
            Ok(self.score(measure, frame, chosen, column)?.map_or(-1.0, f64::abs))
        };
        let significance = Significance::Automatic(self.permutations);
        let path = Path {
            confirmation: Confirmation {
                test,
                candidates: &candidates,
                target: self.target,
                structure: frame.structure().clone(),
                significance: significance.reaching(self.level, open.len()),
                settled: SETTLED.min(self.level / 1e4),
            },
            related: RelatedScreen::new(frame, self.target).filter(|_| self.level < 1.0),
            max: self.max,
            level: self.level,
            preference: self.by_score.then_some(&size as Preference<'_>),
            progress: self.progress,
        };
        let target = frame.complete(&[self.target])?;
        let base = Model::new(target.column(0)).with(self.given, &candidates);
        Ok(Picked { picks: path.run(&base, open)?, base })
    }

    /// What a column explains of the target as a pair. Its values count only for the rows that have one.
    fn shares(
        &self,
        test: &impl PairMeasure,
        frame: &Frame<'_>,
        column: usize,
    ) -> Result<Shares, Error> {
        let share = |own: Series<'_>| {
            let pair = Frame::new([own, frame.series()[self.target].clone()])?;
            let report =
                Tester::new(test, &pair, Significance::Skip)?.answer(Query::Among(&[0, 1]));
            let share = Error::split(report)?.ok().and_then(|report| report.detail.x_predicts_y);
            Ok::<_, Error>(share.unwrap_or(0.0))
        };
        let series = &frame.series()[column];
        let by_gaps = series.gaps().map_or(Ok(0.0), share)?;
        let filled = series.count() as f64 / series.rows() as f64;
        Ok(Shares { by_values: (1.0 - by_gaps) * filled * share(series.clone())?, by_gaps })
    }

    /// The measure of the chosen columns and one more against the target, where that is defined.
    fn score(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        chosen: &[usize],
        column: usize,
    ) -> Result<Option<f64>, Error> {
        let mut all = vec![frame.series()[self.target].clone()];
        for &column in chosen.iter().chain([&column]) {
            all.extend(frame.series()[column].with_gaps_as_values()?);
        }
        let [target, set] = Frame::new(all)?.filled().split_at(1)?;
        let score = match measure.score(&set, &target) {
            Err(Error::ColumnCount { .. } | Error::NoWeights(_)) => {
                let [alone, target] = frame.sides(&[column], &[self.target])?;
                measure.score(&alone, &target)
            }
            score => score,
        };
        Ok(Error::split(score)?.ok())
    }
}

/// Whether a measure takes several columns on one side. Pearson's correlation does not.
fn scores_sets(measure: &impl PairMeasure, frame: &Frame<'_>) -> bool {
    let summary = frame.filled().select(&[0, 1]).and_then(|both| measure.summarise(&both));
    !matches!(summary, Err(Error::ColumnCount { .. } | Error::NoWeights(_)))
}
