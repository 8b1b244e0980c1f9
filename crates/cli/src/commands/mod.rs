//! One module a command.

mod columns;
mod completions;
mod diff;
mod graph;
mod help;
mod lags;
mod measures;
mod pairs;
mod redundant;
mod report;
mod score;
mod search;
mod select;
mod watch;

use std::time::Duration;

use depmeter::Findings;

use crate::common::Common;
use crate::output::Format;
use crate::output::remark;

/// More rows than this are of no use on a screen.
const SCREENFUL: usize = 50;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Write one page about a table, to read in a browser
    #[command(after_help = help::REPORT)]
    Report(report::Report),
    /// Score every pair of columns, strongest first
    #[command(after_help = help::PAIRS)]
    Pairs(pairs::Pairs),
    /// Score columns against each other, or a set of columns jointly
    #[command(after_help = help::SCORE)]
    Score(score::Score),
    /// List the links that no other columns explain away
    #[command(after_help = help::GRAPH)]
    Graph(graph::Graph),
    /// Find which series leads which, and by how many rows
    #[command(after_help = help::LAGS)]
    Lags(lags::Lags),
    /// Choose the columns that together explain a target
    #[command(after_help = help::SELECT)]
    Select(select::Select),
    /// List the columns that can go, since a kept one predicts them
    #[command(after_help = help::REDUNDANT)]
    Redundant(redundant::Redundant),
    /// List what has changed between two tables, the largest change first
    #[command(after_help = help::DIFF)]
    Diff(diff::Diff),
    /// Find interactions: sets of columns that matter only together
    #[command(after_help = help::SEARCH)]
    Search(search::Search),
    /// Raise an alarm when links in a stream break; a shift of level is none
    #[command(after_help = help::WATCH)]
    Watch(watch::Watch),
    /// Show how each column of a table is read
    #[command(after_help = help::COLUMNS)]
    Columns(columns::Columns),
    /// List the measures, with their ranges, settings and costs
    #[command(after_help = help::MEASURES)]
    Measures,
    /// Print a script that makes a shell complete commands and options
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Completions),
}

impl Command {
    /// Gives the exit status.
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<u8> {
        let has_links = matches!(self, Self::Graph(_));
        anyhow::ensure!(has_links || common.format != Format::Dot, "--format dot is for `graph`");
        let done = match self {
            Self::Diff(diff) => return diff.run(common),
            Self::Redundant(redundant) => redundant.run(common),
            Self::Report(report) => report.run(common),
            Self::Lags(lags) => lags.run(common),
            Self::Graph(graph) => graph.run(common),
            Self::Pairs(pairs) => pairs.run(common),
            Self::Score(score) => score.run(common),
            Self::Select(select) => select.run(common),
            Self::Search(search) => search.run(common),
            Self::Watch(watch) => watch.run(common),
            Self::Columns(columns) => columns.run(common),
            Self::Measures => measures::run(common),
            Self::Completions(completions) => completions.run(),
        };
        done.map(|()| 0)
    }
}

/// The rows to show: those asked for, or on a screen a screenful.
fn top(asked: Option<usize>, common: &Common) -> Option<usize> {
    asked.or((common.format == Format::Table).then_some(SCREENFUL))
}

fn remark_if_cut(asked: Option<usize>, findings: &Findings) {
    let shown = findings.rows();
    if asked.is_none() && (shown as u64) < findings.total && shown == SCREENFUL {
        remark(format_args!("Showing the first {shown}; for more, pass --top N or --format csv."));
    }
}

/// Such as `30s`, `1.5m` or `200ms`. A bare number is seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let unit = if text.ends_with(char::is_alphabetic) { "" } else { "s" };
    let duration = format!("{text}{unit}").parse::<jiff::SignedDuration>().ok();
    duration
        .and_then(|duration| duration.try_into().ok())
        .ok_or("write a time such as 200ms, 30s or 5m")
}
