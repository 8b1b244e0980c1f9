//! Every question on every kind of rows, from both sides: a planted link is found, and none is invented. Then the
//! laws that hold for every shape.

use std::f64::consts::{PI, TAU};

use depmeter::stattests::tails;
use depmeter::table::Reader;
use depmeter::{
    AdaptiveRdc, Findings, GraphOptions, Measure, Null, PairsOptions, Query, Scope, SearchOptions,
    SelectOptions, Significance, Study, Tester,
};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise, study};

const ROWS: usize = 600;

type Columns = Vec<(&'static str, Vec<f64>)>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Plain,
    Survey,
    Copies,
    Patients,
    WeightedAreas,
    Crossed,
    Places,
    Orders,
    Slow,
    Panel,
    Trend,
    RunningTotals,
    Seasons,
}

const KINDS: [Kind; 13] = {
    use Kind::*;
    [
        Plain,
        Survey,
        Copies,
        Patients,
        WeightedAreas,
        Crossed,
        Places,
        Orders,
        Slow,
        Panel,
        Trend,
        RunningTotals,
        Seasons,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Line,
    U,
    Wave,
    Funnel,
    Flag,
}

const SHAPES: [Shape; 5] = [Shape::Line, Shape::U, Shape::Wave, Shape::Funnel, Shape::Flag];

impl Shape {
    /// x and y from two standard normal columns.
    fn planted(self, cause: &[f64], noise: &[f64]) -> [Vec<f64>; 2] {
        let point = |(&a, &e): (&f64, &f64)| match self {
            Self::Line => (a, a + e),
            Self::U => (a, a * a + 0.7 * e),
            Self::Wave => (a, (14.0 * PI * tails::normal(a)).cos() + 0.35 * e),
            Self::Funnel => (a, e * a.exp()),
            Self::Flag => (f64::from(a > 1.3), 4.0 * f64::from(a > 1.3) + e),
        };
        <(Vec<f64>, Vec<f64>)>::from_iter(cause.iter().zip(noise).map(point)).into()
    }
}

fn normals(count: usize, random: &mut Random) -> Vec<f64> {
    (0..count).map(|_| random.normal()).collect()
}

/// Standard normal, with this correlation from one row to the next.
fn memory(correlation: f64, random: &mut Random) -> Vec<f64> {
    let mut values = normals(ROWS, random);
    for row in 1..ROWS {
        values[row] =
            correlation * values[row - 1] + (1.0 - correlation * correlation).sqrt() * values[row];
    }
    values
}

/// The places are a square of 25 by 24.
fn coordinates(row: usize) -> [f64; 2] {
    [(row % 25) as f64 / 25.0, (row / 25) as f64 / 25.0]
}

impl Kind {
    /// One standard normal column that is unrelated to all others, but whose rows may be related.
    fn draw(self, random: &mut Random) -> Vec<f64> {
        let (own, first, second) =
            (normals(ROWS, random), normals(ROWS, random), normals(ROWS, random));
        let of_rows = |value: &dyn Fn(usize) -> f64| Vec::from_iter((0..ROWS).map(value));
        match self {
            Self::Patients => of_rows(&|row| 0.8 * first[row / 3] + 0.6 * own[row]),
            Self::WeightedAreas => of_rows(&|row| 0.8 * first[row / 100] + 0.6 * own[row]),
            Self::Crossed => {
                of_rows(&|row| 0.55 * (first[row / 20] + second[row % 20]) + 0.63 * own[row])
            }
            // A sum of plane waves is a smooth field.
            Self::Places => of_rows(&|row| {
                let [east, north] = coordinates(row);
                let wave = |one: usize| {
                    (6.0 * (first[one] * east + second[one] * north) + 9.0 * first[20 + one]).cos()
                };
                0.9 * (0..20).map(wave).sum::<f64>() / 10_f64.sqrt() + 0.44 * own[row]
            }),
            Self::Slow => memory(0.8, random),
            Self::Panel => {
                let slow = memory(0.6, random);
                of_rows(&|row| 0.6 * first[row / 30] + 0.8 * slow[row])
            }
            _ => own,
        }
    }

    /// What happens to each column after a link is planted.
    fn finished(self, mut values: Vec<f64>, random: &mut Random) -> Vec<f64> {
        let (size, mut total) = (3.0 + 3.0 * random.uniform(), 0.0);
        for (row, value) in values.iter_mut().enumerate() {
            total += *value + size;
            match self {
                Self::Trend => *value += size * row as f64 / 50.0,
                Self::RunningTotals => *value = total,
                Self::Seasons => *value += size * (TAU * row as f64 / 52.0).sin(),
                _ => {}
            }
        }
        values
    }

    fn shapes(self) -> &'static [Shape] {
        match self {
            Self::Trend
            | Self::RunningTotals
            | Self::Seasons
            | Self::WeightedAreas
            | Self::Places => &SHAPES[..2],
            _ => &SHAPES,
        }
    }

    fn is_series(self) -> bool {
        matches!(
            self,
            Self::Orders
                | Self::Slow
                | Self::Panel
                | Self::Trend
                | Self::RunningTotals
                | Self::Seasons
        )
    }

    /// The study of four columns, beside those that say how their rows relate.
    fn study(self, values: [Vec<f64>; 4], scope: Scope, random: &mut Random) -> Study<'static> {
        let finished = values.map(|values| self.finished(values, random));
        let mut columns: Columns = ["x", "y", "z", "v"].into_iter().zip(finished).collect();
        let of_rows = |value: &dyn Fn(usize) -> f64| Vec::from_iter((0..ROWS).map(value));
        let weights =
            ("w", Vec::from_iter(normals(ROWS, random).iter().map(|log| (0.5 * log).exp())));
        let mut scope = scope;
        match self {
            Self::Plain => {}
            Self::Copies => columns.iter_mut().for_each(|(_, values)| *values = values.repeat(2)),
            Self::Patients => columns.push(("patient", counter(ROWS, 3))),
            Self::Survey => {
                columns.push(weights);
                scope.weights = Some(4);
            }
            Self::WeightedAreas => {
                columns.extend([weights, ("area", counter(ROWS, 100))]);
                (scope.weights, scope.groups) = (Some(4), vec![vec![5]]);
            }
            Self::Crossed => {
                columns.extend([
                    ("who", counter(ROWS, 20)),
                    ("what", of_rows(&|row| (row % 20) as f64)),
                ]);
                scope.groups = vec![vec![4], vec![5]];
            }
            Self::Places => {
                columns
                    .extend([0, 1].map(|axis| ("degrees", of_rows(&|row| coordinates(row)[axis]))));
                scope.place = Some([4, 5]);
            }
            Self::Orders => columns
                .push(("day", (0..ROWS).map(|_| (400.0 * random.uniform()).floor()).collect())),
            Self::Panel => columns.extend([
                ("store", counter(ROWS, 30)),
                ("week", of_rows(&|row| (row % 30) as f64)),
            ]),
            _ => columns.push(("step", counter(ROWS, 1))),
        }
        study(&columns, &scope)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Question {
    Pair,
    Given,
    Graph,
    Select,
    Lags,
}

impl Question {
    fn all(kind: Kind) -> Vec<Self> {
        let mut all = vec![Self::Pair, Self::Given, Self::Graph, Self::Select];
        all.extend(kind.is_series().then_some(Self::Lags));
        all
    }

    /// The p-value with which it links x and y, or 1 if it does not list them.
    fn p_value(self, kind: Kind, shape: Option<Shape>, run: u64) -> f64 {
        let random = &mut Random::new(run, "grid", kind as u64);
        let [mut x, mut y, z, v] = [(); 4].map(|()| kind.draw(random));
        if let Some(shape) = shape {
            [x, y] = shape.planted(&x, &y);
        }
        let scope = match self {
            Self::Pair | Self::Lags => Scope { columns: vec![0, 1], ..Scope::default() },
            Self::Given => Scope { columns: vec![0, 1], given: vec![2], ..Scope::default() },
            Self::Graph => Scope { columns: vec![0, 1, 2], ..Scope::default() },
            Self::Select => Scope { target: Some(1), ..Scope::default() },
        };
        let study = kind.study([x, y, z, v], scope, random);
        let found = match self {
            Self::Pair | Self::Given => study.pairs(&AdaptiveRdc, &PairsOptions::default()),
            Self::Graph => study.graph(&AdaptiveRdc, &GraphOptions::default()),
            Self::Select => study.select(&AdaptiveRdc, &SelectOptions::default()),
            Self::Lags => study.lags(&AdaptiveRdc, Some(5)),
        };
        let found = found.unwrap();
        let is_the_pair = |&row: &usize| match self {
            Self::Select => found.text("column", row) == Some("x"),
            _ => found.columns("x", row)[0] + found.columns("y", row)[0] == 1,
        };
        (0..found.rows())
            .find(is_the_pair)
            .and_then(|row| found.number("p_value", row))
            .unwrap_or(1.0)
    }
}

#[test]
fn every_question_finds_a_planted_link_in_every_kind_of_rows() {
    let mut missed = Vec::new();
    for kind in KINDS {
        for question in Question::all(kind) {
            // Four polynomials of each lag cannot follow the wave.
            for &shape in kind
                .shapes()
                .iter()
                .filter(|&&shape| (question, shape) != (Question::Lags, Shape::Wave))
            {
                // `lags` pays for twelve lags. With a power of 0.97, three misses in five have a chance of 0.0003.
                let level = if question == Question::Lags { 0.05 } else { 0.01 };
                let is_found = |&run: &u64| question.p_value(kind, Some(shape), run) <= level;
                if (0..5).into_par_iter().filter(is_found).count() < 3 {
                    missed.push((kind, question, shape));
                }
            }
        }
    }
    assert_eq!(missed, []);
}

#[test]
fn no_question_invents_links_in_any_kind_of_rows() {
    for kind in KINDS {
        for question in Question::all(kind) {
            let p_values: Vec<f64> =
                (0..300).into_par_iter().map(|run| question.p_value(kind, None, run)).collect();
            assert_rare(&p_values, 0.05, 0.05, &format!("{question:?} of {kind:?}"));
        }
    }
}

#[test]
fn an_exclusive_or_is_found_in_related_rows_and_none_is_invented() {
    for kind in [Kind::Copies, Kind::Patients, Kind::Crossed, Kind::Slow, Kind::Panel] {
        let of_triple = |size: f64, run: u64| {
            let random = &mut Random::new(run, "exclusive or", kind as u64);
            let [x, own, z, v] = [(); 4].map(|()| kind.draw(random));
            let y =
                (0..ROWS).map(|row| size * (x[row] * z[row]).signum() + 0.7 * own[row]).collect();
            kind.study([x, y, z, v], Scope { columns: vec![0, 1, 2], ..Scope::default() }, random)
        };
        let searched = |size: f64, run: u64| {
            let options = SearchOptions { min_size: 3, ..SearchOptions::default() };
            of_triple(size, run)
                .search(&Measure::default().joint(), &options)
                .unwrap()
                .number("p_value", 0)
                .unwrap()
        };
        let as_a_set = |size: f64, run: u64| {
            of_triple(size, run).score(&[]).unwrap().number("p_value", 0).unwrap()
        };
        for p_value in [&searched as &(dyn Fn(f64, u64) -> f64 + Sync), &as_a_set] {
            assert!((0..3).all(|run| p_value(1.0, run) <= 0.002), "{kind:?}");
            let p_values: Vec<f64> =
                (0..300).into_par_iter().map(|run| p_value(0.0, run)).collect();
            assert_rare(&p_values, 0.05, 0.05, &format!("{kind:?}"));
        }
    }
}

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

#[test]
fn a_shared_sharp_cycle_makes_no_link() {
    // With these harmonics no hour resembles the one before it.
    let cycle = |hour: usize| {
        let angle = TAU * hour as f64 / 24.0;
        angle.cos() + (11.0 * angle).cos() + (6.0 * angle + 1.0).cos()
    };
    for (correlation, size) in [(0.0, 0.3), (0.0, 3.0), (0.98, 1.0)] {
        let p_value = |run: u64, shared: f64| {
            let random = &mut Random::new(run, "sharp cycle", 0);
            let [x, y] = [(); 2].map(|()| memory(correlation, random));
            let mut text = "at,x,y\n".to_owned();
            for hour in 0..ROWS {
                let own = [x[hour], y[hour] + shared * x[hour]];
                let [x, y] = own.map(|own| own + size * cycle(hour));
                text += &format!("2024-01-{:02} {:02}:00,{x},{y}\n", 1 + hour / 24, hour % 24);
            }
            dated_pair(&text).number("p_value", 0).unwrap()
        };
        assert!(p_value(0, 1.0) < 1e-6, "{correlation}, {size}");
        let p_values: Vec<f64> = (0..300).into_par_iter().map(|run| p_value(run, 0.0)).collect();
        assert_rare(&p_values, 0.05, 0.05, &format!("{correlation}, {size}"));
    }
}

/// Three years from 2021 on, with this share of the days. Two unrelated series follow the seasons.
fn seasonal_pair(share_of_days: f64, run: u64) -> Findings {
    const DAYS: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (random, mut text) = (&mut Random::new(run, "three years", 0), "at,x,y\n".to_owned());
    let mut angle = 0.0_f64;
    for month in 0..36 {
        for day in 1..=DAYS[month % 12] {
            angle += TAU / 365.25;
            let [x, y] = [(); 2].map(|()| 6.0 * angle.sin() + random.normal());
            if random.uniform() < share_of_days {
                let (year, month) = (2021 + month / 12, 1 + month % 12);
                text += &format!("{year}-{month:02}-{day:02},{x},{y}\n");
            }
        }
    }
    dated_pair(&text)
}

#[test]
fn a_season_that_goes_round_three_times_is_named_and_makes_no_link() {
    for share in [1.0, 0.5] {
        let all: Vec<Findings> =
            (0..300).into_par_iter().map(|run| seasonal_pair(share, run)).collect();
        let p_values = Vec::from_iter(all.iter().map(|found| found.number("p_value", 0).unwrap()));
        assert_rare(&p_values, 0.05, 0.05, &format!("{share} of the days"));
        for (found, _) in all.iter().zip(p_values).filter(|&(_, p_value)| p_value > 0.05) {
            let note = found.text("note", 0).unwrap();
            assert!(note.contains("both follow the"), "{share} of the days: {note}");
        }
    }
}

#[test]
fn rows_of_one_day_that_are_alike_make_no_lead_and_hide_none() {
    const A_DAY: usize = 5;
    let leads = |size: f64, run: u64| {
        let random = &mut Random::new(run, "days", 0);
        let [x, y] = [(); 2].map(|()| normals(300, random));
        let mut columns =
            vec![("x", Vec::new()), ("y", Vec::new()), ("day", counter(300 * A_DAY, A_DAY))];
        for day in (0..300 * A_DAY).map(|row| row / A_DAY) {
            columns[0].1.push(x[day] + 0.5 * random.normal());
            columns[1].1.push(y[day] + size * x[day.saturating_sub(2)] + 0.5 * random.normal());
        }
        let study = study(&columns, &Scope { columns: vec![0, 1], ..Scope::default() });
        let options = GraphOptions { max_lag: Some(20), ..GraphOptions::default() };
        study.graph(&AdaptiveRdc, &options).unwrap().rows()
    };
    assert!((0..3).all(|run| leads(0.8, run) > 0));
    // The level 0.05 is for each of the two series.
    let verdicts: Vec<f64> =
        (0..200).into_par_iter().map(|run| f64::from(leads(0.0, run) == 0)).collect();
    assert_rare(&verdicts, 0.1, 0.1, "leads");
}

/// Of the two columns that follow the date in a CSV text.
fn dated_pair(text: &str) -> Findings {
    let table = Reader::default().read(text.as_bytes()).unwrap();
    let study = Study::new(table, &Scope { columns: vec![1, 2], ..Scope::default() }).unwrap();
    study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
}

#[test]
fn a_daily_cycle_follows_local_hours_across_a_change_of_the_clocks() {
    // Forty days of March and April 2024. The clocks go forward at 01:00 UTC on the 31st.
    let offices = |run: u64, is_linked: bool| {
        let (mut text, own) =
            ("at,x,y\n".to_owned(), [noise(960, 2 * run), noise(960, 2 * run + 1)]);
        for (hour, (first, second)) in own[0].iter().zip(&own[1]).enumerate() {
            let offset = if hour < 20 * 24 + 1 { 1 } else { 2 };
            let (day, local) = (11 + (hour + offset) / 24, (hour + offset) % 24);
            let (month, day) = if day > 31 { (4, day - 31) } else { (3, day) };
            let load = 8.0 * f64::from((8..18).contains(&local));
            let (x, y) = (load + first, load + second + if is_linked { *first } else { 0.0 });
            text += &format!("2024-{month:02}-{day:02} {local:02}:00:00+0{offset}:00,{x},{y}\n");
        }
        dated_pair(&text).number("p_value", 0).unwrap()
    };
    assert!(offices(0, true) < 1e-9);
    assert_rare(
        &(0..300).into_par_iter().map(|run| offices(run, false)).collect::<Vec<_>>(),
        0.05,
        0.05,
        "offices",
    );
}

#[test]
fn a_series_that_falls_and_levels_off_changes_over_time() {
    let slow = crate::rows::process("AR(1), 0.5").sample(120, 1);
    let times = (0..120)
        .map(|year| 128.0 + 45.0 * (-(year as f64) / 35.0).exp() + 4.0 * slow[year])
        .collect();
    let study = study(
        &[("year", counter(120, 1)), ("minutes", times)],
        &Scope { time: Some(0), ..Scope::default() },
    );
    let found = study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap();
    assert!(found.number("p_value", 0).unwrap() < 0.01);
    assert!(found.text("note", 0).unwrap().contains("changes over time"));
}
