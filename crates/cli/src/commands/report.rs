//! `depmeter report`

use std::path::PathBuf;

use anyhow::Result;

use crate::common::Common;
use crate::input::{Named, Source};
use crate::{page, progress};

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
    /// Also compare the links between the segments that this column names
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// For series, the longest lag to try, in steps of the clock [default: 20, or one cycle]
    #[arg(long, value_name = "K")]
    max_lag: Option<usize>,
    /// Draw single rows and name rare categories; share such a page only with those who may see the table
    #[arg(long)]
    dots: bool,
    #[command(flatten)]
    source: Source,
}

impl Report {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let (output, file) = (&self.output, &self.source.file);
        let named = Named {
            columns: &self.columns,
            target: self.target.as_deref(),
            by: self.by.as_deref(),
            output: Some(output),
            ..Named::default()
        };
        let (table, scope) = self.source.scoped(named, common)?;
        let html = depmeter_report::Report::new(format!("Dependence in {}", page::name(file)))
            .command(page::command(&[file, output]))
            .seed(common.seed)
            .dots(self.dots)
            .max_lag(self.max_lag)
            .progress(&progress::bar("report"))
            .html(table, &scope)?;
        page::write(output, &html)
    }
}
