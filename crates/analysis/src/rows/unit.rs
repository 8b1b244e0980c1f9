//! The columns that may name units: the subjects, shops or countries that have several rows each.
//!
//! The choice among them looks at no other column, so that it does not depend on which are read.

use std::cmp::Reverse;

use depmeter_inference::LEAST_CLUSTERS;
use depmeter_measure::Series;
use depmeter_sample::{ClockName, UnitName};
use rayon::prelude::*;

use super::clock::{self, Clock, ROWS_A_STAMP};
use super::key::Key;
use super::{Columns, is_nearly_full, numbered};

/// Units have at least this many rows on average. Fewer repeats change no test by much.
const LEAST_ROWS: f64 = 1.1;

/// No unit has more than one in this many rows. Years of schooling, under the name `school`, have.
const LARGEST_PART: usize = 4;

/// A unit gives way to larger ones that hold it, as pupils do to schools, if there are this many.
const LEAST_HOLDERS: usize = 20;

/// A unit is followed over a clock if it has `LEAST_STAMPS` stamps on average. A doubtful clock needs more,
/// since two survival times are no course.
const LEAST_STAMPS: f64 = 1.5;
const LEAST_DOUBTFUL_STAMPS: f64 = 3.0;

/// In a grid, this share of the rows have a unit and a time of their own, and this share of the cells
/// have a row.
const IDENTIFIED_SHARE: f64 = 0.95;
const FILLED_SHARE: f64 = 0.2;

/// Chance would have put at least this many pairs of rows into one cell of a grid, and this many times as
/// many as there are.
const CHANCE_PAIRS: f64 = 8.0;

/// More columns than this under the names of units are not all tried.
const MAX_CANDIDATES: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Unit {
    /// One, or those whose combinations are the units.
    pub(super) columns: Vec<usize>,
    pub(super) key: Key,
    name: Option<UnitName>,
}

/// Units that are followed over a clock.
pub(super) struct Panel {
    pub(super) unit: Unit,
    pub(super) clock: Clock,
    /// Whether the two fill a grid, which needs no name.
    pub(super) is_grid: bool,
    /// The pairs of a unit and a stamp that occur.
    cells: usize,
}

impl Unit {
    pub(super) fn new(column: usize, series: &Series<'_>) -> Self {
        Self { columns: vec![column], key: Key::new(series), name: UnitName::of(series.name()) }
    }

    /// The combinations of these units and some others.
    pub(super) fn combined(self, other: Self) -> Self {
        Self {
            columns: [self.columns, other.columns].concat(),
            key: self.key.crossed(&other.key),
            ..other
        }
    }

    /// Those whose names say so, the likeliest first: individuals, and then those with most values.
    pub(super) fn named(columns: &Columns<'_>) -> Vec<Self> {
        let is_named = |(_, series): &(usize, &Series<'_>)| {
            let fits = |name: UnitName| series.is_categorical() || !name.may_be_amount();
            UnitName::of(series.name()).is_some_and(fits) && could_be_unit(series)
        };
        let all = numbered(columns).filter(is_named).take(MAX_CANDIDATES);
        let mut units: Vec<Self> = all.map(|(column, series)| Self::new(column, series)).collect();
        units.retain(Self::has_many_that_repeat);
        units.sort_by_key(|unit| {
            (!unit.name.is_some_and(UnitName::is_individual), Reverse(unit.key.count))
        });
        let holds_first =
            |unit: &Self| unit.key.count >= LEAST_HOLDERS && unit.key.holds(&units[0].key);
        let holders = (0..units.len()).filter(|&place| holds_first(&units[place]));
        if let Some(outermost) = holders.min_by_key(|&place| units[place].key.count) {
            units[..=outermost].rotate_right(1);
        }
        units
    }

    fn has_many_that_repeat(&self) -> bool {
        let (count, rows) = (self.key.count, self.key.rows());
        count >= LEAST_CLUSTERS
            && LEAST_ROWS * count as f64 <= rows as f64
            && self.key.sizes().iter().all(|size| LARGEST_PART * size <= rows)
    }

    /// Whether any time beside it is likely to be its own: it names an individual, or just says `id`.
    pub(super) fn is_followed(&self) -> bool {
        self.name.is_some_and(|name| name.is_individual() || name.is_bare())
    }
}

fn could_be_unit(series: &Series<'_>) -> bool {
    let is_month = matches!(ClockName::of(series.name()), Some(ClockName::Part(_)));
    clock::name(series).is_none() && !is_month && series.could_label() && is_nearly_full(series)
}

impl Panel {
    /// If the clock tells the rows of each unit apart.
    fn new(unit: &Unit, clock: &Clock) -> Option<Self> {
        let (rows, cells) = (unit.key.rows(), unit.key.crossed(&clock.stamps));
        let least = if clock.is_sure() { LEAST_STAMPS } else { LEAST_DOUBTFUL_STAMPS };
        if ROWS_A_STAMP * cells.count < rows || (cells.count as f64) < least * unit.key.count as f64
        {
            return None;
        }
        let all_pairs = (rows * (rows - 1) / 2) as f64;
        let by_chance = unit.key.equal_pairs() * clock.stamps.equal_pairs() / all_pairs;
        let is_grid = could_fill_grid(unit.key.count, clock)
            && cells.count as f64 >= IDENTIFIED_SHARE * rows as f64
            && by_chance >= CHANCE_PAIRS * cells.equal_pairs().max(1.0);
        Some(Self { unit: unit.clone(), clock: clock.clone(), is_grid, cells: cells.count })
    }

    /// The panels of some units that are named or declared, the likeliest first.
    pub(super) fn of_units(units: &[Unit], clocks: &[Clock]) -> Vec<Self> {
        let pairs = itertools::iproduct!(units, clocks);
        Self::likeliest_first(pairs.filter_map(|(unit, clock)| Self::new(unit, clock)).collect())
    }

    /// Those, and the grids of any other column.
    pub(super) fn find(columns: &Columns<'_>, named: &[Unit], clocks: &[Clock]) -> Vec<Self> {
        let mut panels = Self::of_units(named, clocks);
        for clock in clocks.iter().filter(|clock| 3 * clock.stamps.count <= 2 * clock.stamps.rows())
        {
            let grid = |(column, series): (usize, &Option<&Series<'_>>)| {
                let series = series.filter(|series| could_be_unit(series))?;
                let is_candidate =
                    !clock.columns.contains(&column) && could_fill_grid(series.distinct(), clock);
                let panel =
                    is_candidate.then(|| Self::new(&Unit::new(column, series), clock))??;
                panel.is_grid.then_some(panel)
            };
            panels.par_extend(columns.par_iter().enumerate().filter_map(grid));
        }
        Self::likeliest_first(panels)
    }

    fn likeliest_first(mut panels: Vec<Self>) -> Vec<Self> {
        panels.sort_by_key(|panel| (!panel.clock.is_sure(), !panel.is_grid, Reverse(panel.cells)));
        panels
    }
}

/// A few units, such as three stations, make a grid only with a long clock.
fn could_fill_grid(units: usize, clock: &Clock) -> bool {
    let (stamps, rows) = (clock.stamps.count, clock.stamps.rows() as f64);
    let filled_share = rows / (units as f64 * stamps as f64);
    units.max(stamps) >= LEAST_CLUSTERS
        && (FILLED_SHARE..=1.0 / IDENTIFIED_SHARE).contains(&filled_share)
}
