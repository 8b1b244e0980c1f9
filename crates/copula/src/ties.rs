//! Which sorted positions hold equal values. That is the same for every arrangement of a column.

use std::ops::Range;

/// Four for each half-wave of the finest feature that is made of them. More would add no power.
pub(crate) const QUANTILES: usize = 128;

/// The ties of a column.
#[derive(Clone, Copy, Debug)]
pub struct Ties<'t> {
    /// The number of all positions.
    pub rows: usize,
    /// The positions of each value that occurs more than once, in increasing order.
    pub ranges: &'t [Range<u32>],
}

impl Ties<'_> {
    /// The number of distinct values.
    pub fn distinct(self) -> usize {
        self.rows - self.ranges.iter().map(|tie| tie.len() - 1).sum::<usize>()
    }

    /// The positions of each distinct value, tied or not, in increasing order.
    pub fn groups(self) -> impl Iterator<Item = Range<usize>> + Clone {
        let mut ties = self.ranges.iter().peekable();
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = end;
            let tie = ties.next_if(|tie| tie.start as usize == start);
            end = tie.map_or(start + 1, |tie| tie.end as usize);
            (start < self.rows).then_some(start..end)
        })
    }

    /// The positions that hold the same value as `position`, in O(log n) time.
    #[inline]
    pub fn group_at(self, position: usize) -> Range<usize> {
        match self.ranges.get(self.ranges.partition_point(|tie| tie.end as usize <= position)) {
            Some(tie) if tie.start as usize <= position => tie.start as usize..tie.end as usize,
            _ => position..position + 1,
        }
    }

    /// Where each of about 128 quantiles ends, and at most 256. None is empty or splits a value. A
    /// value that would fill two has its own, and the other rows are shared out evenly.
    ///
    /// ```
    /// let ends = depmeter_copula::Ties { rows: 1270 + 500, ranges: &[0..500] }.quantile_ends();
    /// assert_eq!((ends.len(), &ends[..3]), (128, &[500, 510, 520][..]));
    /// ```
    pub fn quantile_ends(self) -> Vec<usize> {
        if self.distinct() <= QUANTILES {
            return self.groups().map(|value| value.end).collect();
        }
        let is_frequent = |tie: &&Range<u32>| tie.len() * QUANTILES / 2 >= self.rows;
        let frequent: Vec<_> = self.ranges.iter().filter(is_frequent).collect();
        let other_rows = (self.rows - frequent.iter().map(|tie| tie.len()).sum::<usize>()) as u64;
        let others = (QUANTILES - frequent.len()) as u64;
        let mut ends = vec![self.rows];
        ends.extend(frequent.iter().flat_map(|tie| [tie.start as usize, tie.end as usize]));
        for cut in 1..others {
            let mut position = ((2 * cut * other_rows + others) / (2 * others)) as usize;
            for tie in &frequent {
                if (tie.start as usize) < position {
                    position += tie.len();
                }
            }
            let value = self.group_at(position);
            ends.push(if 2 * position < value.start + value.end { value.start } else { value.end });
        }
        ends.sort_unstable();
        ends.dedup();
        ends.retain(|&end| end > 0);
        ends
    }
}
