//! Running totals over keys that arrive in any order.
//!
//! These are Fenwick trees with wide nodes. An update is one masked vector addition a level, and a
//! query one load, with no branch that depends on the data.

use std::ops::AddAssign;

const DIGIT_BITS: usize = 4;
const FANOUT: usize = 1 << DIGIT_BITS;

/// The sum of the weights added under smaller keys.
pub(crate) struct PrefixSums<T> {
    /// Lowest digit first. Entry i of a node sums its children before the i-th.
    levels: Vec<Vec<[T; FANOUT]>>,
}

impl<T: Copy + Default + AddAssign> PrefixSums<T> {
    pub(crate) fn new(keys: usize) -> Self {
        let (mut levels, mut nodes) = (Vec::new(), keys);
        while nodes > 1 {
            nodes = nodes.div_ceil(FANOUT);
            levels.push(vec![[T::default(); FANOUT]; nodes]);
        }
        Self { levels }
    }

    /// Adds `weight` under `key`, and returns the total under all smaller keys.
    #[inline(always)]
    pub(crate) fn add(&mut self, mut key: usize, weight: T) -> T {
        let mut below = T::default();
        for level in &mut self.levels {
            let digit = key % FANOUT;
            key /= FANOUT;
            let node = &mut level[key];
            below += node[digit];
            let mut updated = *node;
            for (entry, &after) in updated.iter_mut().zip(&STEP[FANOUT - 1 - digit..][..FANOUT]) {
                *entry += if after != 0 { weight } else { T::default() };
            }
            *node = updated;
        }
        below
    }
}

/// A window onto this marks the entries after a digit. It is loaded, so it needs no branch.
static STEP: [u32; 2 * FANOUT] = {
    let (mut step, mut index) = ([0; 2 * FANOUT], FANOUT);
    while index < step.len() {
        step[index] = u32::MAX;
        index += 1;
    }
    step
};

/// The number of smaller keys seen, where no key comes twice. A bit a key keeps it in cache.
pub(crate) struct PrefixCounts {
    words: Vec<u64>,
    above_words: PrefixSums<u32>,
}

impl PrefixCounts {
    pub(crate) fn new(keys: usize) -> Self {
        let words = keys.div_ceil(64);
        Self { words: vec![0; words], above_words: PrefixSums::new(words) }
    }

    /// Marks `key`, and returns the number of smaller keys marked.
    #[inline(always)]
    pub(crate) fn add(&mut self, key: usize) -> u32 {
        let (word, bit) = (&mut self.words[key / 64], 1 << (key % 64));
        *word |= bit;
        (*word & (bit - 1)).count_ones() + self.above_words.add(key / 64, 1)
    }
}
