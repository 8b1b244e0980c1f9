//! The files that an experiment writes.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use depmeter_report::Figure;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) struct Output(PathBuf);

impl Output {
    pub(crate) fn new(folder: PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Self(folder))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn write(&self, name: &str, extension: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(&format!("{name}.{extension}"));
        fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))
    }

    pub(crate) fn csv(&self, name: &str, table: &Table) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        // A spreadsheet would run a column's name as a formula.
        let is_formula =
            |cell: &str| cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
        for row in &table.0 {
            writer.write_record(
                row.iter().map(
                    |cell| {
                        if is_formula(cell) { format!("'{cell}") } else { cell.clone() }
                    },
                ),
            )?;
        }
        self.write(name, "csv", writer.into_inner()?)
    }

    /// Writes the paragraphs and tables, and shows them too.
    pub(crate) fn markdown(&self, name: &str, blocks: &[String]) -> Result<()> {
        let text = blocks.join("\n\n") + "\n";
        // The file is the result, so a closed pipe must not stop the work.
        writeln!(io::stdout(), "{text}").ok();
        self.write(name, "md", text)
    }

    pub(crate) fn figure(&self, name: &str, figure: &Figure) -> Result<()> {
        self.write(name, "svg", figure.svg())?;
        self.write(name, "png", figure.png()?)
    }
}

/// A header and rows.
pub(crate) struct Table(Vec<Vec<String>>);

impl Table {
    pub(crate) fn new(keys: &[&str], columns: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut table = Self(Vec::new());
        table.push(keys, columns);
        table
    }

    pub(crate) fn push(
        &mut self,
        keys: &[impl ToString],
        cells: impl IntoIterator<Item = impl ToString>,
    ) {
        self.0.push(
            keys.iter()
                .map(ToString::to_string)
                .chain(cells.into_iter().map(|cell| cell.to_string()))
                .collect(),
        );
    }

    pub(crate) fn markdown(&self) -> String {
        let escaped = |cell: &String| {
            cell.chars()
                .flat_map(|c| "\\|<[*`".contains(c).then_some('\\').into_iter().chain([c]))
                .collect::<String>()
        };
        let mut lines: Vec<String> = self
            .0
            .iter()
            .map(|row| format!("| {} |", row.iter().map(escaped).collect::<Vec<_>>().join(" | ")))
            .collect();
        lines.insert(1, format!("|{}", "---|".repeat(self.0[0].len())));
        lines.join("\n")
    }
}

/// A number in full, or nothing.
pub(crate) fn optional(number: Option<f64>) -> String {
    number.map_or_else(String::new, |number| number.to_string())
}

pub(crate) fn progress(label: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_prefix(label.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
