//! The alarms of one set of columns: a CUSUM chart (Page, 1954) of the strength of each column's links.
//!
//! 1. [`block`] correlates a few features of each two columns within a short block of rows.
//! 2. [`link`] learns each pair's pattern of correlations, and measures how much of it a block has.
//! 3. [`in_control`] pools the pairs of each column, and [`cusum`] tells when they have changed for good.
//! 4. [`runs`] finds the columns that stick or go missing.
//! 5. [`course`] follows a slow column into ranges that were not learnt, where its links are masked.

mod block;
mod course;
mod cusum;
mod event;
mod in_control;
mod link;
mod polynomials;
mod runs;
mod sensor;

use std::collections::VecDeque;

use block::{Cells, FEATURES, Features};
use course::Course;
pub use event::{Cause, Change, Event, Moment};
use in_control::{Gauge, InControl, Readings, pairs};
use sensor::{Fault, Sensor};

/// A window holds `BLOCKS_A_WINDOW` blocks, each with at least `LEAST_BLOCK` values of every column.
const BLOCKS_A_WINDOW: usize = 14;
const LEAST_BLOCK: usize = 12;

/// A block grows by up to this factor to get enough values of a column that is seldom sampled.
const MOST_GROWTH: usize = 6;

/// The in-control model uses at most `LEARNT_BLOCKS`. The latest `RECENT_BLOCKS` are kept to find
/// the column at fault.
const LEARNT_BLOCKS: usize = 500;
const RECENT_BLOCKS: usize = 10 * BLOCKS_A_WINDOW;

/// A run of gaps or of one value is no fault until it fills this share of a window.
const RUNS_A_WINDOW: usize = 4;

/// A column that has been rough for this many blocks in a row is not rough by chance.
const ROUGH_BLOCKS: usize = 5;

/// A column is judged only while the links that are not masked hold this share of its information.
const LEAST_INFORMATION: f64 = 0.4;

/// Below this level, links have turned round.
const REVERSED: f64 = -0.35;

/// The sizes that the alarms are made for, in rows.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub(crate) window: usize,
    pub(crate) learning: usize,
    /// The false alarms to accept in a window.
    pub(crate) rate: f64,
}

/// Where the links of one column stand, as a share of their normal strength.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strength {
    /// In the latest block of rows: 1 is normal, 0 lost and −1 reversed.
    pub share: f64,
    /// A share that stays below this raises an alarm.
    pub low: f64,
}

pub(crate) struct Alarms {
    sizes: Sizes,
    sensors: Vec<Sensor>,
    /// The first row of the current block, and the number of blocks before it.
    start: Option<Moment>,
    blocks: usize,
    learnt: Vec<Vec<Cells>>,
    in_control: Option<InControl>,
    /// The latest first.
    recent: VecDeque<Readings>,
    /// The number of blocks at the latest event. Those before it may show another fault.
    latest_event: usize,
    /// The events that have not yet been reported.
    pub(crate) events: Vec<(Event, Cause)>,
}

impl Alarms {
    pub(crate) fn new(is_categorical: impl Iterator<Item = bool>, sizes: Sizes) -> Self {
        let sensor = |is_categorical: bool| {
            let mut sensor = Sensor::default();
            sensor.part.categories = is_categorical.then(Vec::new);
            sensor
        };
        Self {
            sizes,
            sensors: is_categorical.map(sensor).collect(),
            start: None,
            blocks: 0,
            learnt: Vec::new(),
            in_control: None,
            recent: VecDeque::new(),
            latest_event: 0,
            events: Vec::new(),
        }
    }

    /// Fixes which categories of a column are followed: the commonest of these values.
    pub(crate) fn learn_categories(&mut self, column: usize, values: &[f64]) {
        let Some(categories) = &mut self.sensors[column].part.categories else { return };
        let mut values: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        values.sort_by(f64::total_cmp);
        let mut groups: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        *categories = groups.iter().take(FEATURES).map(|group| group[0]).collect();
    }

    pub(crate) fn strength(&self, column: usize) -> Option<Strength> {
        let gauge = self.sensors[column].gauge.as_ref()?;
        let low = gauge.falling.as_ref()?.line;
        Some(Strength { share: gauge.level(self.recent.front()?)?.value, low })
    }

    fn block_rows(&self) -> usize {
        (self.sizes.window / BLOCKS_A_WINDOW).max(LEAST_BLOCK)
    }

    fn least_run(&self) -> u64 {
        (self.sizes.window / RUNS_A_WINDOW).max(2 * LEAST_BLOCK) as u64
    }

