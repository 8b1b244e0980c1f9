//! All that is followed of one column.

use std::collections::VecDeque;

use super::BLOCKS_A_WINDOW;
use super::block::Part;
use super::course::{Course, Stretch};
use super::cusum::Cusum;
use super::event::{Change, Moment};
use super::in_control::{Gauge, InControl, Readings};
use super::runs::Runs;

/// The depth of a fault is taken over two windows, so that a short dip by chance stays shallow.
const DEPTH_BLOCKS: usize = 2 * BLOCKS_A_WINDOW;

#[derive(Default)]
pub(super) struct Sensor {
    pub(super) part: Part,
    pub(super) runs: Runs,
    /// Its blocks while it learns, and from then on its course if it is slow.
    pub(super) learnt: Vec<Stretch>,
    pub(super) course: Option<Course>,
    pub(super) gauge: Option<Gauge>,
    pub(super) fault: Option<Fault>,
    /// A fault of its links, which waits while the column is stuck or missing.
    pub(super) suspended: Option<Fault>,
}

/// An alarm that stands.
pub(super) struct Fault {
    /// The column, unless there is no telling which of two it is.
    pub(super) named: Option<usize>,
    pub(super) change: Change,
    /// For changed links, the CUSUM that tells of their return, once a block has been seen.
    pub(super) recovery: Option<Cusum>,
}

impl Fault {
    pub(super) fn new(named: Option<usize>, change: Change) -> Self {
        Self { named, change, recovery: None }
    }

    /// Whether the column is stuck or missing, so that its links say nothing.
    pub(super) fn is_run(&self) -> bool {
        matches!(self.change, Change::Stuck | Change::Missing)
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

    pub(super) fn is_masked(&self, block: usize) -> bool {
        self.fault.is_none() && self.course.as_ref().is_some_and(|course| course.is_masked(block))
    }

    /// Adds a block that began at `start` to its sums. If its links have returned, says since when. Of the `earlier`
    /// blocks, the latest comes first.
    pub(super) fn take(
        &mut self,
        readings: &Readings,
        earlier: &VecDeque<Readings>,
        in_control: &InControl,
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
        if fault.is_run() {
            return None;
        }
        // An empty sum is made anew, since the gauge changes as other columns fail and recover.
        fault.recovery.take_if(|sum| sum.blocks == 0);
        let side = if fault.change == Change::Stronger { 1.0 } else { -1.0 };
        let recovery = fault.recovery.get_or_insert_with(|| {
            in_control.recovery(gauge, side, gauge.mean(earlier.iter().take(DEPTH_BLOCKS)))
        });
        recovery.push(level, start);
        (recovery.fullness() >= 1.0).then(|| recovery.since.clone())
    }
}
