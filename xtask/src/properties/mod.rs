//! `cargo xtask properties`

mod mcde;
mod rdc;

use anyhow::Result;

use crate::output::{Output, Table};

#[derive(clap::Args)]
pub(crate) struct Properties {
    /// Samples behind each power and each mean
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    reps: u16,
    /// Quote the costs instead of timing them, so that the output depends on the seed alone
    #[arg(long)]
    no_timing: bool,
}

/// One cell of a poster's table.
struct Cell {
    poster: String,
    /// Our verdict and the figures behind it, where an experiment can decide.
    measured: Option<Measured>,
}

struct Measured {
    verdict: String,
    evidence: String,
}

fn tick(holds: bool) -> String {
    if holds { "yes" } else { "no" }.to_owned()
}

impl Cell {
    fn quoted(poster: impl ToString) -> Self {
        Self { poster: poster.to_string(), measured: None }
    }

    fn measured(poster: bool, holds: bool, evidence: impl ToString) -> Self {
        let measured = Measured { verdict: tick(holds), evidence: evidence.to_string() };
        Self { poster: tick(poster), measured: Some(measured) }
    }

    fn text(&self) -> String {
        let Some(Measured { verdict, evidence }) = &self.measured else {
            return format!("{} (quoted)", self.poster);
        };
        let mut text = verdict.clone();
        if !evidence.is_empty() {
            text += &format!("; {evidence}");
        }
        if *verdict != self.poster {
            text += &format!("; poster: {}", self.poster);
        }
        text
    }
}

/// A poster's table: its columns, each with how it is decided, and a row for each measure.
struct Ticks {
    columns: &'static [(&'static str, &'static str)],
    rows: Vec<(&'static str, Vec<Cell>)>,
}

impl Properties {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let mut cells =
            Table::new(&["poster", "measure", "property"], ["claimed", "measured", "evidence"]);
        let mut blocks = vec!["# Properties".to_owned()];
        for (poster, Ticks { columns, rows }) in
            [("RDC", rdc::ticks(&self, seed)?), ("MCDE", mcde::ticks(&self, output, seed)?)]
        {
            let mut table = Table::new(&["measure"], columns.iter().map(|(property, _)| property));
            for (name, row) in rows {
                table.push(&[name], row.iter().map(Cell::text));
                for ((property, _), cell) in columns.iter().zip(row) {
                    let quoted = Measured { verdict: "quoted".to_owned(), evidence: String::new() };
                    let Measured { verdict, evidence } = cell.measured.unwrap_or(quoted);
                    cells.push(&[poster, name, property], [cell.poster, verdict, evidence]);
                }
            }
            let methods = columns
                .iter()
                .filter(|(_, method)| !method.is_empty())
                .map(|(name, method)| format!("- **{name}**: {method}"));
            blocks.extend([
                format!("## The {poster} poster"),
                table.markdown(),
                methods.collect::<Vec<_>>().join("\n"),
            ]);
        }
        output.csv("properties", &cells)?;
        output.markdown("properties", &blocks)
    }
}
