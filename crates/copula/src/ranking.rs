//! A ranked column.

use std::ops::Range;

use depmeter_simd::vectorize;

use crate::sort::{Sorted, sort};
use crate::{Error, MAX_ROWS, Ordinal, tally};

/// The order, the average ranks and the ties of one column, in 8 bytes a row.
///
/// A *row* is an index into the column. A *position* is an index into its sorted order.
#[derive(Clone, Debug)]
pub struct Ranking {
    order: Vec<u32>,
    doubled_ranks: Vec<u32>,
    ties: Vec<Range<u32>>,
}

impl Ranking {
    /// Ranks a column, in O(n) time for nearly all data and O(n log n) at worst.
    ///
    /// # Errors
    ///
    /// If a value is NaN, or there are more than [`MAX_ROWS`].
    pub fn new<T: Ordinal>(values: &[T]) -> Result<Self, Error> {
        if values.len() > MAX_ROWS {
            return Err(Error::TooManyRows { rows: values.len() });
        }
        // A fold has no early exit, so it vectorises.
        if vectorize!(_ => values.iter().fold(false, |any, value| any | value.is_missing())) {
            let row = values.iter().take_while(|value| !value.is_missing()).count();
            return Err(Error::Missing { row });
        }
        Ok(match tally::rank(values) {
            Some((Sorted { order, ties }, doubled_ranks)) => Self { order, doubled_ranks, ties },
            None => Self::from_sorted(sort(values)),
        })
    }

