//! Whether a link differs between segments.

use depmeter::analysis::Segments;
use depmeter::{AdaptiveRdc, Frame, PairsOptions, Scope, Series};
use depmeter_measure::Random;
use depmeter_patterns::series::SLOW;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise, study};

/// From the segment, 0 or 1, and two standard normal numbers to a row.
type Row = dyn Fn(usize, f64, f64) -> [f64; 2] + Sync;

fn tied(rho: f64, x: f64, own: f64) -> f64 {
    rho * x + (1.0 - rho * rho).sqrt() * own
}

/// The p-values and the mean size.
fn differences(sizes: [usize; 2], is_nominal: bool, runs: u64, row: &Row) -> (Vec<f64>, f64) {
    let codes =
        Vec::from_iter((0..sizes[0] + sizes[1]).map(|row| Some(u32::from(row >= sizes[0]))));
    let of_run = |run: u64| {
        let mut random = Random::new(run, "segments drawn", 0);
        let rows = codes
            .iter()
            .flatten()
            .map(|&code| row(code as usize, random.normal(), random.normal()).into());
        let (x, y): (Vec<f64>, Vec<f64>) = rows.unzip();
        let x = Series::floats("x", x).unwrap();
        let frame = Frame::new([
            if is_nominal { x.to_categories() } else { x },
            Series::floats("y", y).unwrap(),
        ])
        .unwrap();
        let difference = Segments::new(&frame, &codes, run).difference(0, 1).unwrap();
        (difference.p_value, difference.size / runs as f64)
    };
    let (p_values, sizes): (Vec<f64>, Vec<f64>) = (0..runs).into_par_iter().map(of_run).unzip();
    (p_values, sizes.iter().sum())
}

#[test]
fn equal_links_do_not_differ_whatever_their_scales_and_ties() {
    for (rho, sizes) in [(0.0, [600, 60]), (0.6, [300, 300]), (0.99, [600, 60])] {
        let flag = |segment: usize, value: f64| f64::from(value > [0.0, 1.0][segment]);
        let kinds: [(&str, &Row); 5] = [
            ("scales", &move |segment, x, own| [[x, x.exp() + 9.0][segment], tied(rho, x, own)]),
            ("ratings", &move |segment, x, own| {
                [x + 0.4 * segment as f64, tied(rho, x, own)]
                    .map(|value| value.round().clamp(-1.0, 2.0))
            }),
            ("categories", &move |_, x, own| [x.round().clamp(-1.0, 1.0), tied(rho, x, own)]),
            ("flag", &move |segment, x, own| [flag(segment, x), tied(rho, x, own)]),
            ("two flags", &move |segment, x, own| {
                [flag(segment, x), flag(segment, tied(rho, x, own))]
            }),
        ];
        for (kind, row) in kinds {
            let (p_values, size) = differences(sizes, kind == "categories", 300, row);
            assert_rare(&p_values, 0.05, 0.05, &format!("{kind} at {rho}"));
            // Half the standard error of a correlation of 60 rows. A size is never negative, so its mean is above 0.
            assert!(size < 0.065, "{kind} at {rho}: {size}");
        }
    }
}

