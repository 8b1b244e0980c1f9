//! One search, size by size.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use depmeter_measure::{
    Error, Frame, JointMeasure, PairMeasure, Query, SIGNIFICANT, Series, Significance, Tester,
};
use depmeter_stattests::{FalseDiscovery, tails};
use itertools::Itertools;
use rayon::prelude::*;

use super::responses::Responses;
use super::{Found, Search, Subspace, triples};
use crate::confirm::{FIRST_ROWS, SETTLED, Stopping, confirm, numbered, part, sampled};

/// A size is searched in full up to this many sets times rows, which takes about ten seconds. It
/// always is with few sets, and never with many.
const FULL_WORK: usize = 20_000_000;
const FEW_SETS: usize = 500;
const MANY_SETS: usize = 40_000;

/// The triples that are tested however the screen judges them.
const FEW_TRIPLES: usize = 120;

/// Beyond those, the triples that the screen discovers at this false discovery rate.
const SCREEN_RATE: f64 = 0.05;

/// A triple that may be a discovery takes this many times as long as another set.
const COST_OF_A_DISCOVERY: usize = 5;

/// Up to this q-value, a triple is checked for being a chain. A check with a p-value below the
/// second leaves no doubt.
const WORTH_CHECKING: f64 = 0.5;
const NO_DOUBT: f64 = 1e-4;

/// A set whose score is surely below this needs no more rows of a long table.
const NEGLIGIBLE: f64 = 0.1;

/// The share of a budget after which the screen ends, so that its best can still be tested.
const SCREEN_SHARE: f64 = 0.8;

/// A measure that ranks the sets may take this share of a budget for one. A slower one is given a
/// sample of the rows.
const RANKING_SHARE: f64 = 0.05;
const LEAST_RANKED_ROWS: usize = 200;

/// The most sets between two looks at the clock, for each thread.
const MAX_BATCH: usize = 64;

/// The triples that are checked even if the budget is spent, since none is listed unchecked.
const ALWAYS_CHECKED: usize = 4;

/// This many further ones are checked between two looks at the clock.
const CHECKED_TOGETHER: usize = 256;

pub(super) fn search(
    settings: &Search<'_>,
    test: &impl PairMeasure,
    ranking: Option<&dyn JointMeasure>,
    frame: &Frame<'_>,
) -> Result<Found, Error> {
    let (frame, width) = (&numbered(frame), frame.series().len());
    let room = (FULL_WORK / frame.rows()).clamp(FEW_SETS, MANY_SETS).max(width);
    let triples = settings.max_triples.unwrap_or(room / COST_OF_A_DISCOVERY).max(FEW_TRIPLES);
    // Sets of four are grown from triples, so those are never left out.
    let sizes = settings.min_size.min(3)..=settings.max_size.min(width);
    let planned = |size: usize| match size {
        2 => binomial(width, 2) as usize,
        3 => binomial(width, 3).min(triples as u128) as usize,
        _ => binomial(width, size).min(room as u128) as usize,
    };
    let total = sizes.clone().map(planned).sum();
    let clock = Clock { settings, start: Instant::now(), done: AtomicUsize::new(0), total };
    let go_on = |_, _| clock.flow(1.0);
    let is_related = !frame.structure().are_independent();
    let significance = if is_related { settings.significance } else { Significance::default() };
    let significance = significance.progress(&go_on);
    let tester = Tester::new(test, frame, significance)?;
    let first_rows =
        if frame.rows() < 2 * FIRST_ROWS { frame.clone() } else { part(frame, FIRST_ROWS, &[])? };
    let unrelated = Frame::new(first_rows.series().to_vec())?;
    let pairs = Tester::new(test, &unrelated, Significance::Formula)?;
    let first_rows = &first_rows;
    let run = Run { test, ranking, frame, tester, pairs, significance, first_rows, clock: &clock };

    let (mut found, mut seeds) = (Found::default(), Vec::new());
    let listed_sizes = sizes.clone().filter(|&size| size >= settings.min_size).count().max(1);
    for size in sizes {
        let possible = settings.possible(width, size);
        let in_full = if size == 3 { FEW_TRIPLES } else { planned(size) };
        let sets = if possible <= in_full as u128 {
            match settings.target {
                Some(target) => {
                    let others =
                        (0..width).filter(|&column| column != target).combinations(size - 1);
                    others
                        .map(|others| others.into_iter().chain([target]).sorted().collect())
                        .collect()
                }
                None => (0..width).combinations(size).collect(),
            }
        } else if size == 3 {
            run.likeliest_triples(planned(size), &mut found)
        } else {
            found.beam_from = found.beam_from.or(Some(size));
            extensions(&seeds, width, room)
        };
        let mut level = Vec::new();
        found.was_stopped |= run.in_batches(&sets, |set| run.judge(set), &mut level)?;
        set_q_values(&mut level, possible, listed_sizes);
        if size == 3 {
            found.was_stopped |= run.rule_out_chains(&mut level)?;
            set_q_values(&mut level, possible, listed_sizes);
        }
        sort(&mut level);
        seeds = level.iter().map(|set| set.columns.clone()).collect();
        if size >= settings.min_size {
            found.subspaces.extend(level);
        }
        if found.was_stopped {
            break;
        }
    }
    sort(&mut found.subspaces);
    if !frame.structure().are_independent() {
        // Unrelated series often score high.
        found.subspaces.sort_by_key(|set| set.p_value > SIGNIFICANT);
    }
    Ok(found)
}

