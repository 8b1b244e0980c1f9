//! The score of the adaptive RDC, where it is known what it should be.

use std::f64::consts::PI;

use anyhow::Result;
use depmeter::{AdaptiveRdc, Error, PairMeasure};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::output::Table;
use crate::trial::mean;

pub(super) fn table(seed: u64) -> Result<Table> {
    let score =
        |rows: usize, samples: usize, point: &(dyn Fn(&mut Random) -> (f64, f64) + Sync)| {
            let scores = (0..samples as u64).into_par_iter().map(|sample| {
                let mut random = Random::new(seed, "scores", sample);
                let (x, y): (Vec<f64>, Vec<f64>) = (0..rows).map(|_| point(&mut random)).unzip();
                AdaptiveRdc.score(&x, &y)
            });
            Ok::<_, Error>([
                rows.to_string(),
                format!("{:.3}", mean(scores.collect::<Result<Vec<_>, _>>()?)),
            ])
        };
    let mut table = Table::new(&["data"], ["rows", "mean score"]);
    for rows in [20, 50, 1000] {
        table.push(
            &["independent"],
            score(rows, 2000, &|random| (random.uniform(), random.uniform()))?,
        );
    }
    for rho in [0.2, 0.4, 0.6, 0.8, 0.95_f64] {
        let normal = |random: &mut Random| {
            let x = random.normal();
            (x, rho * x + (1.0 - rho * rho).sqrt() * random.normal())
        };
        table.push(&[format!("normal, ρ = {rho}")], score(10_000, 50, &normal)?);
    }
    for turns in [2.0, 4.0, 8.0, 16.0] {
        table.push(
            &[format!("sin {turns}πx")],
            score(1000, 50, &|random| {
                let x = random.uniform();
                (x, (turns * PI * x).sin())
            })?,
        );
    }
    Ok(table)
}
