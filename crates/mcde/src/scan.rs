//! The kernel: which rows are in a slice, and the sum of their ranks.
//!
//! Rows are scanned where they stand. A block of sorted positions is one unsigned comparison of a
//! row's key, so there is no gather and no branch, and many slices share each block of rows while
//! it is in cache. That needs O(n·d) memory, where tables in each column's order need O(n·d²).

use std::ops::{BitAnd, BitOr, Range, Shr};

use depmeter_simd::vectorize;

use crate::Subspace;
use crate::slice::Slice;

/// Rows scanned at a time: a few columns of them fit the first-level cache.
const BLOCK: usize = 1024;

/// An unsigned integer that holds a doubled rank.
pub(crate) trait Lane:
    Copy
    + Ord
    + Default
    + Into<u32>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shr<u32, Output = Self>
{
    fn truncate(value: u32) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn keys<'s>(subspace: &'s Subspace<'_>, column: usize) -> &'s [Self];
    fn doubled_ranks<'s>(subspace: &'s Subspace<'_>, column: usize) -> &'s [Self];

    #[inline(always)]
    fn mask(condition: bool) -> Self {
        Self::truncate(u32::from(condition).wrapping_neg())
    }
}

impl Lane for u16 {
    #[inline(always)]
    fn truncate(value: u32) -> Self {
        value as Self
    }

    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn wrapping_sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    fn keys<'s>(subspace: &'s Subspace<'_>, column: usize) -> &'s [Self] {
        subspace.axis(column).narrow_keys.as_ref().unwrap_or(&subspace.axis(column).narrow_ranks)
    }

    fn doubled_ranks<'s>(subspace: &'s Subspace<'_>, column: usize) -> &'s [Self] {
        &subspace.axis(column).narrow_ranks
    }
}

impl Lane for u32 {
    #[inline(always)]
    fn truncate(value: u32) -> Self {
        value
    }

    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn wrapping_sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    fn keys<'s>(subspace: &'s Subspace<'_>, column: usize) -> &'s [Self] {
        let ranks = subspace.ranking(column).doubled_ranks();
        subspace.axis(column).wide_keys.as_deref().unwrap_or(ranks)
    }

    fn doubled_ranks<'s>(subspace: &'s Subspace<'_>, column: usize) -> &'s [Self] {
        subspace.ranking(column).doubled_ranks()
    }
}

/// The tested rows that are in a slice.
#[derive(Clone, Copy, Default)]
pub(crate) struct RankSum {
    pub(crate) count: u64,
    /// Twice the sum of their average ranks among the tested rows, counted from 0.
    pub(crate) doubled_sum: u64,
}

