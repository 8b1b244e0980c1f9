//! The sort behind every rank.
//!
//! Each row is packed into one word, under a 32-bit estimate of its quantile. One pass deals the
//! words into partitions that fit the cache, two radix passes order each partition by the next 16
//! bits, and the few rows that still share a prefix are settled by their values.

use std::cmp::Ordering;
use std::ops::Range;

use crate::Ordinal;
use crate::quantiser::Quantiser;

/// Up to this length a comparison sort beats the fixed cost of the radix tables.
const SHORT: usize = 128;

/// A partition of 2¹¹ to 2¹² words stays in cache, and 16 more bits separate nearly all of them.
const PARTITION_BITS: u32 = 11;

/// Leaves the radix passes their 16 bits of the estimate.
const MAX_DEAL_BITS: u32 = 14;

/// Fresh estimates for rows that the last could not separate. Then comparisons bound the cost.
const MAX_REFITS: u32 = 2;

/// A load can be held up until the addresses of earlier stores are known. Reading a batch before
/// writing it pays that wait once, which halves the time of a radix pass on AMD Zen 3.
const BATCH: usize = 8;

/// Words packed at a time while dealing: a few kilobytes.
const PACKED: usize = 512;

/// The order and the ties of some rows, without their ranks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sorted {
    /// Rows by increasing value.
    pub order: Vec<u32>,
    /// The ranges of `order` that hold one value more than once.
    pub ties: Vec<Range<u32>>,
}

pub(crate) fn sort<T: Ordinal>(values: &[T]) -> Sorted {
    distribution_sort(values, MAX_REFITS)
}

fn distribution_sort<T: Ordinal>(values: &[T], refits: u32) -> Sorted {
    let mut settler = Settler { values, refits, ties: Vec::new(), keyed: Vec::new() };
    if values.len() <= SHORT {
        let mut order: Vec<u32> = (0..values.len() as u32).collect();
        settler.compare(&mut order, 0);
        return Sorted { order, ties: settler.ties };
    }

    let estimates = Quantiser::fit(values).estimates(values);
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
    let pack = |(&estimate, row): (&u32, u64)| u64::from(estimate) << 32 | row;
    if bits == 0 {
        return (estimates.iter().zip(0..).map(pack).collect(), vec![estimates.len() as u32]);
    }
    let mut cursors = vec![0; 1 << bits];
    for_each_batched(estimates, |estimate| cursors[(estimate >> (32 - bits)) as usize] += 1);
    counts_to_starts(&mut cursors);
    let mut dealt = vec![0; estimates.len()];
    let mut words = Vec::with_capacity(PACKED);
    for (block, first_row) in estimates.chunks(PACKED).zip((0..).step_by(PACKED)) {
        words.clear();
        words.extend(block.iter().zip(first_row..first_row + PACKED as u64).map(pack));
        scatter(&words, &mut dealt, &mut cursors, |word| (word >> (64 - bits)) as usize);
    }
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
    scatter(words, scratch, &mut lows, low);
    scatter(scratch, words, &mut highs, high);
}

fn counts_to_starts(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += std::mem::replace(count, total);
    }
}

/// Moves each word to the cursor of its digit, and advances that cursor.
#[inline(always)]
fn scatter(words: &[u64], target: &mut [u64], cursors: &mut [u32], digit: impl Fn(u64) -> usize) {
    let mut claim = |word: u64| {
        let cursor = &mut cursors[digit(word)];
        std::mem::replace(cursor, *cursor + 1) as usize
    };
    let (batches, tail) = words.as_chunks::<BATCH>();
    for &batch in batches {
        let mut positions = [0; BATCH];
        for (position, word) in positions.iter_mut().zip(batch) {
            *position = claim(word);
        }
        for (position, word) in positions.into_iter().zip(batch) {
            target[position] = word;
        }
    }
    for &word in tail {
        target[claim(word)] = word;
    }
}

/// Calls `visit` on each item, reading a batch at a time.
#[inline(always)]
fn for_each_batched<T: Copy>(items: &[T], mut visit: impl FnMut(T)) {
    let (batches, tail) = items.as_chunks::<BATCH>();
    for &batch in batches {
        batch.into_iter().for_each(&mut visit);
    }
    tail.iter().copied().for_each(visit);
}

