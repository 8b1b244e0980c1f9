//! The kernel: which rows are in a slice, and the sum of their ranks.
//!
//! Rows are scanned where they stand. A block of sorted positions is one unsigned comparison of a
//! row's key, so there is no gather and no branch, and many slices share each block of rows while
//! it is in cache. That needs O(n·d) memory, where tables in each column's order need O(n·d²).

use std::ops::{BitAnd, BitOr, Range};

use depmeter_simd::vectorize;

use crate::Subspace;
use crate::slice::{Condition, Slice};

/// Rows scanned at a time: a few columns of them fit the first-level cache.
const BLOCK: usize = 1024;

/// An unsigned integer that holds a doubled rank.
pub(crate) trait Lane:
    Copy + Ord + Default + Into<u32> + BitAnd<Output = Self> + BitOr<Output = Self>
{
    fn truncate(value: u32) -> Self;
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
    fn wrapping_sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    fn keys<'s>(subspace: &'s Subspace<'_>, column: usize) -> &'s [Self] {
        &subspace.axis(column).narrow_keys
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
    fn wrapping_sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    fn keys<'s>(subspace: &'s Subspace<'_>, column: usize) -> &'s [Self] {
        subspace.wide_keys(column)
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

/// For each row, 1 if it is in the slice and otherwise 0.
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
    for (block, members) in members.chunks_mut(BLOCK).enumerate() {
        let misses = &mut [L::default(); BLOCK][..members.len()];
        apply_conditions(slice, block * BLOCK, misses);
        for (member, &miss) in members.iter_mut().zip(misses.iter()) {
            *member = u8::from(miss == L::default());
        }
    }
    members
}

#[inline(always)]
fn rank_sums_in<L: Lane>(slices: &[Slice<'_>]) -> Vec<RankSum> {
    let subspace = slices[0].subspace;
    // A tie that the restriction cuts has the average rank of its tested part. That lies between
    // the whole tie's rank and its neighbour's, so clamping every rank yields it.
    let doubled_rank = |group: Range<usize>| L::truncate((group.start + group.end + 1) as u32);
    let limits: Vec<[L; 2]> =
        slices.iter().map(|slice| slice.end_groups().map(doubled_rank)).collect();
    let mut sums = vec![RankSum::default(); slices.len()];
    let mut misses = [L::default(); BLOCK];
    for first in (0..subspace.rows()).step_by(BLOCK) {
        let misses = &mut misses[..BLOCK.min(subspace.rows() - first)];
        for ((slice, &[lowest, highest]), sum) in slices.iter().zip(&limits).zip(&mut sums) {
            let miss_of = outside(&slice.restriction);
            for (miss, &key) in misses.iter_mut().zip(&L::keys(subspace, slice.reference)[first..])
            {
                *miss = miss_of(key);
            }
            apply_conditions(slice, first, misses);

            // Sums stay in 32 bits: the wrapped total, and the high halves to recover its carries.
            let (mut count, mut wrapped, mut high) = (0_u32, 0_u32, 0_u32);
            for (&miss, &rank) in
                misses.iter().zip(&L::doubled_ranks(subspace, slice.reference)[first..])
            {
                let mask = L::mask(miss == L::default());
                let rank: u32 = (rank.max(lowest).min(highest) & mask).into();
                count = count.wrapping_add(mask.into() & 1);
                wrapped = wrapped.wrapping_add(rank);
                high = high.wrapping_add(rank >> 16);
            }
            let total = (u64::from(high) << 16) + u64::from(wrapped.wrapping_sub(high << 16));
            sum.count += u64::from(count);
            sum.doubled_sum += total - u64::from(count) * (2 * slice.restriction.start as u64 + 2);
        }
    }
    sums
}

/// Makes the miss of each row, from `first` on, non-zero if it fails a condition. Clearing a mask
/// instead would compile to masked stores, which are ten times slower on some processors.
#[inline(always)]
fn apply_conditions<L: Lane>(slice: &Slice<'_>, first: usize, misses: &mut [L]) {
    for condition in &slice.conditions {
        match condition {
            Condition::Block { column, positions } => {
                let miss_of = outside(positions);
                for (miss, &key) in
                    misses.iter_mut().zip(&L::keys(slice.subspace, *column)[first..])
                {
                    *miss = *miss | miss_of(key);
                }
            }
            Condition::Categories { column, last_keys } => {
                let rows = L::keys(slice.subspace, *column)[first..]
                    .iter()
                    .zip(&slice.subspace.axis(*column).codes[first..]);
                for (miss, (&key, &code)) in misses.iter_mut().zip(rows) {
                    *miss =
                        *miss | L::truncate(key.into().saturating_sub(last_keys[code as usize]));
                }
            }
        }
    }
}

/// Maps a key to 0 if it belongs to one of the positions, and to more if not.
#[inline(always)]
fn outside<L: Lane>(positions: &Range<usize>) -> impl Fn(L) -> L {
    let (first_key, span) =
        (L::truncate(2 * positions.start as u32 + 2), L::truncate(2 * positions.len() as u32 - 2));
    #[inline(always)]
    move |key| key.wrapping_sub(first_key).max(span).wrapping_sub(span)
}
