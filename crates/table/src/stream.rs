//! Delimited text, a line at a time.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read};

use csv::StringRecord;

use crate::cells::{Cells, shortened};
use crate::layout::{self, Head};
use crate::number::is_number;
use crate::time::is_time;
use crate::{Decimal, Error, Reader, delimited, distinct_names};

/// A longer line is malformed, and is not kept in memory.
const MAX_LINE: u64 = 1 << 20;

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

/// The rows of a file or a pipe, as they arrive. A bad line is an error that spoils no other.
///
/// ```
/// use depmeter_table::{Error, Reader};
///
/// let mut stream = Reader::default().stream("a;b\n1,5;2\nbroken\n;4\n".as_bytes(), 10)?;
/// assert_eq!(stream.names(), ["a", "b"]);
/// assert_eq!(stream.next_row(&[0, 1]), Some(Ok(&[1.5, 2.0][..])));
/// assert!(matches!(stream.next_row(&[0, 1]), Some(Err(Error::Ragged { line: 3, .. }))));
/// assert_eq!(stream.next_row(&[1]), Some(Ok(&[4.0][..])));
/// # Ok::<(), Error>(())
/// ```
pub struct Stream<'i> {
    lines: Lines<'i>,
    reader: Reader,
    separator: u8,
    /// The rows that were read to learn the layout.
    pending: VecDeque<(u64, StringRecord)>,
    names: Vec<String>,
    columns: Vec<(Kind, Option<Decimal>, HashMap<String, u32>)>,
    row: Vec<f64>,
}

struct Lines<'i> {
    input: Box<dyn BufRead + 'i>,
    number: u64,
}

impl Lines<'_> {
    /// The next line that is not blank.
    fn next(&mut self) -> Result<Option<String>, Error> {
        let (mut bytes, failed) = (Vec::new(), Error::unreadable("input"));
        while bytes.trim_ascii().is_empty() {
            bytes.clear();
            if self.input.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes).map_err(&failed)?
                == 0
            {
                return Ok(None);
            }
            self.number += 1;
        }
        if bytes.len() as u64 == MAX_LINE && !bytes.ends_with(b"\n") {
            self.input.skip_until(b'\n').map_err(&failed)?;
            return Ok(Some("…".to_owned()));
        }
        Ok(Some(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned()))
    }
}

impl Reader {
    /// Begins to read delimited text in UTF-8 or UTF-16, gzipped or not. It waits for the first
    /// `head` lines, from which it learns the layout, and for each later line only when that is
    /// asked for.
    ///
    /// # Errors
    ///
    /// If the input cannot be read, is a workbook or Parquet, or has no row.
    pub fn stream<'i>(&self, input: impl Read + 'i, head: usize) -> Result<Stream<'i>, Error> {
        let mut input = BufReader::new(input);
        let input: Box<dyn Read + 'i> =
            match input.fill_buf().map_err(Error::unreadable("input"))? {
                [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
                [b'P', b'A', b'R', b'1', 0x15, ..] | [b'P', b'K', 3, 4, ..] => {
                    return Err(Error::unreadable("input")(
                        "a stream must be delimited text, such as CSV",
                    ));
                }
                _ => Box::new(input),
            };
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input);
        let mut lines = Lines { input: Box::new(BufReader::new(decoded)), number: 0 };
        let mut first = Vec::new();
        while first.len() < head.max(2)
            && let Some(line) = lines.next()?
        {
            first.push((lines.number, line));
        }
        let (separator, _) = delimited::separator(
            &first.iter().flat_map(|line| [&line.1, "\n"]).collect::<String>(),
        );
        let mut pending: VecDeque<_> = first
            .iter()
            .map(|(number, line)| (*number, split(line, separator)))
            .filter(|line| layout::filled(&line.1) > 0)
            .collect();
        let mut records: Vec<StringRecord> = pending.iter().map(|line| line.1.clone()).collect();
        let Head { names, .. } = Head::take(self, &mut records)?;
        pending.drain(..pending.len() - records.len());

        let names = distinct_names(names.iter().map(String::as_str));
        let columns = names.iter().enumerate().map(|(index, name)| {
            let mut cells = Cells::default();
            records
                .iter()
                .filter_map(|record| record.get(index))
                .map(str::trim)
                .filter(|cell| !self.missing.in_numbers(cell))
                .for_each(|cell| cells.push(cell));
            let mostly = |is_one: fn(&str) -> bool| {
                2 * cells.iter().filter(|cell| is_one(cell)).count() >= cells.iter().count()
            };
            let kind = match self.categorical.contains(name) {
                false if mostly(is_number) => Kind::Numbers,
                false if mostly(is_time) => Kind::Times,
                _ => Kind::Categories,
            };
            (kind, self.decimal.or(cells.evident_decimal()), HashMap::new())
        });
        let mut columns: Vec<_> = columns.collect();
        let usual = columns.iter().find_map(|column| column.1);
        columns.iter_mut().for_each(|column| column.1 = column.1.or(usual));
        Ok(Stream {
            lines,
            reader: self.clone(),
            separator,
            pending,
            names,
            columns,
            row: Vec::new(),
        })
    }
}

/// One line is one row, so a stray quote cannot swallow those after it.
fn split(line: &str, separator: u8) -> StringRecord {
    if line.contains('"') || separator == b' ' {
        return delimited::records(line, separator).next().unwrap_or_default();
    }
    line.split(char::from(separator)).collect()
}

impl Stream<'_> {
    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What each column holds.
    pub fn kinds(&self) -> Vec<Kind> {
        self.columns.iter().map(|column| column.0).collect()
    }

    /// The given columns of the next row, or `None` at the end. NaN is missing, and text is coded.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn next_row(&mut self, columns: &[usize]) -> Option<Result<&[f64], Error>> {
        let (line, record) = loop {
            let next = match self.pending.pop_front() {
                Some(pending) => pending,
                None => match self.lines.next().transpose()? {
                    Ok(line) => (self.lines.number, split(&line, self.separator)),
                    Err(error) => return Some(Err(error)),
                },
            };
            if layout::filled(&next.1) > 0 {
                break next;
            }
        };
        Some(self.parse(line, &record, columns).map(|()| self.row.as_slice()))
    }

    fn parse(&mut self, line: u64, record: &StringRecord, columns: &[usize]) -> Result<(), Error> {
        layout::check_width(record, line, self.names.len())?;
        self.row.clear();
        for &index in columns {
            let cell = record[index].trim();
            let missing = &self.reader.missing;
            let (kind, decimal, labels) = &mut self.columns[index];
            let value = match kind {
                Kind::Categories if missing.in_text(cell) => Some(f64::NAN),
                Kind::Categories if labels.len() < MAX_LABELS && !labels.contains_key(cell) => {
                    labels.insert(cell.to_owned(), labels.len() as u32);
                    Some((labels.len() - 1) as f64)
                }
                Kind::Categories => {
                    Some(labels.get(cell).map_or(MAX_LABELS as f64, |&code| code.into()))
                }
                _ if missing.in_numbers(cell) => Some(f64::NAN),
                // Until a cell shows the mark, a comma in a file that commas do not separate is
                // one.
                _ => decimal
                    .unwrap_or(if self.separator != b',' && cell.contains(',') {
                        Decimal::Comma
                    } else {
                        Decimal::Point
                    })
                    .float(cell),
            };
            let value = value.ok_or_else(|| Error::Stray {
                column: self.names[index].clone(),
                kind: "numbers",
                line,
                cell: shortened(cell),
            })?;
            self.row.push(if *kind == Kind::Numbers { missing.float(value) } else { value });
        }
        Ok(())
    }
}
