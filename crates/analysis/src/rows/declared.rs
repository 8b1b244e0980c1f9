//! What the user says of the rows.

use depmeter_measure::{Error, Series};

use super::clock::Clock;
use super::place::Place;
use super::unit::Unit;
use super::{Columns, FoundRows};

/// What the user says of the rows. Columns are given by their index.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Each row is a separate observation, whatever the data show.
    pub independent: bool,
    /// The rows are a time series.
    pub ordered: bool,
    /// The clock.
    pub time: Option<usize>,
    /// Rows that agree in all columns of one of these lists belong together. The lists may cross, and the first
    /// gives the units of a panel.
    pub groups: Vec<Vec<usize>>,
    /// The latitude and the longitude.
    pub place: Option<[usize; 2]>,
}

impl Declared {
    /// Whether it says that the rows are related in some way.
    pub fn relates_rows(&self) -> bool {
        self.ordered || self.time.is_some() || !self.groups.is_empty() || self.place.is_some()
    }

    /// The declared clock, or else all that may be one. A column of the groups is none.
    pub(super) fn clocks(&self, columns: &Columns<'_>) -> Result<Vec<Clock>, Error> {
        let Some(index) = self.time else {
            let (mut clocks, of_groups) = (Clock::candidates(columns), self.groups.concat());
            clocks.retain(|clock| !clock.columns.iter().any(|column| of_groups.contains(column)));
            return Ok(clocks);
        };
        let series = named(columns, index)?;
        if series.is_categorical() || series.count() == 0 {
            let name = series.name();
            return Err(Error::table(format!("the clock `{name}` must hold times or numbers")));
        }
        Ok(vec![Clock::declared(index, series, columns)])
    }

    pub(super) fn units(&self, columns: &Columns<'_>) -> Result<Vec<Unit>, Error> {
        let mut all = Vec::new();
        for indices in &self.groups {
            let mut varies = false;
            for &index in indices {
                varies |= named(columns, index)?.distinct() > 1;
            }
            all.push(
                Unit::of_all(indices, columns)
                    .ok_or_else(|| Error::table("a group needs a column"))?,
            );
            if !varies {
                return Err(Error::Constant {
                    column: named(columns, indices[0])?.name().to_owned(),
                });
            }
        }
        Ok(all)
    }

    pub(super) fn place(&self, columns: &Columns<'_>) -> Result<Option<Place>, Error> {
        let Some(both) = self.place else { return Ok(None) };
        Place::new(both, [named(columns, both[0])?, named(columns, both[1])?]).map(Some)
    }

    /// Leaves out the rows that lack a declared group or place.
    pub(super) fn without_unplaced_rows(
        &self,
        mut found: FoundRows,
        columns: &Columns<'_>,
    ) -> Result<FoundRows, Error> {
        for &column in self.groups.iter().flatten().chain(self.place.iter().flatten()) {
            let series = found.arranged(named(columns, column)?, column);
            if series.has_gaps() {
                found =
                    found.filtered(&Vec::from_iter((0..series.rows()).map(|row| series.has(row))));
            }
            if found.order.as_ref().is_some_and(Vec::is_empty) {
                return Err(Error::table("no row has all of its groups and its place"));
            }
        }
        Ok(found)
    }
}

fn named<'c>(columns: &Columns<'c>, index: usize) -> Result<&'c Series<'c>, Error> {
    let series = columns.get(index).copied().flatten();
    series.ok_or(Error::NoSuchColumn { index, columns: columns.len() })
}
