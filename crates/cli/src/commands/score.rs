//! `depmeter score`

use anyhow::Result;
use depmeter::NamedMeasure;
use depmeter_report::{self as plot, Destination};

use crate::common::Common;
use crate::input::{Named, Source};
use crate::{output, progress};

#[derive(clap::Args)]
pub(crate) struct Score {
    /// The columns of one side, comma separated
    #[arg(short, value_name = "COLS", requires = "y")]
    x: Vec<String>,
    /// The columns of the other side
    #[arg(short, value_name = "COLS", requires = "x")]
    y: Vec<String>,
    /// Score these columns jointly [default: all]
    #[arg(short, long, value_name = "COLS", num_args = 0..=1, conflicts_with_all = ["x", "y"])]
    columns: Vec<String>,
    /// Account for these columns, and score only what is left
    #[arg(long, value_name = "COLS")]
    given: Vec<String>,
    /// Score each segment of the rows, by the values of this column, and test whether they differ
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// A measure, with any settings, as in rdc:k=30,s=0.5; may repeat [default: the usual ones]
    #[arg(short, long, value_name = "M")]
    measure: Vec<String>,
    /// Take every p-value from this many permutations; 0 gives scores alone
    #[arg(long, value_name = "N")]
    permutations: Option<usize>,
    /// Draw the columns against each other, as .svg or .png
    #[arg(long, value_name = "FILE", conflicts_with = "given")]
    plot: Option<Destination>,
    #[command(flatten)]
    source: Source,
}

impl Score {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measures = self.measure.iter().map(|text| NamedMeasure::parse(text, common.seed));
        let measures = measures.collect::<Result<Vec<_>, _>>()?;
        let columns = if self.x.is_empty() { &self.columns } else { &self.x };
        let study = self.source.study(
            Named {
                columns,
                against: &self.y,
                given: &self.given,
                by: self.by.as_deref(),
                output: self.plot.as_ref().map(Destination::path),
                ..Named::default()
            },
            common,
        )?;
        if let Some(destination) = &self.plot {
            destination.save(&plot::sides(&study)?)?;
        }
        let findings = study
            .permutations(self.permutations)
            .progress(&progress::bar("score"))
            .score(&measures)?;
        Ok(output::show(&findings, common.format)?)
    }
}
