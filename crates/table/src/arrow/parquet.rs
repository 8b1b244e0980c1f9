//! A Parquet file, through the `parquet` crate's Arrow reader.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{IntervalDayTimeType, IntervalMonthDayNanoType, IntervalYearMonthType};
use arrow_array::{ArrayRef, IntervalMonthDayNanoArray};
use arrow_schema::{DataType, Field, IntervalUnit, Schema, SchemaRef, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder, RowSelection,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{FileMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::Type;

use super::int128::Rewritten;
use super::texts::{is_bytes, is_text};
use super::within;
use crate::source::{Seekable, Stored};

/// The rows decoded at a time.
const BATCH_ROWS: usize = 8192;

impl Length for Stored {
    fn len(&self) -> u64 {
        self.length()
    }
}

impl ChunkReader for Stored {
    type T = Box<dyn Seekable>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut input = self.open()?;
        input.seek(SeekFrom::Start(start))?;
        Ok(input)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        let mut bytes = Vec::with_capacity(length.min(self.length() as usize));
        self.get_read(start)?.take(length as u64).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub(super) struct ParquetFile {
    stored: Stored,
    /// The types as the file declares them.
    schema: SchemaRef,
    /// The types in which it is decoded.
    decoding: ArrowReaderMetadata,
    /// The reader gives either the days of an interval or its months. This asks for the months.
    months: Option<ArrowReaderMetadata>,
}

impl ParquetFile {
    pub(super) fn open(stored: Stored) -> Result<Self> {
        let metadata = Arc::new(ParquetMetaDataReader::new().parse_and_finish(&stored)?);
        let schema = Arc::new(declared_schema(metadata.file_metadata())?);
        let decoded_with = |interval: IntervalUnit| {
            let columns = metadata.file_metadata().schema().get_fields();
            let retyped = schema.fields().iter().zip(columns).map(|(field, column)| {
                Field::clone(field).with_data_type(decoded_as(field.data_type(), column, interval))
            });
            let retyped = Arc::new(Schema::new(Vec::from_iter(retyped)));
            let options = ArrowReaderOptions::new().with_schema(retyped);
            ArrowReaderMetadata::try_new(metadata.clone(), options)
        };
        let has_intervals =
            schema.fields().iter().any(|field| matches!(field.data_type(), DataType::Interval(_)));
        let months = has_intervals.then(|| decoded_with(IntervalUnit::YearMonth)).transpose()?;
        let decoding = decoded_with(IntervalUnit::DayTime)?;
        Ok(Self { stored, schema, decoding, months })
    }

    pub(super) fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn group_sizes(&self) -> impl Iterator<Item = usize> {
        self.decoding.metadata().row_groups().iter().map(|group| group.num_rows().max(0) as usize)
    }

    pub(super) fn rows(&self) -> usize {
        self.group_sizes().fold(0, usize::saturating_add)
    }

    /// Hands over some runs of rows of the fields at these places, which are in order.
    ///
    /// Each row group is read by itself, since a batch that spans two loses the order of a dictionary.
    pub(super) fn read(
        &self,
        places: &[usize],
        runs: &[Range<usize>],
        mut take: impl FnMut(&[ArrayRef]),
    ) -> Result<()> {
        let fields = ProjectionMask::roots(self.decoding.parquet_schema(), places.iter().copied());
        let mut end = 0;
        for (group, size) in self.group_sizes().enumerate() {
            end += size;
            let runs = within(runs, end - size..end);
            let mut missing: usize = runs.iter().map(Range::len).sum();
            if missing == 0 {
                continue;
            }
            let selection = (missing < size)
                .then(|| RowSelection::from_consecutive_ranges(runs.into_iter(), size));
            let batches = |types: &ArrowReaderMetadata| {
                let (stored, types) = (self.stored.clone(), types.clone());
                let mut builder = ParquetRecordBatchReaderBuilder::new_with_metadata(stored, types)
                    .with_projection(fields.clone())
                    .with_row_groups(vec![group])
                    .with_batch_size(BATCH_ROWS);
                if let Some(selection) = &selection {
                    builder = builder.with_row_selection(selection.clone());
                }
                builder.build()
            };
            let mut months = self.months.as_ref().map(batches).transpose()?;
            for batch in batches(&self.decoding)? {
                let (_, mut arrays, rows) = batch?.into_parts();
                if let Some(months) = months.as_mut().and_then(Iterator::next).transpose()? {
                    arrays.iter_mut().zip(months.columns()).for_each(add_months);
                }
                missing = missing.wrapping_sub(rows);
                take(&arrays);
            }
            if missing != 0 {
                return Err(ParquetError::EOF("a column does not have the stated rows".into()));
            }
        }
        Ok(())
    }
}

/// Parquet's own types, refined by any Arrow schema that the writer has added.
fn declared_schema(file: &FileMetaData) -> Result<Schema> {
    let mut entries = file.key_value_metadata().cloned().unwrap_or_default();
    let mut rewritten = None;
    if let Some(entry) = entries.iter_mut().find(|entry| entry.key == ARROW_SCHEMA_META_KEY)
        && let Some(text) = &mut entry.value
        && let Ok(mut bytes) = BASE64_STANDARD.decode(&text)
    {
        rewritten = Rewritten::in_stream(&mut bytes);
        *text = BASE64_STANDARD.encode(bytes);
    }
    let schema = parquet_to_arrow_schema(file.schema_descr(), Some(&entries))?;
    Ok(rewritten.unwrap_or_default().marked(&schema))
}

/// Text is decoded as a dictionary, so that each label is looked at once.
fn decoded_as(declared: &DataType, column: &Type, interval: IntervalUnit) -> DataType {
    let values = if let DataType::Dictionary(_, values) = declared { values } else { declared };
    match values {
        _ if !column.is_primitive() || values.is_nested() => declared.clone(),
        _ if is_text(values) || column.get_basic_info().converted_type() == ConvertedType::ENUM => {
            DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into())
        }
        _ if is_bytes(values) => {
            DataType::Dictionary(DataType::Int32.into(), DataType::Binary.into())
        }
        // As nanoseconds, these would wrap round after the year 2262.
        DataType::Timestamp(_, zone) if column.get_physical_type() == Physical::INT96 => {
            DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
        }
        DataType::Interval(_) => DataType::Interval(interval),
        _ => values.clone(),
    }
}

fn add_months((array, months): (&mut ArrayRef, &ArrayRef)) {
    let Some(days) = array.as_primitive_opt::<IntervalDayTimeType>() else { return };
    let whole =
        days.iter().zip(months.as_primitive::<IntervalYearMonthType>()).map(|(days, months)| {
            let nanoseconds = i64::from(days?.milliseconds) * 1_000_000;
            Some(IntervalMonthDayNanoType::make_value(months?, days?.days, nanoseconds))
        });
    *array = Arc::new(IntervalMonthDayNanoArray::from_iter(whole));
}
