//! Which series leads which.

use depmeter_measure::related::{self, Features, Lanes, Prepared};
use depmeter_measure::{Error, PairMeasure, Progress, Sample, Series, Structure};
use depmeter_stattests::FalseDiscovery;
use rayon::prelude::*;

use crate::Frame;
use crate::progress::Counter;
use crate::rows::clock;

/// Pairs times lags times rows, about ten minutes' work; and cells, which take about 4 GB.
const MAX_WORK: u64 = 200_000_000_000;
const MAX_CELLS: u64 = 60_000_000;

/// A clock with so many ticks for each row is too full of gaps to count lags by.
const MAX_TICKS_A_ROW: usize = 20;

/// So many of the lags that stand out are tested in full.
const TESTED: usize = 4;

/// A further lag stands by itself if it is significant at this level, lies so many rows from any
/// stronger one, and has this share of the best one's evidence. A link's echoes have less.
const LEVEL: f64 = 0.01;
const APART: usize = 3;
const OWN_SHARE: f64 = 0.2;

/// The features of each side by which lags are screened.
const SCREENED: usize = 4;

/// Finds by how many rows one series leads another, for any shape of link.
///
/// Each series has its own past taken out, which keeps a link from smearing over its neighbouring
/// lags. The rest are shifted against each other, and each p-value allows for the lags tried.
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
    clock: Option<&'l Series<'l>>,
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
}

/// One series on the grid of all ticks.
struct Gridded {
    /// The row at each tick.
    rows: Vec<Option<u32>>,
    /// Those of [`Prepared::innovations`], with zeros where there is no value.
    innovations: [Features; 2],
    /// The first few of both kinds side by side.
    screened: Vec<Lanes>,
}

/// The parts of two series that meet when the second is `lag` later.
fn shifted<'s, T>(x: &'s [T], y: &'s [T], lag: isize) -> [&'s [T]; 2] {
    let by = lag.unsigned_abs();
    if lag >= 0 { [&x[..x.len() - by], &y[by..]] } else { [&x[by..], &y[..y.len() - by]] }
}

impl<'l> Lags<'l> {
    /// Sets the longest lag. `None` is 20, or a fifth of the rows if that is less.
    #[must_use]
    pub fn max_lag(self, max_lag: Option<usize>) -> Self {
        Self { max_lag, ..self }
    }