/// Finishes what the radix passes left open, and records the ties that it meets.
struct Settler<'a, T> {
    values: &'a [T],
    refits: u32,
    ties: Vec<Range<u32>>,
    keyed: Vec<(i64, u32)>,
}

impl<T: Ordinal> Settler<'_, T> {
    /// Writes the rows of `words`, which are ordered by their bits above `shift`, in final order.
    fn settle(&mut self, words: &mut [u64], shift: u32, order: &mut [u32], offset: usize) {
        // Insertion costs least where runs are short. Long runs exhaust its allowance.
        if !insertion_sort(words) {
            for run in words.chunk_by_mut(|a, b| a >> shift == b >> shift) {
                run.sort_unstable();
            }
        }
        for (row, &word) in order.iter_mut().zip(words.iter()) {
            *row = word as u32;
        }
        let same_estimate = |pair: &[u64]| (pair[0] ^ pair[1]) >> 32 == 0;
        let mut start = 0;
        while let Some(skip) = words[start..].windows(2).position(same_estimate) {
            start += skip;
            let len = 1 + words[start..].windows(2).take_while(|pair| same_estimate(pair)).count();
            self.separate(&mut order[start..start + len], (offset + start) as u32);
            start += len;
        }
    }

    /// Orders rows that share an estimate. Most often they are one tie, with perhaps a few strays.
    fn separate(&mut self, rows: &mut [u32], offset: u32) {
        let values = self.values;
        let key = |row: u32| values[row as usize].key();
        let pivot = key(rows[rows.len() / 2]);
        let tied = rows.iter().filter(|&&row| key(row) == pivot).count();
        if tied == rows.len() {
            self.ties.push(offset..offset + tied as u32);
        } else if rows.len() <= SHORT || self.refits == 0 {
            self.compare(rows, offset);
        } else if 2 * tied > rows.len() {
            let (mut below, mut above, mut kept) = (Vec::new(), Vec::new(), 0);
            for index in 0..rows.len() {
                let row = rows[index];
                match key(row).cmp(&pivot) {
                    Ordering::Less => below.push(row),
                    Ordering::Greater => above.push(row),
                    Ordering::Equal => {
                        rows[kept] = row;
                        kept += 1;
                    }
                }
            }
            let tie = below.len()..below.len() + tied;
            rows.copy_within(..tied, tie.start);
            self.refit(&below, &mut rows[..tie.start], offset);
            self.ties.push(offset + tie.start as u32..offset + tie.end as u32);
            self.refit(&above, &mut rows[tie.end..], offset + tie.end as u32);
        } else {
            let unsorted = rows.to_vec();
            self.refit(&unsorted, rows, offset);
        }
    }

    /// Sorts `rows` into `target` with an estimate fitted to them alone.
    fn refit(&mut self, rows: &[u32], target: &mut [u32], offset: u32) {
        let keys: Vec<i64> = rows.iter().map(|&row| self.values[row as usize].key()).collect();
        let Sorted { order, ties } = distribution_sort(&keys, self.refits - 1);
        for (row, index) in target.iter_mut().zip(order) {
            *row = rows[index as usize];
        }
        self.ties.extend(ties.into_iter().map(|tie| offset + tie.start..offset + tie.end));
    }

    fn compare(&mut self, rows: &mut [u32], offset: u32) {
        self.keyed.clear();
        self.keyed.extend(rows.iter().map(|&row| (self.values[row as usize].key(), row)));
        self.keyed.sort_unstable();
        for (row, keyed) in rows.iter_mut().zip(&self.keyed) {
            *row = keyed.1;
        }
        let mut start = offset;
        for group in self.keyed.chunk_by(|a, b| a.0 == b.0) {
            let end = start + group.len() as u32;
            if group.len() > 1 {
                self.ties.push(start..end);
            }
            start = end;
        }
    }
}

/// Sorts nearly sorted words. Gives up, and returns false, after two moves for each word.
fn insertion_sort(words: &mut [u64]) -> bool {
    let mut allowance = 2 * words.len();
    for next in 1..words.len() {
        let word = words[next];
        if word >= words[next - 1] {
            continue;
        }
        let mut hole = next;
        while hole > 0 && word < words[hole - 1] {
            words[hole] = words[hole - 1];
            hole -= 1;
        }
        words[hole] = word;
        match allowance.checked_sub(next - hole) {
            Some(left) => allowance = left,
            None => return false,
        }
    }
    true
}
