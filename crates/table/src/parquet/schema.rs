//! What pandas and Arrow say of the columns, beyond Parquet's own types.

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::file::metadata::FileMetaData;
use serde_json::Value;

pub(super) struct Hints {
    pandas: Value,
    /// A FlatBuffers `Message`, as Arrow's `Schema.fbs` defines it.
    arrow: Vec<u8>,
}

impl Hints {
    pub(super) fn new(file: &FileMetaData) -> Self {
        let entry = |key: &str| {
            file.key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_deref()
        };
        let arrow = entry("ARROW:schema").and_then(|text| BASE64_STANDARD.decode(text).ok());
        Self {
            pandas: entry("pandas")
                .and_then(|text| serde_json::from_str(text).ok())
                .unwrap_or_default(),
            // A marker and the length come first.
            arrow: arrow.and_then(|bytes| Some(bytes.get(8..)?.to_vec())).unwrap_or_default(),
        }
    }

    pub(super) fn is_index(&self, name: &str) -> bool {
        self.pandas["index_columns"].as_array().is_some_and(|all| all.iter().any(|one| one == name))
    }

    /// Whether the column's dictionary lists its categories in their order.
    pub(super) fn is_ordered(&self, column: usize) -> bool {
        self.pandas["columns"][column]["metadata"]["ordered"] == true
            || self.arrow_order(column) == Some(1)
    }

    /// `Message.header`, `Schema.fields`, `Field.dictionary`, `DictionaryEncoding.isOrdered`.
    fn arrow_order(&self, column: usize) -> Option<u8> {
        let schema = self.follow(self.field(self.follow(0)?, 2)?)?;
        let fields = self.follow(self.field(schema, 1)?)?;
        let dictionary = self.follow(self.field(self.follow(fields + 4 + 4 * column)?, 4)?)?;
        self.arrow.get(self.field(dictionary, 2)?).copied()
    }

    fn bytes<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.arrow.get(at..)?.first_chunk().copied()
    }

    /// Where an offset points.
    fn follow(&self, at: usize) -> Option<usize> {
        Some(at + u32::from_le_bytes(self.bytes(at)?) as usize)
    }

    /// Where a table holds one of its fields, by way of its list of offsets.
    fn field(&self, table: usize, number: usize) -> Option<usize> {
        let offsets =
            table.checked_add_signed(-(i32::from_le_bytes(self.bytes(table)?) as isize))?;
        let short = |at: usize| {
            self.bytes(offsets + at).map(|bytes| usize::from(u16::from_le_bytes(bytes)))
        };
        let place = 4 + 2 * number;
        let offset = if place < short(0)? { short(place)? } else { 0 };
        (offset > 0).then_some(table + offset)
    }
}