    pub(crate) fn push(&mut self, row: impl Iterator<Item = f64>, now: &Moment) {
        for (sensor, value) in self.sensors.iter_mut().zip(row) {
            sensor.part.push(value);
            sensor.runs.push(value, now);
        }
        let first = self.start.get_or_insert_with(|| now.clone()).row;
        let (rows, wanted) = ((now.row + 1 - first) as usize, self.block_rows());
        // A column that has fallen silent is not waited for.
        let has_enough = |sensor: &Sensor| {
            sensor.part.count >= LEAST_BLOCK * 3 / 4 || sensor.runs.gap() >= MOST_GROWTH as u64
        };
        if rows >= wanted
            && (rows >= MOST_GROWTH * LEAST_BLOCK || self.sensors.iter().all(has_enough))
        {
            self.end_block();
        }
        if now.row == self.sizes.learning as u64 {
            self.freeze();
        }
        if self.in_control.is_some() {
            (0..self.sensors.len()).for_each(|column| self.check_runs(column, now));
        }
    }

    /// Ends the learning. Half of the allowed false alarms go to the CUSUMs, a quarter to the limits on
    /// runs, and the rest to links that are learnt by chance.
    fn freeze(&mut self) {
        let Sizes { window, learning, rate } = self.sizes;
        let a_row = rate / (window * self.sensors.len()) as f64;
        let least_run = self.least_run();
        for sensor in &mut self.sensors {
            sensor.runs.freeze(learning as u64, a_row / 8.0, least_run);
            sensor.course = Course::learn(&std::mem::take(&mut sensor.learnt));
        }
        let run_length = 4.0 / (a_row * self.block_rows() as f64);
        self.in_control =
            Some(InControl::learn(&std::mem::take(&mut self.learnt), rate, run_length));
        self.set_gauges();
    }

    /// Each column is measured against the sound ones, so that one fault raises one alarm.
    fn set_gauges(&mut self) {
        let Some(in_control) = &self.in_control else { return };
        let all: Vec<usize> = (0..self.sensors.len()).collect();
        let mut sound = all.clone();
        sound.retain(|&column| self.sensors[column].fault.is_none());
        for (column, sensor) in self.sensors.iter_mut().enumerate() {
            let (gauge, whole) =
                (in_control.gauge(column, &sound), || in_control.gauge(column, &all));
            let has_links = |gauge: &Gauge| gauge.falling.is_some();
            sensor.gauge = match &sensor.fault {
                // With no sound partner left, the faulty ones must show its return.
                Some(_) if !gauge.as_ref().is_some_and(has_links) => whole(),
                _ => gauge,
            };
        }
    }

    fn end_block(&mut self) {
        let start = self.start.take().unwrap_or_default();
        let features: Vec<Features> = self.sensors.iter_mut().map(|one| one.part.take()).collect();
        let cells = pairs(features.len()).map(|[a, b]| features[a].cells(&features[b]));
        self.blocks += 1;
        let Some(in_control) = &self.in_control else {
            let stride = (self.sizes.learning / self.block_rows()).div_ceil(LEARNT_BLOCKS);
            if self.blocks.is_multiple_of(stride) {
                self.learnt.push(cells.collect());
                for (sensor, features) in self.sensors.iter_mut().zip(&features) {
                    sensor.learnt.extend(features.stretch);
                }
            }
            return;
        };
        let mut readings = in_control.read(&cells.collect::<Vec<_>>());
        for (sensor, features) in self.sensors.iter_mut().zip(&features) {
            sensor.follow(features.stretch, &readings);
        }
        self.mask(&mut readings);
        let mut returned = Vec::new();
        for (column, sensor) in self.sensors.iter_mut().enumerate() {
            let since = sensor.take(&readings, &self.recent, in_control, &start);
            returned.extend(since.map(|since| (column, since)));
        }
        self.recent.truncate(RECENT_BLOCKS - 1);
        self.recent.push_front(readings);
        for (column, since) in returned {
            self.recover(column, since);
        }
        (0..self.sensors.len()).for_each(|column| self.check_roughness(column));
        self.check_links();
    }