/// The rank sum of each slice. All must come from one subspace.
pub(crate) fn rank_sums(slices: &[Slice<'_>]) -> Vec<RankSum> {
    match slices.first() {
        None => Vec::new(),
        Some(slice) if slice.subspace.is_narrow() => vectorize!(_ => rank_sums_in::<u16>(slices)),
        Some(_) => vectorize!(_ => rank_sums_in::<u32>(slices)),
    }
}

/// For each row, 1 if it is tested and in the slice, and otherwise 0.
pub(crate) fn members(slice: &Slice<'_>) -> Vec<u8> {
    if slice.subspace.is_narrow() {
        vectorize!(_ => members_in::<u16>(slice))
    } else {
        vectorize!(_ => members_in::<u32>(slice))
    }
}

#[inline(always)]
fn members_in<L: Lane>(slice: &Slice<'_>) -> Vec<u8> {
    let mut members = vec![0; slice.subspace.rows()];
    let untested = outside(&slice.restriction);
    for (block, members) in members.chunks_mut(BLOCK).enumerate() {
        let misses = &mut [L::default(); BLOCK][..members.len()];
        apply_conditions(slice, block * BLOCK, misses);
        let keys = &L::keys(slice.subspace, slice.reference)[block * BLOCK..];
        for (member, (&miss, &key)) in members.iter_mut().zip(misses.iter().zip(keys)) {
            *member = u8::from(miss | untested(key) == L::default());
        }
    }
    members
}

#[inline(always)]
fn rank_sums_in<L: Lane>(slices: &[Slice<'_>]) -> Vec<RankSum> {
    let subspace = slices[0].subspace;
    // Sums stay in the lane's own width: the wrapped total, and the high parts to recover its
    // carries. Neither the high nor the low parts of a block's ranks may overflow it.
    let (block, shift) = match subspace.rows() {
        ..2048 => (BLOCK, 6),
        _ if subspace.is_narrow() => (256, 8),
        _ => (BLOCK, 16),
    };
    let mut sums = vec![RankSum::default(); slices.len()];
    let mut misses = [L::default(); BLOCK];
    for first in (0..subspace.rows()).step_by(block) {
        let rows = first..(first + block).min(L::keys(subspace, 0).len());
        let keys = |column: usize| L::keys(subspace, column)[rows.clone()].iter();
        for (slice, sum) in slices.iter().zip(&mut sums) {
            let mut conditions = slice.conditions();
            let is_plain = slice.last_keys.is_empty() && subspace.numeric.len() <= 3;
            // One or two conditions are applied in the same pass, with nothing stored.
            let [count, wrapped, high] = match (is_plain, conditions.next(), conditions.next()) {
                (true, Some(a), None) => {
                    let a_miss = outside(&a.positions);
                    tested_sums(slice, rows.clone(), keys(a.column).map(|&a| a_miss(a)), shift)
                }
                (true, Some(a), Some(b)) => {
                    let (a_miss, b_miss) = (outside(&a.positions), outside(&b.positions));
                    let misses =
                        keys(a.column).zip(keys(b.column)).map(|(&a, &b)| a_miss(a) | b_miss(b));
                    tested_sums(slice, rows.clone(), misses, shift)
                }
                _ => {
                    let misses = &mut misses[..rows.len()];
                    apply_conditions(slice, first, misses);
                    tested_sums(slice, rows.clone(), misses.iter().copied(), shift)
                }
            };
            let count = u64::from(count.into());
            let high = u64::from(high.into()) << shift;
            sum.count += count;
            sum.doubled_sum += high
                + u64::from(wrapped.wrapping_sub(L::truncate(high as u32)).into())
                - count * (2 * slice.restriction.start as u64 + 2);
        }
    }
    sums
}

/// The [`masked_sums`] of those `rows` that the slice tests.
#[inline(always)]
fn tested_sums<L: Lane>(
    slice: &Slice<'_>,
    rows: Range<usize>,
    misses: impl Iterator<Item = L>,
    shift: u32,
) -> [L; 3] {
    let subspace = slice.subspace;
    let untested = outside(&slice.restriction);
    let keys = L::keys(subspace, slice.reference)[rows.clone()].iter();
    if subspace.axis(slice.reference).is_untied() {
        return masked_sums(
            misses.zip(keys).map(|(miss, &key)| (miss | untested(key), key)),
            shift,
        );
    }
    // A tie that the restriction cuts has the average rank of its tested part. That lies between
    // the whole tie's rank and its neighbour's, so clamping every rank yields it.
    let doubled_rank = |group: &Range<usize>| L::truncate((group.start + group.end + 1) as u32);
    let lowest = doubled_rank(&slice.end_groups[0]);
    let highest = doubled_rank(&slice.end_groups[1]);
    let rows = misses.zip(keys.zip(&L::doubled_ranks(subspace, slice.reference)[rows]));
    let clamped = |rank: L| rank.max(lowest).min(highest);
    masked_sums(rows.map(|(miss, (&key, &rank))| (miss | untested(key), clamped(rank))), shift)
}

/// Of the ranks whose miss is 0: their number, their wrapped sum, and the sum of their high parts.
#[inline(always)]
fn masked_sums<L: Lane>(rows: impl Iterator<Item = (L, L)>, shift: u32) -> [L; 3] {
    let [mut count, mut wrapped, mut high] = [L::default(); 3];
    for (miss, rank) in rows {
        let mask = L::mask(miss == L::default());
        (count, wrapped, high) = (
            count.wrapping_sub(mask),
            wrapped.wrapping_add(rank & mask),
            high.wrapping_add((rank & mask) >> shift),
        );
    }
    [count, wrapped, high]
}

/// Makes the miss of each row, from `first` on, non-zero if it fails a condition. Clearing a mask
/// instead would compile to masked stores, which are ten times slower on some processors.
#[inline(always)]
fn apply_conditions<L: Lane>(slice: &Slice<'_>, first: usize, misses: &mut [L]) {
    let keys = |column: usize| &L::keys(slice.subspace, column)[first..];
    let mut conditions = slice.conditions();
    // Two columns a pass halve the stores. A lone one is paired with itself.
    let mut earlier = L::default();
    while let Some(a) = conditions.next() {
        let b = conditions.next().unwrap_or_else(|| a.clone());
        let (a_miss, b_miss) = (outside(&a.positions), outside(&b.positions));
        for (miss, (&a_key, &b_key)) in
            misses.iter_mut().zip(keys(a.column).iter().zip(keys(b.column)))
        {
            *miss = (*miss & earlier) | a_miss(a_key) | b_miss(b_key);
        }
        earlier = L::mask(true);
    }
    for (column, last_keys) in &slice.last_keys {
        for (miss, (&key, &code)) in misses
            .iter_mut()
            .zip(keys(*column).iter().zip(&slice.subspace.axis(*column).codes[first..]))
        {
            *miss = (*miss & earlier)
                | L::truncate(key.into().saturating_sub(last_keys[code as usize]));
        }
        earlier = L::mask(true);
    }
}

/// Maps a key to 0 if it belongs to one of the positions, and to more if not.
#[inline(always)]
fn outside<L: Lane>(positions: &Range<usize>) -> impl Fn(L) -> L {
    let first_key = L::truncate(2 * positions.start as u32 + 2);
    let span = L::truncate(2 * positions.len() as u32 - 2);
    #[inline(always)]
    move |key| key.wrapping_sub(first_key).max(span).wrapping_sub(span)
}
