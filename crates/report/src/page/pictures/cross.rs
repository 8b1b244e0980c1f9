//! The rows of two columns, counted by their bins.

use super::bins::{Binned, Groups, observations};
use crate::numbers::percent;
use crate::page::html::{Html, html, name};

/// A line counts as high or low by its distance from the whole, times rows / (rows + `PRIOR_ROWS`). So a
/// small category does not lead by chance.
const PRIOR_ROWS: f64 = 20.0;

/// A link is said to turn round within strata from this z.
const REVERSED_Z: f64 = 2.0;

/// The rounds in which the lines and the cells of a table are ordered by each other.
const SORTING_ROUNDS: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) rows: f64,
    pub(super) weight: f64,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.weight += other.weight;
    }
}

/// The rows in one group of x.
#[derive(Clone)]
pub(super) struct Line {
    pub(super) group: usize,
    pub(super) all: Tally,
    /// For each group of y.
    pub(super) cells: Vec<Tally>,
    /// The mean or the median of y, if it has numbers.
    pub(super) centre: Option<f64>,
}

impl Line {
    pub(super) fn share(&self, cell: usize) -> f64 {
        self.cells[cell].weight / self.all.weight
    }
}

pub(super) struct Cross<'c> {
    pub(super) x: &'c Binned<'c>,
    pub(super) y: &'c Binned<'c>,
    pub(super) lines: Groups,
    pub(super) cells: Groups,
    /// The fewest rows of a line, and of a cell, that may be shown.
    pub(super) least: f64,
    pub(super) least_of_cell: f64,
}

