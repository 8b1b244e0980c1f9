//! What the adaptive RDC promises.

use depmeter::{
    AdaptiveRdc, Column, Error, Frame, JointMeasure, PairMeasure, Permutations, Query, Sample,
    Significance, Tester,
};
use depmeter_measure::Random;
use depmeter_patterns::{GALLERY, MCDE_POWER, OTHER};
use ndarray::s;
use rayon::prelude::*;

use crate::rates::{assert_rare, runs_to_tell};

/// Continuous, five-level, 2% ones, 90% zeros or 30 categories.
pub(crate) fn column(kind: usize, rows: usize, random: &mut Random) -> Column<'static> {
    let values = (0..rows).map(|_| random.uniform());
    let shape = |u: f64| [u, (5.0 * u).floor(), f64::from(u > 0.98), (u - 0.9).max(0.0)][kind];
    match kind {
        4 => Column::categories("x", values.map(|u| (30.0 * u) as u32).collect::<Vec<_>>()),
        _ => Column::floats("x", values.map(shape).collect::<Vec<_>>()),
    }
    .unwrap()
}

/// The p-values of `runs` samples. A rare value may fail to occur, and then the sample has none.
fn p_values(runs: u64, test: impl Fn(u64) -> Result<f64, Error> + Sync) -> Vec<f64> {
    let p_value = |run| match test(run) {
        Err(Error::Constant { .. }) => None,
        other => Some(other.unwrap()),
    };
    (0..runs).into_par_iter().filter_map(p_value).collect()
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn false_positives_are_rare_for_every_pairing_and_form() {
    let forms = [("pair", 20, 12_000), ("pair", 300, 3000), ("group", 100, 700), ("set", 200, 500)];
    for (form, rows, runs) in forms {
        // One pairing has too few runs to judge the lower levels, so those are judged over all.
        let mut pooled = Vec::new();
        for (x, y) in (0..5).flat_map(|x| (x..5).map(move |y| (x, y))) {
            let p_values = p_values(runs, |run| {
                let mut random = Random::new(x as u64 * 5 + y as u64, form, run);
                let sample = Sample::new([x, y, x].map(|kind| column(kind, rows, &mut random)))?;
                let test = match form {
                    "pair" => AdaptiveRdc.test(&sample.select(&[0])?, &sample.select(&[1])?),
                    "group" => AdaptiveRdc.test(&sample.select(&[0, 2])?, &sample.select(&[1])?),
                    _ => AdaptiveRdc.jointly().test(&sample),
                };
                Ok(test?.p_value)
            });
            let what = format!("{form} {x} {y} {rows}");
            assert_rare(&p_values, 0.05, 0.06, &what);
            if p_values.len() >= 2000 {
                assert_rare(&p_values, 0.01, 0.013, &what);
            }
            if p_values.len() >= 12_000 {
                assert_rare(&p_values, 0.001, 0.002, &what);
            }
            // A test that never rejects would pass the above. This is four standard errors below
            // 0.035.
            let rejected = p_values.iter().filter(|&&p_value| p_value <= 0.05).count() as f64;
            assert!(x + y > 0 || rejected.sqrt() >= (0.035 * runs as f64).sqrt() - 2.0, "{what}");
            pooled.extend(p_values);
        }
        assert_rare(&pooled, 0.01, 0.013, form);
        assert_rare(&pooled, 0.002, 0.004, form);
    }
}

#[test]
fn the_score_is_rho_for_normal_data_and_one_for_functions() {
    // The standard error at 10,000 rows is below 0.01.
    for (shape, rho) in [(0, 1.0), (1, 0.8), (4, 0.4), (3, 0.0)] {
        assert!(
            (AdaptiveRdc
                .jointly()
                .score(&GALLERY[shape].sample(10_000, 2, 0.0, 1).unwrap())
                .unwrap()
                - rho)
                .abs()
                < 0.045
        );
    }
    let x: Vec<f64> = (0..1000).map(|row| f64::from(row) / 1000.0).collect();
    for turns in [1.0, 4.0, 16.0] {
        assert!(
            AdaptiveRdc
                .score(
                    &x,
                    &x.iter().map(|x| (turns * std::f64::consts::PI * x).sin()).collect::<Vec<_>>()
                )
                .unwrap()
                > 0.95
        );
    }
}

#[test]
fn strong_dependence_of_any_shape_or_kind_survives_a_million_tests() {
    let planes = OTHER.iter().map(|pattern| (pattern, 2));
    for (pattern, columns) in planes.chain(MCDE_POWER.iter().map(|pattern| (pattern, 3))) {
        let p_value = AdaptiveRdc
            .jointly()
            .test(&pattern.sample(2000, columns, 0.03, 1).unwrap())
            .unwrap()
            .p_value;
        assert!(p_value < 1e-12, "{}: {p_value}", pattern.name());
    }
    for kind in 0..5 {
        let same = Sample::from(column(kind, 1000, &mut Random::new(1, "same", 0)));
        let test = AdaptiveRdc.test(&same, &same).unwrap();
        assert!(test.score > 0.999 && test.p_value < 1e-12, "{kind}: {test:?}");
    }
}

#[test]
fn two_categories_give_the_phi_coefficient_less_chance() {
    // The table is 150, 50, 50, 150, so φ = 0.5, and chance gives r² = 1/(n − 1).
    let (x, y): (Vec<i64>, Vec<i64>) =
        (0..400).map(|row| (row % 2, (row + i64::from(row < 100)) % 2)).unzip();
    let chance = 1.0 / 399.0_f64;
    assert!(
        (AdaptiveRdc.score(&x, &y).unwrap() - ((0.25 - chance) / (1.0 - chance)).sqrt()).abs()
            < 1e-13
    );
}

#[test]
fn the_transforms_are_standard_and_show_the_dependence() {
    let table = MCDE_POWER[8].sample(1500, 3, 0.02, 1).unwrap();
    for x in [table.slice(s![.., ..1]), table.slice(s![.., ..2])] {
        let fit = AdaptiveRdc.fit(&x, &table.column(x.ncols())).unwrap();
        let f = ndarray::arr1(&fit.transform_x);
        let g = ndarray::arr1(&fit.transform_y);
        assert!(
            [f.sum(), g.sum(), f.dot(&f) - 1500.0, g.dot(&g) - 1500.0]
                .iter()
                .all(|error| error.abs() < 1e-6)
        );
        assert!(
            fit.resolution_x > 2 && (f.dot(&g) / 1500.0 - fit.test.score).abs() < 0.02,
            "{:?}",
            fit.test
        );
    }
}

#[test]
fn one_collision_of_rare_values_is_no_rarer_than_it_is() {
    // One row of 20 meets one of two others in a tenth of all arrangements.
    let ones = |count: i64| (0..20).map(|row| i64::from(row < count)).collect::<Vec<_>>();
    assert!((AdaptiveRdc.test(&ones(1), &ones(2)).unwrap().p_value - 0.1).abs() < 0.01);
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn other_formulas_stand_aside_where_they_would_reject_too_often() {
    // By the textbook formula, and with one shuffle for all ties, these reject far too often.
    for (measure, kinds, rows) in
        [("xi", &[3, 0][..], 200), ("rdc", &[0, 0, 0, 0, 0], 50), ("rdc", &[3, 3], 500)]
    {
        let pair = measure.parse::<depmeter::Measure>().unwrap().pair();
        let p_values = p_values(runs_to_tell(0.05), |run| {
            let mut random = Random::new(1, measure, run);
            let frame =
                Frame::new(kinds.iter().map(|&kind| column(kind, rows, &mut random).into()))?;
            let all: Vec<usize> = (0..kinds.len()).collect();
            let (x, y) = all.split_at(kinds.len() / 2);
            // With 19 permutations the level 0.05 is exact.
            let significance = Significance::Automatic(Permutations::new(19).seed(run));
            let report =
                Tester::new(&pair, &frame, significance)?.answer(Query::Between { x, y })?;
            Ok(report.p_value.unwrap())
        });
        assert_rare(&p_values, 0.05, 0.06, measure);
    }
}
