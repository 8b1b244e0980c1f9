//! Reads a table as people save it, into named, typed columns.
//!
//! It takes delimited text in any common encoding, Excel workbooks and Parquet, each optionally
//! gzipped, and tells them apart by their content. It skips title rows and blank rows, finds the
//! separator, the header and the decimal mark, and knows the usual spellings of a missing value.
//!
//! ```
//! use depmeter_table::{Reader, Values};
//!
//! let file = "Field notes;;\n\nsite;depth;day\nnorth;1,5;24.12.2020\nsouth;-2;25.12.2020\n";
//! let table = Reader::default().read(file.as_bytes())?;
//! assert_eq!(table.columns[1].name, "depth");
//! assert_eq!(table.columns[1].values(), Ok(Values::Floats(vec![1.5, -2.0])));
//! assert_eq!(table.form, "semicolon-separated, 1 title row skipped, decimal commas");
//! # Ok::<(), depmeter_table::Error>(())
//! ```
//!
//! It does not guess where a wrong guess would change a result. A column with a stray word among
//! its numbers, or with dates that read two ways, holds an [`Error`] that names the cell. The other
//! columns stay usable.

mod cells;
mod delimited;
mod error;
mod labels;
mod layout;
mod missing;
mod names;
mod number;
mod parquet;
mod reader;
mod stream;
mod time;
mod workbook;

pub use depmeter_sample::{Series, Values};
pub use error::Error;
pub use names::{Names, listed};
pub use number::Decimal;
pub use reader::Reader;
pub use stream::{Kind, Stream};
pub use time::DateOrder;

/// Columns of one length.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    /// The columns. Those of a file have distinct names.
    pub columns: Vec<Column<'a>>,
    /// The number of rows.
    pub rows: usize,
    /// How the file was read, in words.
    pub form: String,
}

/// One column of a table.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    /// Its header, or `column1`, `column2` and so on where there is none. A repeated name gets a
    /// number, as in `mass (2)`.
    pub name: String,
    /// Its values, or why they cannot be read.
    pub series: Result<Series<'a>, Error>,
}

impl<'a> Table<'a> {
    /// A table of columns that come from elsewhere.
    pub fn new(columns: Vec<Column<'a>>, form: &str) -> Self {
        let rows = columns.iter().flat_map(|column| &column.series).next().map_or(0, Series::rows);
        Self { columns, rows, form: form.to_owned() }
    }

    /// The names of the columns, in which to look some up.
    pub fn names(&self) -> Names<'_> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }
}

impl Column<'_> {
    fn new(name: String, values: Result<Values, Error>) -> Self {
        let series = values.and_then(|values| Series::new(&name, values).or(Err(Error::Empty)));
        Self { name, series }
    }

    /// A copy of the values.
    ///
    /// # Errors
    ///
    /// If they cannot be read.
    pub fn values(&self) -> Result<Values, Error> {
        self.series.as_ref().map(Series::values).map_err(Error::clone)
    }
}

impl<'a> From<Series<'a>> for Column<'a> {
    fn from(series: Series<'a>) -> Self {
        Self { name: series.name().to_owned(), series: Ok(series) }
    }
}

/// Whole numbers as they are if they fit 64 bits. Unsigned ones that pass 2⁶³ are all lowered by
/// 2⁶³, and any others become floats.
fn whole_numbers(numbers: impl Iterator<Item = Option<i128>> + Clone) -> Values {
    let lowered = |shift: i128| {
        let fit = |number: Option<i128>| {
            number.map(|number| i64::try_from(number.saturating_sub(shift))).transpose()
        };
        numbers.clone().map(fit).collect::<Result<Vec<_>, _>>()
    };
    match lowered(0).or_else(|_| lowered(1 << 63)) {
        Ok(integers) => Values::Integers(integers),
        Err(_) => Values::Floats(
            numbers.map(|number| number.map_or(f64::NAN, |number| number as f64)).collect(),
        ),
    }
}

/// Gives every column a name of its own.
fn distinct_names<'n>(names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let mut uses = std::collections::HashMap::<String, usize>::new();
    let distinct = names.zip(1..).map(|(name, position)| {
        let words: Vec<&str> = name.split_whitespace().collect();
        let mut name = if words.is_empty() { format!("column{position}") } else { words.join(" ") };
        while let Some(count) = uses.get_mut(&name) {
            *count += 1;
            name = format!("{name} ({count})");
        }
        uses.insert(name.clone(), 1);
        name
    });
    distinct.collect()
}
