//! Reads a table as people save it, into named, typed columns.
//!
//! It takes delimited text, JSON lines, workbooks, Parquet and Feather, each optionally
//! compressed, and tells them apart by their content. From the head of a file it learns the
//! separator, the header and what each column holds. It then reads the wanted columns in parallel
//! batches, and leaves out titles, comments, totals and codes for gaps.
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

// Some helpers serve only one of the optional formats.
#![cfg_attr(not(all(feature = "arrow", feature = "excel")), allow(dead_code, unused_imports))]

#[cfg_attr(not(feature = "arrow"), path = "absent/arrow.rs")]
mod arrow;
mod error;
mod folder;
mod foreign;
mod layout;
mod limits;
mod members;
mod names;
mod note;
mod periods;
mod reader;
mod sampling;
mod source;
mod text;
mod typing;
mod wanted;
#[cfg_attr(not(feature = "excel"), path = "absent/workbook.rs")]
mod workbook;
mod zones;

use depmeter_names::name_words;
pub use depmeter_sample::{Series, Values};
pub use error::Error;
pub use names::Names;
pub use note::Note;
pub use reader::Reader;
pub use sampling::Sampling;
pub use text::stream::{Kind, Stream};
pub use typing::number::Decimal;
pub use typing::time::DateOrder;

// For the other crates of depmeter.
#[cfg(feature = "arrow")]
pub use arrow::arrow_texts;
pub use periods::Frequency;
pub use typing::written::as_categories;
pub use zones::in_named_zone;
#[doc(hidden)]
pub use {names::listed, names::listed_up_to, text::legibility::Legibility};

/// Columns of one length.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    /// The columns. Those of a file have distinct names.
    pub columns: Vec<Column<'a>>,
    /// The number of rows.
    pub rows: usize,
    /// How the file was read, in words.
    pub form: String,
    /// The legacy encoding that its text was taken to have, which may be the wrong one.
    pub guessed_encoding: Option<&'static str>,
}

/// One column of a table.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    /// Its header, or `column1`, `column2` and so on where there is none. A repeated name gets a
    /// number, as in `mass (2)`.
    pub name: String,
    /// Its values, or why they cannot be read.
    pub series: Result<Series<'a>, Error>,
    /// The guesses that went into them.
    pub notes: Vec<Note>,
    /// If it has [stray cells](Error::Stray) but few values, as `0`, `1` and `2+` are: those as
    /// categories.
    pub as_categories: Option<Series<'a>>,
}

impl<'a> Table<'a> {
    /// A table of columns that come from elsewhere.
    pub fn new(columns: Vec<Column<'a>>, form: &str) -> Self {
        let rows = columns.iter().flat_map(|column| &column.series).next().map_or(0, Series::rows);
        Self { columns, rows, form: form.to_owned(), guessed_encoding: None }
    }

    /// Its size and its form, in words.
    pub fn summary(&self) -> String {
        format!("Read {} rows and {} columns ({})", self.rows, self.columns.len(), self.form)
    }

    /// The names of the columns, in which to look some up.
    pub fn names(&self) -> Names<'_> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }
}

impl Column<'_> {
    /// A column that cannot be read.
    pub fn failed(name: &str, error: Error) -> Self {
        Self { name: name.to_owned(), series: Err(error), notes: Vec::new(), as_categories: None }
    }

    fn unread(name: &str) -> Self {
        Self::failed(name, Error::Unread { column: name.to_owned() })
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
        let name = series.name().to_owned();
        Self { name, series: Ok(series), notes: Vec::new(), as_categories: None }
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
