//! Conditional tests and the graph.

use depmeter::analysis::{Graph, Standing};
use depmeter::compare::{Kendall, Pearson, Spearman};
use depmeter::{AdaptiveRdc, Column, Error, Frame, PairMeasure, Sample, Series, Shape, Test};
use depmeter_measure::Random;
use depmeter_patterns::confounded::{Causes, SCENARIOS, Scenario};
use ndarray::Array1;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise, study};

fn sample(columns: Vec<Vec<f64>>, categorical: &[usize]) -> Sample<'static> {
    let column = |(index, values): (usize, Vec<f64>)| match categorical.contains(&index) {
        true => Column::categories(
            format!("c{index}"),
            values.iter().map(|&value| value as u32).collect::<Vec<_>>(),
        ),
        false => Column::floats(format!("c{index}"), values),
    };
    Sample::new(columns.into_iter().enumerate().map(|one| column(one).unwrap())).unwrap()
}

/// The first column against the second, given the rest.
fn test(measure: &impl PairMeasure, all: &Sample<'_>) -> Result<Test, Error> {
    let [pair, given] = all.split_at(2)?;
    let [x, y] = pair.split_at(1)?;
    measure.test_given(&x, &y, &given)
}

fn p_values(scenario: &Scenario, linked: bool, runs: u64) -> Vec<f64> {
    let p_value = |run| {
        test(&AdaptiveRdc, &sample(scenario.sample(500, linked, run), scenario.categorical))
            .unwrap()
            .p_value
    };
    (0..runs).into_par_iter().map(p_value).collect()
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn the_level_holds_under_every_confounder_and_links_are_found() {
    let (mut pooled, mut found) = (Vec::new(), Vec::new());
    for scenario in SCENARIOS.iter().filter(|scenario| !scenario.is_hard) {
        found.extend(p_values(scenario, true, 40));
        // Without their links, these are all the scenario `square`.
        if !["wave", "spread", "flip", "direct"].contains(&scenario.name) {
            let null = p_values(scenario, false, 500);
            assert_rare(&null, 0.05, 0.05, scenario.name);
            pooled.extend(null);
        }
    }
    assert_rare(&pooled, 0.005, 0.007, "all");
    // The mean power is about 0.64, with a standard error of 0.015.
    assert!(
        found.iter().filter(|&&p_value| p_value <= 0.05).count() as f64 > 0.58 * found.len() as f64
    );
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn confounders_along_a_sum_or_a_product_are_found() {
    for scenario in SCENARIOS.iter().filter(|scenario| scenario.is_hard) {
        // Without an index, between a third and all of these are significant.
        assert_rare(&p_values(scenario, false, 200), 0.05, 0.08, scenario.name);
    }
}

#[test]
fn on_few_rows_a_straight_link_is_found_nearly_as_often_as_by_the_textbook() {
    let finds = |run: u64| {
        let [a, b, u, v] = [0, 1, 2, 3].map(|own| Array1::from(noise(32, 4 * run + own)));
        let x = &u - &v + &a;
        let y = &u + &v + 0.65 * &a + b;
        let all = sample([x, y, u, v].map(|column| column.to_vec()).into(), &[]);
        [test(&AdaptiveRdc, &all), test(&Pearson, &all)].map(|test| test.unwrap().p_value <= 0.05)
    };
    let found: Vec<[bool; 2]> = (0..600).into_par_iter().map(finds).collect();
    let [ours, textbook] = [0, 1].map(|own| found.iter().filter(|both| both[own]).count() as f64);
    // The ratio is about 0.87, with a standard error of 0.015.
    assert!(ours > 0.8 * textbook, "{ours} against {textbook}");
}

#[test]
fn faint_curves_and_small_cells_make_no_link() {
    let p_values =
        |rows: usize, categorical: &[usize], row: fn(&mut Random, &[f64]) -> Vec<f64>| {
            let p_value = |run: u64| {
                let (mut random, effects) = (Random::new(run, "nulls", 0), noise(20, run));
                let all = Vec::from_iter((0..rows).map(|_| row(&mut random, &effects)));
                let column = |place: usize| all.iter().map(|row| row[place]).collect();
                let columns = (0..all[0].len()).map(column).collect();
                test(&AdaptiveRdc, &sample(columns, categorical)).unwrap().p_value
            };
            (0..600).into_par_iter().map(p_value).collect::<Vec<f64>>()
        };
    let lopsided = p_values(200, &[], |random, _| {
        let z = random.normal();
        vec![1.4 * z * z + random.normal(), z + 0.17 * z * z + random.normal(), z]
    });
    assert_rare(&lopsided, 0.05, 0.05, "a curve that y follows faintly");
    let cells = p_values(100, &[2, 3], |random, effects| {
        let cell = (20.0 * random.uniform()) as usize;
        let [x, y] = [(); 2].map(|()| effects[cell] + random.normal());
        vec![x, y, (cell / 4) as f64, (cell % 4) as f64]
    });
    assert_rare(&cells, 0.05, 0.05, "five rows a cell");
}

/// x and y with this partial correlation, and two columns that confound them.
fn normal(rows: usize, rho: f64) -> Vec<Vec<f64>> {
    let mut random = Random::new(1, "partial", 0);
    let [a, b, u, v] = [(); 4].map(|()| Array1::from_shape_simple_fn(rows, || random.normal()));
    let y = &u + &v + rho * &a + (1.0 - rho * rho).sqrt() * b;
    [&u - 0.5 * &v + a, y, u, v].map(|column| column.to_vec()).into()
}

#[test]
fn the_score_is_the_partial_correlation_of_normal_data() {
    let all = sample(normal(5000, -0.6), &[]);
    let (ours, classical) = (test(&AdaptiveRdc, &all).unwrap(), test(&Pearson, &all).unwrap());
    assert!(
        (ours.score + classical.score).abs() < 0.015 && ours.detail.shape == Some(Shape::Falling)
    );
}

#[test]
fn partial_correlations_follow_from_the_inverse_of_the_correlations() {
    let all = sample(normal(60, 0.4), &[]).select(&[0, 1, 2]).unwrap();
    fn check(measure: &impl PairMeasure, all: &Sample<'_>) {
        let r =
            |x, y| measure.score(&all.select(&[x]).unwrap(), &all.select(&[y]).unwrap()).unwrap();
        let plain = (r(0, 1) - r(0, 2) * r(1, 2))
            / ((1.0 - r(0, 2).powi(2)) * (1.0 - r(1, 2).powi(2))).sqrt();
        let found = test(measure, all).unwrap();
        assert!((found.score - plain).abs() < 1e-12);
        assert!(
            (found.p_value / depmeter::stattests::tails::correlation(plain, 57.0) - 1.0).abs()
                < 1e-9
        );
    }
    check(&Pearson, &all);
    check(&Spearman, &all);
    assert_eq!(test(&Kendall, &all), Err(Error::NoGiven));
}

#[test]
fn the_order_of_rows_and_columns_changes_nothing() {
    for scenario in [&SCENARIOS[2], &SCENARIOS[10]] {
        let columns = scenario.sample(300, true, 1);
        let rounded = |column: &Vec<f64>| {
            column.iter().map(|value| (20.0 * value).round()).collect::<Vec<_>>()
        };
        let mut columns = [vec![rounded(&columns[0])], columns[1..].to_vec()].concat();
        let first = test(&AdaptiveRdc, &sample(columns.clone(), scenario.categorical)).unwrap();
        columns.iter_mut().for_each(|column| column.reverse());
        let second = test(
            &AdaptiveRdc,
            &sample(columns, scenario.categorical).select(&[1, 0, 4, 2, 3]).unwrap(),
        )
        .unwrap();
        let of_first = [first.score, first.p_value, first.detail.x_predicts_y.unwrap()];
        let of_second = [second.score, second.p_value, second.detail.y_predicts_x.unwrap()];
        // Only the sums over the table's rows are rounded otherwise.
        assert!(
            of_first.iter().zip(of_second).all(|(a, b)| (a - b).abs() <= 1e-6 * b),
            "{first:?}, {second:?}"
        );
    }
}

#[test]
fn what_cannot_be_tested_says_why() {
    let mut columns = normal(400, 0.0);
    let functions: [fn(f64, f64) -> f64; 3] =
        [|u, v| u - 2.0 * v, |u, _| (3.0 * u).sin(), |u, _| f64::from(u > 0.3)];
    for function in functions {
        columns[0] = columns[2].iter().zip(&columns[3]).map(|(&u, &v)| function(u, v)).collect();
        assert_eq!(
            test(&AdaptiveRdc, &sample(columns.clone(), &[])),
            Err(Error::Determined { column: "c0".into() })
        );
    }
    columns[3] = (0..400).map(|row| f64::from(row / 2)).collect();
    assert!(
        test(&AdaptiveRdc, &sample(columns, &[3]))
            .unwrap_err()
            .to_string()
            .contains("200 categories")
    );
}

fn frame(columns: impl Iterator<Item = (usize, Vec<f64>)>) -> Frame<'static> {
    Frame::new(columns.map(|(name, values)| Series::floats(name.to_string(), values).unwrap()))
        .unwrap()
}

#[test]
fn the_graph_finds_the_links_in_any_order_of_columns() {
    let causes = Causes::sample(1000, true, 1);
    let links = |is_reversed: bool| {
        let place = |index: usize| if is_reversed { 19 - index } else { index };
        let found = Graph::default()
            .run(
                &AdaptiveRdc,
                &frame((0..20).map(|index| (place(index), causes.columns[place(index)].clone()))),
            )
            .unwrap();
        let mut links: Vec<_> = found
            .direct()
            .map(|link| [place(link.x).min(place(link.y)), place(link.x).max(place(link.y))])
            .collect();
        links.sort_unstable();
        links
    };
    // Over many graphs F1 is 0.97, and three wrong links of 30 are rare.
    assert!(causes.f1(&links(false)) > 0.9);
    assert_eq!(links(false), links(true));
}

#[test]
fn near_copies_do_not_erase_each_others_links() {
    let mut columns = normal(500, 0.0);
    let copy = columns[2].iter().zip(&columns[3]).map(|(u, v)| u.exp() + 1e-3 * v).collect();
    columns = vec![columns[0].clone(), columns[2].clone(), copy];
    let found =
        Graph::default().run(&AdaptiveRdc, &frame(columns.into_iter().enumerate())).unwrap();
    let links: Vec<_> = found.direct().map(|link| ([link.x, link.y], link.standing)).collect();
    assert!(
        matches!(links[..], [([1, 2], Standing::Copies), ([0, _], Standing::Direct)]),
        "{links:?}"
    );
}

#[test]
fn a_penguins_island_is_tied_to_its_species_and_to_nothing_else() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/penguins.csv");
    let table = depmeter::table::Reader::default().open(path).unwrap();
    let study = depmeter::Study::new(table, &depmeter::Scope::default()).unwrap();
    let links = study.graph(&AdaptiveRdc, &depmeter::GraphOptions::default()).unwrap();
    let ends = (0..links.rows()).map(|row| ["x", "y"].map(|end| links.text(end, row).unwrap()));
    let of_island: Vec<_> = ends.filter(|ends| ends.contains(&"island")).collect();
    assert_eq!(of_island, [["species", "island"]]);
}

