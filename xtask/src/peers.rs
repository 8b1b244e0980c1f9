//! `cargo xtask peers`

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Result, ensure};
use depmeter::{Measure, PairMeasure, Sample};
use depmeter_measure::Random;

use crate::output::{Output, Table, progress};
use crate::trial::seconds;

const ALL: &[usize] = &[1000, 100_000, 1_000_000];

/// Our measure, the peers' job, the columns a side, the rows, and how closely the values must
/// agree. That is loose where the peer draws other features, splits ties its own way, or is a
/// sister estimator.
const JOBS: [(&str, &str, usize, &[usize], f64); 13] = [
    ("rdc", "rdc", 1, ALL, 0.03),
    ("ardc", "rdc", 1, ALL, f64::INFINITY),
    ("dcor", "dcor", 1, ALL, 1e-6),
    ("dcor", "dcor-5", 5, &[5000], 1e-6),
    ("hsic", "hsic", 1, &[5000], 1e-9),
    ("spearman", "spearman", 1, ALL, 1e-9),
    ("kendall", "kendall", 1, ALL, 1e-9),
    ("xi", "xi", 1, ALL, 0.1),
    ("pearson", "pearson", 1, ALL, 1e-9),
    ("cca", "cca", 5, &[1000, 100_000], 1e-9),
    ("ace", "ace", 1, &[1000, 100_000], 0.03),
    ("mic", "mic", 1, &[1000, 5000], 1e-9),
    ("tc", "tc", 1, &[1000, 100_000], 0.15),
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

/// A process that times peers on request.
struct Server(Child, Lines<BufReader<ChildStdout>>);

impl Server {
    fn start(program: &str, script: &str) -> Option<Self> {
        let script = format!("{}/peers/{script}", env!("CARGO_MANIFEST_DIR"));
        let mut child = Command::new(program)
            .arg(script)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .ok()?;
        let lines = BufReader::new(child.stdout.take()?).lines();
        Some(Self(child, lines))
    }

    /// The lines of the answer, unless the process has ended.
    fn ask(&mut self, request: &str) -> Option<Vec<String>> {
        writeln!(self.0.stdin.as_ref()?, "{request}").ok()?;
        std::iter::repeat_with(|| self.1.next()?.ok())
            .take_while(|line| line.as_deref() != Some("end"))
            .collect()
    }
}

/// The columns of x, and then those of y, which depend on them.
fn columns(kind: &str, rows: usize, width: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = Random::new(seed, "peers", 0);
    let mut x: Vec<Vec<f64>> =
        (0..width).map(|_| (0..rows).map(|_| random.normal()).collect()).collect();
    x.iter_mut()
        .take(usize::from(kind == "sorted"))
        .for_each(|first| first.sort_unstable_by(f64::total_cmp));
    let y: Vec<Vec<f64>> =
        x.iter().map(|x| x.iter().map(|x| 0.6 * x + 0.8 * random.normal()).collect()).collect();
    let shape = |value: f64| match kind {
        "heavy-tailed" => (2.0 * value).exp(),
        "tied" => (10.0 * value).round(),
        _ => value,
    };
    [x, y].concat().into_iter().map(|column| column.into_iter().map(shape).collect()).collect()
}

impl Peers {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let mut servers = [(self.python.as_str(), "peers.py"), ("Rscript", "peers.R")]
            .map(|(program, script)| (program, Server::start(program, script)));
        let mut cells = Table::new(
            &["measure", "job", "rows", "data", "peer"],
            ["seconds", "peer_seconds", "value", "peer_value"],
        );
        let path = output.path("peer-data.bin");
        let mut table = Table::new(&["measure", "rows", "ms", "fastest peer"], KINDS);
        let mut missing = BTreeSet::new();
        let mut disagreements = Vec::new();
        let jobs = JOBS.into_iter().filter(|job| {
            self.measures.is_empty() || self.measures.iter().any(|name| name == job.0)
        });
        let cases: Vec<_> = jobs
            .flat_map(|job| job.3.iter().map(move |&rows| (job, rows)))
            .filter(|case| case.1 <= self.max_rows)
            .collect();
        for ((name, job, width, _, tolerance), rows) in
            progress("peers", cases.len()).wrap_iter(cases.into_iter())
        {
            let measure = name.parse::<Measure>()?.pair();
            let mut results = Vec::new();
            for kind in KINDS {
                let data = columns(kind, rows, width, seed);
                std::fs::write(
                    &path,
                    data.iter()
                        .flatten()
                        .flat_map(|value| value.to_ne_bytes())
                        .collect::<Vec<u8>>(),
                )?;
                let ours = || {
                    Ok(measure.score(
                        &Sample::from_columns(&data[..width])?,
                        &Sample::from_columns(&data[width..])?,
                    )?)
                };
                let value = ours()?;
                let time = seconds(ours)?;
                let mut fastest = (f64::INFINITY, "none".to_owned());
                for (program, server) in &mut servers {
                    let answer = server
                        .as_mut()
                        .and_then(|server| server.ask(&format!("{job} {rows} {}", path.display())));
                    for line in answer.unwrap_or_else(|| vec![format!("{program} missing")]) {
                        let [peer, peer_time, peer_value] =
                            line.split_whitespace().collect::<Vec<_>>()[..]
                        else {
                            missing.insert(line.replace(" missing", ""));
                            continue;
                        };
                        let (peer_time, peer_value): (f64, f64) =
                            (peer_time.parse()?, peer_value.parse()?);
                        cells.push(
                            &[name, job, &rows.to_string(), kind, peer],
                            [time, peer_time, value, peer_value],
                        );
                        disagreements.extend(((value - peer_value).abs() > tolerance).then(|| {
                            format!(
                                "{name}, {rows} {kind} rows: {value} against {peer}'s {peer_value}"
                            )
                        }));
                        fastest = if peer_time < fastest.0 {
                            (peer_time, peer.to_owned())
                        } else {
                            fastest
                        };
                    }
                }
                results.push((time, fastest));
            }
            let label = if width > 1 { format!("{name}, {width} a side") } else { name.to_owned() };
            let ratios = results.iter().map(|(time, fastest)| {
                if fastest.0.is_finite() {
                    format!("{:.1}×", fastest.0 / time)
                } else {
                    String::new()
                }
            });
            table.push(
                &[
                    label,
                    rows.to_string(),
                    format!("{:.2}", 1000.0 * results[0].0),
                    results[0].1.1.clone(),
                ],
                ratios,
            );
        }
        std::fs::remove_file(path).ok();
        output.csv("peers", &cells)?;
        let about = "How many times as fast as the fastest peer, on one thread. The time and the \
                     peer are those for continuous data.";
        let mut blocks = vec!["# Peers".to_owned(), about.to_owned(), table.markdown()];
        blocks.extend(
            (!missing.is_empty())
                .then(|| format!("Missing, and skipped: {}.", Vec::from_iter(missing).join(", "))),
        );
        output.markdown("peers", &blocks)?;
        ensure!(disagreements.is_empty(), "some values disagree:\n{}", disagreements.join("\n"));
        Ok(())
    }
}
