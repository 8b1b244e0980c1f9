//! Finding out how the rows of a table relate.
//!
//! Unrelated series look dependent, and so do unrelated numbers for each patient in a table of visits.
//! But most ordinary tables are sorted by something, so the order of a file proves little. Structure
//! therefore comes from the user, or from the columns: a clock, units, a place and copied rows. Only where
//! there is no clock does the order of the file count, and only for two smooth paths.

mod arrangement;
mod candidate;
mod clock;
mod copies;
mod course;
mod declared;
mod evidence;
mod file_order;
mod finder;
mod following;
mod key;
mod known;
mod likeness;
mod panel;
mod place;
mod search;
mod serial;
pub(crate) mod ticks;
mod unit;

use depmeter_inference::LEAST_CLUSTERS;
use depmeter_measure::{Autocorrelation, Error, PARALLEL_ROWS, Rows, Series};
use depmeter_names::{Named, Unusable};
use rayon::prelude::*;

pub use declared::Declared;
use evidence::Threshold;
pub use file_order::FileOrder;
use finder::Finder;
pub use ticks::TickLength;

/// Short columns are looked at on other threads from this many cells. On fewer, handing the work over
/// costs as much as the test of a pair.
const PARALLEL_CELLS: usize = 8 * PARALLEL_ROWS;

/// What makes rows belong together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Groups {
    /// They agree in all of these columns.
    Columns(Vec<usize>),
    /// They are exact copies of each other.
    Copies,
}

impl Groups {
    /// The column that names the groups by itself, if one does.
    pub fn column(&self) -> Option<usize> {
        match self {
            Self::Columns(columns) if columns.len() == 1 => Some(columns[0]),
            _ => None,
        }
    }
}

/// How the rows of a table relate.
///
/// ```
/// use depmeter_analysis::{Declared, FoundRows, Series};
/// use depmeter_measure::{Autocorrelation, Rows};
///
/// let wave = |pace: f64| Vec::from_iter((0..300).map(|row| (pace * f64::from(row)).sin()));
/// let slow = [Series::floats("a", wave(0.1))?, Series::floats("b", wave(0.23))?];
/// let rows = FoundRows::find(&[Some(&slow[0]), Some(&slow[1])], &Declared::default())?;
/// assert_eq!((rows.structure, rows.autocorrelations), (Rows::ordered(), vec![Autocorrelation::Clear; 2]));
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FoundRows {
    /// The rows to use, in the order that the structure refers to, unless that is the table's own.
    pub order: Option<Vec<u32>>,
    /// How the tests take them.
    pub structure: Rows,
    /// Their units and times, even where those change no test.
    pub layout: Rows,
    /// For each column.
    pub autocorrelations: Vec<Autocorrelation>,
    /// The column that is the clock, or the parts of a date from coarse to fine.
    pub clock: Vec<usize>,
    /// The length of one of its ticks.
    pub tick: Option<TickLength>,
    /// What forms each partition into groups.
    pub groups: Vec<Groups>,
    /// For each, the columns that name its groups by themselves, as both `country` and `iso3` do.
    pub labels: Vec<Vec<usize>>,
    /// The columns of the coordinates.
    pub place: Option<[usize; 2]>,
    /// The columns that name regions of that map.
    pub regions: Vec<usize>,
    /// The number of distinct rows, if the rest are their copies.
    pub distinct_rows: Option<usize>,
    /// Whether each group of the first partition is a series of its own. The customers of a shop, with an order or
    /// two each, are not.
    pub is_panel: bool,
    /// Whether one time leads to the next: the clock is declared or evenly stepped, or a column follows it. Orders
    /// with a date are no series by that alone.
    pub is_series: bool,
    /// What the order of the file shows, if there is no clock.
    pub file_order: FileOrder,
}

/// The columns of a table that could be read.
type Columns<'c> = [Option<&'c Series<'c>>];

fn numbered<'c>(columns: &Columns<'c>) -> impl Iterator<Item = (usize, &'c Series<'c>)> + Clone {
    columns.iter().enumerate().filter_map(|(index, series)| Some((index, (*series)?)))
}

/// Where two columns are equally likely, this order decides, so that their order in the table does not.
fn by_name<'c>(columns: &Columns<'c>) -> Vec<(usize, &'c Series<'c>)> {
    let mut all = Vec::from_iter(numbered(columns));
    all.sort_by_key(|(_, series)| series.name());
    all
}

/// Looks at each column that was read, varies and does not name the rows.
fn each<T: Send>(columns: &Columns<'_>, look: impl Fn(&Series<'_>) -> T + Sync) -> Vec<Option<T>> {
    let of_column = |series: &Option<&Series<'_>>| {
        series.filter(|series| matches!(series.unusable(), None | Some(Unusable::Index))).map(&look)
    };
    let rows = numbered(columns).next().map_or(0, |(_, series)| series.rows());
    if rows < PARALLEL_ROWS && rows * columns.len() < PARALLEL_CELLS {
        return columns.iter().map(of_column).collect();
    }
    columns.par_iter().map(of_column).collect()
}

