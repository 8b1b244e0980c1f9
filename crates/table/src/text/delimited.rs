//! Delimited text: the layout from its head, and then its blocks in parallel.

use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering};

use depmeter_sample::sampler::{Drawn, Pool, Unit};

use crate::layout::grid::{Batch, Grid, Plan};
use crate::layout::record::Record;
use crate::layout::{Layout, Role};
use crate::limits::{HEAD_ROWS, MAX_BYTES, MAX_ROW, check_size};
use crate::source::Packed;
use crate::text::decode::{BLOCK, Text};
use crate::text::split::{Dialect, count_lines};
use crate::{Error, Reader, Sampling, Table, foreign};

/// Once this many bytes are held, input that can be read again is first checked against the limits.
const UNCHECKED_MEMORY: usize = 150_000_000;

/// The blocks for each thread between two joins.
const BLOCKS_A_THREAD: usize = 8;

/// The layout is told from this many bytes. A file that ends within them is small.
const HEAD_BYTES: usize = 1 << 20;

/// Whole rows, with the number of the first line.
pub(crate) struct Block {
    pub(crate) text: String,
    pub(crate) line: u64,
}

struct Blocks<R> {
    text: Text<R>,
    /// What has been read and is in no block yet.
    rest: String,
    line: u64,
    most_bytes: u64,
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
            return Err(match foreign::is_binary(&self.rest.as_bytes()[before..]) {
                true => Error::Binary,
                false => Error::NotText { encoding: self.text.encoding().name() },
            });
        }
        Error::check_limit("bytes", self.most_bytes, self.text.bytes_read)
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

    /// Parses all blocks in parallel, and hands the results over in their order.
    fn parse_all<P: Send>(
        &mut self,
        dialect: Dialect,
        parse: impl Fn(&Block) -> P + Sync,
        mut take: impl FnMut(P) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let threads = rayon::current_num_threads();
        let count = if threads == 1 { 1 } else { BLOCKS_A_THREAD * threads };
        let mut next = self.take(count, dialect)?;
        while !next.is_empty() {
            let current = std::mem::take(&mut next);
            let mut parsed: Vec<Option<P>> = current.iter().map(|_| None).collect();
            // The next blocks are read while these are parsed.
            next = rayon::in_place_scope(|scope| {
                for (parsed, block) in parsed.iter_mut().zip(&current) {
                    if threads == 1 {
                        *parsed = Some(parse(block));
                    } else {
                        scope.spawn(|_| *parsed = Some(parse(block)));
                    }
                }
                self.take(count, dialect)
            })?;
            parsed.into_iter().flatten().try_for_each(&mut take)?;
        }
        Ok(())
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
    let layout = Layout::take(reader, &mut rows, dialect.separator)?;
    Ok((dialect, layout, rows))
}

/// A text whose head has been read.
pub(crate) struct Opened<R> {
    blocks: Blocks<R>,
    pub(crate) dialect: Dialect,
    pub(crate) layout: Layout,
    /// The first rows of data.
    rows: Vec<Record>,
}

impl<R: Read> Opened<R> {
    pub(crate) fn new(reader: &Reader, input: R) -> Result<Self, Error> {
        let text = Text::new(input, reader.encoding.as_deref())?;
        let most_bytes = if reader.sampling.is_some() { u64::MAX } else { MAX_BYTES };
        let mut blocks = Blocks { text, rest: String::new(), line: 1, most_bytes };
        // Even the widest rows must be several, to show a layout.
        while !blocks.text.has_ended
            && (blocks.rest.len() < HEAD_BYTES || count_lines(blocks.rest.as_bytes()) < 10)
        {
            blocks.read_more()?;
        }
        let mut whole = blocks.rest.len();
        while !blocks.text.has_ended {
            whole = Dialect::find(&blocks.rest).whole_rows(&blocks.rest);
            // A quoted cell that reaches past the head may leave too little before it.
            if 2 * whole >= HEAD_BYTES {
                break;
            }
            blocks.read_more()?;
            whole = blocks.rest.len();
        }
        check_width(&blocks.rest[..whole], reader)?;
        let (dialect, layout, rows) = head(reader, &blocks.rest[..whole])?;
        Ok(Self { blocks, dialect, layout, rows })
    }

    pub(crate) fn next_block(&mut self) -> Result<Option<Block>, Error> {
        self.blocks.next(self.dialect)
    }

    pub(crate) fn guessed_encoding(&self) -> Option<&'static str> {
        self.blocks.text.guessed_encoding()
    }
}

