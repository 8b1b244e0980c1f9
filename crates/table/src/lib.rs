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
//! assert_eq!(table.columns[1].values, Ok(Values::Floats(vec![1.5, -2.0])));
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
mod number;
mod parquet;
mod reader;
mod stream;
mod time;
mod workbook;

pub use error::Error;
pub use number::Decimal;
pub use reader::Reader;
pub use stream::{Kind, Stream};
pub use time::DateOrder;

/// Columns of one length.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The columns, with distinct names.
    pub columns: Vec<Column>,
    /// The number of rows, at least 1.
    pub rows: usize,
    /// How the file was read, in words.
    pub form: String,
}

/// One column of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// Its header, or `column1`, `column2` and so on where there is none. A repeated name gets a
    /// number, as in `mass (2)`.
    pub name: String,
    /// Its values, or why they cannot be read.
    pub values: Result<Values, Error>,
}

/// The values of a column. `None` or NaN is a missing value.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers.
    Floats(Vec<f64>),
    /// Whole numbers, with all their 64 bits. Unsigned ones that pass 2⁶³ are all lowered by 2⁶³.
    Integers(Vec<Option<i64>>),
    /// Dates and times, as ticks of one size since 1970 or since midnight.
    Times(Vec<Option<i64>>),
    /// Text.
    Categories {
        /// Each row's index into `labels`.
        codes: Vec<Option<u32>>,
        /// The distinct texts, sorted.
        labels: Vec<String>,
    },
}

impl Values {
    /// Whole numbers as they are if they fit 64 bits, and otherwise as floats.
    fn whole_numbers(numbers: impl Iterator<Item = Option<i128>> + Clone) -> Self {
        let lowered = |shift: i128| {
            let fit = |number: Option<i128>| {
                number.map(|number| i64::try_from(number.saturating_sub(shift))).transpose()
            };
            numbers.clone().map(fit).collect::<Result<Vec<_>, _>>()
        };
        match lowered(0).or_else(|_| lowered(1 << 63)) {
            Ok(integers) => Self::Integers(integers),
            Err(_) => Self::Floats(
                numbers.map(|number| number.map_or(f64::NAN, |number| number as f64)).collect(),
            ),
        }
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
