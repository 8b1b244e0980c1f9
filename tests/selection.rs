//! What selection must take and must leave, and the triples that a search must find.

use depmeter::analysis::{Frame, Search, Select, Series, Step};
use depmeter::table::Table;
use depmeter::{AdaptiveRdc, Measure, Remark, Scope, SearchOptions, SelectOptions, Study};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::analysis::frame;

fn normal(columns: usize, rows: usize, random: &mut Random) -> Vec<Vec<f64>> {
    (0..columns).map(|_| (0..rows).map(|_| random.normal()).collect()).collect()
}

/// Normal columns, of which `rule` then rewrites each row.
fn drawn(shape: [usize; 2], seed: u64, rule: impl Fn(&mut [f64])) -> Vec<Vec<f64>> {
    let [width, rows] = shape;
    let mut all = normal(rows, width, &mut Random::new(seed, "selection", 0));
    all.iter_mut().for_each(|row| rule(row));
    (0..width).map(|column| all.iter().map(|row| row[column]).collect()).collect()
}

fn chosen(steps: &[Step]) -> Vec<usize> {
    let mut columns: Vec<usize> = steps.iter().map(|step| step.column).collect();
    columns.sort_unstable();
    columns
}

fn select(select: Select<'_>, frame: &Frame<'_>) -> Vec<Step> {
    select.run(&AdaptiveRdc, &AdaptiveRdc, frame).unwrap()
}

fn study<'a>(columns: &'a [Vec<f64>], target: Option<usize>) -> Study<'a> {
    let series = columns.iter().zip('a'..).map(|(values, name)| Series::floats(name, values));
    let table = Table::new(series.map(|series| series.unwrap().into()).collect(), "drawn");
    Study::new(table, &Scope { target, ..Scope::default() }).unwrap()
}

#[test]
fn a_noisy_sum_of_the_causes_is_neither_added_nor_kept() {
    // With the sign 1, the sum is the best first pick, and has to be dropped later.
    for sign in [-1.0, 1.0] {
        let is_right = |&run: &u64| {
            let columns = drawn([5, 1000], run, |row| {
                row[0] = row[1] + sign * row[2] + 0.2 * row[0];
                row[3] = row[1] + row[2] + 0.5 * row[3];
            });
            let steps = select(Select::new(0), &frame(&columns));
            assert!(steps.is_sorted_by(|a, b| a.score <= b.score));
            chosen(&steps) == [1, 2]
        };
        // At 5% a run, more than 20 failures in 200 have a chance of 0.001.
        assert!((0..200).into_par_iter().filter(is_right).count() >= 180);
    }
}

#[test]
fn two_columns_that_matter_only_together_are_found() {
    let columns = drawn([20, 600], 1, |row| row[0] = (row[4] * row[11]).signum() + 0.5 * row[0]);
    let steps = select(Select::new(0).level(0.001), &frame(&columns));
    assert_eq!(chosen(&steps), [4, 11]);
    assert_eq!(steps[0].partner, Some(steps[1].column));
}

#[test]
fn a_rarely_filled_column_does_not_end_the_search() {
    let mut columns = drawn([4, 1000], 2, |row| {
        row[0] = row[1] + row[2] + 0.3 * row[0];
        row[3] = row[0];
    });
    columns[3][15..].fill(f64::NAN);
    let steps = select(Select::new(0).max(2), &frame(&columns));
    assert_eq!((chosen(&steps), steps[1].n), (vec![1, 2], 1000));
}

#[test]
fn two_rare_flags_are_both_taken() {
    let mut columns = drawn([3, 1000], 3, |row| row[1..].fill(0.0));
    for (flag, rows) in [(1, 100..109), (2, 500..505)] {
        for row in rows {
            columns[flag][row] = 1.0;
            columns[0][row] += 7.0;
        }
    }
    assert_eq!(chosen(&select(Select::new(0), &frame(&columns))), [1, 2]);
}

#[test]
fn gaps_that_tell_the_target_are_named_even_in_a_constant_column() {
    for is_constant in [false, true] {
        let columns = drawn([3, 400], 4, |row| {
            row[0] = f64::from(row[0] > 0.0);
            let value = if is_constant { 1.0 } else { row[1] };
            row[1] = if row[0] == 0.0 { f64::NAN } else { value };
        });
        let found =
            study(&columns, Some(0)).select(&AdaptiveRdc, &SelectOptions::default()).unwrap();
        assert_eq!(found.text("column", 0), Some("b"));
        assert!(found.remarks.contains(&Remark::Leak(vec!["b".into()])));
    }
}

