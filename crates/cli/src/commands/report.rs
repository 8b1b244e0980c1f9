//! `depmeter report`

use std::path::{Path, PathBuf};

use anyhow::Result;
use depmeter::Spelling;

use crate::common::Common;
use crate::input::{Named, Source, shown};
use crate::output::remark;
use crate::progress;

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
        let (page, file) = (&self.output, &self.source.file);
        let named = Named {
            columns: &self.columns,
            target: self.target.as_deref(),
            by: self.by.as_deref(),
            output: Some(page),
            ..Named::default()
        };
        let (table, scope) = self.source.scoped(named, common)?;
        let words = std::env::args_os().skip(1);
        let words = words
            .map(|word| Spelling::quoted(&without_folder(&word.to_string_lossy(), [file, page])));
        let name = shown(last_part(file));
        let html = depmeter_report::Report::new(format!("Dependence in {name}"))
            .command(format!("depmeter {}", Vec::from_iter(words).join(" ")))
            .seed(common.seed)
            .dots(self.dots)
            .max_lag(self.max_lag)
            .progress(&progress::bar("report"))
            .html(table, &scope)?;
        depmeter_report::write_whole(page, html.as_bytes())?;
        remark(format_args!("Wrote {}.", page.display()));
        Ok(())
    }
}

fn last_part(path: &Path) -> &Path {
    path.components().next_back().map_or(path, |part| Path::new(part.as_os_str()))
}

/// A word of the command that ends in one of these paths keeps only its last part. The page may be sent on, and
/// a folder can name a client or a person.
fn without_folder(word: &str, paths: [&Path; 2]) -> String {
    let with_folder = paths.into_iter().filter(|&path| last_part(path) != path);
    let shortened = with_folder.filter_map(|path| {
        let option = word.strip_suffix(&*path.to_string_lossy())?;
        Some(format!("{option}{}", last_part(path).display()))
    });
    shortened.min_by_key(String::len).unwrap_or_else(|| word.to_owned())
}
