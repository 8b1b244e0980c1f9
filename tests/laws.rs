//! The laws of the test for related rows: what weights, copies, samples and groups may change, and what not.

use depmeter::{
    AdaptiveRdc, Findings, GraphOptions, Null, PairsOptions, Query, Scope, SelectOptions,
    Significance, Tester,
};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::grid::{Columns, Kind, ROWS, SHAPES, Shape};
use crate::rows::{counter, noise, study};

/// x and y with a planted link, and two columns of noise.
fn planted(shape: Shape, rows: usize) -> Columns {
    let [x, y] = shape.planted(&noise(rows, 1), &noise(rows, 2));
    vec![("x", x), ("y", y), ("z", noise(rows, 3)), ("v", noise(rows, 4))]
}

/// Those of `pairs`, of `pairs` given the third column, of `graph` and of `select`.
fn answers(columns: &Columns, scope: &Scope, seed: u64) -> [Findings; 4] {
    let of = |scope: Scope| study(columns, &scope).seed(seed);
    let all = [
        of(scope.clone()).pairs(&AdaptiveRdc, &PairsOptions::default()),
        of(Scope { given: vec![2], ..scope.clone() }).pairs(&AdaptiveRdc, &PairsOptions::default()),
        of(scope.clone()).graph(&AdaptiveRdc, &GraphOptions::default()),
        of(Scope { target: Some(1), ..scope.clone() })
            .select(&AdaptiveRdc, &SelectOptions::default()),
    ];
    all.map(Result::unwrap)
}

#[test]
fn equal_weights_change_nothing() {
    for shape in SHAPES {
        let columns = [planted(shape, ROWS), vec![("w", vec![2.5; ROWS])]].concat();
        let plain = answers(&columns, &Scope { exclude: vec![4], ..Scope::default() }, 0);
        assert_eq!(
            answers(&columns, &Scope { weights: Some(4), ..Scope::default() }, 0),
            plain,
            "{shape:?}"
        );
    }
}

#[test]
fn copies_of_the_rows_keep_a_finding_and_make_it_no_surer() {
    for shape in SHAPES {
        let once = planted(shape, ROWS);
        let thrice = once.iter().map(|(name, values)| (*name, values.repeat(3))).collect();
        let [once, thrice] = [once, thrice].map(|columns| answers(&columns, &Scope::default(), 0));
        let p_value = |found: &Findings| found.number("p_value", 0).unwrap();
        assert!(thrice.iter().all(|found| p_value(found) < 1e-6), "{shape:?}");
        assert!(p_value(&thrice[0]) >= p_value(&once[0]), "{shape:?}");
    }
}

#[test]
fn a_sample_of_a_long_table_follows_the_seed_and_not_the_order() {
    const LONG: usize = 24_000;
    for shape in SHAPES {
        let mut columns = planted(shape, LONG);
        columns[3].1 = (0..LONG).map(|row| columns[3].1[row] + columns[1].1[row]).collect();
        let mut order = Vec::from_iter(0..LONG);
        order.sort_by(|&a, &b| columns[2].1[a].total_cmp(&columns[2].1[b]));
        let sorted = columns
            .iter()
            .map(|(name, values)| (*name, order.iter().map(|&row| values[row]).collect()));
        let [first, sorted, reseeded] =
            [(columns.clone(), 0), (sorted.collect(), 0), (columns.clone(), 1)]
                .map(|(columns, seed)| answers(&columns, &Scope::default(), seed));
        for (first, sorted) in first.iter().zip(&sorted) {
            assert_eq!(first.rows(), sorted.rows(), "{shape:?}");
            for row in 0..first.rows() {
                let [own, other] = [first, sorted].map(|found| found.number("score", row).unwrap());
                // Sums of single floats differ a little with their order.
                assert!((own - other).abs() < 1e-4, "{shape:?}: {own} and {other}");
            }
        }
        assert_ne!(first[3].number("gain", 1), reseeded[3].number("gain", 1), "{shape:?}");
    }
}

#[test]
fn a_sample_makes_no_link_between_rare_flags() {
    let flag = |seed: u64| {
        Vec::from_iter(noise(100_000, seed).iter().map(|&value| f64::from(value > 2.9)))
    };
    let picks = |run: u64| {
        let mut columns = Vec::from_iter((0..5).map(|column| ("flag", flag(10 * run + column))));
        let linked = columns[0]
            .1
            .iter()
            .zip(flag(99))
            .enumerate()
            .map(|(row, (own, other))| own.max(other) * (row % 2) as f64);
        columns.push(("linked", linked.collect()));
        let found = study(&columns, &Scope { target: Some(0), ..Scope::default() });
        let found = found.select(&AdaptiveRdc, &SelectOptions { level: 0.001, max: 5 }).unwrap();
        Vec::from_iter((0..found.rows()).map(|row| found.columns("column", row)[0]))
    };
    (0..4).into_par_iter().for_each(|run| assert_eq!(picks(run), [5]));
}

#[test]
fn a_p_value_names_its_source() {
    let source = |y: Vec<f64>| {
        let columns =
            [("x", crate::rows::process("walk").sample(300, 1)), ("y", y), ("t", counter(300, 1))];
        let frame = study(&columns, &Scope::default()).frame().unwrap();
        let tester = Tester::new(
            &AdaptiveRdc,
            &frame,
            Significance::Permutations(depmeter::Permutations::new(99)),
        );
        let report = tester.unwrap().answer(Query::Among(&[0, 1])).unwrap();
        // A p-value from 99 shifts is a whole number of hundredths.
        let is_counted = (100.0 * report.p_value.unwrap() + 1e-9).fract() < 1e-8;
        assert_eq!(report.null, Some(if is_counted { Null::Shifts(99) } else { Null::Formula }));
        is_counted
    };
    let counted =
        (2..30).filter(|&seed| source(crate::rows::process("walk").sample(300, seed))).count();
    assert!((1..28).contains(&counted));
}

/// Cushny and Peebles's extra hours of sleep, as in Student (1908). R's paired `t.test` gives p = 0.002833.
#[test]
fn a_paired_comparison_is_about_as_sure_as_the_paired_t_test() {
    let first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
    let second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
    let columns = [
        ("extra", [first, second].concat()),
        ("drug", counter(20, 10)),
        ("ID", counter(10, 1).repeat(2)),
    ];
    let study = study(&columns, &Scope { groups: vec![vec![2]], ..Scope::default() });
    let found = study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap();
    assert!((0.001..0.01).contains(&found.number("p_value", 0).unwrap()));
    assert!(found.text("note", 0).unwrap().contains("within the groups"));
}

#[test]
fn combined_groups_are_those_of_one_column_with_the_combinations() {
    let random = &mut Random::new(1, "combined", 0);
    let [x, y] = [(); 2].map(|()| Kind::Patients.draw(random));
    let within = counter(ROWS, 3).iter().map(|patient| patient % 10.0).collect();
    let columns =
        [("x", x), ("y", y), ("a", counter(ROWS, 30)), ("b", within), ("c", counter(ROWS, 3))];
    let [combined, whole, crossed] =
        [vec![vec![2, 3]], vec![vec![4]], vec![vec![2], vec![3]]].map(|groups| {
            let study = study(&columns, &Scope { columns: vec![0, 1], groups, ..Scope::default() });
            study
                .pairs(&AdaptiveRdc, &PairsOptions::default())
                .unwrap()
                .number("p_value", 0)
                .unwrap()
        });
    assert!((combined / whole - 1.0).abs() < 1e-4 && (crossed / whole - 1.0).abs() > 1e-3);
}
