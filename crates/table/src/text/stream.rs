//! Delimited text, a line at a time.

use std::collections::HashMap;
use std::io::Read;

use depmeter_names::{Named, Unusable};
use depmeter_sample::Series;

use crate::layout::grid::type_head;
use crate::layout::lines::Lines;
use crate::layout::record::Record;
use crate::layout::{Layout, Role};
use crate::source::{Format, decompressed, sniff};
use crate::text::decode::Text;
use crate::text::delimited;
use crate::text::line_reader::LineReader;
use crate::text::split::{Dialect, Row};
use crate::typing::cells::Quick;
use crate::typing::number::without_unit;
use crate::typing::reading::shortened;
use crate::typing::time::DateFormat;
use crate::{Column, Decimal, Error, Note, Reader, Table};

/// Beyond this many labels in a column, further ones share a code.
const MAX_LABELS: usize = 10_000;

/// Under these names, numbers are a clock or a counter.
const COUNTER_NAMES: [&str; 7] = ["time", "timestamp", "date", "epoch", "row", "index", "id"];

/// This many rows of nothing but separators may be spacers. Further ones are gaps in every column.
const SPACER_ROWS: usize = 10;

/// What a column of a stream holds, as far as its first rows show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Numbers, or nothing yet.
    Numbers,
    /// Dates or times.
    Times,
    /// Text.
    Categories,
}

/// How the cells of one column are read.
enum Parser {
    Numbers {
        decimal: Decimal,
        gaps: Vec<f32>,
    },
    Times(Option<DateFormat>),
    Categories(HashMap<String, u32>),
    /// The head shows that a setting is needed.
    Ambiguous(Error),
}

/// The rows of a file or a pipe, as they arrive. A bad line is an error that spoils no other, and a
/// bad cell spoils only itself.
///
/// ```
/// use depmeter_table::{Error, Reader};
///
/// let mut stream = Reader::default().stream("a;b\n1,5;2\n7;8;9\n;4\n".as_bytes(), 10)?;
/// assert_eq!(stream.names(), ["a", "b"]);
/// assert_eq!(stream.next_row(&[0, 1]), Some(Ok(&[1.5, 2.0][..])));
/// assert!(matches!(stream.next_row(&[0, 1]), Some(Err(Error::Ragged { line: 3, .. }))));
/// assert_eq!(stream.next_row(&[1]), Some(Ok(&[4.0][..])));
/// # Ok::<(), Error>(())
/// ```
pub struct Stream<'i> {
    input: LineReader<'i>,
    dialect: Dialect,
    layout: Layout,
    head: Table<'static>,
    row: Parsed,
    /// The latest rows in a row that held nothing but separators.
    empty_rows: usize,
}

/// The latest row.
struct Parsed {
    reader: Reader,
    parsers: Vec<Parser>,
    values: Vec<f64>,
    strays: Vec<Error>,
    /// The first column of times, with any time of day after it, and their text.
    clock: Vec<usize>,
    time: String,
}

