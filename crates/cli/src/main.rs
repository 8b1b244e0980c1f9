//! The depmeter command line: arguments in, results out.

mod commands;
mod input;
mod output;
mod progress;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, Parser};

use commands::Command;
use output::Format;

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

#[derive(Args)]
#[command(next_help_heading = "Everywhere")]
struct Common {
    /// The seed of everything random
    #[arg(long, global = true, value_name = "N", default_value_t = depmeter::DEFAULT_SEED)]
    seed: u64,
    /// How many threads to use; results do not depend on it [default: all]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// How to print results; CSV and JSON carry full precision
    #[arg(long, global = true, default_value = "table")]
    format: Format,
    /// Another spelling of a missing value; may repeat
    #[arg(long, global = true, value_name = "TOKEN", allow_hyphen_values = true)]
    na: Vec<String>,
}

fn main() -> ExitCode {
    // The table reader turns a panic of the Parquet decoder into an error, which says enough.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|location| location.file().contains("parquet-")) {
            report(panic);
        }
    }));
    match run(Arguments::parse()) {
        Err(error) if !is_closed_pipe(&error) => {
            remark(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(Arguments { command, common }: Arguments) -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.threads.map_or(0, usize::from))
        .build_global()?;
    command.run(&common)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Writes one line to stderr. If nobody is listening, the work goes on.
fn remark(text: impl std::fmt::Display) {
    writeln!(io::stderr(), "{}", output::printable(&text.to_string())).ok();
}
