//! JSON lines: an object for each row. Its values take the same path as text in a typed source.

use std::io::{BufReader, Read};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::standard_json::Standard;
use crate::folder::Key;
use crate::limits::{MAX_BYTES, MAX_ROW, check_size};
use crate::typing::cells::{Cells, Quick};
use crate::{Column, Decimal, Error, Reader, Table, distinct_names};

#[derive(Default)]
pub(crate) struct Rows {
    /// By their keys, as those first occur. A column that has held a list or an object has no cells.
    columns: IndexMap<String, Option<Cells>>,
    count: usize,
}

pub(crate) fn read(reader: &Reader, input: impl Read) -> Result<Table<'static>, Error> {
    let mut rows = Rows::default();
    rows.add(input, &[])?;
    rows.into_table(reader)
}

/// Whether an input begins with two objects, and so is no single description.
pub(crate) fn has_several_rows(input: impl Read) -> bool {
    objects(input.take(MAX_ROW)).take(2).map_while(Result::ok).count() == 2
}

fn objects(input: impl Read) -> impl Iterator<Item = serde_json::Result<Map<String, Value>>> {
    serde_json::Deserializer::from_reader(BufReader::new(Standard::new(input))).into_iter()
}

impl Rows {
    /// Adds the rows of one file, and gives the names of the columns that it has.
    pub(crate) fn add(&mut self, input: impl Read, keys: &[Key]) -> Result<Vec<String>, Error> {
        let (mut input, before) = (input.take(MAX_BYTES + 1), self.count);
        let result = objects(&mut input).try_for_each(|object| {
            let mut object = object.map_err(Error::unreadable("JSON lines"))?;
            for key in keys {
                object.entry(&key.name).or_insert_with(|| key.value.as_str().into());
            }
            self.push(object)
        });
        Error::check_limit("bytes", MAX_BYTES, MAX_BYTES + 1 - input.limit())?;
        result?;
        let mut names = Vec::new();
        for (name, cells) in &self.columns {
            if cells.as_ref().is_some_and(|cells| cells.rows > before) {
                names.push(name.clone());
            }
        }
        Ok(names)
    }

    fn push(&mut self, object: Map<String, Value>) -> Result<(), Error> {
        for (key, value) in object {
            let quick = Quick::Numbers(Some(Decimal::Point));
            let quick = if value.is_string() { Quick::Nothing } else { quick };
            let column = self.columns.entry(key).or_insert_with(|| Some(Cells::new(quick)));
            let Some(cells) = column else { continue };
            fill(cells, self.count);
            match value {
                Value::Array(_) | Value::Object(_) => *column = None,
                Value::Null => cells.push(""),
                Value::Bool(flag) => cells.push(if flag { "1" } else { "0" }),
                Value::Number(number) => cells.push(&number.to_string()),
                Value::String(text) => cells.push(text.trim()),
            }
        }
        self.count += 1;
        check_size(self.count, self.columns.len())
    }

    pub(crate) fn into_table(self, reader: &Reader) -> Result<Table<'static>, Error> {
        if self.columns.is_empty() {
            return Err(Error::Empty);
        }
        let names = distinct_names(self.columns.keys().map(String::as_str));
        let column = |(cells, name): (Option<Cells>, String)| match cells {
            Some(mut cells) => {
                fill(&mut cells, self.count);
                let has_numbers = cells.quick_count() > 0;
                let decimal = if has_numbers { Some(Decimal::Point) } else { reader.decimal };
                reader.clone().decimal(decimal).typed_text(&name, cells)
            }
            None => Column::failed(&name, Error::Nested { column: name.clone() }),
        };
        let cells = Vec::from_iter(self.columns.into_values());
        let columns = cells.into_par_iter().zip(names).map(column).collect();
        Ok(Table { rows: self.count, ..Table::new(columns, "JSON lines") })
    }
}

/// The rows that lack a key have gaps.
fn fill(cells: &mut Cells, rows: usize) {
    (cells.rows..rows).for_each(|_| cells.push(""));
}
