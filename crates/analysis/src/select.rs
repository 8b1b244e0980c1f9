//! Greedy feature selection.

use depmeter_measure::{
    ConditionalTest, Error, Gain, PairMeasure, Permutations, Progress, Sample, Structure,
};
use rayon::prelude::*;

use crate::{Frame, report, undefined};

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
/// A [`ConditionalTest`] decides which columns still add something. Its p-values are multiplied by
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
        test: &impl ConditionalTest,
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
        test.model(None, &target)?;

        let (mut steps, mut before) = (Vec::<Step>::new(), Gains::new());
        loop {
            let chosen: Vec<usize> = steps.iter().map(|step| step.column).collect();
            let gains = self.gains(test, frame, &chosen)?;
            if let Some(last) = steps.last_mut() {
                last.substitutes = self.substitutes(last.column, &before, &gains);
            }
            match (steps.len() < self.max)
                .then(|| self.pick(measure, test, frame, &chosen, &gains))
                .transpose()?
                .flatten()
            {
                Some(step) => steps.push(step),
                None => {
                    steps.iter_mut().for_each(|step| {
                        step.substitutes.retain(|column| !chosen.contains(column))
                    });
                    return Ok(steps);
                }
            }
            before = gains;
        }
    }

    /// What each other column adds to the chosen, where that is defined.
    fn gains(
        &self,
        test: &impl ConditionalTest,
        frame: &Frame<'_>,
        chosen: &[usize],
    ) -> Result<Gains, Error> {
        let known = [chosen, &[self.target]].concat();
        let rows = frame.complete_rows(&known)?;
        let model = |sample: &Sample<'_>| self.model(test, sample, chosen.len());
        let shared = undefined(model(&frame.complete(&known)?))?;
        let width = frame.series().len();
        let done = std::sync::atomic::AtomicUsize::new(0);
        let gains =
            (0..width).into_par_iter().filter(|column| !known.contains(column)).map(|column| {
                report(
                    self.progress,
                    done.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
                    width,
                )?;
                let all = [&known[..], &[column]].concat();
                let gain = match &shared {
                    Ok(shared) if frame.complete_rows(&all)? == rows => frame
                        .restricted(&[column], rows.as_deref())
                        .and_then(|own| test.gain(shared, &own)),
                    _ => frame.complete(&all).and_then(|sample| {
                        test.gain(&model(&sample)?, &sample.select(&[known.len()])?)
                    }),
                };
                Ok(undefined(gain)?.ok().map(|gain| (column, gain)))
            });
        gains.filter_map(Result::transpose).collect()
    }

    /// The sample holds the chosen columns, and then the target.
    fn model<T: ConditionalTest>(
        &self,
        test: &T,
        sample: &Sample<'_>,
        chosen: usize,
    ) -> Result<T::Model, Error> {
        let given =
            (chosen > 0).then(|| sample.select(&(0..chosen).collect::<Vec<_>>())).transpose()?;
        test.model(given.as_ref(), &sample.select(&[chosen])?)
    }

    fn pick<M: PairMeasure>(
        &self,
        measure: &M,
        test: &impl ConditionalTest,
        frame: &Frame<'_>,
        chosen: &[usize],
        gains: &Gains,
    ) -> Result<Option<Step>, Error> {
        let adjusted = |p_value: f64| (p_value * gains.len() as f64).min(1.0);
        let columns = |column: usize| frame.complete(&[chosen, &[self.target, column]].concat());
        let score = |column: usize| {
            let (sample, own) = (columns(column)?, chosen.len() + 1);
            let set = sample.select(&(0..chosen.len()).chain([own]).collect::<Vec<_>>())?;
            let target = sample.select(&[chosen.len()])?;
            undefined(match measure.score(&set, &target) {
                Err(Error::ColumnCount { .. }) => measure.score(&sample.select(&[own])?, &target),
                score => score,
            })
        };
        // Ordered or grouped rows only raise a p-value, so the formula's rules a column out for
        // them too.
        let passing = gains
            .par_iter()
            .filter(|(_, gain)| adjusted(gain.test.p_value) <= self.level)
            .map(|&(column, gain)| {
                report(self.progress, 1, 1)?;
                Ok((
                    if self.by_score { score(column)?.map_or(-1.0, f64::abs) } else { gain.share },
                    column,
                    gain,
                ))
            });
        let mut passing: Vec<(f64, usize, Gain)> = passing.collect::<Result<_, Error>>()?;
        passing.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, column, gain) in passing {
            let mut p_value = gain.test.p_value;
            if *frame.structure() != Structure::Independent {
                let sample = columns(column)?;
                let model = self.model(test, &sample, chosen.len())?;
                let own = sample.select(&[chosen.len() + 1])?;
                let permutations = self.permutations.with_count(
                    self.permutations
                        .count()
                        .max((3.0 * gains.len() as f64 / self.level).min(1e6) as usize),
                );
                p_value = p_value.max(
                    permutations
                        .test_statistic(0.0, &sample, &own, |own| {
                            Ok(test.gain(&model, own)?.statistic)
                        })?
                        .p_value,
                );
            }
            if adjusted(p_value) <= self.level
                && let Ok(score) = score(column)?
            {
                return Ok(Some(Step {
                    column,
                    score,
                    gain: gain.test.score,
                    p_value: adjusted(p_value),
                    n: gain.test.n,
                    substitutes: Vec::new(),
                }));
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
