//! The numbers that an Arrow array of each type holds.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, Field, IntervalUnit, TimeUnit};
use depmeter_sample::TimeKind;

use super::extension::Extension;
use super::store::{Counting, Store, Wholes};
use crate::periods::{DAY, Frequency, SECOND};

const DAYS_A_MONTH: f64 = 30.4375;

/// The values of an array of numbers, flags or times.
pub(super) fn numbers(field: &Field, array: &ArrayRef) -> Option<Store> {
    match Extension::of(field) {
        Some(Extension::Period(frequency)) => periods(array, frequency),
        Some(Extension::Int128 { is_signed }) => of_128_bits(array, is_signed),
        _ => plain_numbers(array),
    }
}

fn plain_numbers(array: &ArrayRef) -> Option<Store> {
    use TimeKind::{Date, Duration, OfDay};
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    let time = |tick: i64, kind: TimeKind| Counting::Time { tick, kind, is_utc: false };
    let tick = |unit: &TimeUnit| match unit {
        Second => SECOND,
        Millisecond => 1_000_000,
        Microsecond => 1000,
        Nanosecond => 1,
    };
    Some(match array.data_type() {
        DataType::Float64 => floats::<Float64Type>(array, |value| value),
        DataType::Float32 => floats::<Float32Type>(array, f64::from),
        DataType::Float16 => floats::<Float16Type>(array, f64::from),
        &DataType::Decimal32(_, scale) => decimals::<Decimal32Type>(array, scale),
        &DataType::Decimal64(_, scale) => decimals::<Decimal64Type>(array, scale),
        &DataType::Decimal128(_, scale) => decimals::<Decimal128Type>(array, scale),
        &DataType::Decimal256(_, scale) => long_decimals(array, scale),
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            floats::<IntervalMonthDayNanoType>(array, |span| {
                DAYS_A_MONTH * f64::from(span.months)
                    + f64::from(span.days)
                    + span.nanoseconds as f64 / DAY as f64
            })
        }
        DataType::Boolean => counted(
            array,
            array.as_boolean().values().iter().map(i64::from).collect(),
            Counting::Things,
        ),
        DataType::Int8 => wholes::<Int8Type>(array),
        DataType::Int16 => wholes::<Int16Type>(array),
        DataType::Int32 => wholes::<Int32Type>(array),
        DataType::Int64 => wholes::<Int64Type>(array),
        DataType::UInt8 => wholes::<UInt8Type>(array),
        DataType::UInt16 => wholes::<UInt16Type>(array),
        DataType::UInt32 => wholes::<UInt32Type>(array),
        DataType::UInt64 => wide::<UInt64Type>(array),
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

fn wholes<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &ArrayRef) -> Store {
    let values = array.as_primitive::<T>().values().iter().map(|&whole| whole.into());
    counted(array, values.collect(), Counting::Things)
}

fn wide<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &ArrayRef) -> Store {
    Store::of_wide(array.as_primitive::<T>().iter().map(|whole| whole.map(Into::into)).collect())
}

/// Those without a fraction keep all their digits, since warehouses export every integer so.
fn decimals<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &ArrayRef, scale: i8) -> Store {
    let unit = 10_f64.powi(scale.into());
    if scale == 0 {
        wide::<T>(array)
    } else {
        floats::<T>(array, |whole| whole.into() as f64 / unit)
    }
}

fn long_decimals(array: &ArrayRef, scale: i8) -> Store {
    let values = array.as_primitive::<Decimal256Type>();
    if scale == 0 && values.iter().flatten().all(|whole| whole.to_i128().is_some()) {
        return Store::of_wide(values.iter().map(|whole| whole?.to_i128()).collect());
    }
    floats::<Decimal256Type>(array, |whole| {
        let (low, high) = whole.to_parts();
        let long = || high as f64 * 2_f64.powi(128) + low as f64;
        whole.to_i128().map_or_else(long, |whole| whole as f64) / 10_f64.powi(scale.into())
    })
}

/// Unsigned ones from 2¹²⁷ up make floats, as they do in text.
fn of_128_bits(array: &ArrayRef, is_signed: bool) -> Option<Store> {
    let whole = |bytes: Option<&[u8]>| Some(i128::from_le_bytes(*bytes?.first_chunk()?));
    let values = Vec::from_iter(array.as_fixed_size_binary_opt()?.iter().map(whole));
    if is_signed || values.iter().flatten().all(|&whole| whole >= 0) {
        return Some(Store::of_wide(values));
    }
    let float = |whole: Option<i128>| whole.map_or(f64::NAN, |whole| whole.cast_unsigned() as f64);
    Some(Store::Floats(values.into_iter().map(float).collect()))
}

fn periods(array: &ArrayRef, frequency: Frequency) -> Option<Store> {
    let ordinals = array.as_primitive_opt::<Int64Type>()?;
    let starts = ordinals.iter().map(|ordinal| ordinal.map_or(Some(0), |own| frequency.start(own)));
    let counting = Counting::Time { tick: frequency.tick(), kind: TimeKind::Date, is_utc: false };
    Some(counted(array, starts.collect::<Option<_>>()?, counting))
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
