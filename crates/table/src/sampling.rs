//! A sample of a table as it is read: what it keeps whole, and the words that say so.

use std::ops::Range;

use depmeter_names::{ClockName, Timing, UnitName};
use depmeter_sample::Series;
use depmeter_sample::sampler::{Drawn, Pool, Sampler, Unit};

use crate::limits::HEAD_ROWS;
use crate::typing::numbered_dates;
use crate::{Column, Error, Reader, Table, wanted};

/// How many rows to keep, and which belong together.
#[derive(Clone, Debug, Default)]
pub struct Sampling {
    /// The most rows.
    pub rows: usize,
    /// The seed of the choice.
    pub seed: u64,
    /// Rows that share a value of this column are kept together. By default those of a unit, such
    /// as `patient` or `store_id`, are.
    pub group: Option<String>,
    /// Keeps stretches of consecutive rows, as it does by default for a table with a clock.
    pub ordered: bool,
    /// Takes single rows, whatever the table shows.
    pub independent: bool,
}

/// Whether the first values of a unit show groups that are small beside the whole table.
fn has_small_groups(head: &Series<'_>) -> bool {
    let changes = (1..head.rows()).filter(|&row| head.number(row) != head.number(row - 1)).count();
    let distinct = head.distinct();
    let is_counter = distinct == head.rows() && head.labels().is_empty();
    let stand_together = changes < 2 * distinct;
    distinct > 1 && !is_counter && (stand_together || 4 * distinct >= head.rows())
}

/// Whether the first values show times, or numbers that count time and tell most rows apart.
fn is_clock(head: &Series<'_>) -> bool {
    let is_counted = match head.clock_name() {
        Some(ClockName::Sure | ClockName::Part(_)) => true,
        Some(ClockName::Doubtful) => head.numbers().is_sorted(),
        _ => false,
    };
    let is_date = head.is_time() && head.clock_name() != Some(ClockName::Doubtful)
        || numbered_dates::read(head).is_some();
    is_date || is_counted && 2 * head.distinct() > head.rows()
}

impl Sampling {
    pub(crate) fn sampler(&self) -> Sampler {
        Sampler { rows: self.rows, seed: self.seed }
    }

    /// From the names of a table's columns and their first rows.
    pub(crate) fn unit(&self, names: &[String], heads: &[Option<Series<'_>>]) -> Unit {
        if self.independent {
            return Unit::Row;
        }
        let is_unit = |(name, head): (&String, &Option<Series<'_>>)| {
            UnitName::of(name).is_some() && head.as_ref().is_some_and(has_small_groups)
        };
        let group = match &self.group {
            Some(group) => wanted::named(names, std::slice::from_ref(group)).first().copied(),
            None if self.ordered => None,
            None => names.iter().zip(heads).position(is_unit),
        };
        match group {
            Some(column) => Unit::Group(column),
            None if self.ordered || heads.iter().flatten().any(is_clock) => Unit::Stretch,
            None => Unit::Row,
        }
    }

    /// The ticket of each row of one `part` of a table that begins with `head`. A sample of the whole
    /// keeps the rows whose tickets are below the lowest one that does not fit.
    pub fn tickets(&self, head: &Table<'_>, part: &Table<'_>, first_row: usize) -> Vec<u64> {
        let unit = self.unit_of(head);
        let group = part.group(unit);
        self.of_rows(unit, first_row..first_row + part.rows, group)
            .map(|drawn| drawn.ticket)
            .collect()
    }

    fn unit_of(&self, table: &Table<'_>) -> Unit {
        let names: Vec<String> = table.columns.iter().map(|column| column.name.clone()).collect();
        let first: Vec<u32> = (0..HEAD_ROWS.min(table.rows) as u32).collect();
        let head = |column: &Column<'_>| Some(column.series.as_ref().ok()?.gathered(&first));
        self.unit(&names, &Vec::from_iter(table.columns.iter().map(head)))
    }

    /// The rows of a typed table, by their numbers. `group` is its column on those rows.
    fn of_rows(
        &self,
        unit: Unit,
        rows: Range<usize>,
        group: Option<&Series<'_>>,
    ) -> impl Iterator<Item = Drawn<()>> {
        rows.enumerate().map(move |(place, row)| {
            // Its text has all the digits of a long identifier, and is what a CSV file would hold.
            let name = group.and_then(|group| group.text(place)).unwrap_or_default();
            Drawn {
                ticket: self.sampler().ticket(unit, row as u64, name.as_bytes()),
                row: row as u64,
                content: (),
            }
        })
    }

    pub(crate) fn offer(
        &self,
        unit: Unit,
        rows: Range<usize>,
        group: Option<&Series<'_>>,
        pool: &mut Pool<()>,
    ) {
        self.of_rows(unit, rows, group).for_each(|drawn| pool.offer(drawn));
    }
}

impl<'a> Table<'a> {
    fn group(&self, unit: Unit) -> Option<&Series<'a>> {
        let Unit::Group(column) = unit else { return None };
        self.columns.get(column)?.series.as_ref().ok()
    }
}

/// The rows of a sample in their order, and if any of `all` were left out, the words that say so.
pub(crate) fn finish<T>(
    pool: Pool<T>,
    unit: Unit,
    names: &[String],
    all: u64,
) -> Result<(Vec<Drawn<T>>, Option<String>), Error> {
    let (drawn, is_whole) = pool.finish();
    if is_whole {
        return Ok((drawn, None));
    }
    let has_several = drawn.iter().any(|one| one.ticket != drawn[0].ticket);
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
    Ok((drawn, Some(format!("a sample of {all} rows{how}"))))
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
        let mut all = table.columns.iter().flat_map(|column| &column.series);
        if all.any(|series| series.rows() != table.rows) {
            return Err(Error::unreadable("table")("its columns differ in length"));
        }
        let (unit, mut pool) = (sampling.unit_of(&table), Pool::new(sampling.rows));
        sampling.offer(unit, 0..table.rows, table.group(unit), &mut pool);
        let (drawn, words) = finish(pool, unit, &names, table.rows as u64)?;
        if drawn.is_empty() {
            return Err(Error::Empty);
        }
        let kept: Vec<u32> = drawn.iter().map(|drawn| drawn.row as u32).collect();
        for column in &mut table.columns {
            for series in column.series.iter_mut().chain(&mut column.as_categories) {
                *series = series.gathered(&kept);
            }
        }
        table.rows = kept.len();
        table.form.extend(words.map(|words| format!(", {words}")));
        Ok(table)
    }
}
