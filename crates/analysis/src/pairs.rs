//! Every pair of columns.

use std::ops::Range;

use depmeter_measure::{
    Error, PairMeasure, Permutations, Progress, Report, Sample, Scorer, Significance,
    SimulatedNull, Structure, with_sides,
};
use rayon::prelude::*;

use crate::screen::{KEEP_FEWER, MAX_KEPT, Pair, Screen, Screened};
use crate::{Frame, report, undefined};

/// Pairs times rows: a day's work for a few cores. It is 100,000 columns of 20,000 rows.
const MAX_WORK: u64 = 100_000_000_000_000;

/// What a measure learns of each column is kept for one tile at a time. A side of a tile has about
/// this many cells, within these numbers of columns.
const TILE_CELLS: usize = 4_000_000;
const TILE_COLUMNS: Range<usize> = 4..512;

/// A second measure, for [`Pairs::beyond`].
pub type Baseline<'b> = &'b (dyn Fn(&Sample<'_>, &Sample<'_>) -> Result<f64, Error> + Sync);

/// Scores and tests every pair of columns, each on the rows that have both values.
///
/// A pair for which the measure is not defined gets its reason, and changes no other result. Each
/// score equals that of the pair alone. Without [`top`](Self::top) or [`fdr`](Self::fdr) there may
/// be 20 million pairs, which is 6,325 columns.
#[derive(Clone, Copy, Default)]
pub struct Pairs<'p> {
    target: Option<usize>,
    top: Option<usize>,
    fdr: Option<f64>,
    significance: Significance<'p>,
    shared_null: Option<Permutations<'p>>,
    baseline: Option<Baseline<'p>>,
    progress: Option<Progress<'p>>,
}

impl<'p> Pairs<'p> {
    /// Scores only the pairs of one column with each other, with that one as y.
    #[must_use]
    pub fn target(self, target: Option<usize>) -> Self {
        Self { target, ..self }
    }

    /// Keeps only so many of the strongest pairs. The q-values are still those of all pairs.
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

    /// Simulates one null with these permutations, for all pairs without ties or gaps. That is
    /// right only for a measure that uses ranks alone.
    #[must_use]
    pub fn shared_null(self, shared_null: Option<Permutations<'p>>) -> Self {
        Self { shared_null, ..self }
    }

    /// Keeps only the pairs that score higher than the size of a baseline, and ranks them by the
    /// gap.
    #[must_use]
    pub fn beyond(self, baseline: Option<Baseline<'p>>) -> Self {
        Self { baseline, ..self }
    }

    /// Sets a callback that follows the work and can cancel it.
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
        let width = frame.filled().require_several_columns()?.width();
        let (ys, total) = match self.target {
            Some(index) if index >= width => {
                return Err(Error::NoSuchColumn { index, columns: width });
            }
            Some(target) => (target..target + 1, width as u64 - 1),
            None => (0..width, width as u64 * (width as u64 - 1) / 2),
        };
        Ok(self.screen(measure, frame, [0..width, ys], total)?.finish())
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
        [xs, ys]: [Range<usize>; 2],
        total: u64,
    ) -> Result<Screen, Error> {
        self.check(measure, frame, total)?;
        frame.filled().select(&[xs.end.saturating_sub(1), ys.end.saturating_sub(1)])?;
        let shared = self.shared_null.filter(|_| *frame.structure() == Structure::Independent);
        let null = shared
            .map(|permutations| undefined(permutations.simulate(measure, frame.rows())))
            .transpose()?
            .and_then(Result::ok);
        let is_wanted = |x: usize, y: usize| x < y || (self.target == Some(y) && x != y);
        let size = (TILE_CELLS / frame.rows()).clamp(TILE_COLUMNS.start, TILE_COLUMNS.end);
        let tiles = |range: Range<usize>| {
            range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
        };
        let mut screen = Screen::new(total, self.top, self.fdr);
        let mut done = 0;
        for (xs, ys) in tiles(xs).flat_map(|xs| tiles(ys.clone()).map(move |ys| (xs.clone(), ys))) {
            let tile = Tile {
                pairs: self,
                measure,
                frame,
                scorer: measure.bind(frame.filled())?,
                null: null.as_ref(),
            };
            // Each y stays in the cache while the columns of x pass.
            let wanted: Vec<(usize, usize)> = ys
                .flat_map(|y| xs.clone().map(move |x| (x, y)))
                .filter(|&(x, y)| is_wanted(x, y))
                .collect();
            let finished = std::sync::atomic::AtomicUsize::new(done);
            let results = wanted.par_iter().map(|&(x, y)| {
                report(
                    self.progress,
                    finished.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
                    total as usize,
                )?;
                tile.pair(x, y)
            });
            screen.add(results.collect::<Result<_, _>>()?, self.baseline.is_some())?;
            done += wanted.len();
        }
        Ok(screen)
    }

    fn check<M: PairMeasure>(
        &self,
        measure: &M,
        frame: &Frame<'_>,
        total: u64,
    ) -> Result<(), Error> {
        let fdr = self.fdr.unwrap_or(1.0);
        Error::check_setting(
            fdr > 0.0 && fdr <= 1.0,
            "the false discovery rate",
            "above 0 and at most 1",
            fdr,
        )?;
        Error::check_limit(
            "pairs",
            MAX_WORK / frame.rows().max(1000) as u64,
            total,
            "use fewer columns or rows",
        )?;
        if self.fdr.is_none() {
            Error::check_limit(
                "pairs to keep",
                MAX_KEPT,
                self.top.map_or(total, |top| total.min(top as u64)),
                KEEP_FEWER,
            )?;
        }
        measure.validate()
    }
}

