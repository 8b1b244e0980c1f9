//! Time series and repeated measurements, with no options; and lags.

use depmeter::analysis::{Declared, FoundRows};
use depmeter::rdc::JointAdaptiveRdc;
use depmeter::table::Table;
use depmeter::{
    AdaptiveRdc, Findings, Frame, JointMeasure, Measure, PairsOptions, Remark, Rows, Scope, Series,
    Study,
};
use depmeter_measure::Random;
use depmeter_patterns::series::{CLUSTER_ROWS, PROCESSES, Process, SLOW};
use rayon::prelude::*;

use crate::rates::assert_rare;

pub(crate) fn study(columns: &[(&str, Vec<f64>)], scope: &Scope) -> Study<'static> {
    let columns =
        columns.iter().map(|(name, values)| Series::floats(*name, values.clone()).unwrap().into());
    let mut table = Table::new(columns.collect(), "drawn");
    depmeter::table::Reader::default().interpret(&mut table, true);
    Study::new(table, scope).unwrap()
}

/// The first two columns.
fn pair(columns: &[(&str, Vec<f64>)], independent: bool) -> Findings {
    let scope = Scope { columns: vec![0, 1], independent, ..Scope::default() };
    study(columns, &scope).pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
}

pub(crate) fn p_value(columns: &[(&str, Vec<f64>)]) -> f64 {
    // A series that seldom moves is now and then constant, and only that may have no p-value.
    let is_constant = |values: &[f64]| values.iter().all(|&value| value == values[0]);
    if is_constant(&columns[0].1) || is_constant(&columns[1].1) {
        return 1.0;
    }
    pair(columns, false).number("p_value", 0).unwrap()
}

/// With a clock beside the columns.
fn of_series(columns: &[(&str, Vec<f64>)]) -> f64 {
    p_value(&[columns, &[("t", counter(columns[0].1.len(), 1))]].concat())
}

pub(crate) fn noise(rows: usize, seed: u64) -> Vec<f64> {
    let mut random = Random::new(seed, "noise", 0);
    (0..rows).map(|_| random.normal()).collect()
}

pub(crate) fn process(name: &str) -> &'static Process {
    PROCESSES.iter().find(|process| process.name == name).unwrap()
}

fn hours(rows: usize) -> Vec<f64> {
    (0..rows).map(|row| (row % 24) as f64).collect()
}

/// The first two columns, given the third.
fn given([x, y, z]: [Vec<f64>; 3]) -> f64 {
    let scope = Scope { columns: vec![0, 1], given: vec![2], ..Scope::default() };
    let clock = counter(x.len(), 1);
    let study = study(&[("x", x), ("y", y), ("z", z), ("t", clock)], &scope);
    study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap().number("p_value", 0).unwrap()
}

