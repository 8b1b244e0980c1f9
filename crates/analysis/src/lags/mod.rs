//! Which series leads which.

mod grid;
mod model;

use depmeter_inference::{self as inference, FeatureRows, Lanes, Prewhitened};
use depmeter_measure::{
    Error, PairMeasure, Progress, Query, Report, Series, Significance, Structure, Tester,
};
use depmeter_regress::Regression;
use depmeter_regress::vectors::dot;
use depmeter_stattests::FalseDiscovery;
use rayon::prelude::*;

use crate::Frame;
use crate::progress::Counter;
pub use grid::Grid;
pub(crate) use model::{Model, Sources, Variable};

/// Pairs times lags times rows, about ten minutes' work.
const MAX_WORK: u64 = 200_000_000_000;

/// This many of the lags that stand out are tested in full.
const TESTED: usize = 4;

/// A further lag stands by itself if it is significant at this level, lies `APART` rows from any
/// stronger one, and has this share of the best one's evidence. A link's echoes have less.
const LEVEL: f64 = 0.01;
const APART: usize = 3;
const OWN_SHARE: f64 = 0.2;

/// A nearer lag is a rival if it has `RIVAL_SHARE` of the best one's evidence. It is a link of its own if, in a
/// regression on both, it has `SLOPE_SHARE` of the best one's slope.
const RIVAL_SHARE: f64 = 0.5;
const SLOPE_SHARE: f64 = 0.5;

/// That takes this many rows that have both lags.
const LEAST_COMPLETE: usize = 50;

/// A lag of a given series is taken out at this level. One too many costs little.
const GIVEN_LEVEL: f64 = 1e-3;

/// Values agree closely from this correlation.
const CLOSE_AGREEMENT: f64 = 0.8;

/// The features of each side by which lags are screened.
const SCREENED: usize = 4;

/// Finds by how many rows one series leads another, for any shape of link.
///
/// Each series has its own past taken out, which keeps a link from smearing over its neighbouring
/// lags. The rest are shifted against each other. Each p-value allows for the lags tried.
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

/// One series on the grid of all ticks.
struct Gridded {
    /// The row at each tick.
    rows: Vec<Option<u32>>,
    /// Those of [`Prewhitened::innovations`], with zeros where there is no value.
    innovations: [FeatureRows; 2],
    /// The first few of both kinds side by side.
    screened: Vec<Lanes>,
    /// The standard values, and 0 where there is none.
    values: Vec<f32>,
}

