//! The settings, and the choice of format.

use std::io::Read;

use crate::cells::{Cells, Typing};
use crate::missing::Missing;
use crate::{Column, DateOrder, Decimal, Error, Table, delimited, parquet, workbook};

/// The most bytes in a file, once unpacked.
const MAX_BYTES: u64 = 4_000_000_000;

/// The most rows times columns. Reading this many takes about 10 GB.
pub(crate) const MAX_CELLS: u64 = 300_000_000;

/// The most columns.
const MAX_COLUMNS: u64 = 200_000;

/// Reads tables. The default finds out everything that a file shows; the settings are for the rest.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub(crate) missing: Missing,
    pub(crate) categorical: Vec<String>,
    pub(crate) header: Option<bool>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) sheet: Option<String>,
}

impl Reader {
    /// Adds a spelling of a missing value. A number, such as `-200`, also matches `-200.0`.
    #[must_use]
    pub fn missing(mut self, token: &str) -> Self {
        self.missing.add(token);
        self
    }

    /// Reads the named column as categories, whatever it holds.
    #[must_use]
    pub fn categorical(mut self, column: &str) -> Self {
        self.categorical.push(column.to_owned());
        self
    }

    /// Says whether the first row holds the names. `None` finds out.
    #[must_use]
    pub fn header(self, header: Option<bool>) -> Self {
        Self { header, ..self }
    }

    /// Sets the decimal mark. `None` finds out.
    #[must_use]
    pub fn decimal(self, decimal: Option<Decimal>) -> Self {
        Self { decimal, ..self }
    }

    /// Says how to read 01/02/2024. `None` finds out.
    #[must_use]
    pub fn date_order(self, date_order: Option<DateOrder>) -> Self {
        Self { date_order, ..self }
    }

    /// Names the sheet of a workbook. `None` takes the visible sheet with the most cells.
    #[must_use]
    pub fn sheet(self, sheet: Option<String>) -> Self {
        Self { sheet, ..self }
    }

    /// Reads one column of text that comes from elsewhere. An error's line is its row, from 1.
    pub fn column<'t>(&self, name: &str, texts: impl Iterator<Item = &'t str>) -> Column<'static> {
        let mut cells = Cells::default();
        texts.for_each(|text| cells.push(text.trim()));
        let lines: Vec<u64> = (1..=cells.iter().count() as u64).collect();
        let typing = Typing { reader: self, lines: &lines, usual: None, separator: b',' };
        Column::new(name.to_owned(), typing.values(name, &cells, cells.evident_decimal()))
    }

    /// Refuses an input by its length, before it is read.
    ///
    /// # Errors
    ///
    /// If [`read`](Self::read) would refuse so many bytes.
    pub fn check_length(bytes: u64) -> Result<(), Error> {
        Error::check_limit("bytes", MAX_BYTES, bytes)
    }

    /// Reads a whole table.
    ///
    /// # Errors
    ///
    /// If the input is damaged, has no rows or rows of unequal length, or is past a limit: 4 GB
    /// unpacked, 300 million cells or 200,000 columns.
    pub fn read(&self, input: impl Read) -> Result<Table<'static>, Error> {
        let mut bytes = read_all(input, "input")?;
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = read_all(flate2::read::MultiGzDecoder::new(bytes.as_slice()), "gzip file")?;
        }
        match bytes.as_slice() {
            [b'P', b'A', b'R', b'1', first, ..]
                if first.is_ascii_control() && !first.is_ascii_whitespace() =>
            {
                parquet::read(self, bytes)
            }
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::read(self, &bytes),
            _ => delimited::read(self, bytes),
        }
    }
}

fn read_all(input: impl Read, kind: &'static str) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::unreadable(kind))?;
    Reader::check_length(bytes.len() as u64)?;
    Ok(bytes)
}

pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), Error> {
    Error::check_limit("columns", MAX_COLUMNS, columns as u64)?;
    Error::check_limit("cells", MAX_CELLS, (rows as u64).saturating_mul(columns as u64))
}
