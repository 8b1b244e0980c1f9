//! The settings, and the choice of format.

use std::io::Read;
use std::path::Path;

use depmeter_names::names_an_identifier;
use rayon::prelude::*;

use crate::layout::lines::Lines;
use crate::limits::MAX_BYTES;
use crate::source::{Format, Packed, Stored, sniff};
use crate::text::delimited;
use crate::text::json;
use crate::typing::Typing;
use crate::typing::cells::{Cells, Quick};
use crate::typing::gaps;
use crate::typing::labels;
use crate::typing::missing::Missing;
use crate::typing::numbered_dates;
use crate::typing::written::as_categories;
use crate::{
    Column, DateOrder, Decimal, Error, Note, Sampling, Table, arrow, folder, wanted, workbook,
};

/// Reads tables. The default finds out everything that a file shows; the settings are for the rest.
///
/// A setting that takes columns takes a comma-separated list, as [`Names`](crate::Names) does.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub(crate) missing: Missing,
    pub(crate) categorical: Vec<String>,
    pub(crate) numeric: Vec<String>,
    /// Columns, each with its categories from the lowest to the highest.
    pub(crate) orders: Vec<(String, Vec<String>)>,
    pub(crate) only: Vec<String>,
    pub(crate) excluded: Vec<String>,
    pub(crate) header: Option<bool>,
    pub(crate) skip: usize,
    pub(crate) separator: Option<u8>,
    pub(crate) encoding: Option<String>,
    pub(crate) keeps_totals: bool,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) sheet: Option<String>,
    pub(crate) sampling: Option<Sampling>,
}

impl Reader {
    /// Adds a spelling of a missing value. A number, such as `-200`, also matches `-200.0`.
    #[must_use]
    pub fn missing(mut self, token: &str) -> Self {
        self.missing.add(token);
        self
    }

    /// Names a word or a number that is never missing.
    #[must_use]
    pub fn keep(mut self, token: &str) -> Self {
        self.missing.keep(token);
        self
    }

    /// Reads these columns as categories, whatever they hold.
    #[must_use]
    pub fn categorical(mut self, columns: &str) -> Self {
        self.categorical.push(columns.to_owned());
        self
    }

    /// Reads a column as categories in this order, from the lowest to the highest.
    ///
    /// ```
    /// let reader = depmeter_table::Reader::default().order("size", &["small", "large"]);
    /// let table = reader.read("size,n\nlarge,7\nsmall,2\n".as_bytes())?;
    /// assert_eq!(table.columns[0].series.clone()?.to_floats(), [1.0, 0.0]);
    /// # Ok::<(), depmeter_table::Error>(())
    /// ```
    #[must_use]
    pub fn order(mut self, column: &str, categories: &[impl AsRef<str>]) -> Self {
        let categories = categories.iter().map(|label| label.as_ref().trim().to_owned());
        self.orders.push((column.to_owned(), categories.collect()));
        self
    }

    /// The lists of columns that are categories, with or without an order.
    pub(crate) fn categories_named(&self) -> Vec<String> {
        self.categorical
            .iter()
            .chain(self.orders.iter().map(|(column, _)| column))
            .cloned()
            .collect()
    }

    /// Checks that the columns which the settings give a kind or an order are in a table.
    ///
    /// # Errors
    ///
    /// If one is not, or is named twice, or has a category that its order lacks.
    pub fn check_named(&self, table: &Table<'_>) -> Result<(), depmeter_sample::Error> {
        for place in
            table.names().positions(&[self.categories_named(), self.numeric.clone()].concat())?
        {
            if let Err(error @ Error::NotInOrder { .. }) = &table.columns[place].series {
                return Err(error.clone().into());
            }
        }
        Ok(())
    }

    /// Reads these columns as numbers, even where they look like codes.
    #[must_use]
    pub fn numeric(mut self, columns: &str) -> Self {
        self.numeric.push(columns.to_owned());
        self
    }

    /// Asks for these columns. Others may then be left [unread](Error::Unread), unless they seem to
    /// be a clock or a unit.
    #[must_use]
    pub fn only(mut self, columns: &str) -> Self {
        self.only.push(columns.to_owned());
        self
    }

    /// Lets these columns be left unread likewise.
    #[must_use]
    pub fn exclude(mut self, columns: &str) -> Self {
        self.excluded.push(columns.to_owned());
        self
    }

    /// Says whether the first row holds the names. `None` finds out.
    #[must_use]
    pub fn header(self, header: Option<bool>) -> Self {
        Self { header, ..self }
    }

    /// Skips this number of lines at the top.
    #[must_use]
    pub fn skip(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    /// Sets the separator. `None` finds out.
    ///
    /// # Errors
    ///
    /// Unless it is one ASCII character other than a quotation mark, or `tab` or `\t`.
    pub fn separator(self, separator: Option<&str>) -> Result<Self, Error> {
        let separator = match separator.map(str::as_bytes) {
            None => None,
            Some(b"tab" | b"\\t") => Some(b'\t'),
            Some(&[byte]) if !b"\0\"\r\n".contains(&byte) => Some(byte),
            Some(_) => {
                return Err(Error::unreadable("separator")(
                    "it must be one plain character, or `tab`",
                ));
            }
        };
        Ok(Self { separator, ..self })
    }

    /// Names the encoding of text, such as `windows-1250`. `None` finds out.
    #[must_use]
    pub fn encoding(self, encoding: Option<String>) -> Self {
        Self { encoding, ..self }
    }

    /// Says whether rows of totals and means are kept as data.
    #[must_use]
    pub fn keep_totals(self, keeps_totals: bool) -> Self {
        Self { keeps_totals, ..self }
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

    /// Names the sheet of a workbook, or the file in a zip archive. `None` takes the visible sheet
    /// with the most cells.
    #[must_use]
    pub fn sheet(self, sheet: Option<String>) -> Self {
        Self { sheet, ..self }
    }

    /// Reads one column of text from a typed source, in which only empty text is a gap among words.
    /// An error's line is its row, from 1.
    pub fn column<'t>(&self, name: &str, texts: impl Iterator<Item = &'t str>) -> Column<'static> {
        let mut cells = Cells::new(Quick::Nothing);
        texts.for_each(|text| cells.push(text.trim()));
        self.typed_text(name, cells)
    }