impl Search<'_> {
    /// The number of sets of one size.
    fn possible(&self, width: usize, size: usize) -> u128 {
        if self.target.is_some() { binomial(width - 1, size - 1) } else { binomial(width, size) }
    }
}

/// The budget and the callback.
struct Clock<'c> {
    settings: &'c Search<'c>,
    start: Instant,
    done: AtomicUsize,
    total: usize,
}

impl Clock<'_> {
    /// Whether to go on with work that may take this share of the budget.
    fn flow(&self, share: f64) -> ControlFlow<()> {
        let (done, Search { budget, progress, .. }) = (self.done.load(Relaxed), self.settings);
        let has_begun = done > 0 || share < 1.0;
        if has_begun && budget.is_some_and(|budget| self.start.elapsed() > budget.mul_f64(share)) {
            return ControlFlow::Break(());
        }
        progress.map_or(ControlFlow::Continue(()), |tell| tell(done.min(self.total), self.total))
    }
}

struct Run<'r, T: PairMeasure> {
    test: &'r T,
    ranking: Option<&'r dyn JointMeasure>,
    frame: &'r Frame<'r>,
    tester: Tester<'r, T>,
    significance: Significance<'r>,
    /// The rows of the first look at a long table, and a tester that takes them as independent.
    first_rows: &'r Frame<'r>,
    pairs: Tester<'r, T>,
    clock: &'r Clock<'r>,
}

