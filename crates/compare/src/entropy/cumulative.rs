//! Cumulative entropy: h = −Σ (vᵢ₊₁ − vᵢ)·(i/m)·lg(i/m) for m sorted values. It has their units.

use depmeter_copula::Ranking;
use depmeter_measure::{Error, Sample};

use super::merge::Costs;
use super::partition::{Logs, Partition};
use crate::units::OneScale;

/// Fewer rows than this cannot fill two bins with anything but noise.
pub(super) const MIN_ROWS: usize = 10;

/// A sample prepared for cumulative entropies, which it gives on one scale.
pub(super) struct Cumulative<'s> {
    pub(super) scale: OneScale,
    pub(super) rankings: Vec<&'s Ranking>,
    pub(super) logs: Logs,
    /// h of each column.
    pub(super) entropies: Vec<f64>,
}

/// A row, in a list that is sorted by cell and then by value.
#[derive(Clone, Copy, Default)]
struct Entry {
    value: f64,
    cell: u32,
    atom: u32,
}

impl<'s> Cumulative<'s> {
    pub(super) fn new(sample: &'s Sample<'_>) -> Result<Self, Error> {
        sample.require_ranks(MIN_ROWS)?;
        let mut this = Self {
            scale: OneScale::new(sample)?,
            rankings: sample.rankings(),
            logs: Logs::new(sample.rows()),
            entropies: Vec::new(),
        };
        let all = Partition::trivial(sample.rows());
        this.entropies = (0..sample.width()).map(|column| this.given(column, &all)).collect();
        match this.entropies.iter().position(|&entropy| entropy <= 0.0) {
            Some(column) => Err(Error::undefined(format!(
                "column `{}` vanishes on the scale of the others",
                sample.column(column).name()
            ))),
            None => Ok(this),
        }
    }

    /// The columns by decreasing h. Equal ones keep their order.
    pub(super) fn h_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.entropies.len()).collect();
        order.sort_by(|&a, &b| self.entropies[b].total_cmp(&self.entropies[a]));
        order
    }

    /// h of a column given a partition: the mean of h within the cells.
    pub(super) fn given(&self, column: usize, partition: &Partition) -> f64 {
        depmeter_simd::interrupt::checkpoint();
        self.total(&self.entries(column, partition, partition))
    }

    /// The cost of each bin of atoms: its share of h of `column`, given `partition` and the bins.
    pub(super) fn costs(
        &self,
        column: usize,
        partition: &Partition,
        atoms: &Partition,
    ) -> CostTable {
        let mut table = vec![vec![0.0; atoms.count]; atoms.count];
        let mut from_first = self.entries(column, partition, atoms);
        for (first, costs) in table.iter_mut().enumerate() {
            let mut bin = from_first.clone();
            for last in (first..atoms.count).rev() {
                costs[last] = self.total(&bin);
                remove_atom(&mut bin, last);
            }
            remove_atom(&mut from_first, first);
        }
        CostTable(table)
    }

    fn entries(&self, column: usize, partition: &Partition, atoms: &Partition) -> Vec<Entry> {
        let (mut cursors, mut start) = (Vec::new(), 0);
        for size in partition.sizes() {
            cursors.push(start);
            start += size;
        }
        let mut entries = vec![Entry::default(); partition.cells.len()];
        for row in self.rankings[column].order().iter().map(|&row| row as usize) {
            let cell = partition.cells[row];
            entries[cursors[cell as usize]] =
                Entry { value: self.scale.columns[column][row], cell, atom: atoms.cells[row] };
            cursors[cell as usize] += 1;
        }
        entries
    }

    /// Σ (m/n)·h over the cells. With f(k) = k·lg k, m·h = Σ Δvᵢ·(i·f(m)/m − f(i)).
    fn total(&self, entries: &[Entry]) -> f64 {
        let mut total = 0.0;
        for cell in entries.chunk_by(|a, b| a.cell == b.cell).filter(|cell| cell.len() > 1) {
            let log = self.logs.of(cell.len()) / cell.len() as f64;
            let mut own = 0.0;
            for (pair, below) in cell.windows(2).zip(1_u32..) {
                let weight = f64::from(below) * log - self.logs.of(below as usize);
                own += (pair[1].value - pair[0].value) * weight;
            }
            total += own;
        }
        total / self.rankings[0].len() as f64
    }
}

/// `retain` without its branch, which would be mispredicted.
fn remove_atom(entries: &mut Vec<Entry>, atom: usize) {
    let mut kept = 0;
    for index in 0..entries.len() {
        let entry = entries[index];
        entries[kept] = entry;
        kept += usize::from(entry.atom as usize != atom);
    }
    entries.truncate(kept);
}

/// By first atom, then by last.
pub(super) struct CostTable(Vec<Vec<f64>>);

impl Costs for CostTable {
    fn fill(&mut self, costs: &mut [f64]) {
        let last = costs.len() - 1;
        costs.iter_mut().zip(&self.0).for_each(|(cost, from_first)| *cost = from_first[last]);
    }
}
