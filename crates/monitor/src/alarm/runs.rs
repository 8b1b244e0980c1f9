//! Columns that stick or go missing.

use super::event::{Cause, Change, Moment};

/// A run is no fault until it is this many times the longest that was learnt.
const LONGER: f64 = 3.0;

/// The runs of one state: of gaps, or of one value.
#[derive(Clone, Default)]
struct Run {
    /// The rows of the current run, and its first.
    length: u64,
    start: Moment,
    /// While learning: how many have ended, the longest, and the sums of their rows and of the squares.
    ended: f64,
    longest: u64,
    rows: f64,
    squares: f64,
    limit: Option<u64>,
}

impl Run {
    fn extend(&mut self, now: &Moment) {
        if self.length == 0 {
            self.start = now.clone();
        }
        self.length += 1;
    }

    fn end(&mut self) {
        if self.limit.is_none() {
            self.ended += 1.0;
            self.learn();
        }
        self.length = 0;
    }

    fn learn(&mut self) {
        let rows = (self.length + 1) as f64;
        self.longest = self.longest.max(self.length);
        self.rows += rows;
        self.squares += rows * rows;
    }

    /// After m geometric runs of s rows in all, the next passes x rows with the chance (1 + x/s)^−m.
    /// The limit keeps those to `rate` in each row, of which `learnt` were seen.
    fn freeze(&mut self, learnt: f64, rate: f64, least: u64) {
        self.learn();
        // Short runs among long ones, as those of a rare flag, say nothing of how long one can get.
        let runs = self.ended.min(2.0 * self.rows * self.rows / self.squares);
        let chance = (rate * learnt / runs).min(1.0);
        let by_chance = self.rows * (chance.powf(-runs.recip()) - 1.0);
        let limit = if runs == 0.0 { f64::INFINITY } else { by_chance };
        self.limit = Some((limit.max(LONGER * self.longest as f64) as u64).max(least));
    }

    /// Its length as a share of the limit.
    fn share(&self) -> f64 {
        self.limit.map_or(0.0, |limit| self.length as f64 / limit as f64)
    }
}

/// The runs of one column.
#[derive(Clone, Default)]
pub(super) struct Runs {
    last: Option<f64>,
    gaps: Run,
    repeats: Run,
    /// The first row after the latest run that was too long.
    pub(super) alive_since: Moment,
}

impl Runs {
    pub(super) fn push(&mut self, value: f64, now: &Moment) {
        let was_dead = self.fault().is_some();
        if value.is_nan() {
            self.gaps.extend(now);
        } else {
            self.gaps.end();
            if self.last.replace(value).is_some_and(|last| last != value) {
                self.repeats.end();
                self.repeats.start = now.clone();
            } else {
                // The run began with the first of the equal values.
                self.repeats.length += 1;
            }
        }
        if was_dead {
            self.alive_since = now.clone();
        }
    }

    /// Ends the learning. Each of the two limits allows `rate` false alarms a row.
    pub(super) fn freeze(&mut self, learnt: u64, rate: f64, least: u64) {
        self.gaps.freeze(learnt as f64, rate, least);
        self.repeats.freeze(learnt as f64, rate, least);
    }

    /// The rows since the latest value.
    pub(super) fn gap(&self) -> u64 {
        self.gaps.length
    }

    pub(super) fn fault(&self) -> Option<Cause> {
        let cause = |change, run: &Run| Cause { change, since: run.start.clone() };
        if self.gaps.share() > 1.0 {
            return Some(cause(Change::Missing, &self.gaps));
        }
        (self.repeats.share() > 1.0).then(|| cause(Change::Stuck, &self.repeats))
    }

    /// Whether neither run is near its limit.
    pub(super) fn is_lively(&self) -> bool {
        self.gaps.share().max(self.repeats.share()) < 0.25
    }
}
