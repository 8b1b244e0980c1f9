//! `cargo xtask runtime`

use anyhow::Result;
use depmeter::Error;
use depmeter_patterns::INDEPENDENT;

use crate::chart::{self, Curve, Panel};
use crate::output::{Output, Table, progress};
use crate::trial::{score, seconds};

/// The RDC poster's seconds, from 1,000 rows up by factors of ten.
const POSTER: [(&str, &[f64]); 8] = [
    ("pearson", &[0.0001, 0.0002, 0.0071, 0.0914]),
    ("rdc", &[0.0047, 0.0557, 0.3991, 4.6253]),
    ("ace", &[0.0080, 0.0782, 0.5101, 5.3830]),
    ("kcca", &[0.402, 3.247, 43.801]),
    ("dcor", &[0.3417, 59.587]),
    ("hsic", &[0.3103, 27.630]),
    ("chsic", &[0.3501, 29.522]),
    ("mic", &[1.0983]),
];

const JOINT: [&str; 8] = ["mwp", "tc", "ii", "hics", "ms", "uds", "mac", "cmi"];

#[derive(clap::Args)]
pub(crate) struct Runtime {
    /// A measure drops out once its next run is expected to pass this
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0)]
    limit: f64,
}

#[derive(Clone, Copy)]
struct Size {
    rows: usize,
    columns: usize,
}

/// Some measures on ever larger tables.
struct Experiment {
    title: &'static str,
    /// What grows: `rows` or `columns`.
    axis: &'static str,
    measures: [&'static str; 8],
    sizes: Vec<Size>,
}

impl Experiment {
    fn all() -> [Self; 3] {
        let longer = |title, measures, columns, rows: [usize; 4]| {
            let sizes = rows.map(|rows| Size { rows, columns }).into();
            Self { title, axis: "rows", measures, sizes }
        };
        let wider = [2, 3, 5, 7, 10, 15, 20].map(|columns| Size { rows: 1000, columns });
        [
            longer(
                "Two columns",
                POSTER.map(|(name, _)| name),
                2,
                [1000, 10_000, 100_000, 1_000_000],
            ),
            longer("Three columns", JOINT, 3, [10, 100, 1000, 10_000]),
            Self { title: "1,000 rows", axis: "columns", measures: JOINT, sizes: wider.into() },
        ]
    }

    fn along(&self, size: &Size) -> usize {
        if self.axis == "rows" { size.rows } else { size.columns }
    }
}

impl Runtime {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let bar = progress("runtime", 24);
        let mut all = Table::new(&["measure", "rows", "columns"], ["seconds"]);
        let mut panels = Vec::new();
        let mut blocks = vec![
            "# Running time".to_owned(),
            "Milliseconds on one thread, from independent uniform data to the score. The RDC \
             poster's, from R in 2013, are in brackets."
                .to_owned(),
        ];
        for experiment in Experiment::all() {
            let Experiment { title, axis, measures, sizes } = &experiment;
            let mut table = Table::new(&[axis], sizes.iter().map(|size| experiment.along(size)));
            let mut curves = Vec::new();
            for &name in measures {
                let times = self.time(name, sizes, seed)?;
                table.push(&[name], (0..sizes.len()).map(|index| cell(name, &times, index)));
                let mut curve = Curve::new();
                for (size, time) in sizes.iter().zip(times) {
                    all.push(&[name, &size.rows.to_string(), &size.columns.to_string()], [time]);
                    curve.push((experiment.along(size) as f64, time));
                }
                curves.push((name.to_owned(), curve));
                bar.inc(1);
            }
            blocks.extend([format!("## {title}"), table.markdown()]);
            panels.push(Panel::new(*title, (axis, true), ("seconds", true), curves));
        }
        drop(bar);
        output.csv("runtime", &all)?;
        output.figure("rdc-runtime", &chart::grid(&panels[..1], 1))?;
        output.figure("mcde-runtime", &chart::grid(&panels[1..], 2))?;
        output.markdown("runtime", &blocks)
    }

    fn time(&self, name: &str, sizes: &[Size], seed: u64) -> Result<Vec<f64>> {
        let mut times: Vec<f64> = Vec::new();
        for &Size { rows, columns } in sizes {
            let expected = match times[..] {
                [.., before, last] => last * (last / before).max(1.0),
                _ => times.first().copied().unwrap_or(0.0),
            };
            if expected > self.limit {
                break;
            }
            let table = INDEPENDENT.sample(rows, columns, 0.0, seed)?;
            match seconds(|| score(name, &table, seed)) {
                Err(error) if matches!(error.downcast_ref(), Some(Error::TooLarge { .. })) => break,
                time => times.push(time?),
            }
        }
        Ok(times)
    }
}

/// Our time at one size, with the poster's if it has one.
fn cell(measure: &str, times: &[f64], index: usize) -> String {
    let ours = times.get(index).map_or("–".to_owned(), |&time| milliseconds(time));
    let poster = POSTER.iter().find(|(name, _)| *name == measure);
    match poster.and_then(|(_, times)| times.get(index)) {
        Some(&time) => format!("{ours} ({})", milliseconds(time)),
        None => ours,
    }
}

fn milliseconds(seconds: f64) -> String {
    let digits = (1.0 - (1000.0 * seconds).log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{:.digits$}", 1000.0 * seconds)
}