/// A clock or a unit has a value in nine rows of ten.
fn is_nearly_full(series: &Series<'_>) -> bool {
    10 * series.count() >= 9 * series.rows()
}

impl FoundRows {
    /// Looks at all columns that are there, so that no result depends on which a question names.
    ///
    /// # Errors
    ///
    /// If what is declared contradicts itself, names a column that is not there or a clock that is
    /// no number, or leaves only one group.
    pub fn find(columns: &Columns<'_>, declared: &Declared) -> Result<Self, Error> {
        let is_declared = declared.relates_rows();
        if declared.independent && is_declared {
            return Err(Error::table(
                "rows are either independent, or ordered, grouped or placed; say one of the two",
            ));
        }
        let rows = numbered(columns).next().map_or(0, |(_, series)| series.rows());
        let is_even = numbered(columns).all(|(_, series)| series.rows() == rows);
        if declared.independent || !is_even || rows == 0 && !is_declared {
            return Ok(Self::independent(columns.len()));
        }
        let finder = Finder { columns, rows, declared, clear: Threshold::among(columns.len()) };
        declared.without_unplaced_rows(finder.judge(finder.structure()?), columns)
    }

    /// The column that had this index, in the [`order`](Self::order) and with its autocorrelation. Numbers that
    /// name the units become categories.
    ///
    /// # Panics
    ///
    /// If it was not among the columns, or is shorter than they were.
    pub fn arranged<'a>(&self, series: &Series<'a>, index: usize) -> Series<'a> {
        let mut ordered = match &self.order {
            Some(order) => arrangement::arranged(series, order),
            None => series.clone(),
        };
        if self.names_groups(index) && !series.is_categorical() {
            // Without a telling name, a few numbers may be amounts, such as doses.
            if unit::name(series).is_some() || series.distinct() >= LEAST_CLUSTERS {
                ordered = ordered.to_categories();
            }
        }
        ordered.with_autocorrelation(self.autocorrelations[index])
    }

    /// The column that names the units, if one does.
    pub fn unit(&self) -> Option<usize> {
        self.groups.first()?.column()
    }

    /// Whether the column with this index names the groups of a partition by itself.
    pub fn names_groups(&self, column: usize) -> bool {
        self.labels.iter().any(|labels| labels.contains(&column))
    }

    /// That of the rows that `keep` marks in the [`order`](Self::order).
    #[must_use]
    pub fn filtered(&self, keep: &[bool]) -> Self {
        let kept = (0..keep.len() as u32).filter(|&place| keep[place as usize]);
        let order =
            kept.map(|place| self.order.as_ref().map_or(place, |order| order[place as usize]));
        Self {
            order: Some(order.collect()),
            structure: self.structure.filtered(keep),
            layout: self.layout.filtered(keep),
            ..self.clone()
        }
    }

    /// The same, where every column is taken to follow the structure, except those that define it. The test then
    /// finds for itself how far each does.
    #[must_use]
    pub fn followed_by_all(mut self) -> Self {
        for column in 0..self.autocorrelations.len() {
            let defines = self.names_groups(column)
                || self.place.is_some_and(|place| place.contains(&column))
                || self.regions.contains(&column);
            let own = &mut self.autocorrelations[column];
            if !defines {
                *own = Autocorrelation::Clear.max(*own);
            }
        }
        self
    }

    /// Whether the structure changes the test of any two of the columns with these indices.
    pub fn matters_among(&self, columns: &[usize]) -> bool {
        let mut autocorrelations: Vec<Autocorrelation> =
            columns.iter().map(|&column| self.autocorrelations[column]).collect();
        // Two clocks have the ordinary test.
        autocorrelations.sort_unstable();
        autocorrelations.dedup_by(|a, b| [*a, *b] == [Autocorrelation::Clock; 2]);
        !self.structure.are_independent()
            && matches!(autocorrelations[..], [.., second, most] if second.matters(most))
    }

    fn changes_a_test(&self) -> bool {
        self.autocorrelations.contains(&Autocorrelation::Clear)
            && self.matters_among(&Vec::from_iter(0..self.autocorrelations.len()))
    }

    fn independent(columns: usize) -> Self {
        Self { autocorrelations: vec![Autocorrelation::None; columns], ..Self::default() }
    }

    fn into_independent(mut self) -> Self {
        self.autocorrelations.fill(Autocorrelation::None);
        Self { structure: Rows::default(), ..self }
    }
}