struct Tile<'t, M: PairMeasure> {
    pairs: &'t Pairs<'t>,
    measure: &'t M,
    frame: &'t Frame<'t>,
    scorer: Scorer<'t, M>,
    null: Option<&'t SimulatedNull>,
}

impl<M: PairMeasure> Tile<'_, M> {
    fn pair(&self, x: usize, y: usize) -> Result<Pair, Error> {
        let keep = self.frame.complete_rows(&[x, y])?;
        let n = keep
            .as_ref()
            .map_or(self.frame.rows(), |keep| keep.iter().filter(|&&is_kept| is_kept).count());
        let report = undefined(match &keep {
            None => self.without_gaps(x, y),
            Some(keep) => self.with_gaps(x, y, keep),
        })?;
        let baseline = self
            .pairs
            .baseline
            .and_then(|baseline| self.sides(x, y).and_then(|[x, y]| baseline(&x, &y)).ok());
        let (p_value, null) =
            report.as_ref().map_or((None, None), |report| (report.p_value, report.null));
        Ok(Pair {
            x,
            y,
            n,
            score: report.map(|report| report.score).map_err(|error| error.to_string().into()),
            baseline,
            p_value,
            q_value: None,
            null,
        })
    }

    fn without_gaps(&self, x: usize, y: usize) -> Result<Report, Error> {
        let is_plain = |index| {
            let column = self.frame.filled().column(index);
            !column.is_categorical() && !column.ranking().has_ties()
        };
        match self.null {
            Some(null) if is_plain(x) && is_plain(y) => self
                .scorer
                .with_columns(x, y, |x, y| null.test(self.measure, x, y))
                .map(Report::from),
            _ => self
                .scorer
                .with_columns(x, y, |x, y| self.pairs.significance.report(self.measure, x, y)),
        }
    }

    fn with_gaps(&self, x: usize, y: usize, keep: &[bool]) -> Result<Report, Error> {
        let significance = self.pairs.significance;
        let filled = self.frame.filled();
        if significance.takes_formula(filled.structure())
            && let Some(test) =
                self.measure.test_kept_rows(filled.column(x), filled.column(y), keep)
        {
            return Ok(test.into());
        }
        let [x, y] = self.sides(x, y)?;
        with_sides(self.measure, &x, &y, |x, y| significance.report(self.measure, x, y))
    }

    fn sides(&self, x: usize, y: usize) -> Result<[Sample<'_>; 2], Error> {
        let both = self.frame.complete(&[x, y])?;
        Ok([both.select(&[0])?, both.select(&[1])?])
    }
}