    pub(crate) fn typed_text(&self, name: &str, cells: Cells) -> Column<'static> {
        if cells.rows == 0 {
            return Column::failed(name, Error::Empty);
        }
        Typing::of_typed(self, &[name.to_owned()]).draft(name, cells).finish(&[], &Lines::default())
    }

    /// Applies the settings that concern values to a table that comes from elsewhere. If it is a
    /// frame, and not bare arrays, its codes for gaps and its numbered dates and categories are found too, as
    /// in a file.
    pub fn interpret(&self, table: &mut Table<'_>, is_frame: bool) {
        let names: Vec<String> = table.columns.iter().map(|column| column.name.clone()).collect();
        let (categorical, numeric) =
            (wanted::named(&names, &self.categories_named()), wanted::named(&names, &self.numeric));
        table.columns.par_iter_mut().for_each(|column| gaps::mark(self, column, is_frame));
        for (index, column) in table.columns.iter_mut().enumerate() {
            let Ok(series) = &mut column.series else { continue };
            let is_guessed = is_frame && !numeric.contains(&index) && !categorical.contains(&index);
            if is_guessed && let Some(dates) = numbered_dates::read(series) {
                column.notes.push(Note::Dates);
                *series = dates;
            }
            let are_codes = is_guessed
                && names_an_identifier(&column.name)
                && series.has_repeated_whole_numbers();
            if (are_codes || categorical.contains(&index)) && !series.is_categorical() {
                if !categorical.contains(&index) {
                    column.notes.push(Note::Codes);
                }
                *series = as_categories(series);
            }
        }
        for (name, order) in &self.orders {
            for index in wanted::named(&names, std::slice::from_ref(name)) {
                let column = &mut table.columns[index];
                let Ok(series) = &column.series else { continue };
                let not_in_order = |label| Error::NotInOrder { column: column.name.clone(), label };
                column.series =
                    labels::ordered(&as_categories(series), order).map_err(not_in_order);
            }
        }
    }

    /// Refuses an input by its length, before it is read.
    ///
    /// # Errors
    ///
    /// If [`read`](Self::read) would refuse this number of bytes.
    pub(crate) fn check_length(bytes: u64) -> Result<(), Error> {
        Error::check_limit("bytes", MAX_BYTES, bytes)
    }

    /// Reads a file, or a folder whose files are the parts of one table.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), or if it cannot be opened.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Table<'static>, Error> {
        let (path, failed) = (path.as_ref(), Error::unreadable("file"));
        let metadata = path.metadata().map_err(&failed)?;
        if metadata.is_dir() {
            return self.finish(folder::read(self, path));
        }
        let file = std::fs::File::open(path).map_err(&failed)?;
        if !metadata.is_file() {
            return self.read(file);
        }
        if self.sampling.is_none() {
            Self::check_length(metadata.len())?;
        }
        self.finish(self.read_stored(&Stored::File(path.to_owned()), sniff(file)?.0))
    }

    /// Reads a whole table.
    ///
    /// # Errors
    ///
    /// If the input is damaged, has no rows or a row with too many cells, or is past a limit: 4 GB
    /// unpacked, 300 million cells or 200,000 columns.
    pub fn read(&self, input: impl Read) -> Result<Table<'static>, Error> {
        self.finish(match sniff(input)? {
            (Format::Text, input) => delimited::read(self, input, None),
            (format, input) => self.read_stored(&Stored::of(input)?, format),
        })
    }

    fn read_stored(&self, stored: &Stored, format: Format) -> Result<Table<'static>, Error> {
        let packed = Packed { stored, format, member: self.sheet.as_deref() };
        let typed = |stored: Stored, format: Format| {
            let form = if format == Format::Parquet { "Parquet" } else { "Arrow" };
            arrow::read(self, &[arrow::Part::open(stored, format, Vec::new())?], form.to_owned())
        };
        match format {
            _ if format.is_typed() => return typed(stored.clone(), format),
            Format::OldWorkbook => return workbook::read(self, stored),
            Format::Zip if packed.is_workbook() => return workbook::read(self, stored),
            _ => {}
        }
        packed.unpack(|input| match sniff(input)? {
            (Format::Text, input) => delimited::read(self, input, Some(&packed)),
            (Format::JsonLines, input) => json::read(self, input),
            (format, input) if format.is_typed() => {
                packed.count_lines().and_then(|_| typed(Stored::of(input)?, format))
            }
            (Format::Zip | Format::OldWorkbook, input) => {
                packed.count_lines().and_then(|_| workbook::read(self, &Stored::of(input)?))
            }
            _ => Err(Error::unreadable("input")("it is packed twice; unpack it first")),
        })
    }

    fn finish(&self, table: Result<Table<'static>, Error>) -> Result<Table<'static>, Error> {
        let mut table = self.sampled(table?)?;
        self.interpret(&mut table, true);
        Ok(table)
    }
}