pub(crate) fn counter(rows: usize, step: usize) -> Vec<f64> {
    (0..rows).map(|row| (row / step) as f64).collect()
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn unrelated_series_are_seldom_significant() {
    for process in &PROCESSES {
        let third = match process.name {
            "clusters" => ("patient_id", counter(200, CLUSTER_ROWS)),
            _ => ("t", counter(200, 1)),
        };
        let test = |run: u64| {
            p_value(&[
                ("x", process.sample(200, 2 * run)),
                ("y", process.sample(200, 2 * run + 1)),
                third.clone(),
            ])
        };
        assert_rare(
            &(0..1000).into_par_iter().map(test).collect::<Vec<_>>(),
            0.05,
            0.05,
            process.name,
        );
    }
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn awkward_series_hold_the_level_in_the_tail() {
    for (name, rows) in [
        ("walk plus noise", 200),
        ("walk plus noise", 1000),
        ("two regimes", 200),
        ("mostly zeros", 1000),
        ("daily cycle", 1000),
    ] {
        let process = process(name);
        let test = |run: u64| {
            of_series(&[
                ("x", process.sample(rows, 2 * run)),
                ("y", process.sample(rows, 2 * run + 1)),
            ])
        };
        let rejected = (0..1000).into_par_iter().map(test).filter(|&p_value| p_value <= 0.001);
        // One is expected, and more than six have a chance of 1e-4.
        assert!(rejected.count() <= 6, "{name}");
    }
}

#[test]
fn held_values_of_slow_sensors_are_no_copies() {
    let held =
        |seed: u64| PROCESSES[2].sample(150, seed).iter().flat_map(|&value| [value; 2]).collect();
    let test = |run: u64| of_series(&[("x", held(2 * run)), ("y", held(2 * run + 1))]);
    assert_rare(&(0..1000).into_par_iter().map(test).collect::<Vec<_>>(), 0.05, 0.05, "held");
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn given_series_leave_no_link_between_unrelated_ones() {
    let trends = |run: u64| given([0, 1, 2].map(|side| PROCESSES[5].sample(200, 3 * run + side)));
    assert_rare(&(0..1000).into_par_iter().map(trends).collect::<Vec<_>>(), 0.05, 0.05, "trends");
    let squares = |run: u64| {
        let [mut x, mut y, z] = [0, 1, 2].map(|side| SLOW.sample(1000, 3 * run + side));
        for (row, z) in z.iter().enumerate() {
            x[row] += z * z;
            y[row] += z * z;
        }
        given([x, y, z])
    };
    assert_rare(&(0..1000).into_par_iter().map(squares).collect::<Vec<_>>(), 0.05, 0.05, "squares");
}

#[test]
fn a_link_between_slow_series_is_found() {
    let is_found = |&run: &u64| {
        let x = SLOW.sample(200, 2 * run);
        let y = x.iter().zip(SLOW.sample(200, 2 * run + 1)).map(|(x, own)| 0.3 * x + own).collect();
        p_value(&[("x", x), ("y", y)]) <= 0.05
    };
    // The power is 0.8, with a standard error of 0.028.
    assert!((0..200).filter(is_found).count() > 138);
}

#[test]
fn copies_of_rows_add_no_evidence() {
    let test = |run: u64| {
        p_value(&[("x", noise(100, 2 * run).repeat(4)), ("y", noise(100, 2 * run + 1).repeat(4))])
    };
    assert_rare(&(0..1000).into_par_iter().map(test).collect::<Vec<_>>(), 0.05, 0.05, "copies");
}

#[test]
fn copies_of_a_series_are_a_series() {
    let twice = |seed: u64| process("walk").sample(150, seed).repeat(2);
    let test = |run: u64| p_value(&[("x", twice(2 * run)), ("y", twice(2 * run + 1))]);
    assert_rare(&(0..1000).into_par_iter().map(test).collect::<Vec<_>>(), 0.05, 0.05, "twice");
    let y = twice(0).iter().zip(twice(1)).map(|(x, own)| x + own).collect();
    assert!(p_value(&[("x", twice(0)), ("y", y)]) < 1e-4);
}

#[test]
fn rows_that_agree_while_sensors_rest_are_no_copies() {
    // Half the time both flicker between a few values, and otherwise they wander.
    let sensor = |seed: u64| {
        let resting = noise(300, seed).into_iter().map(f64::round);
        resting.chain(process("walk").sample(300, seed)).collect()
    };
    let columns = [("x", sensor(1)), ("y", sensor(2)), ("t", counter(600, 1))];
    let columns = columns.map(|(name, values)| Series::floats(name, values).unwrap());
    let found = FoundRows::find(&columns.each_ref().map(Some), &Declared::default()).unwrap();
    assert!(found.structure.are_ordered() && found.distinct_rows.is_none(), "{found:?}");
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn a_daily_cycle_follows_the_hour_and_other_series_do_not() {
    let daily = process("daily cycle").sample(1000, 1);
    let sines = hours(1000).iter().map(|hour| (1e6 * (hour * 0.2618).sin()).round()).collect();
    let wave = (0..1000).map(|row| (0.2618 * f64::from(row)).sin()).collect();
    for calendar in [hours(1000), sines, wave] {
        let found = pair(&[("x", calendar), ("y", daily.clone()), ("t", counter(1000, 1))], false);
        assert!(
            found.number("p_value", 0).unwrap() < 1e-6 && found.number("low", 0).unwrap() > 0.3
        );
    }
    assert!(given([hours(1000), daily, SLOW.sample(1000, 2)]) < 1e-6);
    for name in ["walk with drift", "walk plus noise", "mostly zeros", "changing volatility"] {
        let test =
            |run: u64| of_series(&[("x", hours(200)), ("y", process(name).sample(200, run))]);
        assert_rare(&(0..1000).into_par_iter().map(test).collect::<Vec<_>>(), 0.05, 0.05, name);
    }
    let through = |run: u64| {
        let z = process("daily cycle").sample(500, 2 * run);
        let y = z.iter().zip(SLOW.sample(500, 2 * run + 1)).map(|(z, own)| z.abs() + own).collect();
        given([hours(500), y, z])
    };
    assert_rare(&(0..1000).into_par_iter().map(through).collect::<Vec<_>>(), 0.05, 0.05, "through");
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn gaps_do_not_turn_a_shared_cycle_into_a_link() {
    let test = |run: u64, drops_rows: bool| {
        // Both peak at the same hour, and a stretch of a few hours is lost every day or two.
        let daily = |seed: u64| {
            let of_hour = |hour: f64| 3.0 * (std::f64::consts::TAU * hour / 24.0).sin();
            let own = SLOW.sample(1000, seed);
            Vec::from_iter(own.iter().zip(hours(1000)).map(|(own, hour)| own + of_hour(hour)))
        };
        let mut columns = vec![("x", daily(2 * run)), ("y", daily(2 * run + 1))];
        let is_lost: Vec<bool> = noise(200, run).iter().flat_map(|&draw| [draw > 1.1; 5]).collect();
        columns.push(("step", counter(1000, 1)));
        if drops_rows {
            for (_, values) in &mut columns {
                let mut is_lost = is_lost.iter();
                values.retain(|_| is_lost.next() == Some(&false));
            }
        } else {
            let lost = columns[0].1.iter_mut().zip(is_lost).filter(|(_, is_lost)| *is_lost);
            lost.for_each(|(value, _)| *value = f64::NAN);
        }
        p_value(&columns)
    };
    for drops_rows in [false, true] {
        let p_values: Vec<f64> =
            (0..1000).into_par_iter().map(|run| test(run, drops_rows)).collect();
        assert_rare(&p_values, 0.05, 0.05, "gaps");
    }
}

#[test]
fn a_shared_cycle_does_not_hide_a_strong_link() {
    let x = process("daily cycle").sample(5000, 1);
    let y = x.iter().zip(process("daily cycle").sample(5000, 2)).map(|(x, own)| x + own).collect();
    assert!(of_series(&[("x", x), ("y", y)]) < 1e-10);
}

#[test]
fn sorting_independent_rows_changes_no_p_value() {
    let is_changed = |&run: &u64| {
        let (mut key, steps) = (noise(300, run), [1000.0, 2.0][run as usize % 2]);
        key.sort_by(f64::total_cmp);
        key.iter_mut().for_each(|value| *value = (*value * steps).round() / steps);
        let follower = |seed: u64| {
            key.iter()
                .zip(noise(300, 1000 * seed + run))
                .map(|(key, own)| (2.0 * key).sin() + own)
                .collect()
        };
        let columns = [("x", follower(1)), ("y", follower(2)), ("key", key.clone())];
        pair(&columns, false) != pair(&columns, true)
    };
    // It happens to less than one table in a hundred.
    assert!((0..200).filter(is_changed).count() <= 5);
}

#[test]
fn few_effective_rows_widen_the_interval_and_are_named() {
    let columns = [("x", PROCESSES[4].sample(500, 1)), ("y", PROCESSES[4].sample(500, 2))];
    let (found, plain) = (pair(&columns, false), pair(&columns, true));
    assert_eq!(found.number("score", 0), plain.number("score", 0));
    assert!(found.number("low", 0).unwrap() < 0.5 && plain.number("low", 0).unwrap() > 0.9);
    assert!(found.text("note", 0).unwrap().contains("effective rows"));
    assert!(matches!(study(&columns, &Scope::default()).remarks(), [Remark::Rows(_)]));
}

#[test]
fn the_wide_interval_of_a_set_of_series_has_no_negative_end() {
    for run in 0..10 {
        let series = |seed: u64| Series::floats("x", SLOW.sample(500, 3 * run + seed)).unwrap();
        let set = Frame::new([0, 1, 2].map(series)).unwrap().complete(&[0, 1, 2]).unwrap();
        let test = JointAdaptiveRdc.test(&set.structured(Rows::ordered()).unwrap()).unwrap();
        assert!(test.detail.effective_rows.unwrap() < 250);
        assert!(test.detail.interval.unwrap().low >= 0.0);
    }
}

#[test]
fn a_trend_drifts_with_the_clock() {
    assert!(p_value(&[("day", counter(1000, 1)), ("y", PROCESSES[5].sample(1000, 1))]) < 1e-3);
    let test = |run| p_value(&[("day", counter(200, 1)), ("y", SLOW.sample(200, run))]);
    assert_rare(&(0..1000).into_par_iter().map(test).collect::<Vec<_>>(), 0.05, 0.05, "steady");
}

#[test]
fn a_measure_without_a_formula_reaches_the_level_that_it_needs() {
    let mut columns: Vec<_> = (0..12).map(|seed| ("s", SLOW.sample(150, seed))).collect();
    columns.push(columns[0].clone());
    let options = PairsOptions { fdr: Some(0.01), ..PairsOptions::default() };
    let found = study(&columns, &Scope::default())
        .pairs(&"dcor".parse::<Measure>().unwrap().pair(), &options)
        .unwrap();
    assert_eq!(found.field("y"), Some(&depmeter::Entries::Columns(vec![12])));
}

#[test]
fn a_lag_is_counted_by_the_clock() {
    let x = SLOW.sample(1007, 1);
    let y: Vec<f64> = x.iter().zip(SLOW.sample(1000, 2)).map(|(x, own)| x.abs() + own).collect();
    // Every tenth row is lost, so that most lags span a gap.
    let kept = |values: &[f64]| {
        Vec::from_iter(
            values.iter().enumerate().filter(|(row, _)| row % 10 != 3).map(|(_, value)| *value),
        )
    };
    let columns = [("y", kept(&y)), ("x", kept(&x[7..])), ("day", kept(&counter(1000, 1)))];
    let found = study(&columns, &Scope::default()).lags(&AdaptiveRdc, None).unwrap();
    assert_eq!(
        (found.rows(), found.text("x", 0), found.number("lag", 0)),
        (1, Some("x"), Some(7.0))
    );
    assert!(found.number("q_value", 0).unwrap() < 1e-6);
}

#[test]
fn no_lag_gives_the_score_and_the_p_value_of_the_pair() {
    let x = SLOW.sample(300, 1);
    let y: Vec<f64> = x.iter().zip(SLOW.sample(300, 2)).map(|(x, own)| 0.5 * x + own).collect();
    for third in [
        ("day", counter(300, 1)),
        ("day", counter(300, 3)),
        ("patient_id", counter(300, 10)),
        ("z", noise(300, 3)),
    ] {
        let scope = Scope { columns: vec![0, 1], ..Scope::default() };
        let study = study(&[("x", x.clone()), ("y", y.clone()), third], &scope);
        let (lags, pairs) = (
            study.lags(&AdaptiveRdc, Some(0)),
            study.pairs(&AdaptiveRdc, &PairsOptions::default()),
        );
        for field in ["score", "n", "p_value"] {
            let [of_lags, of_pairs] =
                [&lags, &pairs].map(|found| found.as_ref().unwrap().number(field, 0).unwrap());
            assert!((of_lags / of_pairs - 1.0).abs() < 1e-6, "{field}: {of_lags}, {of_pairs}");
        }
    }
}

#[test]
fn a_lag_of_working_days_passes_over_the_weekend() {
    let x = SLOW.sample(503, 1);
    let y: Vec<f64> = x.iter().zip(SLOW.sample(500, 2)).map(|(x, own)| x + own).collect();
    let days = (0..500).map(|row| f64::from(row / 5 * 7 + row % 5)).collect();
    let columns = [("y", y), ("x", x[3..].to_vec()), ("day", days)];
    let found = study(&columns, &Scope::default()).lags(&AdaptiveRdc, None).unwrap();
    assert_eq!(
        (found.rows(), found.number("lag", 0), found.number("n", 0)),
        (1, Some(3.0), Some(497.0))
    );
}

#[test]
fn a_true_link_leads_the_high_scores_of_unrelated_trends() {
    let mut columns: Vec<_> =
        (0..4).map(|seed| ("s", process("walk with drift").sample(500, seed))).collect();
    let x = process("walk").sample(500, 4);
    let y = x.iter().zip(process("walk").sample(500, 5)).map(|(x, own)| x + own).collect();
    columns.extend([("x", x), ("y", y)]);
    let study = study(&columns, &Scope::default());
    for name in ["ardc", "rdc"] {
        let measure = name.parse::<Measure>().unwrap();
        let pairs = study.pairs(&measure.pair(), &PairsOptions::default()).unwrap();
        assert_eq!([pairs.columns("x", 0), pairs.columns("y", 0)], [[4], [5]], "{name}");
    }
    let sets =
        study.search(&"ardc".parse::<Measure>().unwrap().joint(), &Default::default()).unwrap();
    let p_values = Vec::from_iter((0..sets.rows()).map(|row| sets.number("p_value", row).unwrap()));
    assert!(p_values[0] <= 0.05 && p_values.is_sorted_by_key(|&p_value| p_value > 0.05));
}

#[test]
fn copies_are_known_by_their_times_where_the_values_are_coarse() {
    let coarse =
        |seed: u64| Vec::from_iter(noise(100, seed).iter().map(|value| (3.0 * value).round()));
    let p_value = |run: u64| {
        let times = (0..400).map(|row| Some(row % 100));
        let columns = [
            Series::floats("x", coarse(2 * run).repeat(4)).unwrap(),
            Series::floats("y", coarse(2 * run + 1).repeat(4)).unwrap(),
            Series::integers("when", times).unwrap().into_times(),
        ];
        let table = Table::new(columns.map(Into::into).into(), "drawn");
        let study = Study::new(table, &Scope { columns: vec![0, 1], ..Scope::default() }).unwrap();
        study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap().number("p_value", 0).unwrap()
    };
    assert_rare(&(0..1000).into_par_iter().map(p_value).collect::<Vec<_>>(), 0.05, 0.05, "times");
}

/// 40 states over 7 years, with a level of their own, a second column that follows it, and a flag.
fn states() -> [(&'static str, Vec<f64>); 5] {
    let (rows, levels) = (280, noise(40, 1));
    let around = |seed: u64| {
        let own = noise(rows, seed);
        Vec::from_iter((0..rows).map(|row| levels[row / 7] + 0.3 * own[row]))
    };
    [
        ("rate", around(2)),
        ("law", around(3).iter().map(|&value| f64::from(value > 0.0)).collect()),
        ("tax", around(4)),
        ("state", counter(rows, 7)),
        ("year", (0..rows).map(|row| (1982 + row % 7) as f64).collect()),
    ]
}

#[test]
fn a_flag_is_tested_in_a_short_panel() {
    // The flag is nearly the sign of the level, in 40 independent states.
    assert!(p_value(&states()) < 0.001);
}

#[test]
fn the_numbers_of_units_are_only_their_names() {
    let [rate, law, tax, state, year] = states();
    let renumbered = ("state", state.1.iter().map(|number| (7.0 * number) % 40.0).collect());
    let scores = [state, renumbered].map(|state| {
        let columns = [rate.clone(), state, law.clone(), tax.clone(), year.clone()];
        pair(&columns, false).number("score", 0).unwrap()
    });
    // The levels have the variance 1 and the noise 0.09, which gives the correlation 0.96.
    assert!(scores[0] > 0.9 && (scores[0] - scores[1]).abs() < 1e-9, "{scores:?}");
}

#[test]
fn a_column_that_counts_the_days_is_tested_as_the_clock() {
    let rising: Vec<f64> =
        noise(300, 1).iter().zip(0..).map(|(own, day)| own + f64::from(day) / 50.0).collect();
    let elapsed = counter(300, 1).iter().map(|day| day + 17.0).collect();
    let [of_clock, of_count] = [("day", counter(300, 1)), ("elapsed", elapsed)]
        .map(|other| of_series(&[("births", rising.clone()), other]));
    assert!(of_clock < 0.001 && of_count == of_clock, "{of_clock} {of_count}");
}

#[test]
fn beyond_is_the_correlation_of_the_innovations_in_a_short_panel() {
    let (rows, years) = (2100, 7);
    let slow = |steps: &[f64], seed: u64| {
        let (levels, mut values) = (noise(rows / years, seed), steps.to_vec());
        for row in (1..rows).filter(|row| row % years > 0) {
            values[row] += 0.6 * values[row - 1];
        }
        Vec::from_iter((0..rows).map(|row| values[row] + 2.0 * levels[row / years]))
    };
    let beyond = |x: Vec<f64>, y: Vec<f64>| {
        let year = (0..rows).map(|row| (2000 + row % years) as f64).collect();
        let columns = [("x", x), ("y", y), ("store", counter(rows, years)), ("year", year)];
        pair(&columns, false).number("beyond", 0).unwrap()
    };
    let [first, second] = [noise(rows, 1), noise(rows, 2)];
    let mixed: Vec<f64> = first.iter().zip(&second).map(|(a, b)| 0.6 * a + 0.8 * b).collect();
    let flag = |values: Vec<f64>| values.iter().map(|&value| f64::from(value > 0.0)).collect();
    // A correlation of 2,100 rows has a standard error near 0.025, and ranking takes a little more from it.
    assert!((beyond(slow(&first, 3), slow(&mixed, 4)) - 0.6).abs() < 0.12);
    assert!(beyond(slow(&first, 3), slow(&second, 4)) < 0.12);
    assert!(beyond(flag(slow(&first, 3)), flag(slow(&second, 4))) < 0.12);
}
