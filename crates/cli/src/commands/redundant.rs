//! `depmeter redundant`

use anyhow::Result;
use depmeter::analysis::Redundancy;
use depmeter_report::{self as plot, Destination};

use crate::common::Common;
use crate::input::{Named, Source};
use crate::{output, progress};

#[derive(clap::Args)]
pub(crate) struct Redundant {
    /// A column can go if a kept one predicts it with this score
    #[arg(long, value_name = "SCORE", default_value_t = Redundancy::USUAL_SCORE)]
    at: f64,
    /// Of columns that predict each other, keep the one that tells this column best
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// Use only these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// Draw the weakest of the predictions, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    #[command(flatten)]
    source: Source,
}

impl Redundant {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let named = Named {
            columns: &self.columns,
            target: self.target.as_deref(),
            output: self.plot.as_ref().map(Destination::path),
            ..Named::default()
        };
        let study = self.source.study(named, common)?;
        let findings = study.clone().progress(&progress::bar("redundant")).redundant(self.at)?;
        if let Some(destination) = &self.plot {
            destination.save(&plot::predictions(&study, &findings))?;
        }
        Ok(output::show(&findings, common.format)?)
    }
}
