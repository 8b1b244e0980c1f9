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
    measured: Option<(String, String)>,
}

fn tick(holds: bool) -> String {
    if holds { "yes" } else { "no" }.to_owned()
}

impl Cell {
    fn quoted(poster: impl ToString) -> Self {
        Self { poster: poster.to_string(), measured: None }
    }

    fn measured(poster: bool, holds: bool, evidence: impl ToString) -> Self {
        Self { poster: tick(poster), measured: Some((tick(holds), evidence.to_string())) }
    }

    fn text(&self) -> String {
        match &self.measured {
            None => format!("{} (quoted)", self.poster),
            Some((verdict, evidence)) => {
                let parts = [
                    verdict.clone(),
                    evidence.clone(),
                    if *verdict == self.poster {
                        String::new()
                    } else {
                        format!("poster: {}", self.poster)
                    },
                ];
                parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
            }
        }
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
            let mut table = Table::new(&["measure"], columns.iter().map(|column| column.0));
            for (name, row) in rows {
                table.push(&[name], row.iter().map(Cell::text));
                for (column, cell) in columns.iter().zip(row) {
                    let (verdict, evidence) =
                        cell.measured.unwrap_or(("quoted".to_owned(), String::new()));
                    cells.push(&[poster, name, column.0], [cell.poster, verdict, evidence]);
                }
            }
            let methods = columns
                .iter()
                .filter(|column| !column.1.is_empty())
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
