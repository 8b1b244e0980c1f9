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
mod serial;
mod unit;

use depmeter_copula::gather;
use depmeter_measure::{Autocorrelation, Error, Rows, Series};
use depmeter_sample::UnitName;

use arrangement::Arrangement;
pub use clock::TickLength;
use finder::Finder;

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
}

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
    /// The columns of the coordinates.
    pub place: Option<[usize; 2]>,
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
        if self.names_groups(index) && is_named && !series.is_categorical() {
            ordered = ordered.to_categories();
        }
        ordered.with_autocorrelation(self.autocorrelations[index])
    }

    /// The column that names the units, if one does.
    pub fn unit(&self) -> Option<usize> {
        self.groups.first()?.column()
    }

    /// Whether the column with this index names the groups of a partition by itself.
    pub fn names_groups(&self, column: usize) -> bool {
        self.groups.iter().any(|groups| groups.column() == Some(column))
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
                || self.place.is_some_and(|place| place.contains(&column));
            let own = &mut self.autocorrelations[column];
            *own = if defines { Autocorrelation::None } else { Autocorrelation::Clear.max(*own) };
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
            groups: Vec::from_iter(groups),
            ..Self::default()
        }
    }

    fn into_independent(mut self) -> Self {
        self.autocorrelations.fill(Autocorrelation::None);
        Self { structure: Rows::default(), ..self }
    }

    /// With a further partition, which has a code for each row of the table.
    fn crossed(mut self, groups: Groups, codes: &[u32]) -> Self {
        let codes = self.in_order(codes);
        self.structure = self.structure.grouped(codes.clone());
        self.layout = self.layout.grouped(codes);
        self.groups.push(groups);
        self.followed_by_all()
    }

    /// With the coordinates of each row of the table, which these columns hold.
    fn placed(mut self, columns: [usize; 2], coordinates: &[[f64; 2]]) -> Self {
        let coordinates = self.in_order(coordinates);
        self.structure = self.structure.placed(&coordinates);
        self.layout.places.clone_from(&self.structure.places);
        Self { place: Some(columns), ..self }.followed_by_all()
    }

    fn in_order<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.order.as_ref().map_or_else(|| values.to_vec(), |order| gather(values, order))
    }
}
