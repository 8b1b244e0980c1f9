//! An order with its ties.

use std::ops::Range;

use crate::counting::for_each_batched;

/// Positions whose ranks are found at a time.
const BLOCK: usize = 512;

/// The ranks of a tie up to this size are written as one vector.
const SHORT_TIE: usize = 8;

/// The order and the ties of some rows, without their ranks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sorted {
    /// Rows by increasing value.
    pub order: Vec<u32>,
    /// The ranges of `order` that hold one value more than once.
    pub ties: Vec<Range<u32>>,
}

impl Sorted {
    pub(crate) fn kept(all: &[u32], all_ties: &[Range<u32>], keep: &[bool]) -> Self {
        // Every row is written, and a dropped one overwritten, so that there is no branch.
        fn copy(rows: &[u32], keep: &[bool], order: &mut [u32], start: u32) -> u32 {
            rows.iter().fold(start as usize, |len, &row| {
                order[len] = row;
                len + usize::from(keep[row as usize])
            }) as u32
        }
        let mut order = vec![0; all.len()];
        let mut ties = Vec::new();
        let mut len = 0;
        let mut copied = 0;
        for tie in all_ties {
            let start = copy(&all[copied..tie.start as usize], keep, &mut order, len);
            copied = tie.end as usize;
            len = copy(&all[tie.start as usize..copied], keep, &mut order, start);
            if len - start > 1 {
                ties.push(start..len);
            }
        }
        len = copy(&all[copied..], keep, &mut order, len);
        order.truncate(len as usize);
        Self { order, ties }
    }

    /// Twice the average rank of each row.
    pub(crate) fn doubled_ranks(&self) -> Vec<u32> {
        if self.ties.is_empty() {
            return untied_ranks(&self.order, 0);
        }
        let mut doubled_ranks = vec![0; self.order.len()];
        let mut ties = self.ties.as_slice();
        // They are found by position first, so that the scattered writes need no branch.
        let mut block = [0; BLOCK + SHORT_TIE];
        for (rows, first) in self.order.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            let end = first + rows.len() as u32;
            write_untied(&mut block, first);
            for tie in ties.iter().take_while(|tie| tie.start < end) {
                let from = tie.start.saturating_sub(first) as usize;
                let to = (tie.end.min(end) - first) as usize;
                if to - from <= SHORT_TIE {
                    // To write too much and mend it takes no loop.
                    block[from..][..SHORT_TIE].fill(tie.start + tie.end + 1);
                    write_untied(&mut block[to..][..SHORT_TIE], tie.end);
                } else {
                    block[from..to].fill(tie.start + tie.end + 1);
                }
            }
            ties = &ties[ties.partition_point(|tie| tie.end <= end)..];
            rows.iter().zip(&block).for_each(|(&row, &rank)| doubled_ranks[row as usize] = rank);
        }
        doubled_ranks
    }
}

/// The doubled rank of each row of an `order` without ties, whose rows count from `first`.
pub(crate) fn untied_ranks(order: &[u32], first: u32) -> Vec<u32> {
    let (mut doubled_ranks, mut rank) = (vec![0; order.len()], 0);
    for_each_batched(order, |row| {
        rank += 2;
        doubled_ranks[row.wrapping_sub(first) as usize] = rank;
    });
    doubled_ranks
}

/// Writes the doubled ranks of untied positions, from `first` on.
#[inline(always)]
fn write_untied(ranks: &mut [u32], first: u32) {
    for (offset, rank) in ranks.iter_mut().enumerate() {
        *rank = (first + 1).wrapping_add(offset as u32).wrapping_mul(2);
    }
}
