//! The adaptive features, beside sums over the rows.

use std::borrow::Cow;

use depmeter_copula::Ranking;
use depmeter_features::adaptive::{Basis, Binned, Categories, Cells, MAX_FEATURES};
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
    // Those are the rows of the 16-bit products, of small counts and of large ones.
    for (rows, step) in [(300, 1), (900, 1), (70_000, 5)] {
        let mut columns = columns(rows);
        columns.retain(|(_, basis)| basis.count() <= MAX_FEATURES);
        let all = Vec::from_iter(
            columns
                .iter()
                .step_by(step)
                .map(|(ranking, basis)| (basis.over(ranking.into()), features(ranking, basis))),
        );
        for ((x, x_features), (y, y_features)) in
            all.iter().flat_map(|x| all.iter().map(move |y| (x, y)))
        {
            let plain = x_features.t().dot(y_features) / rows as f64;
            let fast = |x, y| Cells::new(x, y, rows).correlations();
            let widest = fast(*x, *y);
            assert_eq!(widest.dim(), plain.dim());
            // A feature is rounded by at most 2e-4 of its size.
            assert!((&widest - &plain).iter().all(|error| error.abs() < 4e-4));
            for level in depmeter_simd::levels() {
                assert_eq!(depmeter_simd::with_level(level, || fast(*y, *x)).t(), widest);
            }
        }
    }
}

#[test]
fn the_sums_of_functions_of_the_bins_equal_those_row_by_row() {
    let columns = columns(900);
    for (x, x_basis) in &columns {
        for (y, y_basis) in &columns {
            let sides = [x_basis.over(x.into()), y_basis.over(y.into())];
            let bins = sides.map(|side| side.bins(900));
            let [f, g] = sides.map(|side| side.basis.transform(&[1.0]));
            let (mut of_x, mut of_y) = (vec![0.0; f.len()], vec![0.0; g.len()]);
            let mut powers = [[0.0; 5]; 5];
            for (&x, &y) in bins[0].iter().zip(&bins[1][..]) {
                let (x, y) = (usize::from(x), usize::from(y));
                of_x[x] += g[y];
                of_y[y] += f[x];
                for (cell, sum) in (0..).zip(powers.as_flattened_mut()) {
                    *sum += f[x].powi(cell / 5) * g[y].powi(cell % 5);
                }
            }
            let of_degree =
                |degree: usize| Vec::from_iter((0..=degree).map(|b| powers[degree - b][b]));
            let plain = [of_x, of_y, of_degree(0), of_degree(2), of_degree(4)].concat();
            for level in depmeter_simd::levels() {
                let fast = depmeter_simd::with_level(level, || {
                    let cells = Cells::new(sides[0], sides[1], 900);
                    let sums = cells.power_sums([&f, &g]);
                    let powers = [&[sums.rows][..], &sums.second, &sums.fourth].concat();
                    [cells.sums_by_bin(0, &g), cells.sums_by_bin(1, &f), powers].concat()
                });
                assert_eq!(fast.len(), plain.len());
                for (fast, plain) in fast.iter().zip(&plain) {
                    assert!((fast - plain).abs() < 1e-9 * plain.abs().max(1.0));
                }
            }
        }
    }
}

/// A centred indicator of each value.
fn indicators(ranking: &Ranking) -> Array2<f64> {
    let mut all = Array2::zeros((ranking.len(), ranking.distinct()));
    for (mut indicator, value) in all.columns_mut().into_iter().zip(ranking.groups()) {
        indicator -= value.len() as f64 / ranking.len() as f64;
        for &row in &ranking.order()[value] {
            indicator[row as usize] += 1.0;
        }
    }
    all
}

/// The mean square of each column of `targets` that the means within the values of `x` explain.
fn explained_by_means(x: &Ranking, targets: &Array2<f64>) -> ndarray::Array1<f64> {
    let mut explained = ndarray::Array1::zeros(targets.ncols());
    for value in x.groups() {
        let rows: Vec<usize> = x.order()[value].iter().map(|&row| row as usize).collect();
        let means = targets.select(ndarray::Axis(0), &rows).mean_axis(ndarray::Axis(0)).unwrap();
        explained += &(means.pow2() * rows.len() as f64 / x.len() as f64);
    }
    explained
}

#[test]
fn the_kernels_of_categories_equal_sums_over_their_indicators() {
    // So few rows have under 256 categories, which the contrasts of a basis then all hold.
    let columns = columns(300);
    for (x, contrasts) in columns.iter().filter(|(_, basis)| basis.is_nominal) {
        for (y, basis) in &columns {
            let y_features = features(y, basis);
            let pooled = (features(x, contrasts).t().dot(&y_features) / 300.0).pow2();
            if basis.is_nominal {
                let table = Categories::contingency(x.into(), y.into(), 300);
                let plain =
                    [(x, y), (y, x)].map(|(x, y)| explained_by_means(x, &indicators(y)).sum());
                assert!((table.mean_square - pooled.sum()).abs() < 1e-10);
                assert!((0..2).all(|side| (table.of_indicators[side] - plain[side]).abs() < 1e-12));
                continue;
            }
            let by_each = explained_by_means(x, &y_features);
            let of_indicators = (indicators(x).t().dot(&y_features) / 300.0).pow2();
            for (at, fast) in
                Categories::explained(x.into(), basis.over(y.into()), 300).iter().enumerate()
            {
                assert!((fast.by_each - by_each[at]).abs() < 1e-12);
                assert!((fast.by_pooled - pooled.column(at).sum()).abs() < 1e-12);
                assert!((fast.of_indicators - of_indicators.column(at).sum()).abs() < 1e-12);
            }
        }
    }
}
