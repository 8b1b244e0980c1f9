//! `depmeter search`

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use depmeter::{Measure, SearchOptions};
use depmeter_report::{self as plot, Destination};

use super::{duration, remark_if_cut, top};
use crate::common::Common;
use crate::input::{Named, Source};
use crate::{output, progress};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub(crate) struct Search {
    /// The measure that ranks the sets; mwp is the search for high contrast
    #[arg(short, long, value_name = "M", default_value = "ardc")]
    measure: String,
    /// Use only these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// Find the pairs of columns that interact in their effect on this one
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// The fewest columns in a set; 3 leaves out the pairs
    #[arg(long, value_name = "K", default_value_t = SearchOptions::default().min_size)]
    min_size: usize,
    /// The most columns in a set, from 2 to 6
    #[arg(long, value_name = "K", default_value_t = SearchOptions::default().max_size)]
    max_size: usize,
    /// Stop after this long, such as 30s, and show the best so far; so does Ctrl-C
    #[arg(long, value_name = "T", value_parser = duration)]
    budget: Option<Duration>,
    /// Show only the strongest
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Show only the discoveries at this false discovery rate, such as 0.05
    #[arg(long, value_name = "Q")]
    fdr: Option<f64>,
    /// Test ordered or grouped rows by this many rearrangements [default: a formula]
    #[arg(long, value_name = "N")]
    permutations: Option<usize>,
    /// Draw the scores of the discoveries, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    #[command(flatten)]
    source: Source,
}

impl Search {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        let study = self.source.study(
            Named {
                columns: &self.columns,
                target: self.target.as_deref(),
                output: self.plot.as_ref().map(Destination::path),
                ..Named::default()
            },
            common,
        )?;
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        })?;
        let bar = progress::bar("search");
        let progress = |done, total| match INTERRUPTED.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => bar(done, total),
        };
        let options = SearchOptions {
            min_size: self.min_size,
            max_size: self.max_size,
            fdr: self.fdr,
            budget: self.budget,
            top: top(self.top, common),
            ..SearchOptions::default()
        };
        let findings = study
            .permutations(self.permutations)
            .progress(&progress)
            .search(&measure.joint(), &options)?;
        drop(bar);
        remark_if_cut(self.top, &findings);
        if let Some(destination) = &self.plot {
            destination.save(&plot::sets(&findings))?;
        }
        Ok(output::show(&findings, common.format)?)
    }
}
