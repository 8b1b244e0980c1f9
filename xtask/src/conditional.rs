//! `cargo xtask conditional`

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::Result;
use depmeter::analysis::Graph;
use depmeter::{AdaptiveRdc, Column, Error, Frame, Measure, PairMeasure, Sample, Series};
use depmeter_patterns::confounded::{Causes, SCENARIOS, Scenario};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::output::{Output, Table, progress};
use crate::trial::{mean, seed_of};

const LEVEL: f64 = 0.05;

/// The peers are slow, and get at most this many samples of a cell.
const PEER_SAMPLES: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Conditional {
    /// The rows of each sample
    #[arg(long, value_name = "N", default_value_t = 500)]
    rows: usize,
    /// The samples behind each rate
    #[arg(long, value_name = "N", default_value_t = 1000)]
    reps: usize,
    /// Only these scenarios [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// The graphs of each kind
    #[arg(long, value_name = "N", default_value_t = 4)]
    graphs: usize,
    /// A Python that has causal-learn installed [default: no peer]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<String>,
}

type Columns = Vec<Vec<f64>>;

/// What the peer made of each sample, and its time for all of them.
#[derive(Deserialize)]
struct Answer<T> {
    results: Vec<T>,
    seconds: f64,
}

fn cell(false_positives: f64, power: f64) -> String {
    format!("{false_positives:.3} / {power:.2}")
}

impl Conditional {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let mut tests = Table::new(&["scenario"], ["ardc", "partial Spearman", "RCoT"]);
        let mut times = Table::new(&["job", "peer"], ["seconds", "the peer's"]);
        let bar = progress("conditional", SCENARIOS.len() + 2);
        let is_wanted =
            |name: &str| self.only.is_empty() || self.only.iter().any(|one| one == name);
        for scenario in SCENARIOS.iter().filter(|scenario| is_wanted(scenario.name)) {
            let ours =
                [self.rates("ardc", scenario, seed)?, self.rates("spearman", scenario, seed)?];
            let samples = |linked| -> Vec<Columns> {
                let reps = 0..self.reps.min(PEER_SAMPLES);
                reps.map(|rep| self.draw(scenario, linked, seed, rep)).collect()
            };
            let peer = [false, true].map(|linked| self.peer::<f64>("tests", samples(linked)));
            let rejected = |answer: &Answer<f64>| {
                mean(answer.results.iter().map(|&p_value| f64::from(p_value <= LEVEL)))
            };
            let theirs = match &peer {
                [Some(null), Some(linked)] => cell(rejected(null), rejected(linked)),
                _ => "not installed".to_owned(),
            };
            tests.push(&[scenario.name], ours.into_iter().chain([theirs]));
            if let ("pnl3", Some(answer)) = (scenario.name, &peer[0]) {
                let (samples, start) = (samples(false), Instant::now());
                let count = samples.len() as f64;
                for sample in samples {
                    p_value(&AdaptiveRdc, scenario, sample)?;
                }
                let seconds = [start.elapsed().as_secs_f64(), answer.seconds];
                times.push(&["one test", "RCoT"], seconds.map(|all| format!("{:.4}", all / count)));
            }
            bar.inc(1);
        }
        let graphs = self.graphs(&mut times, seed)?;
        drop(bar);
        let about = format!("False positives / power at level {LEVEL}, on {} rows.", self.rows);
        let mut blocks =
            vec!["# Conditional tests".to_owned(), about, tests.markdown(), graphs.markdown()];
        blocks.extend(self.python.is_some().then(|| times.markdown()));
        output.csv("conditional", &tests)?;
        output.markdown("conditional", &blocks)
    }

    fn draw(&self, scenario: &Scenario, linked: bool, seed: u64, rep: usize) -> Columns {
        scenario.sample(self.rows, linked, seed_of(seed, scenario.name, rep))
    }

    /// The false positives and the power of one of our measures.
    fn rates(&self, measure: &str, scenario: &Scenario, seed: u64) -> Result<String> {
        let measure = measure.parse::<Measure>()?.pair();
        let rate = |linked| {
            let rejects = |&rep: &usize| {
                let columns = self.draw(scenario, linked, seed, rep);
                p_value(&measure, scenario, columns).is_ok_and(|p_value| p_value <= LEVEL)
            };
            (0..self.reps).into_par_iter().filter(rejects).count() as f64 / self.reps as f64
        };
        Ok(cell(rate(false), rate(true)))
    }

    fn graphs(&self, times: &mut Table, seed: u64) -> Result<Table> {
        let mut table = Table::new(&["graphs"], ["F1 of graph", "F1 of PC with RCIT"]);
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        for (kind, hard) in [("additive", false), ("hard", true)] {
            let all: Vec<Causes> = (0..self.graphs)
                .map(|rep| Causes::sample(2 * self.rows, hard, seed_of(seed, kind, rep)))
                .collect();
            let (mut scores, start) = (Vec::new(), Instant::now());
            for causes in &all {
                let series = causes
                    .columns
                    .iter()
                    .enumerate()
                    .map(|(index, values)| Series::floats(index.to_string(), values));
                let frame = Frame::new(series.collect::<Result<Vec<_>, _>>()?)?;
                let found = one_thread.install(|| Graph::default().run(&AdaptiveRdc, &frame))?;
                scores.push(
                    causes.f1(&found.direct().map(|link| [link.x, link.y]).collect::<Vec<_>>()),
                );
            }
            let seconds = start.elapsed().as_secs_f64();
            let mut peer = "not installed".to_owned();
            let samples = all.iter().map(|causes| causes.columns.clone()).collect();
            if let Some(answer) = self.peer::<Vec<[usize; 2]>>("graphs", samples) {
                let theirs =
                    all.iter().zip(&answer.results).map(|(causes, found)| causes.f1(found));
                peer = format!("{:.2}", mean(theirs));
                let seconds = [seconds, answer.seconds];
                times.push(
                    &[kind, "PC with RCIT"],
                    seconds.map(|total| format!("{:.2}", total / all.len() as f64)),
                );
            }
            table.push(&[kind], [format!("{:.2}", mean(scores)), peer]);
        }
        Ok(table)
    }

    /// The answer of `peers/conditional.py`, if it can run.
    fn peer<T: DeserializeOwned>(&self, job: &str, samples: Vec<Columns>) -> Option<Answer<T>> {
        let script = format!("{}/peers/conditional.py", env!("CARGO_MANIFEST_DIR"));
        let mut child = Command::new(self.python.as_ref()?)
            .args([&script, job])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .ok()?;
        child.stdin.take()?.write_all(json!(samples).to_string().as_bytes()).ok()?;
        serde_json::from_slice(&child.wait_with_output().ok()?.stdout).ok()
    }
}

fn p_value(
    measure: &impl PairMeasure,
    scenario: &Scenario,
    columns: Columns,
) -> Result<f64, Error> {
    let column = |(index, values): (usize, Vec<f64>)| match scenario.categorical.contains(&index) {
        true => {
            Column::categories("c", values.iter().map(|&value| value as u32).collect::<Vec<_>>())
        }
        false => Column::floats("c", values),
    };
    let [pair, given] =
        Sample::new(columns.into_iter().enumerate().map(column).collect::<Result<Vec<_>, _>>()?)?
            .split_at(2)?;
    let [x, y] = pair.split_at(1)?;
    Ok(measure.test_given(&x, &y, &given)?.p_value)
}