/// `again` is the same input, if it can be read twice.
pub(crate) fn read(
    reader: &Reader,
    input: impl Read,
    mut again: Option<&Packed<'_>>,
) -> Result<Table<'static>, Error> {
    let Opened { mut blocks, dialect, layout, rows } = Opened::new(reader, input)?;
    let plan = Plan::new(reader, layout, &rows, blocks.text.has_ended);
    let (mut grid, mut sampled) = (Grid::new(&plan), None);
    // A small table is read whole and sampled afterwards, so that its totals are still found.
    if let Some(sampling) = reader.sampling.as_ref().filter(|_| !blocks.text.has_ended) {
        sampled = sample(sampling, &plan, &mut blocks, dialect, &mut grid)?;
    } else {
        let parse = |block: &Block| {
            let mut batch = Batch::new(&plan);
            dialect.split(&block.text, block.line, |row| batch.push(&plan, &row));
            (batch, block.text.len())
        };
        let mut length = again.map(|packed| packed.stored.length());
        blocks.parse_all(dialect, parse, |(batch, bytes)| {
            grid.append(batch)?;
            if let Some(length) = length.take() {
                grid.reserve(bytes as f64 / length as f64);
            }
            match again.take_if(|_| grid.memory() > UNCHECKED_MEMORY) {
                Some(packed) => check_size(packed.count_lines()? as usize, plan.columns_read()),
                None => Ok(()),
            }
        })?;
    }
    let mut form = dialect.name();
    let guessed_encoding = blocks.text.guessed_encoding();
    if blocks.text.encoding() != encoding_rs::UTF_8 && guessed_encoding.is_none() {
        form += &format!(" in {}", blocks.text.encoding().name());
    }
    form.extend(sampled.map(|words| format!(", {words}")));
    Ok(Table { guessed_encoding, ..grid.into_table(form)? })
}

/// What a sample sees of one block.
#[derive(Default)]
struct Seen {
    drawn: Vec<Drawn<Box<str>>>,
    rows: u64,
    /// The line of its last row that is no note.
    last_line: u64,
    error: Option<Error>,
}

/// Puts a sample of the rows into the grid. Returns the words that say so, if any were left out.
fn sample(
    sampling: &Sampling,
    plan: &Plan<'_>,
    blocks: &mut Blocks<impl Read>,
    dialect: Dialect,
    grid: &mut Grid<'_>,
) -> Result<Option<String>, Error> {
    let (layout, bar) = (&plan.layout, AtomicU64::new(u64::MAX));
    let parse = |block: &Block| {
        let (mut seen, bar) = (Seen::default(), bar.load(Ordering::Relaxed));
        dialect.split(&block.text, block.line, |row| {
            match (layout.role(&row), layout.check_width(&row)) {
                (Role::Data, Err(error)) => drop(seen.error.get_or_insert(error)),
                (role @ (Role::Data | Role::Note), Ok(())) => {
                    seen.rows += 1;
                    seen.last_line = if role == Role::Data { row.line } else { seen.last_line };
                    let group = if let Unit::Group(column) = plan.unit {
                        row.cell(column)
                    } else {
                        "".into()
                    };
                    let ticket = sampling.sampler().ticket(plan.unit, row.line, group.as_bytes());
                    if ticket < bar {
                        seen.drawn.push(Drawn {
                            ticket,
                            row: row.line,
                            content: plan.joined(&row),
                        });
                    }
                }
                _ => {}
            }
        });
        seen
    };
    let (mut pool, mut rows, mut last_line) = (Pool::new(sampling.rows), 0, 0);
    blocks.parse_all(dialect, parse, |seen: Seen| {
        seen.drawn.into_iter().for_each(|drawn| pool.offer(drawn));
        bar.store(pool.bar, Ordering::Relaxed);
        (rows, last_line) = (rows + seen.rows, last_line.max(seen.last_line));
        check_size(sampling.rows.min(rows as usize), plan.columns_read())?;
        seen.error.map_or(Ok(()), Err)
    })?;
    let (drawn, words) = crate::sampling::finish(pool, plan.unit, &layout.names, rows)?;
    let mut batch = Batch::new(plan);
    for drawn in drawn.into_iter().filter(|drawn| drawn.row <= last_line) {
        batch.push_joined(drawn.row, &drawn.content);
    }
    grid.append(batch)?;
    Ok(words)
}

/// Refuses a row with too many cells before they take memory.
fn check_width(text: &str, reader: &Reader) -> Result<(), Error> {
    let separators =
        reader.separator.map_or(vec![b',', b';', b'\t', b'|'], |separator| vec![separator]);
    let long_lines = text.split('\n').filter(|line| check_size(0, line.len()).is_err());
    for line in long_lines.flat_map(|line| line.split('\r')).filter(|line| !line.contains('"')) {
        for &separator in &separators {
            check_size(0, 1 + memchr::memchr_iter(separator, line.as_bytes()).count())?;
        }
    }
    Ok(())
}
