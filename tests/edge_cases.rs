//! Data on which other tools go wrong, against exact values.

use depmeter::cca::{self, Cca, svd};
use depmeter::compare::{DistanceCorrelation, Kendall, Spearman};
use depmeter::stattests::{ChiSquared, KolmogorovSmirnov, MannWhitney, Method};
use depmeter::{Error, Measure, PairMeasure};
use ndarray::{Array2, Axis, s};
use serde_json::Value;

use crate::data::{cells, json, matrix, number, sample};

fn expected(case: &str) -> Value {
    json("edge-cases.json")["cases"][case]["expected"].take()
}

#[track_caller]
fn assert_close(got: f64, expected: &Value, what: &str) {
    let expected = number(expected);
    // A root magnifies rounding at zero.
    let at_zero = if what.ends_with("dcor") || what.ends_with("rdc") { 1e-7 } else { 1e-12 };
    let tolerance = if expected == 0.0 { at_zero } else { 1e-12 * expected.abs() };
    assert!((got - expected).abs() <= tolerance, "{what}: {got} for {expected}");
}

#[test]
fn measures_of_two_columns() {
    let mut checked = 0;
    for (name, case) in json("edge-cases.json")["cases"].as_object().unwrap() {
        for (key, expected) in case["expected"].as_object().unwrap() {
            let measure = match key.as_str() {
                "kendall_b" => "kendall",
                "u_dcor_squared" => "dcor:unbiased=true",
                other => other,
            };
            let (Ok(measure), Some(file)) = (measure.parse::<Measure>(), case["file"].as_str())
            else {
                continue;
            };
            let table = sample(&format!("edge-cases/{file}"));
            let columns: Vec<usize> = (0..table.width()).collect();
            let (x, y) = columns.split_at(table.width() / 2);
            let y = if name == "constant" { &y[1..] } else { y };
            let score = measure.pair().score(&table.select(x).unwrap(), &table.select(y).unwrap());
            match expected.as_str() {
                Some("undefined") => assert!(
                    matches!(score, Err(Error::Constant { .. } | Error::Infinite { .. })),
                    "{name} {key}: {score:?}"
                ),
                Some(_) => assert!(
                    matches!(score, Err(Error::TooFewRows { .. })),
                    "{name} {key}: {score:?}"
                ),
                None => assert_close(score.unwrap(), expected, &format!("{name} {key}")),
            }
            checked += 1;
        }
    }
    assert_eq!(checked, 67);
}

#[test]
fn p_values_of_correlations() {
    let sides = |case: &str| {
        [0, 1].map(|column| matrix(&format!("edge-cases/{case}.csv")).column(column).to_owned())
    };
    for (case, key) in [
        ("ties", "kendall_p_normal"),
        ("three_rows", "kendall_p_exact"),
        ("kendall_zero", "kendall_p_exact"),
        ("two_rows", "p"),
    ] {
        let [x, y] = sides(case);
        assert_close(Kendall.test(&x, &y).unwrap().p_value, &expected(case)[key], case);
    }
    for (case, key) in [("three_rows", "spearman_p_exact"), ("two_rows", "p")] {
        let [x, y] = sides(case);
        assert_close(Spearman.test(&x, &y).unwrap().p_value, &expected(case)[key], case);
    }
}

#[test]
fn signed_zeros_tie_and_incomplete_rows_are_dropped() {
    assert_eq!(
        Value::from(sample("edge-cases/signed_zero.csv").column(0).ranking().ranks()),
        expected("signed_zero")["ranks_x"]
    );
    for case in ["missing", "nan"] {
        assert_eq!(expected(case)["n_used"], sample(&format!("edge-cases/{case}.csv")).rows());
    }
}

#[test]
fn counts_that_overflow_elsewhere() {
    let x = [2_i64, 5, 6].repeat(100_000);
    let y = [30_i64, 10, 25].repeat(100_000);
    assert_close(
        DistanceCorrelation::default().score(&x, &y).unwrap(),
        &expected("dcor_tiled")["dcor"],
        "dcor",
    );

    let (x, y): (Vec<i64>, Vec<i64>) =
        (0..300_000).map(|i| (i % 3, if i % 1000 == 0 { i % 3 } else { i / 3 % 3 })).unzip();
    let test = Kendall.test(&x, &y).unwrap();
    assert_close(test.score, &expected("kendall_large")["kendall_b"], "tau");
    assert_close(test.p_value, &expected("kendall_large")["kendall_p_normal"], "p");

    let with_ones =
        |ones: usize| (0..3_000_000).map(|row| f64::from(row < ones)).collect::<Vec<_>>();
    check_mann_whitney(&with_ones(1000), &with_ones(1100), &expected("mwu_large_ties"));
}

