//! Sums and products of slices.

use fearless_simd::prelude::*;

/// Independent accumulators, to hide the latency of an addition.
const UNROLL: usize = 4;

/// Σ aᵢbᵢ over the length of the shorter slice.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let len = a.len().min(b.len());
    let a = a[..len].chunks_exact(UNROLL * lanes);
    let b = b[..len].chunks_exact(UNROLL * lanes);
    let tail: f64 = a.remainder().iter().zip(b.remainder()).map(|(a, b)| a * b).sum();
    let mut sums = [S::f64s::splat(simd, 0.0); UNROLL];
    for (a, b) in a.zip(b) {
        for (i, sum) in sums.iter_mut().enumerate() {
            let a = S::f64s::from_slice(simd, &a[i * lanes..][..lanes]);
            *sum = a.mul_add(S::f64s::from_slice(simd, &b[i * lanes..][..lanes]), *sum);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + tail
}

/// Σ aᵢ.
#[inline(always)]
pub fn sum<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let chunks = values.chunks_exact(UNROLL * lanes);
    let tail: f64 = chunks.remainder().iter().sum();
    let mut sums = [S::f64s::splat(simd, 0.0); UNROLL];
    for chunk in chunks {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum += S::f64s::from_slice(simd, &chunk[i * lanes..][..lanes]);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + tail
}

/// `target += factor · source`, over the length of the shorter slice.
#[inline(always)]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// Adds the dot product of each of `left` with each of `right` to `sums`, which has a row for each
/// of `left`. All have one length.
///
/// # Panics
///
/// If the lengths differ, or `sums` is too short.
pub fn add_products(left: &[&[f64]], right: &[&[f64]], sums: &mut [f64]) {
    crate::interrupt::checkpoint();
    crate::vectorize!(simd => for (start, right_part) in (0..).step_by(UNROLL).zip(right.chunks(UNROLL)) {
        let four = std::array::from_fn(|at| right_part[at.min(right_part.len() - 1)]);
        for (first, pair) in (0..).step_by(2).zip(left.chunks(2)) {
            let tile = tile(simd, [pair[0], pair[pair.len() - 1]], four);
            for (row, products) in tile.iter().enumerate().take(pair.len()) {
                let sums = &mut sums[(first + row) * right.len() + start..][..right_part.len()];
                sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
            }
        }
    });
}

/// Eight dot products for six loads.
#[inline(always)]
fn tile<S: Simd>(simd: S, left: [&[f64]; 2], right: [&[f64]; UNROLL]) -> [[f64; UNROLL]; 2] {
    let (lanes, len) = (S::f64s::LEN, left[0].len());
    let mut sums = [[S::f64s::splat(simd, 0.0); UNROLL]; 2];
    let [a, b] = [&left[0][..len], &left[1][..len]].map(|values| values.chunks_exact(lanes));
    let [w, x, y, z] = [&right[0][..len], &right[1][..len], &right[2][..len], &right[3][..len]]
        .map(|values| values.chunks_exact(lanes));
    for (((((a, b), w), x), y), z) in a.zip(b).zip(w).zip(x).zip(y).zip(z) {
        let (a, b) = (S::f64s::from_slice(simd, a), S::f64s::from_slice(simd, b));
        for (index, values) in [w, x, y, z].into_iter().enumerate() {
            let values = S::f64s::from_slice(simd, values);
            sums[0][index] = a.mul_add(values, sums[0][index]);
            sums[1][index] = b.mul_add(values, sums[1][index]);
        }
    }
    let mut products = [[0.0; UNROLL]; 2];
    for row in 0..2 {
        for column in 0..UNROLL {
            products[row][column] = sums[row][column].reduce_sum();
            for at in len - len % lanes..len {
                products[row][column] += left[row][at] * right[column][at];
            }
        }
    }
    products
}

/// `target += Σ weightsᵢ · sourcesᵢ`.
///
/// # Panics
///
/// If a source is shorter than the target.
pub fn add_combination(target: &mut [f64], weights: &[f64], sources: &[&[f64]]) {
    crate::vectorize!(simd => combine(simd, target, weights, sources));
}

/// A stretch of the target stays in registers while all sources pass.
#[inline(always)]
fn combine<S: Simd>(simd: S, target: &mut [f64], weights: &[f64], sources: &[&[f64]]) {
    const VECTORS: usize = 8;
    let lanes = S::f64s::LEN;
    let whole = target.len() - target.len() % (VECTORS * lanes);
    for start in (0..whole).step_by(VECTORS * lanes) {
        let target = &mut target[start..][..VECTORS * lanes];
        let mut sums = [S::f64s::splat(simd, 0.0); VECTORS];
        for (&weight, source) in weights.iter().zip(sources) {
            for (sum, values) in
                sums.iter_mut().zip(source[start..][..VECTORS * lanes].chunks_exact(lanes))
            {
                *sum = S::f64s::from_slice(simd, values).mul_add(weight, *sum);
            }
        }
        for (sum, target) in sums.into_iter().zip(target.chunks_exact_mut(lanes)) {
            (sum + S::f64s::from_slice(simd, target)).store_slice(target);
        }
    }
    for (&weight, source) in weights.iter().zip(sources) {
        add_scaled(&mut target[whole..], weight, &source[whole..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{levels, vectorize, with_level};

    #[test]
    fn products_and_combinations_equal_plain_loops() {
        let rows: Vec<Vec<f64>> =
            (0..7).map(|row| (0..77).map(|at| f64::from((row * at + at) % 11)).collect()).collect();
        let rows: Vec<&[f64]> = rows.iter().map(Vec::as_slice).collect();
        for level in levels() {
            let (mut sums, mut target) = ([0.0; 3 * 7], [0.0; 77]);
            with_level(level, || add_products(&rows[..3], &rows, &mut sums));
            with_level(level, || add_combination(&mut target, rows[1], &rows));
            for at in 0..21 {
                assert_eq!(
                    sums[at],
                    rows[at / 7].iter().zip(rows[at % 7]).map(|(a, b)| a * b).sum::<f64>()
                );
            }
            for at in 0..77 {
                assert_eq!(
                    target[at],
                    rows.iter().zip(rows[1]).map(|(row, weight)| row[at] * weight).sum::<f64>()
                );
            }
        }
    }

    #[test]
    fn sums_of_integers_are_exact_at_every_length_and_level() {
        for level in levels() {
            for n in 0..100_u32 {
                let values: Vec<f64> = (1..=n).map(f64::from).collect();
                let got = with_level(
                    level,
                    || vectorize!(simd => (sum(simd, &values), dot(simd, &values, &values))),
                );
                assert_eq!(
                    got,
                    (f64::from(n * (n + 1) / 2), f64::from(n * (n + 1) * (2 * n + 1) / 6))
                );
            }
        }
    }
}
