//! The false positives of unrelated series, with no options.

use anyhow::Result;
use depmeter::table::Table as Data;
use depmeter::{AdaptiveRdc, Error, PairsOptions, Scope, Series, Study};
use depmeter_patterns::series::{CLUSTER_ROWS, PROCESSES, Process};
use rayon::prelude::*;

use crate::output::Table;
use crate::trial::seed_of;

/// The samples of a cell for each second of effort.
const SAMPLES_A_SECOND: f64 = 20_000.0;

/// These are also tried without a clock.
const PATHS: [&str; 2] = ["AR(1), 0.95", "walk"];

fn p_value(
    process: &Process,
    has_clock: bool,
    rows: usize,
    seed: u64,
) -> Result<Option<f64>, Error> {
    let series = |name| Series::floats(name, process.sample(rows, seed_of(seed, name, 0)));
    let mut columns = vec![series("x")?.into(), series("y")?.into()];
    if process.name == "clusters" {
        columns.push(
            Series::categories("id", (0..rows).map(|row| Some((row / CLUSTER_ROWS) as u32)))?
                .into(),
        );
    } else if has_clock {
        columns.push(Series::integers("t", (0..rows as i64).map(Some))?.into());
    }
    let study = Study::new(
        Data::new(columns, "drawn"),
        &Scope { columns: vec![0, 1], ..Scope::default() },
    )?;
    Ok(study.pairs(&AdaptiveRdc, &PairsOptions::default())?.number("p_value", 0))
}

pub(super) fn table(effort: f64, seed: u64) -> Result<Table> {
    let samples = (effort * SAMPLES_A_SECOND).ceil() as usize;
    let mut table = Table::new(
        &["two unrelated series", "samples"],
        ["200 rows, at 0.05", "at 0.001", "1,000 rows, at 0.05", "at 0.001"],
    );
    let paths = PROCESSES.iter().filter(|process| PATHS.contains(&process.name));
    let timed = PROCESSES.iter().map(|process| (process, true));
    for (process, has_clock) in timed.chain(paths.map(|process| (process, false))) {
        let mut cells = Vec::new();
        for rows in [200, 1000] {
            let test =
                |sample| p_value(process, has_clock, rows, seed_of(seed, process.name, sample));
            let p_values: Vec<Option<f64>> =
                (0..samples).into_par_iter().map(test).collect::<Result<_, _>>()?;
            for level in [0.05, 0.001] {
                let rejected =
                    p_values.iter().flatten().filter(|&&p_value| p_value <= level).count();
                cells.push(format!("{:.4}", rejected as f64 / samples as f64));
            }
        }
        let name = format!("{}{}", process.name, if has_clock { "" } else { ", no clock" });
        table.push(&[&name, &samples.to_string()], cells);
    }
    Ok(table)
}
