//! The cheapest way to merge ordered atoms into a given number of bins.

use depmeter_copula::Ranking;
use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, vectorize};

use super::TIED;
use super::partition::{Logs, Partition};

/// What a bin of consecutive atoms costs.
pub(super) trait Costs {
    /// Writes, for each first atom, the cost of the bin that runs from it up to `costs.len()`.
    fn fill(&mut self, costs: &mut [f64]);
}

/// The least total cost for every number of bins, by dynamic programming.
pub(super) struct Merge<'a, C> {
    costs: C,
    atoms: &'a [usize],
    /// `least[l − 1][b]` is the cost of the first b atoms in l bins, or infinite if b < l.
    least: Vec<Vec<f64>>,
}

impl<'a, C: Costs> Merge<'a, C> {
    /// Atoms are given by the sorted positions where they end.
    pub(super) fn new(mut costs: C, atoms: &'a [usize], max_bins: usize) -> Self {
        // The padding lets every sum run in whole vectors.
        let padded = vec![f64::INFINITY; (atoms.len() + 1).next_multiple_of(2 * MAX_LANES)];
        let mut least = vec![padded.clone(); max_bins.min(atoms.len())];
        let mut last_bin = padded;
        for end in 1..=atoms.len() {
            costs.fill(&mut last_bin[..end]);
            least[0][end] = last_bin[0];
            let last_bin = &last_bin[..end.next_multiple_of(2 * MAX_LANES)];
            vectorize!(simd => for bins in 1..least.len().min(end) {
                least[bins][end] = least_sum(simd, &least[bins - 1], last_bin);
            });
        }
        Self { costs, atoms, least }
    }

    pub(super) fn max_bins(&self) -> usize {
        self.least.len()
    }

    pub(super) fn cost(&self, bins: usize) -> f64 {
        self.least[bins - 1][self.atoms.len()]
    }

    /// The sorted positions where the bins end. Among tied cuts the earliest is taken.
    pub(super) fn ends(&mut self, bins: usize) -> Vec<usize> {
        let tolerance = TIED * self.cost(1).abs();
        let mut end = self.atoms.len();
        let mut ends = vec![self.atoms[end - 1]; bins];
        let mut last_bin = vec![0.0; end];
        for bin in (1..bins).rev() {
            self.costs.fill(&mut last_bin[..end]);
            let reach = self.least[bin][end] + tolerance;
            end = (bin..end)
                .find(|&cut| self.least[bin - 1][cut] + last_bin[cut] <= reach)
                .unwrap_or(end - 1);
            ends[bin - 1] = self.atoms[end - 1];
        }
        ends
    }
}

/// The least aᵢ + bᵢ.
#[inline(always)]
fn least_sum<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let mut least = [S::f64s::splat(simd, f64::INFINITY); 2];
    for (a, b) in a.chunks_exact(2 * lanes).zip(b.chunks_exact(2 * lanes)) {
        for (half, least) in least.iter_mut().enumerate() {
            let sum = S::f64s::from_slice(simd, &a[half * lanes..][..lanes])
                + S::f64s::from_slice(simd, &b[half * lanes..][..lanes]);
            *least = least.min(sum);
        }
    }
    least[0].min(least[1]).reduce_min()
}

/// The Shannon cost: the bin's share of the entropy of a partition, given the bins.
pub(super) struct Shannon<'a> {
    logs: &'a Logs,
    atoms: &'a [usize],
    /// The cells that each atom meets, with their counts, one atom after another.
    meetings: Vec<Meeting>,
    starts: Vec<usize>,
    counts: Vec<u32>,
}

/// The rows that an atom has in one cell.
struct Meeting {
    cell: u32,
    rows: u32,
}

impl<'a> Shannon<'a> {
    pub(super) fn new(
        logs: &'a Logs,
        partition: &Partition,
        ranking: &Ranking,
        atoms: &'a [usize],
    ) -> Self {
        let mut meetings = Vec::new();
        let mut starts = vec![0];
        let mut counts = vec![0; partition.count];
        let mut start = 0;
        for &end in atoms {
            let cells =
                ranking.order()[start..end].iter().map(|&row| partition.cells[row as usize]);
            cells.clone().for_each(|cell| counts[cell as usize] += 1);
            for cell in cells {
                let rows = std::mem::take(&mut counts[cell as usize]);
                if rows > 0 {
                    meetings.push(Meeting { cell, rows });
                }
            }
            starts.push(meetings.len());
            start = end;
        }
        Self { logs, atoms, meetings, starts, counts }
    }
}

impl Costs for Shannon<'_> {
    fn fill(&mut self, costs: &mut [f64]) {
        let end = self.atoms[costs.len() - 1];
        let share = 1.0 / self.atoms[self.atoms.len() - 1] as f64;
        self.counts.fill(0);
        let mut within = 0.0;
        for (first, cost) in costs.iter_mut().enumerate().rev() {
            for &Meeting { cell, rows } in
                &self.meetings[self.starts[first]..self.starts[first + 1]]
            {
                let count = &mut self.counts[cell as usize];
                within += self.logs.of((*count + rows) as usize) - self.logs.of(*count as usize);
                *count += rows;
            }
            let start = if first == 0 { 0 } else { self.atoms[first - 1] };
            *cost = (self.logs.of(end - start) - within) * share;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_merge_is_the_cheapest_of_all_cuts() {
        let ranking = Ranking::new(&(0..40).collect::<Vec<u32>>()).unwrap();
        let partition =
            Partition { cells: (0..40).map(|row| row * row / 7 % 3).collect(), count: 3 };
        let (logs, atoms) = (Logs::new(40), [2, 3, 9, 14, 20, 21, 28, 33, 40]);
        let cost = |ends: &[usize]| {
            logs.entropy(partition.refined(&ranking, ends).sizes())
                - logs.entropy(super::super::partition::sizes(ends))
        };
        let mut merge = Merge::new(Shannon::new(&logs, &partition, &ranking, &atoms), &atoms, 9);
        for bins in 1..=9 {
            let choices = (256..512_u32).filter(|cuts| cuts.count_ones() as usize == bins);
            let costs = choices.map(|cuts| {
                cost(
                    &(0..9)
                        .filter(|atom| cuts >> atom & 1 == 1)
                        .map(|atom| atoms[atom])
                        .collect::<Vec<_>>(),
                )
            });
            let least = costs.fold(f64::INFINITY, f64::min);
            assert!(
                (merge.cost(bins) - least).abs() < 1e-13
                    && (cost(&merge.ends(bins)) - least).abs() < 1e-11
            );
        }
    }
}
