//! The alarms of one subspace.
//!
//! 1. [`block`] correlates a few features of each two columns within a short block of rows.
//! 2. [`link`] learns each pair's pattern of those, and reads off what share of it a block has.
//! 3. [`normal`] pools the shares of each column, and [`sum`] tells when they have changed for good.
//! 4. [`runs`] finds the columns that stick or go missing.
//! 5. [`course`] follows a slow column into ranges that were not learnt.

mod block;
mod course;
mod event;
mod link;
mod normal;
mod runs;
mod sensor;
mod sum;

use std::collections::VecDeque;

use block::{Cells, FEATURES, Features};
use course::Course;
pub use event::{Cause, Change, Event, Moment};
use normal::{Gauge, Normal, Readings, pairs};
use sensor::{ChangedLinks, Fault, Sensor};

/// A block is this share of a window, and has at least so many values of each column.
const BLOCKS_A_WINDOW: usize = 14;
const LEAST_BLOCK: usize = 12;

/// To get them from a column that is seldom sampled, it grows up to so many times.
const MOST_GROWTH: usize = 6;

/// The most blocks that are learnt from, and the latest that are kept to find the suspect.
const LEARNT_BLOCKS: usize = 500;
const RECENT_BLOCKS: usize = 2 * BLOCKS_A_WINDOW;

/// A run of gaps or of one value is no fault until it fills this share of a window.
const RUNS_A_WINDOW: usize = 4;

/// Roughness is no chance once it has lasted so many blocks.
const ROUGH_BLOCKS: usize = 5;

