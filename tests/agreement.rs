//! Every question takes one route, so a column of pure noise changes no answer.

use std::f64::consts::{PI, TAU};

use depmeter::table::Table;
use depmeter::{AdaptiveRdc, Findings, NamedMeasure, PairsOptions, Scope, Series, Study};
use depmeter_measure::Random;

use crate::rows::{counter, noise, study};

const ROWS: usize = 1000;

type Draw = fn(usize, &mut Random) -> [f64; 2];

const PAIRS: [(&str, Draw); 7] = [
    ("line", |_, random| {
        let x = random.normal();
        [x, x + random.normal()]
    }),
    ("wave", |_, random| {
        let x = random.uniform();
        [x, (16.0 * PI * x).sin() + 0.45 * random.normal()]
    }),
    ("checkerboard", |_, random| {
        let x = 4.0 * random.uniform();
        [x, x.floor() % 2.0 + 2.0 * (2.0 * random.uniform()).floor() + random.uniform()]
    }),
    ("ring", |_, random| {
        let angle = TAU * random.uniform();
        [angle.cos(), angle.sin()].map(|value| value + 0.1 * random.normal())
    }),
    ("funnel", |_, random| {
        let x = random.uniform();
        [x, x * random.normal()]
    }),
    ("categories", |_, random| {
        let code = (200.0 * random.uniform()).floor();
        [code, 1.4 * (code * code).sin() + random.normal()]
    }),
    ("flag", |row, random| {
        let flag = f64::from(row % 170 == 5);
        [flag, 8.0 * flag + random.normal()]
    }),
];

fn score(study: &Study<'_>) -> Findings {
    study.score(&[NamedMeasure::new("ardc", AdaptiveRdc)]).unwrap()
}

#[track_caller]
fn assert_agree(alone: &Findings, beside_noise: &Findings, what: &str) {
    let both = |field: &str| [alone, beside_noise].map(|found| found.number(field, 0).unwrap());
    let ([first, second], p_values) = (both("score"), both("p_value"));
    assert!((first - second).abs() < 0.05, "{what}: {first} and {second}");
    assert!(p_values.iter().all(|&p_value| p_value < 1e-5), "{what}: {p_values:?}");
    assert_eq!(alone.text("shape", 0), beside_noise.text("shape", 0), "{what}");
}

#[test]
fn a_given_column_of_noise_changes_no_score_shape_or_verdict() {
    for ((name, draw), seed) in
        PAIRS.into_iter().flat_map(|pair| (0..5).map(move |seed| (pair, seed)))
    {
        let mut random = Random::new(seed, name, 0);
        let (x, y): (Vec<f64>, Vec<f64>) =
            (0..ROWS).map(|row| draw(row, &mut random).into()).unzip();
        let x = match name {
            "categories" => Series::floats("x", x).map(|codes| codes.to_categories()),
            _ => Series::floats("x", x),
        };
        let columns = [x, Series::floats("y", y), Series::floats("noise", noise(ROWS, seed))];
        let table = Table::new(columns.map(|series| series.unwrap().into()).into(), "drawn");
        let [alone, given] = [vec![], vec![2]].map(|given| {
            score(
                &Study::new(
                    table.clone(),
                    &Scope { columns: vec![0, 1], given, ..Scope::default() },
                )
                .unwrap(),
            )
        });
        assert_agree(&alone, &given, name);
    }
}

#[test]
fn a_trend_stays_one_beside_noise() {
    let trend =
        noise(ROWS, 1).iter().zip(0..).map(|(own, day)| own + f64::from(day) / 300.0).collect();
    let columns = [("day", counter(ROWS, 1)), ("y", trend), ("noise", noise(ROWS, 2))];
    let of = |own: &[usize], given: &[usize]| {
        score(&study(
            &columns,
            &Scope {
                columns: own.into(),
                against: vec![1],
                given: given.into(),
                ..Scope::default()
            },
        ))
    };
    assert_agree(&of(&[0], &[]), &of(&[0], &[2]), "given");
    assert_agree(&of(&[0], &[]), &of(&[0, 2], &[]), "on one side");
}

#[test]
fn pairs_that_share_a_fit_equal_each_alone() {
    let cause = noise(400, 0);
    let effect =
        |seed| cause.iter().zip(noise(400, seed)).map(|(cause, own)| cause.abs() + own).collect();
    let mut columns = [
        ("a", effect(1)),
        ("b", effect(2)),
        ("c", effect(1)),
        ("d", effect(4)),
        ("e", effect(5)),
        ("cause", cause.clone()),
    ];
    columns[2]
        .1
        .iter_mut()
        .zip(noise(400, 3))
        .for_each(|(value, own): (&mut f64, f64)| *value += own);
    // As many gaps in other rows, gaps that hold another column's, and one in the given column.
    for (column, row) in [(1, 7), (3, 8), (4, 7), (4, 9), (5, 10)] {
        columns[column].1[row] = f64::NAN;
    }
    let scope = |columns: Vec<usize>| Scope { columns, given: vec![5], ..Scope::default() };
    let all = study(&columns, &scope(vec![0, 1, 2, 3, 4]))
        .pairs(&AdaptiveRdc, &PairsOptions::default())
        .unwrap();
    assert_eq!(all.rows(), 10);
    for row in 0..10 {
        let alone = score(&study(
            &columns,
            &scope([all.columns("x", row), all.columns("y", row)].concat()),
        ));
        for field in ["score", "p_value", "n"] {
            assert_eq!(all.number(field, row).unwrap(), alone.number(field, 0).unwrap());
        }
    }
}

#[test]
fn permutations_are_refused_beside_given_columns() {
    let columns = [("x", noise(50, 1)), ("y", noise(50, 2)), ("z", noise(50, 3))];
    let study =
        study(&columns, &Scope { given: vec![2], ..Scope::default() }).permutations(Some(99));
    assert!(study.score(&[]).unwrap_err().to_string().contains("leave out"));
}