impl<T: PairMeasure> Run<'_, T> {
    /// The first few of the screen, and up to `room` in all of those that could be discoveries.
    fn likeliest_triples(&self, room: usize, found: &mut Found) -> Vec<Vec<usize>> {
        let go_on = || self.clock.flow(SCREEN_SHARE).is_continue();
        let leads = triples::screen(self.frame, self.clock.settings.target, room + 1, &go_on);
        let possible = self.clock.settings.possible(self.frame.series().len(), 3) as f64;
        // Benjamini and Hochberg's rule on the screen's rough p-values.
        let passes = |place: &usize| {
            let p_value = tails::chi_squared(leads.best[*place].evidence, 1.0);
            p_value * possible <= SCREEN_RATE * (place + 1) as f64
        };
        let passing = (0..leads.best.len()).take_while(passes).count();
        found.was_stopped |= !leads.is_complete;
        found.is_crowded = passing > room;
        let best = leads.best.iter().take(passing.max(FEW_TRIPLES).min(room));
        best.map(|lead| lead.columns.to_vec()).collect()
    }

    /// Collects the results that are defined. Returns whether the work was stopped.
    fn in_batches<I: Sync, R: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<R, Error> + Sync,
        results: &mut Vec<R>,
    ) -> Result<bool, Error> {
        let threads = rayon::current_num_threads();
        let mut rest = items;
        while !rest.is_empty() {
            if self.clock.flow(1.0).is_break() {
                return Ok(true);
            }
            // Batches grow, since one set may be slow or take microseconds.
            let size = threads * (1 + (items.len() - rest.len()) / MAX_BATCH).min(MAX_BATCH);
            let (batch, later) = rest.split_at(size.min(rest.len()));
            match batch
                .par_iter()
                .map(|item| Error::split(work(item)))
                .collect::<Result<Vec<_>, _>>()
            {
                Err(Error::Cancelled) => return Ok(true),
                of_batch => results.extend(of_batch?.into_iter().flatten()),
            }
            self.clock.done.fetch_add(batch.len(), Relaxed);
            rest = later;
        }
        Ok(false)
    }

    fn judge(&self, columns: &[usize]) -> Result<Subspace, Error> {
        let responses = self.responses(columns)?.places;
        let report = match columns.len() {
            2 => self.tester.answer(Query::Interaction(columns))?,
            size => {
                let own =
                    Frame::new(self.series(columns))?.structured(self.frame.structure().clone())?;
                let stopping = Stopping { settled: SETTLED, negligible: NEGLIGIBLE };
                stopping.answer(
                    self.test,
                    &own,
                    self.significance,
                    Query::InteractionOn {
                        columns: &Vec::from_iter(0..size),
                        responses: &responses,
                    },
                )?
            }
        };
        let score = match self.ranking {
            Some(measure) => self.rank(measure, columns)?,
            None => report.score,
        };
        let p_value = report.p_value.unwrap_or(1.0);
        let response = responses.iter().exactly_one().ok().map(|&place| columns[place]);
        Ok(Subspace {
            columns: columns.to_vec(),
            response,
            score,
            n: report.n,
            p_value,
            q_value: 1.0,
        })
    }

    fn responses(&self, columns: &[usize]) -> Result<Responses, Error> {
        Responses::of(columns, self.clock.settings.target, self.first_rows, &self.pairs)
    }

    fn rank(&self, measure: &dyn JointMeasure, columns: &[usize]) -> Result<f64, Error> {
        let mut rows = self.frame.rows();
        if let Some(budget) = self.clock.settings.budget {
            let allowed = RANKING_SHARE * budget.as_nanos() as f64;
            while rows >= 2 * LEAST_RANKED_ROWS
                && measure.work(rows as f64, columns.len() as f64) > allowed
            {
                rows /= 2;
            }
        }
        let set = Frame::new(sampled(&self.series(columns), rows, self.frame.structure()))?;
        measure.evaluate(&set.complete(&Vec::from_iter(0..columns.len()))?)
    }

    fn series(&self, columns: &[usize]) -> Vec<Series<'_>> {
        columns.iter().map(|&column| self.frame.series()[column].clone()).collect()
    }

    /// Where two links are strong and curved, the products can pick up what the simpler terms miss.
    /// The conditional test is not misled by that. Returns whether the work was stopped.
    fn rule_out_chains(&self, triples: &mut Vec<Subspace>) -> Result<bool, Error> {
        let is_doubtful = |triple: &mut Subspace| {
            triple.q_value <= WORTH_CHECKING
                && self.responses(&triple.columns).is_ok_and(|responses| responses.may_be_chain)
        };
        let mut doubtful: Vec<Subspace> = triples.extract_if(.., is_doubtful).collect();
        doubtful.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        let (first, mut rest) = doubtful.split_at(doubtful.len().min(ALWAYS_CHECKED));
        triples.extend(self.checked(first)?);
        while let Some(batch) =
            rest.split_off(..CHECKED_TOGETHER.min(rest.len())).filter(|batch| !batch.is_empty())
        {
            if self.clock.flow(1.0).is_break() {
                return Ok(true);
            }
            triples.extend(self.checked(batch)?);
        }
        Ok(false)
    }

    /// Tests each two of a triple given the third, unless that is the target. The tests that share a given column share its fits.
    fn checked(&self, triples: &[Subspace]) -> Result<Vec<Subspace>, Error> {
        let stopping = Stopping { settled: NO_DOUBT, negligible: NEGLIGIBLE };
        let of_given = |given: usize| {
            let tester =
                Tester::new(self.test, self.first_rows, Significance::Formula)?.for_given(&[given]);
            let mut p_values = Vec::new();
            for (place, triple) in
                triples.iter().enumerate().filter(|(_, triple)| triple.columns.contains(&given))
            {
                let pair = Vec::from_iter(
                    triple.columns.iter().copied().filter(|&column| column != given),
                );
                let mut report = Error::split(tester.answer(Query::Given {
                    x: pair[0],
                    y: pair[1],
                    given: &[given],
                }))?
                .ok();
                if self.first_rows.rows() < self.frame.rows()
                    && report.is_none_or(|report| !stopping.is_decided(report))
                {
                    let frame = Frame::new(self.series(&[pair[0], pair[1], given]))?
                        .structured(self.frame.structure().clone())?;
                    report =
                        Error::split(confirm(self.test, &frame, Significance::Formula, stopping))?
                            .ok();
                }
                // A column that one other determines has no test, and needs no third.
                p_values.push((place, report.and_then(|report| report.p_value).unwrap_or(1.0)));
            }
            Ok(p_values)
        };
        let mut givens =
            BTreeSet::from_iter(triples.iter().flat_map(|triple| triple.columns.iter().copied()));
        givens.retain(|&given| Some(given) != self.clock.settings.target);
        let mut checked = triples.to_vec();
        for (place, p_value) in
            givens.into_par_iter().map(of_given).collect::<Result<Vec<_>, Error>>()?.concat()
        {
            if p_value > NO_DOUBT {
                checked[place].p_value = checked[place].p_value.max(p_value);
            }
            if p_value > SIGNIFICANT && self.ranking.is_none() {
                checked[place].score = 0.0;
            }
        }
        Ok(checked)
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
