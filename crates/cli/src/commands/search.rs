//! `depmeter search`

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use depmeter::{Measure, Structure, analysis};

use super::{duration, remark_if_cut, testing, top};
use crate::input::Source;
use crate::output::{self, Cell};
use crate::{Common, progress, remark};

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
    #[arg(long, value_name = "K", default_value_t = 3)]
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
        let (frame, _) = self.source.read(common)?.with_target(&self.columns, None)?;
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
        let search = analysis::Search::default()
            .max_size(self.max_size)
            .budget(self.budget)
            .progress(&progress);
        let found = measure.search(search, &frame, testing(self.permutations, common, None))?;
        drop(bar);
        if found.was_stopped {
            remark(format_args!(
                "Stopped early; these are the best of {} sets.",
                found.subspaces.len()
            ));
        } else if let Some(size) = found.beam_from {
            remark(format_args!(
                "Sets of {size} or more columns were grown from the best smaller ones, not all \
                 tried."
            ));
        }
        let shown = &found.subspaces
            [..top(self.top, common).unwrap_or(usize::MAX).min(found.subspaces.len())];
        remark_if_cut(self.top, shown.len(), found.subspaces.len() as u64);
        let note = (*frame.structure() != Structure::Independent).then(|| frame.structure().note());
        let rows = shown.iter().map(|set| {
            let columns = set
                .columns
                .iter()
                .map(|&index| frame.series()[index].name())
                .collect::<Vec<_>>()
                .join("+");
            [Cell::Text(columns)]
                .into_iter()
                .chain(
                    [set.score, set.p_value, set.q_value].map(|number| Cell::Number(Some(number))),
                )
                .chain(note.map(Cell::text))
                .collect()
        });
        Ok(output::print(
            common.format,
            &["columns", "score", "p_value", "q_value", "note"][..4 + usize::from(note.is_some())],
            rows,
        )?)
    }
}
