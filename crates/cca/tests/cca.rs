//! The defining properties of the results.

use depmeter_cca::{Cca, Error, svd};
use depmeter_simd::{levels, with_level};
use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use ndarray_rand::{RandomExt, rand::SeedableRng, rand_distr::StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

fn normal(shape: (usize, usize), seed: u64) -> Array2<f64> {
    Array2::random_using(shape, StandardNormal, &mut Xoshiro256PlusPlus::seed_from_u64(seed))
}

#[track_caller]
fn assert_close(got: Array2<f64>, expected: &Array2<f64>, tolerance: f64) {
    assert!(
        (&got - expected).iter().all(|error| error.abs() <= tolerance),
        "{got} is not {expected}"
    );
}

fn diagonal(values: &[f64]) -> Array2<f64> {
    Array2::from_diag(&Array1::from(values.to_vec()))
}

#[test]
fn variates_are_white_and_correlate_as_reported() {
    for (rows, level) in
        [9, 129, 20_000].into_iter().flat_map(|rows| levels().into_iter().map(move |l| (rows, l)))
    {
        let free = normal((rows, 3), 1);
        let redundant = free.dot(&array![[1.0], [-2.0], [0.5]]);
        let x = concatenate![Axis(1), Array2::from_elem((rows, 1), 0.1), free, redundant];
        let y = free.dot(&normal((3, 4), 2)) + normal((rows, 4), 3);
        let fit = with_level(level, || Cca::default().fit(x.view(), y.view())).unwrap();
        assert_eq!((fit.x.kept.as_slice(), fit.y.rank()), ([1, 2, 3].as_slice(), 4));
        let (f, g) = (fit.x.transform(x.view()), fit.y.transform(y.view()));
        assert_close(f.t().dot(&f) / rows as f64, &Array2::eye(3), 1e-12);
        assert_close(g.t().dot(&g) / rows as f64, &Array2::eye(3), 1e-12);
        assert_close(f.t().dot(&g) / rows as f64, &diagonal(&fit.correlations), 1e-12);
        assert!(fit.correlations.is_sorted_by(|a, b| a >= b));
    }
}

#[test]
fn offsets_and_scales_change_nothing() {
    let (x, y) = ((normal((40, 2), 4) * 100.0).round(), normal((40, 2), 5));
    let expected = Cca::default().fit(x.view(), y.view()).unwrap().correlations;
    for moved in [&x + 1e15, &x * array![1e-300, 1e300], &x * 5e-324] {
        let got = Cca::default().fit(moved.view(), y.view()).unwrap().correlations;
        assert_close(diagonal(&got), &diagonal(&expected), 1e-14);
    }
}

#[test]
fn decomposition_rebuilds_clustered_and_singular_matrices() {
    let rotation = |size, seed| svd::decompose(normal((size, size), seed).view()).unwrap().right;
    let spectra = [[1.0, 1.0 - 1e-7, 1.0 - 2e-7, 0.5], [1.0; 4], [2.0, 1e-9, 0.0, 0.0], [0.0; 4]];
    for (seed, spectrum) in (0..).zip(spectra) {
        let tall = rotation(6, seed)
            .slice(s![.., ..4])
            .dot(&diagonal(&spectrum))
            .dot(&rotation(4, seed + 9));
        for matrix in [tall.t().to_owned(), tall] {
            let svd = svd::decompose(matrix.view()).unwrap();
            assert_close(diagonal(&svd.values), &diagonal(&spectrum), 1e-14);
            assert_close(
                diagonal(&svd::values(matrix.view()).unwrap()),
                &diagonal(&spectrum),
                1e-14,
            );
            assert_close(svd.left.dot(&diagonal(&svd.values)).dot(&svd.right.t()), &matrix, 1e-14);
            assert_close(svd.left.t().dot(&svd.left), &Array2::eye(4), 1e-14);
            assert_close(svd.right.t().dot(&svd.right), &Array2::eye(4), 1e-14);
        }
    }
}

#[test]
fn bad_input_names_its_cause() {
    let error =
        |x: Array2<f64>, y: Array2<f64>| Cca::default().fit(x.view(), y.view()).unwrap_err();
    let good = || normal((6, 3), 6);
    assert_eq!(error(good(), normal((5, 1), 7)), Error::UnequalLengths { x: 6, y: 5 });
    assert_eq!(error(good(), normal((6, 0), 7)), Error::Empty);
    assert_eq!(error(good(), Array2::from_elem((6, 2), 0.7)), Error::Constant { side: "y" });
    assert_eq!(
        error(good(), normal((6, 3), 7)),
        Error::TooFewRows { rows: 6, rank_x: 3, rank_y: 3 }
    );
    let mut broken = good();
    broken[[4, 1]] = f64::INFINITY;
    assert_eq!(error(broken.clone(), good()), Error::NotFinite { side: "x", row: 4, column: 1 });
    assert!(svd::values(broken.view()).is_err());
    assert_eq!(
        Cca::default().tolerance(0.0).fit(good().view(), good().view()).unwrap_err(),
        Error::Tolerance(0.0)
    );
}
