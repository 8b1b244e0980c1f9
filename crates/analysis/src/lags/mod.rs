//! Which series leads which.

mod grid;
mod model;
mod source;

use depmeter_measure::{
    Error, PairMeasure, Progress, Query, Report, SIGNIFICANT, Series, Significance, Tester,
};
use depmeter_stattests::FalseDiscovery;
use rayon::prelude::*;

use crate::Frame;
use crate::progress::Counter;
pub use grid::Grid;
pub(crate) use model::{Model, Variable};
use model::{OWN_SHARE, Screened};
pub(crate) use source::Sources;

/// Pairs times lags times rows, about ten minutes' work.
const MAX_WORK: u64 = 200_000_000_000;

/// Each pair is listed, with a correlation for each lag. These many pairs, or pairs times lags, take about 1 GB.
const MAX_PAIRS: u64 = 1_000_000;
const MAX_CORRELATIONS: u64 = 100_000_000;

/// The most lags of one pair that are tried in full.
const MAX_TRIED: usize = 4;

/// A lag enters a regression, and is listed beside the best one, if it is significant at this level once all lags
/// are allowed for.
const LEVEL: f64 = 0.01;

/// A further lag is listed only if, beside the best one, it has this part of that one's score.
const OWN_PART: f64 = 0.7;

/// A lag is a rival of the best one if it has this share of its evidence. It takes its place if the values agree best
/// there, and at least by `CLOSE_AGREEMENT`.
const RIVAL_SHARE: f64 = 0.5;
const CLOSE_AGREEMENT: f64 = 0.8;

/// A lag has gaps if it has a value for less than this share of the rows.
const FILLED_SHARE: f64 = 0.8;

/// Finds by how many rows one series leads another, for any shape of link.
///
/// Each series of a pair is regressed on its own past and on the lags of the other, as in the
/// [lagged graph](crate::Graph::run_lagged). Each p-value allows for the lags tried.
///
/// ```
/// use depmeter_analysis::{Frame, Lags, Series};
///
/// let noise = |row: i32| f64::from(row * row).sin();
/// let series = |name, at: &dyn Fn(i32) -> f64| Series::floats(name, Vec::from_iter((0..500).map(at)));
/// let frame = Frame::new([series("late", &|row| noise(row - 7).abs())?, series("early", &noise)?])?;
/// let best = &Lags::default().run(&depmeter_rdc::AdaptiveRdc, &frame, &[[0, 1]])?[0];
/// assert_eq!((best.x, best.y, best.lag), (1, 0, 7));
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Lags<'l> {
    max_lag: Option<usize>,
    given: usize,
    clock: Option<&'l Series<'l>>,
    significance: Significance<'l>,
    progress: Option<Progress<'l>>,
}

/// Column x leads column y.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lead {
    /// The index of the earlier series.
    pub x: usize,
    /// That of the later one.
    pub y: usize,
    /// By how many rows, or ticks of the clock.
    pub lag: usize,
    /// The measure's score of the two, shifted by that.
    pub score: Option<f64>,
    /// The rows that then have both values.
    pub n: usize,
    /// The p-value, allowing for the lags tried.
    pub p_value: f64,
    /// The share of false discoveries to expect among the pairs with this p-value or less.
    pub q_value: f64,
    /// The multiple correlation of the two series' innovations at each lag of y behind x, from minus the
    /// longest on.
    pub profile: Vec<f64>,
}

/// One lag of a pair.
#[derive(Clone, Copy)]
struct Found {
    earlier: Variable,
    later: usize,
    /// It allows for all lags of the pair.
    p_value: f64,
}

/// The search for the lags of one pair.
struct Search<'s> {
    /// Each series on its own past and on any given ones.
    models: &'s [Model<'s>],
    pair: [usize; 2],
    /// For each of the two as the later one.
    screened: [Vec<Screened>; 2],
    reach: usize,
}

impl<'l> Lags<'l> {
    /// Sets the longest lag. `None` is as in [`Grid::new`].
    #[must_use]
    pub fn max_lag(self, max_lag: Option<usize>) -> Self {
        Self { max_lag, ..self }
    }

    /// Accounts for this number of series at the end of the frame, at every lag. They are in no pair.
    #[must_use]
    pub fn given(self, given: usize) -> Self {
        Self { given, ..self }
    }

