//! The score of the adaptive RDC and its interval, where it is known what they should be.

use std::f64::consts::PI;

use anyhow::Result;
use depmeter::{AdaptiveRdc, Column, Error, PairMeasure, Sample, Test};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::output::Table;
use crate::trial::mean;

const SAMPLES: u64 = 400;

/// An interval should hold the score of this many rows.
const MANY_ROWS: usize = 1_000_000;

#[derive(Clone, Copy)]
enum Data {
    Normal { rho: f64 },
    Rounded { rho: f64 },
    Sine { turns: f64, noise: f64 },
    Categories(f64),
}

impl Data {
    fn name(self) -> String {
        match self {
            Self::Normal { rho } => format!("normal, ρ = {rho}"),
            Self::Rounded { rho } => format!("rounded normal, ρ = {rho}"),
            Self::Sine { turns, noise } => format!("sin {turns}πx, noise {noise}"),
            Self::Categories(count) => format!("{count} categories"),
        }
    }

    fn point(self, random: &mut Random) -> (f64, f64) {
        let (u, x, error) = (random.uniform(), random.normal(), random.normal());
        let linked = |rho: f64| rho * x + (1.0 - rho * rho).sqrt() * error;
        match self {
            Self::Normal { rho } => (x, linked(rho)),
            Self::Rounded { rho } => (x.round(), linked(rho).round()),
            Self::Sine { turns, noise } => (u, (turns * PI * u).sin() + noise * error),
            Self::Categories(count) => ((count * u).floor(), (count * u).floor().sin() + error),
        }
    }

    fn test(self, rows: usize, mut random: Random) -> Result<Test, Error> {
        let (x, y): (Vec<f64>, Vec<f64>) = (0..rows).map(|_| self.point(&mut random)).unzip();
        let x = match self {
            Self::Categories(_) => {
                Column::categories("x", Vec::from_iter(x.iter().map(|&x| x as u32)))
            }
            _ => Column::floats("x", x),
        };
        AdaptiveRdc.test(&Sample::from(x?), &y)
    }
}

pub(super) fn table(seed: u64) -> Result<Table> {
    let mut all = Vec::from([0.0, 0.2, 0.5, 0.8, 0.95].map(|rho| Data::Normal { rho }));
    all.push(Data::Rounded { rho: 0.5 });
    all.extend([4.0, 16.0].map(|turns| Data::Sine { turns, noise: 0.5 }));
    all.push(Data::Categories(30.0));
    let headings = ["a million rows", "mean at 200", "covered", "mean at 10,000", "covered"];
    let mut table = Table::new(&["data"], headings);
    for data in all {
        let truth = data.test(MANY_ROWS, Random::new(seed, "many rows", 0))?.score;
        let mut cells = vec![format!("{truth:.3}")];
        for rows in [200, 10_000] {
            let test = |sample| data.test(rows, Random::new(seed, "scores", sample));
            let tests: Vec<Test> =
                (0..SAMPLES).into_par_iter().map(test).collect::<Result<_, _>>()?;
            let holds = |test: &Test| {
                test.detail.interval.is_some_and(|own| (own.low..=own.high).contains(&truth))
            };
            cells.push(format!("{:.3}", mean(tests.iter().map(|test| test.score))));
            cells.push(format!("{:.2}", mean(tests.iter().map(|test| f64::from(holds(test))))));
        }
        table.push(&[data.name()], cells);
    }
    Ok(table)
}
