//! The sort behind every rank.
//!
//! Each row is packed into one word, under a 32-bit estimate of its quantile. One pass deals the
//! words into partitions that fit the cache, two radix passes order each partition by the next 16
//! bits, and the few rows that still share a prefix are settled by their values.

use crate::counting::{counts_to_starts, for_each_batched, scatter};
use crate::quantiser::Quantiser;
use crate::settle::Settler;
use crate::{Ordinal, Sorted, majority};

/// Up to this length a comparison sort beats the fixed cost of the radix tables.
pub(crate) const SHORT: usize = 128;

/// A partition of 2¹¹ to 2¹² words stays in cache, and 16 more bits separate nearly all of them.
const PARTITION_BITS: u32 = 11;

/// Leaves the radix passes their 16 bits of the estimate.
const MAX_DEAL_BITS: u32 = 14;

/// Fresh estimates for rows that the last could not separate. Then comparisons bound the cost.
const MAX_REFITS: u32 = 3;

pub(crate) fn sort<T: Ordinal>(values: &[T]) -> Sorted {
    distribution_sort(values, MAX_REFITS)
}

pub(crate) fn distribution_sort<T: Ordinal>(values: &[T], refits: u32) -> Sorted {
    let mut settler = Settler::new(values, refits);
    if values.len() <= SHORT {
        let mut order: Vec<u32> = (0..values.len() as u32).collect();
        settler.compare(&mut order, 0);
        return Sorted { order, ties: settler.ties };
    }
    if let Some(key) = majority::find(values).filter(|_| refits > 0) {
        return majority::sort_around(values, key, refits - 1);
    }

    let estimates = Quantiser::fit(values).estimates(values, |estimate| estimate);
    let deal_bits = values.len().ilog2().saturating_sub(PARTITION_BITS).min(MAX_DEAL_BITS);
    let (mut words, ends) = deal(&estimates, deal_bits);
    let prefix_shift = 48 - deal_bits;

    let mut order = estimates;
    let mut scratch = Vec::new();
    let mut start = 0;
    for end in ends {
        let range = start..end as usize;
        let partition = &mut words[range.clone()];
        radix_sort(partition, &mut scratch, prefix_shift);
        settler.settle(partition, prefix_shift, &mut order[range], start);
        start = end as usize;
    }
    Sorted { order, ties: settler.ties }
}

/// Packs each estimate with its row, and groups the words by their first `bits` bits.
/// Also returns where each group ends.
fn deal(estimates: &[u32], bits: u32) -> (Vec<u64>, Vec<u32>) {
    let pack = |row: usize, estimate: u32| u64::from(estimate) << 32 | row as u64;
    if bits == 0 {
        let words = estimates.iter().enumerate().map(|(row, &estimate)| pack(row, estimate));
        return (words.collect(), vec![estimates.len() as u32]);
    }
    let digit = |estimate: u32| (estimate >> (32 - bits)) as usize;
    let mut cursors = vec![0; 1 << bits];
    for_each_batched(estimates, |estimate| cursors[digit(estimate)] += 1);
    counts_to_starts(&mut cursors);
    let mut dealt = vec![0; estimates.len()];
    scatter(estimates, &mut dealt, &mut cursors, |row, estimate| {
        (digit(estimate), pack(row, estimate))
    });
    (dealt, cursors)
}

/// A stable sort by the 16 bits above `shift`.
fn radix_sort(words: &mut [u64], scratch: &mut Vec<u64>, shift: u32) {
    let low = |word: u64| usize::from((word >> shift) as u8);
    let high = |word: u64| usize::from((word >> (shift + 8)) as u8);
    if words.is_sorted() {
        return;
    }
    let (mut lows, mut highs) = ([0; 256], [0; 256]);
    for_each_batched(words, |word| {
        lows[low(word)] += 1;
        highs[high(word)] += 1;
    });
    counts_to_starts(&mut lows);
    counts_to_starts(&mut highs);
    if scratch.len() < words.len() {
        scratch.resize(words.len(), 0);
    }
    let scratch = &mut scratch[..words.len()];
    scatter(words, scratch, &mut lows, |_, word| (low(word), word));
    scatter(scratch, words, &mut highs, |_, word| (high(word), word));
}