    /// Sets the clock, in whose order the rows of each group stand. Its gaps then count as rows.
    #[must_use]
    pub fn clock(self, clock: Option<&'l Series<'l>>) -> Self {
        Self { clock, ..self }
    }

    /// Sets where the p-value comes from if only the lag 0 is tried.
    #[must_use]
    pub fn significance(self, significance: Significance<'l>) -> Self {
        Self { significance, ..self }
    }

    /// Sets a callback that follows the work and can cancel it.
    #[must_use]
    pub fn progress(self, progress: Progress<'l>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Refuses more pairs than [`run`](Self::run) takes, before a list of them is made.
    ///
    /// # Errors
    ///
    /// If there are more than a million.
    pub fn check_pairs(pairs: u64) -> Result<(), Error> {
        Error::check_limit("pairs of series", MAX_PAIRS, pairs, "use fewer columns")
    }

    /// The best lag of each of some pairs, and any other that stands by itself, the surest first. The
    /// rows are taken as ordered, within the frame's groups if it has any.
    ///
    /// # Errors
    ///
    /// If the longest lag is more than half the rows, an index is out of range, the work is past its
    /// limit, or on cancellation.
    pub fn run(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        pairs: &[[usize; 2]],
    ) -> Result<Vec<Lead>, Error> {
        Self::check_pairs(pairs.len() as u64)?;
        frame.filled().select(&pairs.concat())?.require_no_weights("a search for lags")?;
        let grid = Grid::new(frame, self.clock, self.max_lag)?;
        let tried = 2 * grid.reach() + 1;
        let correlations = pairs.len() as u64 * tried as u64;
        Error::check_limit("pairs times lags", MAX_CORRELATIONS, correlations, "use fewer")?;
        let work = correlations.saturating_mul(grid.len() as u64);
        Error::check_limit("pairs times lags times rows", MAX_WORK, work, "use fewer")?;

        let (sources, level) = (Sources::new(frame, &grid)?, LEVEL / tried as f64);
        let width = frame.series().len().saturating_sub(self.given);
        let given = Vec::from_iter(width..frame.series().len());
        let alone = |column: usize| sources.model(column).extended(&given, 0, level);
        let models: Vec<Model<'_>> = (0..frame.series().len()).into_par_iter().map(alone).collect();
        let scored = match given[..] {
            [] => frame.clone(),
            _ => {
                let left = models
                    .iter()
                    .zip(frame.series())
                    .map(|(model, series)| model.residuals(series));
                Frame::new(left.collect::<Result<Vec<_>, _>>()?)?
                    .structured(frame.structure().clone())?
            }
        };

        let counter = Counter::new(self.progress, pairs.len());
        let of_pair = |&pair: &[usize; 2]| {
            counter.step()?;
            let (search, mut leads) = (Search::new(&models, pair, grid.reach()), Vec::new());
            for Found { earlier: Variable { column: x, lag }, later: y, p_value } in
                search.standing_lags()
            {
                let report = Error::split(self.report(measure, &scored, &grid, [x, y], lag))?.ok();
                let p_value = report.and_then(|report| report.p_value).unwrap_or(p_value);
                let (score, n) =
                    (report.map(|report| report.score), report.map_or(0, |report| report.n));
                leads.push(Lead {
                    x,
                    y,
                    lag,
                    score,
                    n,
                    p_value,
                    q_value: 1.0,
                    profile: search.profile(y),
                });
            }
            Ok(leads)
        };
        let found: Vec<Vec<Lead>> = pairs.par_iter().map(of_pair).collect::<Result<_, Error>>()?;

        let mut leads = Vec::from_iter(found.into_iter().flatten());
        let mut tests = FalseDiscovery::new(leads.len() as u64);
        tests.extend(leads.iter().map(|lead| lead.p_value));
        let q_values = tests.q_values(0);
        leads.iter_mut().for_each(|lead| lead.q_value = q_values.of(lead.p_value));
        let size = |lead: &Lead| lead.score.map_or(0.0, f64::abs);
        leads.sort_by(|a, b| a.p_value.total_cmp(&b.p_value).then(size(b).total_cmp(&size(a))));
        Ok(leads)
    }

    /// The measure's score of y and an earlier x. If there is only one lag, the pair is also tested as any is.
    fn report(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        grid: &Grid,
        columns: [usize; 2],
        lag: usize,
    ) -> Result<Report, Error> {
        let [x, y] = columns.map(|column| &frame.series()[column]);
        let pair = match lag {
            0 => Frame::new([x.clone(), y.clone()])?.structured(frame.structure().clone())?,
            _ => Frame::new(grid.shifted([x, y], lag)?)?,
        };
        let significance = if grid.reach() == 0 { self.significance } else { Significance::Skip };
        Tester::new(measure, &pair, significance)?.answer(Query::Between { x: &[0], y: &[1] })
    }
}

impl<'s> Search<'s> {
    fn new(models: &'s [Model<'s>], pair: [usize; 2], reach: usize) -> Self {
        let screened = [0, 1].map(|later| models[pair[later]].screened(pair[1 - later]));
        Self { models, pair, screened, reach }
    }

