//! The depmeter command line: arguments in, results out.

mod cell;
mod commands;
mod common;
mod input;
mod output;
mod page;
mod progress;
mod terminal;

use std::ffi::OsString;
use std::io;

use clap::Parser;

use commands::Command;
use common::Common;
use output::remark;

/// Learn whether, and how strongly, columns of data depend on each other.
#[derive(Parser)]
#[command(
    name = "depmeter",
    bin_name = "depmeter",
    version,
    after_help = "Start with: depmeter report table.csv -o report.html"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

/// Runs the command with these arguments, of which the first is its name, and gives its exit status. It sets up the
/// threads, the signals and the panic hook of the whole process, so call it once.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    // The table reader turns a panic of the Parquet or Arrow decoder into an error, which says enough.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let file = panic.location().map_or("", |location| location.file());
        if !["parquet-", "arrow-"].iter().any(|decoder| file.contains(decoder)) {
            report(panic);
        }
    }));
    match answer(Arguments::parse_from(arguments)) {
        Err(error) if !is_closed_pipe(&error) => {
            remark(format_args!("error: {error:#}"));
            1
        }
        Err(_) => 0,
        Ok(status) => status,
    }
}

fn answer(Arguments { command, common }: Arguments) -> anyhow::Result<u8> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.threads.map_or(0, usize::from))
        .build_global()?;
    command.run(&common)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