#[test]
fn a_change_of_strength_sign_or_shape_is_found() {
    let power = |row: &Row| {
        let (p_values, size) = differences([300, 300], false, 300, row);
        (p_values.iter().filter(|&&p_value| p_value <= 0.05).count() as f64 / 300.0, size)
    };
    // The power is about 0.7, with a standard error of 0.03.
    assert!(power(&|segment, x, own| [x, tied([0.3, 0.5][segment], x, own)]).0 > 0.6);
    assert!(power(&|segment, x, own| [x, own + [0.0, 0.4][segment] * x * x]).0 > 0.9);
    assert!(power(&|segment, x, own| [x, own + [x, 0.8 * x * x][segment]]).0 > 0.99);
    assert!(
        power(&|segment, x, own| [
            f64::from(x > [0.0, 1.0][segment]),
            tied([0.0, 0.6][segment], x, own)
        ])
        .0 > 0.9
    );
    let (found, size) = power(&|segment, x, own| [x, tied([0.5, -0.5][segment], x, own)]);
    assert!(found > 0.99 && (size - 1.0).abs() < 0.05, "{size}");
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn one_odd_segment_among_many_is_found_and_none_is_invented() {
    let codes = Vec::from_iter((0..1100).map(|row| Some(row / 100)));
    let p_values = |odd: f64| -> Vec<f64> {
        let of_run = |run: u64| {
            let (x, own) = (noise(1100, 2 * run), noise(1100, 2 * run + 1));
            let y = (0..1100).map(|row| tied(if row < 100 { odd } else { 0.0 }, x[row], own[row]));
            let frame = Frame::new(
                [Vec::from_iter(y), x].map(|values| Series::floats("", values).unwrap()),
            )
            .unwrap();
            Segments::new(&frame, &codes, run).difference(0, 1).unwrap().p_value
        };
        (0..300).into_par_iter().map(of_run).collect()
    };
    assert_rare(&p_values(0.0), 0.05, 0.05, "eleven alike");
    // At this level Fisher's z has a power of 0.75, and Cochran's Q of the features alone 0.45. The standard error is 0.03.
    let found = p_values(0.5).into_iter().filter(|&p_value| p_value <= 0.002).count();
    assert!(found as f64 / 300.0 > 0.55, "{found}");
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn clusters_and_series_are_not_taken_row_by_row() {
    let of_patients = |seed: u64| {
        Vec::from_iter(
            noise(60, seed)
                .iter()
                .flat_map(|&own| [own; 10])
                .zip(noise(600, seed))
                .map(|(own, visit)| own + 0.3 * visit),
        )
    };
    let of_series = |seed: u64| SLOW.sample(3000, seed);
    for (name, step) in [("patient_id", 10), ("t", 1)] {
        let draw = |seed: u64| if step == 1 { of_series(seed) } else { of_patients(seed) };
        let p_value = |run: u64| {
            let (x, y) = (draw(2 * run), draw(2 * run + 1));
            let rows = x.len();
            let columns = [
                ("x", x),
                ("y", y),
                ("half", counter(rows, rows / 2)),
                (name, counter(rows, step)),
            ];
            let found =
                study(&columns, &Scope { columns: vec![0, 1], by: Some(2), ..Scope::default() })
                    .score(&[])
                    .unwrap();
            found.number("difference_p", 0).unwrap()
        };
        assert_rare(&(0..300).into_par_iter().map(p_value).collect::<Vec<_>>(), 0.05, 0.05, name);
    }
}

#[test]
fn the_pair_that_differs_comes_first_and_small_segments_say_why_they_have_no_test() {
    let (x, mut turning) = (noise(600, 1), noise(600, 2));
    turning
        .iter_mut()
        .zip(&x)
        .enumerate()
        .for_each(|(row, (value, x))| *value += if row < 300 { *x } else { -x });
    let copy = x.iter().zip(noise(600, 3)).map(|(x, own)| x + 2.0 * own).collect();
    let mut columns = [("copy", copy), ("x", x), ("turning", turning), ("half", counter(600, 300))];
    let pairs = |columns: &[(&str, Vec<f64>)]| {
        study(columns, &Scope { by: Some(3), ..Scope::default() })
            .pairs(&AdaptiveRdc, &PairsOptions::default())
            .unwrap()
    };
    let found = pairs(&columns);
    let row =
        |row: usize| ["x", "y", "segment", "shape"].map(|field| found.text(field, row).unwrap());
    assert_eq!(
        (found.rows(), row(0), row(1)),
        (6, ["x", "turning", "0", "rising"], ["x", "turning", "1", "falling"])
    );
    assert!(found.number("difference_q", 0).unwrap() < 1e-9);

    columns[3].1 = counter(600, 585);
    let found = pairs(&columns);
    assert!(found.number("score", 0).is_some() && found.number("difference_p", 0).is_none());
    assert!(found.text("note", 0).unwrap().contains("no test of the difference"));
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn rare_flags_make_no_difference_far_into_the_tail() {
    // About six rows of each segment have each flag, so most of the tables have an empty cell.
    let codes = Vec::from_iter((0..300).map(|row| Some(u32::from(row >= 150))));
    let of_run = |run: u64| {
        let flag = |seed: u64| {
            Vec::from_iter(noise(300, seed).iter().map(|&value| f64::from(value > 1.75)))
        };
        let frame =
            Frame::new([2 * run, 2 * run + 1].map(|seed| Series::floats("", flag(seed)).unwrap()))
                .unwrap();
        Some(Segments::new(&frame, &codes, run).difference(0, 1).ok()?.p_value)
    };
    let p_values: Vec<f64> = (0..30_000).into_par_iter().filter_map(of_run).collect();
    assert_rare(&p_values, 0.001, 0.001, "rare flags");
}

#[test]
fn a_link_that_a_constant_column_ends_stands_high_with_that_reason() {
    let x = noise(400, 1);
    let stuck = (0..400).map(|row| if row < 200 { x[row] } else { 3.0 }).collect();
    let columns = [("a", noise(400, 2)), ("x", x), ("stuck", stuck), ("half", counter(400, 200))];
    let study = study(&columns, &Scope { by: Some(3), independent: true, ..Scope::default() });
    let found = study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap();
    let first = ["x", "y", "note"].map(|field| found.text(field, 0).unwrap());
    assert_eq!(
        first,
        ["x", "stuck", "no test of the difference: `stuck` is constant in a segment"]
    );
    let discoveries =
        study.pairs(&AdaptiveRdc, &PairsOptions { fdr: Some(0.01), ..Default::default() });
    assert!(discoveries.unwrap().remarks.contains(&depmeter::Remark::NotCompared(2)));
}
