//! Sums and products of slices.

use fearless_simd::prelude::*;

/// Independent accumulators, to hide the latency of an addition.
const UNROLL: usize = 4;

/// The targets that share one pass over their sources. With their accumulators they fill the registers.
const TARGETS: usize = 3;

/// The sources that are read side by side. The processor fetches ahead in only a few places at once.
const SOURCES: usize = 12;

/// `UNROLL` of the widest vectors of single floats.
const LONGEST_STRETCH: usize = UNROLL * 16;

/// The left vectors of a tile of products.
const TILE_ROWS: usize = 3;

/// Single or double floats. Sums of either are handed over as double ones.
pub trait Float: fearless_simd::SimdFloatElement + Copy + Default + Into<f64> + Sync {
    /// The widest vector of them.
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;

    /// The nearest to a double float.
    fn of(value: f64) -> Self;
}

impl Float for f32 {
    type Vector<S: Simd> = S::f32s;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    type Vector<S: Simd> = S::f64s;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

/// Σ aᵢbᵢ over the length of the shorter slice.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let len = a.len().min(b.len());
    let a = a[..len].chunks_exact(UNROLL * lanes);
    let b = b[..len].chunks_exact(UNROLL * lanes);
    let mut sums = [S::f64s::splat(simd, 0.0); UNROLL];
    let (a_rest, b_rest) = (a.remainder().chunks_exact(lanes), b.remainder().chunks_exact(lanes));
    let tail: f64 = a_rest.remainder().iter().zip(b_rest.remainder()).map(|(a, b)| a * b).sum();
    for (a, b) in a_rest.zip(b_rest) {
        sums[0] = S::f64s::from_slice(simd, a).mul_add(S::f64s::from_slice(simd, b), sums[0]);
    }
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
pub fn add_products<T: Float>(left: &[&[T]], right: &[&[T]], sums: &mut [f64]) {
    crate::interrupt::checkpoint();
    crate::vectorize!(simd => for (start, right_part) in (0..).step_by(UNROLL).zip(right.chunks(UNROLL)) {
        let four = std::array::from_fn(|at| right_part[at.min(right_part.len() - 1)]);
        for (first, left_part) in (0..).step_by(TILE_ROWS).zip(left.chunks(TILE_ROWS)) {
            let tile = tile(simd, std::array::from_fn(|at| left_part[at.min(left_part.len() - 1)]), four);
            for (row, products) in tile.iter().enumerate().take(left_part.len()) {
                let sums = &mut sums[(first + row) * right.len() + start..][..right_part.len()];
                sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
            }
        }
    });
}

/// Twelve dot products for seven loads.
#[inline(always)]
fn tile<S: Simd, T: Float>(
    simd: S,
    left: [&[T]; TILE_ROWS],
    right: [&[T]; UNROLL],
) -> [[f64; UNROLL]; TILE_ROWS] {
    let (lanes, len) = (T::Vector::<S>::LEN, left[0].len());
    let mut sums = [[T::Vector::<S>::splat(simd, T::default()); UNROLL]; TILE_ROWS];
    let [a, b, c] = [&left[0][..len], &left[1][..len], &left[2][..len]]
        .map(|values| values.chunks_exact(lanes));
    let [w, x, y, z] = [&right[0][..len], &right[1][..len], &right[2][..len], &right[3][..len]]
        .map(|values| values.chunks_exact(lanes));
    for ((((((a, b), c), w), x), y), z) in a.zip(b).zip(c).zip(w).zip(x).zip(y).zip(z) {
        let left = [
            T::Vector::<S>::from_slice(simd, a),
            T::Vector::<S>::from_slice(simd, b),
            T::Vector::<S>::from_slice(simd, c),
        ];
        for (column, values) in [w, x, y, z].into_iter().enumerate() {
            let values = T::Vector::<S>::from_slice(simd, values);
            for row in 0..TILE_ROWS {
                sums[row][column] = left[row].mul_add(values, sums[row][column]);
            }
        }
    }
    let mut products = [[0.0; UNROLL]; TILE_ROWS];
    for row in 0..TILE_ROWS {
        for column in 0..UNROLL {
            products[row][column] = sums[row][column].reduce_sum().into();
        }
    }
    for at in len - len % lanes..len {
        for row in 0..TILE_ROWS {
            for column in 0..UNROLL {
                products[row][column] += left[row][at].into() * right[column][at].into();
            }
        }
    }
    products
}

/// `target += Σ weightsᵢ · sourcesᵢ` for several targets of one length, each with its own weights. Missing
/// weights are 0.
///
/// # Panics
///
/// If a source is shorter than the targets, or their lengths differ.
pub fn add_combinations<T: Float>(
    targets: &mut [&mut [T]],
    weights: &[impl AsRef<[f64]>],
    sources: &[&[T]],
) {
    crate::vectorize!(simd => for (first, sources) in (0..).step_by(SOURCES).zip(sources.chunks(SOURCES)) {
        for (targets, weights) in targets.chunks_mut(TARGETS).zip(weights.chunks(TARGETS)) {
            let (mut of_sources, mut used) = ([[T::default(); TARGETS]; SOURCES], 0);
            for (target, own) in weights.iter().enumerate() {
                let own = own.as_ref().get(first..).unwrap_or_default();
                for (of_source, &weight) in of_sources.iter_mut().zip(own) {
                    of_source[target] = T::of(weight);
                }
                used = used.max(own.len().min(sources.len()));
            }
            let (weights, sources) = (&of_sources[..used], &sources[..used]);
            match targets.len() {
                _ if used == 0 => {}
                1 => combine::<_, T, 1>(simd, targets, weights, sources),
                2 => combine::<_, T, 2>(simd, targets, weights, sources),
                _ => combine::<_, T, TARGETS>(simd, targets, weights, sources),
            }
        }
    });
}

/// Adds to `N` targets, a stretch of rows at a time. The last rows are padded, so that every row is rounded alike.
#[inline(always)]
fn combine<S: Simd, T: Float, const N: usize>(
    simd: S,
    targets: &mut [&mut [T]],
    weights: &[[T; TARGETS]],
    sources: &[&[T]],
) {
    let (stretch, len) = (UNROLL * T::Vector::<S>::LEN, targets[0].len());
    let whole = len - len % stretch;
    for start in (0..whole).step_by(stretch) {
        combine_stretch::<S, T, N>(simd, targets, weights, sources, start);
    }
    if whole == len {
        return;
    }
    let padded = |values: &[T]| {
        let mut padded = [T::default(); LONGEST_STRETCH];
        padded[..len - whole].copy_from_slice(&values[whole..len]);
        padded
    };
    let mut sums: [_; N] = std::array::from_fn(|target| padded(targets[target]));
    for (weights, source) in weights.chunks(1).zip(sources) {
        let mut sums = sums.each_mut().map(|sum| &mut sum[..]);
        combine_stretch::<S, T, N>(simd, &mut sums, weights, &[&padded(source)], 0);
    }
    for (target, sum) in targets.iter_mut().zip(&sums) {
        target[whole..].copy_from_slice(&sum[..len - whole]);
    }
}

/// One stretch of `N` targets stays in registers while the sources pass.
#[inline(always)]
fn combine_stretch<S: Simd, T: Float, const N: usize>(
    simd: S,
    targets: &mut [&mut [T]],
    weights: &[[T; TARGETS]],
    sources: &[&[T]],
    start: usize,
) {
    let lanes = T::Vector::<S>::LEN;
    let mut sums = [[T::Vector::<S>::splat(simd, T::default()); UNROLL]; N];
    for target in 0..N {
        let stretch = &targets[target][start..][..UNROLL * lanes];
        for at in 0..UNROLL {
            sums[target][at] = T::Vector::<S>::from_slice(simd, &stretch[at * lanes..][..lanes]);
        }
    }
    for (weights, source) in weights.iter().zip(sources) {
        let stretch = &source[start..][..UNROLL * lanes];
        for at in 0..UNROLL {
            let values = T::Vector::<S>::from_slice(simd, &stretch[at * lanes..][..lanes]);
            for target in 0..N {
                let weight = T::Vector::<S>::splat(simd, weights[target]);
                sums[target][at] = values.mul_add(weight, sums[target][at]);
            }
        }
    }
    for target in 0..N {
        let stretch = &mut targets[target][start..][..UNROLL * lanes];
        for at in 0..UNROLL {
            sums[target][at].store_slice(&mut stretch[at * lanes..][..lanes]);
        }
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
            with_level(level, || add_combinations(&mut [&mut target[..]], &[rows[1]], &rows));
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
        let rows: Vec<Vec<f64>> = (0..29)
            .map(|row| (0..77).map(|at| f64::from((row * at + at) % 11)).collect())
            .collect();
        let sources: Vec<&[f64]> = rows.iter().map(Vec::as_slice).collect();
        let weights: Vec<&[f64]> = (0..29).map(|count| &rows[2][1..=count + 1]).collect();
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
