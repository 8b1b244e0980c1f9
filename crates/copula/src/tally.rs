//! The ranking of a column whose values repeat, by counting them.

use std::ops::Range;

use crate::counting::for_each_batched;
use crate::sort::sort;
use crate::{Ordinal, majority};

/// The table for this many values stays in the second-level cache.
const MAX_DISTINCT: usize = 16_384;

/// With fewer rows a value than this, the general sort is as fast.
const ROWS_A_VALUE: usize = 8;

/// Sparse enough that a look-up seldom meets another value.
const SLOTS_A_VALUE: usize = 4;

/// A longer search means keys that collide, and the general sort takes over.
const MAX_PROBES: usize = 16;

/// Rows drawn from at most d values have about 18 repeats or more among their first 6·√d. With far
/// fewer the try ends there, so that it costs other data next to nothing.
const TRIAL_ROWS_A_ROOT: usize = 6;
const MIN_REPEATS: usize = 12;

/// The doubled ranks and the ties, unless the general sort suits the column better.
pub(crate) fn rank<T: Ordinal>(values: &[T]) -> Option<(Vec<u32>, Vec<Range<u32>>)> {
    let limit = (values.len() / ROWS_A_VALUE).min(MAX_DISTINCT);
    let trial = values.get(..TRIAL_ROWS_A_ROOT * limit.isqrt())?;
    code(trial, trial.len().checked_sub(MIN_REPEATS)?)?;
    if majority::find(values).is_some() {
        return None;
    }
    // Once begun, to go on somewhat past the limit costs less than to start again.
    let (mut codes, keys) = code(values, 2 * limit)?;

    let mut counts = vec![0; keys.len()];
    for_each_batched(&codes, |code| counts[code as usize] += 1);
    let mut doubled_ranks = vec![0; keys.len()];
    let mut ties = Vec::new();
    let mut start = 0;
    for code in sort(&keys).order {
        let end = start + counts[code as usize];
        doubled_ranks[code as usize] = start + end + 1;
        if end - start > 1 {
            ties.push(start..end);
        }
        start = end;
    }
    codes.iter_mut().for_each(|code| *code = doubled_ranks[*code as usize]);
    Some((codes, ties))
}

/// Numbers the distinct values as they first occur. Returns the number of each row's value and the
/// key of each number, unless there are more than `limit`.
fn code<T: Ordinal>(values: &[T], limit: usize) -> Option<(Vec<u32>, Vec<i64>)> {
    const VACANT: u16 = u16::MAX;
    let bits = (limit * SLOTS_A_VALUE).max(2).next_power_of_two().ilog2();
    let mut slots = vec![VACANT; (1 << bits) + MAX_PROBES];
    let (mut codes, mut keys) = (vec![0; values.len()], Vec::new());
    for (code, value) in codes.iter_mut().zip(values) {
        let key = value.key();
        let home = ((key ^ (key >> 32)) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - bits);
        let slot = slots[home as usize..][..MAX_PROBES]
            .iter_mut()
            .find(|slot| keys.get(usize::from(**slot)).is_none_or(|&known| known == key))?;
        if *slot == VACANT {
            *slot = (keys.len() < limit).then_some(keys.len() as u16)?;
            keys.push(key);
        }
        *code = u32::from(*slot);
    }
    Some((codes, keys))
}
