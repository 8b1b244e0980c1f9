//! Subspace search.

use std::collections::BTreeSet;

use depmeter_measure::{
    ConditionalTest, Error, JointMeasure, Permutations, Progress, Sample, Structure,
};
use depmeter_stattests::FalseDiscovery;
use rayon::prelude::*;

use crate::{Frame, report, undefined};

/// All pairs are tried, and kept, so the columns are limited.
const MAX_COLUMNS: u64 = 2000;

/// A product of more columns than this is too noisy to show.
const MAX_SIZE: usize = 6;

/// A size is searched in full up to this many sets times rows, which takes about ten seconds, and
/// always up to the other number of sets.
const FULL_WORK: usize = 20_000_000;
const FEW_SETS: usize = 500;

/// Sets between two looks at the callback, for each thread.
const BATCH: usize = 4;

/// Finds the sets of columns that are dependent beyond what their subsets explain.
///
/// A [`ConditionalTest`] asks of each column in a set whether all the others together tell more
/// about it than fewer of them do, and the set's p-value is the highest of these. So a dependent
/// pair with a bystander, or a chain, is no significant triple. Pairs are all tried. Larger sets
/// are too where that is cheap; otherwise the best sets of one size are extended by every column.
/// The q-values count every set that could have been tried, so they hold for such a beam too.
///
/// ```
/// use depmeter_analysis::{Frame, Search, Series};
/// use depmeter_rdc::AdaptiveRdc;
///
/// let bit = |name, bit: fn(i64) -> i64| Series::integers(name, (0..400).map(|row| Some(bit(row) % 2)));
/// let frame = Frame::new([bit("a", |row| row)?, bit("b", |row| row / 2)?, bit("c", |row| row / 4)?, bit("a xor c", |row| row + row / 4)?])?;
/// let best = &Search::default().run(&AdaptiveRdc, &frame)?.subspaces[0];
/// assert!(best.columns == [0, 2, 3] && best.q_value < 1e-20);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Search<'p> {
    max_size: usize,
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
    /// Whether the callback ended the search early.
    pub was_stopped: bool,
}

type Scoring<'s> = &'s (dyn Fn(&Sample<'_>) -> Result<f64, Error> + Sync);

impl Default for Search<'_> {
    fn default() -> Self {
        Self { max_size: 3, permutations: Permutations::default(), progress: None }
    }
}

impl<'p> Search<'p> {
    /// Sets the most columns in a set, from 2 to 6. The default is 3.
    #[must_use]
    pub fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// Sets the permutations for ordered or grouped rows.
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
    pub fn run(&self, test: &impl ConditionalTest, frame: &Frame<'_>) -> Result<Found, Error> {
        self.search(test, None, frame)
    }

    /// Ranks the sets by a measure of any dependence among their columns. With MWP that is the MCDE
    /// poster's search for high contrast. The p-values remain those of `test`.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and if the measure does not take sets of this size.
    pub fn run_by<M: JointMeasure + ?Sized>(
        &self,
        measure: &M,
        test: &impl ConditionalTest,
        frame: &Frame<'_>,
    ) -> Result<Found, Error> {
        measure.validate()?;
        self.search(test, Some(&|sample| measure.evaluate(sample)), frame)
    }

    fn search(
        &self,
        test: &impl ConditionalTest,
        scoring: Option<Scoring<'_>>,
        frame: &Frame<'_>,
    ) -> Result<Found, Error> {
        Error::check_setting(
            (2..=MAX_SIZE).contains(&self.max_size),
            "the size",
            "from 2 to 6",
            self.max_size,
        )?;
        let width = frame.filled().require_several_columns()?.width();
        Error::check_limit("columns", MAX_COLUMNS, width as u64)?;
        let (sizes, room) = (
            2..=self.max_size.min(width),
            (FULL_WORK / frame.rows()).clamp(FEW_SETS, FULL_WORK / 500).max(width),
        );
        let possible = |size: usize| {
            (0..size as u128).fold(1, |count, taken| count * (width as u128 - taken) / (taken + 1))
        };
        let total = sizes.clone().map(|size| if size == 2 { possible(2) } else { possible(size).min(room as u128) } as usize).sum();

        let mut found = Found { subspaces: Vec::new(), beam_from: None, was_stopped: false };
        let (mut seeds, mut done) = ((0..width).map(|column| vec![column]).collect::<Vec<_>>(), 0);
        for size in sizes.clone() {
            let is_full = size == 2 || possible(size) <= room as u128;
            found.beam_from = found.beam_from.or((!is_full).then_some(size));
            let (mut level, sets) =
                (Vec::new(), extensions(&seeds, width, if is_full { usize::MAX } else { room }));
            for batch in sets.chunks(BATCH * rayon::current_num_threads()) {
                let results =
                    batch.par_iter().map(|set| undefined(self.judge(test, scoring, frame, set)));
                match report(self.progress, done, total)
                    .and_then(|()| results.collect::<Result<Vec<_>, _>>())
                {
                    Err(Error::Cancelled) => found.was_stopped = true,
                    results => level.extend(results?.into_iter().flatten()),
                }
                if found.was_stopped {
                    break;
                }
                done += batch.len();
            }
            // Each size has its own share of the error, so that strong pairs do not let weak
            // triples in.
            let mut p_values = FalseDiscovery::new(level.len() as u64);
            p_values.extend(level.iter().map(|set| set.p_value));
            let q_values = p_values.q_values(possible(size) - level.len() as u128);
            level.iter_mut().for_each(|set| {
                set.q_value = (q_values.of(set.p_value) * sizes.clone().count() as f64).min(1.0)
            });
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

    fn judge(
        &self,
        test: &impl ConditionalTest,
        scoring: Option<Scoring<'_>>,
        frame: &Frame<'_>,
        columns: &[usize],
    ) -> Result<Subspace, Error> {
        let sample = frame.complete(columns)?;
        let (mut score, mut p_value) = (f64::INFINITY, 0.0_f64);
        let splits = (if columns.len() == 2 { 1 } else { 0 }..columns.len()).map(|own| {
            Ok([
                sample.select(
                    &(0..columns.len()).filter(|&other| other != own).collect::<Vec<_>>(),
                )?,
                sample.select(&[own])?,
            ])
        });
        let splits: Vec<[Sample<'_>; 2]> = splits.collect::<Result<_, Error>>()?;
        for [others, own] in &splits {
            let gain = test.interaction(others, own)?;
            (score, p_value) = (score.min(gain.test.score), p_value.max(gain.test.p_value));
        }
        for [others, own] in splits.iter().filter(|_| *sample.structure() != Structure::Independent)
        {
            // A p-value this high will not be a discovery, and is not worth the permutations.
            p_value = match p_value > 0.2 {
                true => 1.0,
                false => p_value.max(
                    self.permutations
                        .test_statistic(score, others, own, |own| {
                            Ok(test.interaction(others, own)?.statistic)
                        })?
                        .p_value,
                ),
            };
        }
        let score = scoring.map_or(Ok(score), |scoring| scoring(&sample))?;
        Ok(Subspace { columns: columns.to_vec(), score, n: sample.rows(), p_value, q_value: 1.0 })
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
