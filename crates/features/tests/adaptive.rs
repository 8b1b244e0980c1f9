//! The adaptive features, beside sums over the rows.

use std::borrow::Cow;

use depmeter_copula::Ranking;
use depmeter_features::adaptive::{Basis, Binned, correlations};
use ndarray::Array2;
use ndarray_rand::rand::{Rng, SeedableRng};

/// Continuous, mostly zero, nearly all zero, unevenly tied, heavy-tailed, and tied in part.
const SHAPES: [fn(f64) -> f64; 6] = [
    |u| u,
    |u| (u - 0.9).max(0.0),
    |u| (u - 0.9995).max(0.0),
    |u| (300.0 * u * u).floor(),
    |u| (1.0 / u).floor(),
    |u| (u * 40.0).floor().min(9.0) + (u - 0.7).max(0.0),
];

/// Each shape as numbers and as categories. One far value keeps every column from being constant.
fn columns(rows: usize) -> Vec<(Ranking, Basis)> {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(rows as u64);
    let mut columns = Vec::new();
    for shape in SHAPES {
        for is_categorical in [false, true] {
            let values: Vec<f64> = (1..rows).map(|_| shape(random.random())).chain([1e9]).collect();
            let ranking = Ranking::new(&values).unwrap();
            let basis = Basis::new((&ranking).into(), is_categorical);
            columns.push((ranking, basis));
        }
    }
    columns
}

/// A row of features for each row of the column.
fn features(ranking: &Ranking, basis: &Basis) -> Array2<f64> {
    let bins = Binned::new(Cow::Borrowed(basis), ranking.order()).bins;
    Array2::from_shape_fn((bins.len(), basis.count()), |(row, at)| basis.of_bin(bins[row])[at])
}

#[test]
fn features_are_centred_and_orthonormal_and_no_value_is_split() {
    for rows in [20, 129, 1000, 30_000] {
        for (ranking, basis) in columns(rows) {
            for run in &basis.bins.runs {
                assert_eq!(ranking.group_at(run.positions.start).start, run.positions.start);
            }
            let features = features(&ranking, &basis);
            let means = features.mean_axis(ndarray::Axis(0)).unwrap();
            let errors =
                features.t().dot(&features) / rows as f64 - Array2::<f64>::eye(basis.count());
            assert!(means.iter().chain(&errors).all(|error| error.abs() < 1e-10), "{rows}");
        }
    }
}

#[test]
fn the_kernel_equals_the_products_of_the_features_row_by_row() {
    let columns = columns(900);
    for (x, x_basis) in &columns {
        for (y, y_basis) in &columns {
            let plain = features(x, x_basis).t().dot(&features(y, y_basis)) / 900.0;
            for level in depmeter_simd::levels() {
                let fast = depmeter_simd::with_level(level, || {
                    correlations(x_basis.over(x.order()), y_basis.over(y.order()), 900)
                });
                assert_eq!(fast.dim(), plain.dim());
                assert!((fast - &plain).iter().all(|error| error.abs() < 1e-12));
            }
        }
    }
}
