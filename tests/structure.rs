//! How the rows relate is found from the columns, with no options.

use depmeter::table::Reader;
use depmeter::{AdaptiveRdc, Findings, PairsOptions, Scope, SelectOptions, Study};
use depmeter_measure::Random;
use depmeter_patterns::series::SLOW;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise, p_value, process, study};

type Columns = Vec<(&'static str, Vec<f64>)>;

/// The rows in a random order, and only this share of them.
pub(crate) fn shuffled(mut columns: Columns, share: f64, seed: u64) -> Columns {
    let keys = noise(columns[0].1.len(), seed + 77_777);
    let mut rows: Vec<usize> = (0..keys.len()).collect();
    rows.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    rows.truncate((share * keys.len() as f64) as usize);
    for (_, values) in &mut columns {
        *values = rows.iter().map(|&row| values[row]).collect();
    }
    columns
}

fn growing(rows: usize, run: u64) -> Columns {
    let series = |seed: u64| {
        let (rate, mut level) = (0.03 + 0.1 * Random::new(seed, "rate", 0).uniform(), 100.0);
        let grow = |shock: f64| {
            level *= 1.0 + rate + 0.02 * shock;
            level
        };
        noise(rows, seed).into_iter().map(grow).collect()
    };
    let years = counter(rows, 1).iter().map(|year| 1990.0 + year).collect();
    vec![("x", series(2 * run)), ("y", series(2 * run + 1)), ("year", years)]
}

fn at_uneven_times(run: u64) -> Columns {
    let series = |seed: u64| process("AR(1), 0.99").sample(1500, seed);
    let columns = vec![("x", series(2 * run)), ("y", series(2 * run + 1)), ("t", counter(1500, 1))];
    shuffled(columns, 0.1, run)
}

/// Fifteen stores over 30 weeks, with a third of the rows absent.
fn panel(run: u64) -> Columns {
    let series = |seed: u64| {
        let of_store = |(store, level): (usize, f64)| {
            SLOW.sample(30, 100 * seed + store as u64).into_iter().map(move |own| own + level)
        };
        noise(15, seed).into_iter().enumerate().flat_map(of_store).collect()
    };
    let (stores, weeks) = (counter(450, 30), counter(30, 1).repeat(15));
    let columns = vec![
        ("x", series(2 * run)),
        ("y", series(2 * run + 1)),
        ("store", stores),
        ("week", weeks),
    ];
    shuffled(columns, 2.0 / 3.0, run)
}

fn visits(run: u64) -> Columns {
    let measured = |seed: u64| {
        let (levels, own) = (noise(40, seed), noise(240, seed + 50_000));
        (0..240).map(|row| levels[row / 6] + 0.7 * own[row]).collect()
    };
    let columns =
        vec![("x", measured(2 * run)), ("y", measured(2 * run + 1)), ("patient", counter(240, 6))];
    shuffled(columns, 0.8, run)
}

fn pairs(columns: &Columns, scope: &Scope) -> Findings {
    study(columns, scope).pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
}

fn assert_level(name: &str, table: impl Fn(u64) -> Columns + Sync) {
    let p_values: Vec<f64> = (0..500).into_par_iter().map(|run| p_value(&table(run))).collect();
    assert_rare(&p_values, 0.05, 0.05, name);
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn unrelated_columns_are_seldom_linked_under_a_clock_or_a_unit() {
    assert_level("15 growing years", |run| growing(15, run));
    assert_level("60 growing years", |run| growing(60, run));
    assert_level("uneven times", at_uneven_times);
    assert_level("a panel", panel);
    assert_level("visits", visits);
}

#[test]
fn unrelated_paths_are_seldom_linked_without_a_clock() {
    for name in ["walk", "AR(1), 0.95"] {
        let series = |seed: u64| process(name).sample(200, seed);
        assert_level(name, |run| vec![("x", series(2 * run)), ("y", series(2 * run + 1))]);
    }
    let walks = vec![("x", process("walk").sample(200, 1)), ("y", process("walk").sample(200, 2))];
    let found = pairs(&walks, &Scope::default());
    assert!(found.text("note", 0).unwrap().contains("the ordinary p-value is"));
}

#[test]
fn shuffling_a_table_with_a_clock_or_a_unit_changes_no_number() {
    for table in [growing(40, 1), at_uneven_times(1), panel(1), visits(1)] {
        let mixed = shuffled(table.clone(), 1.0, 9);
        assert_eq!(pairs(&table, &Scope::default()), pairs(&mixed, &Scope::default()));
    }
}

#[test]
fn leaving_out_the_clock_or_the_unit_changes_no_p_value() {
    for table in [growing(40, 2), at_uneven_times(2), panel(2), visits(2)] {
        let without = Scope { exclude: (2..table.len()).collect(), ..Scope::default() };
        assert_eq!(pairs(&table, &without).number("p_value", 0), Some(p_value(&table)));
    }
}

#[test]
fn the_first_line_names_the_units_and_the_clock() {
    let summary = study(&panel(3), &Scope::default()).summary();
    assert!(summary.contains("15 stores in `store`, followed over `week`"), "{summary}");
    let plain = study(&[("x", noise(100, 1)), ("y", noise(100, 2))], &Scope::default());
    assert_eq!(plain.summary(), "Read 100 rows and 2 columns (drawn).");
}

#[test]
fn units_that_all_move_one_way_follow_the_clock() {
    let (levels, own) = (noise(18, 1), noise(180, 2));
    let slower = (0..180).map(|row| levels[row / 10] + 0.25 * (row % 10) as f64 + 0.6 * own[row]);
    let days = counter(10, 1).repeat(18);
    let table = vec![("reaction", slower.collect()), ("days", days), ("subject", counter(180, 10))];
    assert!(p_value(&table) < 1e-3);
    let declared =
        Scope { columns: vec![0, 1], time: Some(1), groups: vec![vec![2]], ..Scope::default() };
    assert!(pairs(&table, &declared).number("p_value", 0).unwrap() < 1e-3);
}

#[test]
fn a_nearly_sorted_table_keeps_its_ordinary_p_values() {
    let mut key = noise(300, 1);
    key[2..].sort_by(f64::total_cmp);
    let follower =
        |seed: u64| key.iter().zip(noise(300, seed)).map(|(key, own)| key + own).collect();
    let table = vec![("x", follower(2)), ("y", follower(3)), ("target", key.clone())];
    let independent = Scope { independent: true, ..Scope::default() };
    assert_eq!(pairs(&table, &Scope::default()), pairs(&table, &independent));
}

#[test]
fn the_penguins_keep_their_p_values_despite_their_year() {
    let found = |independent: bool| {
        let table = Reader::default().read(&include_bytes!("../data/penguins.csv")[..]).unwrap();
        let study = Study::new(table, &Scope { independent, ..Scope::default() }).unwrap();
        assert_eq!(study.remarks(), []);
        study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
    };
    assert_eq!(found(false), found(true));
}

#[test]
fn numbers_are_identifiers_by_their_name_and_never_by_their_values_alone() {
    let spaced: Vec<f64> = counter(50, 1).iter().map(|row| 1000.0 + 7.0 * row).collect();
    let is_set_aside = |name: &'static str, values: &[f64]| {
        let table = [("x", noise(50, 1)), ("y", noise(50, 2)), (name, values.to_vec())];
        study(&table, &Scope::default()).places().len() == 2
    };
    assert!(["SK_ID_CURR", "idno"].iter().all(|name| is_set_aside(name, &spaced)));
    assert!(["RowNumber", "obs", "No"].iter().all(|name| is_set_aside(name, &counter(50, 1))));
    assert!(!is_set_aside("number", &spaced) && !is_set_aside("rank", &counter(50, 1)));
}

#[test]
fn the_unit_of_a_panel_is_not_selected() {
    let table = panel(4);
    let study = study(&table, &Scope { target: Some(0), ..Scope::default() });
    let options = SelectOptions { level: 1.0, ..SelectOptions::default() };
    let picks = study.select(&AdaptiveRdc, &options).unwrap();
    assert!(picks.rows() == 2 && (0..2).all(|row| picks.text("column", row) != Some("store")));
}