    /// While a slow column is outside the range that was learnt, its links are not judged. Neither are
    /// the columns that are mainly linked to it, since only their weakest links would be left.
    fn mask(&self, readings: &mut Readings) {
        let mut is_masked: Vec<bool> =
            self.sensors.iter().map(|sensor| sensor.is_masked(self.blocks)).collect();
        if !is_masked.contains(&true) {
            return;
        }
        let all = readings.clone();
        self.drop_readings(readings, &is_masked);
        for (is_masked, sensor) in is_masked.iter_mut().zip(&self.sensors) {
            *is_masked |=
                sensor.information(readings) < LEAST_INFORMATION * sensor.information(&all);
        }
        self.drop_readings(readings, &is_masked);
    }

    /// A column that has jumped keeps all of its readings.
    fn drop_readings(&self, readings: &mut Readings, is_masked: &[bool]) {
        for (reading, [a, b]) in readings.iter_mut().zip(pairs(self.sensors.len())) {
            let has_jumped = self.sensors[a].has_jumped() || self.sensors[b].has_jumped();
            if (is_masked[a] || is_masked[b]) && !has_jumped {
                *reading = f32::NAN;
            }
        }
    }

    /// The gauges of the sound columns.
    fn gauges(&self) -> impl Iterator<Item = (usize, &Gauge)> {
        let sound = self.sensors.iter().enumerate().filter(|(_, sensor)| sensor.fault.is_none());
        sound.filter_map(|(column, sensor)| Some((column, sensor.gauge.as_ref()?)))
    }

    /// If a CUSUM has passed its limit, blames the column that best explains the blocks since it left 0. A slow fade
    /// began long before that, so earlier blocks may count too.
    fn check_links(&mut self) {
        let sums = self.gauges().flat_map(|(_, gauge)| gauge.falling.iter().chain(&gauge.rising));
        let fullest = sums.max_by(|a, b| a.fullness().total_cmp(&b.fullness()));
        let Some(sum) = fullest.filter(|sum| sum.fullness() >= 1.0) else { return };
        let side = sum.side;
        let blocks = || self.recent.iter().take(sum.blocks);
        let (least, most) = (blocks().len(), sum.blocks.max(self.blocks - self.latest_event));
        let blame = |gauge: &Gauge| gauge.blame(self.recent.iter().take(most), side, least);
        let suspect = self.gauges().max_by(|(_, a), (_, b)| blame(a).total_cmp(&blame(b)));
        let Some((column, gauge)) = suspect else { return };

        // The first block may hold rows from before the change.
        let level = gauge.mean(blocks().take(sum.blocks.max(2) - 1)).unwrap_or(sum.line);
        let change = match level {
            _ if side > 0.0 => Change::Stronger,
            ..REVERSED => Change::Reversed,
            _ => Change::Weaker,
        };
        let is_tie = self.gauges().any(|(other, its)| other != column && its.mirrors(gauge));
        self.raise(column, Fault::new((!is_tie).then_some(column), change), sum.since.clone());
    }

    /// A slow column that has turned rough and lost its links is named without waiting for its CUSUM.
    fn check_roughness(&mut self, column: usize) {
        let Sensor { course: Some(course), gauge: Some(gauge), fault: None, .. } =
            &self.sensors[column]
        else {
            return;
        };
        let Some(sum) = &gauge.falling else { return };
        if course.rough_blocks >= ROUGH_BLOCKS
            && sum.blocks > 0
            && let Some(level) = gauge.mean(self.recent.iter().take(course.rough_blocks))
            && level < sum.line
        {
            self.raise(column, Fault::new(Some(column), Change::Weaker), sum.since.clone());
        }
    }

    fn check_runs(&mut self, column: usize, now: &Moment) {
        let Sensor { runs, fault, .. } = &self.sensors[column];
        if fault.as_ref().is_some_and(Fault::is_run) {
            if runs.is_lively() && now.row >= runs.alive_since.row + self.least_run() {
                self.recover(column, runs.alive_since.clone());
            }
        } else if let Some(Cause { change, since }) = runs.fault() {
            self.raise(column, Fault::new(Some(column), change), since);
        }
    }

    fn raise(&mut self, column: usize, fault: Fault, since: Moment) {
        self.events.push((Event::Alarm(fault.named), Cause { change: fault.change, since }));
        let sensor = &mut self.sensors[column];
        sensor.suspended = sensor.fault.replace(fault);
        self.latest_event = self.blocks;
        self.set_gauges();
    }

    fn recover(&mut self, column: usize, since: Moment) {
        let sensor = &mut self.sensors[column];
        let Some(Fault { named, change, .. }) = sensor.fault.take() else { return };
        sensor.fault = sensor.suspended.take();
        self.events.push((Event::Recovered(named), Cause { change, since }));
        self.latest_event = self.blocks;
        self.set_gauges();
    }
}
