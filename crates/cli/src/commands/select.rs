//! `depmeter select`

use anyhow::{Context, Result};
use depmeter::{Measure, analysis};

use super::testing;
use crate::input::Source;
use crate::output::{self, Cell};
use crate::{Common, progress, remark};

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
    /// The most columns to choose
    #[arg(long, value_name = "N", default_value_t = 20)]
    max: usize,
    /// The highest p-value of a pick; 1 never stops early
    #[arg(long, value_name = "P", default_value_t = 0.05)]
    level: f64,
    #[command(flatten)]
    source: Source,
}

impl Select {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        let (frame, target) =
            self.source.read(common)?.with_target(&self.columns, Some(&self.target))?;
        let bar = progress::bar("select");
        let select = analysis::Select::new(target.context("there is no target")?)
            .max(self.max)
            .level(self.level)
            .progress(&bar);
        let steps = measure.select(select, &frame, testing(None, common, None))?;
        drop(bar);
        if steps.len() < self.max.min(frame.series().len() - 1) {
            remark(format_args!(
                "No {}column adds anything at level {}.",
                if steps.is_empty() { "" } else { "further " },
                self.level
            ));
        }
        let name = |index: usize| frame.series()[index].name();
        let rows = steps.iter().zip(1..).map(|(step, number)| {
            let substitutes =
                step.substitutes.iter().map(|&index| name(index)).collect::<Vec<_>>().join(", ");
            let [score, p_value, gain] =
                [step.score, step.p_value, step.gain].map(|number| Cell::Number(Some(number)));
            vec![
                Cell::Count(number),
                Cell::text(name(step.column)),
                score,
                p_value,
                gain,
                Cell::Count(step.n),
                Cell::Text(substitutes),
                Cell::text(frame.structure().note()),
            ]
        });
        Ok(output::print(
            common.format,
            &["step", "column", "score", "p_value", "gain", "n", "substitutes", "note"],
            rows,
        )?)
    }
}
