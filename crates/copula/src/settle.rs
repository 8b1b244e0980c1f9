//! The last step of the sort: the rows that share a prefix of their estimate.

use std::ops::Range;

use depmeter_simd::vectorize;

use crate::bits::{WORD, ones, word_of};
use crate::sort::{SHORT, distribution_sort};
use crate::{Ordinal, Sorted, gather};

/// Finishes what the radix passes left open, and records the ties that it meets.
pub(crate) struct Settler<'a, T> {
    values: &'a [T],
    refits: u32,
    pub(crate) ties: Vec<Range<u32>>,
    /// The first and the last position of each run of one estimate, in turn.
    run_ends: Vec<u32>,
    rows_in_runs: Vec<u32>,
    keyed: Vec<(i64, u32)>,
}

impl<'a, T: Ordinal> Settler<'a, T> {
    pub(crate) fn new(values: &'a [T], refits: u32) -> Self {
        Self {
            values,
            refits,
            ties: Vec::new(),
            run_ends: Vec::new(),
            rows_in_runs: Vec::new(),
            keyed: Vec::new(),
        }
    }

    /// Writes the rows of `words`, which are ordered by their bits above `shift`, in final order.
    pub(crate) fn settle(
        &mut self,
        words: &mut [u64],
        shift: u32,
        order: &mut [u32],
        offset: usize,
    ) {
        // Insertion costs least where runs are short. Long runs exhaust its allowance.
        if !insertion_sort(words) {
            for run in words.chunk_by_mut(|a, b| a >> shift == b >> shift) {
                run.sort_unstable();
            }
        }
        for (row, &word) in order.iter_mut().zip(words.iter()) {
            *row = word as u32;
        }
        let mut run_ends = std::mem::take(&mut self.run_ends);
        let are_ties = self.find_runs(words, &mut run_ends);
        let runs = run_ends.as_chunks().0.iter().map(|&[first, last]| first..last + 1);
        let offset = offset as u32;
        if are_ties {
            self.ties.extend(runs.map(|run| offset + run.start..offset + run.end));
        } else {
            for run in runs {
                self.separate(&mut order[run.start as usize..run.end as usize], offset + run.start);
            }
        }
        self.run_ends = run_ends;
    }

    /// Lists the ends of the runs of one estimate, and tells whether each run holds one value.
    fn find_runs(&mut self, words: &[u64], run_ends: &mut Vec<u32>) -> bool {
        let (rows, mut carry) = (&mut self.rows_in_runs, 0);
        rows.clear();
        run_ends.clear();
        vectorize!(_ => {
            for first in (0..words.len()).step_by(WORD) {
                let block = &words[first..words.len().min(first + WORD + 1)];
                let neighbours = block.iter().zip(&block[1..]);
                let equals_next = word_of(neighbours.map(|(a, b)| (a ^ b) >> 32 == 0));
                let equals_previous = equals_next << 1 | carry;
                carry = equals_next >> (WORD - 1);
                let in_runs = ones(equals_next | equals_previous);
                rows.extend(in_runs.map(|place| block[place as usize] as u32));
                let ends = ones(equals_next ^ equals_previous);
                run_ends.extend(ends.map(|place| first as u32 + place));
            }
            // Fetched in a loop of their own, the cache misses overlap.
            let values = gather(self.values, rows);
            let neighbours = values.iter().zip(values.iter().skip(1));
            let equal: usize = neighbours.map(|(a, b)| usize::from(a.key() == b.key())).sum();
            equal + run_ends.len() / 2 == values.len()
        })
    }

    /// Orders rows that share an estimate.
    fn separate(&mut self, rows: &mut [u32], offset: u32) {
        let key = |row: u32| self.values[row as usize].key();
        if rows.iter().all(|&row| key(row) == key(rows[0])) {
            self.ties.push(offset..offset + rows.len() as u32);
        } else if rows.len() <= SHORT || self.refits == 0 {
            self.compare(rows, offset);
        } else {
            // They get an estimate that is fitted to them alone.
            let keys: Vec<i64> = rows.iter().map(|&row| key(row)).collect();
            let Sorted { order, ties } = distribution_sort(&keys, self.refits - 1);
            rows.copy_from_slice(&gather(rows, &order));
            self.ties.extend(ties.into_iter().map(|tie| offset + tie.start..offset + tie.end));
        }
    }

    pub(crate) fn compare(&mut self, rows: &mut [u32], offset: u32) {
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
