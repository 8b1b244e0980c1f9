//! Parquet files, whose columns bring their types.

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use crate::cells::Cells;
use crate::reader::check_size;
use crate::{Column, Error, Reader, Table, Values, distinct_names};

/// A column while it is read. Its first value sets the kind.
enum Builder {
    Unknown(usize),
    Floats(Vec<f64>),
    Integers(Vec<Option<i128>>),
    Times(Vec<Option<i64>>),
    Text(Cells),
    Nested,
}

/// The decoder panics on some damaged pages, and on types that it does not know.
pub(crate) fn read(reader: &Reader, bytes: Vec<u8>) -> Result<Table<'static>, Error> {
    let failed = Error::unreadable("Parquet file");
    std::panic::catch_unwind(|| decode(reader, bytes))
        .unwrap_or_else(|_| Err(failed("it is damaged, or has a column of an unknown type")))
}

fn decode(reader: &Reader, bytes: Vec<u8>) -> Result<Table<'static>, Error> {
    let failed = Error::unreadable("Parquet file");
    let file = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(&failed)?;
    let metadata = file.metadata().file_metadata();
    let names = distinct_names(metadata.schema().get_fields().iter().map(|field| field.name()));
    check_size(metadata.num_rows() as usize, names.len())?;
    let mut builders: Vec<Builder> = names.iter().map(|_| Builder::Unknown(0)).collect();
    let mut rows = 0;
    for row in file.get_row_iter(None).map_err(&failed)? {
        for (builder, (name, field)) in
            builders.iter_mut().zip(row.map_err(&failed)?.get_column_iter())
        {
            builder.push(field, reader.categorical.contains(name));
        }
        rows += 1;
    }
    if rows == 0 || names.is_empty() {
        return Err(Error::Empty);
    }
    let columns = names
        .into_iter()
        .zip(builders)
        .map(|(name, builder)| Column::new(name.clone(), builder.finish(&name, reader)));
    Ok(Table { columns: columns.collect(), rows, form: "Parquet".to_owned() })
}

impl Builder {
    fn push(&mut self, field: &Field, as_text: bool) {
        if let Self::Unknown(nulls) = *self
            && *field != Field::Null
        {
            *self = match field {
                Field::Bytes(_)
                | Field::Group(_)
                | Field::ListInternal(_)
                | Field::MapInternal(_) => Self::Nested,
                _ if as_text => Self::Text(Cells::default()),
                _ if float(field).is_some() => Self::Floats(Vec::new()),
                _ if integer(field).is_some() => Self::Integers(Vec::new()),
                _ if time(field).is_some() => Self::Times(Vec::new()),
                _ => Self::Text(Cells::default()),
            };
            (0..nulls).for_each(|_| self.push(&Field::Null, as_text));
        }
        match (self, field) {
            (Self::Unknown(nulls), _) => *nulls += 1,
            (Self::Floats(values), _) => values.push(float(field).unwrap_or(f64::NAN)),
            (Self::Integers(values), _) => values.push(integer(field)),
            (Self::Times(values), _) => values.push(time(field)),
            (Self::Text(cells), Field::Str(text)) => cells.push(text.trim()),
            (Self::Text(cells), _) => cells.push(&field.to_string()),
            (Self::Nested, _) => {}
        }
    }

    fn finish(self, name: &str, reader: &Reader) -> Result<Values, Error> {
        let missing = &reader.missing;
        match self {
            Self::Unknown(nulls) => Ok(Values::Floats(vec![f64::NAN; nulls])),
            Self::Floats(values) => {
                Ok(Values::Floats(values.into_iter().map(|value| missing.float(value)).collect()))
            }
            Self::Integers(values) => Ok(crate::whole_numbers(
                values.iter().map(|value| value.filter(|&value| !missing.is_whole_number(value))),
            )),
            Self::Times(values) => Ok(Values::Times(values)),
            // Text often holds dates, or numbers that one stray word kept from their type.
            Self::Text(cells) => reader.column(name, cells.iter()).values(),
            Self::Nested => Err(Error::Nested { column: name.to_owned() }),
        }
    }
}

fn float(field: &Field) -> Option<f64> {
    match *field {
        Field::Float16(value) => Some(value.into()),
        Field::Float(value) => Some(value.into()),
        Field::Double(value) => Some(value),
        _ => None,
    }
}

fn integer(field: &Field) -> Option<i128> {
    match *field {
        Field::Byte(value) => Some(value.into()),
        Field::Short(value) => Some(value.into()),
        Field::Int(value) => Some(value.into()),
        Field::Long(value) => Some(value.into()),
        Field::UByte(value) => Some(value.into()),
        Field::UShort(value) => Some(value.into()),
        Field::UInt(value) => Some(value.into()),
        Field::ULong(value) => Some(value.into()),
        _ => None,
    }
}

fn time(field: &Field) -> Option<i64> {
    match *field {
        Field::Date(ticks) | Field::TimeMillis(ticks) => Some(ticks.into()),
        Field::TimeMicros(ticks)
        | Field::TimestampMillis(ticks)
        | Field::TimestampMicros(ticks) => Some(ticks),
        _ => None,
    }
}
