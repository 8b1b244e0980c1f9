//! The in-control model: the links of each column taken together, and their range in the first rows.

use super::block::Cells;
use super::cusum::{Cusum, Level};
use super::link::{Link, Moments};

/// For an alarm, steady links must lose `LEAST_LOSS` of their strength, and unsteady ones up to
/// `MOST_LOSS`. A reference value half way to nothing finds a total loss soonest.
const LEAST_LOSS: f64 = 0.3;
const MOST_LOSS: f64 = 0.5;

/// Links are stronger once they gain `LEAST_GAIN` of their strength. A column without links has a new
/// one once its largest correlation rises by `LEAST_NEW_LINK`.
const LEAST_GAIN: f64 = 0.8;
const LEAST_NEW_LINK: f64 = 0.4;

/// Links have recovered once less than this share of their change is left.
const RECOVERED_SHARE: f64 = 0.25;

/// A gain is judged only if this number and this share of the blocks that were learnt had a level.
const KNOWN_BLOCKS: f64 = 20.0;
const KNOWN_SHARE: f64 = 0.9;

/// The level that was learnt may be off by this many standard errors.
const ERRORS: f64 = 2.0;

/// No level is taken to be steadier than this.
const LEAST_DEVIATION: f64 = 0.08;

/// A [`Link::reading`] for each pair, in the order of [`pairs`].
pub(super) type Readings = Vec<f32>;

/// All pairs of `width` columns.
pub(super) fn pairs(width: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..width).flat_map(|second| (0..second).map(move |first| [first, second]))
}

fn place(a: usize, b: usize) -> usize {
    let (first, second) = (a.min(b), a.max(b));
    second * (second - 1) / 2 + first
}

/// All that was learnt.
pub(super) struct InControl {
    links: Vec<Link>,
    learnt: Vec<Readings>,
    /// The in-control average run length: the blocks from one false alarm of a CUSUM to the next.
    run_length: f64,
}

/// How one column stands with some partners.
pub(super) struct Gauge {
    /// The place of each pair that counts, with its weight. Without a link, all weigh 0.
    pairs: Vec<(usize, f64)>,
    weight: f64,
    pub(super) moments: Moments,
    /// Absent if the column has no link to lose.
    pub(super) falling: Option<Cusum>,
    /// Absent if too few blocks have shown how high the level can be.
    pub(super) rising: Option<Cusum>,
}

impl InControl {
    pub(super) fn learn(blocks: &[Vec<Cells>], risk: f64, run_length: f64) -> Self {
        let count = blocks.first().map_or(0, Vec::len);
        let link = |pair| Link::learn(blocks.iter().map(|block| &block[pair]), risk / count as f64);
        let mut in_control =
            Self { links: (0..count).map(link).collect(), learnt: Vec::new(), run_length };
        in_control.learnt = blocks.iter().map(|block| in_control.read(block)).collect();
        in_control
    }

    pub(super) fn read(&self, block: &[Cells]) -> Readings {
        self.links.iter().zip(block).map(|(link, cells)| link.reading(cells)).collect()
    }

    /// `None` if the rows that were learnt tell nothing of this column and these partners.
    pub(super) fn gauge(&self, column: usize, partners: &[usize]) -> Option<Gauge> {
        let weighted = |&partner: &usize| {
            let pair = place(column, partner);
            Some((pair, self.links.get(pair)?.weight))
        };
        let mut pairs: Vec<_> =
            partners.iter().filter(|&&p| p != column).filter_map(weighted).collect();
        let weight: f64 = pairs.iter().map(|(_, weight)| weight).sum();
        pairs.retain(|&(_, own)| own > 0.0 || weight == 0.0);
        let levels: Vec<Level> =
            self.learnt.iter().filter_map(|readings| level(&pairs, weight, readings)).collect();
        let mut moments = Moments::of(levels.iter().map(|level| level.value))?;
        moments.deviation = moments.deviation.max(LEAST_DEVIATION);

        let doubt = ERRORS * moments.error();
        let sum = |side: f64, distance: f64| {
            let distance = distance.max(2.0 * doubt);
            let line = moments.mean + side * distance;
            Cusum::new(line, side, distance - doubt, moments.safe_deviation(), self.run_length)
                .above(&levels)
        };
        let loss = (1.5 * moments.deviation).clamp(LEAST_LOSS, MOST_LOSS);
        let gain = if weight > 0.0 { LEAST_GAIN } else { LEAST_NEW_LINK };
        let is_known =
            levels.len() as f64 >= (KNOWN_SHARE * self.learnt.len() as f64).max(KNOWN_BLOCKS);
        Some(Gauge {
            falling: (weight > 0.0).then(|| sum(-1.0, loss)),
            rising: is_known.then(|| sum(1.0, gain.max(2.0 * moments.deviation))),
            pairs,
            weight,
            moments,
        })
    }

