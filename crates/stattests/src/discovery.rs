//! Benjamini and Hochberg's control of the false discovery rate.

/// Up to this many tests every p-value is kept, in 16 bytes each.
const MAX_EXACT_TESTS: u64 = 1 << 24;

/// Beyond that, p-values that agree in their first 10 bits after the point are kept as one.
const MERGED_BITS: u32 = 42;

/// Collects p-values, in any order and in parts, and gives their q-values: the share of false
/// discoveries to expect among the tests with that p-value or less.
///
/// Up to 16 million tests the q-values are those of `scipy.stats.false_discovery_control`. Beyond,
/// memory stays under 40 MB and they are at most 0.1% higher.
///
/// ```
/// let mut tests = depmeter_stattests::FalseDiscovery::new(4);
/// tests.extend([0.01, 0.04, 0.03, 0.5]);
/// let q = tests.q_values(0);
/// assert_eq!([0.01, 0.03, 0.5].map(|p| q.of(p)), [0.04, 0.04 * 4.0 / 3.0, 0.5]);
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FalseDiscovery {
    entries: Vec<Entry>,
    merged_bits: u32,
    compacted: usize,
}

/// The highest of some p-values, and their number.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Entry {
    p_value: f64,
    count: u64,
}

/// The result of [`FalseDiscovery::q_values`].
#[derive(Clone, Debug)]
pub struct QValues {
    ascending: Vec<Corrected>,
}

#[derive(Clone, Debug)]
struct Corrected {
    p_value: f64,
    q_value: f64,
}

impl FalseDiscovery {
    /// For at most this many tests in all. Parts that are to be merged must be given the same
    /// number.
    pub fn new(tests: u64) -> Self {
        Self {
            entries: Vec::new(),
            merged_bits: if tests > MAX_EXACT_TESTS { MERGED_BITS } else { 0 },
            compacted: 0,
        }
    }

    /// Takes in the p-values of another part.
    pub fn merge(&mut self, other: Self) {
        self.entries.extend(other.entries);
        if self.entries.len() > 2 * self.compacted.max(1 << 16) {
            self.compact();
        }
    }

    /// Takes in this number of tests with the p-value 1. Where it stands for p-values above some level, the q-values
    /// up to that level are still exact.
    pub fn add_ones(&mut self, count: u64) {
        self.entries.extend((count > 0).then_some(Entry { p_value: 1.0, count }));
    }

    fn compact(&mut self) {
        self.entries.sort_unstable_by(|a, b| a.p_value.total_cmp(&b.p_value));
        let leading_bits = |entry: &Entry| entry.p_value.to_bits() >> self.merged_bits;
        self.entries.dedup_by(|next, kept| {
            let is_alike = leading_bits(next) == leading_bits(kept);
            if is_alike {
                *kept = Entry { p_value: next.p_value, count: kept.count + next.count };
            }
            is_alike
        });
        self.compacted = self.entries.len();
    }

    fn tests(&self) -> u64 {
        self.entries.iter().map(|entry| entry.count).sum()
    }

    /// The highest p-value so far whose q-value is at most `rate`, if there is one.
    ///
    /// ```
    /// let mut tests = depmeter_stattests::FalseDiscovery::new(4);
    /// tests.extend([0.01, 0.04, 0.03, 0.5]);
    /// assert_eq!([0.03, 0.05, 0.06].map(|rate| tests.last_discovery(rate)), [None, Some(0.01), Some(0.04)]);
    /// ```
    pub fn last_discovery(&mut self, rate: f64) -> Option<f64> {
        self.compact();
        let (tests, mut rank, mut last) = (self.tests() as f64, 0, None);
        for entry in &self.entries {
            rank += entry.count;
            if entry.p_value * tests / rank as f64 <= rate {
                last = Some(entry.p_value);
            }
        }
        last
    }

    /// The q-values, as if `unseen` further tests had given the p-value 1.
    pub fn q_values(mut self, unseen: u128) -> QValues {
        self.compact();
        let (tests, mut rank) = (self.tests() as f64 + unseen as f64, 0);
        let corrected = |Entry { p_value, count }| {
            rank += count;
            Corrected { p_value, q_value: p_value * tests / rank as f64 }
        };
        // Collected in this order, they take the place of the entries.
        let mut ascending: Vec<Corrected> = self.entries.into_iter().map(corrected).collect();
        let mut least = 1.0_f64;
        for entry in ascending.iter_mut().rev() {
            least = least.min(entry.q_value);
            entry.q_value = least;
        }
        QValues { ascending }
    }
}

impl Extend<f64> for FalseDiscovery {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, p_values: I) {
        self.merge(Self {
            entries: p_values.into_iter().map(|p_value| Entry { p_value, count: 1 }).collect(),
            ..*self
        });
    }
}

impl QValues {
    /// The q-value of one of the collected p-values.
    pub fn of(&self, p_value: f64) -> f64 {
        let below = self.ascending.partition_point(|entry| entry.p_value < p_value);
        self.ascending.get(below).map_or(1.0, |entry| entry.q_value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn q_values_equal_their_definition_or_pass_it_by_a_thousandth() {
        let p_values: Vec<f64> =
            (1..3000).map(|index| (f64::from(index * 7 % 2500 + 1) / 2500.0).powi(3)).collect();
        let rank = |p_value: f64| p_values.iter().filter(|&&other| other <= p_value).count() as f64;
        let ratios: Vec<f64> =
            p_values.iter().map(|&p_value| p_value * 2999.0 / rank(p_value)).collect();
        for (tests, room) in [(2999, 1e-15), (u64::MAX, 1e-3)] {
            let [mut first, mut second] = [(); 2].map(|()| FalseDiscovery::new(tests));
            first.extend(p_values[..1000].iter().copied());
            second.extend(p_values[1000..].iter().copied());
            first.merge(second);
            let q_values = first.q_values(0);
            for &p_value in &p_values {
                let exact = p_values
                    .iter()
                    .zip(&ratios)
                    .filter(|other| *other.0 >= p_value)
                    .fold(1.0, |least, other| other.1.min(least));
                assert!((0.0..=room).contains(&(q_values.of(p_value) / exact - 1.0)));
            }
        }
    }
}
