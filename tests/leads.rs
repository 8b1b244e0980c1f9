//! Lagged links and the seasons of a calendar, in simulated series whose true links are known.

use std::f64::consts::TAU;
use std::fmt::Write;

use depmeter::table::{Reader, Table};
use depmeter::{AdaptiveRdc, Findings, GraphOptions, PairsOptions, Scope, Study};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise, process, study};

const DAYS: usize = 730;

/// Daily series from 1 January 2021, with the date as their last column.
fn dated(columns: &[(&str, &[f64])]) -> Table<'static> {
    const MONTHS: [usize; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let mut text = String::from_iter(columns.iter().map(|(name, _)| format!("{name},"))) + "date\n";
    let mut row = 0;
    for year in [2021, 2022] {
        for (month, days) in (1..).zip(MONTHS) {
            for day in 1..=days {
                columns.iter().for_each(|(_, values)| write!(text, "{},", values[row]).unwrap());
                writeln!(text, "{year}-{month:02}-{day:02}").unwrap();
                row += 1;
            }
        }
    }
    Reader::default().read(text.as_bytes()).unwrap()
}

fn summer(day: usize) -> f64 {
    -(TAU * day as f64 / 365.25).cos()
}

/// Seasonal rain reaches one gauge after a day, and the next gauge two days later.
fn river(seed: u64, scope: &Scope) -> Study<'static> {
    let mut random = Random::new(seed, "river", 0);
    let (mut rain, mut upper, mut lower) = (vec![0.0; DAYS], vec![2.0; DAYS], vec![2.0; DAYS]);
    for day in 2..DAYS {
        if random.uniform() < 0.45 - 0.25 * summer(day) {
            rain[day] = -6.0 * (1.0 - random.uniform()).ln();
        }
        upper[day] = 0.6 * upper[day - 1] + 0.25 * rain[day - 1] + 0.5 * random.normal();
        lower[day] = 1.2 * upper[day - 2] + 0.8 * random.normal();
    }
    Study::new(dated(&[("rain", &rain), ("upper", &upper), ("lower", &lower)]), scope).unwrap()
}

fn leads(found: &Findings) -> Vec<String> {
    let lead = |row: usize| {
        let [x, y, delay] = ["x", "y", "delay"].map(|field| found.text(field, row).unwrap());
        format!("{x} {delay} {y}")
    };
    (0..found.rows()).map(lead).collect()
}

#[test]
fn a_seasonal_chain_has_its_two_lagged_links_and_seldom_a_third() {
    let has_more = |seed: &u64| {
        let study = river(*seed, &Scope::default());
        let links = leads(&study.graph(&AdaptiveRdc, &GraphOptions::default()).unwrap());
        for link in ["rain 1d upper", "upper 2d lower"] {
            assert!(links.iter().any(|own| own == link), "{links:?}");
        }
        // The seasons give the date one true line.
        let of_date = links.iter().filter(|link| link.contains("date")).count();
        assert!(of_date <= 1, "{links:?}");
        links.len() - of_date > 2
    };
    // At the level 0.05, seven of 40 graphs with a false link have a chance of 0.003.
    assert!((0..40).into_par_iter().filter(has_more).count() <= 6);
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn a_lead_that_passes_through_a_given_series_is_gone() {
    let p_value = |seed: u64, given: &[usize]| {
        let scope = Scope { columns: vec![0, 2], given: given.to_vec(), ..Scope::default() };
        river(seed, &scope).lags(&AdaptiveRdc, None).unwrap().number("p_value", 0).unwrap()
    };
    assert!(p_value(0, &[]) < 1e-6);
    let given: Vec<f64> = (0..300).into_par_iter().map(|seed| p_value(seed, &[1])).collect();
    assert_rare(&given, 0.05, 0.05, "a chain");
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn a_shared_season_is_named_and_is_a_link_with_the_date_alone() {
    let seasonal = |seed: u64| {
        Vec::from_iter(noise(DAYS, seed).iter().zip(0..).map(|(own, day)| own + 3.0 * summer(day)))
    };
    let pair = |seed: u64, columns: [usize; 2]| {
        let table = dated(&[("x", &seasonal(2 * seed)), ("y", &seasonal(2 * seed + 1))]);
        let study = Study::new(table, &Scope { columns: columns.to_vec(), ..Scope::default() });
        study.unwrap().pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
    };
    assert!(pair(0, [0, 2]).number("p_value", 0).unwrap() < 1e-3);
    let found: Vec<Findings> = (0..300).into_par_iter().map(|seed| pair(seed, [0, 1])).collect();
    let p_values = Vec::from_iter(found.iter().map(|pair| pair.number("p_value", 0).unwrap()));
    assert_rare(&p_values, 0.05, 0.05, "a shared season");
    let unlinked = &found[p_values.iter().position(|&p_value| p_value > 0.2).unwrap()];
    // The true values are 0.9 for the score, and 0 beyond the season.
    assert!(unlinked.number("score", 0).unwrap() > 0.7);
    assert!(unlinked.number("beyond", 0).unwrap() < 0.2);
    assert!(unlinked.text("note", 0).unwrap().contains("both follow the yearly cycle"));
}

#[test]
fn a_second_lag_next_to_the_first_is_listed() {
    let (x, mut y) = (noise(1000, 1), noise(1000, 2));
    for row in 5..1000 {
        y[row] += x[row - 4] + x[row - 5];
    }
    let study = study(&[("x", x), ("y", y), ("t", counter(1000, 1))], &Scope::default());
    let found = study.lags(&AdaptiveRdc, None).unwrap();
    let mut lags = Vec::from_iter((0..found.rows()).filter_map(|row| found.number("lag", row)));
    lags.sort_by(f64::total_cmp);
    assert_eq!(lags, [4.0, 5.0]);
}

#[test]
fn unrelated_random_walks_seldom_have_a_lagged_link() {
    let links = |run: u64| {
        let names = ["a", "b", "c", "d"].into_iter().zip(4 * run..);
        let mut columns =
            Vec::from_iter(names.map(|(name, seed)| (name, process("walk").sample(400, seed))));
        columns.push(("t", counter(400, 1)));
        let scope = Scope { exclude: vec![4], ..Scope::default() };
        study(&columns, &scope).graph(&AdaptiveRdc, &GraphOptions::default()).unwrap().rows()
    };
    // Each of 400 series may get one at the level 0.05. More than 35 have a chance of 0.001.
    assert!((0..100).into_par_iter().map(links).sum::<usize>() <= 35);
}