fn check_mann_whitney(a: &[f64], b: &[f64], expected: &Value) {
    for (key, value) in expected.as_object().unwrap() {
        let test = match key.as_str() {
            "p_exact" => MannWhitney::default().method(Method::Exact),
            "p_normal" => MannWhitney::default().method(Method::Asymptotic).continuity(false),
            "p_normal_continuity" => MannWhitney::default().method(Method::Asymptotic),
            "u_first" | "p" => MannWhitney::default(),
            _ => continue,
        };
        let outcome = test.test(a, b).unwrap();
        assert_close(
            if key == "u_first" { outcome.statistic } else { outcome.p_value },
            value,
            key,
        );
    }
}

fn check_smirnov(a: &[f64], b: &[f64], distance: &Value, p_value: &Value) {
    let outcome = KolmogorovSmirnov::default().test(a, b).unwrap();
    assert_close(outcome.statistic, distance, "D");
    assert_close(outcome.p_value, p_value, "p");
}

fn groups(case: &str) -> [Vec<f64>; 2] {
    let cells = cells(&format!("edge-cases/{case}.csv"));
    ["a", "b"].map(|group| {
        cells.iter().filter(|row| row[0] == group).map(|row| row[1].parse().unwrap()).collect()
    })
}

#[test]
fn two_sample_tests() {
    for case in ["mwu_small", "mwu_untied", "mwu_all_tied"] {
        let [a, b] = groups(case);
        check_mann_whitney(&a, &b, &expected(case));
    }
    let ([a, b], tied) = (groups("mwu_all_tied"), expected("mwu_all_tied"));
    check_smirnov(&a, &b, &tied["ks_d"], &tied["ks_p"]);

    let ([a, b], separated) = (groups("separated"), expected("separated"));
    check_mann_whitney(&a, &b, &separated["mwu"]);
    check_smirnov(&a, &b, &separated["ks"]["d"], &separated["ks"]["p_exact"]);

    let counting = |count: u32| (0..count).map(f64::from).collect::<Vec<_>>();
    check_mann_whitney(&[100.5, 900.5, 1500.5], &counting(5000), &expected("mwu_unbalanced"));
    let shifted: Vec<f64> = counting(800).iter().map(|i| 150.3 + 7.0 * i / 8.0).collect();
    check_smirnov(
        &counting(700),
        &shifted,
        &expected("ks_unequal")["d"],
        &expected("ks_unequal")["p_exact"],
    );
}

#[test]
fn chi_squared_on_a_sparse_table() {
    let counts = matrix("edge-cases/chi2_sparse.csv")
        .column(2)
        .mapv(|count| count as u64)
        .into_shape_with_order((2, 2))
        .unwrap();
    for (yates, statistic, p_value) in [(false, "chi2", "p"), (true, "chi2_yates", "p_yates")] {
        let outcome = ChiSquared::default().yates(yates).test(counts.view()).unwrap();
        assert_close(outcome.statistic, &expected("chi2_sparse")[statistic], statistic);
        assert_close(outcome.p_value, &expected("chi2_sparse")[p_value], p_value);
    }
}

#[test]
fn canonical_correlations_of_deficient_and_wide_data() {
    let table = matrix("edge-cases/cca_rank_deficient.csv");
    let expected = expected("cca_rank_deficient");
    for order in [[0, 1, 2, 3], [3, 2, 0, 1]] {
        let fit = Cca::default()
            .fit(table.select(Axis(1), &order).view(), table.slice(s![.., 4..]))
            .unwrap();
        assert_eq!(expected["rank_x"], fit.x.rank());
        (0..2).for_each(|index| {
            assert_close(fit.correlations[index], &expected["canonical_correlations"][index], "rho")
        });
    }
    let fit = Cca::default().fit(table.slice(s![.., ..1]), table.slice(s![.., 4..5])).unwrap();
    assert_close(fit.correlations[0], &expected["cca_x1_y1"], "rho");

    let wide = matrix("edge-cases/cca_wide.csv");
    assert!(matches!(
        Cca::default().fit(wide.slice(s![.., ..3]), wide.slice(s![.., 3..])),
        Err(cca::Error::TooFewRows { .. })
    ));
}

#[test]
fn clustered_singular_values() {
    for case in ["linalg_svd_clustered", "linalg_svd_3x3"] {
        let matrix = matrix(&format!("edge-cases/{case}.csv"));
        let svd = svd::decompose(matrix.view()).unwrap();
        for values in [&svd.values, &svd::values(matrix.view()).unwrap()] {
            values.iter().enumerate().for_each(|(index, &value)| {
                assert_close(value, &expected(case)["singular_values"][index], case)
            });
        }
        let rebuilt =
            svd.left.dot(&Array2::from_diag(&ndarray::arr1(&svd.values))).dot(&svd.right.t());
        assert!((rebuilt - matrix).iter().all(|residual| residual.abs() < 1e-14));
    }
}
