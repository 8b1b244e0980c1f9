//! Effects in the units of a table.

use depmeter::analysis::{Contrast, Effect};
use depmeter::{AdaptiveRdc, Findings, Frame, NamedMeasure, Rows, Scope, SelectOptions, Series};
use depmeter_measure::Random;
use depmeter_patterns::series::SLOW;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise, study};
use crate::selection::drawn;

fn frame(columns: &[Vec<f64>]) -> Frame<'static> {
    Frame::new(columns.iter().map(|values| Series::floats("", values.clone()).unwrap())).unwrap()
}

/// That of the first column on the second, given any others.
fn effect(frame: &Frame<'_>) -> Option<Effect> {
    Effect::find(frame, [0, 1], &Vec::from_iter(2..frame.series().len()), None)
}

fn score(columns: &[(&str, Vec<f64>)], scope: Scope) -> Findings {
    let study = study(columns, &Scope { columns: vec![0], against: vec![1], ..scope });
    study.score(&[NamedMeasure::new("ardc", AdaptiveRdc)]).unwrap()
}

/// Student's data (1908): the hours of sleep that ten patients gained with each of two drugs.
fn sleep() -> [Vec<f64>; 2] {
    let first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
    let second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
    [counter(20, 10), [first, second].concat()]
}

#[test]
fn two_groups_have_the_interval_of_welch_at_any_scale_and_pairs_nearly_that_of_student() {
    for (scale, offset) in [(1.0, 0.0), (1e200, 0.0), (1e-200, 0.0), (1.0, 1.7e9)] {
        let [drug, hours] = sleep();
        let hours = hours.iter().map(|hours| scale * hours + offset).collect();
        let Effect { size, interval, .. } = effect(&frame(&[drug, hours])).unwrap();
        // R's t.test.
        for (found, expected) in [(size, 1.58), (interval.low, -0.2055), (interval.high, 3.3655)] {
            assert!((found / scale - expected).abs() < 1e-3, "{found} at {scale}");
        }
    }
    let patients = Rows::default().grouped(Vec::from_iter((0..20).map(|row| row % 10)));
    let paired = effect(&frame(&sleep()).structured(patients).unwrap()).unwrap().interval;
    // With paired = TRUE it gives 1.58 ± 0.8799. Here two means are counted and not one, which adds a factor of √(9/8).
    assert!((paired.high - 1.58 - 0.8799 * (9.0_f64 / 8.0).sqrt()).abs() < 0.005, "{paired:?}");
}

#[test]
fn an_offset_of_nineteen_digits_changes_no_effect() {
    let dose = Series::floats("dose", &[0.0, 0.0, 0.0, 5.0, 5.0, 5.0]).unwrap();
    for offset in [0, 1 << 62, 10_i128.pow(22)] {
        let heights = [501, 502, 503, 521, 522, 523].map(|height| Some(offset + height));
        let height = Series::wide_integers("height", &heights, false).unwrap();
        let found = effect(&Frame::new([dose.clone(), height]).unwrap()).unwrap();
        assert_eq!((found.size, found.event), (20.0, None), "{offset}");
    }
}

#[test]
fn numbers_compare_their_outer_quarters_and_counts_equal_their_rows() {
    let x = Vec::from_iter((1..=40).map(f64::from));
    let y = Vec::from_iter(x.iter().map(|x| x * x));
    let found = effect(&frame(&[x.clone(), y.clone()])).unwrap();
    // The squares from 31² to 40² add up to 12,685, and those up to 10² to 385.
    assert!((found.size - 1230.0).abs() < 1e-9);
    assert_eq!(found.contrast, Contrast::Quarters { high: 35.5, low: 5.5 });

    let counts = Vec::from_iter((0..40).map(|row| f64::from(1 + row % 3)));
    let expanded =
        |values: &[f64]| (0..40).flat_map(|row| vec![values[row]; counts[row] as usize]).collect();
    let independent = Scope { independent: true, ..Scope::default() };
    let of_rows = score(&[("x", expanded(&x)), ("y", expanded(&y))], independent);
    let of_counts = score(
        &[("x", x), ("y", y), ("n", counts.clone())],
        Scope { counts: Some(2), ..Scope::default() },
    );
    for field in ["effect", "effect_low"] {
        assert!(
            (of_counts.number(field, 0).unwrap() - of_rows.number(field, 0).unwrap()).abs() < 1e-6
        );
    }
}

/// The intervals of many draws hold the true effect as often as they should, and are narrow enough to be of use.
#[track_caller]
fn assert_covers(what: &str, truth: f64, widest: f64, draw: impl Fn(u64) -> Frame<'static> + Sync) {
    let all: Vec<Effect> =
        (0..200).into_par_iter().map(|run| effect(&draw(run)).unwrap()).collect();
    let holds = |own: &Effect| f64::from((own.interval.low..=own.interval.high).contains(&truth));
    assert_rare(&Vec::from_iter(all.iter().map(holds)), 0.5, 0.07, what);
    let margin = all.iter().map(|own| own.interval.high - own.size).sum::<f64>() / 200.0;
    assert!(margin < widest, "{what}: ± {margin}");
}

