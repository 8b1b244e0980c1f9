//! One file of a table.

use std::ops::Range;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{Field, SchemaRef};
use indexmap::IndexSet;
use serde_json::Value;

use super::convert::Converter;
use super::parquet::ParquetFile;
use super::{feather, within};
use crate::folder::Key;
use crate::source::{Format, Stored};
use crate::{Error, distinct_names};

enum Content {
    Parquet(ParquetFile),
    Batches(Vec<RecordBatch>),
}

pub(crate) struct Part {
    content: Content,
    schema: SchemaRef,
    /// Those of the schema's fields, and then those of the keys.
    names: IndexSet<String>,
    /// The values that the names of its folders give to further columns.
    keys: Vec<String>,
    /// The columns that pandas saved from its index.
    index: Vec<Value>,
}

impl Part {
    /// A key that the file has as a column too is left to the file.
    pub(crate) fn open(stored: Stored, format: Format, keys: Vec<Key>) -> Result<Self, Error> {
        let (schema, content) = if format == Format::Parquet {
            let file = guarded("Parquet file", || ParquetFile::open(stored))?;
            (file.schema(), Content::Parquet(file))
        } else {
            let (schema, batches) = guarded("Arrow file", || feather::read(&stored, format))?;
            (schema, Content::Batches(batches))
        };
        let fields = schema.fields().iter().map(|field| field.name().as_str());
        let mut names = IndexSet::from_iter(distinct_names(fields));
        let keys = keys.into_iter().filter(|key| names.insert(key.name.clone()));
        let keys = keys.map(|key| key.value).collect();
        let pandas = schema.metadata().get("pandas").and_then(|text| text.parse::<Value>().ok());
        let index = pandas.and_then(|pandas| pandas["index_columns"].as_array().cloned());
        Ok(Self { content, schema, names, keys, index: index.unwrap_or_default() })
    }

    pub(crate) fn names(&self) -> &IndexSet<String> {
        &self.names
    }

    pub(super) fn rows(&self) -> usize {
        match &self.content {
            Content::Parquet(file) => file.rows(),
            Content::Batches(batches) => batches.iter().map(RecordBatch::num_rows).sum(),
        }
    }

    pub(super) fn is_index(&self, name: &str) -> bool {
        self.index.iter().any(|column| column == name)
    }

    /// Lists and structures in Parquet are not worth decoding, since no column is made of them.
    fn skips(&self, field: &Field) -> bool {
        matches!(self.content, Content::Parquet(_)) && field.data_type().is_nested()
    }

    /// Adds these runs of rows to each converter. A column that this part lacks has gaps here.
    pub(super) fn read(
        &self,
        runs: &[Range<usize>],
        converters: &mut [Converter],
    ) -> Result<(), Error> {
        let (rows, fields) = (runs.iter().map(Range::len).sum(), self.schema.fields());
        let mut stored: Vec<(usize, &mut Converter)> = Vec::new();
        for converter in converters {
            match self.names.get_index_of(converter.name()) {
                None => converter.push_gaps(rows),
                Some(place) if place >= fields.len() => {
                    converter.push_repeated(&self.keys[place - fields.len()], rows)
                }
                Some(place) if self.skips(&fields[place]) => converter.refuse(),
                Some(place) => stored.push((place, converter)),
            }
        }
        if rows == 0 || stored.is_empty() {
            return Ok(());
        }
        stored.sort_by_key(|(place, _)| *place);
        let places: Vec<usize> = stored.iter().map(|(place, _)| *place).collect();
        let mut take = |arrays: &[ArrayRef]| {
            for ((place, converter), array) in stored.iter_mut().zip(arrays) {
                converter.push(&fields[*place], array);
            }
        };
        match &self.content {
            Content::Parquet(file) => guarded("Parquet file", || file.read(&places, runs, take))?,
            Content::Batches(batches) => {
                let mut start = 0;
                for batch in batches {
                    for run in within(runs, start..start + batch.num_rows()) {
                        let slice =
                            |&place: &usize| batch.column(place).slice(run.start, run.len());
                        take(&Vec::from_iter(places.iter().map(slice)));
                    }
                    start += batch.num_rows();
                }
            }
        }
        Ok(())
    }
}

/// The decoders panic on some damaged files.
fn guarded<R, E: std::fmt::Display>(
    kind: &'static str,
    work: impl FnOnce() -> Result<R, E>,
) -> Result<R, Error> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(Error::unreadable(kind)),
        Err(_) => Err(Error::unreadable(kind)("it is damaged")),
    }
}
