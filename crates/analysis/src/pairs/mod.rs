//! Every pair of columns.

mod matrix;
mod pair;
mod screen;

use std::ops::Range;

use depmeter_measure::{
    Covered, Error, PairMeasure, Progress, Query, Sample, Significance, Tester, TilePair,
};
use rayon::prelude::*;

use crate::Frame;
use crate::progress::Counter;
pub use matrix::Matrix;
pub use pair::Pair;
use screen::{Deferred, KEEP_FEWER, MAX_KEPT};
pub use screen::{Screen, Screened};

/// Pairs times rows: a day's work for a few cores. It is 100,000 columns of 20,000 rows.
const MAX_WORK: u64 = 100_000_000_000_000;

/// What a measure learns of each column is kept for one tile at a time. A side of a tile has about
/// this many cells, within these numbers of columns.
const TILE_CELLS: usize = 4_000_000;
const TILE_COLUMNS: Range<usize> = 4..512;

/// The fit of a column on given ones takes about this many times its memory.
const FITTED_SIZE: usize = 8;

/// A second measure, for [`Pairs::beyond`].
pub type Baseline<'b> = &'b (dyn Fn(&Sample<'_>, &Sample<'_>) -> Result<f64, Error> + Sync);

/// How much of a table is at hand.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// All of it, and it can be tested again if skipping p-values proves wrong.
    FirstTry,
    Whole,
    Block,
}

/// Scores and tests every pair of columns, each on the rows that have both values.
///
/// A pair for which the measure is not defined gets its reason, and changes no other result. Each
/// score equals that of the pair alone. Without [`top`](Self::top) or [`fdr`](Self::fdr) there may
/// be 20 million pairs, which is 6,325 columns.
#[derive(Clone, Copy, Default)]
pub struct Pairs<'p> {
    target: Option<usize>,
    given: usize,
    top: Option<usize>,
    fdr: Option<f64>,
    least_score: f64,
    significance: Significance<'p>,
    baseline: Option<Baseline<'p>>,
    progress: Option<Progress<'p>>,
}

impl<'p> Pairs<'p> {
    /// Scores only the pairs of one column with each other, with that one as y.
    #[must_use]
    pub fn target(self, target: Option<usize>) -> Self {
        Self { target, ..self }
    }

    /// Accounts in every pair for this number of columns at the end of the frame, which are in no pair.
    #[must_use]
    pub fn given(self, given: usize) -> Self {
        Self { given, ..self }
    }

    /// Keeps only this number of the strongest pairs. The q-values are still those of all pairs.
    #[must_use]
    pub fn top(self, top: Option<usize>) -> Self {
        Self { top, ..self }
    }

    /// Keeps only the pairs whose q-value is at most this, in (0, 1].
    #[must_use]
    pub fn fdr(self, fdr: Option<f64>) -> Self {
        Self { fdr, ..self }
    }

    /// Keeps only the pairs whose score has at least this size. The q-values are still those of all pairs.
    #[must_use]
    pub fn at_least(self, least_score: f64) -> Self {
        Self { least_score, ..self }
    }

    /// Sets the source of the p-values.
    #[must_use]
    pub fn significance(self, significance: Significance<'p>) -> Self {
        Self { significance, ..self }
    }

    /// Keeps only the pairs that score higher than the size of a baseline, and ranks them by the
    /// gap.
    #[must_use]
    pub fn beyond(self, baseline: Option<Baseline<'p>>) -> Self {
        Self { baseline, ..self }
    }

    /// Sets a callback that follows the work and can cancel it. It replaces that of any
    /// permutations.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Scores the pairs of a frame.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, the frame has one column or is past a limit, or on
    /// cancellation.
    pub fn run<M: PairMeasure>(&self, measure: &M, frame: &Frame<'_>) -> Result<Screened, Error> {
        let width =
            frame.filled().require_several_columns()?.width().saturating_sub(self.given).max(2);
        let (ys, total) = match self.target {
            Some(index) if index >= width => {
                return Err(Error::NoSuchColumn { index, columns: width });
            }
            Some(target) => (target..target + 1, width as u64 - 1),
            None => (0..width, width as u64 * (width as u64 - 1) / 2),
        };
        let gather = |part: Part| self.gather(measure, frame, [0..width, ys.clone()], total, part);
        let mut screen = gather(Part::FirstTry)?;
        if screen.is_exact() { screen.finish() } else { gather(Part::Whole)?.finish() }
    }

