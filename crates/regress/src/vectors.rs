//! Vectors with a value for each row, and their products. Single floats halve the work, and sums over
//! blocks of rows are added in double precision.

use std::borrow::Cow;
use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_sample::Weights;
use depmeter_simd::{add_combinations, add_products, vectorize};
use ndarray::Array2;

use crate::LeastSquares;

/// A value for each row.
pub type Vector = Vec<f32>;

/// The rows of a few hundred vectors that stay in the cache. A power of two would put them all in the
/// same few of its sets.
const BLOCK_ROWS: usize = 1008;

/// The vectors whose products with the earlier ones are taken in one go.
const PANEL: usize = 12;

/// The rows, in the blocks that are best worked on at a time.
pub fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BLOCK_ROWS).map(move |start| start..rows.min(start + BLOCK_ROWS))
}

/// Some rows of each vector.
pub fn parts(vectors: &[impl AsRef<[f32]>], rows: Range<usize>) -> Vec<&[f32]> {
    vectors.iter().map(|vector| &vector.as_ref()[rows.clone()]).collect()
}

/// From double floats.
pub fn narrow(values: &[f64]) -> Vector {
    values.iter().map(|&value| value as f32).collect()
}

/// To double floats.
pub fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

/// The ranking of some values.
///
/// # Panics
///
/// If one is NaN, which no fit gives.
pub fn ranking(values: &[f32]) -> Ranking {
    Ranking::new(&widen(values)).expect("a fit gives no NaN")
}

/// Row by row.
pub fn product(a: &[f32], b: &[f32]) -> Vector {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// Σ aᵢbᵢ.
pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    lane_sum(a, b, |a, b| a * b)
}

/// Σ wᵢaᵢ².
pub fn squares(values: &[f32], weights: &Weights) -> f64 {
    dot(&weights.weigh(values), values)
}

/// Each vector times the weights.
pub fn weighed<'v>(vectors: &'v [Vector], weights: &Weights) -> Vec<Cow<'v, [f32]>> {
    vectors.iter().map(|vector| weights.weigh(vector)).collect()
}

/// Σ aᵢ.
pub fn sum(values: &[f32]) -> f64 {
    lane_sum(values, values, |value, _| value)
}

#[inline(always)]
fn lane_sum(a: &[f32], b: &[f32], term: impl Fn(f64, f64) -> f64) -> f64 {
    const LANES: usize = 32;
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let sums = vectorize!(_ => {
        let mut sums = [0.0; LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            for lane in 0..LANES {
                sums[lane] += term(a[lane].into(), b[lane].into());
            }
        }
        sums
    });
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a.into(), b.into()));
    sums.into_iter().chain(rest).sum()
}

fn rows_of(vectors: &[impl AsRef<[f32]>]) -> usize {
    vectors.first().map_or(0, |vector| vector.as_ref().len())
}

pub(crate) fn as_flat(matrix: &mut Array2<f64>) -> &mut [f64] {
    matrix.as_slice_mut().expect("a fresh array is contiguous")
}

/// The product of each left vector with each right one, a row for each on the left.
pub fn cross(left: &[impl AsRef<[f32]>], right: &[impl AsRef<[f32]>]) -> Array2<f64> {
    let mut sums = Array2::zeros((left.len(), right.len()));
    for rows in blocks(rows_of(left)) {
        add_products(&parts(left, rows.clone()), &parts(right, rows), as_flat(&mut sums));
    }
    sums
}

/// As [`cross`] in double precision, so that the order of the rows leaves no trace in it.
pub fn cross_exactly(left: &[impl AsRef<[f32]>], right: &[impl AsRef<[f32]>]) -> Array2<f64> {
    let mut sums = Array2::zeros((left.len(), right.len()));
    let mut wide = [Vec::new(), Vec::new()];
    for rows in blocks(rows_of(left)) {
        for (wide, side) in
            wide.iter_mut().zip([parts(left, rows.clone()), parts(right, rows.clone())])
        {
            wide.clear();
            vectorize!(_ => for part in side {
                wide.extend(part.iter().map(|&value| f64::from(value)));
            });
        }
        let [left, right] = wide.each_ref().map(|wide| Vec::from_iter(wide.chunks(rows.len())));
        add_products(&left, &right, as_flat(&mut sums));
    }
    sums
}

