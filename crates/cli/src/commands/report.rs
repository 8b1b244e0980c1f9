//! `depmeter report`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use depmeter::Spelling;

use crate::input::{Named, Source, shown};
use crate::{Common, progress, remark};

#[derive(clap::Args)]
pub(crate) struct Report {
    /// The page to write, such as report.html
    #[arg(short, long, value_name = "PAGE")]
    output: PathBuf,
    /// Also choose the columns that explain this one
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// Use only these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    #[command(flatten)]
    source: Source,
}

impl Report {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let (page, file) = (&self.output, &self.source.file);
        let folder = page.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(folder.is_none_or(Path::is_dir), "the folder of {} does not exist", page.display());
        let named = Named {
            columns: &self.columns,
            target: self.target.as_deref(),
            output: Some(page),
            ..Named::default()
        };
        let (table, scope) = self.source.scoped(named, common)?;
        let words =
            std::env::args_os().skip(1).map(|word| Spelling::quoted(&word.to_string_lossy()));
        let name = shown(file.file_name().map_or(file, Path::new));
        let html = depmeter_report::Report::new(format!("Dependence in {name}"))
            .command(format!("depmeter {}", Vec::from_iter(words).join(" ")))
            .seed(common.seed)
            .progress(&progress::bar("report"))
            .html(table, &scope)?;
        std::fs::write(page, html).with_context(|| format!("cannot write {}", page.display()))?;
        remark(format_args!("Wrote {}.", page.display()));
        Ok(())
    }
}