    pub(crate) fn from_sorted(Sorted { order, ties }: Sorted) -> Self {
        let mut doubled_ranks = vec![0; order.len()];
        let mut ranked = 0;
        let end = order.len() as u32;
        for tie in ties.iter().chain([&(end..end)]) {
            for (&row, rank) in order[ranked as usize..tie.start as usize].iter().zip(ranked + 1..)
            {
                doubled_ranks[row as usize] = 2 * rank;
            }
            for &row in &order[tie.start as usize..tie.end as usize] {
                doubled_ranks[row as usize] = tie.start + tie.end + 1;
            }
            ranked = tie.end;
        }
        Self { order, doubled_ranks, ties }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// The row at each position. No result should rest on the order within a tie.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The position of each row: the inverse of [`order`](Self::order).
    ///
    /// ```
    /// let ranking = depmeter_copula::Ranking::new(&[30.0, 10.0, 20.0])?;
    /// assert_eq!(ranking.positions(), [2, 0, 1]);
    /// # Ok::<(), depmeter_copula::Error>(())
    /// ```
    pub fn positions(&self) -> Vec<u32> {
        invert(&self.order)
    }

    /// Twice the average rank of each row, from 2 to 2n. Doubling keeps tied ranks whole.
    pub fn doubled_ranks(&self) -> &[u32] {
        &self.doubled_ranks
    }

    /// The rank of each row, from 1 to n. Tied rows share the mean of their ranks.
    pub fn ranks(&self) -> Vec<f64> {
        self.doubled_ranks.iter().map(|&doubled| f64::from(doubled) / 2.0).collect()
    }

    /// The empirical copula: each row's average rank divided by n.
    pub fn copula(&self) -> Vec<f64> {
        let doubled_len = 2.0 * self.len() as f64;
        self.doubled_ranks.iter().map(|&doubled| f64::from(doubled) / doubled_len).collect()
    }

    /// The positions of each value that occurs more than once, in increasing order.
    pub fn ties(&self) -> &[Range<u32>] {
        &self.ties
    }

    /// Whether any value occurs more than once.
    pub fn has_ties(&self) -> bool {
        !self.ties.is_empty()
    }

    /// The number of distinct values.
    pub fn distinct(&self) -> usize {
        self.len() - self.ties.iter().map(|tie| tie.len() - 1).sum::<usize>()
    }

    /// The positions of each distinct value, tied or not, in increasing order.
    ///
    /// ```
    /// let ranking = depmeter_copula::Ranking::new(&[7.0, 5.0, 7.0, 9.0])?;
    /// assert!(ranking.groups().eq([0..1, 1..3, 3..4]));
    /// assert_eq!(ranking.group_at(2), 1..3);
    /// # Ok::<(), depmeter_copula::Error>(())
    /// ```
    pub fn groups(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        let mut ties = self.ties.iter().peekable();
        let mut start = 0;
        std::iter::from_fn(move || {
            let tie = ties.next_if(|tie| tie.start as usize == start);
            let end = tie.map_or(start + 1, |tie| tie.end as usize);
            (start < self.len()).then(|| std::mem::replace(&mut start, end)..end)
        })
    }

    /// The positions that hold the same value as `position`, in O(log n) time.
    #[inline]
    pub fn group_at(&self, position: usize) -> Range<usize> {
        match self.ties.get(self.ties.partition_point(|tie| tie.end as usize <= position)) {
            Some(tie) if tie.start as usize <= position => tie.start as usize..tie.end as usize,
            _ => position..position + 1,
        }
    }

    /// The sorted order in which tied rows stand as they do in `precedence`. O(n), with no sort.
    ///
    /// Pass another column's order to sort by both columns, or a shuffle to split ties at random.
    ///
    /// # Panics
    ///
    /// May panic if `precedence` does not hold every row once.
    ///
    /// ```
    /// let ranking = depmeter_copula::Ranking::new(&[1.0, 0.0, 1.0, 0.0])?;
    /// assert_eq!(ranking.order_splitting_ties(&[2, 3, 0, 1]), [3, 1, 2, 0]);
    /// # Ok::<(), depmeter_copula::Error>(())
    /// ```
    pub fn order_splitting_ties(&self, precedence: &[u32]) -> Vec<u32> {
        if !self.has_ties() {
            return self.order.clone();
        }
        // Half a doubled rank, less one, is a position inside the row's group, and so names it.
        let mut cursors: Vec<u32> = (0..self.len() as u32).collect();
        for tie in &self.ties {
            cursors[((tie.start + tie.end - 1) / 2) as usize] = tie.start;
        }
        let mut order = vec![0; self.len()];
        for &row in precedence {
            let cursor = &mut cursors[(self.doubled_ranks[row as usize] / 2 - 1) as usize];
            order[*cursor as usize] = row;
            *cursor += 1;
        }
        order
    }

    /// The ranking of the column whose row i is this column's row `rows[i]`. O(n), with no sort.
    ///
    /// # Panics
    ///
    /// May panic if `rows` does not hold every row once.
    ///
    /// ```
    /// let ranking = depmeter_copula::Ranking::new(&[10.0, 30.0, 20.0])?;
    /// assert_eq!(ranking.permuted(&[1, 2, 0]).ranks(), [3.0, 2.0, 1.0]);
    /// # Ok::<(), depmeter_copula::Error>(())
    /// ```
    pub fn permuted(&self, rows: &[u32]) -> Self {
        let moved_to = invert(rows);
        Self {
            order: self.order.iter().map(|&row| moved_to[row as usize]).collect(),
            doubled_ranks: rows.iter().map(|&row| self.doubled_ranks[row as usize]).collect(),
            ties: self.ties.clone(),
        }
    }

    /// The ranking of the rows that `keep` marks, numbered anew. O(n), with no sort.
    ///
    /// # Panics
    ///
    /// If `keep` is shorter than the column.
    ///
    /// ```
    /// let ranking = depmeter_copula::Ranking::new(&[30.0, 10.0, 20.0, 30.0])?;
    /// assert_eq!(ranking.filtered(&[true, false, true, true]).ranks(), [2.5, 1.0, 2.5]);
    /// # Ok::<(), depmeter_copula::Error>(())
    /// ```
    pub fn filtered(&self, keep: &[bool]) -> Self {
        Self::of_kept(&self.order, &self.ties, keep)
    }

    pub(crate) fn of_kept(order: &[u32], ties: &[Range<u32>], keep: &[bool]) -> Self {
        let numbers = keep
            .iter()
            .scan(0, |kept, &is_kept| Some(std::mem::replace(kept, *kept + u32::from(is_kept))));
        let (numbers, mut sorted) = (numbers.collect::<Vec<u32>>(), kept(order, ties, keep));
        sorted.order.iter_mut().for_each(|row| *row = numbers[*row as usize]);
        Self::from_sorted(sorted)
    }

    /// The order and the ties of the rows that `keep` marks. The rows keep their numbers.
    ///
    /// # Panics
    ///
    /// If `keep` is shorter than the column.
    pub fn kept(&self, keep: &[bool]) -> Sorted {
        kept(&self.order, &self.ties, keep)
    }
}

fn kept(all: &[u32], all_ties: &[Range<u32>], keep: &[bool]) -> Sorted {
    // Every row is written, and a dropped one overwritten, so that there is no branch.
    fn copy(rows: &[u32], keep: &[bool], order: &mut [u32], start: u32) -> u32 {
        rows.iter().fold(start as usize, |len, &row| {
            order[len] = row;
            len + usize::from(keep[row as usize])
        }) as u32
    }
    let (mut order, mut ties, mut len, mut copied) = (vec![0; all.len()], Vec::new(), 0, 0);
    for tie in all_ties {
        let start = copy(&all[copied..tie.start as usize], keep, &mut order, len);
        copied = tie.end as usize;
        len = copy(&all[tie.start as usize..copied], keep, &mut order, start);
        ties.extend((len - start > 1).then_some(start..len));
    }
    len = copy(&all[copied..], keep, &mut order, len);
    order.truncate(len as usize);
    Sorted { order, ties }
}

/// The inverse of a permutation of 0..n.
///
/// # Panics
///
/// If an entry is n or more.
///
/// ```
/// assert_eq!(depmeter_copula::invert(&[2, 0, 1]), [1, 2, 0]);
/// ```
pub fn invert(permutation: &[u32]) -> Vec<u32> {
    let mut inverse = vec![0; permutation.len()];
    for (&entry, index) in permutation.iter().zip(0..) {
        inverse[entry as usize] = index;
    }
    inverse
}
