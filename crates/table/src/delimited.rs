//! Delimited text: the layout from its head, and then its blocks in parallel.

use std::io::Read;

use crate::decode::{BLOCK, Text};
use crate::grid::{Batch, Grid, Plan};
use crate::layout::{HEAD_ROWS, Layout, Record};
use crate::reader::{MAX_BYTES, check_size};
use crate::source::Packed;
use crate::split::{Dialect, count_lines};
use crate::{Error, Reader, Table};

/// The most bytes in a row: 300 for each of the most columns.
const MAX_ROW: u64 = 60_000_000;

/// Once so many bytes are held, input that can be read again is first checked against the limits.
const UNCHECKED_MEMORY: usize = 150_000_000;

/// The blocks for each thread between two joins.
const BLOCKS_A_THREAD: usize = 8;

/// The layout is told from so many bytes. A file that ends within them is small.
const HEAD_BYTES: usize = 1 << 20;

/// Whole rows, with the number of the first line.
struct Block {
    text: String,
    line: u64,
}

struct Blocks<R> {
    text: Text<R>,
    /// What has been read and is in no block yet.
    rest: String,
    line: u64,
}

impl<R: Read> Blocks<R> {
    fn read_more(&mut self) -> Result<(), Error> {
        Error::check_limit("bytes in a row", MAX_ROW, self.rest.len() as u64)?;
        let before = self.rest.len();
        // A long row is searched for its end again each time, so the steps grow with it.
        for _ in 0..=before / (2 * BLOCK) {
            if !self.text.has_ended {
                self.text.read(&mut self.rest, true)?;
            }
        }
        if self.text.is_damaged || memchr::memchr(0, &self.rest.as_bytes()[before..]).is_some() {
            return Err(Error::NotText { encoding: self.text.encoding().name() });
        }
        Error::check_limit("bytes", MAX_BYTES, self.text.bytes_read)
    }

    fn next(&mut self, dialect: Dialect) -> Result<Option<Block>, Error> {
        let mut whole = dialect.whole_rows(&self.rest);
        while whole == 0 && !self.text.has_ended {
            self.read_more()?;
            whole = dialect.whole_rows(&self.rest);
        }
        let rest = self.rest.split_off(if self.text.has_ended { self.rest.len() } else { whole });
        let block = Block { text: std::mem::replace(&mut self.rest, rest), line: self.line };
        self.line += count_lines(block.text.as_bytes());
        Ok((!block.text.is_empty()).then_some(block))
    }

    fn take(&mut self, count: usize, dialect: Dialect) -> Result<Vec<Block>, Error> {
        std::iter::from_fn(|| self.next(dialect).transpose()).take(count).collect()
    }
}

/// The dialect and the layout that the first rows of a text show, and the rows of data among them.
pub(crate) fn head(reader: &Reader, text: &str) -> Result<(Dialect, Layout, Vec<Record>), Error> {
    let skipped: usize = text.split_inclusive('\n').take(reader.skip).map(str::len).sum();
    let mut dialect =
        reader.separator.map_or_else(|| Dialect::find(&text[skipped..]), Dialect::new);
    let records = |dialect: Dialect| {
        let mut records = Vec::new();
        dialect.split(text, 1, |row| {
            if records.len() < HEAD_ROWS && row.line > reader.skip as u64 {
                records.extend(Record::new(&row));
            }
        });
        records
    };
    let mut rows = records(dialect);
    if dialect.separator == b' ' {
        // A time of day is a column of its own only if the header has a name for it.
        let joined = records(Dialect { joins_times: true, ..dialect });
        let ends =
            |rows: &[Record]| [rows.first(), rows.last()].map(|row| row.map(|row| row.cells.len()));
        let ([first, last], [joined_first, joined_last]) = (ends(&rows), ends(&joined));
        if first < last && joined_first == joined_last {
            (dialect.joins_times, rows) = (true, joined);
        }
    }
    dialect.width = Some(Layout::width(&rows));
    let mut rows = records(dialect);
    let layout = Layout::take(reader, &mut rows, dialect.separator)?;
    Ok((dialect, layout, rows))
}

/// `again` is the same input, if it can be read twice.
pub(crate) fn read(
    reader: &Reader,
    input: impl Read,
    mut again: Option<&Packed<'_>>,
) -> Result<Table<'static>, Error> {
    let text = Text::new(input, reader.encoding.as_deref())?;
    let mut blocks = Blocks { text, rest: String::new(), line: 1 };
    // Even the widest rows must be several, to show a layout.
    while !blocks.text.has_ended
        && (blocks.rest.len() < HEAD_BYTES || count_lines(blocks.rest.as_bytes()) < 10)
    {
        blocks.read_more()?;
    }
    let whole = match blocks.text.has_ended {
        true => blocks.rest.len(),
        false => Dialect::find(&blocks.rest).whole_rows(&blocks.rest),
    };
    check_width(&blocks.rest[..whole], reader)?;
    let (dialect, layout, rows) = head(reader, &blocks.rest[..whole])?;
    let plan = Plan::new(reader, layout, &rows, blocks.text.has_ended);
    let parse = |block: &Block| {
        let mut batch = Batch::new(&plan);
        dialect.split(&block.text, block.line, |row| batch.push(&plan, &row));
        batch
    };

    let mut grid = Grid::new(&plan);
    let threads = rayon::current_num_threads();
    let count = if threads == 1 { 1 } else { BLOCKS_A_THREAD * threads };
    let mut next = blocks.take(count, dialect)?;
    while !next.is_empty() {
        let current = std::mem::take(&mut next);
        let mut batches: Vec<Option<Batch>> = current.iter().map(|_| None).collect();
        // The next blocks are read while these are parsed.
        next = rayon::in_place_scope(|scope| {
            for (batch, block) in batches.iter_mut().zip(&current) {
                if threads == 1 {
                    *batch = Some(parse(block));
                } else {
                    scope.spawn(|_| *batch = Some(parse(block)));
                }
            }
            blocks.take(count, dialect)
        })?;
        for batch in batches.into_iter().flatten() {
            grid.append(batch)?;
        }
        if let Some(packed) = again.take_if(|_| grid.memory() > UNCHECKED_MEMORY) {
            check_size(packed.count_lines()? as usize, plan.columns_read())?;
        }
    }
    let mut form = dialect.name();
    if blocks.text.encoding() != encoding_rs::UTF_8 {
        form += &format!(" in {}", blocks.text.encoding().name());
    }
    grid.into_table(form)
}

/// Refuses a row with too many cells before they take memory.
fn check_width(text: &str, reader: &Reader) -> Result<(), Error> {
    let separators =
        reader.separator.map_or(vec![b',', b';', b'\t', b'|'], |separator| vec![separator]);
    for line in text.split(['\n', '\r']).filter(|line| !line.contains('"')) {
        for &separator in &separators {
            check_size(0, 1 + memchr::memchr_iter(separator, line.as_bytes()).count())?;
        }
    }
    Ok(())
}