/// The parts of two series that meet when the second is `lag` later.
fn shifted<'s, T>(x: &'s [T], y: &'s [T], lag: isize) -> [&'s [T]; 2] {
    let by = lag.unsigned_abs();
    if lag >= 0 { [&x[..x.len() - by], &y[by..]] } else { [&x[by..], &y[..y.len() - by]] }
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
        frame.filled().select(&pairs.concat())?.require_rows(20)?;
        frame.filled().require_no_weights("a search for lags")?;
        let grid = Grid::new(frame, self.clock, self.max_lag)?;
        let (max_lag, ticks, length) = (grid.reach(), &grid.places, grid.len() as u64);
        grid.check_cells(frame)?;
        let work = (pairs.len() as u64 * (2 * max_lag as u64 + 1)).saturating_mul(length);
        Error::check_limit("pairs times lags times rows", MAX_WORK, work, "use fewer")?;

        let frame = &self.beyond_given(frame, &grid)?;
        let structure = match frame.structure() {
            structure if structure.is_ordered() => structure.clone(),
            structure => {
                structure.codes().map_or(Structure::Ordered, |codes| Structure::Panel(codes.into()))
            }
        };
        let gridded: Vec<Gridded> = frame
            .series()
            .par_iter()
            .map(|series| Gridded::new(series, &structure, ticks))
            .collect();
        let counter = Counter::new(self.progress, pairs.len());
        let of_pair = |&[x, y]: &[usize; 2]| {
            counter.step()?;
            let mut leads = Vec::new();
            let (standing, profile) = standing_lags(&gridded[x], &gridded[y], max_lag as isize);
            for (lag, screened) in standing {
                let profile =
                    if lag < 0 { profile.iter().rev().copied().collect() } else { profile.clone() };
                let ([x, y], lag) = (if lag < 0 { [y, x] } else { [x, y] }, lag.unsigned_abs());
                let rows = shifted(&gridded[x].rows, &gridded[y].rows, lag as isize);
                let pair = shifted_pair(frame, [x, y], rows)?;
                let report = Error::split(test(measure, &pair, self.significance, max_lag))?.ok();
                let p_value = report.and_then(|report| report.p_value).unwrap_or(screened);
                let (score, n) =
                    (report.map(|report| report.score), report.map_or(0, |report| report.n));
                leads.push(Lead { x, y, lag, score, n, p_value, q_value: 1.0, profile });
            }
            Ok(leads)
        };
        let found: Vec<Vec<Lead>> = pairs.par_iter().map(of_pair).collect::<Result<_, Error>>()?;

        let mut leads = found.concat();
        let mut tests = FalseDiscovery::new(leads.len() as u64);
        tests.extend(leads.iter().map(|lead| lead.p_value));
        let q_values = tests.q_values(0);
        leads.iter_mut().for_each(|lead| lead.q_value = q_values.of(lead.p_value));
        let size = |lead: &Lead| lead.score.map_or(0.0, f64::abs);
        leads.sort_by(|a, b| a.p_value.total_cmp(&b.p_value).then(size(b).total_cmp(&size(a))));
        Ok(leads)
    }

    /// Each series less what its past and the given series tell of it, if any are given.
    fn beyond_given<'f>(&self, frame: &Frame<'f>, grid: &Grid) -> Result<Frame<'f>, Error> {
        if self.given == 0 {
            return Ok(frame.clone());
        }
        let (sources, width) =
            (Sources::new(frame, grid)?, frame.series().len().saturating_sub(self.given));
        let given = Vec::from_iter(width..frame.series().len());
        let left = |column: usize| {
            sources.model(column, &given, 0, GIVEN_LEVEL).residuals(&frame.series()[column])
        };
        Frame::new((0..width).into_par_iter().map(left).collect::<Result<Vec<_>, _>>()?)?
            .structured(frame.structure().clone())
    }
}

impl Gridded {
    fn new(series: &Series<'_>, structure: &Structure, ticks: &[usize]) -> Self {
        let length = ticks[ticks.len() - 1] + 1;
        let present: Vec<bool> = (0..series.rows()).map(|row| series.has(row)).collect();
        let column = series.column().filtered(&present).ok();
        let prepared =
            column.as_ref().map(|column| Prewhitened::new(column, &structure.filtered(&present)));
        let mut gridded = Self {
            rows: vec![None; length],
            innovations: Default::default(),
            screened: vec![Lanes::default(); length],
            values: vec![0.0; length],
        };
        let own_rows = || (0..series.rows()).filter(|&row| present[row]);
        own_rows().for_each(|row| gridded.rows[ticks[row]] = Some(row as u32));
        if let Some(scaled) = column.as_ref().and_then(|column| column.scaled().ok()) {
            own_rows()
                .zip(FeatureRows::of_values(&scaled.values).rows)
                .for_each(|(row, lanes)| gridded.values[ticks[row]] = lanes[0]);
        }
        for (kind, own) in gridded.innovations.iter_mut().enumerate() {
            *own = prepared
                .as_ref()
                .map(|prepared| prepared.innovations()[kind].clone())
                .unwrap_or_default();
            let values = std::mem::replace(&mut own.rows, vec![Lanes::default(); length]);
            for (row, lanes) in own_rows().zip(values) {
                own.rows[ticks[row]] = lanes;
                gridded.screened[ticks[row]][kind * SCREENED..][..SCREENED]
                    .copy_from_slice(&lanes[..SCREENED]);
            }
        }
        gridded
    }
}

