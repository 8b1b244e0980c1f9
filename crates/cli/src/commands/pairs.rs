//! `depmeter pairs`

use anyhow::{Result, ensure};
use depmeter::{Layout, Measure, PairsOptions};

use super::{remark_if_cut, top};
use crate::input::{Named, Source};
use crate::output;
use crate::plot::{self, Destination};
use crate::{Common, progress};

#[derive(clap::Args)]
pub(crate) struct Pairs {
    /// The measure, with any settings
    #[arg(short, long, value_name = "M", default_value = "ardc")]
    measure: String,
    /// Use only these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// Pair only this column with each other
    #[arg(long, value_name = "COL", conflicts_with_all = ["matrix", "plot"])]
    target: Option<String>,
    /// Account for these columns, and score only what is left
    #[arg(long, value_name = "COLS")]
    given: Vec<String>,
    /// Keep only the discoveries at this false discovery rate, such as 0.05
    #[arg(long, value_name = "Q")]
    fdr: Option<f64>,
    /// Keep only the strongest; memory then stays bounded
    #[arg(long, value_name = "N", conflicts_with = "matrix")]
    top: Option<usize>,
    /// Show the discoveries that Spearman's correlation understates, by the size of the gap
    #[arg(long, conflicts_with_all = ["matrix", "plot"])]
    missed: bool,
    /// Print the scores as a square
    #[arg(long)]
    matrix: bool,
    /// Draw a clustered heat map, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    /// Take every p-value from this many permutations; 0 gives scores alone
    #[arg(long, value_name = "N")]
    permutations: Option<usize>,
    #[command(flatten)]
    source: Source,
}

impl Pairs {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        let named = Named {
            columns: &self.columns,
            given: &self.given,
            target: self.target.as_deref(),
            ..Named::default()
        };
        let study = self.source.study(named, common)?.permutations(self.permutations);
        let places = study.places().to_vec();
        ensure!(
            self.plot.is_none() || places.len() <= plot::MAX_COLUMNS,
            "a heat map shows at most {} columns, not {}; choose some with -c",
            plot::MAX_COLUMNS,
            places.len()
        );
        let (layout, top) = match self.plot {
            _ if self.matrix => (Layout::Matrix, None),
            Some(_) => (Layout::ListAndMatrix, top(self.top, common)),
            None => (Layout::List, top(self.top, common)),
        };
        let options = PairsOptions { top, fdr: self.fdr, missed: self.missed, layout };
        let findings = study.progress(&progress::bar("pairs")).pairs(&measure.pair(), &options)?;
        if let (Some(destination), Some(matrix)) = (&self.plot, &findings.matrix) {
            let names: Vec<&str> = places.iter().map(|&place| &*findings.names[place]).collect();
            destination.save(&plot::heat_map(matrix, &names, &self.measure))?;
        }
        remark_if_cut(self.top, &findings);
        Ok(output::show(&findings, common.format)?)
    }
}