    /// Each series may lead the other, or go with it in the same row.
    fn tried(&self) -> f64 {
        2.0 * (self.reach + 1) as f64
    }

    /// The likeliest lag, and any others that the regression needs beside it.
    fn standing_lags(&self) -> Vec<Found> {
        let mut all = Vec::new();
        for (later, screened) in self.pair.into_iter().zip(&self.screened) {
            all.extend(screened.iter().map(|one| (later, one)));
        }
        all.sort_by(|(_, a), (_, b)| b.evidence.total_cmp(&a.evidence));
        let Some(&(later, best)) = all.first() else {
            return vec![self.found(self.pair[1], 0, 1.0)];
        };
        let first = self.models[later].test(best.variable, None);
        let mut standing = vec![self.found(later, best.variable.lag, first.p_value)];

        // Very smooth series have hardly any innovations, and where a lag has gaps its neighbours stand in for it.
        // The values then tell the lag better than the evidence does.
        let is_significant = standing[0].p_value <= SIGNIFICANT;
        if !is_significant
            || self.models[later].agreement(best.variable).share_of_rows < FILLED_SHARE
        {
            let mut highest = CLOSE_AGREEMENT;
            for &(target, one) in all
                .iter()
                .filter(|(_, one)| !is_significant || one.evidence >= RIVAL_SHARE * best.evidence)
            {
                let correlation = self.models[target].agreement(one.variable).correlation;
                if correlation > highest {
                    (standing[0], highest) =
                        (self.found(target, one.variable.lag, first.p_value), correlation);
                }
            }
            return standing;
        }

        all.retain(|(target, one)| {
            let is_mirrored = *target != later && one.variable.lag == 0 && best.variable.lag == 0;
            one.evidence >= OWN_SHARE * best.evidence && !is_mirrored
        });
        all.truncate(MAX_TRIED);
        for target in self.pair {
            let tried = Vec::from_iter(
                all.iter().filter(|(own, _)| *own == target).map(|(_, one)| one.variable),
            );
            if tried.iter().all(|&variable| variable == best.variable) {
                continue;
            }
            let mut model = self.models[target].clone();
            model.parents = model.selected(tried.clone(), LEVEL / self.tried());
            let best_score =
                if target == later { model.test(best.variable, None).score } else { first.score };
            for variable in tried
                .into_iter()
                .filter(|&one| one != best.variable && model.parents.contains(&one))
            {
                let test = model.test(variable, (target == later).then_some(best.variable));
                let found = self.found(target, variable.lag, test.p_value);
                let is_listed = standing.iter().any(|one| one.earlier == found.earlier);
                if found.p_value <= LEVEL && test.score >= OWN_PART * best_score && !is_listed {
                    standing.push(found);
                }
            }
        }
        standing
    }

    /// Within one row, the pair keeps its order.
    fn found(&self, later: usize, lag: usize, p_value: f64) -> Found {
        let later = if lag == 0 { self.pair[1] } else { later };
        let earlier = Variable { column: self.pair[0] + self.pair[1] - later, lag };
        Found { earlier, later, p_value: (p_value * self.tried()).min(1.0) }
    }

    /// As [`Lead::profile`], with this column as y.
    fn profile(&self, y: usize) -> Vec<f64> {
        let mut profile = vec![0.0_f64; 2 * self.reach + 1];
        for (later, screened) in self.pair.into_iter().zip(&self.screened) {
            for one in screened {
                let place = if later == y {
                    self.reach + one.variable.lag
                } else {
                    self.reach - one.variable.lag
                };
                profile[place] = profile[place].max(one.correlation);
            }
        }
        profile
    }
}
