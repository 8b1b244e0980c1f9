//! The links that no other columns explain away.
//!
//! 1. [`discoveries`] holds the pairs that are dependent at all.
//! 2. [`order`] finds each column's few parents, from the products of some features in [`gram`].
//! 3. [`confirmation`] tests each link, given the child's other parents.
//! 4. Columns that clearly depend on each other are joined, if no path joins them yet.

mod confirmation;
mod discoveries;
mod family;
mod gram;
mod lagged;
mod order;

use depmeter_measure::{Error, PairMeasure, Progress, Report};
use rayon::prelude::*;

use crate::confirm;
use crate::progress::Counter;
use crate::{Frame, Hidden, Pair, Pairs};
use discoveries::Discoveries;
use gram::Gram;

/// The most columns. Their pairs are all kept.
const MAX_COLUMNS: u64 = 2000;

/// The search reads this many rows, and weighs its evidence as if there were no more.
const SEARCHED_ROWS: usize = 4000;

/// A pair is beyond doubt if its p-value is at most this part of the level.
const CLEAR_PART: f64 = 1e-3;

/// Finds the direct links among the columns of a frame. It claims no direction of cause.
///
/// A pair enters if it is a discovery at the false discovery rate `level`. A search then gives each column
/// the few others that explain it best, and a link stays if a test given the rest of those is significant at
/// that level. Neither the order of the columns nor the number of threads changes the result.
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
    all: bool,
    max_explained: Option<usize>,
    progress: Option<Progress<'p>>,
}

/// Two dependent columns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The index of one column.
    pub x: usize,
    /// The index of a later one, or of the series that x leads.
    pub y: usize,
    /// By how many steps x comes before y. It is 0 within a row.
    pub lag: usize,
    /// For a direct link, its test given the columns of `given`. Otherwise the test of the pair alone.
    pub report: Report,
    /// Whether it is direct.
    pub standing: Standing,
    /// The given columns of its test.
    pub given: Vec<usize>,
    /// Whether it is kept only because no other path joins two columns that clearly depend on each other.
    pub is_bridge: bool,
}

impl Link {
    fn bridge(pair: &Pair) -> Self {
        Self { standing: Standing::Direct, is_bridge: true, ..alone(pair) }
    }
}

/// What became of a dependent pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The search chose it, and its test confirmed it.
    Direct,
    /// The same, for two columns that are near copies.
    Copies,
    /// Something is left of it beside the given columns, but the search found better links.
    Weak,
    /// No test could be made, or none that would have shown a link as strong as the pair's.
    Untested,
    /// The given columns explain it.
    Explained,
}

impl Standing {
    /// Whether it is a link of the graph.
    pub fn is_direct(self) -> bool {
        self <= Self::Copies
    }
}

/// The result of [`Graph::run`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Links {
    /// The direct links and then any other dependent pairs, each strongest first.
    pub links: Vec<Link>,
}

impl Links {
    /// The links that nothing explains away.
    pub fn direct(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.standing.is_direct())
    }

    /// Sorts some links, the direct ones first.
    pub fn sorted(mut links: Vec<Link>) -> Self {
        links.sort_by_key(|link| {
            (!link.standing.is_direct(), -(link.report.score.abs() * 1e9).round() as i64)
        });
        Self { links }
    }
}

impl Default for Graph<'_> {
    fn default() -> Self {
        Self { level: 0.05, all: false, max_explained: None, progress: None }
    }
}

impl<'p> Graph<'p> {
    /// Sets the level, in (0, 1]. The default is 0.05.
    #[must_use]
    pub fn level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Whether to test the other dependent pairs too, and so to say what explains each.
    #[must_use]
    pub fn all(self, all: bool) -> Self {
        Self { all, ..self }
    }

    /// Tests only this number of those other pairs, the strongest, and leaves out the rest.
    #[must_use]
    pub fn max_explained(self, max_explained: Option<usize>) -> Self {
        Self { max_explained, ..self }
    }