impl Reader {
    /// Begins to read delimited text, which may be compressed. It waits for the first `head` lines
    /// that are no comments, from which it learns the layout, and for each later line only when that
    /// is asked for.
    ///
    /// # Errors
    ///
    /// If the input cannot be read, is a workbook or Parquet, or has no row.
    pub fn stream<'i>(&self, input: impl Read + 'i, head: usize) -> Result<Stream<'i>, Error> {
        let (format, input) = sniff(input)?;
        let (format, input) = sniff(decompressed(format, input)?)?;
        if format != Format::Text {
            return Err(Error::unreadable("input")("a stream must be delimited text, such as CSV"));
        }
        let text = Text::new(Box::new(input) as Box<dyn Read>, self.encoding.as_deref())?;
        let mut input = LineReader::new(text);
        let first = input.peek(self.skip + head.max(2))?;
        let (dialect, layout, rows) = delimited::head(self, &first)?;
        if layout.names.is_empty() {
            return Err(Error::Empty);
        }

        let (drafts, usual) = type_head(self, &layout, &rows);
        let quicks: Vec<Quick> = drafts.iter().map(|draft| draft.quick).collect();
        let lines = Lines::of_rows(rows.iter().map(|row| row.line));
        let columns = drafts.into_iter().map(|mut draft| {
            draft.strays.clear();
            draft.finish(&[], &lines)
        });
        let mut head = Table {
            columns: columns.collect(),
            rows: rows.len(),
            form: dialect.name(),
            guessed_encoding: input.guessed_encoding(),
        };
        self.interpret(&mut head, true);
        let mut codes: Vec<f32> = head.columns.iter().flat_map(gap_codes).collect();
        codes.sort_by(f32::total_cmp);
        codes.dedup();
        let unshown = if dialect.separator == b';' { Decimal::Comma } else { Decimal::Point };
        let mut parsers = Vec::new();
        for (column, quick) in head.columns.iter().zip(quicks) {
            parsers.push(Parser::new(column, quick, usual.unwrap_or(unshown), &codes));
        }
        let clock = clock(&parsers, rows.first());
        let row = Parsed {
            reader: self.clone(),
            parsers,
            values: Vec::new(),
            strays: Vec::new(),
            clock,
            time: String::new(),
        };
        Ok(Stream { input, dialect, layout, head, row, empty_rows: 0 })
    }
}

impl Parser {
    /// From the head of a column, the table's usual decimal mark, and the gap codes of all columns.
    fn new(head: &Column<'_>, quick: Quick, usual: Decimal, codes: &[f32]) -> Self {
        let series = match &head.series {
            Ok(series) => series,
            Err(Error::AmbiguousDate { .. }) => return Self::Times(None),
            Err(error) => return Self::Ambiguous(error.clone()),
        };
        let decimal = match quick {
            _ if !series.labels().is_empty() || series.is_categorical() => {
                return Self::Categories(HashMap::new());
            }
            Quick::Times(format) => return Self::Times(Some(format)),
            _ if series.is_time() => return Self::Times(None),
            Quick::Numbers(Some(known)) => known,
            _ => usual,
        };
        // A code that one column has shown holds for any other that is nowhere near it.
        let range = series.range_between(f64::MIN, f64::MAX);
        let is_outside =
            |code: &f32| range.is_none_or(|[low, high]| !(low..=high).contains(&f64::from(*code)));
        let gaps = codes.iter().copied().filter(is_outside).chain(gap_codes(head)).collect();
        Self::Numbers { decimal, gaps }
    }
}

fn gap_codes(column: &Column<'_>) -> impl Iterator<Item = f32> {
    column.notes.iter().filter_map(|note| if let Note::Gap(gap) = note { Some(*gap) } else { None })
}

/// The first column of times, and the next if it holds the time of day.
fn clock(parsers: &[Parser], first_row: Option<&Record>) -> Vec<usize> {
    let is_time = |index: usize| matches!(parsers.get(index), Some(Parser::Times(_)));
    let Some(date) = (0..parsers.len()).find(|&index| is_time(index)) else { return Vec::new() };
    let is_time_of_day = |row: &Record| {
        let cell = row.cell(date + 1);
        !cell.contains(['-', '/', ' ']) && cell.len() <= "23:59:59".len()
    };
    if is_time(date + 1) && first_row.is_some_and(is_time_of_day) {
        vec![date, date + 1]
    } else {
        vec![date]
    }
}