/// The best lag of y behind x, and any others that stand by themselves, with their p-values. Then the
/// profile over all lags.
fn standing_lags(x: &Gridded, y: &Gridded, max_lag: isize) -> (Vec<(isize, f64)>, Vec<f64>) {
    struct Tried {
        lag: isize,
        evidence: f64,
        explained: f64,
    }
    let try_lag = |lag: isize| {
        let [x, y] = shifted(&x.screened, &y.screened, lag);
        let sums = inference::products(x, y);
        let block = |start: usize, size: usize| {
            let squares: f64 = sums[start..start + size]
                .iter()
                .flat_map(|row| &row[start..start + size])
                .map(|sum| sum * sum)
                .sum();
            squares / x.len() as f64 - 2.0 * (size * size) as f64
        };
        let evidence = [0, SCREENED]
            .into_iter()
            .flat_map(|start| [1, 2, SCREENED].map(|size| block(start, size)))
            .fold(f64::MIN, f64::max);
        // What the features of either side explain of the other's first, less twice what chance does.
        let mut explained = 0.0_f64;
        for start in [0, SCREENED] {
            let features = || start..start + SCREENED;
            let of_y: f64 = features().map(|feature| sums[feature][start].powi(2)).sum();
            let of_x: f64 = features().map(|feature| sums[start][feature].powi(2)).sum();
            explained = explained.max(of_x.max(of_y) / x.len() as f64 - 2.0 * SCREENED as f64);
        }
        Tried { lag, evidence, explained }
    };
    let mut lags: Vec<Tried> = (-max_lag..=max_lag).map(try_lag).collect();
    let tried = lags.len() as f64;
    let rows = x.rows.iter().flatten().count().max(1) as f64;
    let profile = lags.iter().map(|one| (one.explained / rows).sqrt().min(1.0)).collect();
    lags.sort_by(|a, b| b.evidence.total_cmp(&a.evidence).then(a.lag.abs().cmp(&b.lag.abs())));
    let p_value = |lag: isize| {
        let of_kind = |kind: usize| {
            let sides = [&x.innovations[kind], &y.innovations[kind]];
            inference::shifted_p_value(sides, shifted(&sides[0].rows, &sides[1].rows, lag))
        };
        (2.0 * tried * of_kind(0).min(of_kind(1))).clamp(depmeter_stattests::SMALLEST_P, 1.0)
    };
    let agreement = |lag: isize| {
        let [x, y] = shifted(&x.values, &y.values, lag);
        // A gap is a 0, and the value that meets it does not count either.
        let squares = |own: &[f32], other: &[f32]| -> f64 {
            let met = own.iter().zip(other).filter(|(_, other)| **other != 0.0);
            met.map(|(own, _)| f64::from(own * own)).sum()
        };
        dot(x, y).abs() / (squares(x, y) * squares(y, x)).sqrt().max(1e-30)
    };
    let closest = |lags: &mut dyn Iterator<Item = &Tried>| {
        lags.map(|one| one.lag).max_by(|&a, &b| agreement(a).total_cmp(&agreement(b)))
    };
    // Where the innovations cannot tell neighbouring lags apart, the values do. Very smooth series have hardly
    // any innovations at all.
    let is_rival = |one: &&Tried| {
        one.lag.abs_diff(lags[0].lag) < APART && one.evidence >= RIVAL_SHARE * lags[0].evidence
    };
    let mut best = closest(&mut lags.iter().filter(is_rival))
        .filter(|&lag| agreement(lag) >= CLOSE_AGREEMENT)
        .unwrap_or(lags[0].lag);
    if p_value(best) > depmeter_measure::SIGNIFICANT {
        best = closest(&mut lags.iter())
            .filter(|&lag| agreement(lag) >= CLOSE_AGREEMENT)
            .unwrap_or(best);
    }
    let mut standing = vec![(best, p_value(best))];
    let is_strong = |&place: &usize| lags[place].evidence >= OWN_SHARE * lags[0].evidence;
    let is_peak = |&place: &usize| {
        lags[place].lag != best
            && (lags[..place]
                .iter()
                .all(|stronger| stronger.lag.abs_diff(lags[place].lag) >= APART)
                || is_second_lag(x, y, [best, lags[place].lag]))
    };
    for place in (1..lags.len()).take_while(is_strong).filter(is_peak).take(TESTED - 1) {
        let lag = lags[place].lag;
        let p_value = p_value(lag);
        if p_value <= LEVEL {
            standing.push((lag, p_value));
        }
    }
    (standing, profile)
}

