//! `cargo xtask peers`

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Result, ensure};
use depmeter::{Measure, PairMeasure, Sample};
use depmeter_measure::Random;

use crate::output::{Output, Table, progress};
use crate::trial::seconds;

const ALL: &[usize] = &[1000, 100_000, 1_000_000];

/// One measure, and the peers that do the same.
struct Job {
    measure: &'static str,
    /// Its name in the peers' scripts.
    request: &'static str,
    /// The columns of each side.
    width: usize,
    rows: &'static [usize],
    /// How closely the values must agree. That is loose where the peer draws other features, splits
    /// ties its own way, or is a sister estimator.
    tolerance: f64,
}

impl Job {
    const fn new(measure: &'static str, rows: &'static [usize], tolerance: f64) -> Self {
        Self { measure, request: measure, width: 1, rows, tolerance }
    }

    fn label(&self) -> String {
        match self.width {
            1 => self.measure.to_owned(),
            width => format!("{}, {width} a side", self.measure),
        }
    }
}

const JOBS: [Job; 13] = [
    Job::new("rdc", ALL, 0.03),
    Job { request: "rdc", ..Job::new("ardc", ALL, f64::INFINITY) },
    Job::new("dcor", ALL, 1e-6),
    Job { request: "dcor-5", width: 5, ..Job::new("dcor", &[5000], 1e-6) },
    Job::new("hsic", &[5000], 1e-9),
    Job::new("spearman", ALL, 1e-9),
    Job::new("kendall", ALL, 1e-9),
    Job::new("xi", ALL, 0.1),
    Job::new("pearson", ALL, 1e-9),
    Job { width: 5, ..Job::new("cca", &[1000, 100_000], 1e-9) },
    Job::new("ace", &[1000, 100_000], 0.03),
    Job::new("mic", &[1000, 5000], 1e-9),
    Job::new("tc", &[1000, 100_000], 0.15),
];

const KINDS: [&str; 4] = ["continuous", "heavy-tailed", "tied", "sorted"];

#[derive(clap::Args)]
pub(crate) struct Peers {
    /// The Python that has the peers installed
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    python: String,
    /// Only these measures, comma separated
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    measures: Vec<String>,
    /// The most rows
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    max_rows: usize,
}

/// A script that answers each request with a line for each of its peers, and then `end`.
struct Server {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Server {
    fn start(program: &str, script: &str) -> Option<Self> {
        let mut command = Command::new(program);
        command.arg(format!("{}/peers/{script}", env!("CARGO_MANIFEST_DIR")));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        let lines = BufReader::new(child.stdout.take()?).lines();
        Some(Self { child, lines })
    }

