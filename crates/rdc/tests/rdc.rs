//! Both paths against a plain version of the poster's listing.

mod plain;

use depmeter_measure::Random;
use depmeter_rdc::*;
use depmeter_simd::{levels, with_level};
use ndarray::{Array1, Array2, Axis};

/// Every feature of every row, then Gram-Schmidt on the n-vectors.
fn plain_basis(data: &Array2<f64>, settings: RandomFeatures) -> Array2<f64> {
    let mut copula = data.clone();
    for mut column in copula.columns_mut() {
        let mut sorted = column.to_vec();
        sorted.sort_by(f64::total_cmp);
        let ends =
            |x: f64| sorted.partition_point(|&v| v < x) + sorted.partition_point(|&v| v <= x);
        column.mapv_inplace(|x| (ends(x) + 1) as f64 / 2.0 / sorted.len() as f64);
    }
    let features = settings.draw(data.ncols()).unwrap().transform(copula.view()).unwrap();
    let mut basis = Array2::from_elem((data.nrows(), 1), (data.nrows() as f64).powf(-0.5));
    for feature in features.columns() {
        let centred = &feature - feature.mean().unwrap();
        let residual =
            (0..2).fold(centred.clone(), |left, _| &left - &basis.dot(&basis.t().dot(&left)));
        let norm = residual.dot(&residual).sqrt();
        if norm >= 1e-7 * centred.dot(&centred).sqrt() && norm > 1e-12 {
            basis.push_column((residual / norm).view()).unwrap();
        }
    }
    basis.slice(ndarray::s![.., 1..]).to_owned()
}

fn dependent(
    rows: usize,
    width: usize,
    coarsen: fn(f64) -> f64,
    seed: u64,
) -> (Array2<f64>, Array2<f64>) {
    let mut random = Random::new(seed, "data", 0);
    let x = Array2::from_shape_simple_fn((rows, width), || random.uniform());
    let y = x.sum_axis(Axis(1)).mapv(|sum| ((3.0 * sum).sin() + random.uniform()).abs() / 2.0);
    (x.mapv(coarsen), y.mapv(coarsen).insert_axis(Axis(1)))
}

#[test]
fn equals_the_plain_listing_at_every_level() {
    let coarsenings: [fn(f64) -> f64; 6] = [
        |u| u,
        |u| (u * 2.0).floor(),
        |u| (u * 5.0).floor(),
        |u| (u * 1e5).floor(),
        |u| (u - 0.5).max(0.0),
        |u| (u - 0.9).max(0.0),
    ];
    let settings = [
        (1, 1.0 / 6.0, Nonlinearity::Sin),
        (1, 2.5, Nonlinearity::Cos),
        (1, 30.0, Nonlinearity::Sin),
        (3, 1.0, Nonlinearity::Tanh),
        (2, 1.0 / 6.0, Nonlinearity::Sin),
        (2, 1.0, Nonlinearity::Relu),
    ];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (seed, coarsen) in (0..).zip(coarsenings) {
        for (width, s, nonlinearity) in settings {
            for rows in [301, 30_011] {
                let (x, y) = dependent(rows, width, coarsen, seed);
                let features = RandomFeatures::default().s(s).nonlinearity(nonlinearity).seed(seed);
                let products = plain_basis(&x, features).t().dot(&plain_basis(&y, features));
                let rdc = Rdc::default().s(s).nonlinearity(nonlinearity).seed(seed);
                for level in levels() {
                    let fit = pool.install(|| with_level(level, || rdc.fit(&x, &y)));
                    let case = format!("seed {seed}, {rows} × {width}, s = {s}, {nonlinearity:?}");
                    let Ok(expected) = depmeter_cca::svd::values(products.view()) else {
                        assert!(matches!(fit, Err(Error::Undefined { .. })), "{case}");
                        continue;
                    };
                    let fit = fit.unwrap();
                    assert_eq!((fit.rank_x, fit.rank_y), products.dim(), "{case}");
                    // The last kept direction is known to rounding times the features' condition.
                    for (got, expected) in fit.correlations.iter().zip(expected) {
                        assert!((got - expected).abs() < 1e-5, "{case}: {got} is not {expected}");
                    }
                }
            }
        }
    }
}

#[test]
fn transforms_are_standardised_and_correlate_by_the_score() {
    for width in [1, 3] {
        let (x, y) = dependent(500, width, |u| u, 9);
        for (x, y) in [(&x, &y), (&y, &x)] {
            let fit = Rdc::default().fit(x, y).unwrap();
            let f = Array1::from(fit.transform_x);
            let g = Array1::from(fit.transform_y);
            let moments = [
                f.sum(),
                g.sum(),
                f.dot(&f) - 500.0,
                g.dot(&g) - 500.0,
                f.dot(&g) - 500.0 * fit.score,
            ];
            assert!(moments.iter().all(|error| error.abs() < 500.0 * 1e-7), "{moments:?}");
            assert_eq!(Rdc::default().score(x, y), Ok(fit.score));
        }
    }
}

#[test]
fn sparse_ties_are_tested_by_permutation() {
    let (x, y) = dependent(500, 1, |u| u, 3);
    assert_eq!(Rdc::default().test(&x, &y).unwrap().null, Null::Formula);
    let (x, y) = dependent(500, 1, |u| (u - 0.9).max(0.0), 3);
    assert!(matches!(Rdc::default().test(&x, &y).unwrap().null, Null::Permutations(_)));
}

#[test]
fn bad_settings_are_named() {
    let (x, y) = dependent(50, 1, |u| u, 1);
    assert!(matches!(Rdc::default().k(0).score(&x, &y), Err(Error::Setting { name: "k", .. })));
    assert!(matches!(Rdc::default().s(-1.0).score(&x, &y), Err(Error::Setting { name: "s", .. })));
    let broken = Rdc::default().nonlinearity(Nonlinearity::Custom(f64::ln));
    assert!(broken.score(&x, &y).unwrap_err().to_string().contains("not finite"));
}

#[test]
fn seeded_values_are_stable() {
    let (x, y) = dependent(200, 2, |u| u, 1);
    let fit = Rdc::default().fit(&x, &y).unwrap();
    insta::assert_snapshot!(format!("{:.6} {} {}", fit.score, fit.rank_x, fit.rank_y));
}