/// Adds the products of each vector with those up to it to the rows of a triangle. The vectors hold only
/// these rows.
pub(crate) fn add_gram(
    vectors: &[&[f32]],
    rows: Range<usize>,
    weights: &Weights,
    triangle: &mut [Vec<f64>],
) {
    let weights = weights.values().map(|weights| narrow(&weights[rows]));
    for (panel, lines) in triangle.chunks_mut(PANEL).enumerate() {
        let (start, end) = (panel * PANEL, panel * PANEL + lines.len());
        let weigh = |&vector| {
            weights
                .as_ref()
                .map_or(Cow::Borrowed(vector), |weights| product(vector, weights).into())
        };
        let left: Vec<Cow<'_, [f32]>> = vectors[start..end].iter().map(weigh).collect();
        let mut sums = vec![0.0; lines.len() * end];
        add_products(&Vec::from_iter(left.iter().map(AsRef::as_ref)), &vectors[..end], &mut sums);
        for (line, sums) in lines.iter_mut().zip(sums.chunks(end)) {
            line.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
    }
}

/// The weighted products of each vector with those up to it.
pub fn gram(vectors: &[impl AsRef<[f32]>], weights: &Weights) -> Vec<Vec<f64>> {
    let mut triangle: Vec<Vec<f64>> = (1..=vectors.len()).map(|count| vec![0.0; count]).collect();
    for rows in blocks(rows_of(vectors)) {
        add_gram(&parts(vectors, rows.clone()), rows, weights, &mut triangle);
    }
    triangle
}

/// A weighted sum of the sources for each list of weights. Any weights that one lacks are 0.
pub fn combinations(weights: &[Vec<f64>], sources: &[impl AsRef<[f32]>]) -> Vec<Vector> {
    let mut sums = vec![vec![0.0; rows_of(sources)]; weights.len()];
    for rows in blocks(rows_of(sources)) {
        let mut targets = Vec::from_iter(sums.iter_mut().map(|sum| &mut sum[rows.clone()]));
        add_combinations(&mut targets, weights, &parts(sources, rows));
    }
    sums
}

/// Uncorrelated vectors with the mean square 1.
#[derive(Clone, Debug, Default)]
pub struct Orthonormal {
    /// Each is the part of one of the original vectors that those before it do not explain.
    pub vectors: Vec<Vector>,
    /// The places of those original vectors.
    pub kept: Vec<usize>,
    /// Each original vector as a combination of these, a column for each.
    pub loadings: Array2<f64>,
}

impl Orthonormal {
    /// Gram and Schmidt's method, for vectors about 0. It drops those whose new part has a mean square
    /// under `least`.
    pub fn new(vectors: &[Vector], weights: &Weights, least: f64) -> Self {
        let (rows, mut fit) = (weights.total(), LeastSquares::default());
        for products in gram(vectors, weights) {
            let number = fit.enter(&products);
            if fit.left(number) > least * rows {
                fit.include(number);
            }
        }
        let kept = fit.predictors().to_vec();
        let scaled = |place| {
            Vec::from_iter(fit.basis_vector(place).iter().map(|weight| weight * rows.sqrt()))
        };
        let weights: Vec<Vec<f64>> = (0..kept.len()).map(scaled).collect();
        let loading =
            |(place, vector): (usize, usize)| fit.coordinates(vector)[place] / rows.sqrt();
        Self {
            vectors: combinations(
                &weights,
                &Vec::from_iter(kept.iter().map(|&place| &vectors[place])),
            ),
            loadings: Array2::from_shape_fn((kept.len(), vectors.len()), loading),
            kept,
        }
    }
}
