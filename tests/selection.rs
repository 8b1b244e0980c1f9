//! What selection must take and must leave.

use depmeter::analysis::{Frame, Select, Series, Step};
use depmeter::table::Table;
use depmeter::{AdaptiveRdc, Scope, SelectOptions, Study};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::analysis::frame;

pub(crate) fn normal(columns: usize, rows: usize, random: &mut Random) -> Vec<Vec<f64>> {
    (0..columns).map(|_| (0..rows).map(|_| random.normal()).collect()).collect()
}

/// Normal columns, of which `rule` then rewrites each row.
pub(crate) fn drawn(shape: [usize; 2], seed: u64, rule: impl Fn(&mut [f64])) -> Vec<Vec<f64>> {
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

pub(crate) fn study<'a>(columns: &'a [Vec<f64>], target: Option<usize>) -> Study<'a> {
    let series = columns.iter().zip('a'..).map(|(values, name)| Series::floats(name, values));
    let table = Table::new(series.map(|series| series.unwrap().into()).collect(), "drawn");
    Study::new(table, &Scope { target, ..Scope::default() }).unwrap()
}

#[test]
fn a_cause_of_nineteen_digits_is_picked_like_a_short_one() {
    let columns = drawn([3, 900], 0, |row| {
        row[1] = f64::from(row[1] > 0.0);
        row[2] = (50.0 * row[2]).round();
        row[0] = 3.0 * row[1] + row[2] / 50.0 + 0.4 * row[0];
    });
    let scores = [0, 1 << 62, 10_i128.pow(22)].map(|offset| {
        let wholes = Vec::from_iter(columns[2].iter().map(|&value| Some(offset + value as i128)));
        let series = [
            Series::floats("y", &columns[0]),
            Series::categories("kind", columns[1].iter().map(|&code| Some(code as u32))),
            Series::wide_integers("count", &wholes, false),
        ];
        let steps = select(Select::new(0), &Frame::new(series.map(Result::unwrap)).unwrap());
        assert_eq!(chosen(&steps), [1, 2], "{offset}");
        steps[1].score
    });
    // An offset changes no rank and no difference.
    assert!(scores.iter().all(|score| (score - scores[0]).abs() < 1e-6), "{scores:?}");
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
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
        assert_eq!(crate::leaks::suspects(&found), ["b"]);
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
    // In least squares, the species adds to flipper length and sex at p = 1e-27.
    assert_eq!(found.text("column", 2), Some("species"));
    assert!(found.number("p_value", 2).unwrap() < 1e-3);
}

#[test]
fn two_columns_that_hide_each_other_are_found_and_useless_ones_stay_rare() {
    let picks = |effect: f64| {
        let of_run = |run: u64| {
            let columns = drawn([9, 200], run, |row| {
                row[2] = 0.75 * row[1] + 0.66 * row[2];
                row[0] += effect * (row[1] - row[2]);
            });
            chosen(&select(Select::new(0), &frame(&columns)))
        };
        (0..300).into_par_iter().map(of_run).collect::<Vec<_>>()
    };
    // Alone, each has a t of about 2.1, and so one of them passes in about 40% of the runs.
    let found = picks(0.65).iter().filter(|picks| picks.starts_with(&[1, 2])).count();
    assert!(found > 195, "{found}");
    // At 5% a run, more than 28 in 300 have a chance of 0.001.
    assert!(picks(0.0).iter().filter(|picks| !picks.is_empty()).count() <= 28);
}

#[test]
fn a_few_gaps_that_the_target_determines_explain_little_of_it() {
    let columns = drawn([2, 3000], 7, |row| {
        if row[0] > 2.6 {
            row[1] = f64::NAN;
        }
    });
    let steps = select(Select::new(0), &frame(&columns));
    // The top 0.5% of normal values hold 4% of their variance, and less of that of their ranks.
    assert!(steps[0].is_by_gaps && (0.05..0.25).contains(&steps[0].score), "{steps:?}");
}

#[test]
fn with_pearson_the_score_is_the_multiple_correlation() {
    let columns = drawn([3, 2000], 8, |row| row[0] += row[2] - 2.0 * row[1]);
    let found =
        study(&columns, Some(0)).select(&depmeter::compare::Pearson, &SelectOptions::default());
    let scores = [0, 1].map(|row| found.as_ref().unwrap().number("score", row).unwrap());
    // The shares are 4/6 and 5/6, and each score has a standard error under 0.01.
    assert!((scores[0] - 0.816).abs() < 0.03 && (scores[1] - 0.913).abs() < 0.03, "{scores:?}");
}

#[test]
fn a_name_is_picked_only_for_a_property_that_nothing_else_tells() {
    let (product, effects) = (crate::rows::counter(2000, 5), crate::rows::noise(400, 1));
    let [price, own] = [2, 3].map(|seed| crate::rows::noise(2000, seed));
    let picks = |target: &dyn Fn(usize) -> f64| {
        let target = (0..2000).map(target).collect();
        let columns = [("y", target), ("product_id", product.clone()), ("price", price.clone())];
        let study = crate::rows::study(&columns, &Scope { target: Some(0), ..Scope::default() });
        let found = study.select(&AdaptiveRdc, &SelectOptions { level: 0.001, max: 5 }).unwrap();
        Vec::from_iter((0..found.rows()).map(|row| found.text("column", row).unwrap().to_owned()))
    };
    assert_eq!(picks(&|row| 2.0 * effects[row / 5] + price[row] + own[row]), ["price"]);
    assert!(picks(&|row| effects[row / 5] + own[row]).is_empty());
    assert_eq!(picks(&|row| effects[row / 5]), ["product_id"]);
}
