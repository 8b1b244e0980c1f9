//! `depmeter search`

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use depmeter::{Measure, SearchOptions};

use super::{duration, remark_if_cut, top};
use crate::input::{Named, Source};
use crate::{Common, output, progress};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub(crate) struct Search {
    /// The measure that ranks the sets; mwp is the search for high contrast
    #[arg(short, long, value_name = "M", default_value = "ardc")]
    measure: String,
    /// Use only these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// The most columns in a set, from 2 to 6
    #[arg(long, value_name = "K", default_value_t = SearchOptions::default().max_size)]
    max_size: usize,
    /// Stop after this long, such as 30s, and show the best so far; so does Ctrl-C
    #[arg(long, value_name = "T", value_parser = duration)]
    budget: Option<Duration>,
    /// Show only the strongest
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// For ordered or grouped rows: the rearrangements behind each p-value [default: up to 999]
    #[arg(long, value_name = "N")]
    permutations: Option<usize>,
    #[command(flatten)]
    source: Source,
}

impl Search {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        let study =
            self.source.study(Named { columns: &self.columns, ..Named::default() }, common)?;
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
            max_size: self.max_size,
            budget: self.budget,
            top: top(self.top, common),
        };
        let findings = study
            .permutations(self.permutations)
            .progress(&progress)
            .search(&measure.joint(), &options)?;
        drop(bar);
        remark_if_cut(self.top, &findings);
        Ok(output::show(&findings, common.format)?)
    }
}