/// A column is judged only while the links that are not excused hold this share of its information.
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
    normal: Option<Normal>,
    /// The latest first.
    recent: VecDeque<Readings>,
    /// What has happened and not yet been told.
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
            normal: None,
            recent: VecDeque::new(),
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
        if self.normal.is_some() {
            (0..self.sensors.len()).for_each(|column| self.check_runs(column, now));
        }
    }

    /// Half of the false alarms go to the sums, a quarter to the runs, and the rest to links that are
    /// learnt by chance.
    fn freeze(&mut self) {
        let Sizes { window, learning, rate } = self.sizes;
        let a_row = rate / (window * self.sensors.len()) as f64;
        let least_run = self.least_run();
        for sensor in &mut self.sensors {
            sensor.runs.freeze(learning as u64, a_row / 8.0, least_run);
            sensor.course = Course::learn(&std::mem::take(&mut sensor.learnt));
        }
        let patience = 4.0 / (a_row * self.block_rows() as f64);
        self.normal = Some(Normal::learn(&std::mem::take(&mut self.learnt), rate, patience));
        self.set_gauges();
    }

    /// Each column is measured against the sound ones, so that one fault raises one alarm.
    fn set_gauges(&mut self) {
        let Some(normal) = &self.normal else { return };
        let all: Vec<usize> = (0..self.sensors.len()).collect();
        let mut sound = all.clone();
        sound.retain(|&column| self.sensors[column].fault.is_none());
        for (column, sensor) in self.sensors.iter_mut().enumerate() {
            let (gauge, whole) = (normal.gauge(column, &sound), || normal.gauge(column, &all));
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
        let Some(normal) = &self.normal else {
            let stride = (self.sizes.learning / self.block_rows()).div_ceil(LEARNT_BLOCKS);
            if self.blocks.is_multiple_of(stride) {
                self.learnt.push(cells.collect());
                for (sensor, features) in self.sensors.iter_mut().zip(&features) {
                    sensor.learnt.extend(features.stretch);
                }
            }
            return;
        };
        let mut readings = normal.read(&cells.collect::<Vec<_>>());
        for (sensor, features) in self.sensors.iter_mut().zip(&features) {
            sensor.follow(features.stretch, &readings);
        }
        self.excuse(&mut readings);
        let mut returned = Vec::new();
        for (column, sensor) in self.sensors.iter_mut().enumerate() {
            returned.extend(sensor.take(&readings, normal, &start).map(|since| (column, since)));
        }
        self.recent.truncate(RECENT_BLOCKS - 1);
        self.recent.push_front(readings);
        for (column, since) in returned {
            self.recover(column, since);
        }
        (0..self.sensors.len()).for_each(|column| self.check_roughness(column));
        self.check_links();
    }

    /// Drops the readings of slow columns that may be off their known course, and of the columns
    /// that lean on them. Those would be judged by their weakest links alone.
    fn excuse(&self, readings: &mut Readings) {
        let mut is_excused: Vec<bool> =
            self.sensors.iter().map(|sensor| sensor.excuses(self.blocks)).collect();
        if !is_excused.contains(&true) {
            return;
        }
        let all = readings.clone();
        self.drop_readings(readings, &is_excused);
        for (is_excused, sensor) in is_excused.iter_mut().zip(&self.sensors) {
            *is_excused |=
                sensor.information(readings) < LEAST_INFORMATION * sensor.information(&all);
        }
        self.drop_readings(readings, &is_excused);
    }

    /// A column that has jumped keeps all of its readings.
    fn drop_readings(&self, readings: &mut Readings, is_excused: &[bool]) {
        for (reading, [a, b]) in readings.iter_mut().zip(pairs(self.sensors.len())) {
            let has_jumped = self.sensors[a].has_jumped() || self.sensors[b].has_jumped();
            if (is_excused[a] || is_excused[b]) && !has_jumped {
                *reading = f32::NAN;
            }
        }
    }

    /// The gauges of the sound columns.
    fn gauges(&self) -> impl Iterator<Item = (usize, &Gauge)> {
        let sound = self.sensors.iter().enumerate().filter(|(_, sensor)| sensor.fault.is_none());
        sound.filter_map(|(column, sensor)| Some((column, sensor.gauge.as_ref()?)))
    }

    /// If a sum is full, blames the column that best explains the blocks that filled it.
    fn check_links(&mut self) {
        let sums = self.gauges().flat_map(|(_, gauge)| gauge.falling.iter().chain(&gauge.rising));
        let fullest = sums.max_by(|a, b| a.fullness().total_cmp(&b.fullness()));
        let Some(sum) = fullest.filter(|sum| sum.fullness() >= 1.0) else { return };
        let side = sum.side;
        let blocks = || self.recent.iter().take(sum.blocks);
        let blame = |gauge: &Gauge| side * gauge.blame(blocks());
        let suspect = self.gauges().max_by(|(_, a), (_, b)| blame(a).total_cmp(&blame(b)));
        let (Some((column, gauge)), Some(normal)) = (suspect, &self.normal) else { return };

        // The first block may hold rows from before the change.
        let level = gauge.mean(blocks().take(sum.blocks.max(2) - 1)).unwrap_or(sum.line);
        let change = match level {
            _ if side > 0.0 => Change::Stronger,
            ..REVERSED => Change::Reversed,
            _ => Change::Weaker,
        };
        let is_tie = self.gauges().any(|(other, its)| other != column && its.mirrors(gauge));
        let level = if side > 0.0 { level.max(sum.line) } else { level.min(sum.line) };
        let links = Some(ChangedLinks::new(gauge, level, normal));
        let fault = Fault { named: (!is_tie).then_some(column), change, links };
        self.raise(column, fault, sum.since.clone());
    }

    /// A slow column that has turned rough and lost its links need not wait for a sum to fill.
    fn check_roughness(&mut self, column: usize) {
        let Sensor { course: Some(course), gauge: Some(gauge), fault: None, .. } =
            &self.sensors[column]
        else {
            return;
        };
        let (Some(sum), Some(normal)) = (&gauge.falling, &self.normal) else { return };
        if course.rough_blocks >= ROUGH_BLOCKS
            && sum.blocks > 0
            && let Some(level) = gauge.mean(self.recent.iter().take(course.rough_blocks))
            && level < sum.line
        {
            let links = Some(ChangedLinks::new(gauge, level, normal));
            let fault = Fault { named: Some(column), change: Change::Weaker, links };
            self.raise(column, fault, sum.since.clone());
        }
    }

    fn check_runs(&mut self, column: usize, now: &Moment) {
        let Sensor { runs, fault, .. } = &self.sensors[column];
        match (runs.fault(), fault) {
            (Some(Cause { change, since }), None) => {
                self.raise(column, Fault { named: Some(column), change, links: None }, since);
            }
            (None, Some(Fault { links: None, .. }))
                if runs.is_lively() && now.row >= runs.alive_since.row + self.least_run() =>
            {
                self.recover(column, runs.alive_since.clone());
            }
            _ => {}
        }
    }

    fn raise(&mut self, column: usize, fault: Fault, since: Moment) {
        self.events.push((Event::Alarm(fault.named), Cause { change: fault.change, since }));
        self.sensors[column].fault = Some(fault);
        self.set_gauges();
    }

    fn recover(&mut self, column: usize, since: Moment) {
        let Some(Fault { named, change, .. }) = self.sensors[column].fault.take() else { return };
        self.events.push((Event::Recovered(named), Cause { change, since }));
        self.set_gauges();
    }
}
