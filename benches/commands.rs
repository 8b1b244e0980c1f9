//! Whole questions on one thread, from a table in memory to its findings.
//!
//! Each runs on a plain table, and on the same table with one innocent property. None of those should make
//! it ten times as slow. `xtask/peers/commands.py` times the commands on a file, beside their peers.

mod one_thread;

use std::time::Duration;

use criterion::SamplingMode;
use depmeter::table::Table;
use depmeter::{
    AdaptiveRdc, Error, Findings, GraphOptions, Measure, PairsOptions, Scope, SearchOptions,
    SelectOptions, Series, Study,
};
use depmeter_measure::Random;
use depmeter_patterns::confounded::Causes;

const ROWS: usize = 20_000;
const PROPERTIES: [&str; 6] = ["plain", "gaps", "ties", "categories", "dated", "panel"];
const QUESTIONS: [&str; 6] = ["score", "pairs", "given", "graph", "select", "search"];

/// Columns that are linked by a random graph, and have this property.
fn table(property: &str) -> Result<Table<'static>, Error> {
    let (mut random, mut columns) = (Random::new(1, "benchmark", 0), Vec::new());
    for (index, mut values) in Causes::sample(ROWS, false, 1).columns.into_iter().enumerate() {
        for row in 1..ROWS {
            values[row] = match property {
                "gaps" if random.uniform() < 0.05 => f64::NAN,
                "ties" => values[row].round(),
                "categories" if index % 4 == 3 => (40.0 * values[row]).round().rem_euclid(200.0),
                "dated" | "panel" => values[row] + 0.8 * values[row - 1],
                _ => values[row],
            };
        }
        let series = Series::floats(format!("x{index}"), values)?;
        let has_categories = property == "categories" && index % 4 == 3;
        columns.push(if has_categories { series.to_categories() } else { series });
    }
    let counter = |name: &str, value: fn(i64) -> i64| {
        Series::integers(name, (0..ROWS as i64).map(|row| Some(value(row))))
    };
    match property {
        "dated" => columns.push(counter("day", |row| row)?),
        "panel" => {
            let unit = counter("store", |row| row / 200)?.to_categories();
            columns.extend([counter("day", |row| row % 200)?, unit]);
        }
        _ => {}
    }
    Ok(Table::new(columns.into_iter().map(Into::into).collect(), "drawn"))
}

fn answer(question: &str, table: Table<'static>) -> Result<Findings, Error> {
    let mut scope = Scope::default();
    match question {
        "score" => scope.columns = vec![0, 1],
        "given" => scope.given = vec![0, 1],
        "select" => scope.target = Some(0),
        _ => {}
    }
    let study = Study::new(table, &scope)?;
    match question {
        "score" => study.score(&[]),
        "graph" => study.graph(&AdaptiveRdc, &GraphOptions::default()),
        "select" => study.select(&AdaptiveRdc, &SelectOptions::default()),
        "search" => study.search(&Measure::default().joint(), &SearchOptions::default()),
        _ => study.pairs(&AdaptiveRdc, &PairsOptions::default()),
    }
}

fn main() {
    let mut criterion = one_thread::criterion(Duration::from_millis(100), Duration::from_secs(1));
    for question in QUESTIONS {
        let mut group = criterion.benchmark_group(format!("threads-1/{question}"));
        group.sampling_mode(SamplingMode::Flat);
        for property in PROPERTIES {
            // A fresh table has no rankings yet.
            let fresh = || table(property).expect("the data are valid");
            let run = |table| answer(question, table).expect("the data are valid");
            group.bench_function(property, |bencher| {
                bencher.iter_batched(fresh, run, criterion::BatchSize::PerIteration);
            });
        }
        group.finish();
    }
}
