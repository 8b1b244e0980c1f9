//! The rows of two columns, counted by their bins and rounded.
//!
//! Every rate, mean, size and mark of the page is made from a [`Line`]. The exact counts never leave this module.

use depmeter::sample::Weighting;

use crate::bins::{Binned, Bins, Groups};
use crate::privacy::Privacy;

/// The most cells of a column of categories.
const MAX_CELLS: usize = 10;

#[derive(Clone, Copy, Default)]
struct Tally {
    rows: f64,
    /// It is 1 a row on average.
    weight: f64,
    /// That of the values of y, each times its weight as a share of all, so that it cannot overflow.
    sum: f64,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.weight += other.weight;
        self.sum += other.sum;
    }

    /// The weight that it would have with this many rows.
    fn weight_of(self, rows: f64) -> f64 {
        if rows > 0.0 { self.weight / self.rows * rows } else { 0.0 }
    }
}

/// The rows in one group of x, as far as they may be shown.
#[derive(Clone)]
pub(super) struct Line {
    pub(super) group: usize,
    /// Their number.
    pub(super) size: f64,
    /// The weight in each cell of y. It is 0 for a single row.
    pub(super) cells: Vec<f64>,
    /// That of all cells, where those that look empty count as one.
    pub(super) total: f64,
    /// The weight in each cell by the [running count](Privacy::running), which loses no thin tail. It is for means
    /// and quartiles, and is never drawn.
    pub(super) running: Vec<f64>,
    /// The mean of y, if single rows may show.
    pub(super) exact_mean: Option<f64>,
}

pub(super) struct Cross<'c> {
    pub(super) x: &'c Bins,
    pub(super) y: &'c Bins,
    /// The groups of y.
    pub(super) cells: Groups,
    /// Whether one row may weigh more than many others.
    pub(super) has_sampling_weights: bool,
    /// For each bin of x and each cell.
    tallies: Vec<Vec<Tally>>,
    all_weight: f64,
}

impl<'c> Cross<'c> {
    pub(super) fn new(x: &'c Binned<'_>, y: &'c Binned<'_>) -> Self {
        Self::of_parts([x, y], 1, |_| Some(0)).remove(0)
    }

    /// One for each of some groups of a third column.
    pub(super) fn split(
        pair: [&'c Binned<'_>; 2],
        third: &Binned<'_>,
        groups: &Groups,
    ) -> Vec<Self> {
        Self::of_parts(pair, groups.len(), |row| Some(groups.of_bins[third.bin(row)?]))
    }

    fn of_parts(
        [x, y]: [&'c Binned<'_>; 2],
        parts: usize,
        part_of: impl Fn(usize) -> Option<usize>,
    ) -> Vec<Self> {
        let weights = y.series.column().weights();
        let has_sampling_weights = weights.kind() == Some(Weighting::Sampling);
        let all_weight = if has_sampling_weights { weights.rows() as f64 } else { weights.total() };
        let cells = if y.bins.has_ranges { y.bins.each() } else { y.bins.groups(MAX_CELLS) };
        let empty = |_| Self {
            x: &x.bins,
            y: &y.bins,
            cells: cells.clone(),
            has_sampling_weights,
            tallies: vec![vec![Tally::default(); cells.len()]; x.bins.all.len()],
            all_weight,
        };
        let mut all = Vec::from_iter((0..parts).map(empty));
        let (scale, is_exact) = (all_weight / weights.total(), y.bins.privacy == Privacy::Rows);
        for row in 0..y.series.rows() {
            let (Some(part), Some(across), Some(up)) = (part_of(row), x.bin(row), y.bin(row))
            else {
                continue;
            };
            let weight = scale * weights.of(row);
            let sum =
                if is_exact { weight / all_weight * y.value(row).unwrap_or(0.0) } else { 0.0 };
            let rows = weights.observations(row);
            all[part].tallies[across][cells.of_bins[up]].add(Tally { rows, weight, sum });
        }
        all
    }

    /// Those of some groups of x that have enough rows.
    pub(super) fn lines(&self, groups: &Groups) -> Vec<Line> {
        let mut all = vec![vec![Tally::default(); self.cells.len()]; groups.len()];
        for (tallies, &group) in self.tallies.iter().zip(&groups.of_bins) {
            all[group].iter_mut().zip(tallies).for_each(|(sum, &own)| sum.add(own));
        }
        all.iter().enumerate().filter_map(|(group, cells)| self.rounded(group, cells)).collect()
    }

    /// All rows as one line.
    pub(super) fn whole(&self) -> Option<Line> {
        self.lines(&self.x.together()).pop()
    }

    fn rounded(&self, group: usize, cells: &[Tally]) -> Option<Line> {
        let privacy = self.y.privacy;
        let (mut all, mut blank) = (Tally::default(), Tally::default());
        for &cell in cells {
            all.add(cell);
            if privacy.rounded(cell.rows) == 0.0 {
                blank.add(cell);
            }
        }
        if all.rows < privacy.least() {
            return None;
        }
        let (mut running, mut before) = (Vec::new(), 0.0);
        for cell in cells {
            let [from, to] =
                [before, before + cell.rows].map(|rows| privacy.running(rows, all.rows));
            running.push(cell.weight_of(to - from));
            before += cell.rows;
        }
        let shown = |cell: &Tally| cell.weight_of(privacy.rounded(cell.rows));
        Some(Line {
            group,
            size: privacy.rounded(all.rows),
            cells: cells.iter().map(shown).collect(),
            total: cells.iter().chain([&blank]).map(shown).sum(),
            running,
            exact_mean: (privacy == Privacy::Rows)
                .then(|| all.sum / (all.weight / self.all_weight)),
        })
    }
}

#[test]
fn each_cell_is_the_multiple_of_three_that_is_nearest_to_its_rows() {
    let mut random = depmeter::measure::Random::new(0, "counts", 0);
    let [x, y] = [(); 2].map(|()| {
        let values = Vec::from_iter((0..400).map(|_| random.normal().exp()));
        Binned::new(depmeter::Series::floats("", values).unwrap(), String::new(), Privacy::Counts)
    });
    let mut singles = 0;
    for line in Cross::new(&x, &y).lines(&x.bins.each()) {
        for (up, &shown) in line.cells.iter().enumerate() {
            let is_here = |&row: &usize| [x.bin(row), y.bin(row)] == [Some(line.group), Some(up)];
            let rows = (0..400).filter(is_here).count();
            assert_eq!(shown, ((rows + 1) / 3 * 3) as f64);
            singles += usize::from(rows == 1);
        }
    }
    assert!(singles > 10);
}
