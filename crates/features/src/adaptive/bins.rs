//! A column cut into at most 256 bins, none of which splits a value.

use std::cmp::Reverse;
use std::ops::Range;

use depmeter_copula::{Ranking, Sorted, Ties};

/// A bin is named by a byte.
const MAX_CATEGORIES: usize = 256;

/// A column as its features see it.
#[derive(Clone, Copy, Debug)]
pub struct Ordered<'r> {
    /// The rows by increasing value.
    pub order: &'r [u32],
    /// The positions among them that are tied.
    pub ties: &'r [Range<u32>],
    /// The ranking that those are of, if there is one.
    pub ranking: Option<&'r Ranking>,
}

impl<'r> From<&'r Ranking> for Ordered<'r> {
    fn from(ranking: &'r Ranking) -> Self {
        Self { order: ranking.order(), ties: ranking.ties(), ranking: Some(ranking) }
    }
}

impl<'r> From<&'r Sorted> for Ordered<'r> {
    fn from(sorted: &'r Sorted) -> Self {
        Self { order: &sorted.order, ties: &sorted.ties, ranking: None }
    }
}

impl<'r> Ordered<'r> {
    fn layout(self) -> Ties<'r> {
        Ties { rows: self.order.len(), ranges: self.ties }
    }

    /// The number of distinct values.
    pub fn distinct(self) -> usize {
        self.layout().distinct()
    }

    /// The positions of each distinct value, in increasing order.
    pub fn values(self) -> impl Iterator<Item = Range<usize>> {
        self.layout().groups()
    }
}

/// Consecutive sorted positions of one bin.
#[derive(Clone, Debug)]
pub struct Run {
    /// The positions.
    pub positions: Range<usize>,
    /// The bin.
    pub bin: u8,
}

/// Which sorted positions lie in which bin.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Bins {
    /// They cover all positions, in order.
    pub runs: Vec<Run>,
    /// The rows in each bin.
    pub sizes: Vec<f64>,
}

impl Bins {
    pub(super) fn of_numbers(column: Ordered<'_>) -> Self {
        let mut bins = Self::default();
        for end in column.layout().quantile_ends() {
            bins.extend_to(end, bins.sizes.len() as u8);
        }
        bins
    }

    /// The commonest category first. Those that occur once, or are past the limit, share the last
    /// bin.
    pub(super) fn of_categories(column: Ordered<'_>) -> Self {
        let mut common: Vec<&Range<u32>> = column.ties.iter().collect();
        common.sort_by_key(|tie| Reverse(tie.len()));
        common.truncate(MAX_CATEGORIES - 1);
        let pool = common.len() as u8;
        let mut numbered: Vec<_> = common.into_iter().zip(0..pool).collect();
        numbered.sort_by_key(|(tie, _)| tie.start);
        let mut bins = Self::default();
        for (tie, bin) in numbered {
            bins.extend_to(tie.start as usize, pool);
            bins.extend_to(tie.end as usize, bin);
        }
        bins.extend_to(column.order.len(), pool);
        bins
    }

    /// Puts the positions before `end` that have no bin yet into this one.
    fn extend_to(&mut self, end: usize, bin: u8) {
        let start = self.runs.last().map_or(0, |run| run.positions.end);
        if start < end {
            self.sizes.resize(self.sizes.len().max(usize::from(bin) + 1), 0.0);
            self.sizes[usize::from(bin)] += (end - start) as f64;
            self.runs.push(Run { positions: start..end, bin });
        }
    }

    /// The bin of each row in `order`, among `rows` rows in all.
    ///
    /// # Panics
    ///
    /// If the bins are of a longer column, or a row's number is not below `rows`.
    pub fn of_rows(&self, order: &[u32], rows: usize) -> Vec<u8> {
        let mut bins = vec![0; rows];
        for run in &self.runs {
            for &row in &order[run.positions.clone()] {
                bins[row as usize] = run.bin;
            }
        }
        bins
    }
}
