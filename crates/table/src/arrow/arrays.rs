//! What an Arrow array of each type holds.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use depmeter_sample::TimeKind;

use super::store::{Counting, SECOND, Store, Wholes};

const DAY: i64 = 86_400 * SECOND;
const DAYS_A_MONTH: f64 = 30.4375;

/// The bytes of a UUID.
pub(super) const UUID: i32 = 16;

pub(super) fn is_text(kind: &DataType) -> bool {
    matches!(kind, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View)
}

/// The values of an array of numbers, flags or times.
pub(super) fn numbers(array: &ArrayRef) -> Option<Store> {
    use Counting::{Signed, Unsigned};
    use TimeKind::{Date, Duration, OfDay};
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    let time = |tick: i64, kind: TimeKind| Counting::Time { tick, kind, is_utc: false };
    let tick = |unit: &TimeUnit| match unit {
        Second => SECOND,
        Millisecond => 1_000_000,
        Microsecond => 1000,
        Nanosecond => 1,
    };
    let scaled = |whole: f64, scale: i8| whole / 10_f64.powi(scale.into());
    Some(match array.data_type() {
        DataType::Float64 => floats::<Float64Type>(array, |value| value),
        DataType::Float32 => floats::<Float32Type>(array, f64::from),
        DataType::Float16 => floats::<Float16Type>(array, f64::from),
        &DataType::Decimal32(_, scale) => {
            floats::<Decimal32Type>(array, |whole| scaled(whole.into(), scale))
        }
        &DataType::Decimal64(_, scale) => {
            floats::<Decimal64Type>(array, |whole| scaled(whole as f64, scale))
        }
        &DataType::Decimal128(_, scale) => {
            floats::<Decimal128Type>(array, |whole| scaled(whole as f64, scale))
        }
        &DataType::Decimal256(_, scale) => floats::<Decimal256Type>(array, |whole| {
            let (low, high) = whole.to_parts();
            let wide = || high as f64 * 2_f64.powi(128) + low as f64;
            scaled(whole.to_i128().map_or_else(wide, |whole| whole as f64), scale)
        }),
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            floats::<IntervalMonthDayNanoType>(array, |span| {
                DAYS_A_MONTH * f64::from(span.months)
                    + f64::from(span.days)
                    + span.nanoseconds as f64 / DAY as f64
            })
        }
        DataType::Boolean => {
            counted(array, array.as_boolean().values().iter().map(i64::from).collect(), Signed)
        }
        DataType::Int8 => wholes::<Int8Type>(array, Signed),
        DataType::Int16 => wholes::<Int16Type>(array, Signed),
        DataType::Int32 => wholes::<Int32Type>(array, Signed),
        DataType::Int64 => wholes::<Int64Type>(array, Signed),
        DataType::UInt8 => wholes::<UInt8Type>(array, Signed),
        DataType::UInt16 => wholes::<UInt16Type>(array, Signed),
        DataType::UInt32 => wholes::<UInt32Type>(array, Signed),
        DataType::UInt64 => {
            let lowered = |whole: Option<u64>| whole.unwrap_or(0).cast_signed() ^ i64::MIN;
            counted(
                array,
                array.as_primitive::<UInt64Type>().iter().map(lowered).collect(),
                Unsigned,
            )
        }
        DataType::Date32 => ticks(array, time(DAY, Date)),
        DataType::Date64 => ticks(array, time(tick(&Millisecond), Date)),
        DataType::Timestamp(unit, zone) => {
            ticks(array, Counting::Time { tick: tick(unit), kind: Date, is_utc: zone.is_some() })
        }
        DataType::Time32(unit) | DataType::Time64(unit) => ticks(array, time(tick(unit), OfDay)),
        DataType::Duration(unit) => ticks(array, time(tick(unit), Duration)),
        _ => return None,
    })
}

fn floats<T: ArrowPrimitiveType>(array: &ArrayRef, float: impl Fn(T::Native) -> f64) -> Store {
    let array = array.as_primitive::<T>();
    Store::Floats(match array.null_count() {
        0 => array.values().iter().copied().map(float).collect(),
        _ => array.iter().map(|value| value.map_or(f64::NAN, &float)).collect(),
    })
}

fn wholes<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &ArrayRef, counting: Counting) -> Store {
    let values = array.as_primitive::<T>().values().iter().map(|&whole| whole.into());
    counted(array, values.collect(), counting)
}

/// Every type of time is an integer of 32 or 64 bits underneath.
fn ticks(array: &ArrayRef, counting: Counting) -> Store {
    let data = array.to_data();
    let mut values: Vec<i64> = match array.data_type().primitive_width() {
        Some(4) => data.buffer::<i32>(0)[..array.len()].iter().map(|&ticks| ticks.into()).collect(),
        _ => data.buffer::<i64>(0)[..array.len()].to_vec(),
    };
    // What lies under a gap must not decide the unit.
    for (ticks, has) in values.iter_mut().zip(array.nulls().into_iter().flatten()) {
        *ticks *= i64::from(has);
    }
    counted(array, values, counting)
}

fn counted(array: &ArrayRef, values: Vec<i64>, counting: Counting) -> Store {
    let present =
        array.nulls().map_or_else(|| vec![true; values.len()], |nulls| nulls.iter().collect());
    Store::Wholes(Wholes { values, present, counting })
}

/// A gap is empty.
pub(super) fn for_each_text(array: &ArrayRef, mut take: impl FnMut(&str)) {
    let mut take = |text: Option<&str>| take(text.unwrap_or_default().trim());
    match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().iter().for_each(take),
        DataType::LargeUtf8 => array.as_string::<i64>().iter().for_each(take),
        DataType::Utf8View => array.as_string_view().iter().for_each(take),
        _ => {
            for bytes in array.as_fixed_size_binary() {
                let uuid = bytes.and_then(<[u8]>::first_chunk).copied().map(u128::from_be_bytes);
                take(uuid.map(|uuid| format!("uuid-{uuid:032x}")).as_deref());
            }
        }
    }
}

/// The entries of a dictionary as text.
pub(super) fn entries(array: &ArrayRef) -> Option<Vec<String>> {
    let mut entries = Vec::new();
    if is_text(array.data_type()) {
        for_each_text(array, |text| entries.push(text.to_owned()));
        return Some(entries);
    }
    let text = |value: Option<String>| value.unwrap_or_default();
    Some(match numbers(array)? {
        Store::Wholes(Wholes { values, present, .. }) => values
            .iter()
            .zip(present)
            .map(|(whole, has)| text(has.then(|| whole.to_string())))
            .collect(),
        floats => floats
            .into_floats()?
            .iter()
            .map(|value| text((!value.is_nan()).then(|| value.to_string())))
            .collect(),
    })
}
