//! Units and places are found by evidence, whatever the columns are called.

use depmeter::analysis::{Declared, FoundRows};
use depmeter::table::Reader;
use depmeter::{
    AdaptiveRdc, Autocorrelation, Findings, PairsOptions, Remark, Scope, SelectOptions, Series,
    Study,
};
use depmeter_measure::Random;
use depmeter_patterns::series::SLOW;
use rayon::prelude::*;

use crate::grid::{Kind, ROWS, coordinates};
use crate::rates::assert_rare;
use crate::rows::{counter, noise, p_value, study};
use crate::structure::shuffled;

type Columns = Vec<(&'static str, Vec<f64>)>;

/// A column with a level for each group of each partition, and noise of the same size.
fn alike_within(partitions: &[&[f64]], seed: u64) -> Vec<f64> {
    let mut values = noise(partitions[0].len(), 8 * seed);
    for (codes, own_seed) in partitions.iter().zip(8 * seed + 1..) {
        let levels = noise(codes.len(), own_seed);
        for (value, &code) in values.iter_mut().zip(*codes) {
            *value += levels[code as usize];
        }
    }
    values
}

/// Two unrelated columns that follow some partitions, beside the columns that name those.
fn table(partitions: &[&[f64]], names: Columns, run: u64) -> Columns {
    let [x, y] = [0, 1].map(|side| alike_within(partitions, 2 * run + side));
    [vec![("x", x), ("y", y)], names].concat()
}

fn cycling(rows: usize, step: usize, count: usize) -> Vec<f64> {
    (0..rows).map(|row| (row / step % count) as f64).collect()
}

fn unnamed(run: u64) -> Columns {
    let units = counter(400, 10);
    table(&[&units], vec![("Proband", units.clone())], run)
}

fn six_mice(run: u64) -> Columns {
    let mice = counter(300, 50);
    table(&[&mice], vec![("mouse", mice.clone())], run)
}

fn crossed(run: u64) -> Columns {
    let (subjects, items) = (counter(480, 20), cycling(480, 1, 20));
    table(
        &[&subjects, &items],
        vec![("subject", subjects.clone()), ("item_id", items.clone())],
        run,
    )
}

/// Six animals in each of eight labs, under these names.
fn restarted([lab, animal]: [&'static str; 2], run: u64) -> Columns {
    table(&[&counter(384, 8)], vec![(lab, counter(384, 48)), (animal, cycling(384, 8, 6))], run)
}

/// Two smooth fields on a map.
fn placed(run: u64) -> Columns {
    let random = &mut Random::new(run, "fields", 0);
    let [x, y] = [(); 2].map(|()| Kind::Places.draw(random));
    let degrees = |axis: usize| (0..ROWS).map(|row| 48.0 + coordinates(row)[axis]).collect();
    let table = vec![("x", x), ("y", y), ("Lat", degrees(0)), ("Lon", degrees(1))];
    // The order of the file must not give the map away.
    shuffled(table, 1.0, run)
}

fn two_stations(run: u64) -> Columns {
    let both = |seed: u64| [2 * seed, 2 * seed + 1].map(|own| SLOW.sample(150, own)).concat();
    vec![
        ("x", both(2 * run)),
        ("y", both(2 * run + 1)),
        ("ort", counter(300, 150)),
        ("t", cycling(300, 1, 150)),
    ]
}

/// What is said of a kind of table, and the table of a run.
type Described = (&'static str, fn(u64) -> Columns);

const KINDS: [Described; 7] = [
    ("40 groups in `Proband`", unnamed),
    ("6 mice in `mouse`", six_mice),
    ("20 groups in `item_id`", crossed),
    ("48 groups in `lab` and `mouse`", |run| restarted(["lab", "mouse"], run)),
    ("48 groups in `Labor` and `Maus`", |run| restarted(["Labor", "Maus"], run)),
    ("places on a map by `Lat` and `Lon`", placed),
    ("2 groups in `ort`, followed over `t`", two_stations),
];

fn pairs(columns: &Columns, scope: &Scope) -> Findings {
    study(columns, scope).pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
}

fn p_value_of(columns: &Columns, pair: [usize; 2], independent: bool) -> f64 {
    let scope = Scope { columns: pair.to_vec(), independent, ..Scope::default() };
    pairs(columns, &scope).number("p_value", 0).unwrap()
}

fn said(columns: &Columns) -> Option<String> {
    let study = study(columns, &Scope { columns: vec![0, 1], ..Scope::default() });
    study.remarks().iter().find_map(|remark| match remark {
        Remark::Rows(found) => Some(found.clone()),
        _ => None,
    })
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn each_kind_of_units_keeps_the_level_and_a_link() {
    for (kind, table) in KINDS {
        let p_values: Vec<f64> = (0..300).into_par_iter().map(|run| p_value(&table(run))).collect();
        assert_rare(&p_values, 0.05, 0.05, kind);
        for run in 0..5 {
            let mut linked = table(run);
            linked[1].1 = linked[0].1.iter().zip(&linked[1].1).map(|(x, y)| x + y).collect();
            assert!(p_value(&linked) < 1e-4, "{kind}");
        }
    }
}

#[test]
fn the_rows_are_described_if_and_only_if_that_changes_a_verdict() {
    for (kind, table) in KINDS {
        let mut changed = 0;
        for run in 0..30 {
            let table = table(run);
            let [related, plain] =
                [false, true].map(|independent| p_value_of(&table, [0, 1], independent) < 0.05);
            let said = said(&table);
            assert_eq!(said.is_some(), related != plain, "{kind}, run {run}");
            changed += usize::from(said.is_some_and(|found| found.contains(kind)));
        }
        // The ordinary test links at least a third of these tables.
        assert!(changed >= 3, "{kind}: {changed}");
    }
}

#[test]
fn the_order_of_the_columns_changes_no_p_value() {
    for (kind, table) in KINDS {
        let mut columns = table(1);
        let forward = p_value(&columns);
        columns[2..].reverse();
        assert_eq!(p_value(&columns), forward, "{kind}");
    }
}

#[test]
fn whole_numbers_that_measure_something_are_no_units() {
    for run in 0..20 {
        let ages = cycling(600, 1, 60);
        let follower = |seed: u64| {
            ages.iter()
                .zip(noise(600, seed))
                .map(|(age, own)| (age / 9.0).sin() + 0.5 * own)
                .collect()
        };
        let squares = ages.iter().map(|age| age * age).collect();
        let table = vec![
            ("x", follower(2 * run)),
            ("y", follower(2 * run + 1)),
            ("Alter", ages.clone()),
            ("square", squares),
        ];
        let table = shuffled(table, 1.0, run);
        assert_eq!(p_value(&table), p_value_of(&table, [0, 1], true));
    }
}

#[test]
fn a_price_is_no_unit_though_equal_goods_share_it() {
    let prices = counter(600, 6);
    let carats = prices.iter().zip(noise(600, 1)).map(|(price, own)| price + 5.0 * own);
    let table = table(&[&prices], vec![("price", prices.clone()), ("carat", carats.collect())], 1);
    assert_eq!(p_value(&table), p_value_of(&table, [0, 1], true));
}

#[test]
fn a_treatment_with_two_values_is_no_unit() {
    let of_days = SLOW.sample(150, 1).repeat(2);
    let arms = counter(300, 150);
    let outcome = (0..300).zip(noise(300, 2)).map(|(row, own)| of_days[row] + arms[row] + own);
    let table = vec![
        ("y", outcome.collect()),
        ("treatment", arms),
        ("t", cycling(300, 1, 150)),
        ("z", noise(300, 3)),
    ];
    let study = study(&table, &Scope { target: Some(0), ..Scope::default() });
    let picks = study.select(&AdaptiveRdc, &SelectOptions::default()).unwrap();
    assert!((0..picks.rows()).any(|row| picks.text("column", row) == Some("treatment")));
}

#[test]
fn another_name_for_a_unit_is_tested_as_the_unit_is() {
    let countries = counter(240, 8);
    let mut text = "country,iso3,year,y\n".to_owned();
    for (row, y) in alike_within(&[&countries], 1).into_iter().enumerate() {
        text += &format!("Land {},L{:02},{},{y}\n", row / 8, 7 * (row / 8) % 30, 2000 + row % 8);
    }
    let p_value = |name: usize, independent: bool| {
        let scope = Scope { columns: vec![name, 3], independent, ..Scope::default() };
        let study = Study::new(Reader::default().read(text.as_bytes()).unwrap(), &scope).unwrap();
        study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap().number("p_value", 0).unwrap()
    };
    assert!(p_value(1, false) < 1e-6);
    assert_eq!([p_value(0, false), p_value(1, false)], [p_value(0, true), p_value(1, true)]);
}

/// Ten schools of twelve pupils, each seen four times. x is a trait of the pupils, and y differs between the schools too.
fn pupils(run: u64) -> Columns {
    let (pupils, schools) = (counter(480, 4), counter(480, 48));
    let of = |codes: &[f64], seed: u64| {
        let levels = noise(120, seed);
        Vec::from_iter(codes.iter().map(|&code| levels[code as usize]))
    };
    let y = of(&pupils, 3 * run + 1)
        .into_iter()
        .zip(of(&schools, 3 * run + 2))
        .map(|(own, shared)| own + 2.0 * shared);
    vec![("x", of(&pupils, 3 * run)), ("y", y.collect()), ("school", schools), ("student", pupils)]
}

#[test]
fn a_school_is_tested_with_its_pupils_as_the_replicates() {
    let p_values = |pair: [usize; 2], runs: u64| -> Vec<f64> {
        (0..runs).into_par_iter().map(|run| p_value_of(&pupils(run), pair, false)).collect()
    };
    assert_rare(&p_values([0, 2], 300), 0.05, 0.05, "a trait against the school");
    assert_rare(&p_values([0, 1], 300), 0.05, 0.05, "two traits");
    // The schools make up four fifths of y.
    assert!(p_values([1, 2], 20).iter().filter(|&&p_value| p_value < 0.05).count() >= 18);
}

#[test]
fn a_link_between_traits_of_pupils_shows_within_few_schools() {
    for run in 0..10 {
        let mut table = pupils(run);
        // x differs between the schools too, and has each pupil's y in it.
        table[0].1 = table[0].1.iter().zip(&table[1].1).map(|(own, y)| own + y).collect();
        assert!(p_value(&table) < 0.01, "{run}");
    }
}

/// Two fields with little noise at 2,400 scattered places.
fn smooth_map(run: u64) -> Columns {
    let random = &mut Random::new(run, "smooth", 0);
    let [north, east] = [(); 2].map(|()| Vec::from_iter((0..2400).map(|_| random.uniform())));
    let [x, y] = [(); 2].map(|()| {
        let waves = Vec::from_iter((0..10).map(|_| [(); 3].map(|()| 6.0 * random.normal())));
        let level = |row: usize| {
            waves
                .iter()
                .map(|[a, b, phase]| (a * north[row] + b * east[row] + phase).cos())
                .sum::<f64>()
        };
        (0..2400).map(|row| level(row) + 0.5 * random.normal()).collect()
    });
    vec![("x", x), ("y", y), ("lat", north), ("lon", east)]
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn the_slopes_of_two_smooth_fields_make_no_link() {
    let p_values: Vec<f64> =
        (0..300).into_par_iter().map(|run| p_value(&smooth_map(run))).collect();
    assert_rare(&p_values, 0.05, 0.05, "smooth fields");
}

#[test]
fn a_region_of_the_map_is_tested_without_the_map_and_is_no_further_unit() {
    let map = smooth_map(1);
    let region = |row: usize| Some(5 * (5.0 * map[2].1[row]) as u32 + (5.0 * map[3].1[row]) as u32);
    let mut columns = Vec::from_iter(
        map.iter().map(|(name, values)| Series::floats(*name, values.clone()).unwrap()),
    );
    columns.push(Series::categories("Bezirk", (0..2400).map(region)).unwrap());
    let found =
        FoundRows::find(&Vec::from_iter(columns.iter().map(Some)), &Declared::default()).unwrap();
    assert_eq!(
        (found.groups.len(), found.place, found.autocorrelations[4]),
        (0, Some([2, 3]), Autocorrelation::None)
    );
}

#[test]
fn a_few_units_with_a_telling_name_may_be_plain_words() {
    let table = six_mice(1);
    let [x, y] = [0, 1].map(|side| Series::floats(table[side].0, table[side].1.clone()).unwrap());
    let names = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"].map(str::to_owned);
    let mice = Series::categories("mouse", (0..300).map(|row| Some(row / 50))).unwrap();
    let mice = mice.with_labels(names.into());
    let found = FoundRows::find(&[Some(&x), Some(&y), Some(&mice)], &Declared::default()).unwrap();
    assert_eq!((found.unit(), found.structure.are_independent()), (Some(2), false));
}

#[test]
fn a_long_table_shows_its_units_in_a_sample() {
    let units = counter(140_000, 4);
    let table = table(&[&units], vec![("pid", units.clone())], 1);
    assert!(p_value(&table) != p_value_of(&table, [0, 1], true));
}
