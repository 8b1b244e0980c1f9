//! `cargo xtask feature-selection`

mod data;
mod process;

use std::path::PathBuf;

use anyhow::{Context, Result};
use depmeter::{AsSample, Error, Measure, PairMeasure};
use depmeter_measure::Random;
use depmeter_table::Reader;
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::chart::{self, Panel};
use crate::output::{Output, Table, progress};
use crate::trial::{mean, seed_of};
use data::Dataset;

/// The paper's limit for the Gaussian process and for the quadratic measures.
const KERNEL_ROWS: usize = 1000;

/// Each measure's name, its settings in the paper, and the most rows that it sees.
const MEASURES: [(&str, &str, usize); 4] = [
    ("rdc", "rdc:k=10,s=0.2", usize::MAX),
    ("dcor", "dcor", KERNEL_ROWS),
    ("hsic", "hsic", KERNEL_ROWS),
    ("chsic", "chsic", KERNEL_ROWS),
];

#[derive(clap::Args)]
pub(crate) struct Selection {
    /// A folder of CSV files [default: generated data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Names of targets; each file uses the first that it has [default: target, y, or the paper's]
    #[arg(long, value_delimiter = ',', value_name = "COLS", requires = "data")]
    target: Vec<String>,
    /// Another spelling of a missing value; may repeat
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    na: Vec<String>,
    /// Random splits into halves
    #[arg(long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    reps: u16,
    /// The most columns to choose
    #[arg(long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    max: u8,
    /// The rows of the generated data
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(50..), conflicts_with = "data")]
    rows: u32,
}

/// A column that was chosen, and the held-out error of all up to it.
struct Step {
    column: usize,
    error: f64,
}

type Path = Vec<Step>;

impl Selection {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let reader = self.na.iter().fold(Reader::default(), |reader, token| reader.missing(token));
        let datasets = match &self.data {
            Some(folder) => data::read_folder(folder, &self.target, &reader)?,
            None => data::generated(self.rows as usize, seed),
        };
        let mut cells = Table::new(&["data", "measure", "split", "step", "column"], ["error"]);
        let mut table = Table::new(&["data"], MEASURES.map(|(name, ..)| name));
        let mut panels = Vec::new();
        let bar = progress("selection", datasets.len() * MEASURES.len() * usize::from(self.reps));
        for dataset in &datasets {
            let (mut curves, mut means) = (Vec::new(), Vec::new());
            for (name, settings, rows) in MEASURES {
                let splits = (0..self.reps.into())
                    .into_par_iter()
                    .map(|split| self.path(dataset, settings, rows, seed_of(seed, "split", split)));
                let paths: Vec<Path> = splits
                    .inspect(|_| bar.inc(1))
                    .collect::<Result<_>>()
                    .with_context(|| dataset.name.clone())?;
                for (split, path) in (1..).zip(&paths) {
                    for (step, Step { column, error }) in (1..).zip(path) {
                        let [split, step] = [split, step].map(|number: usize| number.to_string());
                        let keys = [&dataset.name, name, &split, &step, &dataset.columns[*column]];
                        cells.push(&keys, [format!("{error:.5}")]);
                    }
                }
                let steps = paths.iter().map(Vec::len).min().unwrap_or(0);
                let errors = (0..steps).map(|step| mean(paths.iter().map(|path| path[step].error)));
                means.push(format!("{:.3}", mean(errors.clone())));
                curves.push((name.to_owned(), (1..).map(f64::from).zip(errors).collect()));
            }
            table.push(&[&dataset.name], means);
            panels.push(Panel::new(
                &dataset.name,
                ("columns chosen", false),
                ("normalised error", false),
                curves,
            ));
        }
        drop(bar);
        output.csv("feature-selection", &cells)?;
        output.figure("feature-selection", &chart::grid(&panels, 3))?;
        let about = format!(
            "Held-out squared error as a share of the variance: the mean over the steps and {} \
             splits.",
            self.reps
        );
        output.markdown(
            "feature-selection",
            &["# Greedy feature selection".to_owned(), about, table.markdown()],
        )
    }

    fn path(&self, dataset: &Dataset, settings: &str, rows: usize, seed: u64) -> Result<Path> {
        let mut order: Vec<usize> = (0..dataset.values.nrows()).collect();
        Random::new(seed, "halves", 0).shuffle(&mut order);
        let shuffled: Array2<f64> = dataset.values.select(Axis(0), &order);
        let (train, test) = shuffled.view().split_at(Axis(0), order.len() / 2);
        let first = |rows: usize| train.slice(s![..rows.min(train.nrows()), ..]);
        let chosen = greedy(&Measure::parse(settings, seed)?, first(rows), self.max.into())?;
        let (fit, target) = (first(KERNEL_ROWS), train.ncols() - 1);
        let error = |columns: &[usize]| {
            process::normalised_error(
                fit.select(Axis(1), columns).view(),
                fit.column(target),
                test.select(Axis(1), columns).view(),
                test.column(target),
            )
        };
        let step = |at: usize| Step { column: chosen[at], error: error(&chosen[..=at]) };
        Ok((0..chosen.len()).map(step).collect())
    }
}

/// The poster's rule: add the column with which the chosen set depends most on the target.
fn greedy(
    measure: &Measure,
    table: ArrayView2<'_, f64>,
    steps: usize,
) -> Result<Vec<usize>, Error> {
    let (sample, measure) = (table.as_sample("column")?, measure.pair());
    let target = sample.select(&[sample.width() - 1])?;
    let mut rest: Vec<usize> =
        (0..sample.width() - 1).filter(|&column| !sample.column(column).is_constant()).collect();
    let mut chosen = Vec::new();
    while chosen.len() < steps && !rest.is_empty() {
        let scores = rest.iter().map(|&column| {
            measure.score(&sample.select(&[&chosen[..], &[column]].concat())?, &target)
        });
        let scores: Vec<f64> = scores.collect::<Result<_, _>>()?;
        let better =
            |best: usize, next: usize| if scores[next] > scores[best] { next } else { best };
        chosen.push(rest.remove((0..scores.len()).fold(0, better)));
    }
    Ok(chosen)
}
