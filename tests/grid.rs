//! Every question on every kind of rows, from both sides: a planted link is found, and none is invented.

use std::f64::consts::{PI, TAU};

use depmeter::stattests::tails;
use depmeter::{
    AdaptiveRdc, GraphOptions, Measure, PairsOptions, Scope, SearchOptions, SelectOptions, Study,
};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, study};

pub(crate) const ROWS: usize = 600;

pub(crate) type Columns = Vec<(&'static str, Vec<f64>)>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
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
pub(crate) enum Shape {
    Line,
    U,
    Wave,
    Funnel,
    Flag,
}

pub(crate) const SHAPES: [Shape; 5] =
    [Shape::Line, Shape::U, Shape::Wave, Shape::Funnel, Shape::Flag];

impl Shape {
    /// x and y from two standard normal columns.
    pub(crate) fn planted(self, cause: &[f64], noise: &[f64]) -> [Vec<f64>; 2] {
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

pub(crate) fn normals(count: usize, random: &mut Random) -> Vec<f64> {
    (0..count).map(|_| random.normal()).collect()
}

/// Standard normal, with this correlation from one row to the next.
pub(crate) fn memory(correlation: f64, random: &mut Random) -> Vec<f64> {
    let mut values = normals(ROWS, random);
    for row in 1..ROWS {
        values[row] =
            correlation * values[row - 1] + (1.0 - correlation * correlation).sqrt() * values[row];
    }
    values
}

/// The places are a square of 25 by 24.
pub(crate) fn coordinates(row: usize) -> [f64; 2] {
    [(row % 25) as f64 / 25.0, (row / 25) as f64 / 25.0]
}

impl Kind {
    /// One standard normal column that is unrelated to all others, but whose rows may be related.
    pub(crate) fn draw(self, random: &mut Random) -> Vec<f64> {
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
#[ignore = "long Monte Carlo: cargo xtask calibration"]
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
#[ignore = "long Monte Carlo: cargo xtask calibration"]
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
