//! The ranking of a column with few distinct values, by counting them.

use std::ops::Range;

use crate::{Ordinal, Sorted};

/// The table for this many values stays in the second-level cache.
const MAX_DISTINCT: usize = 4096;

/// With fewer rows a value than this, the general sort is as fast, and a failed try costs too much.
const ROWS_A_VALUE: usize = 32;

/// Sparse enough that a look-up seldom meets another value.
const SLOTS_A_VALUE: usize = 8;

/// A longer search means keys that collide, and the general sort takes over.
const MAX_PROBES: usize = 16;

/// The order, the ties and the doubled ranks, unless there are too many distinct values.
pub(crate) fn rank<T: Ordinal>(values: &[T]) -> Option<(Sorted, Vec<u32>)> {
    let limit = (values.len() / ROWS_A_VALUE).min(MAX_DISTINCT);
    let bits = (limit * SLOTS_A_VALUE).max(2).next_power_of_two().ilog2();
    // Each slot holds a code, counted from 1, and each code a key and its count.
    let (mut slots, mut seen) = (vec![0_u16; (1 << bits) + MAX_PROBES], vec![(0_i64, 0_u32)]);
    let mut codes = Vec::with_capacity(values.len());
    for key in values.iter().map(|value| value.key()) {
        let home = ((key ^ (key >> 32)) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - bits);
        let slot = slots[home as usize..][..MAX_PROBES]
            .iter_mut()
            .find(|code| **code == 0 || seen[usize::from(**code)].0 == key)?;
        if *slot == 0 {
            *slot = (seen.len() <= limit).then_some(seen.len() as u16)?;
            seen.push((key, 0));
        }
        seen[usize::from(*slot)].1 += 1;
        codes.push(u32::from(*slot));
    }

    let mut by_key: Vec<usize> = (1..seen.len()).collect();
    by_key.sort_unstable_by_key(|&code| seen[code].0);
    // For each code, the next position to fill and the doubled rank.
    let (mut places, mut ties, mut start) = (vec![(0, 0); seen.len()], Vec::<Range<u32>>::new(), 0);
    for code in by_key {
        let end = start + seen[code].1;
        places[code] = (start, start + end + 1);
        ties.extend((end - start > 1).then_some(start..end));
        start = end;
    }
    let mut order = vec![0; values.len()];
    for (code, row) in codes.iter_mut().zip(0..) {
        let (position, doubled_rank) = &mut places[*code as usize];
        order[std::mem::replace(position, *position + 1) as usize] = row;
        *code = *doubled_rank;
    }
    Some((Sorted { order, ties }, codes))
}
