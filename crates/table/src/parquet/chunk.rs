//! The wanted rows of one column of one row group, a batch at a time.

use std::ops::Range;

use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};

/// The rows decoded at a time.
const BATCH: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Chunk<'c> {
    /// The definition level of a value that is present.
    pub(super) depth: i16,
    /// Its rows in the whole table, and the ranges to read that reach into them.
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) wanted: &'c [Range<usize>],
}

/// Some consecutive rows.
pub(super) struct Batch<T> {
    /// Those that are present.
    values: Vec<T>,
    /// The definition level of each row, unless the column can have no gaps.
    levels: Vec<i16>,
    depth: i16,
    count: usize,
}

impl Chunk<'_> {
    pub(super) fn visit<T: DataType>(
        self,
        mut reader: ColumnReaderImpl<T>,
        mut take: impl FnMut(&Batch<T::T>),
    ) -> Result<()> {
        let mut batch =
            Batch { values: Vec::new(), levels: Vec::new(), depth: self.depth, count: 0 };
        let mut row = self.start;
        for wanted in self.wanted {
            if row < wanted.start {
                row += reader.skip_records(wanted.start - row)?;
            }
            while row < wanted.end.min(self.end) {
                batch.levels.clear();
                batch.values.clear();
                let count = BATCH.min(wanted.end.min(self.end) - row);
                (batch.count, ..) =
                    reader.read_records(count, Some(&mut batch.levels), None, &mut batch.values)?;
                if batch.count == 0 {
                    return Err(ParquetError::EOF("a column ends too soon".into()));
                }
                row += batch.count;
                take(&batch);
            }
        }
        Ok(())
    }
}

impl<T> Batch<T> {
    pub(super) fn rows(&self) -> impl Iterator<Item = Option<&T>> {
        let mut values = self.values.iter();
        (0..self.count).map(move |row| {
            let is_present = self.levels.get(row).is_none_or(|&level| level == self.depth);
            if is_present { values.next() } else { None }
        })
    }

    /// Adds each row's converted value, or the `gap`.
    pub(super) fn append_to<U: Copy>(&self, all: &mut Vec<U>, gap: U, convert: impl Fn(&T) -> U) {
        if self.values.len() == self.count {
            all.extend(self.values.iter().map(convert));
        } else {
            all.extend(self.rows().map(|value| value.map_or(gap, &convert)));
        }
    }
}
