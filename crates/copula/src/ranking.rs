//! A ranked column.

use std::ops::Range;
use std::sync::OnceLock;

use depmeter_simd::vectorize;

use crate::counting::scatter;
use crate::sort::sort;
use crate::{Error, MAX_ROWS, Ordinal, Quantiles, Sorted, Ties, gather, invert, tally};

/// The order, the average ranks and the ties of one column, in at most 9 bytes a row
/// and 8 a tie.
///
/// A *row* is an index into the column. A *position* is an index into its sorted order.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// Where the ranks came first, it waits until it is asked for.
    order: OnceLock<Vec<u32>>,
    doubled_ranks: Vec<u32>,
    ties: Vec<Range<u32>>,
    quantiles: OnceLock<Quantiles>,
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
            Some((doubled_ranks, ties)) => Self::of_ranks(doubled_ranks, ties),
            None => Self::from_sorted(sort(values)),
        })
    }

    pub(crate) fn from_sorted(sorted: Sorted) -> Self {
        let doubled_ranks = sorted.doubled_ranks();
        Self { order: sorted.order.into(), ..Self::of_ranks(doubled_ranks, sorted.ties) }
    }

    pub(crate) fn of_ranks(doubled_ranks: Vec<u32>, ties: Vec<Range<u32>>) -> Self {
        Self { order: OnceLock::new(), doubled_ranks, ties, quantiles: OnceLock::new() }
    }

    fn layout(&self) -> Ties<'_> {
        Ties { rows: self.len(), ranges: &self.ties }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.doubled_ranks.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.doubled_ranks.is_empty()
    }

    /// The row at each position. Tied rows stand in their own order, on which no result should
    /// rest.
    pub fn order(&self) -> &[u32] {
        self.order.get_or_init(|| {
            let mut order = vec![0; self.len()];
            if self.has_ties() {
                let split = |row: usize, rank: u32| (middle(rank), row as u32);
                scatter(&self.doubled_ranks, &mut order, &mut self.cursors(), split);
            } else {
                self.doubled_ranks
                    .iter()
                    .zip(0..)
                    .for_each(|(&rank, row)| order[middle(rank)] = row);
            }
            order
        })
    }

    /// The position of each row: the inverse of [`order`](Self::order).
    ///
    /// ```
    /// let ranking = depmeter_copula::Ranking::new(&[30.0, 10.0, 20.0])?;
    /// assert_eq!(ranking.positions(), [2, 0, 1]);
    /// # Ok::<(), depmeter_copula::Error>(())
    /// ```
    pub fn positions(&self) -> Vec<u32> {
        if self.has_ties() {
            invert(self.order())
        } else {
            self.doubled_ranks.iter().map(|&rank| middle(rank) as u32).collect()
        }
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
        self.layout().distinct()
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
        self.layout().groups()
    }

    /// The positions that hold the same value as `position`, in O(log n) time.
    #[inline]
    pub fn group_at(&self, position: usize) -> Range<usize> {
        self.layout().group_at(position)
    }

    /// The [quantile](Ties::quantile_ends) of each row. They are made once, for all its partners.
    ///
    /// ```
    /// let ranking = depmeter_copula::Ranking::new(&[7.0, 5.0, 7.0, 9.0])?;
    /// assert_eq!(ranking.quantiles(), [1, 0, 1, 2]);
    /// # Ok::<(), depmeter_copula::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn quantiles(&self) -> &[u8] {
        &self.cut().of_rows
    }

    /// The same, with the position at which each ends.
    #[doc(hidden)]
    pub fn cut(&self) -> &Quantiles {
        self.quantiles.get_or_init(|| Quantiles::of_ranking(self))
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
            return self.order().to_vec();
        }
        let mut order = vec![0; self.len()];
        let split = |_, row: u32| (middle(self.doubled_ranks[row as usize]), row);
        scatter(precedence, &mut order, &mut self.cursors(), split);
        order
    }

    /// The first position of each value, stored at its [`middle`].
    fn cursors(&self) -> Vec<u32> {
        let mut cursors = vec![0; self.len()];
        for group in self.groups() {
            cursors[(group.start + group.end - 1) / 2] = group.start as u32;
        }
        cursors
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
        Self::of_ranks(gather(&self.doubled_ranks, rows), self.ties.clone())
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
        Self::of_kept(self.order(), &self.ties, keep)
    }

    pub(crate) fn of_kept(order: &[u32], ties: &[Range<u32>], keep: &[bool]) -> Self {
        let (mut numbers, mut kept) = (vec![0; keep.len()], 0);
        for (number, &is_kept) in numbers.iter_mut().zip(keep) {
            *number = kept;
            kept += u32::from(is_kept);
        }
        let mut sorted = Sorted::kept(order, ties, keep);
        sorted.order.iter_mut().for_each(|row| *row = numbers[*row as usize]);
        Self::from_sorted(sorted)
    }

    /// The order and the ties of the rows that `keep` marks. The rows keep their numbers.
    ///
    /// # Panics
    ///
    /// If `keep` is shorter than the column.
    #[doc(hidden)]
    pub fn kept(&self, keep: &[bool]) -> Sorted {
        Sorted::kept(self.order(), &self.ties, keep)
    }
}

/// A position among those of the value with this doubled rank, which therefore names the value.
/// Without ties it is the row's own position.
///
/// ```
/// let ranking = depmeter_copula::Ranking::new(&[7.0, 5.0, 7.0, 7.0])?;
/// assert_eq!(depmeter_copula::middle(ranking.doubled_ranks()[0]), 2);
/// # Ok::<(), depmeter_copula::Error>(())
/// ```
#[inline(always)]
pub fn middle(doubled_rank: u32) -> usize {
    (doubled_rank / 2 - 1) as usize
}

/// t³ − t: twelve times what a tie of t rows takes from the sum of the squared ranks. It passes 64
/// bits at three million rows.
///
/// ```
/// assert_eq!(depmeter_copula::tie_term(3), 24);
/// ```
#[inline]
pub fn tie_term(size: usize) -> u128 {
    (size as u128).pow(3) - size as u128
}
