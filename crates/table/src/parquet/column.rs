//! One column of a Parquet file, through its column reader.

use std::ops::Range;

use depmeter_sample::{Column as Values, Series};
use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::page::Page;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{FileReader, RowGroupReader};
use parquet::schema::types::ColumnDescPtr;

use super::chunk::Chunk;
use crate::cells::{Cells, Quick, Slots};
use crate::{Column, Error, Reader};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Numbers,
    Unsigned,
    /// Whole numbers that count so many tenths, hundredths and so on.
    Decimal(i32),
    Half,
    Times,
    Interval,
    Text,
}

fn kind(column: &ColumnDescPtr) -> Option<Kind> {
    use ConvertedType as Old;
    let is_bytes = matches!(column.physical_type(), Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY);
    Some(match (column.logical_type_ref(), column.converted_type()) {
        _ if column.max_rep_level() > 0 || column.path().parts().len() > 1 => return None,
        (Some(LogicalType::Decimal(_)), _) | (_, Old::DECIMAL) => {
            Kind::Decimal(column.type_scale())
        }
        (Some(LogicalType::Float16), _) => Kind::Half,
        (Some(LogicalType::Date | LogicalType::Time(_) | LogicalType::Timestamp(_)), _)
        | (
            _,
            Old::DATE
            | Old::TIME_MILLIS
            | Old::TIME_MICROS
            | Old::TIMESTAMP_MILLIS
            | Old::TIMESTAMP_MICROS,
        ) => Kind::Times,
        (_, Old::UINT_32 | Old::UINT_64) => Kind::Unsigned,
        (_, Old::INTERVAL) => Kind::Interval,
        (Some(LogicalType::String | LogicalType::Enum), _) | (_, Old::UTF8 | Old::ENUM) => {
            Kind::Text
        }
        _ if column.physical_type() == Type::INT96 => Kind::Times,
        _ if is_bytes => return None,
        _ => Kind::Numbers,
    })
}

/// The place among the leaves of the schema, and the description, of one of its fields.
fn leaf(file: &impl FileReader, field: usize) -> Option<(usize, ColumnDescPtr)> {
    let schema = file.metadata().file_metadata().schema_descr();
    let leaf =
        (field..schema.num_columns()).find(|&leaf| schema.get_column_root_idx(leaf) == field)?;
    Some((leaf, schema.column(leaf)))
}

pub(super) fn is_text(file: &impl FileReader, field: usize) -> bool {
    leaf(file, field).and_then(|(_, column)| kind(&column)) == Some(Kind::Text)
}

pub(super) struct Builder<'b> {
    field: usize,
    kind: Kind,
    is_ordered: bool,
    /// The rows to read, in order, and the number of those in the row groups so far.
    wanted: &'b [Range<usize>],
    passed: usize,
    /// For integers. A gap among floats is NaN.
    present: Vec<bool>,
    slots: Slots,
    cells: Cells,
    /// The categories of an ordered column, in their order.
    order: Vec<String>,
}

impl<'b> Builder<'b> {
    /// Nothing if the field holds neither numbers, times nor text.
    pub(super) fn new(
        file: &impl FileReader,
        field: usize,
        is_ordered: bool,
        wanted: &'b [Range<usize>],
    ) -> Option<Self> {
        let kind = kind(&leaf(file, field)?.1)?;
        let (slots, cells) = (Slots::Integers(Vec::new()), Cells::new(Quick::Nothing));
        Some(Self {
            field,
            kind,
            is_ordered: is_ordered && kind == Kind::Text,
            wanted,
            passed: 0,
            present: Vec::new(),
            slots,
            cells,
            order: Vec::new(),
        })
    }