    /// Scores the pairs of an x in the first range with a later y in the second, as part of a table
    /// that has `total` pairs. It is for spreading a table over machines.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn screen<M: PairMeasure>(
        &self,
        measure: &M,
        frame: &Frame<'_>,
        ranges: [Range<usize>; 2],
        total: u64,
    ) -> Result<Screen, Error> {
        self.gather(measure, frame, ranges, total, Part::Block)
    }

    fn gather<M: PairMeasure>(
        &self,
        measure: &M,
        frame: &Frame<'_>,
        [xs, ys]: [Range<usize>; 2],
        total: u64,
        part: Part,
    ) -> Result<Screen, Error> {
        self.check(frame, total)?;
        frame.filled().select(&[xs.end.saturating_sub(1), ys.end.saturating_sub(1)])?;
        let counter = Counter::new(self.progress, total as usize);
        let within_pair = counter.within_step();
        let significance = match self.progress {
            Some(_) => self.significance.progress(&within_pair),
            None => self.significance,
        };
        let significance = match (self.fdr, significance) {
            (Some(fdr), Significance::Affordable(_) | Significance::Automatic(_))
                if !frame.structure().are_independent() =>
            {
                significance.reaching(fdr, total as usize)
            }
            _ => significance,
        };
        let mut tester = Tester::new(measure, frame, significance)?
            .for_pairs(total)?
            .for_given(&self.given_columns(frame));
        let mut screen = Screen::new(total, self.top, self.fdr, self.least_score);
        if part != Part::Block && self.top.is_none() && self.fdr.is_none() {
            screen.reserve(total as usize);
        }
        let score = |tester: &Tester<'_, M>, screen: &mut Screen, tested: Vec<TilePair>| {
            screen.score(tested, frame.rows(), |pair| {
                counter.advance(0)?;
                self.pair(tester, frame, pair.x, pair.y)
            })
        };
        // Most pairs that may be discoveries turn out to be none, so they are deferred until all are counted.
        let waits = part != Part::Block && self.top.is_none();
        let mut waiting = Deferred::default();
        let cells = frame.rows() * if self.given > 0 { FITTED_SIZE } else { 1 };
        let is_plain = self.target.is_none() && self.given == 0 && self.baseline.is_none();
        for xs in tiles(xs, cells) {
            let tile =
                (is_plain && screen.is_selective()).then(|| tester.tile(xs.clone())).flatten();
            let later =
                if self.target.is_some() { ys.clone() } else { ys.start.max(xs.start)..ys.end };
            for ys in tiles(later, cells) {
                let covered = tile.as_ref().map_or_else(Covered::default, |tile| {
                    tile.test(ys.clone(), screen.interest(frame.rows(), part == Part::FirstTry))
                });
                let (count, others) = self.split(&covered, [xs.clone(), ys]);
                counter.advance(count)?;
                screen.count(&covered.pairs, count);
                let others = others.into_par_iter().map(|[x, y]| {
                    counter.step()?;
                    self.pair(&tester, frame, x, y)
                });
                screen.add(others.collect::<Result<_, _>>()?, self.baseline.is_some())?;
                if waits {
                    waiting.add(covered.pairs, &screen)?;
                } else {
                    score(&tester, &mut screen, covered.pairs)?;
                }
                tester.forget_columns();
            }
        }
        for tested in waiting.discoveries(&mut screen) {
            score(&tester, &mut screen, tested)?;
            tester.forget_columns();
        }
        Ok(screen)
    }

    /// The number of wanted pairs of some columns that are covered, and a list of the others.
    fn split(&self, covered: &Covered, [xs, ys]: [Range<usize>; 2]) -> (usize, Vec<[usize; 2]>) {
        let (mut count, mut others) = (0, Vec::new());
        // Each y stays in the cache while the columns of x pass.
        for y in ys {
            for x in xs.clone().filter(|&x| x < y || (self.target == Some(y) && x != y)) {
                if covered.contains(x, y) {
                    count += 1;
                } else {
                    others.push([x, y]);
                }
            }
        }
        (count, others)
    }

    fn pair<M: PairMeasure>(
        &self,
        tester: &Tester<'_, M>,
        frame: &Frame<'_>,
        x: usize,
        y: usize,
    ) -> Result<Pair, Error> {
        let given = self.given_columns(frame);
        let mut pair = match Error::split(tester.answer(Query::Given { x, y, given: &given }))? {
            Ok(report) => Pair::scored(x, y, report),
            Err(error) => Pair::undefined(
                x,
                y,
                frame.count_complete(&[&[x, y], &given[..]].concat())?,
                &error,
            ),
        };
        if let Some(baseline) = self.baseline {
            pair.baseline = frame.sides(&[x], &[y]).and_then(|[x, y]| baseline(&x, &y)).ok();
        }
        Ok(pair)
    }

    fn given_columns(&self, frame: &Frame<'_>) -> Vec<usize> {
        let width = frame.series().len();
        (width.saturating_sub(self.given)..width).collect()
    }

    fn check(&self, frame: &Frame<'_>, total: u64) -> Result<(), Error> {
        Error::check_rate("the false discovery rate", self.fdr.unwrap_or(1.0))?;
        let most_pairs = MAX_WORK / frame.rows().max(1000) as u64;
        Error::check_limit("pairs", most_pairs, total, "use fewer columns or rows")?;
        if self.fdr.is_none() {
            let kept = self.top.map_or(total, |top| total.min(top as u64));
            Error::check_limit("pairs to keep", MAX_KEPT, kept, KEEP_FEWER)?;
        }
        Ok(())
    }
}

fn tiles(columns: Range<usize>, rows: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let size = (TILE_CELLS / rows).clamp(TILE_COLUMNS.start, TILE_COLUMNS.end);
    columns.clone().step_by(size).map(move |start| start..columns.end.min(start + size))
}