impl Cross<'_> {
    /// The group of x and the group of y of a row that has both.
    pub(super) fn cell(&self, row: usize) -> Option<[usize; 2]> {
        Some([self.lines.of_bins[self.x.bin(row)?], self.cells.of_bins[self.y.bin(row)?]])
    }

    /// The lines that have enough of the rows to keep.
    pub(super) fn count(&self, keep: impl Fn(usize) -> bool) -> Vec<Line> {
        let cells = vec![Tally::default(); self.cells.labels.len()];
        let empty = |group: usize| Line {
            group,
            all: Tally::default(),
            cells: cells.clone(),
            centre: None,
        };
        let mut lines = Vec::from_iter((0..self.lines.labels.len()).map(empty));
        let (series, mut sums) = (&self.y.series, vec![0.0; lines.len()]);
        let weights = series.column().weights();
        for row in (0..series.rows()).filter(|&row| keep(row)) {
            let Some([line, cell]) = self.cell(row) else { continue };
            let weight = weights.of(row);
            lines[line].cells[cell].add(Tally { rows: observations(series, row), weight });
            // As a share of all weight, the sum cannot overflow.
            sums[line] += weight / weights.total() * series.number(row).unwrap_or_default();
        }
        for (line, sum) in lines.iter_mut().zip(sums) {
            line.cells.iter().for_each(|&cell| line.all.add(cell));
            line.centre = self
                .y
                .axis
                .as_ref()
                .map(|axis| axis.value(sum / (line.all.weight / weights.total())));
        }
        if self.has_medians() {
            self.find_medians(&mut lines, keep);
        }
        lines.retain(|line| line.all.rows >= self.least);
        lines
    }

    pub(super) fn has_medians(&self) -> bool {
        self.y.axis.as_ref().is_some_and(|axis| axis.needs_median())
    }

    fn find_medians(&self, lines: &mut [Line], keep: impl Fn(usize) -> bool) {
        let (series, mut below) = (&self.y.series, vec![0.0; lines.len()]);
        for row in self.y.sorted.iter().map(|&row| row as usize).filter(|&row| keep(row)) {
            let Some([line, _]) = self.cell(row) else { continue };
            if 2.0 * below[line] < lines[line].all.weight {
                lines[line].centre = self
                    .y
                    .axis
                    .as_ref()
                    .zip(series.number(row))
                    .map(|(axis, number)| axis.value(number));
            }
            below[line] += series.column().weights().of(row);
        }
    }

    /// Whether a line is summed up by the centre of y, and not by the share of one category.
    fn goes_by_centre(&self) -> bool {
        self.y.axis.is_some() && (self.y.has_ranges || self.y.bins.len() > 2)
    }

    /// The category of y that a sentence speaks of. Of two it is the higher or else the rarer one, and of more
    /// the one whose share differs most between the lines.
    pub(super) fn telling_cell(&self, lines: &[Line]) -> usize {
        let total: f64 = lines.iter().map(|line| line.all.weight).sum();
        let merit = |cell: usize| {
            let share = lines.iter().map(|line| line.cells[cell].weight).sum::<f64>() / total;
            match self.cells.labels.len() {
                2 if self.y.is_ordered() => cell as f64,
                2 => -share,
                _ => lines
                    .iter()
                    .map(|line| line.all.weight * (line.share(cell) - share).powi(2))
                    .sum(),
            }
        };
        let named = (0..self.cells.labels.len()).filter(|&cell| Some(cell) != self.cells.others);
        named.max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(0)
    }

    fn level(&self, line: &Line, telling: usize) -> f64 {
        match self.y.axis.as_ref().zip(line.centre).filter(|_| self.goes_by_centre()) {
            Some((axis, centre)) => axis.place(centre),
            None => line.share(telling),
        }
    }

    /// Puts categories without an order from high to low, and gives the order of the cells. Two such
    /// columns are ordered by each other, which gathers the rows on the diagonal.
    pub(super) fn arrange(&self, lines: &mut [Line]) -> Vec<usize> {
        let (telling, mut cells) =
            (self.telling_cell(lines), Vec::from_iter(0..self.cells.labels.len()));
        if !self.x.is_ordered() {
            lines.sort_by(|a, b| self.level(b, telling).total_cmp(&self.level(a, telling)));
        }
        if self.goes_by_centre() || cells.len() <= 2 {
            return cells;
        }
        for _ in 0..SORTING_ROUNDS {
            if !self.y.is_ordered() {
                let place = |cell: usize| mean_place(lines.iter().map(|line| line.share(cell)));
                cells.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
            }
            if !self.x.is_ordered() {
                let place = |line: &Line| mean_place(cells.iter().map(|&cell| line.share(cell)));
                lines.sort_by(|a, b| place(a).total_cmp(&place(b)));
            }
        }
        cells
    }

    /// The share of a line that lies in a cell. Where that is nearly no row or nearly all, it is only a bound.
    pub(super) fn shown_share(&self, line: &Line, cell: usize) -> (f64, String) {
        let (rows, bound) = (line.cells[cell].rows, self.least_of_cell / line.all.rows);
        // A bound on rows says nothing of their weight.
        let is_bounded =
            self.least_of_cell > 1.0 && line.share(cell).min(1.0 - line.share(cell)) < bound;
        let rounded = (100.0 * bound).ceil().min(crate::numbers::round_step(100.0 * bound)) / 100.0;
        match () {
            () if is_bounded && rows < self.least_of_cell => {
                (0.0, format!("under {}", percent(rounded)))
            }
            () if is_bounded && line.all.rows - rows < self.least_of_cell => {
                (1.0, format!("over {}", percent(1.0 - rounded)))
            }
            () => ((1000.0 * line.share(cell)).round() / 1000.0, percent(line.share(cell))),
        }
    }

    /// The line in which y is surely highest, and that in which it is lowest.
    fn extremes<'l>(&self, lines: &'l [Line], telling: usize) -> Option<[&'l Line; 2]> {
        let total: f64 = lines.iter().map(|line| line.all.weight).sum();
        let mean: f64 =
            lines.iter().map(|line| line.all.weight / total * self.level(line, telling)).sum();
        let excess = |line: &Line| {
            (self.level(line, telling) - mean) * line.all.rows / (line.all.rows + PRIOR_ROWS)
        };
        let named = || lines.iter().filter(|line| Some(line.group) != self.lines.others);
        let order = |a: &&Line, b: &&Line| excess(a).total_cmp(&excess(b));
        Some([named().max_by(order)?, named().min_by(order)?])
    }

    /// Whether the highest line of all rows lies clearly below the lowest within some strata, by Mantel's
    /// test of mean scores (1963).
    pub(super) fn is_reversed(
        &self,
        whole: &[Line],
        strata: impl Iterator<Item = Vec<Line>>,
    ) -> bool {
        let telling = self.telling_cell(whole);
        let Some(extremes) = self.extremes(whole, telling) else { return false };
        let value = |cell: usize| match self.goes_by_centre() {
            true => cell as f64,
            false => f64::from(cell == telling),
        };
        let moment = |line: &Line, power: i32| -> f64 {
            (0..line.cells.len()).map(|cell| line.share(cell) * value(cell).powi(power)).sum()
        };
        let (mut difference, mut variance) = (0.0, 0.0);
        for lines in strata {
            let own = extremes.map(|extreme| lines.iter().find(|line| line.group == extreme.group));
            let [Some(high), Some(low)] = own else { continue };
            let share = high.all.rows / (high.all.rows + low.all.rows);
            let pooled = |power| share * moment(high, power) + (1.0 - share) * moment(low, power);
            let weight = share * low.all.rows;
            difference += weight * (moment(high, 1) - moment(low, 1));
            variance += weight * (pooled(2) - pooled(1).powi(2));
        }
        difference < -REVERSED_Z * variance.sqrt()
    }

    /// Says where y is highest and where lowest, in its own units.
    pub(super) fn contrast(&self, lines: &[Line]) -> Option<Html> {
        let telling = self.telling_cell(lines);
        let [high, low] = self.extremes(lines, telling)?;
        let figure = |line: &Line| match self
            .y
            .axis
            .as_ref()
            .zip(line.centre)
            .filter(|_| self.goes_by_centre())
        {
            Some((axis, centre)) => axis.text(centre),
            None => self.shown_share(line, telling).1,
        };
        let [most, least] = [high, low].map(figure);
        let [first, second] = [high, low].map(|line| name(&self.lines.labels[line.group]));
        let [x, y] = [self.x, self.y].map(|side| name(side.series.name()));
        (most != least).then(|| match self.goes_by_centre() {
            true => {
                let verb = if self.has_medians() { "has a median of" } else { "averages" };
                html!("{} {} <b>{}</b> where {} is {}, and <b>{}</b> where it is {}.", y, verb, most, x, first, least, second)
            }
            false => {
                let category = name(&self.cells.labels[telling]);
                html!("{} is {} in <b>{}</b> of the rows where {} is {}, and in <b>{}</b> where it is {}.", y, category, most, x, first, least, second)
            }
        })
    }
}

/// The mean of the places 0, 1, 2 and so on, by these weights.
fn mean_place(weights: impl Iterator<Item = f64>) -> f64 {
    let (mut sum, mut total) = (0.0, f64::MIN_POSITIVE);
    for (place, weight) in weights.enumerate() {
        sum += place as f64 * weight;
        total += weight;
    }
    sum / total
}
