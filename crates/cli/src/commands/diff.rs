//! `depmeter diff`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use depmeter::{DiffOptions, Remark, Spelling, Verdict};
use depmeter_report::{self as plot, Destination, Report};

use crate::common::Common;
use crate::input::{Named, Source, shown};
use crate::output::{self, remark};
use crate::{page, progress};

/// An error ends with 1, and a wrong option with 2.
const FAILED: u8 = 3;

#[derive(clap::Args)]
#[command(mut_arg("file", |file| file.value_name("OLD").index(1)))]
pub(crate) struct Diff {
    /// End with the exit status 3 if a change is larger than this, such as 0.1
    #[arg(long, value_name = "SIZE")]
    fail_above: Option<f64>,
    /// Compare only these columns [default: all that are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// Also write a page with a picture of each change, such as changes.html
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
    /// Draw the size of each change, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    #[command(flatten)]
    source: Source,
    /// The table to compare with it, which is read with the same options
    #[arg(index = 2)]
    new: PathBuf,
}

impl Diff {
    pub(super) fn run(self, common: &Common) -> Result<u8> {
        let files = [&self.source.file, &self.new];
        ensure!(files != [Path::new("-"); 2], "only one of the two tables can be standard input");
        if let Some(page) = &self.output {
            files.iter().try_for_each(|file| plot::check_output(page, Some(file)))?;
        }
        // A column that is named may be in one table only, so both are read whole.
        let whole = Named { output: self.plot.as_ref().map(Destination::path), ..Named::default() };
        let [old, new] = files.map(|file| self.source.table(file, &whole, common));
        let (old, new) = (old?, new?);
        for (file, table) in files.into_iter().zip([&old, &new]) {
            remark(format_args!("{} from {}.", table.summary(), shown(file)));
        }
        let named = Named { columns: &self.columns, ..whole };
        let scope = self.source.scope(&depmeter::diff_names(&old, &new), &named)?;
        let bar = progress::bar("diff");
        let options =
            DiffOptions { fail_above: self.fail_above, seed: common.seed, progress: Some(&bar) };
        let diff = depmeter::Diff::new(&old, &new, &scope, &options)?;
        let html = self.output.is_some().then(|| self.page().of_diff(&diff, Spelling::Flags));
        let mut findings = diff.into_findings();
        drop(bar);
        if let Some((output, html)) = self.output.as_ref().zip(html) {
            page::write(output, &html)?;
        }
        if let Some(destination) = &self.plot {
            destination.save(&plot::changes(&findings))?;
        }

        let has_failed = findings.verdict().is_some_and(Verdict::has_failed);
        let closing = findings.remarks.pop_if(|last| matches!(last, Remark::Verdict(_)));
        let written = output::show(&findings, common.format);
        if let Some(verdict) = closing {
            remark(format_args!("{}.", verdict.describe(Spelling::Flags)));
        }
        // A reader that has closed the pipe must not hide a failure.
        if has_failed {
            return Ok(FAILED);
        }
        written?;
        Ok(0)
    }

    fn page(&self) -> Report<'static> {
        let [old, new] = [&self.source.file, &self.new].map(PathBuf::as_path);
        let mut paths = vec![old, new];
        paths.extend(self.output.as_deref());
        paths.extend(self.plot.as_ref().map(Destination::path));
        let title = format!("Changes from {} to {}", page::name(old), page::name(new));
        Report::new(title).command(page::command(&paths))
    }
}