#[test]
fn intervals_cover_beside_confounders() {
    let with = |rule: fn(&mut [f64])| move |run: u64| frame(&drawn([4, 300], run, rule));
    // A randomised flag in unit noise would have a margin of 0.23.
    let curved = with(|row| {
        row[0] = f64::from(row[2] * row[2] + row[0] > 1.0);
        row[1] += row[0] + 2.0 * row[2] * row[2];
    });
    assert_covers("a parabola", 1.0, 0.35, curved);
    let product = with(|row| {
        row[0] = f64::from(row[2] * row[3] + row[0] > 0.0);
        row[1] += row[0] + 2.0 * row[2] * row[3];
    });
    assert_covers("a product", 1.0, 0.35, product);
    let flag = with(|row| {
        row[0] = f64::from(row[2] * row[2] + row[0] > 1.0);
        let chance = 0.1 + 0.2 * row[0] + 0.5 * (row[2] * row[2] / 2.0).tanh();
        row[1] = f64::from(depmeter::stattests::tails::normal(row[1]) < chance);
    });
    assert_covers("percentage points", 20.0, 16.0, flag);
}

#[test]
fn intervals_cover_in_related_and_weighted_rows() {
    let treated = Vec::from_iter((0..400).map(|row| f64::from(row >= 200)));
    let plus = |errors: Vec<f64>| treated.iter().zip(errors).map(|(x, error)| x + error).collect();
    // The true margin is 0.96.
    assert_covers("clusters", 1.0, 1.2, |run| {
        let (shared, own) = (noise(20, 2 * run), noise(400, 2 * run + 1));
        let y = plus((0..400).map(|row| shared[row / 20] + own[row]).collect());
        let clusters = Rows::default().grouped(Vec::from_iter((0..400).map(|row| row / 20)));
        frame(&[treated.clone(), y]).structured(clusters).unwrap()
    });
    assert_covers("before and after", 1.0, 4.0, |run| {
        frame(&[treated.clone(), plus(SLOW.sample(400, run))]).ordered()
    });
    // Every other row stands for nine times as many, and gains 1 where the rest gain 3.
    assert_covers("weights", 1.2, 0.35, |run| {
        let gain = |row: usize| 2.0 * treated[row] * (row % 2) as f64;
        let y =
            plus(noise(400, run).iter().enumerate().map(|(row, own)| own + gain(row)).collect());
        let weights =
            Series::floats("w", Vec::from_iter((0..400).map(|row| [9.0, 1.0][row % 2]))).unwrap();
        let weights =
            depmeter::sample::Weights::new(&weights, depmeter::sample::Weighting::Sampling);
        frame(&[treated.clone(), y])
            .structured(Rows::default().weighted(&weights.unwrap()))
            .unwrap()
    });
}

#[test]
fn categories_that_were_picked_for_their_means_have_a_wider_interval() {
    assert_covers("six alike", 0.0, 0.8, |run| {
        let x = Series::floats("x", counter(240, 40)).unwrap().to_categories();
        Frame::new([x, Series::floats("y", noise(240, run)).unwrap()]).unwrap()
    });
}

#[test]
fn a_category_that_the_given_columns_fix_is_not_compared() {
    let x = Vec::from_iter((0..300).map(|row| f64::from(row % 3)));
    let y = x.iter().zip(noise(300, 1)).map(|(x, own)| 5.0 * x * x + 0.1 * own).collect();
    let fixing = x.iter().map(|&x| f64::from(x == 2.0)).collect();
    let mut series = frame(&[x, y, fixing]).series().to_vec();
    series[0] = series[0].to_categories();
    let found = effect(&Frame::new(series).unwrap()).unwrap();
    assert_eq!(found.contrast, Contrast::Values { high: 1.0, low: 0.0 });
    assert!((found.size - 5.0).abs() < 0.1);
}

#[test]
fn a_shape_with_no_single_contrast_has_no_effect() {
    let mut random = Random::new(1, "shapes", 0);
    let turn = Vec::from_iter((0..500).map(|_| std::f64::consts::TAU * random.uniform()));
    let column = |shape: fn(f64) -> f64, seed: u64| {
        Vec::from_iter(
            turn.iter().zip(noise(500, seed)).map(|(&turn, own)| shape(turn) + 0.1 * own),
        )
    };
    let size = |x: fn(f64) -> f64, y: fn(f64) -> f64| {
        score(&[("x", column(x, 1)), ("y", column(y, 2))], Scope::default()).number("effect", 0)
    };
    assert_eq!(size(f64::cos, f64::sin), None);
    assert_eq!(size(|turn| turn, f64::cos), None);
    assert_eq!(size(|turn| turn, |turn| (2.0 * turn).sin()), None);
    assert!(size(|turn| turn, |turn| -turn.sqrt()).unwrap() < -1.0);
}

#[test]
fn a_later_pick_is_adjusted_for_the_earlier_ones() {
    // Smokers are younger, which hides most of their loss of 1.
    let columns = drawn([3, 2000], 1, |row| {
        row[1] = f64::from(row[1] > 0.5 * row[0]);
        row[2] = 0.3 * row[2] - 1.5 * row[0] - row[1];
    });
    let named = Vec::from_iter(["age", "smokes", "health"].into_iter().zip(columns));
    let study = study(&named, &Scope { target: Some(2), ..Scope::default() });
    let found = study.select(&AdaptiveRdc, &SelectOptions::default()).unwrap();
    assert_eq!(
        [found.text("column", 1), found.text("contrast", 1)],
        [Some("smokes"), Some("1 vs 0")]
    );
    // The standard error is 0.015.
    assert!((found.number("effect", 1).unwrap() + 1.0).abs() < 0.06);
}
