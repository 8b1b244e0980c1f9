//! The order that some units and a clock put the rows in.

use depmeter_copula::gather;
use depmeter_measure::{Rows, Series, Time};

use super::clock::Clock;
use super::key::{Key, row_hashes};
use super::ticks::{TickLength, Ticks};
use super::{Columns, by_name};

/// What decides between rows of one unit and one time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ties {
    /// Their values, so that shuffling the file changes nothing.
    ByValue,
    /// The file, because the user says that it is in order.
    ByFile,
}

/// The default is empty, and leaves independent rows as they stand.
#[derive(Default)]
pub(super) struct Arrangement {
    pub(super) order: Vec<u32>,
    pub(super) structure: Rows,
    /// The columns of the clock, from coarse to fine.
    pub(super) clock: Vec<usize>,
    pub(super) tick: Option<TickLength>,
}

impl Arrangement {
    /// By unit, and within each by the clock.
    pub(super) fn new(
        columns: &Columns<'_>,
        units: Option<&Key>,
        clock: Option<&Clock>,
        ties: Ties,
    ) -> Self {
        let rows = columns.iter().flatten().next().map_or(0, |series| series.rows());
        let keys: Vec<&Key> = clock.map(|clock| &clock.stamps).into_iter().chain(units).collect();
        let sorted = |start: Vec<u32>| keys.iter().fold(start, |order, key| key.sorted(&order));
        let mut order = sorted((0..rows as u32).collect());
        let is_tie = |a: &u32, b: &u32| {
            keys.iter().all(|key| key.codes[*a as usize] == key.codes[*b as usize])
        };
        let has_ties = order.windows(2).any(|pair| is_tie(&pair[0], &pair[1]));
        if has_ties && ties == Ties::ByValue {
            let hashes = row_hashes(by_name(columns).into_iter().map(|(_, series)| series), rows);
            order
                .chunk_by_mut(is_tie)
                .for_each(|tied| tied.sort_by_key(|&row| hashes[row as usize]));
        }

        let (mut structure, mut tick) = (Rows::default(), None);
        if let Some(units) = units {
            structure = structure.grouped(gather(&units.codes, &order));
        }
        if let Some(clock) = clock.filter(|_| !has_ties || ties == Ties::ByValue) {
            let (stamps, ticks) = (gather(&clock.stamps.codes, &order), Ticks::new(clock, columns));
            let mut time =
                Time::at(gather(&ticks.of_stamps, &stamps)).with_calendar(ticks.calendar);
            time.local_shifts = ticks.local_shifts.map(|shifts| gather(&shifts, &stamps).into());
            (structure, tick) = (structure.timed(time), Some(ticks.length));
        } else if ties == Ties::ByFile {
            structure = structure.timed(Time::default());
        }
        let clock = clock.map(|clock| clock.columns.clone()).unwrap_or_default();
        Self { order, structure, clock, tick }
    }

    /// The distinct rows of each unit as a series in the order of the file, each followed by its copies.
    pub(super) fn of_copied_series(units: Option<&Key>, copies: &Key) -> Self {
        let firsts = Key::of_codes(&gather(&copies.first_rows(), &copies.codes));
        let (mut order, mut structure) =
            (firsts.sorted(&Vec::from_iter(0..copies.rows() as u32)), Rows::default());
        if let Some(units) = units {
            order = units.sorted(&order);
            structure = structure.grouped(gather(&units.codes, &order));
        }
        let structure = structure.timed(Time::at(gather(&firsts.codes, &order)));
        Self { order, structure, clock: Vec::new(), tick: None }
    }

    /// Whether a column never falls from one row of a unit to the next, and sometimes rises.
    pub(super) fn keeps_rising(&self, series: &Series<'_>) -> bool {
        let (units, mut rises) = (self.structure.units(), false);
        for (place, rows) in self.order.windows(2).enumerate() {
            let [earlier, later] = [rows[0], rows[1]].map(|row| series.number(row as usize));
            if let (Some(earlier), Some(later)) = (earlier, later)
                && units.is_none_or(|units| units[place] == units[place + 1])
            {
                if later < earlier {
                    return false;
                }
                rises |= later > earlier;
            }
        }
        rises
    }

    /// Whether a column of a single series counts its ticks, as the day of the year does within one year.
    pub(super) fn counts_ticks(&self, series: &Series<'_>) -> bool {
        if self.structure.units().is_some() {
            return false;
        }
        let tick = |place: usize| self.structure.times().map_or(place as u32, |ticks| ticks[place]);
        let mut origins = self.order.iter().enumerate().map(|(place, &row)| {
            series.number(row as usize).map(|number| number - f64::from(tick(place)))
        });
        let first = origins.next().flatten();
        !series.is_categorical() && first.is_some() && origins.all(|origin| origin == first)
    }
}

/// A column with its rows in this order.
pub(super) fn arranged<'a>(series: &Series<'a>, order: &[u32]) -> Series<'a> {
    match order.len() == series.rows() {
        true if order.is_sorted() => series.clone(),
        true => series.permuted(order),
        false => series.gathered(order),
    }
}
