//! RDC and MCDE beside their authors' programs.

use depmeter::features::RandomFeatures;
use depmeter::{JointMeasure, Ksp, Mwp, Rdc};
use ndarray::Array2;
use serde_json::Value;

use crate::data::{json, named, number, sample};

#[test]
fn rdc_equals_the_r_listing() {
    let reference = json("rdc.json");
    let cases = reference["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 18);
    for case in cases {
        let table = sample(&format!("samples/{}", case["file"].as_str().unwrap()));
        let features =
            RandomFeatures::default().k(number(&case["k"]) as usize).s(number(&case["s"]));
        let projection = |draws: &Value| {
            let shape = (draws.as_array().unwrap().len(), number(&case["k"]) as usize);
            features
                .with_draws(
                    Array2::from_shape_fn(shape, |(row, column)| number(&draws[row][column]))
                        .view(),
                )
                .unwrap()
        };
        let (x, y) = (named(&table, &case["x"]), named(&table, &case["y"]));
        let fit = Rdc::fit_projections(
            &x,
            projection(&case["draws_x"]),
            &y,
            projection(&case["draws_y"]),
        )
        .unwrap();
        assert!((fit.score - number(&case["rdc"])).abs() < 1e-5, "{}: {}", case["file"], fit.score);
        assert!(case["rank_x"] == fit.rank_x && case["rank_y"] == fit.rank_y, "{}", case["file"]);
    }
}

#[test]
fn mwp_and_ksp_equal_the_scala_program() {
    for (file, expected) in json("mcde.json")["files"].as_object().unwrap() {
        let table = sample(&format!("samples/{file}"));
        let scores = [
            Mwp::default().iterations(100_000).score(&table),
            Ksp::default().iterations(100_000).score(&table),
        ];
        for (name, score) in ["mwp", "ksp"].into_iter().zip(scores.map(Result::unwrap)) {
            assert!((score - number(&expected[name])).abs() < 0.015, "{name} of {file}: {score}");
        }
    }
}
