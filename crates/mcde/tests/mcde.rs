//! The estimator as its users see it.

use std::time::Instant;

use depmeter_mcde::*;
use depmeter_measure::Random;
use ndarray::Array2;

fn noise(rows: usize, width: usize, seed: u64) -> Array2<f64> {
    let mut random = Random::new(seed, "data", 0);
    Array2::from_shape_simple_fn((rows, width), || random.uniform())
}

#[test]
fn every_way_to_iterate_gives_the_same_estimates() {
    let data = noise(3000, 3, 1).mapv(|u| (u * 50.0).floor());
    let expected = Mwp::default().iterations(700).contrast(&data).unwrap();
    assert_eq!(Mwp::default().anytime(&data).unwrap().nth(699), Some(expected));
    let mut resumed = Mwp::default().anytime(&data).unwrap();
    assert_eq!(resumed.until(Stop::deadline(Instant::now())).unwrap().iterations, 1);
    assert_eq!(resumed.until(Stop::iterations(33)).unwrap().iterations, 33);
    assert_eq!(resumed.until(Stop::iterations(700)), Ok(expected));
}

#[test]
fn a_subspace_of_a_sample_scores_as_it_does_alone() {
    let data = noise(200, 5, 2).mapv(|u| (u * 9.0).floor());
    let sample = data.as_sample("data").unwrap();
    let alone = data.select(ndarray::Axis(1), &[1, 3, 4]);
    assert_eq!(
        Ksp::default().contrast(&sample.select(&[4, 1, 3]).unwrap()),
        Ksp::default().contrast(&alone)
    );
}

#[test]
fn independent_data_in_a_sorted_file_stay_independent() {
    // Splitting ties by position would put the same rows first in both columns, and score near 1.
    let scores = (0..40).map(|seed| {
        let mut rows: Vec<[f64; 2]> = noise(400, 2, seed)
            .outer_iter()
            .map(|row| [0, 1].map(|j| (3.0 * row[j]).floor()))
            .collect();
        rows.sort_by(|a, b| a.partial_cmp(b).unwrap());
        let data = Array2::from(rows);
        Mwp::default().score(&data).unwrap().max(Ksp::default().score(&data).unwrap())
    });
    // A score has mean at most 0.5 and deviation about 0.15, so the mean of 40 is within 0.12.
    assert!(scores.sum::<f64>() / 40.0 < 0.62);
}

#[test]
fn millions_of_tied_rows_do_not_overflow() {
    let x: Vec<f64> = (0..6_000_000).map(|row| f64::from(row % 10 == 0)).collect();
    let score = Mwp::default()
        .beta(1.0)
        .iterations(4)
        .score(&Sample::from_columns([&x, &x]).unwrap())
        .unwrap();
    assert!(score > 0.99);
}

#[test]
fn bad_settings_and_sizes_are_named() {
    let data = noise(12, 2, 3);
    for (mwp, setting) in [
        (Mwp::default().iterations(0), "iterations"),
        (Mwp::default().alpha(1.0), "alpha"),
        (Mwp::default().beta(f64::NAN), "beta"),
    ] {
        assert!(matches!(mwp.contrast(&data), Err(Error::Setting { name, .. }) if name == setting));
    }
    assert!(matches!(Stop::accuracy(0.0, 0.9), Err(Error::Setting { name: "accuracy", .. })));
    let endless = Stop::accuracy(1e-9, 0.9).unwrap();
    assert!(matches!(
        Mwp::default().anytime(&data).unwrap().until(endless),
        Err(Error::TooLarge { .. })
    ));
    // With 21 columns a block is 96.6% of the rows, which is all of them below 30.
    assert_eq!(
        Mwp::default().score(&noise(29, 21, 4)),
        Err(Error::TooFewRows { needed: 30, found: 29 })
    );
}

#[test]
fn seeded_values_are_stable() {
    let data = noise(200, 3, 5).mapv(|u| (u * 30.0).floor());
    let scores = [Mwp::default().score(&data).unwrap(), Ksp::default().score(&data).unwrap()];
    insta::assert_snapshot!(format!("{scores:.10?}"));
}
