//! Values freed of their offset and scale.

use depmeter_simd::vectorize;

/// A column made safe for arithmetic: each value is `(x − origin) / 2^exponent`, within ±2.
///
/// The origin is the value nearest to zero. That removes a large offset, yet costs no value digits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scaled {
    /// The shifted and scaled values.
    pub values: Vec<f64>,
    /// The power of two that restores the column's units.
    pub exponent: i32,
}

impl Scaled {
    pub(crate) fn from_floats(values: Vec<f64>) -> Self {
        // Scaling comes first, because a difference of two huge values overflows.
        let Self { mut values, exponent } = Self::normalised(values);
        let nearest =
            vectorize!(_ => values.iter().map(|value| value.to_bits().rotate_left(1)).min());
        let origin = f64::from_bits(nearest.unwrap_or(0).rotate_right(1));
        values.iter_mut().for_each(|value| *value -= origin);
        let shifted = Self::normalised(values);
        Self { exponent: exponent + shifted.exponent, ..shifted }
    }

    pub(crate) fn from_integers(values: impl Iterator<Item = i64> + Clone) -> Self {
        let origin = values.clone().min_by_key(|&value| (value.unsigned_abs(), value)).unwrap_or(0);
        let shift =
            |value: i64| value.abs_diff(origin) as f64 * if value < origin { -1.0 } else { 1.0 };
        Self::normalised(values.map(shift).collect())
    }

    fn normalised(mut values: Vec<f64>) -> Self {
        let largest = vectorize!(_ => values.iter().map(|value| value.abs().to_bits()).max());
        let exponent = libm::ilogb(f64::from_bits(largest.unwrap_or(0)).max(f64::MIN_POSITIVE));
        let factor = libm::scalbn(1.0, -exponent);
        values.iter_mut().for_each(|value| *value *= factor);
        Self { values, exponent }
    }
}
