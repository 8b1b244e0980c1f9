//! Subspace search.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use depmeter_measure::{
    Error, JointMeasure, PairMeasure, Permutations, Progress, Query, Significance, Tester,
};
use depmeter_stattests::FalseDiscovery;
use rayon::prelude::*;

use crate::Frame;

/// All pairs are tried, and kept, so the columns are limited.
const MAX_COLUMNS: u64 = 2000;

/// A product of more columns than this is too noisy to show.
const MAX_SIZE: usize = 6;

/// A size is searched in full up to this many sets times rows, which takes about ten seconds. It
/// always is with few sets, and never with many.
const FULL_WORK: usize = 20_000_000;
const FEW_SETS: usize = 500;
const MANY_SETS: usize = 40_000;

/// Sets between two looks at the clock, for each thread.
const BATCH: usize = 4;

/// Finds the sets of columns that are dependent beyond what their subsets explain.
///
/// A conditional test asks of each column in a set whether all the others together tell more
/// about it than fewer of them do, and the set's p-value is the highest of these. So a dependent
/// pair with a bystander, or a chain, is no significant triple. Pairs are all tried. Larger sets
/// are too where that is cheap; otherwise the best sets of one size are extended by every column.
/// The q-values count every set that could have been tried, so they hold for such a beam too.
///
/// ```
/// use depmeter_analysis::{Frame, Search, Series};
/// use depmeter_rdc::AdaptiveRdc;
///
/// let bit = |name, bit: fn(i64) -> i64| {
///     Series::integers(name, (0..400).map(|row| Some(bit(row) % 2)))
/// };
/// let frame = Frame::new([
///     bit("a", |row| row)?,
///     bit("b", |row| row / 2)?,
///     bit("c", |row| row / 4)?,
///     bit("a xor c", |row| row + row / 4)?,
/// ])?;
/// let best = &Search::default().run(&AdaptiveRdc, &frame)?.subspaces[0];
/// assert!(best.columns == [0, 2, 3] && best.q_value < 1e-20);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Search<'p> {
    max_size: usize,
    budget: Option<Duration>,
    permutations: Permutations<'p>,
    progress: Option<Progress<'p>>,
}

/// One set of columns.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Subspace {
    /// Their indices, in increasing order.
    pub columns: Vec<usize>,
    /// The strength of the dependence that needs all of them, or the score of the given measure.
    pub score: f64,
    /// The rows that are complete in them.
    pub n: usize,
    /// The p-value of the dependence that needs all of them.
    pub p_value: f64,
    /// The p-value corrected for the size of the search, as a false discovery rate.
    pub q_value: f64,
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Every set that was tried and is defined, strongest first.
    pub subspaces: Vec<Subspace>,
    /// The smallest size that was searched by a beam and not in full.
    pub beam_from: Option<usize>,
    /// Whether the budget or the callback ended the search early.
    pub was_stopped: bool,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self { max_size: 3, budget: None, permutations: Permutations::default(), progress: None }
    }
}

impl<'p> Search<'p> {
    /// Sets the most columns in a set, from 2 to 6. The default is 3.
    #[must_use]
    pub fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// Sets the time after which the search returns what it has. The first few sets are always
    /// tried.
    #[must_use]
    pub fn budget(self, budget: Option<Duration>) -> Self {
        Self { budget, ..self }
    }

    /// Sets the permutations for ordered or grouped rows. The search's callback replaces theirs.
    #[must_use]
    pub fn permutations(self, permutations: Permutations<'p>) -> Self {
        Self { permutations, ..self }
    }

    /// Sets a callback that follows the work. If it asks to stop, the search returns what it has.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Ranks the sets by the strength of the dependence that needs all their columns.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the frame has one column or more than 2,000.
    pub fn run(&self, test: &impl PairMeasure, frame: &Frame<'_>) -> Result<Found, Error> {
        self.search(test, None, frame)
    }

    /// Ranks the sets by a measure of any dependence among their columns. With MWP that is the MCDE
    /// poster's search for high contrast. The p-values remain those of `test`.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and if the measure does not take sets of this size.
    pub fn run_by<M: JointMeasure>(
        &self,
        measure: &M,
        test: &impl PairMeasure,
        frame: &Frame<'_>,
    ) -> Result<Found, Error> {
        measure.validate()?;
        self.search(test, Some(measure), frame)
    }