#[test]
fn the_graph_of_a_long_table_keeps_the_link_of_a_rare_event() {
    let [amount, own, unrelated] = [1, 2, 3].map(|seed| noise(100_000, seed));
    let fee = Vec::from_iter(amount.iter().zip(&own).map(|(amount, own)| amount + own));
    // About 22 rows.
    let fraud = Vec::from_iter(amount.iter().map(|&amount| f64::from(amount > 3.5)));
    let columns = [("amount", amount), ("fraud", fraud), ("fee", fee), ("unrelated", unrelated)];
    let study = study(&columns, &depmeter::Scope::default());
    let found = study.graph(&AdaptiveRdc, &depmeter::GraphOptions::default()).unwrap();
    let ends = |row: usize| ["x", "y"].map(|end| found.text(end, row).unwrap());
    assert!((0..found.rows()).any(|row| ends(row) == ["amount", "fraud"]));
}

/// The ends of each line of a table's graph.
fn lines(columns: &[(&str, Vec<f64>)]) -> Vec<[String; 2]> {
    let study = study(columns, &depmeter::Scope::default());
    let found = study.graph(&AdaptiveRdc, &depmeter::GraphOptions::default()).unwrap();
    let ends = |row: usize| ["x", "y"].map(|end| found.text(end, row).unwrap().to_owned());
    (0..found.rows()).map(ends).collect()
}

