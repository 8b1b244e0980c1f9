//! `depmeter graph`

use std::io::Write;

use anyhow::Result;
use depmeter::{GraphOptions, Measure};
use depmeter_report::{self as plot, Destination};

use crate::common::Common;
use crate::input::{Named, Source};
use crate::output::Format;
use crate::{output, progress};

#[derive(clap::Args)]
pub(crate) struct Graph {
    /// The measure: ardc, pearson or spearman
    #[arg(short, long, value_name = "M", default_value = "ardc")]
    measure: String,
    /// Use only these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// The false discovery rate at which a pair enters, and the level at which it stays
    #[arg(long, value_name = "P", default_value_t = GraphOptions::default().level)]
    level: f64,
    /// Also list the other dependent pairs, each with the columns that explain it
    #[arg(long)]
    all: bool,
    /// For series, the longest lag to try, in steps of the clock; 0 takes the rows as they are [default: 20, or one cycle]
    #[arg(long, value_name = "K")]
    max_lag: Option<usize>,
    /// Draw the links, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    #[command(flatten)]
    source: Source,
}

impl Graph {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        let study = self.source.study(
            Named {
                columns: &self.columns,
                output: self.plot.as_ref().map(Destination::path),
                ..Named::default()
            },
            common,
        )?;
        let options = GraphOptions {
            level: self.level,
            all: self.all,
            max_lag: self.max_lag,
            max_explained: None,
        };
        let findings = study.progress(&progress::bar("graph")).graph(&measure.pair(), &options)?;
        if let Some(destination) = &self.plot {
            destination.save(&plot::links(&findings))?;
        }
        if common.format == Format::Dot {
            output::show_remarks(&findings);
            return Ok(std::io::stdout().write_all(findings.to_dot().as_bytes())?);
        }
        Ok(output::show(&findings, common.format)?)
    }
}
