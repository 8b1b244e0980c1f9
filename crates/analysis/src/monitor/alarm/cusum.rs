//! Page's cumulative sum (1954), which tells when a level has crossed a line for good.

use super::event::Moment;

/// No single block can fill more than this share of a sum, however odd it is.
const MOST_OF_ONE_BLOCK: f64 = 0.52;

/// A limit is at least this many times the highest sum of the rows that were learnt. That covers daily
/// cycles and heavy tails, which the formula does not know.
const HEADROOM: f64 = 1.5;

/// Where a column's links stand in one block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    pub(super) value: f64,
    /// The root of the share of its usual information that the block has.
    pub(super) certainty: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Cusum {
    /// The reference value.
    pub(super) line: f64,
    /// 1 if it counts levels above the line, and −1 below.
    pub(super) side: f64,
    limit: f64,
    total: f64,
    /// The blocks since the sum was last 0, and where they began.
    pub(super) blocks: usize,
    pub(super) since: Moment,
}

impl Cusum {
    /// A CUSUM whose average run length is `blocks`, for levels with this deviation that stay `margin`
    /// short of the line. By Siegmund's approximation (1985), that length is about exp(2kh) / 2k², with
    /// the margin k and the limit h in deviations.
    pub(super) fn new(line: f64, side: f64, margin: f64, deviation: f64, blocks: f64) -> Self {
        let k = (margin / deviation).max(0.1);
        let limit = deviation * (2.0 * k * k * blocks).ln_1p() / (2.0 * k);
        Self { line, side, limit, total: 0.0, blocks: 0, since: Moment::default() }
    }

    /// Raises the limit above what some normal levels reach.
    pub(super) fn above(mut self, levels: &[Level]) -> Self {
        let (mut total, mut highest) = (0.0_f64, 0.0_f64);
        for &level in levels {
            total = (total + self.excess(level)).max(0.0);
            highest = highest.max(total);
        }
        self.limit = self.limit.max(HEADROOM * highest);
        self
    }

    fn excess(&self, level: Level) -> f64 {
        let most = MOST_OF_ONE_BLOCK * self.limit;
        (self.side * (level.value - self.line) * level.certainty).min(most)
    }

    /// Takes the level of a block that began at `start`.
    pub(super) fn push(&mut self, level: Level, start: &Moment) {
        if self.blocks == 0 {
            self.since = start.clone();
        }
        self.total = (self.total + self.excess(level)).clamp(0.0, 2.0 * self.limit);
        self.blocks = if self.total > 0.0 { self.blocks + 1 } else { 0 };
    }

    /// The sum as a share of its limit.
    pub(super) fn fullness(&self) -> f64 {
        self.total / self.limit
    }
}
