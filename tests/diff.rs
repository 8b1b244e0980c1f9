//! What has changed between two tables.

use depmeter::table::{Reader, Table};
use depmeter::{DiffOptions, Findings, Scope, Series, diff};
use depmeter_measure::Random;
use depmeter_patterns::series::SLOW;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise};

const PENGUINS: &str = include_str!("../data/penguins.csv");

fn table(columns: Vec<(&str, Vec<f64>)>) -> Table<'static> {
    let column = |(name, values): (&str, Vec<f64>)| Series::floats(name, values).unwrap().into();
    Table::new(columns.into_iter().map(column).collect(), "drawn")
}

fn read(text: &str) -> Table<'static> {
    Reader::default().read(text.as_bytes()).unwrap()
}

fn changes(old: &Table<'_>, new: &Table<'_>) -> Findings {
    diff(old, new, &Scope::default(), &DiffOptions::default()).unwrap()
}

/// Each row as "x y change: note".
fn lines(found: &Findings) -> Vec<String> {
    let line = |row: usize| {
        let [x, y, change, note] =
            ["x", "y", "change", "note"].map(|field| found.text(field, row).unwrap());
        format!("{x} {y} {change}: {note}")
    };
    (0..found.rows()).map(line).collect()
}

/// 0 for a run that has found a change, and 1 for any other.
fn verdicts(runs: u64, tables: impl Fn(u64) -> [Table<'static>; 2] + Sync) -> Vec<f64> {
    let verdict = |run: u64| {
        let [old, new] = tables(run);
        f64::from(changes(&old, &new).rows() == 0)
    };
    (0..runs).into_par_iter().map(verdict).collect()
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn random_halves_of_a_real_table_are_alike() {
    let (header, rows) = PENGUINS.split_once('\n').unwrap();
    let halves = |run: u64| {
        let mut rows = Vec::from_iter(rows.lines());
        Random::new(run, "halves", 0).shuffle(&mut rows);
        [&rows[..172], &rows[172..]].map(|half| read(&format!("{header}\n{}\n", half.join("\n"))))
    };
    assert_rare(&verdicts(300, halves), 0.5, 0.05, "halves");
}

#[test]
fn later_days_and_other_patients_differ_only_if_they_have_moved() {
    let days = |shift: f64, first_new: f64| {
        move |run: u64| {
            [0, 1].map(|part| {
                let values = SLOW.sample(300, 2 * run + part);
                let level = values.iter().map(|value| value + shift * part as f64).collect();
                let dates =
                    counter(300, 1).iter().map(|day| day + first_new * part as f64).collect();
                table(vec![("t", dates), ("level", level)])
            })
        }
    };
    let patients = |shift: f64| {
        move |run: u64| {
            [0, 1].map(|part| {
                let (own, visit) = (noise(30, 4 * run + part), noise(300, 4 * run + part + 2));
                let level =
                    (0..300).map(|row| own[row / 10] + 0.3 * visit[row] + shift * part as f64);
                let names = counter(300, 10).iter().map(|name| name + 30.0 * part as f64).collect();
                table(vec![("patient", names), ("level", level.collect())])
            })
        }
    };
    assert_rare(&verdicts(300, days(0.0, 300.0)), 0.5, 0.05, "later days");
    assert_rare(&verdicts(300, days(0.0, 0.0)), 0.5, 0.05, "the same days");
    assert_rare(&verdicts(300, patients(0.0)), 0.5, 0.05, "other patients");
    assert_eq!(verdicts(10, days(20.0, 300.0)), [0.0; 10]);
    assert_eq!(verdicts(10, patients(2.0)), [0.0; 10]);
}

#[test]
fn each_kind_of_change_is_named_with_its_exact_size() {
    let file = |header: &str, line: &dyn Fn(usize) -> String| {
        read(&format!("{header}\n{}", String::from_iter((0..1000).map(|row| line(row) + "\n"))))
    };
    let old = file("id,gone,size,plan,rate,age", &|row| {
        let plan = ["basic", "plus"][row / 7 % 2];
        format!("{row},{},{},{plan},{},{}", row % 3, row % 11, row % 4, row * 37 % 100)
    });
    let new = file("age,id,size,plan,rate,come", &|row| {
        let (plan, size) = (["basic", "Plus"][row / 7 % 2], ["S", "M", "L"][row % 3]);
        let age = if row / 100 < 2 { String::new() } else { (row * 37 % 100).to_string() };
        format!("{age},{},{size},{plan},0,{}", row + 1000, row % 3)
    });
    let scope = Scope { independent: true, ..Scope::default() };
    let options = DiffOptions { fail_above: Some(0.9), ..DiffOptions::default() };
    let found = diff(&old, &new, &scope, &options).unwrap();
    let expected = [
        "come  absent: only in the new table",
        "gone  absent: only in the old table",
        "size  retyped: categories, was numbers",
        "rate  constant: always `0` in the new table, and in 25% of the other",
        "plan  relabelled: has `Plus`, had `plus`",
        "age  gaps: more: 20% are missing, was 0%",
    ];
    assert_eq!(lines(&found), expected);
    for (row, size) in [1.0, 1.0, 1.0, 0.75, 0.497, 0.2].into_iter().enumerate() {
        assert!((found.number("difference", row).unwrap() - size).abs() < 1e-3, "{row}");
    }
    assert!(found.verdict().unwrap().has_failed());

    let scope = Scope { exclude: vec![1, 2, 6], ..scope };
    assert!(!diff(&old, &new, &scope, &options).unwrap().verdict().unwrap().has_failed());
}

#[test]
fn a_distribution_says_which_way_it_has_moved() {
    // Normal distributions that are 1 apart differ by 2Φ(½) − 1, and those of the widths 1 and 2 by 0.323.
    for (shift, width, way, size) in [
        (1.0, 1.0, "higher", 0.383),
        (-1.0, 1.0, "lower", 0.383),
        (0.0, 2.0, "wider", 0.323),
        (0.0, 0.5, "narrower", 0.323),
    ] {
        let moved = noise(5000, 2).iter().map(|value| shift + width * value).collect();
        let found = changes(&table(vec![("x", noise(5000, 1))]), &table(vec![("x", moved)]));
        assert!(
            lines(&found)[0].starts_with(&format!("x  distribution: {way}")),
            "{:?}",
            lines(&found)
        );
        // The standard error is 0.01.
        assert!((found.number("difference", 0).unwrap() - size).abs() < 0.04);
    }
}

#[test]
fn a_copy_that_has_lost_its_u_differs_in_that_link_alone() {
    let x = noise(1000, 1);
    let mut y = Vec::from_iter(x.iter().zip(noise(1000, 2)).map(|(x, own)| x * x + 0.2 * own));
    let with = |y: &[f64]| table(vec![("x", x.clone()), ("y", y.to_vec()), ("z", noise(1000, 3))]);
    let real = with(&y);
    assert_eq!(changes(&real, &real).rows(), 0);
    Random::new(1, "copy", 0).shuffle(&mut y);
    let found = changes(&real, &with(&y));
    assert!(
        found.rows() == 1
            && lines(&found)[0].starts_with("x y link")
            && lines(&found)[0].ends_with("(u)")
    );
    assert!(found.number("difference", 0).unwrap() > 0.7);
}

#[test]
fn dates_are_matched_whatever_their_form_and_too_few_rows_are_no_verdict() {
    let dates = |time: &str| {
        let line = |row: usize| {
            format!("19{}-03-1{}{time},{}\n", 50 + row * 7 % 40, row % 9, row * row % 17)
        };
        read(&format!("born,x\n{}", String::from_iter((0..200).map(line))))
    };
    assert_eq!(changes(&dates(""), &dates(" 00:00:00.000")).rows(), 0);
    let short = read("a,b\n1,2\n3,5\n");
    let error = diff(&short, &short, &Scope::default(), &DiffOptions::default()).unwrap_err();
    assert!(error.to_string().contains("too few rows"));
}
