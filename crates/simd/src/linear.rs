//! Sums and products of slices.

use fearless_simd::prelude::*;

/// Independent accumulators, to hide the latency of an addition.
const UNROLL: usize = 4;

/// The targets that share one pass over their sources. With their accumulators they fill the registers.
const TARGETS: usize = 3;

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
    add_combinations(&mut [target], &[weights], sources);
}

/// The same for several targets of one length, each with its weights. Any that it lacks are 0.
///
/// # Panics
///
/// If a source is shorter than the targets, or their lengths differ.
pub fn add_combinations(
    targets: &mut [&mut [f64]],
    weights: &[impl AsRef<[f64]>],
    sources: &[&[f64]],
) {
    for (targets, weights) in targets.chunks_mut(TARGETS).zip(weights.chunks(TARGETS)) {
        let longest = weights.iter().map(|own| own.as_ref().len()).max().unwrap_or(0);
        let mut of_sources = vec![[0.0; TARGETS]; longest];
        for (target, own) in weights.iter().enumerate() {
            for (of_source, &weight) in of_sources.iter_mut().zip(own.as_ref()) {
                of_source[target] = weight;
            }
        }
        combine_some(targets, &of_sources, sources);
    }
}

fn combine_some(targets: &mut [&mut [f64]], weights: &[[f64; TARGETS]], sources: &[&[f64]]) {
    crate::vectorize!(simd => match targets.len() {
        1 => combine::<_, 1>(simd, targets, weights, sources),
        2 => combine::<_, 2>(simd, targets, weights, sources),
        _ => combine::<_, TARGETS>(simd, targets, weights, sources),
    });
}

/// A stretch of `N` targets stays in registers while all sources pass.
#[inline(always)]
fn combine<S: Simd, const N: usize>(
    simd: S,
    targets: &mut [&mut [f64]],
    weights: &[[f64; TARGETS]],
    sources: &[&[f64]],
) {
    let (lanes, len) = (S::f64s::LEN, targets[0].len());
    let whole = len - len % (UNROLL * lanes);
    for start in (0..whole).step_by(UNROLL * lanes) {
        let mut sums = [[S::f64s::splat(simd, 0.0); UNROLL]; N];
        for (weights, source) in weights.iter().zip(sources) {
            let source = &source[start..][..UNROLL * lanes];
            for at in 0..UNROLL {
                let values = S::f64s::from_slice(simd, &source[at * lanes..][..lanes]);
                for target in 0..N {
                    sums[target][at] = values.mul_add(weights[target], sums[target][at]);
                }
            }
        }
        for (sums, target) in sums.into_iter().zip(targets.iter_mut()) {
            for (sum, target) in sums.into_iter().zip(target[start..].chunks_exact_mut(lanes)) {
                (sum + S::f64s::from_slice(simd, target)).store_slice(target);
            }
        }
    }
    for row in whole..len {
        let mut sums = [0.0; TARGETS];
        for (weights, source) in weights.iter().zip(sources) {
            add_scaled(&mut sums, source[row], weights);
        }
        targets.iter_mut().zip(sums).for_each(|(target, sum)| target[row] += sum);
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
    fn several_combinations_equal_each_alone() {
        let rows: Vec<Vec<f64>> =
            (0..5).map(|row| (0..77).map(|at| f64::from((row * at + at) % 11)).collect()).collect();
        let sources: Vec<&[f64]> = rows.iter().map(Vec::as_slice).collect();
        let weights: Vec<&[f64]> = (0..5).map(|count| &rows[2][1..=count + 1]).collect();
        for level in levels() {
            let mut all = rows.clone();
            let mut targets: Vec<&mut [f64]> = all.iter_mut().map(Vec::as_mut_slice).collect();
            with_level(level, || add_combinations(&mut targets, &weights, &sources));
            for (index, together) in all.iter().enumerate() {
                let mut alone = rows[index].clone();
                weights[index]
                    .iter()
                    .zip(&rows)
                    .for_each(|(&weight, row)| add_scaled(&mut alone, weight, row));
                assert_eq!(*together, alone);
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
