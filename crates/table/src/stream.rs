//! Delimited text, a line at a time.

use std::collections::HashMap;
use std::io::Read;

use crate::cells::Quick;
use crate::decode::Text;
use crate::grid::{Lines, type_head};
use crate::layout::{Layout, Role};
use crate::number::without_unit;
use crate::source::{Format, decompressed, sniff};
use crate::split::{Dialect, Row};
use crate::time::DateFormat;
use crate::typing::shortened;
use crate::{Decimal, Error, Note, Reader, Table, delimited};

/// A longer line is malformed, and is not kept in memory.
const MAX_LINE: usize = 1 << 20;

/// Beyond this many labels in a column, further ones share a code.
const MAX_LABELS: usize = 10_000;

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
/// let mut stream = Reader::default().stream("a;b\n1,5;2\n7\n;4\n".as_bytes(), 10)?;
/// assert_eq!(stream.names(), ["a", "b"]);
/// assert_eq!(stream.next_row(&[0, 1]), Some(Ok(&[1.5, 2.0][..])));
/// assert!(matches!(stream.next_row(&[0, 1]), Some(Err(Error::Ragged { line: 3, .. }))));
/// assert_eq!(stream.next_row(&[1]), Some(Ok(&[4.0][..])));
/// # Ok::<(), Error>(())
/// ```
pub struct Stream<'i> {
    input: Input<'i>,
    dialect: Dialect,
    layout: Layout,
    head: Table<'static>,
    row: Parsed,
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

struct Input<'i> {
    text: Text<Box<dyn Read + 'i>>,
    buffer: String,
    /// Where the next line begins.
    start: usize,
    line: u64,
    is_after_return: bool,
}

impl Input<'_> {
    /// The next line. One line is one row, so a stray quote cannot swallow those after it.
    fn next(&mut self) -> Result<Option<&str>, Error> {
        loop {
            let rest = &self.buffer.as_bytes()[self.start..];
            let end = memchr::memchr2(b'\n', b'\r', rest)
                .or((self.text.has_ended && !rest.is_empty()).then_some(rest.len()));
            if let Some(length) = end {
                let is_second_half = self.is_after_return && rest.starts_with(b"\n");
                self.is_after_return = rest.get(length) == Some(&b'\r');
                let line = self.start..self.start + length;
                self.start = self.buffer.len().min(line.end + 1);
                if !is_second_half {
                    self.line += 1;
                    return Ok(Some(&self.buffer[line]));
                }
            } else if self.text.has_ended {
                return Ok(None);
            } else {
                self.buffer = if rest.len() > MAX_LINE {
                    "…".to_owned()
                } else {
                    self.buffer.split_off(self.start)
                };
                self.start = 0;
                self.text.read(&mut self.buffer, false)?;
            }
        }
    }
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
        if !matches!(format, Format::Text | Format::Gzip | Format::Zstd) {
            return Err(Error::unreadable("input")("a stream must be delimited text, such as CSV"));
        }
        let text = Text::new(decompressed(format, input)?, self.encoding.as_deref())?;
        let mut input =
            Input { text, buffer: String::new(), start: 0, line: 0, is_after_return: false };
        let (mut first, mut counted) = (String::new(), 0);
        while counted < self.skip + head.max(2)
            && first.len() < 16 * MAX_LINE
            && let Some(line) = input.next()?
        {
            counted += usize::from(!line.trim().is_empty() && !line.starts_with("# "));
            first.extend([line, "\n"]);
        }
        // An unpaired quote must not join lines here either.
        let unpaired = |line: &str| {
            if line.matches('"').count() % 2 == 1 {
                line.replace('"', "'")
            } else {
                line.to_owned()
            }
        };
        let (dialect, layout, rows) =
            delimited::head(self, &first.split_inclusive('\n').map(unpaired).collect::<String>())?;
        if layout.names.is_empty() {
            return Err(Error::Empty);
        }
        input.buffer.replace_range(..input.start, &first);
        (input.start, input.line) = (0, 0);
        input.is_after_return = false;
        if input.buffer[first.len()..].starts_with('\n') {
            input.buffer.remove(first.len());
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
            is_typed: false,
        };
        self.interpret(&mut head, true);
        let notes = head.columns.iter().flat_map(|column| &column.notes);
        let mut codes: Vec<f32> = notes.filter_map(gap_code).collect();
        codes.sort_by(f32::total_cmp);
        codes.dedup();
        let parser = |(column, quick): (&crate::Column<'_>, Quick)| match (&column.series, quick) {
            (Err(Error::AmbiguousDate { .. }), _) => Parser::Times(None),
            (Err(error), _) => Parser::Ambiguous(error.clone()),
            (Ok(series), _) if series.is_categorical() => Parser::Categories(HashMap::new()),
            (Ok(_), Quick::Times(format)) => Parser::Times(Some(format)),
            (Ok(series), _) if series.is_time() => Parser::Times(None),
            (Ok(_), quick) => {
                let known = if let Quick::Numbers(known) = quick { known } else { None };
                // A code that one column has shown holds for any other that is nowhere near it.
                let all = column.series.as_ref().ok();
                let range = all.and_then(|all| all.range_between(f64::MIN, f64::MAX));
                let is_outside = |gap: &f32| {
                    range.is_none_or(|[low, high]| !(low..=high).contains(&f64::from(*gap)))
                };
                let gaps = codes.iter().copied().filter(is_outside);
                let own = column.notes.iter().filter_map(gap_code);
                let gaps = gaps.chain(own);
                let unshown =
                    if dialect.separator == b';' { Decimal::Comma } else { Decimal::Point };
                Parser::Numbers {
                    decimal: known.or(usual).unwrap_or(unshown),
                    gaps: gaps.collect(),
                }
            }
        };
        let parsers: Vec<Parser> = head.columns.iter().zip(quicks).map(parser).collect();
        let is_time = |index: &usize| matches!(parsers.get(*index), Some(Parser::Times(_)));
        let is_short = |index: &usize| {
            let cell = rows.first().and_then(|row| row.cells.get(*index));
            cell.is_some_and(|cell| {
                !cell.contains(['-', '/', ' ']) && cell.len() <= "23:59:59".len()
            })
        };
        let date = (0..parsers.len()).find(is_time);
        let time_of_day = date.map(|date| date + 1).filter(is_time).filter(is_short);
        let clock = date.into_iter().chain(time_of_day).collect();
        let row = Parsed {
            reader: self.clone(),
            parsers,
            values: Vec::new(),
            strays: Vec::new(),
            clock,
            time: String::new(),
        };
        Ok(Stream { input, dialect, layout, head, row })
    }
}

fn gap_code(note: &Note) -> Option<f32> {
    if let Note::Gap(gap) = note { Some(*gap) } else { None }
}

impl Stream<'_> {
    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        &self.layout.names[..self.row.parsers.len()]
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

    /// The rows from which the layout was learnt, as a table.
    pub fn head(&self) -> &Table<'static> {
        &self.head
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
            let line = match self.input.next().transpose()? {
                Ok(line) => line,
                Err(error) => return Some(Err(error)),
            };
            self.dialect.split(line, number, |row| {
                if matches!(self.layout.role(&row), Role::Data | Role::Note) {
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
            self.time.extend([&row.cells[clock].text(), " "]);
        }
        let missing = &self.reader.missing;
        for &index in columns {
            let cell = row.cells[index].text();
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
