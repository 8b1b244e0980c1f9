//! The links that no other columns explain away.

mod discoveries;

use depmeter_measure::{Error, PairMeasure, Progress, Query, Report, Significance, Tester};
use rayon::prelude::*;

use crate::progress::Counter;
use crate::{Frame, Pairs};
use discoveries::{Candidates, Discoveries, Skeleton};

/// The most columns. Their pairs are all kept.
const MAX_COLUMNS: u64 = 2000;

/// The most given columns in one test. With more, a link fades for lack of rows.
const MAX_GIVEN: usize = 4;

/// A test must keep this share of its pair's rows. Otherwise gaps would explain links away.
const KEPT_ROWS: f64 = 2.0 / 3.0;

/// Rows times tests for all sets of one size, about 20 s of one core. A test also costs as much as
/// some rows, and from the last number of rows on it fits ever more terms.
const WORK_A_SIZE: usize = 4_000_000;
const ROWS_A_TEST: usize = 200;
const LONG_ROWS: usize = 8000;

/// However much work that leaves, a link is tried with so many sets of each size.
const SETS_A_SIZE: std::ops::RangeInclusive<usize> = 1..=10;

/// Finds the direct links among the columns of a frame. It claims no direction of cause.
///
/// A pair enters if it is a discovery at the false discovery rate `level`, and leaves if a test given
/// other columns is not significant at that level. Those columns are neighbours of one of the two,
/// the likeliest first, in sets of 1 to 4. This is the skeleton of the PC-stable algorithm (Colombo
/// and Maathuis, 2014), so that the order of the columns does not matter.
///
/// ```
/// use depmeter_analysis::{Frame, Graph, Series};
/// use ndarray::Array1;
///
/// let noise = |pace: f64| Array1::from_shape_fn(500, |row| (pace * (row * row) as f64).sin());
/// let (cause, middle) = (noise(1.0), noise(1.0) + noise(3.1));
/// let effect = middle.pow2() + noise(0.77);
/// let columns = [cause, middle, effect].map(|values| Series::floats("x", values.to_vec()));
/// let frame = Frame::new(columns.into_iter().collect::<Result<Vec<_>, _>>()?)?;
/// let found = Graph::default().level(0.01).run(&depmeter_rdc::AdaptiveRdc, &frame)?;
/// assert!(found.direct().all(|link| link.x == 1 || link.y == 1) && found.direct().count() == 2);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Graph<'p> {
    level: f64,
    progress: Option<Progress<'p>>,
}

/// Two dependent columns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The index of one column.
    pub x: usize,
    /// The index of a later one.
    pub y: usize,
    /// For a direct link, its least significant test. Otherwise the test of the pair alone.
    pub report: Report,
    /// Whether it is direct.
    pub standing: Standing,
    /// The given columns of that test, or those that explain the pair.
    pub given: Vec<usize>,
}

/// What became of a dependent pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Nothing explains it away.
    Direct,
    /// The two are near copies, of which one stands for both in all other links.
    Copies,
    /// Other columns seem to explain it, but then nothing would join its two ends. It is the strongest
    /// of the links that could.
    Joining,
    /// Other columns explain it.
    Explained,
}

/// The result of [`Graph::run`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Links {
    /// Every dependent pair: the direct ones, the near copies and the rest, each strongest first.
    pub links: Vec<Link>,
    /// For each column, the one that stands for it. That is itself, unless it is a near copy.
    pub stand_ins: Vec<usize>,
    /// How many direct links were not tried with every set of their neighbours.
    pub not_exhausted: usize,
}

impl Links {
    /// The links that nothing explains away.
    pub fn direct(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.standing != Standing::Explained)
    }
}

impl Default for Graph<'_> {
    fn default() -> Self {
        Self { level: 0.05, progress: None }
    }
}