#[test]
fn a_confounder_with_many_gaps_still_explains_a_link() {
    let has_line = |&run: &u64| {
        let [z, a, b, seen] = [0, 1, 2, 3].map(|own| Array1::from(noise(1000, 4 * run + own)));
        let gappy = (0..1000).map(|row| if seen[row] > 0.13 { z[row] } else { f64::NAN });
        let columns = [("x", (&z + a).to_vec()), ("y", (&z + b).to_vec()), ("z", gappy.collect())];
        lines(&columns).iter().any(|ends| ends == &["x", "y"])
    };
    // At 5% a run, more than 7 in 40 have a chance of 0.001.
    assert!((0..40).into_par_iter().filter(has_line).count() <= 7);
}

#[test]
fn the_unit_of_a_panel_keeps_its_clear_link() {
    let (store, levels, own) = (counter(800, 80), noise(10, 1), noise(800, 2));
    let sales = (0..800).map(|row| 3.0 * levels[row / 80] + own[row]).collect();
    let week = (0..800).map(|row| f64::from(row % 80)).collect();
    let found =
        lines(&[("store", store), ("week", week), ("sales", sales), ("rain", noise(800, 3))]);
    assert!(
        found.iter().any(|ends| ends.contains(&"store".into()) && ends.contains(&"sales".into()))
    );
}

#[test]
fn a_fast_wave_keeps_its_line_where_a_unit_joins_its_columns() {
    let has_line = |&run: &u64| {
        let of_pupils = |seed: u64| {
            let (school, own) = (noise(40, 4 * run + seed), noise(1200, 4 * run + seed + 100));
            Vec::from_iter((0..1200).map(|row| 0.8 * school[row / 30] + 0.6 * own[row]))
        };
        let (x, own) = (of_pupils(0), of_pupils(1));
        let wave =
            |x: f64| (20.0 * std::f64::consts::PI * depmeter::stattests::tails::normal(x)).cos();
        let y = (0..1200).map(|row| wave(x[row]) + 0.35 * own[row]).collect();
        lines(&[("x", x), ("y", y), ("school", counter(1200, 30))])
            .iter()
            .any(|ends| ends == &["x", "y"])
    };
    // The search alone finds about half of them.
    assert!((0..20).into_par_iter().filter(has_line).count() >= 19);
}
