//! `depmeter score`

use std::io::{self, Write};

use anyhow::Result;
use depmeter::{Findings, Measure, NamedMeasure};
use depmeter_report::{self as plot, Destination};

use crate::cell::Cell;
use crate::common::Common;
use crate::input::{Named, Source};
use crate::output::Format;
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
        if measures.is_empty() && common.format == Format::Table {
            return Ok(show_answer_first(&findings)?);
        }
        Ok(output::show(&findings, common.format)?)
    }
}

/// Prints the default measure, and then the others with what their numbers mean.
fn show_answer_first(findings: &Findings) -> io::Result<()> {
    output::show_remarks(findings);
    let (mut answer, mut others) = (Vec::new(), Vec::new());
    let mut header = output::header(findings);
    // All measures have the same rows, so the others need not repeat their number.
    let count = header.iter().position(|&name| name == "n").expect("a score has its rows");
    for row in 0..findings.rows() {
        let mut cells = output::cells(findings, row);
        match findings.text("measure", row).unwrap_or_default() {
            name if name == Measure::default().about().name => answer.push(cells),
            name => {
                cells[count] = Cell::text(meaning(name));
                others.push(cells);
            }
        }
    }
    output::print(Format::Table, &header, answer.into_iter())?;
    if others.is_empty() {
        return Ok(());
    }
    writeln!(io::stdout(), "\nOther measures, for comparison. Each has a scale of its own:")?;
    header[count] = "meaning";
    output::print(Format::Table, &header, others.into_iter())
}

fn meaning(measure: &str) -> &'static str {
    match measure {
        "rdc" => "the best correlation of curves; noise > 0",
        "mwp" | "ksp" => "how sure, not how strong; noise gives 0.5",
        "pearson" => "a straight line only; from -1 to 1",
        "spearman" => "rising or falling only; from -1 to 1",
        "kendall" => "as spearman, but nearer to 0",
        "dcor" => "any shape, but low for curves; 0 to 1",
        "hsic" => "any shape; at most 0.25",
        _ => "",
    }
}
