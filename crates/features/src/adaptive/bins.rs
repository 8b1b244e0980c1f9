//! A column cut into at most 256 bins, none of which splits a value.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use depmeter_copula::{Ranking, Sorted};

/// Four bins for each of the finest feature's half-waves. More would add no power.
const QUANTILES: usize = 128;

/// A bin is named by a byte.
const MAX_CATEGORIES: usize = 256;

/// A column as its features see it.
#[derive(Clone, Copy, Debug)]
pub struct Ordered<'r> {
    /// The rows by increasing value.
    pub order: &'r [u32],
    /// The positions among them that are tied.
    pub ties: &'r [Range<u32>],
    /// Twice the rank of each row, where that is at hand.
    pub doubled_ranks: Option<&'r [u32]>,
}

impl<'r> From<&'r Ranking> for Ordered<'r> {
    fn from(ranking: &'r Ranking) -> Self {
        Self {
            order: ranking.order(),
            ties: ranking.ties(),
            doubled_ranks: Some(ranking.doubled_ranks()),
        }
    }
}

impl<'r> From<&'r Sorted> for Ordered<'r> {
    fn from(sorted: &'r Sorted) -> Self {
        Self { order: &sorted.order, ties: &sorted.ties, doubled_ranks: None }
    }
}

impl Ordered<'_> {
    /// The number of distinct values.
    pub fn distinct(self) -> usize {
        self.order.len() - self.ties.iter().map(|tie| tie.len() - 1).sum::<usize>()
    }

    /// The positions that hold the same value as this one.
    fn value_at(self, position: u32) -> Range<u32> {
        match self.ties.get(self.ties.partition_point(|tie| tie.end <= position)) {
            Some(tie) if tie.start <= position => tie.clone(),
            _ => position..position + 1,
        }
    }

    /// The positions of each distinct value, in increasing order.
    pub fn values(self) -> impl Iterator<Item = Range<usize>> {
        let mut ties = self.ties.iter().peekable();
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = end;
            let tie = ties.next_if(|tie| tie.start as usize == start);
            end = tie.map_or(start + 1, |tie| tie.end as usize);
            (start < self.order.len()).then_some(start..end)
        })
    }

    /// Where each bin ends: a value that would fill two has its own, and the other rows are shared
    /// out evenly.
    fn quantile_ends(self) -> Vec<u32> {
        let rows = self.order.len();
        let frequent: Vec<_> =
            self.ties.iter().filter(|tie| tie.len() * QUANTILES / 2 >= rows).collect();
        let other_rows = rows as u64 - frequent.iter().map(|tie| tie.len() as u64).sum::<u64>();
        let other_bins = (QUANTILES - frequent.len()) as u64;
        let mut ends: Vec<u32> = frequent.iter().flat_map(|tie| [tie.start, tie.end]).collect();
        for cut in 1..other_bins {
            let mut position = ((2 * cut * other_rows + other_bins) / (2 * other_bins)) as u32;
            for tie in &frequent {
                if tie.start < position {
                    position += tie.len() as u32;
                }
            }
            let value = self.value_at(position);
            ends.push(if 2 * position < value.start + value.end { value.start } else { value.end });
        }
        ends.push(rows as u32);
        ends.sort_unstable();
        ends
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
    of_positions: OnceLock<Vec<u8>>,
}

impl Bins {
    pub(super) fn of_numbers(column: Ordered<'_>) -> Self {
        let ends = if column.distinct() <= QUANTILES {
            column.values().map(|value| value.end as u32).collect()
        } else {
            column.quantile_ends()
        };
        let mut bins = Self::default();
        for end in ends {
            bins.extend_to(end as usize, bins.sizes.len() as u8);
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

    /// The bin of each sorted position.
    pub(super) fn of_positions(&self) -> &[u8] {
        self.of_positions.get_or_init(|| {
            let mut bins = Vec::new();
            self.runs.iter().for_each(|run| bins.resize(run.positions.end, run.bin));
            bins
        })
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

/// Finds the bin of a rank in tables that stay in the first-level cache.
pub(super) struct Lookup {
    shift: u32,
    /// The first run that reaches into each stretch of doubled ranks.
    first_runs: Vec<u16>,
    /// The least doubled rank after each run.
    ends: Vec<u32>,
}

impl Lookup {
    /// So many stretches leave few of them with the end of a run.
    const STRETCH_BITS: u32 = 13;

    pub(super) fn new(bins: &Bins) -> Self {
        let ends: Vec<u32> = bins.runs.iter().map(|run| 2 * run.positions.end as u32 + 1).collect();
        let last = ends[ends.len() - 1];
        let shift = (last.ilog2() + 1).saturating_sub(Self::STRETCH_BITS);
        let mut first_runs = Vec::new();
        for (run, end) in ends.iter().enumerate() {
            first_runs.resize(first_runs.len().max(((end - 1) >> shift) as usize + 1), run as u16);
        }
        Self { shift, first_runs, ends }
    }

    #[inline(always)]
    pub(super) fn run(&self, doubled_rank: u32) -> usize {
        let mut run = usize::from(self.first_runs[(doubled_rank >> self.shift) as usize]);
        while doubled_rank >= self.ends[run] {
            run += 1;
        }
        run
    }
}
