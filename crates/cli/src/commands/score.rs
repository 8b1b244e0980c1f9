//! `depmeter score`

use anyhow::{Context, Result};
use depmeter::{AdaptiveRdc, Frame, NamedMeasure, Series};
use depmeter_figure::Figure;

use crate::input::{Named, Source};
use crate::plot::{self, Destination};
use crate::{Common, output, progress};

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
    /// A measure, with any settings, as in rdc:k=30,s=0.5; may repeat [default: the usual ones]
    #[arg(short, long, value_name = "M")]
    measure: Vec<String>,
    /// Take every p-value from this many permutations; 0 gives scores alone
    #[arg(long, value_name = "N")]
    permutations: Option<usize>,
    /// Draw the data and the transforms that ardc fits to them, as .svg or .png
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
        let study = self
            .source
            .study(Named { columns, against: &self.y, given: &self.given, target: None }, common)?;
        if let Some(destination) = &self.plot {
            let sides = study.sides();
            let [x, y] = sides.context("--plot needs two sides; name them with -x and -y")?;
            destination.save(&transforms(&study.frame()?, &x, &y)?)?;
        }
        let findings = study
            .permutations(self.permutations)
            .progress(&progress::bar("score"))
            .score(&measures)?;
        Ok(output::show(&findings, common.format)?)
    }
}

fn transforms(frame: &Frame<'_>, x: &[usize], y: &[usize]) -> Result<Figure> {
    let [x_side, y_side] = frame.sides(x, y)?;
    let keep = frame.complete_rows(&[x, y].concat())?;
    let shown = [x[0], y[0]].map(|column| &frame.series()[column]);
    let [across, up] = shown.map(|series| {
        let mut is_kept = keep.iter().flatten();
        let mut values = series.to_floats();
        values.retain(|_| is_kept.next() != Some(&false));
        values
    });
    let fit = AdaptiveRdc.fit(&x_side, &y_side)?;
    Ok(plot::transforms(&fit, [&across, &up], shown.map(Series::name)))
}
