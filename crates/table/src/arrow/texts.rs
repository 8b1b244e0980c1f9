//! The cells of an Arrow array as text.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt64Array, downcast_run_array};
use arrow_schema::{DataType, Field};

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
        return arrow_texts(
            field,
            &arrow_select::take::take(coded.values(), coded.keys(), None).ok()?,
        );
    }
    if let Some(bins) = array.as_struct_opt() {
        let Extension::Interval([open, close]) = Extension::of(field)? else { return None };
        let ends = |side: &str| arrow_texts(field, bins.column_by_name(side)?);
        let mut texts = Vec::new();
        for (left, right) in ends("left")?.iter().zip(ends("right")?) {
            let is_gap = bins.is_null(texts.len());
            texts.push(if is_gap {
                String::new()
            } else {
                format!("{open}{left}, {right}{close}")
            });
        }
        return Some(texts);
    }
    let mut texts = Vec::new();
    match numbers(field, array) {
        Some(store) => {
            let mut series = store.into_series(field.name())?;
            if let DataType::Timestamp(_, Some(zone)) = array.data_type() {
                series = in_named_zone(series, zone);
            }
            texts.extend(
                (0..series.rows()).map(|row| written::text(&series, row).unwrap_or_default()),
            );
        }
        None => for_each_text(array, |text| texts.push(text.to_owned()))?,
    }
    Some(texts)
}

/// A run-end encoded array with a value for each row. Nothing for any other array.
pub(super) fn without_runs(array: &ArrayRef) -> Option<ArrayRef> {
    downcast_run_array! {
        array => {
            let places = (0..array.len()).map(|row| array.get_physical_index(row) as u64);
            arrow_select::take::take(array.values(), &UInt64Array::from_iter_values(places), None).ok()
        }
        _ => None,
    }
}