    /// Sets a callback that follows the work and can cancel it.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Finds the links within the rows of a frame.
    ///
    /// # Errors
    ///
    /// If the level is out of range, the measure takes no given columns, the frame has one column or
    /// more than 2,000, or on cancellation.
    pub fn run<M: PairMeasure>(&self, measure: &M, frame: &Frame<'_>) -> Result<Links, Error> {
        self.check(measure, frame)?;
        let mut pairs = Pairs::default().fdr(Some(self.level));
        if let Some(progress) = self.progress {
            pairs = pairs.progress(progress);
        }
        let found = Discoveries::new(pairs.run(measure, frame)?.pairs, frame);
        let frame = &confirm::numbered(frame);
        let (candidates, searched) =
            (found.candidates(), confirm::part(frame, SEARCHED_ROWS, &[])?);
        let rows = searched.filled().weights().total().min(SEARCHED_ROWS as f64);
        let ordering = order::search(
            &Gram::new(&searched, &candidates),
            &candidates,
            rows,
            found.order(),
            &Counter::new(self.progress, 1),
        )?;

        let mut dummies = Vec::from_iter(
            Hidden::new(frame)
                .constant_sums(frame.series().len())
                .into_iter()
                .map(|sum| sum.columns),
        );
        dummies.retain(|set| {
            set.len() > 2 && set.iter().all(|&column| frame.series()[column].distinct() == 2)
        });
        let is_chosen = |pair: &&Pair| {
            ordering.parents[pair.x].contains(&pair.y) || ordering.parents[pair.y].contains(&pair.x)
        };
        let confirmed = |pairs: Vec<&Pair>| -> Result<Vec<Link>, Error> {
            let counter = Counter::new(self.progress, pairs.len());
            let of_pair = |pair: &&Pair| {
                counter.step()?;
                let mut given = ordering.given(pair);
                for column in found.costly_confounders(pair, &dummies) {
                    if !given.contains(&column) {
                        given.push(column);
                    }
                }
                let link = self.confirmed(measure, frame, pair, given.clone())?;
                if link.standing == Standing::Untested
                    && given.iter().any(|&own| found.is_gappy(own))
                {
                    // The gaps have left too few rows to tell.
                    given.retain(|&column| !found.is_gappy(column));
                    return self.confirmed(measure, frame, pair, given);
                }
                Ok(link)
            };
            pairs.par_iter().map(of_pair).collect()
        };
        let mut links = confirmed(found.pairs.iter().filter(is_chosen).collect())?;
        let mut missed = found.bridges(&links, 1.0);
        for wave in found.strongest_waves(CLEAR_PART * self.level) {
            if !missed.iter().any(|pair| [pair.x, pair.y] == [wave.x, wave.y]) {
                missed.push(wave);
            }
        }
        missed.retain(|pair| !is_chosen(pair));
        links.extend(confirmed(missed)?);
        found.join(&mut links, CLEAR_PART * self.level);
        if self.all {
            let tested = std::collections::HashSet::<_>::from_iter(
                links.iter().map(|link| [link.x, link.y]),
            );
            let others = found.pairs.iter().filter(|pair| !tested.contains(&[pair.x, pair.y]));
            let others = Vec::from_iter(others.take(self.max_explained.unwrap_or(usize::MAX)));
            links.extend(self.explained(measure, frame, &ordering, &others)?);
        }
        links.retain(|link| self.all || link.standing.is_direct());
        Ok(Links::sorted(links))
    }

    /// The strongest link of one column of a frame, if that is beyond doubt. It serves a column that is no part of a
    /// search, such as the clock or the unit of some series.
    ///
    /// # Errors
    ///
    /// Those of [`Pairs::run`].
    pub fn strongest_link(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        column: usize,
    ) -> Result<Option<Link>, Error> {
        let pairs = Pairs::default().target(Some(column)).fdr(Some(CLEAR_PART * self.level));
        let found = Discoveries::new(pairs.run(measure, frame)?.pairs, frame);
        Ok(found.pairs.first().map(Link::bridge))
    }

    fn check(&self, measure: &impl PairMeasure, frame: &Frame<'_>) -> Result<(), Error> {
        Error::check_rate("the level", self.level)?;
        Error::check_limit("columns", MAX_COLUMNS, frame.series().len() as u64, "use fewer")?;
        measure.abilities().given.map(drop).ok_or(Error::NoGiven)
    }
}

fn alone(pair: &Pair) -> Link {
    let report = pair.report().unwrap_or(Report::new(0.0, pair.n));
    Link {
        x: pair.x,
        y: pair.y,
        lag: 0,
        report,
        standing: Standing::Untested,
        given: Vec::new(),
        is_bridge: false,
    }
}
