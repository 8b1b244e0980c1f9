//! What the page knows of the data: counts in bins, which its script draws.
//!
//! Nothing else of the page reads a value, so this module alone decides what a reader can learn of a row.

mod bins;
mod cross;

use std::collections::BTreeMap;

use depmeter::sample::sampler::Sampler;
use depmeter::{Rows, Study};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::html::Html;
use crate::figure::{NAME_LENGTH, shortened};
use bins::Binned;
use cross::{Cross, Line, Tally};

/// No bin, category or line has fewer rows. That is the usual threshold of statistical offices.
const LEAST_ROWS: f64 = 5.0;

/// A cell with fewer rows is blank, so that no join of pictures can follow one row.
const LEAST_OF_CELL: f64 = 2.0;

/// With dots, the most rows that are drawn.
const MAX_DOTS: usize = 1000;

/// The most lines and cells of a picture of categories, the lines that a column of numbers is cut into, and the
/// panels of a split picture.
const MAX_LINES: usize = 24;
const MAX_CELLS: usize = 10;
const RANGES: usize = 8;
const SPLIT_RANGES: usize = 3;
const MAX_PANELS: usize = 6;

const SHADES: f64 = 9.0;

/// The curve of the means skips a bin with less than this share of the rows, where it would only zigzag.
const CURVE_SHARE: f64 = 0.004;

pub(super) struct Pictures<'p> {
    columns: BTreeMap<usize, Binned<'p>>,
    /// The rows that are drawn singly, if any are.
    dots: Option<Vec<usize>>,
}

/// The picture of y against x, in one panel or several.
#[derive(Clone, Default)]
pub(super) struct Picture {
    pub(super) panels: Vec<Value>,
    /// Where y is high and where low.
    pub(super) contrast: Option<Html>,
}

impl<'p> Pictures<'p> {
    /// For the columns at some places. Those from `width` on are the gaps of others.
    pub(super) fn new(study: &Study<'p>, places: &[usize], width: usize, has_dots: bool) -> Self {
        let binned = |&place: &usize| {
            let mut series = study.series(place)?.clone();
            if place >= width {
                series = series.with_labels(["present", "missing"].map(str::to_owned).to_vec());
            }
            Some((place, Binned::new(series, if has_dots { 1.0 } else { LEAST_ROWS })))
        };
        let columns: BTreeMap<usize, Binned<'p>> = places.par_iter().filter_map(binned).collect();
        let dots = columns.values().next().filter(|_| has_dots).map(|column| {
            let (rows, _) = crate::pair::drawn_rows(column.series.column().weights());
            let sampler = Sampler { rows: MAX_DOTS, seed: depmeter::DEFAULT_SEED };
            sampler
                .draw(rows.len(), &Rows::default())
                .iter()
                .map(|&index| rows[index as usize])
                .collect()
        });
        Self { columns, dots }
    }

    /// Whether the page may name this category of the column at a place.
    pub(super) fn names(&self, place: usize, label: &str) -> bool {
        self.columns.get(&place).is_some_and(|column| column.names(label))
    }