    fn ask(&mut self, request: &str) -> Option<Vec<String>> {
        writeln!(self.child.stdin.as_ref()?, "{request}").ok()?;
        let mut answer = Vec::new();
        loop {
            let line = self.lines.next()?.ok()?;
            if line == "end" {
                return Some(answer);
            }
            answer.push(line);
        }
    }
}

/// What one program made of one table.
struct Timing {
    name: String,
    seconds: f64,
    value: f64,
}

/// The peers of all scripts.
struct Field<'p> {
    servers: [(&'p str, Option<Server>); 2],
    /// The file through which they get the data.
    path: PathBuf,
    missing: BTreeSet<String>,
}

impl Field<'_> {
    fn time(&mut self, job: &Job, data: &[Vec<f64>]) -> Result<Vec<Timing>> {
        let bytes: Vec<u8> = data.iter().flatten().flat_map(|value| value.to_ne_bytes()).collect();
        std::fs::write(&self.path, bytes)?;
        let request = format!("{} {} {}", job.request, data[0].len(), self.path.display());
        let mut timings = Vec::new();
        for (program, server) in &mut self.servers {
            let answer = server.as_mut().and_then(|server| server.ask(&request));
            for line in answer.unwrap_or_else(|| vec![format!("{program} missing")]) {
                if let [name, seconds, value] = Vec::from_iter(line.split_whitespace())[..] {
                    let (seconds, value) = (seconds.parse()?, value.parse()?);
                    timings.push(Timing { name: name.to_owned(), seconds, value });
                } else {
                    self.missing.insert(line.replace(" missing", ""));
                }
            }
        }
        Ok(timings)
    }
}

fn time_ours(job: &Job, data: &[Vec<f64>]) -> Result<Timing> {
    let measure = job.measure.parse::<Measure>()?.pair();
    let (x, y) = data.split_at(job.width);
    let score = || Ok(measure.score(&Sample::from_columns(x)?, &Sample::from_columns(y)?)?);
    Ok(Timing { name: job.measure.to_owned(), value: score()?, seconds: seconds(score)? })
}

/// The columns of x, and then those of y.
fn columns(kind: &str, rows: usize, width: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = Random::new(seed, "peers", 0);
    let mut x: Vec<Vec<f64>> =
        (0..width).map(|_| (0..rows).map(|_| random.normal()).collect()).collect();
    if kind == "sorted" {
        x[0].sort_unstable_by(f64::total_cmp);
    }
    let y: Vec<Vec<f64>> =
        x.iter().map(|x| x.iter().map(|x| 0.6 * x + 0.8 * random.normal()).collect()).collect();
    let mut columns = [x, y].concat();
    for value in columns.iter_mut().flatten() {
        match kind {
            "heavy-tailed" => *value = (2.0 * *value).exp(),
            "tied" => *value = (10.0 * *value).round(),
            _ => {}
        }
    }
    columns
}

impl Peers {
    /// Each chosen job, with each of its numbers of rows.
    fn cases(&self) -> Vec<(&'static Job, usize)> {
        let mut cases = Vec::new();
        for job in &JOBS {
            if self.measures.is_empty() || self.measures.iter().any(|name| name == job.measure) {
                let rows = job.rows.iter().filter(|&&rows| rows <= self.max_rows);
                cases.extend(rows.map(|&rows| (job, rows)));
            }
        }
        cases
    }

    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let servers = [(self.python.as_str(), "peers.py"), ("Rscript", "peers.R")]
            .map(|(program, script)| (program, Server::start(program, script)));
        let mut field =
            Field { servers, path: output.path("peer-data.bin"), missing: BTreeSet::new() };
        let mut cells = Table::new(
            &["measure", "job", "rows", "data", "peer"],
            ["seconds", "peer_seconds", "value", "peer_value"],
        );
        let mut table = Table::new(&["measure", "rows", "ms", "fastest peer"], KINDS);
        let mut disagreements = Vec::new();
        let cases = self.cases();
        for (job, rows) in progress("peers", cases.len()).wrap_iter(cases.into_iter()) {
            let mut line = Vec::new();
            for kind in KINDS {
                let data = columns(kind, rows, job.width, seed);
                let ours = time_ours(job, &data)?;
                let peers = field.time(job, &data)?;
                for peer in &peers {
                    cells.push(
                        &[job.measure, job.request, &rows.to_string(), kind, &peer.name],
                        [ours.seconds, peer.seconds, ours.value, peer.value],
                    );
                    if (ours.value - peer.value).abs() > job.tolerance {
                        disagreements.push(format!(
                            "{}, {rows} {kind} rows: {} against {}'s {}",
                            ours.name, ours.value, peer.name, peer.value
                        ));
                    }
                }
                let fastest = peers.iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds));
                if kind == KINDS[0] {
                    line.push(format!("{:.2}", 1000.0 * ours.seconds));
                    line.push(fastest.map_or("none", |peer| &peer.name).to_owned());
                }
                let ratio = fastest.map(|peer| format!("{:.1}×", peer.seconds / ours.seconds));
                line.push(ratio.unwrap_or_default());
            }
            table.push(&[job.label(), rows.to_string()], line);
        }
        std::fs::remove_file(field.path).ok();
        output.csv("peers", &cells)?;
        let about = "How many times as fast as the fastest peer, on one thread. The time and the \
                     peer are those for continuous data.";
        let mut blocks = vec!["# Peers".to_owned(), about.to_owned(), table.markdown()];
        if !field.missing.is_empty() {
            let names = Vec::from_iter(field.missing).join(", ");
            blocks.push(format!("Missing, and skipped: {names}."));
        }
        output.markdown("peers", &blocks)?;
        ensure!(disagreements.is_empty(), "some values disagree:\n{}", disagreements.join("\n"));
        Ok(())
    }
}
