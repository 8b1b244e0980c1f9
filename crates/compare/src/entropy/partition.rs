//! Partitions of the rows, and their entropy.

use depmeter_copula::Ranking;

/// k·lg k for every count up to n. The entropy of counts that sum to m is (f(m) − Σ f(k))/m.
pub(super) struct Logs(Vec<f64>);

impl Logs {
    pub(super) fn new(rows: usize) -> Self {
        Self((0..=rows).map(|count| count as f64 * (count.max(1) as f64).log2()).collect())
    }

    #[inline(always)]
    pub(super) fn of(&self, count: usize) -> f64 {
        self.0[count]
    }

    pub(super) fn entropy(&self, counts: impl IntoIterator<Item = usize>) -> f64 {
        let rows = self.0.len() - 1;
        (self.of(rows) - counts.into_iter().map(|count| self.of(count)).sum::<f64>()) / rows as f64
    }
}

/// Each row's cell.
#[derive(Clone)]
pub(super) struct Partition {
    pub(super) cells: Vec<u32>,
    pub(super) count: usize,
}

impl Partition {
    pub(super) fn trivial(rows: usize) -> Self {
        Self { cells: vec![0; rows], count: 1 }
    }

    /// The bins of a column that end at the given sorted positions.
    pub(super) fn of_bins(ranking: &Ranking, ends: &[usize]) -> Self {
        let (mut cells, mut start) = (vec![0; ranking.len()], 0);
        for (&end, cell) in ends.iter().zip(0..) {
            ranking.order()[start..end].iter().for_each(|&row| cells[row as usize] = cell);
            start = end;
        }
        Self { cells, count: ends.len() }
    }

    /// The common refinement with the bins of a column.
    pub(super) fn refined(&self, ranking: &Ranking, ends: &[usize]) -> Self {
        let (mut cells, mut count, mut start) = (vec![0; ranking.len()], 0, 0);
        // Cells are numbered from 1 here, so a number at or below the bin's first is stale.
        let mut latest = vec![0; self.count];
        for &end in ends {
            let first = count;
            for &row in &ranking.order()[start..end] {
                let cell = &mut latest[self.cells[row as usize] as usize];
                count += u32::from(*cell <= first);
                *cell = if *cell <= first { count } else { *cell };
                cells[row as usize] = *cell - 1;
            }
            start = end;
        }
        Self { cells, count: count as usize }
    }

    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.cells.iter().for_each(|&cell| sizes[cell as usize] += 1);
        sizes
    }
}

/// The sizes of the bins that end at these positions.
pub(super) fn sizes(ends: &[usize]) -> impl Iterator<Item = usize> {
    ends.iter().scan(0, |start, &end| Some(end - std::mem::replace(start, end)))
}

/// Gathers indivisible groups into at most `bins` bins of nearly equal size. Groups and bins are
/// given by the positions where they end. `round` is applied to each target size.
pub(super) fn equipartition(
    groups: impl Iterator<Item = usize>,
    rows: usize,
    bins: usize,
    round: fn(f64) -> f64,
) -> Vec<usize> {
    let (mut ends, mut start, mut placed) = (Vec::new(), 0, 0);
    let mut target = round(rows as f64 / bins as f64);
    for end in groups {
        if placed > start
            && ((end - start) as f64 - target).abs() >= ((placed - start) as f64 - target).abs()
        {
            ends.push(placed);
            start = placed;
            target = round((rows - start) as f64 / (bins - ends.len()) as f64);
        }
        placed = end;
    }
    ends.push(rows);
    ends
}

/// The atoms of UDS and MAC.
pub(super) fn floored_equipartition(ranking: &Ranking, bins: usize) -> Vec<usize> {
    equipartition(ranking.groups().map(|group| group.end), ranking.len(), bins, f64::floor)
}