    /// The same two places, the one that is better drawn as y last: numbers, or else fewer categories. A date is x.
    pub(super) fn oriented(&self, mut pair: [usize; 2]) -> [usize; 2] {
        let fitness = |column: &Binned<'_>| match column.has_ranges {
            true if column.axis.as_ref().is_some_and(|axis| axis.is_calendar()) => 0,
            true => 1,
            false => -(column.bins.len() as isize),
        };
        pair.sort_by_key(|place| self.columns.get(place).map(fitness));
        pair
    }

    fn cross(&self, [x, y]: [usize; 2], ranges: usize) -> Option<Cross<'_>> {
        let (x, y) = (self.columns.get(&x)?, self.columns.get(&y)?);
        let lines = x.groups(if x.has_ranges { ranges } else { usize::MAX });
        let cells = y.groups(if y.has_ranges { usize::MAX } else { MAX_CELLS });
        let (least, least_of_cell) =
            if self.dots.is_some() { (1.0, 1.0) } else { (LEAST_ROWS, LEAST_OF_CELL) };
        (lines.labels.len() > 1 && cells.labels.len() > 1).then_some(Cross {
            x,
            y,
            lines,
            cells,
            least,
            least_of_cell,
        })
    }

    /// The picture of y against x, with a panel for each group of any third column.
    pub(super) fn draw(&self, places: [usize; 2], split: Option<usize>) -> Picture {
        let has_ranges =
            |place: &usize| self.columns.get(place).is_some_and(|column| column.has_ranges);
        let is_grid = places.iter().all(has_ranges);
        let Some(cross) = self.cross(places, if is_grid { usize::MAX } else { RANGES }) else {
            return Picture::default();
        };
        let mut lines = cross.count(|_| true);
        let contrast = if is_grid { None } else { cross.contrast(&lines) };
        let (telling, cells) = (cross.telling_cell(&lines), cross.arrange(&mut lines));
        let left_out = if is_grid { 0 } else { lines.len().saturating_sub(MAX_LINES) };
        if left_out > 0 {
            lines.drain(MAX_LINES / 2..MAX_LINES / 2 + left_out);
        }
        let order = Vec::from_iter(lines.iter().map(|line| line.group));
        let plan = Plan { pictures: self, cross: &cross, places, order, cells, telling, left_out };
        let Some(third) = split.and_then(|place| self.columns.get(&place)) else {
            return Picture {
                panels: plan.panel(&lines, &|_| true).into_iter().collect(),
                contrast,
            };
        };
        let groups = third.groups(if third.has_ranges { SPLIT_RANGES } else { MAX_PANELS });
        let mut panels = Vec::new();
        for (group, label) in groups.labels.iter().enumerate() {
            let keep = |row: usize| third.bin(row).is_some_and(|bin| groups.of_bins[bin] == group);
            if let Some(mut panel) = plan.panel(&cross.count(keep), &keep) {
                panel["title"] =
                    format!("{}: {label}", shortened(third.series.name(), NAME_LENGTH)).into();
                panels.push(panel);
            }
        }
        Picture { panels, contrast }
    }

    /// Where y is high and where low, for two columns of numbers.
    pub(super) fn contrast(&self, places: [usize; 2]) -> Option<Html> {
        let cross = self.cross(places, RANGES)?;
        cross.contrast(&cross.count(|_| true))
    }

    /// Whether the contrast of y by x turns round among rows that are alike in a third column: Simpson's paradox.
    pub(super) fn reverses(&self, places: [usize; 2], third: usize) -> bool {
        let (Some(cross), Some(third)) = (self.cross(places, RANGES), self.columns.get(&third))
        else {
            return false;
        };
        let groups = third.groups(RANGES);
        let within = |group: usize| {
            cross.count(|row| third.bin(row).is_some_and(|bin| groups.of_bins[bin] == group))
        };
        cross.is_reversed(&cross.count(|_| true), (0..groups.labels.len()).map(within))
    }

    /// The title of each column, and for numbers its bins and ticks as shares of the axis.
    pub(super) fn axes(&self) -> Value {
        let of_column = |column: &Binned<'_>| {
            let Some(axis) = column.axis.as_ref().filter(|_| column.has_ranges) else {
                return json!({ "title": shortened(column.series.name(), NAME_LENGTH) });
            };
            let edge = |edge: f64| share(column, edge - half_step(column));
            let bins = Vec::from_iter(column.bins.iter().map(|bin| [bin.low, bin.high].map(edge)));
            let ticks = axis.ticks(limits(column)).into_iter();
            let ticks =
                Vec::from_iter(ticks.map(|tick| json!([share(column, tick.value), tick.text])));
            let dot = |&row: &usize| Some(share(column, axis.value(column.series.number(row)?)));
            let dots = self.dots.as_ref().map(|rows| Vec::from_iter(rows.iter().map(dot)));
            let centre = if axis.needs_median() { "median" } else { "mean" };
            json!({ "title": axis.title(), "bins": bins, "ticks": ticks, "centre": centre, "dots": dots })
        };
        Value::from_iter(
            self.columns.iter().map(|(place, column)| (place.to_string(), of_column(column))),
        )
    }
}

