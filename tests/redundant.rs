//! Which columns can go.

use std::collections::BTreeSet;

use depmeter::analysis::{Frame, Pairs, Series};
use depmeter::table::Reader;
use depmeter::{AdaptiveRdc, Scope, SelectOptions, Study};
use depmeter_measure::Random;

use crate::rows::{counter, noise, process, study};

const ROWS: usize = 600;

/// Each as "column < kept".
fn listed(study: &Study<'_>) -> BTreeSet<String> {
    let found = study.redundant(0.9).unwrap();
    let name = |field: &str, row: usize| found.text(field, row).unwrap();
    (0..found.rows())
        .map(|row| format!("{} < {}", name("column", row), name("kept", row)))
        .collect()
}

#[track_caller]
fn assert_listed(columns: &[(&str, Vec<f64>)], scope: &Scope, expected: &[&str]) {
    let found = listed(&study(columns, scope));
    assert_eq!(found, expected.iter().map(|&line| line.to_owned()).collect());
}

fn mapped(values: &[f64], map: impl Fn(f64) -> f64) -> Vec<f64> {
    values.iter().map(|&value| map(value)).collect()
}

fn blurred(values: &[f64], size: f64, seed: u64) -> Vec<f64> {
    values.iter().zip(noise(values.len(), seed)).map(|(value, own)| value + size * own).collect()
}

fn with_gaps(values: &[f64], every: usize) -> Vec<f64> {
    (0..values.len()).map(|row| if row % every == 0 { f64::NAN } else { values[row] }).collect()
}

#[test]
fn a_column_makes_its_functions_redundant_in_any_order_of_the_columns() {
    let x = noise(ROWS, 1);
    let mut columns = [
        ("a_square", mapped(&x, |x| x * x)),
        ("a_cube", mapped(&x, |x| x.powi(3))),
        ("a_sign", mapped(&x, f64::signum)),
        ("x", with_gaps(&x, ROWS)),
        ("other", noise(ROWS, 2)),
    ];
    columns[1].1[0] = f64::NAN;
    columns[2].1[0] = f64::NAN;
    for seed in 0..6 {
        Random::new(seed, "columns", 0).shuffle(&mut columns);
        assert_listed(&columns, &Scope::default(), &["a_square < x", "a_cube < x", "a_sign < x"]);
    }
}

#[test]
fn a_town_makes_its_county_redundant_and_a_patient_not_their_sex() {
    for (name, expected) in [("town", 1), ("patient", 0)] {
        let mut file = format!("county,{name},level\n");
        for (row, own) in noise(ROWS, 1).into_iter().enumerate() {
            file += &format!("c{},t{},{}\n", row / 20 % 5, row / 20, own + (row / 20 % 2) as f64);
        }
        let table = Reader::default().read(file.as_bytes()).unwrap();
        let found = listed(&Study::new(table, &Scope::default()).unwrap());
        assert_eq!(Vec::from_iter(found), vec!["county < town"; expected]);
    }
}

#[test]
fn of_equals_the_fuller_one_stays_or_that_which_tells_the_target() {
    let x = noise(ROWS, 1);
    let near = blurred(&x, 0.25, 2);
    let columns = [("x", with_gaps(&x, 50)), ("near", near), ("target", blurred(&x, 0.05, 3))];
    assert_listed(&columns[..2], &Scope::default(), &["x < near"]);
    assert_listed(&columns, &Scope { target: Some(2), ..Scope::default() }, &["near < x"]);
}

#[test]
fn a_column_does_not_stand_for_the_rows_that_it_lacks() {
    let x = noise(ROWS, 1);
    let columns = [("half", with_gaps(&x, 2)), ("square", mapped(&x, |x| x * x))];
    assert_listed(&columns, &Scope::default(), &[]);
}

#[test]
fn shared_zeros_make_no_amount_redundant() {
    let has_pool = mapped(&noise(ROWS, 1), |value| f64::from(value > 1.0));
    let amount = |seed: u64| {
        Vec::from_iter(has_pool.iter().zip(noise(ROWS, seed)).map(|(has, own)| has * own.exp()))
    };
    let columns = [
        ("area", amount(2)),
        ("depth", amount(3)),
        ("volume", mapped(&amount(2), |area| 2.0 * area)),
    ];
    assert_listed(&columns, &Scope::default(), &["volume < area"]);
}

#[test]
fn nothing_goes_through_a_chain() {
    // Neighbours correlate by 0.93, and any others by at most 0.87.
    let mut columns = vec![("a", noise(4000, 0))];
    for (name, seed) in ["b", "c", "d", "e", "f"].into_iter().zip(1..) {
        let last = mapped(&columns[columns.len() - 1].1, |value| 0.93 * value);
        columns.push((name, blurred(&last, (1.0 - 0.93_f64.powi(2)).sqrt(), seed)));
    }
    let found = study(&columns, &Scope::default()).redundant(0.9).unwrap();
    let dropped = Vec::from_iter((0..found.rows()).map(|row| found.columns("column", row)[0]));
    for (row, column) in dropped.iter().enumerate() {
        let kept = found.columns("kept", row)[0];
        assert!(kept.abs_diff(*column) == 1 && !dropped.contains(&kept), "{dropped:?}");
    }
    assert!((0..5).all(|first| dropped.contains(&first) || dropped.contains(&(first + 1))));
}

#[test]
fn series_that_only_drift_together_stay_and_a_copy_goes() {
    let drifting = |seed: u64| process("walk with drift").sample(ROWS, seed);
    let columns =
        [("day", counter(ROWS, 1)), ("a", drifting(1)), ("b", drifting(2)), ("copy", drifting(2))];
    let scope = Scope { columns: vec![1, 2, 3], time: Some(0), ..Scope::default() };
    assert_listed(&columns, &scope, &["copy < b"]);
    let scope = Scope { columns: vec![1, 2, 3], independent: true, ..Scope::default() };
    assert_eq!(listed(&study(&columns, &scope)).len(), 2);
}

#[test]
fn a_least_score_keeps_just_those_pairs_of_the_whole_list() {
    let common = noise(80, 0);
    let column =
        |seed: u64| Series::floats("", blurred(&common, 0.02 * seed as f64, seed)).unwrap();
    let frame = Frame::new((1..60).map(column)).unwrap();
    let search = Pairs::default().fdr(Some(0.05));
    let mut plain = search.run(&AdaptiveRdc, &frame).unwrap().pairs;
    plain.retain(|pair| pair.score.clone().unwrap() >= 0.9);
    assert!((50..1000).contains(&plain.len()), "{}", plain.len());
    assert_eq!(search.at_least(0.9).run(&AdaptiveRdc, &frame).unwrap().pairs, plain);
}

#[test]
fn a_substitute_is_a_column_that_predicts_the_pick() {
    let (limit, income) = (noise(ROWS, 1), noise(ROWS, 2));
    let sum = Vec::from_iter(limit.iter().zip(&income).map(|(limit, income)| 2.0 * limit - income));
    let columns = [
        ("rating", blurred(&limit, 0.1, 3)),
        ("square", mapped(&limit, |limit| limit * limit)),
        ("limit", limit),
        ("income", income),
        ("balance", blurred(&sum, 0.05, 4)),
    ];
    let study = study(&columns, &Scope { target: Some(4), ..Scope::default() });
    let found = study.select(&AdaptiveRdc, &SelectOptions { max: 2, level: 0.05 }).unwrap();
    let row = |row: usize| ["column", "substitutes"].map(|field| found.text(field, row).unwrap());
    assert_eq!([row(0), row(1)], [["limit", "rating"], ["income", ""]]);
}