impl<'p> Graph<'p> {
    /// Sets the level, in (0, 1]. The default is 0.05.
    #[must_use]
    pub fn level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Sets a callback that follows the work and can cancel it.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Finds the links of a frame.
    ///
    /// # Errors
    ///
    /// If the level is out of range, the measure takes no given columns, the frame has one column or
    /// more than 2,000, or on cancellation.
    pub fn run<M: PairMeasure>(&self, measure: &M, frame: &Frame<'_>) -> Result<Links, Error> {
        Error::check_rate("the level", self.level)?;
        Error::check_limit("columns", MAX_COLUMNS, frame.series().len() as u64, "use fewer")?;
        let mut pairs = Pairs::default().fdr(Some(self.level));
        if let Some(progress) = self.progress {
            pairs = pairs.progress(progress);
        }
        let screened = pairs.run(measure, frame)?;
        let found = Discoveries {
            pairs: screened.pairs.iter().map(|pair| ([pair.x, pair.y], pair)).collect(),
            frame,
        };
        let stand_ins = found.stand_ins();
        let mut links = found.links(&stand_ins);

        let tester = Tester::new(measure, frame, Significance::Formula)?;
        let mut is_exhausted = vec![true; links.len()];
        for size in 1..=MAX_GIVEN {
            let skeleton = Skeleton::new(&links, frame.series().len());
            let direct = links.iter().filter(|link| link.standing == Standing::Direct).count();
            let work = (frame.rows() + ROWS_A_TEST) * (1 + frame.rows() / LONG_ROWS);
            let limit = WORK_A_SIZE / work / direct.max(1);
            let limit = limit.clamp(*SETS_A_SIZE.start(), *SETS_A_SIZE.end());
            let counter = Counter::new(self.progress, direct);
            let tried = links
                .par_iter_mut()
                .zip(&mut is_exhausted)
                .filter(|(link, _)| link.standing == Standing::Direct);
            tried.try_for_each(|(link, is_exhausted)| {
                counter.step()?;
                let Candidates { sets, are_all } = found.sets(link, &skeleton, size, limit);
                *is_exhausted &= are_all && (size < MAX_GIVEN || sets.len() <= 1);
                self.try_sets(&tester, &found, link, sets)
            })?;
        }

        let is_cut = |(link, is_exhausted): &(&Link, bool)| {
            link.standing == Standing::Direct && !is_exhausted
        };
        let not_exhausted = links.iter().zip(is_exhausted).filter(is_cut).count();
        found.sort(&mut links);
        join_parts(&mut links, frame.series().len());
        found.sort(&mut links);
        Ok(Links { links, stand_ins, not_exhausted })
    }

    /// Tests a link given each set, until one explains it.
    fn try_sets<M: PairMeasure>(
        &self,
        tester: &Tester<'_, M>,
        found: &Discoveries<'_>,
        link: &mut Link,
        sets: Vec<Vec<usize>>,
    ) -> Result<(), Error> {
        let Some(alone) = found.pairs[&[link.x, link.y]].report() else { return Ok(()) };
        for given in sets {
            let rows = found.frame.count_complete(&[&given[..], &[link.x, link.y]].concat())?;
            if (rows as f64) < KEPT_ROWS * alone.n as f64 {
                continue;
            }
            let report = match tester.answer(Query::Given { x: link.x, y: link.y, given: &given }) {
                Ok(report) => report,
                Err(error @ (Error::NoGiven | Error::Cancelled)) => return Err(error),
                // A test that cannot be made removes nothing.
                Err(_) => continue,
            };
            if report.p_value > Some(self.level) {
                if !found.could_explain(tester, [link.x, link.y], alone, &given) {
                    continue;
                }
                (link.report, link.standing, link.given) = (alone, Standing::Explained, given);
                break;
            }
            if link.given.is_empty() || report.p_value > link.report.p_value {
                (link.report, link.given) = (report, given);
            }
        }
        Ok(())
    }
}

/// Two dependent columns are joined by a path of direct links. Columns that resemble each other can
/// explain all such paths away in turn, and then the strongest link comes back, as in Kruskal's method.
/// The links are in their order.
fn join_parts(links: &mut [Link], width: usize) {
    let mut parts: Vec<usize> = (0..width).collect();
    for link in links {
        let (kept, joined) = (parts[link.x], parts[link.y]);
        if kept == joined {
            continue;
        }
        parts.iter_mut().filter(|part| **part == joined).for_each(|part| *part = kept);
        if link.standing == Standing::Explained {
            link.standing = Standing::Joining;
            link.given.clear();
        }
    }
}
