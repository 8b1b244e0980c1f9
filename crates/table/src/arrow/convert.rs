//! From Arrow arrays to a column. Parquet, Feather and Python's frames all take this way.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, Field};

use super::arrays::numbers;
use super::store::Store;
use super::texts::{arrow_texts, for_each_text, without_runs};
use crate::typing::cells::{Cells, Quick};
use crate::typing::labels;
use crate::{Column, Error, Reader, as_categories, in_named_zone};

pub(super) struct Converter {
    name: String,
    store: Store,
    /// Those that it will have in the end, or 0 if that is not known.
    rows: usize,
    /// Whether the type says that the values are categories, and then their order if they have one.
    is_categorical: bool,
    order: Vec<String>,
    /// The name of the zone of its times.
    zone: Option<Arc<str>>,
    /// The latest dictionary, with the place of each of its entries among the texts.
    dictionary: Option<(ArrayRef, Vec<u32>)>,
}

impl Converter {
    pub(super) fn new(name: &str, rows: usize) -> Self {
        let (store, order) = (Store::Gaps(0), Vec::new());
        Self {
            name: name.to_owned(),
            store,
            rows,
            is_categorical: false,
            order,
            zone: None,
            dictionary: None,
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn refuse(&mut self) {
        self.store = Store::Failed(Error::Nested { column: self.name.clone() });
    }

    pub(super) fn push_gaps(&mut self, rows: usize) {
        self.append(Store::Gaps(rows));
    }

    pub(super) fn push_repeated(&mut self, text: &str, rows: usize) {
        self.with_cells(|cells| {
            let text = cells.intern(text);
            (0..rows).for_each(|_| cells.push_interned(text));
        });
    }

    /// The `field` has the type that was declared, which the array's may differ from.
    pub(super) fn push(&mut self, field: &Field, array: &ArrayRef) {
        if array.logical_null_count() == array.len() && !array.data_type().is_nested() {
            return self.push_gaps(array.len());
        }
        if let Some(plain) = without_runs(array) {
            return self.push(field, &plain);
        }
        self.is_categorical |= matches!(field.data_type(), DataType::Dictionary(..));
        if let DataType::Timestamp(_, zone) = array.data_type() {
            self.zone.clone_from(zone);
        }
        if array.as_any_dictionary_opt().is_some() {
            self.push_dictionary(field, array);
        } else if let Some(numbers) = numbers(field, array) {
            self.is_categorical &= field.dict_is_ordered() != Some(true);
            self.append(numbers);
        } else {
            let mut is_text = true;
            self.with_cells(|cells| {
                is_text = for_each_text(array, |text| cells.push(text)).is_some()
            });
            if !is_text {
                self.refuse();
            }
        }
    }

    fn push_dictionary(&mut self, field: &Field, array: &ArrayRef) {
        let coded = array.as_any_dictionary();
        let is_known =
            |(known, _): &(ArrayRef, _)| known.to_data().ptr_eq(&coded.values().to_data());
        let mut places = self.dictionary.take().filter(is_known).map(|(_, places)| places);
        if places.is_none() {
            let Some(entries) = arrow_texts(field, coded.values()) else { return self.refuse() };
            self.with_cells(|cells| {
                places = Some(entries.iter().map(|text| cells.intern(text)).collect())
            });
            if field.dict_is_ordered() == Some(true) && entries.len() > self.order.len() {
                self.order = entries;
            }
        }
        let Some(places) = places else { return };
        self.with_cells(|cells| {
            let (gap, nulls) = (cells.intern(""), coded.keys().nulls());
            for (row, key) in coded.normalized_keys().into_iter().enumerate() {
                let is_gap = nulls.is_some_and(|nulls| nulls.is_null(row));
                cells.push_interned(if is_gap { gap } else { places[key] });
            }
        });
        self.dictionary = Some((coded.values().clone(), places));
    }

    fn with_cells(&mut self, add: impl FnOnce(&mut Cells)) {
        if !matches!(self.store, Store::Text(_)) {
            self.append(Store::Text(Cells::new(Quick::Nothing).into()));
        }
        if let Store::Text(cells) = &mut self.store {
            add(cells);
        }
    }

    fn append(&mut self, more: Store) {
        let own = std::mem::replace(&mut self.store, Store::Gaps(0));
        let mixed = || Store::Failed(Error::MixedTypes { column: self.name.clone() });
        self.store = own.joined(more).unwrap_or_else(mixed);
        // A column that grows is copied whole.
        if let Store::Floats(values) = &mut self.store {
            values.reserve_exact(self.rows.saturating_sub(values.len()));
        }
    }

    pub(super) fn finish(self, reader: &Reader) -> Column<'static> {
        let name = self.name.as_str();
        let series = match self.store {
            Store::Failed(error) => return Column::failed(name, error),
            Store::Text(cells) if !self.is_categorical => return reader.typed_text(name, *cells),
            Store::Text(cells) => {
                let is_gap = |text: &str| text.is_empty() || reader.missing.is_named(text);
                let series = labels::as_written(name, &cells, is_gap);
                let ordered = labels::ordered(&series, &self.order).ok();
                return ordered.filter(|_| !self.order.is_empty()).unwrap_or(series).into();
            }
            numbers => numbers.into_series(name),
        };
        let Some(mut series) = series else { return Column::failed(name, Error::Empty) };
        if let Some(zone) = &self.zone {
            series = in_named_zone(series, zone);
        }
        if self.is_categorical { as_categories(&series).into() } else { series.into() }
    }
}