    /// Sets the clock, in whose order the rows of each group stand. Its gaps then count as rows.
    #[must_use]
    pub fn clock(self, clock: Option<&'l Series<'l>>) -> Self {
        Self { clock, ..self }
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
        let max_lag = self.max_lag.unwrap_or((frame.rows() / 5).min(20));
        Error::check_range("the longest lag", 0..=frame.rows() / 2, max_lag)?;
        let groups = match frame.structure() {
            Structure::Grouped(codes) | Structure::Panel(codes) => Some(codes),
            _ => None,
        };
        let ticks = self.ticks(frame.rows(), groups.map(|codes| &codes[..]), max_lag);
        let length = (ticks[ticks.len() - 1] + 1) as u64;
        Error::check_limit(
            "cells",
            MAX_CELLS,
            length * frame.series().len() as u64,
            "use fewer columns or rows",
        )?;
        let work = (pairs.len() as u64 * (2 * max_lag as u64 + 1)).saturating_mul(length);
        Error::check_limit("pairs times lags times rows", MAX_WORK, work, "use fewer")?;

        let structure = groups.map_or(Structure::Ordered, |codes| Structure::Panel(codes.clone()));
        let gridded: Vec<Gridded> = frame
            .series()
            .par_iter()
            .map(|series| Gridded::new(series, &structure, &ticks))
            .collect();
        let counter = Counter::new(self.progress, pairs.len());
        let of_pair = |&[x, y]: &[usize; 2]| {
            counter.step()?;
            let lead = |(lag, p_value): (isize, f64)| {
                let ([x, y], lag) = (if lag < 0 { [y, x] } else { [x, y] }, lag.unsigned_abs());
                let (score, n) = score(
                    measure,
                    frame,
                    [x, y],
                    shifted(&gridded[x].rows, &gridded[y].rows, lag as isize),
                );
                Lead { x, y, lag, score, n, p_value, q_value: 1.0 }
            };
            Ok(Vec::from_iter(
                standing_lags(&gridded[x], &gridded[y], max_lag as isize).into_iter().map(lead),
            ))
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

    /// The place of each row on a grid that has room for the clock's gaps, and between the groups
    /// more than any lag.
    fn ticks(&self, rows: usize, groups: Option<&[u32]>, max_lag: usize) -> Vec<usize> {
        let is_new_group = |row: usize| groups.is_some_and(|codes| codes[row] != codes[row - 1]);
        let times =
            self.clock.filter(|clock| clock.rows() == rows).map(clock::carried).unwrap_or_default();
        let steps = clock::steps(&times, groups);
        let mut ticks = vec![0];
        for row in 1..rows {
            let step = match &steps {
                _ if is_new_group(row) => max_lag + 1,
                Some(steps) => steps[row - 1].min(max_lag + 1),
                None => 1,
            };
            ticks.push(ticks[row - 1] + step);
        }
        if ticks[rows - 1] > MAX_TICKS_A_ROW * rows && self.clock.is_some() {
            Self { clock: None, ..*self }.ticks(rows, groups, max_lag)
        } else {
            ticks
        }
    }
}

impl Gridded {
    fn new(series: &Series<'_>, structure: &Structure, ticks: &[usize]) -> Self {
        let length = ticks[ticks.len() - 1] + 1;
        let present: Vec<bool> = (0..series.rows()).map(|row| series.has(row)).collect();
        let column = series.column().filtered(&present).ok();
        let prepared = column.map(|column| Prepared::new(&column, &structure.filtered(&present)));
        let mut gridded = Self {
            rows: vec![None; length],
            innovations: Default::default(),
            screened: vec![Lanes::default(); length],
        };
        let own_rows = || (0..series.rows()).filter(|&row| present[row]);
        own_rows().for_each(|row| gridded.rows[ticks[row]] = Some(row as u32));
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

/// The best lag of y behind x, and any others that stand by themselves, with their p-values.
fn standing_lags(x: &Gridded, y: &Gridded, max_lag: isize) -> Vec<(isize, f64)> {
    let evidence = |lag: isize| {
        let [x, y] = shifted(&x.screened, &y.screened, lag);
        let sums = related::products(x, y);
        let block = |start: usize, size: usize| {
            let squares: f64 = sums[start..start + size]
                .iter()
                .flat_map(|row| &row[start..start + size])
                .map(|sum| sum * sum)
                .sum();
            squares / x.len() as f64 - 2.0 * (size * size) as f64
        };
        [0, SCREENED]
            .into_iter()
            .flat_map(|start| [1, 2, SCREENED].map(|size| block(start, size)))
            .fold(f64::MIN, f64::max)
    };
    struct Tried {
        lag: isize,
        evidence: f64,
    }
    let mut lags: Vec<Tried> =
        (-max_lag..=max_lag).map(|lag| Tried { lag, evidence: evidence(lag) }).collect();
    let tried = lags.len() as f64;
    lags.sort_by(|a, b| b.evidence.total_cmp(&a.evidence).then(a.lag.abs().cmp(&b.lag.abs())));
    let p_value = |lag: isize| {
        let of_kind = |kind: usize| {
            let sides = [&x.innovations[kind], &y.innovations[kind]];
            related::shifted_p_value(sides, shifted(&sides[0].rows, &sides[1].rows, lag))
        };
        (2.0 * tried * of_kind(0).min(of_kind(1))).clamp(depmeter_stattests::SMALLEST_P, 1.0)
    };
    let mut standing = vec![(lags[0].lag, p_value(lags[0].lag))];
    let is_strong = |&place: &usize| lags[place].evidence >= OWN_SHARE * lags[0].evidence;
    let is_peak = |&place: &usize| {
        lags[..place].iter().all(|stronger| stronger.lag.abs_diff(lags[place].lag) >= APART)
    };
    for place in (1..lags.len()).take_while(is_strong).filter(is_peak).take(TESTED - 1) {
        let lag = lags[place].lag;
        let p_value = p_value(lag);
        if p_value <= LEVEL {
            standing.push((lag, p_value));
        }
    }
    standing
}

/// The score of two columns on the rows that meet, and their number.
fn score(
    measure: &impl PairMeasure,
    frame: &Frame<'_>,
    columns: [usize; 2],
    [x, y]: [&[Option<u32>]; 2],
) -> (Option<f64>, usize) {
    let (x_rows, y_rows): (Vec<u32>, Vec<u32>) =
        x.iter().zip(y).filter_map(|(x, y)| x.zip(*y)).unzip();
    if x_rows.is_empty() {
        return (None, 0);
    }
    let side = |column: usize, rows: &[u32]| {
        Sample::from(frame.series()[column].column().gathered(rows, false))
    };
    (measure.score(&side(columns[0], &x_rows), &side(columns[1], &y_rows)).ok(), x_rows.len())
}
