//! The depmeter command line: arguments in, results out.

mod cell;
mod commands;
mod common;
mod input;
mod output;
mod page;
mod progress;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use common::Common;
use output::remark;

/// It takes memory from the system in huge pages. Faults on small ones were a third of a short command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Learn whether, and how strongly, columns of data depend on each other.
#[derive(Parser)]
#[command(
    name = "depmeter",
    version,
    after_help = "Start with: depmeter report table.csv -o report.html"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

fn main() -> ExitCode {
    // The table reader turns a panic of the Parquet or Arrow decoder into an error, which says enough.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let file = panic.location().map_or("", |location| location.file());
        if !["parquet-", "arrow-"].iter().any(|decoder| file.contains(decoder)) {
            report(panic);
        }
    }));
    match run(Arguments::parse()) {
        Err(error) if !is_closed_pipe(&error) => {
            remark(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        Err(_) => ExitCode::SUCCESS,
        Ok(status) => status,
    }
}

fn run(Arguments { command, common }: Arguments) -> anyhow::Result<ExitCode> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.threads.map_or(0, usize::from))
        .build_global()?;
    command.run(&common)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
