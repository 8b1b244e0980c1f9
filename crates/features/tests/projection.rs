//! The vector kernel and the polynomials against the formula.

use depmeter_features::{Error, Nonlinearity, RandomFeatures};
use depmeter_simd::{levels, with_level};
use ndarray::{Array2, array, s};

#[test]
fn features_follow_the_formula_at_every_level() {
    let draws = array![[0.3, -1.2, 2.0], [1.1, 0.4, -0.7], [-0.5, 0.9, 0.1]];
    let points = Array2::from_shape_fn((37, 2), |(row, column)| {
        ((row * 7 + column * 11) % 37) as f64 / 37.0
    });
    type Function = fn(f64) -> f64;
    let functions: [(Nonlinearity, Function); 5] = [
        (Nonlinearity::Sin, f64::sin),
        (Nonlinearity::Cos, f64::cos),
        (Nonlinearity::Tanh, f64::tanh),
        (Nonlinearity::Relu, |x| x.max(0.0)),
        (Nonlinearity::Custom(f64::cbrt), f64::cbrt),
    ];
    for (nonlinearity, function) in functions {
        let settings = RandomFeatures::default().s(6.0).nonlinearity(nonlinearity);
        let projection = settings.with_draws(draws.view()).unwrap();
        let expected =
            ((points.dot(&draws.slice(s![..2, ..])) + draws.row(2)) * 2.0).mapv(function);
        for level in levels() {
            let got = with_level(level, || projection.transform(points.view())).unwrap();
            assert!((got - &expected).iter().all(|error| error.abs() < 1e-14), "{nonlinearity:?}");
        }
    }
}

#[test]
fn polynomials_equal_the_features() {
    for nonlinearity in [Nonlinearity::Sin, Nonlinearity::Cos] {
        for s in [1e-3, 1.0 / 6.0, 2.0] {
            let projection =
                RandomFeatures::default().s(s).nonlinearity(nonlinearity).draw(1).unwrap();
            let polynomials = projection.polynomials().unwrap();
            for u in [0.0, 0.3, 1.0] {
                let features = projection.transform(array![[u]].view()).unwrap();
                for (polynomial, feature) in polynomials.outer_iter().zip(features) {
                    let value =
                        polynomial.iter().rev().fold(0.0, |sum, c| sum * (2.0 * u - 1.0) + c);
                    assert!((value - feature).abs() < 2e-15);
                }
            }
        }
    }
    assert!(RandomFeatures::default().s(40.0).draw(1).unwrap().polynomials().is_none());
    assert!(RandomFeatures::default().draw(2).unwrap().polynomials().is_none());
}

#[test]
fn bad_input_is_refused() {
    let settings = RandomFeatures::default();
    assert!(matches!(settings.k(0).draw(1), Err(Error::Setting { name: "k", .. })));
    assert!(matches!(settings.s(f64::NAN).draw(1), Err(Error::Setting { name: "s", .. })));
    assert!(matches!(settings.draw(0), Err(Error::Setting { name: "the dimension", .. })));
    let projection = settings.draw(1).unwrap();
    assert!(matches!(
        projection.transform(array![[0.1, 0.2]].view()),
        Err(Error::Dimension { .. })
    ));
    assert!(matches!(
        projection.transform(array![[f64::NAN]].view()),
        Err(Error::NotFinite { .. })
    ));
}
