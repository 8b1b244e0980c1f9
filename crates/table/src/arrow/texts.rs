//! The cells of an Arrow array as text.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StructArray, UInt64Array, downcast_run_array};
use arrow_schema::{DataType, Field};
use arrow_select::take::take;

use super::arrays::numbers;
use super::extension::Extension;
use crate::in_named_zone;
use crate::typing::written;

/// The bytes of a UUID.
const UUID: i32 = 16;

pub(super) fn is_text(kind: &DataType) -> bool {
    matches!(kind, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View)
}

/// Impala and older writers store text as bytes, without saying so.
pub(super) fn is_bytes(kind: &DataType) -> bool {
    matches!(kind, DataType::Binary | DataType::LargeBinary | DataType::BinaryView)
}

/// Hands over each cell of an array of text, in which a gap is empty. Nothing if it holds anything else.
pub(super) fn for_each_text(array: &ArrayRef, mut take: impl FnMut(&str)) -> Option<()> {
    let mut take = |text: Option<&str>| take(text.unwrap_or_default().trim());
    let mut decode = |bytes: Option<&[u8]>| {
        take(bytes.map(str::from_utf8).transpose().ok()?);
        Some(())
    };
    match array.data_type() {
        DataType::Binary => array.as_binary::<i32>().iter().try_for_each(&mut decode)?,
        DataType::LargeBinary => array.as_binary::<i64>().iter().try_for_each(&mut decode)?,
        DataType::BinaryView => array.as_binary_view().iter().try_for_each(&mut decode)?,
        DataType::Utf8 => array.as_string::<i32>().iter().for_each(take),
        DataType::LargeUtf8 => array.as_string::<i64>().iter().for_each(take),
        DataType::Utf8View => array.as_string_view().iter().for_each(take),
        DataType::FixedSizeBinary(UUID) => {
            for bytes in array.as_fixed_size_binary() {
                let uuid = bytes.and_then(<[u8]>::first_chunk).copied().map(u128::from_be_bytes);
                take(uuid.map(|uuid| format!("uuid-{uuid:032x}")).as_deref());
            }
        }
        _ => return None,
    }
    Some(())
}

/// Each cell of an Arrow array as people write it, and a gap as empty text. Nothing for lists and their like.
pub fn arrow_texts(field: &Field, array: &ArrayRef) -> Option<Vec<String>> {
    if array.logical_null_count() == array.len() {
        return Some(vec![String::new(); array.len()]);
    }
    if let Some(plain) = without_runs(array) {
        return arrow_texts(field, &plain);
    }
    if let Some(coded) = array.as_any_dictionary_opt() {
        return arrow_texts(field, &take(coded.values(), coded.keys(), None).ok()?);
    }
    if let Some(bins) = array.as_struct_opt() {
        return of_bins(field, bins);
    }
    let mut texts = Vec::new();
    let Some(store) = numbers(field, array) else {
        for_each_text(array, |text| texts.push(text.to_owned()))?;
        return Some(texts);
    };
    let mut series = store.into_series(field.name())?;
    if let DataType::Timestamp(_, Some(zone)) = array.data_type() {
        series = in_named_zone(series, zone);
    }
    for row in 0..series.rows() {
        texts.push(written::text(&series, row).unwrap_or_default());
    }
    Some(texts)
}

/// Such as `(0, 10]`, if the field says that the structures are intervals.
fn of_bins(field: &Field, bins: &StructArray) -> Option<Vec<String>> {
    let Extension::Interval([open, close]) = Extension::of(field)? else { return None };
    let lefts = arrow_texts(field, bins.column_by_name("left")?)?;
    let rights = arrow_texts(field, bins.column_by_name("right")?)?;
    let mut texts = vec![String::new(); bins.len()];
    for row in (0..bins.len()).filter(|&row| bins.is_valid(row)) {
        texts[row] = format!("{open}{}, {}{close}", lefts[row], rights[row]);
    }
    Some(texts)
}

/// A run-end encoded array with a value for each row. Nothing for any other array.
pub(super) fn without_runs(array: &ArrayRef) -> Option<ArrayRef> {
    downcast_run_array! {
        array => {
            let places = (0..array.len()).map(|row| array.get_physical_index(row) as u64);
            take(array.values(), &UInt64Array::from_iter_values(places), None).ok()
        }
        _ => None,
    }
}