    pub(super) fn read(&mut self, file: &impl FileReader) -> Result<()> {
        let found = leaf(file, self.field).filter(|(_, column)| kind(column) == Some(self.kind));
        let (leaf, column) = found.ok_or_else(|| {
            ParquetError::General("a column's type differs between the files".into())
        })?;
        for group in 0..file.num_row_groups() {
            let start = self.passed;
            let rows = file.metadata().row_group(group).num_rows().max(0) as usize;
            self.passed = start.saturating_add(rows);
            let later = &self.wanted[self.wanted.partition_point(|rows| rows.end <= start)..];
            let wanted = &later[..later.partition_point(|rows| rows.start < self.passed)];
            if wanted.is_empty() {
                continue;
            }
            let group = file.get_row_group(group)?;
            if self.is_ordered {
                self.read_order(&*group, leaf)?;
            }
            let chunk = Chunk { depth: column.max_def_level(), start, end: self.passed, wanted };
            self.read_chunk(group.get_column_reader(leaf)?, chunk)?;
        }
        Ok(())
    }

    fn read_chunk(&mut self, reader: ColumnReader, chunk: Chunk<'_>) -> Result<()> {
        let kind = self.kind;
        let scaled = |whole: f64| {
            if let Kind::Decimal(scale) = kind { whole / 10_f64.powi(scale) } else { whole }
        };
        let big_endian = |bytes: &[u8]| {
            let sign = if bytes.first().is_some_and(|first| *first >= 128) { -1 } else { 0 };
            scaled(bytes.iter().fold(sign, |sum: i128, &byte| sum << 8 | i128::from(byte)) as f64)
        };
        match (reader, kind) {
            (ColumnReader::DoubleColumnReader(reader), _) => {
                self.floats(chunk, reader, |&value| value)
            }
            (ColumnReader::FloatColumnReader(reader), _) => {
                self.floats(chunk, reader, |&value| value.into())
            }
            (ColumnReader::BoolColumnReader(reader), _) => {
                self.integers(chunk, reader, |&value| value.into())
            }
            (ColumnReader::Int32ColumnReader(reader), Kind::Decimal(_)) => {
                self.floats(chunk, reader, |&value| scaled(value.into()))
            }
            (ColumnReader::Int64ColumnReader(reader), Kind::Decimal(_)) => {
                self.floats(chunk, reader, |&value| scaled(value as f64))
            }
            (ColumnReader::Int32ColumnReader(reader), Kind::Unsigned) => {
                self.integers(chunk, reader, |&value| (value as u32).into())
            }
            (ColumnReader::Int32ColumnReader(reader), _) => {
                self.integers(chunk, reader, |&value| value.into())
            }
            (ColumnReader::Int64ColumnReader(reader), _) => {
                self.integers(chunk, reader, |&value| value)
            }
            (ColumnReader::Int96ColumnReader(reader), _) => {
                self.integers(chunk, reader, |value| value.to_micros())
            }
            (ColumnReader::FixedLenByteArrayColumnReader(reader), Kind::Half) => {
                self.floats(chunk, reader, |value| half(value.data()))
            }
            (ColumnReader::FixedLenByteArrayColumnReader(reader), Kind::Interval) => {
                self.floats(chunk, reader, |value| interval_days(value.data()))
            }
            (ColumnReader::FixedLenByteArrayColumnReader(reader), _) => {
                self.floats(chunk, reader, |value| big_endian(value.data()))
            }
            (ColumnReader::ByteArrayColumnReader(reader), Kind::Decimal(_)) => {
                self.floats(chunk, reader, |value| big_endian(value.data()))
            }
            (ColumnReader::ByteArrayColumnReader(reader), _) => chunk.visit(reader, |batch| {
                for value in batch.rows() {
                    let bytes = value.map_or(&[][..], |value| value.data());
                    self.cells.push(String::from_utf8_lossy(bytes).trim());
                }
            }),
        }
    }

