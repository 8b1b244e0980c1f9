//! Greedy feature selection.

use depmeter_measure::{
    Conditioned, Error, Gain, PairMeasure, Permutations, Progress, Significance, Tester,
};
use rayon::prelude::*;

use crate::Frame;
use crate::progress::Counter;

/// Columns times rows, about a minute's work a step.
const MAX_CELLS: u64 = 200_000_000;

/// Later picks would rest on a model that has no room for products.
const MAX_STEPS: usize = 100;

/// A substitute would have added at least the first share of what the chosen column did, and keeps
/// at most the second share of its own gain once that column is in.
const COMPARABLE: f64 = 0.7;
const LEFT_OVER: f64 = 0.2;

/// Adds, one at a time, the column that tells most about a target beyond those already chosen, and
/// stops when none adds anything.
///
/// A conditional test decides which columns still add something. Its p-values are multiplied by
/// the number of candidates, so a useless column is chosen last in about `level` of all runs. Like
/// any greedy search it misses columns that matter only together and not at all alone;
/// [`Search`](crate::Search) finds those. Each candidate is judged on the rows that are complete in
/// it, the chosen and the target.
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
    /// The measure of all columns so far against the target. A measure of single columns gives that
    /// of this column alone.
    pub score: f64,
    /// The strength of what it adds, from 0 to 1.
    pub gain: f64,
    /// The chance that one of this step's candidates would seem to add as much, if none did.
    pub p_value: f64,
    /// The rows used.
    pub n: usize,
    /// Columns that would have done nearly as well in its place, and that it makes needless.
    pub substitutes: Vec<usize>,
}

type Gains = Vec<(usize, Gain)>;

impl<'p> Select<'p> {
    /// Selects for the column with this index.
    pub fn new(target: usize) -> Self {
        Self {
            target,
            max: 20,
            level: 0.05,
            by_score: false,
            permutations: Permutations::default(),
            progress: None,
        }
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

    /// Sets the permutations for ordered or grouped rows. Their count is raised to suit the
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
        Error::check_setting(
            self.level > 0.0 && self.level <= 1.0,
            "the level",
            "above 0 and at most 1",
            self.level,
        )?;
        Error::check_limit(
            "cells",
            MAX_CELLS,
            (frame.rows() * frame.filled().require_several_columns()?.width()) as u64,
            "use fewer",
        )?;
        let target = frame.complete(&[self.target])?;
        measure.validate()?;
        measure.summarise(&target)?;
        test.summarise(&target)?;
        let tester = Tester::new(test, frame, Significance::Skip)?;

        let mut steps: Vec<Step> = Vec::new();
        let mut chosen = Vec::new();
        let mut before = Gains::new();
        loop {
            let counter = Counter::new(self.progress, frame.series().len());
            let remainder = tester.given(self.target, &chosen)?;
            let gains = self.gains(&remainder, frame, &chosen, &counter)?;
            if let Some(last) = steps.last_mut() {
                last.substitutes = self.substitutes(last.column, &before, &gains);
            }
            if steps.len() == self.max {
                break;
            }
            let score = |column: usize| self.score(measure, frame, &chosen, column);
            let Some(step) = self.pick(&remainder, &gains, score, &counter)? else { break };
            chosen.push(step.column);
            steps.push(step);
            before = gains;
        }
        for step in &mut steps {
            step.substitutes.retain(|column| !chosen.contains(column));
        }
        Ok(steps)
    }

    /// What each other column adds to the chosen, where that is defined.
    fn gains(
        &self,
        remainder: &Conditioned<'_>,
        frame: &Frame<'_>,
        chosen: &[usize],
        counter: &Counter<'_>,
    ) -> Result<Gains, Error> {
        let is_candidate = |column: &usize| *column != self.target && !chosen.contains(column);
        let gains = (0..frame.series().len()).into_par_iter().filter(is_candidate).map(|column| {
            counter.step()?;
            Ok(Error::split(remainder.gain(column))?.ok().map(|gain| (column, gain)))
        });
        gains.filter_map(Result::transpose).collect()
    }

    /// The measure of the chosen columns and one more against the target, where that is defined.
    fn score(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        chosen: &[usize],
        column: usize,
    ) -> Result<Option<f64>, Error> {
        let [set, target] = frame.sides(&[chosen, &[column]].concat(), &[self.target])?;
        let score = match measure.score(&set, &target) {
            Err(Error::ColumnCount { .. }) => measure.score(&set.select(&[chosen.len()])?, &target),
            score => score,
        };
        Ok(Error::split(score)?.ok())
    }

    fn pick(
        &self,
        remainder: &Conditioned<'_>,
        gains: &Gains,
        score: impl Fn(usize) -> Result<Option<f64>, Error> + Sync,
        counter: &Counter<'_>,
    ) -> Result<Option<Step>, Error> {
        let adjusted = |p_value: f64| (p_value * gains.len() as f64).min(1.0);
        let within_step = counter.within_step();
        let passing =
            gains.par_iter().filter(|(_, gain)| adjusted(gain.test.p_value) <= self.level);
        let merits = passing.map(|&(column, gain)| {
            if within_step(0, 0).is_break() {
                return Err(Error::Cancelled);
            }
            Ok((
                if self.by_score { score(column)?.map_or(-1.0, f64::abs) } else { gain.share },
                column,
            ))
        });
        let mut merits: Vec<(f64, usize)> = merits.collect::<Result<_, Error>>()?;
        merits.sort_by(|(a, _), (b, _)| b.total_cmp(a));

        let mut significance = Significance::Automatic(self.permutations);
        if self.progress.is_some() {
            significance = significance.progress(&within_step);
        }
        for (_, column) in merits {
            let report =
                remainder.answer(column, significance.reaching(self.level, gains.len()))?;
            let p_value = adjusted(report.p_value.unwrap_or(1.0));
            if p_value <= self.level
                && let Some(score) = score(column)?
            {
                let (gain, n, substitutes) = (report.score, report.n, Vec::new());
                return Ok(Some(Step { column, score, gain, p_value, n, substitutes }));
            }
        }
        Ok(None)
    }

    fn substitutes(&self, chosen: usize, before: &Gains, after: &Gains) -> Vec<usize> {
        let share = |gains: &Gains, column: usize| {
            gains
                .binary_search_by_key(&column, |gain| gain.0)
                .ok()
                .map(|index| gains[index].1.share)
        };
        let least = COMPARABLE * share(before, chosen).unwrap_or(0.0);
        let was_useful = |gain: &Gain| {
            gain.share >= least && gain.test.p_value * before.len() as f64 <= self.level.min(0.05)
        };
        let mut substitutes: Vec<_> = before
            .iter()
            .filter(|(column, gain)| {
                was_useful(gain)
                    && share(after, *column).is_some_and(|left| left <= LEFT_OVER * gain.share)
            })
            .collect();
        substitutes.sort_by(|a, b| b.1.share.total_cmp(&a.1.share));
        substitutes.into_iter().map(|substitute| substitute.0).collect()
    }
}
