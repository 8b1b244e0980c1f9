//! Values in a form that is safe for arithmetic.

use depmeter_measure::{Error, Sample};

/// The columns of a sample, each shifted and all divided by one power of two.
pub(crate) struct OneScale {
    pub(crate) columns: Vec<Vec<f64>>,
    exponent: i32,
}

impl OneScale {
    pub(crate) fn new(sample: &Sample<'_>) -> Result<Self, Error> {
        let scaled =
            sample.columns().map(|column| column.scaled()).collect::<Result<Vec<_>, _>>()?;
        let exponent = scaled.iter().map(|column| column.exponent).max().unwrap_or(0);
        let columns = scaled.iter().map(|column| {
            let factor = libm::scalbn(1.0, column.exponent - exponent);
            column.values.iter().map(|value| value * factor).collect()
        });
        Ok(Self { columns: columns.collect(), exponent })
    }

    /// A length on this scale, in the units of the data.
    pub(crate) fn in_data_units(&self, length: f64) -> f64 {
        libm::scalbn(length, self.exponent).min(f64::MAX)
    }

    /// A length in the units of the data, on this scale.
    pub(crate) fn on_this_scale(&self, length: f64) -> f64 {
        libm::scalbn(length, -self.exponent)
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    depmeter_simd::vectorize!(simd => depmeter_simd::sum(simd, values)) / values.len() as f64
}

pub(crate) fn mean_product(a: &[f64], b: &[f64]) -> f64 {
    depmeter_simd::vectorize!(simd => depmeter_simd::dot(simd, a, b)) / a.len() as f64
}

pub(crate) fn centre(values: &mut [f64]) {
    let mean = mean(values);
    values.iter_mut().for_each(|value| *value -= mean);
}

/// The values with mean 0 and mean square 1. They must vary.
pub(crate) fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    centre(&mut values);
    let factor = 1.0 / mean_product(&values, &values).sqrt();
    values.iter_mut().for_each(|value| *value *= factor);
    values
}