#[test]
fn given_columns_count_as_chosen_and_level_one_never_stops() {
    let columns = drawn([30, 300], 5, |row| {
        row[0] = 2.0 * row[1] + row[2] + 0.3 * row[0];
        row[3] = row[1] + 0.1 * row[3];
    });
    let frame = frame(&columns);
    assert_eq!(chosen(&select(Select::new(0).given(&[1]).level(0.001), &frame)), [2]);
    assert_eq!(select(Select::new(0).level(1.0).max(25), &frame).len(), 25);
}

#[test]
fn a_wide_search_finds_the_one_triple_and_no_chain() {
    let columns = drawn([26, 500], 6, |row| {
        row[20] = (row[5] * row[13]).signum() + 0.8 * row[20];
        row[1] = row[0] * row[0] + 0.1 * row[1];
        row[2] = (2.0 * row[1]).sin() + 0.1 * row[2];
    });
    let options = SearchOptions { min_size: 3, fdr: Some(0.001), ..SearchOptions::default() };
    let found = study(&columns, None).search(&Measure::default().joint(), &options).unwrap();
    assert_eq!((found.rows(), found.text("columns", 0)), (1, Some("f+n+u")));
}

#[test]
fn unrelated_walks_have_no_interaction() {
    let has_triple = |&run: &u64| {
        let mut columns = normal(5, 400, &mut Random::new(run, "walks", 0));
        for column in &mut columns {
            (1..column.len()).for_each(|row| column[row] += column[row - 1]);
        }
        let found = Search::default().min_size(3).run(&AdaptiveRdc, &frame(&columns).ordered());
        found.unwrap().subspaces.iter().any(|set| set.q_value <= 0.05)
    };
    // At 5% a run, more than 20 in 200 have a chance of 0.001.
    assert!((0..200).into_par_iter().filter(has_triple).count() <= 20);
}

#[test]
fn a_column_that_a_pick_determines_is_not_picked() {
    let product = crate::rows::counter(3000, 50);
    let effects = crate::rows::noise(60, 1);
    let sales = product.iter().zip(crate::rows::noise(3000, 2));
    let sales = sales.map(|(&product, own)| effects[product as usize] + 0.2 * product + own);
    let columns = [
        ("sales", sales.collect()),
        ("item_code", product),
        ("range_code", crate::rows::counter(3000, 250)),
        ("aisle_code", crate::rows::counter(3000, 1000)),
    ];
    let scope = Scope { target: Some(0), independent: true, ..Scope::default() };
    let study = crate::rows::study(&columns, &scope);
    let found = study.select(&AdaptiveRdc, &SelectOptions::default()).unwrap();
    assert_eq!((found.rows(), found.text("column", 0)), (1, Some("item_code")));
}

#[test]
fn every_pick_for_a_penguins_mass_has_a_gain_that_moves_the_score() {
    let table = depmeter::table::Reader::default()
        .read(&include_bytes!("../data/penguins.csv")[..])
        .unwrap();
    let target = table.columns.iter().position(|column| column.name == "body_mass_g");
    let study = Study::new(table, &Scope { target, ..Scope::default() }).unwrap();
    let found = study.select(&AdaptiveRdc, &SelectOptions::default()).unwrap();
    let mut left = 1.0;
    for row in 0..found.rows() {
        let [gain, score] = ["gain", "score"].map(|field| found.number(field, row).unwrap());
        left *= 1.0 - gain * gain;
        assert!(gain > 0.1 && (1.0 - score * score - left).abs() < 1e-9, "step {row}");
    }
    assert!(found.rows() >= 3);
}

#[test]
fn a_search_with_a_target_finds_the_two_columns_that_interact_on_it() {
    let [a, b, c, d, own] = [1, 2, 3, 4, 5].map(|seed| crate::rows::noise(1000, seed));
    let target = Vec::from_iter((0..1000).map(|row| a[row] * b[row] + c[row] + own[row]));
    // A stronger interaction, which leaves the target out.
    let other = Vec::from_iter((0..1000).map(|row| c[row] * d[row] + 0.1 * own[999 - row]));
    let columns = [("target", target), ("a", a), ("b", b), ("c", c), ("d", d), ("other", other)];
    let study = crate::rows::study(&columns, &Scope { target: Some(0), ..Scope::default() });
    let found = study.search(&Measure::default().joint(), &SearchOptions::default()).unwrap();
    assert_eq!(found.text("columns", 0), Some("target+a+b"));
    assert!(found.number("q_value", 0).unwrap() < 1e-9);
}
