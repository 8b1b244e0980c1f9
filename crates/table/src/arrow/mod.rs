//! Parquet and Arrow files, alone or as the parts of a folder. Their columns bring their types.

mod arrays;
mod convert;
mod extension;
mod feather;
mod int128;
mod parquet;
mod part;
mod store;
mod texts;

use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_schema::Field;
use depmeter_sample::sampler::{Pool, Unit};
use indexmap::IndexSet;
use rayon::prelude::*;

use crate::limits::{HEAD_ROWS, check_size};
use crate::sampling;
use crate::wanted::tell_of_others;
use crate::{Column, Error, Reader, Sampling, Series, Table};
use convert::Converter;
pub(crate) use part::Part;
pub use texts::arrow_texts;

/// Up to this many cells a table is read whole, so that nothing in it can depend on the columns asked
/// for.
const SMALL_CELLS: usize = 200_000;

/// The rows of a column of groups that are in memory while a sample is drawn.
const SAMPLED_AT_ONCE: usize = 1 << 21;

/// Columns are decoded together in this many bundles for each thread. Setting up a decoder takes time
/// for every column of the file, so one for each would be quadratic.
const BUNDLES_A_THREAD: usize = 8;

impl Reader {
    /// Converts one column of Arrow arrays, as those of a Parquet file are.
    pub fn arrow_column(&self, name: &str, field: &Field, arrays: &[ArrayRef]) -> Column<'static> {
        let mut converter = Converter::new(name, 0);
        arrays.iter().for_each(|array| converter.push(field, array));
        converter.finish(self)
    }
}

/// The parts of a table, whose columns are matched by name.
struct Parts<'p> {
    reader: &'p Reader,
    parts: &'p [Part],
    names: Vec<String>,
    rows: usize,
}

pub(crate) fn read(
    reader: &Reader,
    parts: &[Part],
    mut form: String,
) -> Result<Table<'static>, Error> {
    let names: IndexSet<&String> = parts.iter().flat_map(Part::names).collect();
    let names: Vec<String> = names.into_iter().cloned().collect();
    let rows = parts.iter().map(Part::rows).fold(0, usize::saturating_add);
    if rows == 0 || names.is_empty() {
        return Err(Error::Empty);
    }
    let mut is_read = reader.wanted(&names);
    let sampling = reader.sampling.as_ref().filter(|sampling| sampling.rows < rows);
    check_size(1, names.len())?;
    let wanted = is_read.iter().filter(|&&is_wanted| is_wanted).count();
    check_size(sampling.map_or(rows, |sampling| sampling.rows), wanted)?;
    if rows.saturating_mul(names.len()) <= SMALL_CELLS {
        is_read.fill(true);
    }

    let table = Parts { reader, parts, names, rows };
    let mut kept = Vec::from_iter(std::iter::once(0..rows));
    if sampling.is_some() || is_read.contains(&false) {
        let heads = table.stretch(&Vec::from_iter(0..is_read.len()), 0..HEAD_ROWS.min(rows))?;
        for (is_read, tells) in is_read.iter_mut().zip(tell_of_others(&heads)) {
            *is_read |= tells;
        }
        if let Some(sampling) = sampling {
            kept = table.sample(sampling, &heads, &mut form)?;
        }
    }
    let places: Vec<usize> = (0..is_read.len()).filter(|&place| is_read[place]).collect();
    let mut columns: Vec<Column<'_>> =
        table.names.iter().map(|name| Column::unread(name)).collect();
    for (&place, column) in places.iter().zip(table.columns(&places, &kept)?) {
        columns[place] = column;
    }
    Ok(Table { rows: kept.iter().map(Range::len).sum(), ..Table::new(columns, &form) })
}

impl Parts<'_> {
    /// The runs of rows that a sample keeps. The words for it are added to `form`.
    fn sample(
        &self,
        sampling: &Sampling,
        heads: &[Option<Series<'_>>],
        form: &mut String,
    ) -> Result<Vec<Range<usize>>, Error> {
        let (unit, mut pool) = (sampling.unit(&self.names, heads), Pool::new(sampling.rows));
        for start in (0..self.rows).step_by(SAMPLED_AT_ONCE) {
            let rows = start..self.rows.min(start + SAMPLED_AT_ONCE);
            let group = match unit {
                Unit::Group(place) => self.stretch(&[place], rows.clone())?.remove(0),
                _ => None,
            };
            sampling.offer(unit, rows, group.as_ref(), &mut pool);
        }
        let (drawn, words) = sampling::finish(pool, unit, &self.names, self.rows as u64)?;
        form.extend(words.map(|words| format!(", {words}")));
        let runs = drawn.chunk_by(|a, b| a.row + 1 == b.row);
        Ok(runs.map(|run| run[0].row as usize..run[0].row as usize + run.len()).collect())
    }

    /// Consecutive rows of those of some columns that can be read.
    fn stretch(
        &self,
        places: &[usize],
        rows: Range<usize>,
    ) -> Result<Vec<Option<Series<'static>>>, Error> {
        Ok(self.columns(places, &[rows])?.into_iter().map(|column| column.series.ok()).collect())
    }

    /// Some runs of rows of some columns.
    fn columns(
        &self,
        places: &[usize],
        runs: &[Range<usize>],
    ) -> Result<Vec<Column<'static>>, Error> {
        let size = places.len().div_ceil(BUNDLES_A_THREAD * rayon::current_num_threads()).max(1);
        let bundles = places.par_chunks(size).map(|bundle| self.bundle(bundle, runs));
        Ok(bundles.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn bundle(
        &self,
        places: &[usize],
        runs: &[Range<usize>],
    ) -> Result<Vec<Column<'static>>, Error> {
        let rows = runs.iter().map(Range::len).sum();
        let mut converters: Vec<Converter> =
            places.iter().map(|&place| Converter::new(&self.names[place], rows)).collect();
        let mut start = 0;
        for part in self.parts {
            part.read(&within(runs, start..start + part.rows()), &mut converters)?;
            start += part.rows();
        }
        let finish = |converter: Converter| {
            let mut column = converter.finish(self.reader);
            if self.parts[0].is_index(&column.name) {
                column.series = column.series.map(Series::into_index);
            }
            column
        };
        Ok(converters.into_iter().map(finish).collect())
    }
}

/// What lies in `span` of some runs of rows that are in order, counted from its start.
fn within(runs: &[Range<usize>], span: Range<usize>) -> Vec<Range<usize>> {
    let later = &runs[runs.partition_point(|run| run.end <= span.start)..];
    let inside = later.iter().take_while(|run| run.start < span.end);
    let cut = |run: &Range<usize>| {
        run.start.max(span.start) - span.start..run.end.min(span.end) - span.start
    };
    inside.map(cut).filter(|run| !run.is_empty()).collect()
}
