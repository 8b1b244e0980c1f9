//! A column cut into at most 256 bins, none of which splits a value.

use std::cmp::Reverse;
use std::ops::Range;

/// Four bins for each of the finest feature's half-waves. More would add no power.
const QUANTILES: usize = 128;

/// A bin is named by a byte.
const MAX_CATEGORIES: usize = 256;

/// The sorted rows of a column, and the positions among them that are tied.
#[derive(Clone, Copy)]
pub(super) struct Ordered<'r> {
    pub(super) order: &'r [u32],
    pub(super) ties: &'r [Range<u32>],
}

impl<'r> From<&'r depmeter_copula::Ranking> for Ordered<'r> {
    fn from(ranking: &'r depmeter_copula::Ranking) -> Self {
        Self { order: ranking.order(), ties: ranking.ties() }
    }
}

impl<'r> From<&'r depmeter_copula::Sorted> for Ordered<'r> {
    fn from(sorted: &'r depmeter_copula::Sorted) -> Self {
        Self { order: &sorted.order, ties: &sorted.ties }
    }
}

impl Ordered<'_> {
    pub(super) fn distinct(self) -> usize {
        self.order.len() - self.ties.iter().map(|tie| tie.len() - 1).sum::<usize>()
    }

    /// The boundary between values that lies nearest to a position.
    fn nearest_boundary(self, position: u32) -> u32 {
        match self.ties.get(self.ties.partition_point(|tie| tie.end <= position)) {
            Some(tie) if tie.start < position => {
                if 2 * position < tie.start + tie.end {
                    tie.start
                } else {
                    tie.end
                }
            }
            _ => position,
        }
    }
}

/// Which sorted positions lie in which bin.
#[derive(Clone, Debug)]
pub(super) struct Bins {
    /// Stretches that cover all positions in order, each with its bin.
    pub(super) runs: Vec<(Range<usize>, u8)>,
    pub(super) sizes: Vec<f64>,
}

impl Bins {
    /// A frequent value has a bin of its own, and the other rows are shared out evenly.
    pub(super) fn of_numbers(column: Ordered<'_>) -> Self {
        let rows = column.order.len() as u32;
        let mut ends: Vec<u32> = if column.distinct() <= QUANTILES {
            std::iter::successors(Some(0), |&end| (end < rows).then(|| next_boundary(column, end)))
                .collect()
        } else {
            let frequent: Vec<_> = column
                .ties
                .iter()
                .filter(|tie| tie.len() * QUANTILES / 2 >= rows as usize)
                .collect();
            let rest = u64::from(rows) - frequent.iter().map(|tie| tie.len() as u64).sum::<u64>();
            let count = (QUANTILES - frequent.len()) as u64;
            let cuts = (1..count).map(|cut| {
                let among_rest = ((2 * cut * rest + count) / (2 * count)) as u32;
                let skip = |position: u32, tie: &&Range<u32>| {
                    if tie.start < position { position + tie.len() as u32 } else { position }
                };
                column.nearest_boundary(frequent.iter().fold(among_rest, skip))
            });
            cuts.chain(frequent.iter().flat_map(|tie| [tie.start, tie.end]))
                .chain([0, rows])
                .collect()
        };
        ends.sort_unstable();
        ends.dedup();
        Self::new(
            ends.windows(2)
                .enumerate()
                .map(|(bin, ends)| (ends[0] as usize..ends[1] as usize, bin as u8))
                .collect(),
        )
    }

    /// The commonest category first. Those that occur once, or are past the limit, share the last
    /// bin.
    pub(super) fn of_categories(column: Ordered<'_>) -> Self {
        let mut own: Vec<Range<usize>> =
            column.ties.iter().map(|tie| tie.start as usize..tie.end as usize).collect();
        own.sort_by_key(|positions| Reverse(positions.len()));
        own.truncate(MAX_CATEGORIES - 1);
        let pool = own.len() as u8;
        let mut own: Vec<(Range<usize>, u8)> = own.into_iter().zip(0..=u8::MAX).collect();
        own.sort_by_key(|run| run.0.start);
        let (mut runs, mut covered) = (Vec::new(), 0);
        for run in own {
            runs.push((std::mem::replace(&mut covered, run.0.end)..run.0.start, pool));
            runs.push(run);
        }
        runs.push((covered..column.order.len(), pool));
        runs.retain(|run| !run.0.is_empty());
        Self::new(runs)
    }

    fn new(runs: Vec<(Range<usize>, u8)>) -> Self {
        let mut sizes = vec![0.0; runs.iter().map(|run| usize::from(run.1) + 1).max().unwrap_or(0)];
        runs.iter().for_each(|(positions, bin)| sizes[usize::from(*bin)] += positions.len() as f64);
        Self { runs, sizes }
    }

    /// The bin of each row in `order`, among `rows` rows in all.
    pub(super) fn of_rows(&self, order: &[u32], rows: usize) -> Vec<u8> {
        let mut bins = vec![0; rows];
        for (positions, bin) in &self.runs {
            order[positions.clone()].iter().for_each(|&row| bins[row as usize] = *bin);
        }
        bins
    }
}

fn next_boundary(column: Ordered<'_>, boundary: u32) -> u32 {
    column
        .ties
        .binary_search_by_key(&boundary, |tie| tie.start)
        .map_or(boundary + 1, |tie| column.ties[tie].end)
}
