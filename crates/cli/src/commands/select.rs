//! `depmeter select`

use anyhow::Result;
use depmeter::{Measure, SelectOptions};
use depmeter_report::{self as plot, Destination};

use crate::common::Common;
use crate::input::{Named, Source};
use crate::{output, progress};

#[derive(clap::Args)]
pub(crate) struct Select {
    /// The column to explain: numbers or categories
    #[arg(long, value_name = "COL")]
    target: String,
    /// The measure that picks among the columns which add something
    #[arg(short, long, value_name = "M", default_value = "ardc")]
    measure: String,
    /// Choose only among these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// Take these columns as chosen from the start
    #[arg(long, value_name = "COLS")]
    given: Vec<String>,
    /// The most columns to choose
    #[arg(long, value_name = "N", default_value_t = SelectOptions::default().max)]
    max: usize,
    /// The highest p-value of a pick; 1 never stops early
    #[arg(long, value_name = "P", default_value_t = SelectOptions::default().level)]
    level: f64,
    /// Draw how the score grows with each pick, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    #[command(flatten)]
    source: Source,
}

impl Select {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        let named = Named {
            columns: &self.columns,
            given: &self.given,
            target: Some(&self.target),
            output: self.plot.as_ref().map(Destination::path),
            ..Named::default()
        };
        let study = self.source.study(named, common)?;
        let options = SelectOptions { max: self.max, level: self.level };
        let findings =
            study.progress(&progress::bar("select")).select(&measure.pair(), &options)?;
        if let Some(destination) = &self.plot {
            destination.save(&plot::selection(&findings))?;
        }
        Ok(output::show(&findings, common.format)?)
    }
}