/// Whether y follows x at a second lag beside the first. An echo of the first shows either with y's own past in
/// the regression or without it, and a link shows both ways.
fn is_second_lag(x: &Gridded, y: &Gridded, lags: [isize; 2]) -> bool {
    let ([x, y], rows) = (if lags[0] < 0 { [y, x] } else { [x, y] }, x.values.len());
    let earlier = |values: &[f32], lag: isize| {
        Vec::from_iter(
            (0..rows).map(|row| row.checked_sub(lag.unsigned_abs()).map_or(0.0, |row| values[row])),
        )
    };
    let mut vectors = vec![
        y.values.clone(),
        earlier(&x.values, lags[0]),
        earlier(&x.values, lags[1]),
        earlier(&y.values, 1),
    ];
    // Where one lag has a gap, its neighbour would stand in for it.
    let complete =
        Vec::from_iter((0..rows).filter(|&row| vectors.iter().all(|vector| vector[row] != 0.0)));
    if complete.len() < LEAST_COMPLETE {
        return false;
    }
    vectors
        .iter_mut()
        .for_each(|vector| *vector = complete.iter().map(|&row| vector[row]).collect());
    let mut regression = Regression::new(complete.len());
    regression.enter(vectors);
    let stands = |regression: &Regression| {
        let slopes = regression.sums().coefficients(0);
        slopes[1].abs() >= SLOPE_SHARE * slopes[0].abs()
            && regression.sums().coordinates(0)[1].powi(2) >= 0.01 * regression.sums().squares(0)
    };
    lags[0] * lags[1] >= 0
        && regression.include(1)
        && regression.include(2)
        && stands(&regression)
        && regression.include(3)
        && stands(&regression)
}

/// Two columns on the rows that meet, which have the times of the later one.
fn shifted_pair<'f>(
    frame: &Frame<'f>,
    columns: [usize; 2],
    [x, y]: [&[Option<u32>]; 2],
) -> Result<Option<Frame<'f>>, Error> {
    let (x_rows, y_rows): (Vec<u32>, Vec<u32>) =
        x.iter().zip(y).filter_map(|(x, y)| x.zip(*y)).unzip();
    if x_rows.is_empty() {
        return Ok(None);
    }
    let mut is_kept = vec![false; frame.rows()];
    y_rows.iter().for_each(|&row| is_kept[row as usize] = true);
    let [x, y] = columns.map(|column| &frame.series()[column]);
    let pair = Frame::new([x.gathered(&x_rows), y.gathered(&y_rows)])?;
    pair.structured(frame.structure().filtered(&is_kept)).map(Some)
}

/// With only one lag, the pair is tested as any is. Among several, only the innovations can tell which is real.
fn test(
    measure: &impl PairMeasure,
    pair: &Option<Frame<'_>>,
    significance: Significance<'_>,
    max_lag: usize,
) -> Result<Report, Error> {
    let pair = pair.as_ref().ok_or_else(|| Error::undefined("no rows meet at this lag"))?;
    let significance = if max_lag == 0 { significance } else { Significance::Skip };
    Tester::new(measure, pair, significance)?.answer(Query::Between { x: &[0], y: &[1] })
}