/// The cell of a whole number is drawn around it.
fn half_step(column: &Binned<'_>) -> f64 {
    if column.is_whole && column.axis.as_ref().is_some_and(|axis| axis.is_linear()) {
        0.5
    } else {
        0.0
    }
}

fn limits(column: &Binned<'_>) -> [f64; 2] {
    [column.bins[0].low, column.bins[column.bins.len() - 1].high]
        .map(|edge| edge - half_step(column))
}

/// Where a value lies on the axis of a column with ranges, from 0 to 1.
fn share(column: &Binned<'_>, value: f64) -> f64 {
    let Some(axis) = &column.axis else { return 0.0 };
    let [low, high] = limits(column);
    let [low, high, own] = [low, high, value.clamp(low, high)].map(|value| axis.place(value));
    (500.0 * (own - low) / (high - low)).round() / 500.0
}

/// What the panels of a picture have in common.
struct Plan<'p> {
    pictures: &'p Pictures<'p>,
    cross: &'p Cross<'p>,
    places: [usize; 2],
    /// The groups of x and of y that are drawn, in their order.
    order: Vec<usize>,
    cells: Vec<usize>,
    telling: usize,
    /// The lines between the highest and the lowest that have no room.
    left_out: usize,
}

impl Plan<'_> {
    fn panel(&self, counted: &[Line], keep: &dyn Fn(usize) -> bool) -> Option<Value> {
        let cross = self.cross;
        let in_order = |group: &usize| counted.iter().find(|line| line.group == *group);
        let lines = Some(Vec::from_iter(self.order.iter().filter_map(in_order)))
            .filter(|lines| !lines.is_empty())?;
        let is_grid = cross.x.has_ranges && cross.y.has_ranges;
        let mut panel = match () {
            () if cross.y.has_ranges => self.densities(&lines, is_grid),
            () if self.cells.len() == 2 => self.bars(&lines),
            () => self.table(&lines),
        };
        panel["x"] = self.places[0].into();
        panel["y"] = self.places[1].into();
        if !is_grid {
            panel["labels"] =
                lines.iter().map(|line| shortened(&cross.lines.labels[line.group], 40)).collect();
            panel["leftOut"] = self.left_out.into();
        }
        if let Some(rows) = self.pictures.dots.as_ref().filter(|_| cross.y.has_ranges) {
            let line = |row: usize| {
                lines
                    .iter()
                    .position(|line| Some(line.group) == cross.cell(row).map(|cell| cell[0]))
            };
            let letter = |&row: &usize| {
                line(row).filter(|_| keep(row)).map_or('-', |line| char::from(b'A' + line as u8))
            };
            panel["dots"] = String::from_iter(rows.iter().map(letter)).into();
        }
        Some(panel)
    }

    /// The weight that a cell is drawn with. Small counts all look alike.
    fn shown(&self, cell: Tally) -> f64 {
        match cell.rows {
            rows if rows < self.cross.least_of_cell => 0.0,
            rows if rows < self.cross.least => {
                cell.weight / rows * self.cross.least_of_cell.midpoint(self.cross.least - 1.0)
            }
            _ => cell.weight,
        }
    }

    /// A digit for the shade of each cell: by the density of all rows in a grid, and else of those in its line.
    fn densities(&self, lines: &[&Line], is_grid: bool) -> Value {
        let Cross { x, y, least, .. } = *self.cross;
        let width = |column: &Binned<'_>, bin: usize| {
            let [low, high] = [column.bins[bin].low, column.bins[bin].high]
                .map(|edge| share(column, edge - half_step(column)));
            (high - low).max(0.002)
        };
        let rows_of_cell =
            |cell: usize| lines.iter().map(|line| line.cells[cell].rows).sum::<f64>();
        let is_shown = Vec::from_iter(self.cells.iter().map(|&cell| rows_of_cell(cell) >= least));
        let of_line = |line: &&Line| {
            let across = if is_grid { width(x, line.group) } else { 1.0 };
            let density = |&cell: &usize| {
                f64::from(is_shown[cell]) * self.shown(line.cells[cell]) / (across * width(y, cell))
            };
            Vec::from_iter(self.cells.iter().map(density))
        };
        let densities = Vec::from_iter(lines.iter().map(of_line));
        let largest =
            |densities: &[f64]| densities.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let of_all = largest(&densities.concat());
        let shades =
            |own: &Vec<f64>| {
                let top = if is_grid { of_all } else { largest(own) };
                String::from_iter(own.iter().map(|density| {
                    char::from(b'0' + (SHADES * (density / top).sqrt()).ceil() as u8)
                }))
            };
        let rows: f64 = lines.iter().map(|line| line.all.rows).sum();
        let is_sure = |line: &Line| !is_grid || line.all.rows >= CURVE_SHARE * rows;
        let centre = |line: &&Line| Some(share(y, line.centre.filter(|_| is_sure(line))?));
        let mut panel = json!({
            "kind": if is_grid { "grid" } else { "strips" },
            "shades": Vec::from_iter(densities.iter().map(shades)),
            "centres": Vec::from_iter(lines.iter().map(centre)),
        });
        match y.axis.as_ref().filter(|_| !is_grid) {
            Some(axis) => {
                panel["texts"] =
                    lines.iter().filter_map(|line| Some(axis.text(line.centre?))).collect()
            }
            None => panel["bins"] = lines.iter().map(|line| line.group).collect(),
        }
        panel
    }

    fn bars(&self, lines: &[&Line]) -> Value {
        let (shares, texts): (Vec<f64>, Vec<String>) =
            lines.iter().map(|line| self.cross.shown_share(line, self.telling)).unzip();
        let category = shortened(&self.cross.cells.labels[self.telling], NAME_LENGTH);
        json!({ "kind": "bars", "category": category, "shares": shares, "texts": texts })
    }

    fn table(&self, lines: &[&Line]) -> Value {
        let percents = |line: &&Line| {
            let percent = |&cell: &usize| {
                (self.shown(line.cells[cell]) > 0.0)
                    .then(|| (100.0 * line.share(cell)).round() as u8)
            };
            Vec::from_iter(self.cells.iter().map(percent))
        };
        let heads = Vec::from_iter(
            self.cells.iter().map(|&cell| shortened(&self.cross.cells.labels[cell], 40)),
        );
        json!({ "kind": "table", "heads": heads, "percents": Vec::from_iter(lines.iter().map(percents)) })
    }
}

#[test]
fn a_cell_is_shaded_exactly_if_it_has_two_rows() {
    let mut random = depmeter::measure::Random::new(0, "pictures", 0);
    let mut column = |name: &str| {
        let values = Vec::from_iter((0..400).map(|_| random.normal().exp()));
        depmeter::Series::floats(name, values).unwrap().into()
    };
    let table = depmeter::table::Table::new(vec![column("x"), column("y")], "");
    let study = Study::new(table, &depmeter::Scope::default()).unwrap();
    let pictures = Pictures::new(&study, &[0, 1], 2, false);
    let (shades, [x, y]) = (
        &pictures.draw([0, 1], None).panels[0]["shades"],
        [0, 1].map(|place| &pictures.columns[&place]),
    );
    let mut singles = 0;
    for across in 0..x.bins.len() {
        for (up, shade) in shades[across].as_str().unwrap().chars().enumerate() {
            let rows = (0..400)
                .filter(|&row| [x.bin(row), y.bin(row)] == [Some(across), Some(up)])
                .count();
            assert_eq!(shade != '0', rows >= 2);
            singles += usize::from(rows == 1);
        }
    }
    assert!(singles > 10);
}