    /// A CUSUM that fills when a column is back from a change on this side, after which it has stood at the level
    /// `lately`.
    ///
    /// After a deep change, the reference value is half way between normal and the threshold of the alarm. After a
    /// shallow one it is up to twice as near to normal, since a link in a slow fade lingers about half way.
    pub(super) fn recovery(&self, gauge: &Gauge, side: f64, lately: Option<f64>) -> Cusum {
        let mean = gauge.moments.mean;
        let alarm = if side > 0.0 { &gauge.rising } else { &gauge.falling };
        let half_way = alarm.as_ref().map_or(MOST_LOSS, |sum| (sum.line - mean).abs()) / 2.0;
        let depth = lately.map_or(0.0, |level| side * (level - mean));
        let margin = (RECOVERED_SHARE * depth).clamp(half_way / 2.0, half_way);
        let deviation = gauge.moments.safe_deviation();
        Cusum::new(mean + side * margin, -side, margin, deviation, self.run_length)
    }
}

/// The weighted mean of the shares of some links, or without any the largest correlation.
fn level(pairs: &[(usize, f64)], weight: f64, readings: &[f32]) -> Option<Level> {
    let known = pairs.iter().map(|&(pair, weight)| (f64::from(readings[pair]), weight));
    let known = known.filter(|(reading, _)| !reading.is_nan());
    if weight == 0.0 {
        let value = known.map(|(reading, _)| reading).max_by(f64::total_cmp)?;
        return Some(Level { value, certainty: 1.0 });
    }
    let (mut total, mut seen) = (0.0, 0.0);
    for (reading, weight) in known {
        total += weight * reading;
        seen += weight;
    }
    (seen > 0.0).then(|| Level { value: total / seen, certainty: (seen / weight).sqrt() })
}

impl Gauge {
    pub(super) fn level(&self, readings: &[f32]) -> Option<Level> {
        level(&self.pairs, self.weight, readings)
    }

    /// The mean level of some blocks.
    pub(super) fn mean<'r>(&self, blocks: impl Iterator<Item = &'r Readings>) -> Option<f64> {
        let (mut total, mut count) = (0.0, 0.0);
        for level in blocks.filter_map(|readings| self.level(readings)) {
            total += level.value * level.certainty.powi(2);
            count += level.certainty.powi(2);
        }
        (count > 0.0).then(|| total / count)
    }

    /// How well a change on this side, in this column alone, explains some blocks, of which the latest come first. It is
    /// the generalised likelihood ratio: the largest χ² of a change that began at least `least` blocks ago.
    pub(super) fn blame<'r>(
        &self,
        blocks: impl Iterator<Item = &'r Readings>,
        side: f64,
        least: usize,
    ) -> f64 {
        let (mut change, mut weight, mut largest) = (0.0, 1e-12, f64::MIN);
        for (count, readings) in (1..).zip(blocks) {
            if let Some(level) = self.level(readings) {
                let own = level.certainty.powi(2) * self.weight.max(1.0);
                change += own * side * (level.value - self.moments.mean);
                weight += own;
            }
            if count >= least {
                largest = largest.max(change * change.abs() / weight);
            }
        }
        largest
    }

    /// Whether the two are linked with each other and with nothing else.
    pub(super) fn mirrors(&self, other: &Self) -> bool {
        self.pairs.len() == 1 && self.pairs == other.pairs
    }
}
