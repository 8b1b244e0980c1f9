//! Agreement with SciPy. `make_expected.py` writes the expected values.

use depmeter_stattests::*;
use ndarray::{Array2, array};
use serde_json::Value;

fn cases(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("expected.json")).unwrap();
    all[name].as_array().unwrap().clone()
}

fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

#[track_caller]
fn assert_close(got: f64, expected: f64, tolerance: f64) {
    assert!((got - expected).abs() <= tolerance * expected.abs(), "{got:e} is not {expected:e}");
}

#[test]
fn mann_whitney() {
    let sides = [Alternative::TwoSided, Alternative::Less, Alternative::Greater];
    for case in cases("two_samples") {
        let (a, b) = (numbers(&case["a"]), numbers(&case["b"]));
        for (name, expected) in case["mann_whitney"].as_object().unwrap() {
            let method = match name.as_str() {
                "auto" => Method::Auto,
                "exact" => Method::Exact,
                _ => Method::Asymptotic,
            };
            for (side, expected) in sides.into_iter().zip(numbers(expected)) {
                let got =
                    MannWhitney::default().method(method).alternative(side).test(&a, &b).unwrap();
                assert_eq!(got.statistic, case["u"].as_f64().unwrap());
                assert_close(got.p_value, expected, 1e-12);
            }
        }
    }
}

#[test]
fn kolmogorov_smirnov() {
    for case in cases("two_samples") {
        let (a, b) = (numbers(&case["a"]), numbers(&case["b"]));
        for (method, expected) in
            [Method::Auto, Method::Asymptotic].into_iter().zip(numbers(&case["ks"]))
        {
            let got = KolmogorovSmirnov::default().method(method).test(&a, &b).unwrap();
            assert_close(got.statistic, case["d"].as_f64().unwrap(), 1e-14);
            assert_close(got.p_value, expected.max(SMALLEST_P), 1e-10);
        }
    }
}

#[test]
fn bartlett_at_any_scale() {
    for case in cases("two_samples") {
        for scale in [1.0, 2_f64.powi(-700), 2_f64.powi(700)] {
            let [a, b] = ["a", "b"]
                .map(|name| numbers(&case[name]).iter().map(|v| v * scale).collect::<Vec<_>>());
            let expected = numbers(&case["bartlett"]);
            let got = bartlett_variances(&[&a, &b, &[a.clone(), b.clone()].concat()]).unwrap();
            assert_close(got.statistic, expected[0], 1e-10);
            assert_close(got.p_value, expected[1], 1e-10);
        }
    }
}

#[test]
fn chi_squared() {
    for case in cases("contingency") {
        let shape: (usize, usize) = serde_json::from_value(case["shape"].clone()).unwrap();
        let counts = Array2::from_shape_vec(shape, numbers(&case["counts"]))
            .unwrap()
            .mapv(|count| count as u64);
        for yates in [false, true] {
            let expected = numbers(&case["tests"][usize::from(yates)]);
            let got = ChiSquared::default().yates(yates).test(counts.view()).unwrap();
            assert_close(got.statistic, expected[0], 1e-13);
            assert_close(got.p_value, expected[1], 1e-11);
        }
    }
}

#[test]
fn tail_functions() {
    for case in cases("kolmogorov").iter().map(numbers) {
        assert_close(tails::kolmogorov(case[0]), case[1], 1e-13);
    }
    for case in cases("kolmogorov_finite").iter().map(numbers) {
        assert_close(tails::kolmogorov_finite(case[0], case[1] as usize), case[2], 1e-8);
    }
    for case in cases("correlation").iter().map(numbers) {
        // Rounding 1 − r² costs about one part in 1e16 for each degree of freedom.
        assert_close(tails::correlation(case[0], case[1]), case[2], 1e-12 + 2e-16 * case[1]);
    }
}

#[test]
fn bad_input_names_its_cause() {
    let message = |result: Result<Outcome, Error>| result.unwrap_err().to_string();
    let whitney = MannWhitney::default();
    let smirnov = KolmogorovSmirnov::default();
    assert!(message(whitney.test(&[], &[1.0])).contains("at least 1 values"));
    assert_eq!(message(smirnov.test(&[1.0], &[2.0, f64::NAN])), "sample 1 holds NaN at index 1");
    assert_eq!(message(bartlett_variances(&[&[1.0, 2.0], &[3.0, 3.0]])), "sample 1 is constant");
    assert!(message(bartlett_canonical(&[f64::NAN], 50, 1, 1)).contains("from 0 to 1"));
    assert!(message(bartlett_canonical(&[0.5], 4, 2, 2)).contains("at least 5 rows"));
    assert!(message(ChiSquared::default().test(array![[0, 0]].view())).contains("observations"));
    assert!(hoeffding_bound(10, 1.0).is_err() && hoeffding_count(f64::NAN, 0.9).is_err());

    let low: Vec<f64> = (0..100_000).map(f64::from).collect();
    let high: Vec<f64> = low.iter().map(|value| value + 40_000.5).collect();
    assert!(message(whitney.method(Method::Exact).test(&low, &high)).contains("too large"));
    assert!(message(smirnov.method(Method::Exact).test(&low, &high)).contains("too large"));
    assert_eq!(whitney.test(&low, &high).unwrap().p_value, SMALLEST_P);
}
