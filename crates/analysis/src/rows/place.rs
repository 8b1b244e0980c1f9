//! The columns that say where each row lies.

use depmeter_measure::{Error, Series};
use depmeter_names::{Axis, CoordinateName};

use super::key::Key;
use super::{Columns, by_name, is_nearly_full};

/// The finest cells of a map have about this many rows.
const CELL_ROWS: usize = 4;

pub(super) struct Place {
    /// The latitude and the longitude.
    pub(super) columns: [usize; 2],
    /// Those of each row. A gap has the median.
    pub(super) coordinates: Vec<[f64; 2]>,
    /// The distinct ones.
    pub(super) points: Key,
    /// The map in cells, from coarse to fine.
    pub(super) cells: Vec<Key>,
    /// The columns that name regions of the map, whose rows are alike only by lying near each other.
    pub(super) regions: Vec<usize>,
}

/// Whether it holds degrees under the name of a coordinate.
pub(super) fn is_coordinate(series: &Series<'_>) -> bool {
    let Some(name) = CoordinateName::of(series.name()) else { return false };
    let most = if name.axis == Axis::Latitude { 90.0 } else { 360.0 };
    is_number(series)
        && is_nearly_full(series)
        && series.numbers().all(|degrees| degrees.abs() <= most)
}

fn is_number(series: &Series<'_>) -> bool {
    !series.is_categorical() && series.labels().is_empty() && !series.is_time()
}

impl Place {
    /// # Errors
    ///
    /// Unless both columns hold finite numbers.
    pub(super) fn new(columns: [usize; 2], both: [&Series<'_>; 2]) -> Result<Self, Error> {
        let mut filled = Vec::new();
        for series in both {
            if !is_number(series) || series.column().scaled().is_err() {
                let name = series.name();
                return Err(Error::table(format!(
                    "the coordinate `{name}` must hold finite numbers"
                )));
            }
            filled.push(series.with_gaps_as_values()?.swap_remove(0));
        }
        let rows = both[0].rows();
        let point = |row: usize| [0, 1].map(|axis| filled[axis].number(row).unwrap_or_default());
        let [north, east] = [0, 1].map(|axis| Key::new(&filled[axis]));
        let sides = std::iter::successors(Some(2), |side| Some(side * 2));
        let sides = sides.take_while(|side| side * side * CELL_ROWS <= rows);
        let cells = sides.map(|side| north.merged(rows / side).crossed(&east.merged(rows / side)));
        Ok(Self {
            columns,
            coordinates: (0..rows).map(point).collect(),
            points: north.crossed(&east),
            cells: cells.collect(),
            regions: Vec::new(),
        })
    }

    /// That of a latitude and a longitude whose names agree otherwise, as `pickup_lat` and `pickup_lon` do.
    pub(super) fn named(columns: &Columns<'_>) -> Option<Self> {
        let mut coordinates = Vec::new();
        for (column, series) in
            by_name(columns).into_iter().filter(|(_, series)| is_coordinate(series))
        {
            coordinates.push((CoordinateName::of(series.name())?, column, series));
        }
        for (name, column, latitude) in
            coordinates.iter().filter(|(name, ..)| name.axis == Axis::Latitude)
        {
            let partner = CoordinateName { axis: Axis::Longitude, ..name.clone() };
            if let Some((_, other, longitude)) =
                coordinates.iter().find(|(name, ..)| *name == partner)
            {
                return Self::new([*column, *other], [latitude, longitude]).ok();
            }
        }
        None
    }
}
