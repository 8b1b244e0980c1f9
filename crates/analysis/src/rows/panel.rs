//! Units that are followed over a clock.

use std::cmp::Reverse;

use depmeter_inference::LEAST_CLUSTERS;
use depmeter_measure::Series;
use depmeter_names::UnitName;
use rayon::prelude::*;

use super::clock::{Clock, ROWS_A_STAMP};
use super::key::Key;
use super::likeness::centred_ranks;
use super::serial::{autocorrelation, centre};
use super::unit::{self, Unit};
use super::{Columns, each, numbered};

/// A unit is followed over a clock if it has `LEAST_STAMPS` stamps on average. A doubtful clock needs more,
/// since two survival times are no course.
const LEAST_STAMPS: f64 = 1.5;
const LEAST_DOUBTFUL_STAMPS: f64 = 3.0;

/// A unit and a clock name the rows if this share of them have a pair of their own.
const NAMED_SHARE: f64 = 0.95;

/// In a grid, this share of the pairs have a row.
const FILLED_SHARE: f64 = 0.2;

/// Chance would have put at least this many pairs of rows into one cell of a grid, and this many times as
/// many as there are.
const CHANCE_PAIRS: f64 = 8.0;

/// Numbers count within the units if this share of their changes from one row of a unit to the next go one way.
const ONE_WAY: f64 = 0.95;

/// Some units beside a clock.
pub(super) struct Panel<'p> {
    units: &'p Key,
    clock: &'p Clock,
    /// The pairs of a unit and a stamp that occur.
    cells: Key,
}

impl<'p> Panel<'p> {
    /// If the clock tells the rows of each unit apart, and is no duration.
    pub(super) fn new(units: &'p Key, clock: &'p Clock) -> Option<Self> {
        let panel = Self { units, clock, cells: units.crossed(&clock.stamps) };
        let least = if clock.is_sure() { LEAST_STAMPS } else { LEAST_DOUBTFUL_STAMPS };
        let is_followed = ROWS_A_STAMP * panel.cells.count >= units.rows()
            && panel.cells.count as f64 >= least * units.count as f64;
        (is_followed && (clock.is_trusted() || panel.is_grid() || panel.counts_up()))
            .then_some(panel)
    }

    fn names_rows(&self) -> bool {
        self.cells.count as f64 >= NAMED_SHARE * self.units.rows() as f64
    }

    /// Whether each unit has each time once, more often than chance would have it.
    fn is_grid(&self) -> bool {
        let rows = self.units.rows() as f64;
        let all_pairs = rows * (rows - 1.0) / 2.0;
        let by_chance = self.units.equal_pairs() * self.clock.stamps.equal_pairs() / all_pairs;
        could_fill_grid(self.units.count, self.clock)
            && self.names_rows()
            && by_chance >= CHANCE_PAIRS * self.cells.equal_pairs().max(1.0)
    }

    /// Whether in some column the difference between two units has autocorrelation, with this z.
    fn has_two_courses(&self, columns: &Columns<'_>, clear: f64) -> bool {
        let evidence = each(columns, |series| {
            let (mut both, ranks) =
                (vec![[None; 2]; self.clock.stamps.count], centred_ranks(series));
            for row in (0..ranks.len()).filter(|&row| series.has(row)) {
                let (unit, stamp) = (self.units.codes[row], self.clock.stamps.codes[row]);
                both[stamp as usize][usize::from(unit > 0)] = Some(ranks[row]);
            }
            let mut differences = Vec::from_iter(
                both.into_iter().filter_map(|[first, second]| Some(first? - second?)),
            );
            centre(&mut differences);
            autocorrelation(&differences, true)
        });
        evidence.into_iter().flatten().any(|z| z > clear)
    }

    /// Whether the file has the rows of each unit in the order of the clock, or newest first.
    fn counts_up(&self) -> bool {
        let (mut latest, mut rises, mut falls) = (vec![None; self.units.count], 0_u32, 0_u32);
        for (&unit, &stamp) in self.units.codes.iter().zip(&self.clock.stamps.codes) {
            if let Some(before) = latest[unit as usize].replace(stamp) {
                rises += u32::from(stamp > before);
                falls += u32::from(stamp < before);
            }
        }
        f64::from(rises.max(falls)) >= ONE_WAY * f64::from(rises + falls)
    }
}

/// A few units, such as three stations, make a grid only with a long clock.
fn could_fill_grid(units: usize, clock: &Clock) -> bool {
    let (stamps, rows) = (clock.stamps.count, clock.stamps.rows() as f64);
    let filled_share = rows / (units as f64 * stamps as f64);
    units.max(stamps) >= LEAST_CLUSTERS
        && (FILLED_SHARE..=1.0 / NAMED_SHARE).contains(&filled_share)
}

/// The units that name the rows together with a clock whose times repeat. They need no column to be alike in them:
/// they fill a grid, or have a telling name. Two values with no such name are a treatment, unless each takes a
/// course of its own, as two stations do.
pub(super) fn units_of_rows(columns: &Columns<'_>, clocks: &[Clock], clear: f64) -> Option<Unit> {
    let candidates = Vec::from_iter(numbered(columns));
    for clock in clocks.iter().filter(|clock| 3 * clock.stamps.count <= 2 * clock.stamps.rows()) {
        let ranked = |&(column, series): &(usize, &'_ Series<'_>)| {
            if clock.columns.contains(&column) || !unit::could_be_unit(series) {
                return None;
            }
            let (name, count) = (unit::name(series), series.distinct());
            if name.is_none() && !could_fill_grid(count, clock) {
                return None;
            }
            let unit = Unit::new(column, series);
            let panel = Panel::new(&unit.key, clock).filter(Panel::names_rows)?;
            let is_grid = panel.is_grid()
                && (name.is_some() || count > 2 || panel.has_two_courses(columns, clear));
            let is_named = name.is_some() && !clock.is_fine() && unit.has_many_that_repeat(true);
            let is_individual = name.is_some_and(UnitName::is_individual);
            let traits = [is_grid, is_individual, name.is_some(), series.is_categorical()];
            let rank = (traits, panel.cells.count, Reverse((count, series.name().to_owned())));
            (is_grid || is_named).then_some((rank, unit))
        };
        let best = candidates.par_iter().filter_map(ranked).max_by(|(a, _), (b, _)| a.cmp(b));
        if let Some((_, unit)) = best {
            return Some(unit);
        }
    }
    None
}
