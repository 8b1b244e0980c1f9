//! Page's cumulative sum (1954), which tells when a level has crossed a line for good.

use super::event::Moment;

/// No single block can fill more than this share of a sum, however odd it is.
const MOST_OF_ONE_BLOCK: f64 = 0.52;

/// A limit is at least this many times the highest sum of the rows that were learnt. That covers daily
/// cycles and heavy tails, which the formula does not know.
const HEADROOM: f64 = 1.5;

/// Siegmund's correction (1985), in deviations: a sum of separate steps overshoots both 0 and its limit.
const OVERSHOOT: f64 = 1.166;

/// Where the margin is wide, the formula would put the limit below 0. This many deviations are the least.
const LEAST_LIMIT: f64 = 0.5;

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
    /// short of the line.
    pub(super) fn new(line: f64, side: f64, margin: f64, deviation: f64, blocks: f64) -> Self {
        let limit = deviation * control_limit((margin / deviation).max(0.1), blocks);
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

/// The limit h of a one-sided CUSUM with the margin k, both in deviations. By Siegmund's approximation (1985), the
/// average run length is (exp(2kb) − 2kb − 1) / 2k², where b = h + 1.166.
fn control_limit(margin: f64, run_length: f64) -> f64 {
    let wanted = 2.0 * margin * margin * run_length;
    // x = 2kb solves x = ln(1 + wanted + x), and each step shrinks the error by the factor exp(−x).
    let mut exponent = 0.0_f64;
    for _ in 0..20 {
        exponent = (wanted + exponent).ln_1p();
    }
    (exponent / (2.0 * margin) - OVERSHOOT).max(LEAST_LIMIT)
}

#[cfg(test)]
mod tests {
    use depmeter_measure::Random;

    use super::*;

    #[test]
    fn the_limits_are_those_of_the_published_table() {
        // Hawkins (1993), as in Montgomery's Introduction to Statistical Quality Control: a two-sided run length of
        // 370, so 740 on each side. The approximation loses accuracy as the margin grows.
        for (margin, limit) in [(0.25, 8.01), (0.5, 4.77), (0.75, 3.34), (1.0, 2.52), (1.5, 1.61)] {
            assert!((control_limit(margin, 740.0) - limit).abs() < 0.01 + 0.04 * margin * margin);
        }
    }

    #[test]
    fn a_plain_sum_signals_as_often_as_was_asked() {
        let mut random = Random::new(1, "run length", 0);
        for margin in [0.25, 0.5, 1.0] {
            let (limit, mut total, mut signals) = (control_limit(margin, 200.0), 0.0_f64, 0);
            for _ in 0..400_000 {
                total = (total + random.normal() - margin).max(0.0);
                if total > limit {
                    signals += 1;
                    total = 0.0;
                }
            }
            // Four standard errors of 2,000 are 9%, and the approximation is good to 4%.
            assert!((1740..=2260).contains(&signals), "{margin}: {signals}");
        }
    }
}
