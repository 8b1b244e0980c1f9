//! A column cut into at most 256 bins, none of which splits a value.

use std::ops::Range;

use depmeter_copula::{MAX_ROWS, Ranking, Sorted, Ties};

/// A bin is named by a byte.
pub(super) const MAX_CATEGORIES: usize = 256;

/// A value with this weight rounds to two observations.
pub(super) const REPEATED: f64 = 1.5;

/// A column as its features see it.
#[derive(Clone, Copy, Debug)]
pub struct Ordered<'r> {
    /// The rows by increasing value.
    pub order: &'r [u32],
    /// The positions among them that are tied.
    pub ties: &'r [Range<u32>],
    /// The ranking that those are of, if there is one.
    pub ranking: Option<&'r Ranking>,
    /// How many observations each row stands for, by its number, unless each is one.
    pub weights: Option<&'r [f64]>,
}

impl<'r> From<&'r Ranking> for Ordered<'r> {
    fn from(ranking: &'r Ranking) -> Self {
        Self { order: ranking.order(), ties: ranking.ties(), ranking: Some(ranking), weights: None }
    }
}

impl<'r> From<&'r Sorted> for Ordered<'r> {
    fn from(sorted: &'r Sorted) -> Self {
        Self { order: &sorted.order, ties: &sorted.ties, ranking: None, weights: None }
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

    /// The same column with these weights.
    #[must_use]
    pub fn weighted(self, weights: Option<&'r [f64]>) -> Self {
        Self { weights, ..self }
    }

    /// The weight of the row with this number.
    #[inline(always)]
    pub fn weight(self, row: u32) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row as usize])
    }

    /// The observations at some positions.
    #[inline]
    pub fn size(self, positions: Range<usize>) -> f64 {
        match self.weights {
            Some(_) => self.order[positions].iter().map(|&row| self.weight(row)).sum(),
            None => positions.len() as f64,
        }
    }

    /// All observations.
    pub fn total(self) -> f64 {
        self.size(0..self.order.len())
    }

    /// The positions of each value that was observed more than once.
    pub fn repeated(self) -> Vec<Range<usize>> {
        match self.weights {
            Some(_) => self.values().filter(|value| self.size(value.clone()) >= REPEATED).collect(),
            None => self.ties.iter().map(|tie| tie.start as usize..tie.end as usize).collect(),
        }
    }

    /// Where its quantiles end. With weights they are those of a column that has each value as often as
    /// it weighs.
    pub(super) fn quantile_ends(self) -> Vec<usize> {
        let Some(weights) = self.weights else { return self.layout().quantile_ends() };
        let (total, most) = (self.total(), MAX_ROWS as f64);
        let are_counts = total <= most && weights.iter().all(|weight| weight.fract() == 0.0);
        let scale = if are_counts { 1.0 } else { most / total };
        let (mut expanded, mut ends, mut rows) = (Vec::new(), Vec::new(), 0);
        for value in self.values() {
            ends.push(value.end);
            expanded.push(rows..rows + (scale * self.size(value)).ceil() as u32);
            rows = expanded[expanded.len() - 1].end;
        }
        let ties = Vec::from_iter(expanded.iter().filter(|value| value.len() > 1).cloned());
        let own_end =
            |end: usize| ends[expanded.partition_point(|value| (value.end as usize) < end)];
        Ties { rows: rows as usize, ranges: &ties }
            .quantile_ends()
            .into_iter()
            .map(own_end)
            .collect()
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
    /// The observations in each bin.
    pub sizes: Vec<f64>,
}

impl Bins {
    pub(super) fn of_numbers(column: Ordered<'_>) -> Self {
        let mut bins = Self::default();
        for end in column.quantile_ends() {
            bins.extend_to(column, end, bins.sizes.len() as u8);
        }
        bins
    }

    /// Those of rows that all count once, from the position at which each ends.
    pub(super) fn of_ends(ends: &[usize]) -> Self {
        let mut bins =
            Self { runs: Vec::with_capacity(ends.len()), sizes: Vec::with_capacity(ends.len()) };
        let mut start = 0;
        for (bin, &end) in ends.iter().enumerate() {
            bins.runs.push(Run { positions: start..end, bin: bin as u8 });
            bins.sizes.push((end - start) as f64);
            start = end;
        }
        bins
    }

    /// All observations.
    pub fn total(&self) -> f64 {
        self.sizes.iter().sum()
    }

    /// Whether all rows but one have the same value.
    pub fn is_nearly_constant(&self) -> bool {
        self.sizes.len() == 2 && self.sizes.iter().any(|&size| size < REPEATED)
    }

    /// The commonest category first. Those that occur once, or are past the limit, share the last
    /// bin.
    pub(super) fn of_categories(column: Ordered<'_>, most: usize) -> Self {
        let mut common = Vec::from_iter(
            column.repeated().into_iter().map(|tie| (column.size(tie.clone()), tie)),
        );
        common.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        common.truncate(most - 1);
        let pool = common.len() as u8;
        let mut numbered: Vec<_> = common.into_iter().map(|(_, tie)| tie).zip(0..pool).collect();
        numbered.sort_by_key(|(tie, _)| tie.start);
        let mut bins = Self::default();
        for (tie, bin) in numbered {
            bins.extend_to(column, tie.start, pool);
            bins.extend_to(column, tie.end, bin);
        }
        bins.extend_to(column, column.order.len(), pool);
        bins
    }

    /// Puts the positions before `end` that have no bin yet into this one.
    fn extend_to(&mut self, column: Ordered<'_>, end: usize, bin: u8) {
        let start = self.runs.last().map_or(0, |run| run.positions.end);
        if start < end {
            self.sizes.resize(self.sizes.len().max(usize::from(bin) + 1), 0.0);
            self.sizes[usize::from(bin)] += column.size(start..end);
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
