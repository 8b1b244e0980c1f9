//! All that is followed of one column.

use super::RECENT_BLOCKS;
use super::block::Part;
use super::course::{Course, Stretch};
use super::event::{Change, Moment};
use super::normal::{Gauge, Normal, Readings};
use super::runs::Runs;
use super::sum::Sum;

#[derive(Default)]
pub(super) struct Sensor {
    pub(super) part: Part,
    pub(super) runs: Runs,
    /// Its blocks while it learns, and from then on its course if it is slow.
    pub(super) learnt: Vec<Stretch>,
    pub(super) course: Option<Course>,
    pub(super) gauge: Option<Gauge>,
    pub(super) fault: Option<Fault>,
}

/// An alarm that stands.
pub(super) struct Fault {
    /// The column, unless there is no telling which of two it is.
    pub(super) named: Option<usize>,
    pub(super) change: Change,
    /// Absent for a column that is stuck or missing.
    pub(super) links: Option<ChangedLinks>,
}

pub(super) struct ChangedLinks {
    /// The mean level since the alarm, of so many blocks.
    level: f64,
    blocks: f64,
    recovery: Sum,
}

impl ChangedLinks {
    pub(super) fn new(gauge: &Gauge, level: f64, normal: &Normal) -> Self {
        Self { level, blocks: 1.0, recovery: normal.recovery(gauge, level) }
    }
}

impl Sensor {
    /// Moves its course on by one block.
    pub(super) fn follow(&mut self, stretch: Option<Stretch>, readings: &Readings) {
        let (Some(course), Some(stretch)) = (&mut self.course, stretch) else { return };
        let gauge = self.gauge.as_ref().filter(|gauge| gauge.falling.is_some());
        let share = gauge.and_then(|gauge| gauge.level(readings)).map_or(1.0, |level| level.value);
        course.push(stretch, share);
    }

    /// The share of its links' weight that has a reading.
    pub(super) fn information(&self, readings: &Readings) -> f64 {
        let level = self.gauge.as_ref().and_then(|gauge| gauge.level(readings));
        level.map_or(0.0, |level| level.certainty.powi(2))
    }

    pub(super) fn has_jumped(&self) -> bool {
        self.course.as_ref().is_some_and(Course::has_jumped)
    }

    pub(super) fn excuses(&self, block: usize) -> bool {
        self.fault.is_none() && self.course.as_ref().is_some_and(|course| course.excuses(block))
    }

    /// Adds a block that began at `start` to its sums. If its links have returned, says since when.
    pub(super) fn take(
        &mut self,
        readings: &Readings,
        normal: &Normal,
        start: &Moment,
    ) -> Option<Moment> {
        let gauge = self.gauge.as_mut()?;
        let level = gauge.level(readings)?;
        let Some(fault) = &mut self.fault else {
            for sum in gauge.falling.iter_mut().chain(&mut gauge.rising) {
                sum.push(level, start);
            }
            return None;
        };
        let links = fault.links.as_mut()?;
        links.recovery.push(level, start);
        if links.recovery.blocks == 0 {
            links.blocks = (links.blocks + 1.0).min(RECENT_BLOCKS as f64);
            links.level += (level.value - links.level) / links.blocks;
            links.recovery = normal.recovery(gauge, links.level);
        }
        (links.recovery.fullness() >= 1.0).then(|| links.recovery.since.clone())
    }
}