    fn floats<T: DataType>(
        &mut self,
        chunk: Chunk<'_>,
        reader: ColumnReaderImpl<T>,
        convert: impl Fn(&T::T) -> f64,
    ) -> Result<()> {
        let floats = self.slots.floats();
        // Earlier files had integers here.
        for (float, is_present) in floats.iter_mut().zip(self.present.drain(..)) {
            *float = if is_present { *float } else { f64::NAN };
        }
        chunk.visit(reader, |batch| batch.append_to(floats, f64::NAN, &convert))
    }

    fn integers<T: DataType>(
        &mut self,
        chunk: Chunk<'_>,
        reader: ColumnReaderImpl<T>,
        convert: impl Fn(&T::T) -> i64,
    ) -> Result<()> {
        match &mut self.slots {
            Slots::Integers(integers) => chunk.visit(reader, |batch| {
                batch.append_to(integers, 0, &convert);
                batch.append_to(&mut self.present, false, |_| true);
            }),
            // An earlier file had floats here.
            Slots::Floats(_) => self.floats(chunk, reader, |value| convert(value) as f64),
        }
    }

    /// A dictionary page holds each text after its length in four bytes.
    fn read_order(&mut self, group: &dyn RowGroupReader, leaf: usize) -> Result<()> {
        let Some(Page::DictionaryPage { buf, .. }) =
            group.get_column_page_reader(leaf)?.get_next_page()?
        else {
            return Ok(());
        };
        let (mut rest, mut order) = (&buf[..], Vec::new());
        while let Some((length, texts)) = rest.split_first_chunk()
            && let Some((text, after)) =
                texts.split_at_checked(u32::from_le_bytes(*length) as usize)
        {
            order.push(String::from_utf8_lossy(text).trim().to_owned());
            rest = after;
        }
        if order.len() > self.order.len() {
            self.order = order;
        }
        Ok(())
    }

    pub(super) fn finish(self, reader: &Reader, name: &str) -> Column<'static> {
        let Self { kind, present, slots, cells, order, .. } = self;
        let series = match slots {
            _ if kind == Kind::Text => {
                let places: Vec<Option<i64>> = cells
                    .texts
                    .iter()
                    .map(|text| Some(order.iter().position(|label| *label == **text)? as i64))
                    .collect();
                let is_listed = cells
                    .texts
                    .iter()
                    .zip(&places)
                    .all(|(text, place)| text.is_empty() || place.is_some());
                if order.is_empty() || !is_listed {
                    return reader.typed_text(name, cells);
                }
                Series::integers(name, cells.kept.iter().map(|kept| places[kept.text as usize]))
                    .map(|series| series.with_labels(order))
            }
            Slots::Floats(floats) => Series::floats(name, floats),
            Slots::Integers(mut integers) => {
                // Numbers past 2⁶³ keep their order if all are lowered by that.
                if kind == Kind::Unsigned && integers.iter().any(|&whole| whole < 0) {
                    integers.iter_mut().for_each(|whole| *whole ^= i64::MIN);
                }
                Values::integers(name, integers)
                    .and_then(|values| Series::with_gaps(values, &present))
            }
        };
        match series {
            Ok(series) if kind == Kind::Times => series.into_times().into(),
            Ok(series) => series.into(),
            Err(_) => Column::failed(name, Error::Empty),
        }
    }
}

/// A float of 16 bits: a sign, 5 bits of exponent and 10 of fraction.
fn half(bytes: &[u8]) -> f64 {
    let bits = bytes.first_chunk().map_or(u16::MAX, |bytes| u16::from_le_bytes(*bytes));
    let fraction = f64::from(bits & 0x3ff) / 1024.0;
    let size = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction * 2_f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1.0 + fraction) * 2_f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// From months, days and milliseconds.
fn interval_days(bytes: &[u8]) -> f64 {
    let parts = bytes.as_chunks().0.iter().map(|part| f64::from(u32::from_le_bytes(*part)));
    parts.zip([30.4375, 1.0, 1.0 / 86_400_000.0]).map(|(count, days)| count * days).sum()
}
