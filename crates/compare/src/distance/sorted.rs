//! The distance sums of two single columns, in O(n log n).
//!
//! With the rows in order of x, Σ_{i<j} (xⱼ − xᵢ)·|yⱼ − yᵢ| = Σⱼ xⱼ·(2Lⱼ − bⱼ), where bⱼ sums the
//! distances in y from row j to all rows, and Lⱼ to the rows before it. Lⱼ follows from the count
//! and the sum of the smaller y seen so far.

use depmeter_copula::Ranking;
use depmeter_measure::{Column, Error};
use depmeter_simd::{dot, vectorize};

use super::sums::{BLOCK, Margin, Sums, Total, accurate_dot, accurate_sum};
use crate::prefix::{PrefixCounts, PrefixSums};

/// One column in sorted order, with all that does not depend on its partner.
#[derive(Clone, Debug)]
pub struct Line {
    /// The values less their median, which keeps the sums small and is exact for integers.
    values: Vec<f64>,
    /// Σⱼ |vᵢ − vⱼ| for each of them.
    distances: Vec<f64>,
    margin: Margin,
}

impl Line {
    pub(super) fn new(column: &Column<'_>) -> Result<Self, Error> {
        let mut values = column.scaled_in_order()?;
        let (median, rows) = (values[values.len() / 2], values.len() as f64);
        values.iter_mut().for_each(|value| *value -= median);
        let total = accurate_sum(&values);
        let (mut below, mut imbalance) = (Total::default(), -rows);
        let distances = values.iter().map(|&value| {
            let sum = value * imbalance + total - 2.0 * below.value();
            below.add(value);
            imbalance += 2.0;
            sum
        });
        let distances: Vec<f64> = distances.collect();
        let squares = 2.0 * (rows * accurate_dot(&values, &values) - total * total);
        Ok(Self { margin: Margin::new(squares, &distances), values, distances })
    }
}

pub(super) fn sums([x, y]: [&Line; 2], [x_ranking, y_ranking]: [&Ranking; 2]) -> Sums {
    let (rows, y_positions) = (x.values.len(), y_ranking.positions());
    let mut counts = PrefixCounts::new(rows);
    let mut sums = PrefixSums::<f64, 8>::new(rows);
    let [mut all_before, mut product, mut row_product] = [Total::default(); 3];
    let mut keys = [0; BLOCK];
    let [mut values, mut distances, mut signed] = [[0.0; BLOCK]; 3];
    vectorize!(simd => for (block, order) in x_ranking.order().chunks(BLOCK).enumerate() {
        let (first, len) = (block * BLOCK, order.len());
        // Fetched ahead in loops of their own, the cache misses overlap.
        for (key, &row) in keys.iter_mut().zip(order) {
            *key = y_positions[row as usize] as usize;
        }
        for (index, &key) in keys[..len].iter().enumerate() {
            (values[index], distances[index]) = (y.values[key], y.distances[key]);
        }
        sums.fetch(&keys[..len]);
        for (index, (&key, &value)) in keys[..len].iter().zip(&values).enumerate() {
            let imbalance = 2 * i64::from(counts.add(key)) - (first + index) as i64;
            let sum_below = sums.add(key, value);
            let to_earlier = value * imbalance as f64 - 2.0 * sum_below + all_before.value();
            signed[index] = 2.0 * to_earlier - distances[index];
            all_before.add(value);
        }
        product.add(dot(simd, &x.values[first..], &signed));
        row_product.add(dot(simd, &x.distances[first..], &distances));
    });
    Sums {
        rows,
        product: 2.0 * product.value(),
        row_product: row_product.value(),
        margins: [x.margin, y.margin],
    }
}
