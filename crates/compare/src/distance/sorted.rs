//! The distance sums of two single columns, in O(n log n).
//!
//! With the rows in order of x, Σ_{i<j} (xⱼ − xᵢ)·|yⱼ − yᵢ| = Σⱼ xⱼ·(2Lⱼ − bⱼ), where bⱼ sums the
//! distances in y from row j to all rows, and Lⱼ to the rows before it. Lⱼ follows from the count
//! and the sum of the smaller y seen so far.

use depmeter_measure::{Column, Error};
use depmeter_simd::vectorize;

use super::{Sums, Total, accurate_sum};
use crate::prefix::{PrefixCounts, PrefixSums};

pub(super) fn sums(x: &Column<'_>, y: &Column<'_>) -> Result<Sums, Error> {
    let (x_values, y_values) = (about_median(x)?, about_median(y)?);
    let y_positions = y.ranking().positions();
    let keys: Vec<u32> = x.ranking().order().iter().map(|&row| y_positions[row as usize]).collect();
    let in_order_of_x =
        |values: &[f64]| keys.iter().map(|&key| values[key as usize]).collect::<Vec<f64>>();
    let rows = [distance_sums(&x_values), in_order_of_x(&distance_sums(&y_values))];
    let squares = [squared_distances(&x_values), squared_distances(&y_values)];
    let y_values = in_order_of_x(&y_values);

    let (mut counts, mut sums) = (PrefixCounts::new(keys.len()), PrefixSums::new(keys.len()));
    let (mut all_before, mut product) = (Total::default(), Total::default());
    vectorize!(_ => for (position, (&key, &y)) in keys.iter().zip(&y_values).enumerate() {
        let (count_below, sum_below) = (f64::from(counts.add(key as usize)), sums.add(key as usize, y));
        let to_earlier = y * (2.0 * count_below - position as f64) - 2.0 * sum_below + all_before.value();
        product.add(x_values[position] * (2.0 * to_earlier - rows[1][position]));
        all_before.add(y);
    });
    Ok(Sums { product: 2.0 * product.value(), squares, rows })
}

/// The sorted values less their median, which keeps the sums small and is exact for integers.
fn about_median(column: &Column<'_>) -> Result<Vec<f64>, Error> {
    let (values, order) = (&column.scaled()?.values, column.ranking().order());
    let median = values[order[order.len() / 2] as usize];
    Ok(order.iter().map(|&row| values[row as usize] - median).collect())
}

/// Σⱼ |vᵢ − vⱼ| for each of the sorted values.
fn distance_sums(sorted: &[f64]) -> Vec<f64> {
    let (total, rows) = (accurate_sum(sorted.iter().copied()), sorted.len() as f64);
    let mut below = Total::default();
    let sums = sorted.iter().enumerate().map(|(position, &value)| {
        let sum = value * (2.0 * position as f64 - rows) + total - 2.0 * below.value();
        below.add(value);
        sum
    });
    sums.collect()
}

/// Σᵢⱼ (vᵢ − vⱼ)².
fn squared_distances(values: &[f64]) -> f64 {
    let squares = accurate_sum(values.iter().map(|value| value * value));
    2.0 * (values.len() as f64 * squares - accurate_sum(values.iter().copied()).powi(2))
}
