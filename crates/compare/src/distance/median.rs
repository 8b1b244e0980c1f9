//! The exact median of the distances between rows, without storing them.
//!
//! Positive floats are ordered like their bits. A range of bits is split and counted until the part
//! that holds the median is small enough to list.

use std::ops::Range;

use depmeter_simd::{MAX_LANES, vectorize};

use super::points::Points;

/// The counts of a split fit the second-level cache.
const BUCKET_BITS: u32 = 15;

/// The bits of every positive finite float.
const POSITIVE: Range<u64> = 1..f64::INFINITY.to_bits();

/// A range of bits, and the number of pairs in it.
struct Part {
    bits: Range<u64>,
    count: u64,
}

/// Values, one for each pair of rows, that can be counted and listed by their bits.
trait Pairs {
    /// Up to this many values are listed rather than split again.
    fn list_limit(&self) -> u64;
    /// Smaller ranges that cover the values in `bits`, in order, each with its count.
    fn split(&self, bits: &Range<u64>, count: Option<u64>) -> Vec<Part>;
    fn list(&self, bits: &Range<u64>) -> Vec<f64>;
}

/// The root of the median of the squared distances that are not zero. `order` sorts the first
/// column.
pub(super) fn median_distance(points: &Points, order: &[u32]) -> f64 {
    match points.as_scalars() {
        Some(values) => {
            let [low, high] = middle(&Differences(depmeter_copula::gather(values, order)));
            low.hypot(high) * std::f64::consts::FRAC_1_SQRT_2
        }
        None => (middle(points).iter().sum::<f64>() / 2.0).sqrt(),
    }
}

fn middle(pairs: &impl Pairs) -> [f64; 2] {
    let parts = pairs.split(&POSITIVE, None);
    let count: u64 = parts.iter().map(|part| part.count).sum();
    select(pairs, &parts, [(count - 1) / 2, count / 2])
}

/// The values at two ranks, counted from 0, among the parts.
fn select(pairs: &impl Pairs, parts: &[Part], mut ranks: [u64; 2]) -> [f64; 2] {
    let mut parts = parts;
    while ranks[0] >= parts[0].count {
        ranks = ranks.map(|rank| rank - parts[0].count);
        parts = &parts[1..];
    }
    let Part { bits, count } = &parts[0];
    if ranks[1] >= *count {
        ranks.map(|rank| select(pairs, parts, [rank; 2])[0])
    } else if bits.end - bits.start == 1 {
        [f64::from_bits(bits.start); 2]
    } else if *count <= pairs.list_limit() {
        let mut values = pairs.list(bits);
        ranks.map(|rank| *values.select_nth_unstable_by(rank as usize, f64::total_cmp).1)
    } else {
        select(pairs, &pairs.split(bits, Some(*count)), ranks)
    }
}

/// The differences of sorted values. Those below a bound are counted in O(n).
struct Differences(Vec<f64>);

impl Differences {
    /// For each position, the first whose value is less than `bound` below its own.
    fn reach(&self, bound: u64) -> impl Iterator<Item = usize> {
        let (bound, mut first) = (f64::from_bits(bound), 0);
        self.0.iter().map(move |value| {
            while value - self.0[first] >= bound {
                first += 1;
            }
            first
        })
    }

    fn count(&self, bits: &Range<u64>) -> u64 {
        (self.reach(bits.start).sum::<usize>() - self.reach(bits.end).sum::<usize>()) as u64
    }
}

impl Pairs for Differences {
    fn list_limit(&self) -> u64 {
        4 * self.0.len() as u64
    }

    fn split(&self, bits: &Range<u64>, count: Option<u64>) -> Vec<Part> {
        let Some(count) = count else {
            let gaps = self.0.windows(2).map(|pair| (pair[1] - pair[0]).to_bits());
            let smallest = gaps.filter(|gap| POSITIVE.contains(gap)).min().unwrap_or(bits.start);
            let bits = smallest..(self.0[self.0.len() - 1] - self.0[0]).to_bits() + 1;
            return vec![Part { count: self.count(&bits), bits }];
        };
        let middle = bits.start.midpoint(bits.end);
        let lower = self.count(&(bits.start..middle));
        vec![
            Part { bits: bits.start..middle, count: lower },
            Part { bits: middle..bits.end, count: count - lower },
        ]
    }

    fn list(&self, bits: &Range<u64>) -> Vec<f64> {
        let spans = self.0.iter().zip(self.reach(bits.end).zip(self.reach(bits.start)));
        spans
            .flat_map(|(value, (start, end))| {
                self.0[start..end].iter().map(move |lower| value - lower)
            })
            .collect()
    }
}

impl Points {
    /// Hands over the bits of every squared distance.
    fn visit(&self, mut visitor: impl FnMut(u64)) {
        let mut buffer = vec![0.0; self.rows + MAX_LANES];
        for row in 0..self.rows {
            depmeter_simd::interrupt::checkpoint();
            let padded = &mut buffer[..row.next_multiple_of(MAX_LANES)];
            vectorize!(simd => self.squared_distances(simd, row, 0, padded));
            buffer[..row].iter().for_each(|squared| visitor(squared.to_bits()));
        }
    }
}

impl Pairs for Points {
    fn list_limit(&self) -> u64 {
        (64 * self.rows as u64).max(1 << 20)
    }

    fn split(&self, bits: &Range<u64>, _count: Option<u64>) -> Vec<Part> {
        let span = bits.end - bits.start;
        let shift = (u64::BITS - span.leading_zeros()).saturating_sub(BUCKET_BITS);
        let mut counts = vec![0_u64; 1 << BUCKET_BITS];
        self.visit(|value| {
            if bits.contains(&value) {
                counts[((value - bits.start) >> shift) as usize] += 1;
            }
        });
        let edge = |bucket: u64| bits.start + (bucket << shift).min(span);
        let mut parts = Vec::new();
        for (bucket, count) in (0..).zip(counts) {
            if count > 0 {
                parts.push(Part { bits: edge(bucket)..edge(bucket + 1), count });
            }
        }
        parts
    }

    fn list(&self, bits: &Range<u64>) -> Vec<f64> {
        let mut values = Vec::new();
        self.visit(|value| {
            if value.wrapping_sub(bits.start) < bits.end - bits.start {
                values.push(f64::from_bits(value));
            }
        });
        values
    }
}