    fn search(
        &self,
        test: &impl PairMeasure,
        ranking: Option<&dyn JointMeasure>,
        frame: &Frame<'_>,
    ) -> Result<Found, Error> {
        Error::check_range("the size", 2..=MAX_SIZE, self.max_size)?;
        let width = frame.filled().require_several_columns()?.width();
        Error::check_limit("columns", MAX_COLUMNS, width as u64, "use fewer")?;
        let sizes = 2..=self.max_size.min(width);
        let room = (FULL_WORK / frame.rows()).clamp(FEW_SETS, MANY_SETS).max(width);
        let limit = |size: usize| if size == 2 { width * width } else { room };
        let planned = |size: usize| binomial(width, size).min(limit(size) as u128) as usize;
        let (start, total) = (Instant::now(), sizes.clone().map(planned).sum());
        let done = AtomicUsize::new(0);
        let go_on = |_, _| {
            let done = done.load(Relaxed);
            if done > 0 && self.budget.is_some_and(|budget| start.elapsed() > budget) {
                return ControlFlow::Break(());
            }
            self.progress.map_or(ControlFlow::Continue(()), |progress| progress(done, total))
        };
        let significance = Significance::Automatic(self.permutations.progress(&go_on));
        let tester = Tester::new(test, frame, significance)?;
        let judge = |columns: &Vec<usize>| {
            let report = tester.answer(Query::Interaction(columns))?;
            let score = match ranking {
                Some(measure) => measure.evaluate(&frame.complete(columns)?)?,
                None => report.score,
            };
            let p_value = report.p_value.unwrap_or(1.0);
            Ok(Subspace { columns: columns.clone(), score, n: report.n, p_value, q_value: 1.0 })
        };

        let mut found = Found { subspaces: Vec::new(), beam_from: None, was_stopped: false };
        let mut seeds: Vec<Vec<usize>> = (0..width).map(|column| vec![column]).collect();
        for size in sizes.clone() {
            let possible = binomial(width, size);
            found.beam_from = found.beam_from.or((possible > limit(size) as u128).then_some(size));
            let mut level = Vec::new();
            let sets = extensions(&seeds, width, limit(size));
            for batch in sets.chunks(BATCH * rayon::current_num_threads()) {
                let results: Result<Vec<_>, Error> = match go_on(0, 0) {
                    ControlFlow::Break(()) => Err(Error::Cancelled),
                    _ => batch.par_iter().map(|set| Error::split(judge(set))).collect(),
                };
                found.was_stopped = results == Err(Error::Cancelled);
                if found.was_stopped {
                    break;
                }
                level.extend(results?.into_iter().flatten());
                done.fetch_add(batch.len(), Relaxed);
            }
            set_q_values(&mut level, possible, sizes.clone().count());
            sort(&mut level);
            seeds = level.iter().map(|set| set.columns.clone()).collect();
            found.subspaces.extend(level);
            if found.was_stopped {
                break;
            }
        }
        sort(&mut found.subspaces);
        Ok(found)
    }
}

fn binomial(count: usize, size: usize) -> u128 {
    (0..size as u128).fold(1, |sets, taken| sets * (count as u128 - taken) / (taken + 1))
}

/// Each of the `sizes` has its own share of the error, so that strong pairs do not let weak triples
/// in.
fn set_q_values(level: &mut [Subspace], possible: u128, sizes: usize) {
    let mut p_values = FalseDiscovery::new(level.len() as u64);
    p_values.extend(level.iter().map(|set| set.p_value));
    let q_values = p_values.q_values(possible - level.len() as u128);
    for set in level {
        set.q_value = (q_values.of(set.p_value) * sizes as f64).min(1.0);
    }
}

fn sort(subspaces: &mut [Subspace]) {
    subspaces.sort_by(|a, b| {
        b.score.abs().total_cmp(&a.score.abs()).then(a.p_value.total_cmp(&b.p_value))
    });
}

/// Each seed with one more column, those of the first seeds first, without repeats.
fn extensions(seeds: &[Vec<usize>], width: usize, limit: usize) -> Vec<Vec<usize>> {
    let mut seen = BTreeSet::new();
    let sets = seeds.iter().flat_map(|seed| {
        (0..width).filter(|column| !seed.contains(column)).map(|column| {
            let place = seed.partition_point(|&member| member < column);
            [&seed[..place], &[column], &seed[place..]].concat()
        })
    });
    sets.filter(|set| seen.insert(set.clone())).take(limit).collect()
}