impl Stream<'_> {
    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        &self.layout.names[..self.row.parsers.len()]
    }

    /// As [`Table::guessed_encoding`], from the first rows.
    pub fn guessed_encoding(&self) -> Option<&'static str> {
        self.head.guessed_encoding
    }

    /// What each column holds.
    pub fn kinds(&self) -> Vec<Kind> {
        let kind = |parser: &Parser| match parser {
            Parser::Numbers { .. } | Parser::Ambiguous(_) => Kind::Numbers,
            Parser::Times(_) => Kind::Times,
            Parser::Categories(_) => Kind::Categories,
        };
        self.row.parsers.iter().map(kind).collect()
    }

    /// Whether a column holds numbers that are no clock and do not count the rows.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn holds_readings(&self, column: usize) -> bool {
        let head = &self.head.columns[column];
        let is_named = COUNTER_NAMES.iter().any(|name| head.name.eq_ignore_ascii_case(name));
        let unusable = head.series.as_ref().ok().and_then(Series::unusable);
        self.kinds()[column] == Kind::Numbers
            && !is_named
            && !matches!(unusable, Some(Unusable::Identifier | Unusable::Index))
    }

    /// The given columns of the next row, or `None` at the end. NaN is missing or
    /// [stray](Self::strays), text is coded, and times are seconds.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn next_row(&mut self, columns: &[usize]) -> Option<Result<&[f64], Error>> {
        let mut parsed = None;
        while parsed.is_none() {
            let number = self.input.line + 1;
            let line = match self.input.next(Some(self.dialect)).transpose()? {
                Ok(line) => line,
                Err(error) => return Some(Err(error)),
            };
            self.dialect.split(line, number, |row| {
                let is_empty = row.cells.iter().all(|cell| cell.text().is_empty());
                self.empty_rows = if is_empty { self.empty_rows + 1 } else { 0 };
                let is_outage = self.empty_rows > SPACER_ROWS && row.line >= self.layout.first_line;
                if is_outage || matches!(self.layout.role(&row), Role::Data | Role::Note) {
                    parsed = Some(
                        self.layout
                            .check_width(&row)
                            .and_then(|()| self.row.parse(&row, columns, &self.layout.names)),
                    );
                }
            });
        }
        parsed.map(|result| result.map(|()| self.row.values.as_slice()))
    }

    /// The cells of the latest row that could not be read.
    pub fn strays(&self) -> &[Error] {
        &self.row.strays
    }

    /// The time of the latest row as it was written, if the stream has a column of times.
    pub fn time(&self) -> Option<&str> {
        (!self.row.clock.is_empty()).then_some(self.row.time.trim())
    }
}

impl Parsed {
    fn parse(
        &mut self,
        row: &Row<'_, '_>,
        columns: &[usize],
        names: &[String],
    ) -> Result<(), Error> {
        self.values.clear();
        self.strays.clear();
        self.time.clear();
        for &clock in &self.clock {
            self.time.extend([&row.cell(clock), " "]);
        }
        let missing = &self.reader.missing;
        for &index in columns {
            let cell = row.cell(index);
            let value = match &mut self.parsers[index] {
                Parser::Ambiguous(error) => return Err(error.clone()),
                Parser::Categories(_) if missing.in_text(&cell) => Some(f64::NAN),
                Parser::Categories(labels) => {
                    if labels.len() < MAX_LABELS && !labels.contains_key(&*cell) {
                        labels.insert(cell.to_string(), labels.len() as u32);
                    }
                    Some(labels.get(&*cell).map_or(MAX_LABELS as f64, |&code| code.into()))
                }
                _ if missing.in_numbers(&cell) => Some(f64::NAN),
                Parser::Times(format) => format
                    .and_then(|format| format.nanoseconds(&cell))
                    .map(|time| time as f64 / 1e9),
                Parser::Numbers { decimal, gaps } => {
                    let value =
                        decimal.float(&cell).or_else(|| decimal.float(without_unit(&cell).0));
                    let is_gap =
                        |value: f64| missing.is_number(value) || gaps.contains(&(value as f32));
                    value.map(|value| if is_gap(value) { f64::NAN } else { value })
                }
            };
            if value.is_none() {
                self.strays.push(Error::Stray {
                    column: names[index].clone(),
                    kind: "numbers",
                    line: row.line,
                    cell: shortened(&cell),
                });
            }
            self.values.push(value.unwrap_or(f64::NAN));
        }
        Ok(())
    }
}
