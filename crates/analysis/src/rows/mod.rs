//! Finding out how the rows of a table relate.
//!
//! Unrelated series look dependent, and so do unrelated numbers for each patient in a table of visits.
//! But most ordinary tables are sorted by something, so the order of a file proves little. Structure
//! therefore comes from the user, or from the columns: a clock, a unit, or copied rows. Only where
//! there is none does the order of the file count, and only for two smooth paths.

mod arrangement;
pub(crate) mod clock;
mod copies;
mod course;
mod evidence;
mod finder;
mod key;
mod unit;

use depmeter_measure::{Autocorrelation, Error, Series, Structure};
use depmeter_sample::UnitName;

use arrangement::Arrangement;
pub use clock::TickLength;
use finder::Finder;

/// What the user says of the rows. Columns are given by their index.
#[derive(Clone, Copy, Debug, Default)]
pub struct Declared {
    /// Each row is a separate observation, whatever the data show.
    pub independent: bool,
    /// The rows are a time series.
    pub ordered: bool,
    /// The clock.
    pub time: Option<usize>,
    /// Rows that share a value of this column belong together.
    pub group: Option<usize>,
}

/// What makes rows belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Groups {
    /// They share the value of this column.
    Column(usize),
    /// They are exact copies of each other.
    Copies,
}

/// What the order of a file shows, where no column says how the rows relate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FileOrder {
    /// The columns that move smoothly from row to row, if there are two. They are tested as series
    /// against each other.
    pub paths: Vec<usize>,
    /// The columns whose neighbouring rows are alike, unless the file is sorted by a column. They may
    /// be noisy series, which only the user can tell.
    pub alike: Vec<usize>,
}

/// How the rows of a table relate.
///
/// ```
/// use depmeter_analysis::{Declared, Rows, Series};
/// use depmeter_measure::{Autocorrelation, Structure};
///
/// let wave = |pace: f64| Vec::from_iter((0..300).map(|row| (pace * f64::from(row)).sin()));
/// let slow = [Series::floats("a", wave(0.1))?, Series::floats("b", wave(0.23))?];
/// let rows = Rows::find(&[Some(&slow[0]), Some(&slow[1])], Declared::default())?;
/// assert_eq!((rows.structure, rows.autocorrelations), (Structure::Ordered, vec![Autocorrelation::Clear; 2]));
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rows {
    /// The rows to use, in the order that the structure refers to, unless that is the table's own.
    pub order: Option<Vec<u32>>,
    /// How the tests take them.
    pub structure: Structure,
    /// Their units and times, even where those change no test.
    pub layout: Structure,
    /// For each column.
    pub autocorrelations: Vec<Autocorrelation>,
    /// The column that is the clock, or the parts of a date from coarse to fine.
    pub clock: Vec<usize>,
    /// The length of one of its ticks.
    pub tick: Option<TickLength>,
    /// What forms the groups.
    pub groups: Option<Groups>,
    /// What the order of the file shows, if nothing else was found.
    pub file_order: FileOrder,
}

/// The columns of a table that could be read.
type Columns<'c> = [Option<&'c Series<'c>>];

fn numbered<'c>(columns: &'c Columns<'c>) -> impl Iterator<Item = (usize, &'c Series<'c>)> + Clone {
    columns.iter().enumerate().filter_map(|(index, series)| Some((index, (*series)?)))
}

/// A clock or a unit has a value in nine rows of ten.
fn is_nearly_full(series: &Series<'_>) -> bool {
    10 * series.count() >= 9 * series.rows()
}

impl Rows {
    /// Looks at all columns that are there, so that no result depends on which a question names.
    ///
    /// # Errors
    ///
    /// If what is declared contradicts itself, names a column that is not there or a clock that is
    /// no number, or leaves only one group.
    pub fn find(columns: &Columns<'_>, declared: Declared) -> Result<Self, Error> {
        let is_declared = declared.ordered || declared.time.is_some() || declared.group.is_some();
        if declared.independent && is_declared {
            return Err(Error::table(
                "rows are either independent, or ordered or grouped; say one of the two",
            ));
        }
        let rows = numbered(columns).next().map_or(0, |(_, series)| series.rows());
        let is_even = numbered(columns).all(|(_, series)| series.rows() == rows);
        if declared.independent || !is_even || rows == 0 && !is_declared {
            return Ok(Self::independent(columns.len()));
        }
        let finder = Finder::new(columns, rows);
        if is_declared { finder.declared(declared) } else { Ok(finder.found()) }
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
        // Without a telling name, the units of a grid may be amounts, such as doses.
        let is_named = UnitName::of(series.name()).is_some_and(|name| !name.may_be_amount());
        if self.groups == Some(Groups::Column(index)) && is_named && !series.is_categorical() {
            ordered = ordered.to_categories();
        }
        ordered.with_autocorrelation(self.autocorrelations[index])
    }

    /// Whether the structure changes the test of any two of the columns with these indices.
    pub fn matters_among(&self, columns: &[usize]) -> bool {
        let mut autocorrelations: Vec<Autocorrelation> =
            columns.iter().map(|&column| self.autocorrelations[column]).collect();
        // Two clocks have the ordinary test.
        autocorrelations.sort_unstable();
        autocorrelations.dedup_by(|a, b| [*a, *b] == [Autocorrelation::Clock; 2]);
        self.structure != Structure::Independent
            && matches!(autocorrelations[..], [.., second, most] if second.matters(most))
    }

    fn changes_a_test(&self) -> bool {
        self.autocorrelations.contains(&Autocorrelation::Clear)
            && self.matters_among(&Vec::from_iter(0..self.autocorrelations.len()))
    }

    fn independent(columns: usize) -> Self {
        Self { autocorrelations: vec![Autocorrelation::None; columns], ..Self::default() }
    }

    fn new(arrangement: Arrangement, autocorrelations: Vec<Autocorrelation>) -> Self {
        let Arrangement { order, structure, clock, groups, tick } = arrangement;
        let layout = structure.clone();
        Self {
            order: Some(order),
            structure,
            layout,
            autocorrelations,
            clock,
            tick,
            groups,
            ..Self::default()
        }
    }

    fn into_independent(mut self) -> Self {
        self.autocorrelations.fill(Autocorrelation::None);
        Self { structure: Structure::Independent, ..self }
    }

    /// Copies share their unit and their time, so the structure allows for them if every column follows it.
    fn with_copies(mut self) -> Self {
        self.autocorrelations.iter_mut().for_each(|autocorrelation| {
            *autocorrelation = Autocorrelation::Clear.max(*autocorrelation)
        });
        self
    }
}
