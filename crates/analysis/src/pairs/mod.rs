//! Every pair of columns.

mod matrix;
mod pair;
mod screen;

use std::ops::Range;

use depmeter_measure::{
    Error, PairMeasure, Progress, Query, Sample, Screening, Significance, Tester,
};
use itertools::iproduct;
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
        self.gather(measure, frame, [0..width, ys], total, Part::Whole)?.finish()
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
        let mut screen = Screen::new(total, self.top, self.fdr);
        if part == Part::Whole && self.top.is_none() && self.fdr.is_none() {
            screen.reserve(total as usize);
        }
        let score = |tester: &Tester<'_, M>, screen: &mut Screen, screenings: Vec<Screening>| {
            screen.score_screenings(screenings, frame.rows(), |screening| {
                counter.advance(0)?;
                self.pair(tester, frame, screening.x, screening.y)
            })
        };
        // Most pairs that may be discoveries turn out to be none, so they are deferred until all are counted.
        let waits = part == Part::Whole && self.top.is_none();
        let mut waiting = Deferred::default();
        let cells = frame.rows() * if self.given > 0 { FITTED_SIZE } else { 1 };
        for (xs, ys) in iproduct!(tiles(xs, cells), tiles(ys, cells)) {
            let screenings = self.tile(&tester, frame, [xs, ys], &counter, &mut screen)?;
            if waits {
                waiting.add(screenings, &screen)?;
            } else {
                score(&tester, &mut screen, screenings)?;
            }
            tester.forget_columns();
        }
        for screenings in waiting.discoveries(&mut screen) {
            score(&tester, &mut screen, screenings)?;
            tester.forget_columns();
        }
        Ok(screen)
    }

    /// Scores the pairs of a tile, except those that batch screening can test. Those it counts and returns.
    fn tile<M: PairMeasure>(
        &self,
        tester: &Tester<'_, M>,
        frame: &Frame<'_>,
        [xs, ys]: [Range<usize>; 2],
        counter: &Counter<'_>,
        screen: &mut Screen,
    ) -> Result<Vec<Screening>, Error> {
        if self.target.is_none() && xs.start + 1 >= ys.end {
            return Ok(Vec::new());
        }
        let is_plain = self.target.is_none() && self.given == 0 && self.baseline.is_none();
        let screenings = match is_plain && screen.is_selective() {
            true => tester.screenings([xs.clone(), ys.clone()]),
            false => Vec::new(),
        };
        let place = |x: usize, y: usize| (y - ys.start) * xs.len() + x - xs.start;
        let mut is_screened = vec![false; xs.len() * ys.len()];
        screenings.iter().for_each(|screening| is_screened[place(screening.x, screening.y)] = true);
        counter.advance(screenings.len())?;

        // Each y stays in the cache while the columns of x pass.
        let is_wanted = |&(y, x): &(usize, usize)| {
            (x < y || (self.target == Some(y) && x != y)) && !is_screened[place(x, y)]
        };
        let wanted: Vec<(usize, usize)> =
            iproduct!(ys.clone(), xs.clone()).filter(is_wanted).collect();
        let pairs = wanted.into_par_iter().map(|(y, x)| {
            counter.step()?;
            self.pair(tester, frame, x, y)
        });
        screen.add(pairs.collect::<Result<_, _>>()?, self.baseline.is_some())?;
        screen.count_screenings(&screenings);
        Ok(screenings)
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
