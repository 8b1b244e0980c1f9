//! The rivals beside acepack, minerva, SciPy and the programs of the MCDE experiments.

use depmeter::compare::{Ace, Hics, KernelCca, Mic, Xi};
use depmeter::{JointMeasure, Measure, PairMeasure, Sample};
use serde_json::Value;

use crate::data::{json, named, number, sample};

/// Each sample with the reference values of one estimator.
fn cases(estimator: &str) -> Vec<(Sample<'static>, Value)> {
    let files = json("baselines.json")["files"].take();
    let case = |(file, entry): (&String, &Value)| {
        (sample(&format!("samples/{file}")), entry["estimators"][estimator].clone())
    };
    let cases: Vec<_> = files.as_object().unwrap().iter().map(case).collect();
    assert_eq!(cases.len(), 9);
    cases
}

#[track_caller]
fn assert_within(got: f64, case: &Value, value: &str, tolerance: &str) {
    assert!(
        (got - number(&case[value])).abs() <= number(&case[tolerance]),
        "{got} for the {value} of {case}"
    );
}

fn joint(measure: &str, sample: &Sample<'_>) -> f64 {
    measure.parse::<Measure>().unwrap().joint().score(sample).unwrap()
}

fn mean_of_100(measure: &str, sample: &Sample<'_>) -> f64 {
    (0..100).map(|seed| joint(&format!("{measure}:seed={seed}"), sample)).sum::<f64>() / 100.0
}

#[test]
fn ace() {
    for (sample, case) in cases("ACE") {
        let (x, y) = (named(&sample, &case["x"]), named(&sample, &case["y"]));
        let fit = Ace::default().fit(&x, &y).unwrap();
        assert_within(fit.score, &case, "value", "tolerance");
        assert_within(fit.r_squared, &case, "R", "tolerance");
        assert_within(
            Ace::default().score(&y, &x).unwrap(),
            &case,
            "value_roles_swapped",
            "tolerance",
        );
    }
}

#[test]
fn kcca() {
    for (sample, case) in cases("KCCA") {
        for (measure, value) in [
            (KernelCca::default(), "value"),
            (KernelCca::default().sigma(0.5).kappa(0.002), "value_large_n_parameters"),
        ] {
            assert_within(
                measure.score(&named(&sample, &case["X"]), &named(&sample, &case["Y"])).unwrap(),
                &case,
                value,
                "tolerance_low_rank",
            );
        }
    }
}

#[test]
fn mic() {
    for (sample, case) in cases("MIC") {
        assert_within(
            Mic::default().score(&named(&sample, &case["x"]), &named(&sample, &case["y"])).unwrap(),
            &case,
            "value",
            "tolerance",
        );
    }
}

#[test]
fn ms_mac_and_uds() {
    for name in ["MS", "MAC", "UDS"] {
        for (sample, case) in cases(name) {
            assert_within(joint(name, &sample), &case, "value", "tolerance");
        }
    }
}

/// The reference program's own score moves by about a tenth with the order of the rows. Ours is that
/// of one more order, so the two may differ by √2 times as much.
#[test]
fn cmi_is_within_the_spread_of_its_reference() {
    for (sample, case) in cases("CMI") {
        let ratio = joint("CMI", &sample) / case["value"].as_f64().unwrap();
        assert!((ratio - 1.0).abs() <= 0.15, "{ratio}: {case}");
    }
}

#[test]
fn tc_and_ii() {
    for name in ["TC", "II"] {
        for (sample, case) in cases(name) {
            let exact = format!("{name}:jitter=0");
            if case["mean"].is_null() {
                assert_within(joint(&exact, &sample), &case, "value", "tolerance");
                assert_within(joint(name, &sample), &case, "value", "tolerance_with_jitter");
                continue;
            }
            // These cases have ties, on which the reference's II is that of its jitter.
            if name == "II" {
                let error = name.parse::<Measure>().unwrap().joint().score(&sample).unwrap_err();
                assert!(error.to_string().contains("share a value"), "{error}");
                continue;
            }
            assert_within(mean_of_100(name, &sample), &case, "mean", "tolerance_mean_of_100");
            assert_within(joint(&exact, &sample), &case["without_jitter"], "value", "tolerance");
        }
    }
}

#[test]
fn hics() {
    for (sample, case) in cases("HiCS") {
        assert_within(mean_of_100("hics", &sample), &case, "mean", "tolerance_mean_of_100");
    }
}

#[test]
fn xi_equals_scipy() {
    // scipy.stats.chatterjeexi on the x1 of the first file and the x2 of the second.
    for (x_file, y_file, score, p_value) in [
        ("independent_d2", "independent_d2", -0.041011566795186694, 0.8693067196013953),
        ("parabola_d2", "parabola_d2", 0.7955311821247285, 2.3545942842991014e-174),
        ("independent_d2", "ties_d2", -0.005932071617760659, 0.564209101187969),
    ] {
        let column =
            |file: &str, index| sample(&format!("samples/{file}.csv")).select(&[index]).unwrap();
        let test = Xi::default().test(&column(x_file, 0), &column(y_file, 1)).unwrap();
        assert!(
            (test.score - score).abs() < 1e-13 && (test.p_value / p_value - 1.0).abs() < 1e-9,
            "{test:?}"
        );
    }
}

#[test]
fn a_sorted_file_of_independent_ties_looks_independent() {
    let table = sample("edge-cases/independent_binary.csv");
    let (x, y) = (table.select(&[0]).unwrap(), table.select(&[1]).unwrap());
    // Each is about four deviations of its null distribution. By row position they are 0.97 and
    // 0.5.
    assert!(Xi::default().score(&x, &y).unwrap().abs() < 0.3);
    assert!(Hics::default().score(&table).unwrap() < 0.15);
}
