//! `depmeter lags`

use anyhow::Result;
use depmeter::Measure;
use depmeter_report::{self as plot, Destination};

use crate::common::Common;
use crate::input::{Named, Source};
use crate::{output, progress};

#[derive(clap::Args)]
pub(crate) struct Lags {
    /// The series of one side, comma separated [default: all pairs]
    #[arg(short, value_name = "COLS", requires = "y")]
    x: Vec<String>,
    /// The series of the other side; either may turn out to lead
    #[arg(short, value_name = "COLS", requires = "x")]
    y: Vec<String>,
    /// Use only these columns [default: all but the clock]
    #[arg(short, long, value_name = "COLS", conflicts_with_all = ["x", "y"])]
    columns: Vec<String>,
    /// Account for these series, at every lag
    #[arg(long, value_name = "COLS")]
    given: Vec<String>,
    /// The longest lag to try, in steps of the clock [default: 20, or one cycle]
    #[arg(long, value_name = "K")]
    max_lag: Option<usize>,
    /// The measure of the score
    #[arg(short, long, value_name = "M", default_value = "ardc")]
    measure: String,
    /// Draw the score at each lag of the discoveries, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    #[command(flatten)]
    source: Source,
}

impl Lags {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        let columns = if self.x.is_empty() { &self.columns } else { &self.x };
        let study = self.source.study(
            Named {
                columns,
                against: &self.y,
                given: &self.given,
                output: self.plot.as_ref().map(Destination::path),
                is_series: true,
                ..Named::default()
            },
            common,
        )?;
        let findings =
            study.progress(&progress::bar("lags")).lags(&measure.pair(), self.max_lag)?;
        if let Some(destination) = &self.plot {
            destination.save(&plot::leads(&findings))?;
        }
        Ok(output::show(&findings, common.format)?)
    }
}
