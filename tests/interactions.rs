//! The sets that a search must find, and the sums and chains that it must not.

use depmeter::analysis::{Frame, Search, Series};
use depmeter::{AdaptiveRdc, Findings, Measure, Scope, SearchOptions};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::analysis::frame;
use crate::rates::assert_rare;
use crate::selection::{drawn, normal, study};

/// From two normal causes and some noise to a target. It may change the causes.
type Rule = fn(&mut f64, &mut f64, f64) -> f64;

/// Those of the one triple, in each of some runs.
fn p_values(rule: Rule, is_categorical: bool, target: Option<usize>, runs: u64) -> Vec<f64> {
    let p_value = |run: u64| {
        let columns = drawn([3, 400], run, |row| {
            let [y, a, b] = row else { unreachable!() };
            *y = rule(a, b, *y);
        });
        let mut series = frame(&columns).series().to_vec();
        if is_categorical {
            let codes = columns[0].iter().map(|&code| Some(code as u32));
            series[0] = Series::categories("y", codes).unwrap();
        }
        let search = Search::default().min_size(3).target(target);
        search.run(&AdaptiveRdc, &Frame::new(series).unwrap()).unwrap().subspaces[0].p_value
    };
    (0..runs).into_par_iter().map(p_value).collect()
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn a_sum_is_no_interaction_on_any_scale() {
    let sums: [(&str, Rule); 8] = [
        ("plain", |a, b, noise| *a + *b + 0.7 * noise),
        ("curves", |a, b, noise| *a * *a + (2.0 * *b).sin() + 0.2 * noise),
        ("related causes", |a, b, noise| {
            *b += *a;
            *a + *b + 0.3 * noise
        }),
        ("exponential", |a, b, noise| (*a + *b + 0.3 * noise).exp()),
        ("saturating", |a, b, noise| (*a + *b + 0.3 * noise).tanh()),
        ("heavy noise", |a, b, noise| *a + *b + noise.powi(3)),
        ("a flag", |a, b, noise| f64::from(*a + *b + noise > 1.0)),
        ("classes", |a, b, noise| (*a + *b + noise).clamp(-2.0, 2.0).div_euclid(3.0) + 1.0),
    ];
    for (name, rule) in sums {
        for target in [Some(0), None] {
            assert_rare(&p_values(rule, name == "classes", target, 300), 0.05, 0.05, name);
        }
    }
}

#[test]
fn a_product_beside_a_sum_is_found() {
    let products: [Rule; 3] = [
        |a, b, noise| *a + *b + 0.3 * *a * *b + noise,
        |a, b, noise| f64::from(*a + *b + *a * *b + noise > 0.0),
        |a, b, noise| (2.0 * (*a * *b).signum() + 2.0 * noise).exp(),
    ];
    for rule in products {
        // The weakest has a t of 6 in least squares.
        let found = p_values(rule, false, Some(0), 100).into_iter().filter(|&p| p <= 0.05).count();
        assert!(found >= 85, "{found}");
    }
}

/// The search of an experiment with a dose and two arms, in which the dose has these slopes.
fn experiment(slopes: [f64; 2], target: Option<usize>) -> Findings {
    let (mut text, mut random) = ("growth,dose,arm\n".to_owned(), Random::new(1, "arms", 0));
    for row in 0..90 {
        let (dose, arm) = (f64::from(row % 3), usize::from(row >= 48));
        let growth = slopes[arm] * (dose - 1.0) + 0.5 * random.normal();
        text += &format!("{growth},{dose},{}\n", ["control", "treated"][arm]);
    }
    let table = depmeter::table::Reader::default().read(text.as_bytes()).unwrap();
    let scope = Scope { target, independent: true, ..Scope::default() };
    let options = SearchOptions { min_size: 3, ..SearchOptions::default() };
    depmeter::Study::new(table, &scope)
        .unwrap()
        .search(&Measure::default().joint(), &options)
        .unwrap()
}

#[test]
fn the_note_says_how_a_link_changes_and_where() {
    for (slopes, way) in
        [([1.0, 2.5], "steeper"), ([2.0, 0.5], "flatter"), ([1.0, -0.6], "reversed")]
    {
        let note = format!("the link of dose and growth is {way} where arm is treated");
        for target in [Some(0), None] {
            assert_eq!(experiment(slopes, target).text("note", 0), Some(&note[..]));
        }
    }
}

#[test]
fn a_constant_target_gets_a_reason() {
    let columns = drawn([3, 50], 1, |row| row[0] = 1.0);
    let found = Search::default().target(Some(0)).run(&AdaptiveRdc, &frame(&columns));
    assert!(found.unwrap_err().to_string().contains("is constant"));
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
#[ignore = "long Monte Carlo: cargo xtask calibration"]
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
