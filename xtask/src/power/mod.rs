//! `cargo xtask power-study`

mod cache;
mod report;
mod study;

use std::num::NonZeroU32;

use anyhow::{Context, Result, ensure};
use depmeter::Measure;

use crate::output::Output;
use cache::Cache;
use study::{Paper, Study};

/// The samples in a cell of either paper.
const FULL_SAMPLES: usize = 500;

#[derive(clap::Args)]
pub(crate) struct PowerStudy {
    /// Whose patterns to use; `other` has shapes that neither paper has [default: rdc and mcde]
    #[arg(long, value_delimiter = ',')]
    paper: Vec<Paper>,
    /// The measures, comma separated; `mac@50` gives one its own samples a cell [default: all of
    /// each paper's]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    measures: Vec<String>,
    /// Samples a cell [default: fewer for slow measures, to end within five minutes]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    reps: Option<u32>,
    /// The papers' 500 samples a cell, for every measure
    #[arg(long, conflicts_with = "reps")]
    full: bool,
    /// The numbers of columns in the MCDE study; the paper also has 10 and 20
    #[arg(long, value_delimiter = ',', default_value = "2,3,5")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..))]
    dims: Vec<u8>,
}

impl PowerStudy {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let cache = Cache::open(&output.path("power-cells.tsv"))?;
        for paper in
            if self.paper.is_empty() { vec![Paper::Rdc, Paper::Mcde] } else { self.paper.clone() }
        {
            let dims = if paper == Paper::Mcde {
                self.dims.iter().map(|&dims| dims.into()).collect()
            } else {
                vec![2]
            };
            let mut studies =
                dims.into_iter().map(|dims| self.plan(paper, dims)).collect::<Result<Vec<_>>>()?;
            studies.retain(|study| !study.measures.is_empty());
            ensure!(
                !studies.is_empty(),
                "none of these measures takes that many columns; add 2 to --dims"
            );
            let results = studies
                .into_iter()
                .map(|study| study.run(&cache, seed))
                .collect::<Result<Vec<_>>>()?;
            report::write(output, paper, &results)?;
        }
        Ok(())
    }

    fn plan(&self, paper: Paper, dims: usize) -> Result<Study> {
        let names: Vec<String> = match paper {
            _ if !self.measures.is_empty() => self.measures.clone(),
            Paper::Rdc | Paper::Other => {
                ["ardc", "rdc", "pearson", "dcor", "hsic", "chsic", "ace", "mic", "mwp", "xi"]
                    .map(String::from)
                    .into()
            }
            Paper::Mcde if dims == 2 && !self.full => {
                ["ardc", "mwp", "rdc"].map(String::from).into()
            }
            Paper::Mcde => ["ardc", "mwp", "tc", "ii", "hics", "ms", "uds", "mac", "cmi", "rdc"]
                .map(String::from)
                .into(),
        };
        let mut measures = Vec::new();
        for text in names {
            let (name, own) = match text.split_once('@') {
                Some((name, samples)) => (
                    name.to_owned(),
                    Some(samples.parse::<NonZeroU32>().with_context(|| text.clone())?.get()),
                ),
                None => (text, None),
            };
            if name.parse::<Measure>()?.about().takes.a_set() || dims == 2 {
                let samples = own
                    .or(self.reps)
                    .map_or(if self.full { FULL_SAMPLES } else { quick_samples(&name) }, |reps| {
                        reps as usize
                    });
                measures.push((name, samples));
            }
        }
        Ok(Study { paper, dims, measures })
    }
}

/// Samples a cell that give each measure a like share of a short run.
fn quick_samples(name: &str) -> usize {
    match name {
        "ii" => 5,
        "mac" | "tc" | "uds" => 15,
        "mic" | "kcca" => 19,
        "ace" | "ardc" | "chsic" | "cmi" | "hics" | "hsic" | "ksp" => 59,
        _ => 99,
    }
}
