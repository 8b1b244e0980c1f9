//! `depmeter pairs`

use anyhow::Result;
use depmeter::{Layout, Measure, PairsOptions};
use depmeter_report::{self as plot, Destination};

use super::{remark_if_cut, top};
use crate::common::Common;
use crate::input::{Named, Source};
use crate::output;
use crate::progress;

#[derive(clap::Args)]
pub(crate) struct Pairs {
    /// The measure, with any settings
    #[arg(short, long, value_name = "M", default_value = "ardc")]
    measure: String,
    /// Use only these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// Pair only this column with each other
    #[arg(long, value_name = "COL", conflicts_with = "matrix")]
    target: Option<String>,
    /// Account for these columns, and score only what is left
    #[arg(long, value_name = "COLS")]
    given: Vec<String>,
    /// Score each segment of the rows, by the values of this column, and test whether they differ
    #[arg(long, value_name = "COL", conflicts_with_all = ["matrix", "missed"])]
    by: Option<String>,
    /// Keep only the discoveries at this false discovery rate, such as 0.05
    #[arg(long, value_name = "Q")]
    fdr: Option<f64>,
    /// Keep only the strongest; memory then stays bounded
    #[arg(long, value_name = "N", conflicts_with = "matrix")]
    top: Option<usize>,
    /// Show the discoveries that Spearman's correlation understates, by the size of the gap
    #[arg(long, conflicts_with = "matrix")]
    missed: bool,
    /// Print the scores as a square
    #[arg(long)]
    matrix: bool,
    /// Draw a heat map, or with --target or --missed the first pairs, as .svg or .png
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
            by: self.by.as_deref(),
            target: self.target.as_deref(),
            output: self.plot.as_ref().map(Destination::path),
            ..Named::default()
        };
        let study = self.source.study(named, common)?.permutations(self.permutations);
        let (layout, top) = match self.matrix {
            true => (Layout::Matrix, None),
            false => (Layout::List, top(self.top, common)),
        };
        let mut options = PairsOptions { top, fdr: self.fdr, missed: self.missed, layout };
        if self.plot.is_some() {
            options = plot::for_drawing(&study, options)?;
        }
        let findings =
            study.clone().progress(&progress::bar("pairs")).pairs(&measure.pair(), &options)?;
        if let Some(destination) = &self.plot {
            destination.save(&plot::of_pairs(&study, &findings, &self.measure))?;
        }
        remark_if_cut(self.top, &findings);
        Ok(output::show(&findings, common.format)?)
    }
}
