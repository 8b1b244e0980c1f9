//! Running totals over keys that arrive in any order.
//!
//! These are Fenwick trees with wide nodes. An update is one vector addition a level, and a
//! query one load, with no branch that depends on the data.

use std::ops::{AddAssign, Mul};

/// This many nodes stay in the second-level cache.
const CACHED_NODES: usize = 4096;

/// Entry i sums the children before the i-th. A node that straddled two cache lines would stall
/// the next load of it.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node<T, const FANOUT: usize>([T; FANOUT]);

/// The sum of the weights added under smaller keys. `FANOUT` weights should fill a cache line.
pub(crate) struct PrefixSums<T, const FANOUT: usize> {
    /// Lowest digit first.
    levels: Vec<Vec<Node<T, FANOUT>>>,
    /// For each digit, 1 in the entries after it. It is loaded, so it needs no branch.
    steps: [Node<T, FANOUT>; FANOUT],
}

impl<T, const FANOUT: usize> PrefixSums<T, FANOUT>
where
    T: Copy + From<bool> + AddAssign + Mul<Output = T>,
{
    pub(crate) fn new(keys: usize) -> Self {
        let (mut levels, mut nodes) = (Vec::new(), keys);
        while nodes > 1 {
            nodes = nodes.div_ceil(FANOUT);
            levels.push(vec![Node([T::from(false); FANOUT]); nodes]);
        }
        let step = |digit| Node(std::array::from_fn(|entry| T::from(entry > digit)));
        Self { levels, steps: std::array::from_fn(step) }
    }

    /// Brings the nodes of some keys into the cache. Their misses overlap here, and would not in
    /// the longer loop of [`add`](Self::add).
    #[inline(always)]
    pub(crate) fn fetch(&self, keys: &[usize]) {
        let mut span = 1;
        for level in self.levels.iter().take_while(|level| level.len() > CACHED_NODES) {
            span *= FANOUT;
            for key in keys {
                std::hint::black_box(level[key >> span.ilog2()].0[0]);
            }
        }
    }

    /// Adds `weight` under `key`, and returns the total under all smaller keys.
    #[inline(always)]
    pub(crate) fn add(&mut self, mut key: usize, weight: T) -> T {
        let mut below = T::from(false);
        for level in &mut self.levels {
            let digit = key % FANOUT;
            key /= FANOUT;
            let node = &mut level[key];
            below += node.0[digit];
            let mut updated = *node;
            for (entry, &step) in updated.0.iter_mut().zip(&self.steps[digit].0) {
                *entry += step * weight;
            }
            *node = updated;
        }
        below
    }
}

/// The number of smaller keys seen, where no key comes twice. A bit a key keeps it in cache.
pub(crate) struct PrefixCounts {
    words: Vec<u64>,
    above_words: PrefixSums<u32, 16>,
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
