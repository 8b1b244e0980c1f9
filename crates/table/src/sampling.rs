//! A sample of a table's rows, drawn in one pass and in bounded memory.
//!
//! Each row belongs to a unit: its group, its stretch of time, or itself. A unit gets a random ticket,
//! and the units with the lowest tickets are kept, as far as they fit whole.

use std::ops::Range;

use depmeter_sample::{Series, names_an_identifier};

use crate::limits::HEAD_ROWS;
use crate::{Error, Reader, Table, wanted};

/// A sample of a series has about so many stretches.
const STRETCHES: usize = 16;

/// How many rows to keep, and which belong together.
#[derive(Clone, Debug, Default)]
pub struct Sampling {
    /// The most rows.
    pub rows: usize,
    /// The seed of the choice.
    pub seed: u64,
    /// Rows that share a value of this column are kept together. By default those of an identifier are.
    pub group: Option<String>,
    /// Keeps stretches of consecutive rows, as it does by default for a table with a column of times.
    pub ordered: bool,
    /// Takes single rows, whatever the table shows.
    pub independent: bool,
}

/// What is kept or left out whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unit {
    Row,
    Stretch,
    /// The rows that share a value of the column with this place.
    Group(usize),
}

/// Whether the first values of an identifier show groups that are small beside the whole table.
fn has_small_groups(head: &Series<'_>) -> bool {
    let changes = (1..head.rows()).filter(|&row| head.number(row) != head.number(row - 1)).count();
    let distinct = head.distinct();
    let is_counter = distinct == head.rows() && head.labels().is_empty();
    let stand_together = changes < 2 * distinct;
    distinct > 1 && !is_counter && (stand_together || 4 * distinct >= head.rows())
}

/// SplitMix64's finaliser: each bit of the result depends on all of the input.
fn mixed(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Sampling {
    /// Which of so many rows it keeps: whole `groups` if there are any, stretches if it is `ordered`,
    /// and otherwise single rows.
    pub fn draw(&self, rows: usize, groups: Option<&Series<'_>>) -> Vec<usize> {
        let unit = match groups {
            Some(_) => Unit::Group(0),
            None if self.ordered => Unit::Stretch,
            None => Unit::Row,
        };
        let mut pool = Pool::new(self.rows);
        self.offer(unit, 0..rows, groups, &mut pool);
        pool.settle();
        pool.drawn.iter().map(|drawn| drawn.row as usize).collect()
    }

    /// From the names of a table's columns and their first rows.
    pub(crate) fn unit(&self, names: &[String], heads: &[Option<Series<'_>>]) -> Unit {
        if self.independent {
            return Unit::Row;
        }
        let is_identifier = |(name, head): (&String, &Option<Series<'_>>)| {
            names_an_identifier(name) && head.as_ref().is_some_and(has_small_groups)
        };
        let group = match &self.group {
            Some(group) => wanted::named(names, std::slice::from_ref(group)).first().copied(),
            None if self.ordered => None,
            None => names.iter().zip(heads).position(is_identifier),
        };
        match group {
            Some(column) => Unit::Group(column),
            None if self.ordered || heads.iter().flatten().any(Series::is_time) => Unit::Stretch,
            None => Unit::Row,
        }
    }

    /// The ticket of the row with this number, whose group is named by these bytes, if any.
    pub(crate) fn ticket(&self, unit: Unit, row: u64, group: &[u8]) -> u64 {
        let start = mixed(self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15));
        match unit {
            Unit::Group(_) if !group.is_empty() => {
                group.iter().fold(start, |ticket, &byte| mixed(ticket ^ u64::from(byte)))
            }
            Unit::Stretch => mixed(start ^ mixed(row / (self.rows / STRETCHES).max(1) as u64)),
            _ => mixed(start ^ mixed(row)),
        }
    }

    /// Offers the rows of a typed table, by their numbers. `group` is its column on those rows.
    pub(crate) fn offer(
        &self,
        unit: Unit,
        rows: Range<usize>,
        group: Option<&Series<'_>>,
        pool: &mut Pool<()>,
    ) {
        for (place, row) in rows.enumerate() {
            let number = group.and_then(|group| group.number(place)).map(f64::to_le_bytes);
            let label = group.and_then(|group| group.label(place)).map(str::as_bytes);
            let name = label.or(number.as_ref().map(|bytes| &bytes[..])).unwrap_or_default();
            let ticket = self.ticket(unit, row as u64, name);
            pool.offer(Drawn { ticket, row: row as u64, content: () });
        }
    }
}

/// A row that may be kept.
pub(crate) struct Drawn<T> {
    pub(crate) ticket: u64,
    pub(crate) row: u64,
    pub(crate) content: T,
}

/// The rows with the lowest tickets so far.
pub(crate) struct Pool<T> {
    drawn: Vec<Drawn<T>>,
    size: usize,
    /// A ticket from this one on is out: its unit did not fit, or would not.
    pub(crate) bar: u64,
}

impl<T> Pool<T> {
    pub(crate) fn new(size: usize) -> Self {
        Self { drawn: Vec::new(), size, bar: u64::MAX }
    }

    pub(crate) fn offer(&mut self, drawn: Drawn<T>) {
        if drawn.ticket < self.bar {
            self.drawn.push(drawn);
            if self.drawn.len() > self.size.saturating_add(self.size / 2) {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        if self.drawn.len() > self.size {
            self.bar =
                self.drawn.select_nth_unstable_by_key(self.size, |drawn| drawn.ticket).1.ticket;
            self.drawn.retain(|drawn| drawn.ticket < self.bar);
        }
    }

    fn settle(&mut self) {
        self.trim();
        self.drawn.sort_unstable_by_key(|drawn| drawn.row);
    }

    /// The rows in their order, and if any of all were left out, the words that say so.
    pub(crate) fn finish(
        mut self,
        unit: Unit,
        names: &[String],
        all: u64,
    ) -> Result<(Vec<Drawn<T>>, Option<String>), Error> {
        self.settle();
        if self.bar == u64::MAX {
            return Ok((self.drawn, None));
        }
        let has_several = self.drawn.iter().any(|drawn| drawn.ticket != self.drawn[0].ticket);
        let how = match unit {
            Unit::Group(column) if !has_several => {
                let reason = format!(
                    "it is too small for two whole groups of `{}`; take more rows, or independent ones",
                    names[column]
                );
                return Err(Error::unreadable("sample")(reason));
            }
            Unit::Group(column) => format!(" in whole groups of {}", names[column]),
            Unit::Stretch => " in stretches".to_owned(),
            Unit::Row => String::new(),
        };
        Ok((self.drawn, Some(format!("a sample of {all} rows{how}"))))
    }
}

impl Reader {
    /// Keeps only a seeded sample of the rows. The limits on bytes and cells then hold for the sample,
    /// so that text and Parquet of any length can be read.
    #[must_use]
    pub fn sample(self, sampling: Option<Sampling>) -> Self {
        Self { sampling, ..self }
    }

    /// The [sample](Self::sample) of a table that is already in memory.
    ///
    /// # Errors
    ///
    /// If it would hold no row, or fewer than two groups.
    pub fn sampled<'a>(&self, mut table: Table<'a>) -> Result<Table<'a>, Error> {
        let Some(sampling) = self.sampling.as_ref().filter(|sampling| sampling.rows < table.rows)
        else {
            return Ok(table);
        };
        let names: Vec<String> = table.columns.iter().map(|column| column.name.clone()).collect();
        let all: Vec<Option<&Series<'_>>> =
            table.columns.iter().map(|column| column.series.as_ref().ok()).collect();
        if all.iter().flatten().any(|series| series.rows() != table.rows) {
            return Err(Error::unreadable("table")("its columns differ in length"));
        }
        let first: Vec<u32> = (0..HEAD_ROWS.min(table.rows) as u32).collect();
        let heads: Vec<_> = all.iter().map(|series| Some((*series)?.gathered(&first))).collect();
        let (unit, mut pool) = (sampling.unit(&names, &heads), Pool::new(sampling.rows));
        let group = if let Unit::Group(column) = unit { all[column] } else { None };
        sampling.offer(unit, 0..table.rows, group, &mut pool);
        let (drawn, words) = pool.finish(unit, &names, table.rows as u64)?;
        if drawn.is_empty() {
            return Err(Error::Empty);
        }
        let kept: Vec<u32> = drawn.iter().map(|drawn| drawn.row as u32).collect();
        for series in table.columns.iter_mut().filter_map(|column| column.series.as_mut().ok()) {
            *series = series.gathered(&kept);
        }
        table.rows = kept.len();
        table.form.extend(words.map(|words| format!(", {words}")));
        Ok(table)
    }
}
