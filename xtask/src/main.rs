//! The experiments, one module each.

#![expect(clippy::print_stderr, reason = "remarks go to the person who runs it")]

mod calibration;
mod cargo;
mod chart;
mod conditional;
mod gallery;
mod neon;
mod output;
mod peers;
mod power;
mod properties;
mod runtime;
mod selection;
mod tracking;
mod trial;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use output::Output;

/// Reruns the experiments of the RDC and MCDE posters. Each writes CSV, Markdown and figures.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The folder for the results
    #[arg(long, global = true, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    /// The same seed gives the same numbers
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Subcommand)]
enum Command {
    /// The power of every measure on both papers' patterns
    PowerStudy(power::PowerStudy),
    /// The RDC poster's timing table, and MCDE's scaling in rows and columns
    Runtime(runtime::Runtime),
    /// The RDC poster's 14 shapes by 7 measures
    Gallery(gallery::Gallery),
    /// The RDC poster's greedy feature selection
    FeatureSelection(selection::Selection),
    /// Both posters' tables of properties
    Properties(properties::Properties),
    /// How often each p-value calls independent columns dependent, and the long Monte Carlo tests
    Calibration(calibration::Calibration),
    /// The conditional test and the graph, beside the installed peers
    Conditional(conditional::Conditional),
    /// How closely a monitor follows a fading dependence, and how its alarms fare
    Tracking(tracking::Tracking),
    /// Each job beside the fastest installed peer
    Peers(peers::Peers),
    /// The kernels' tests and the reference values, on an emulated Arm processor
    Neon,
}

fn main() -> anyhow::Result<()> {
    let Arguments { command, out, seed } = Arguments::parse();
    let output = Output::new(out)?;
    match command {
        Command::PowerStudy(study) => study.run(&output, seed),
        Command::Runtime(runtime) => runtime.run(&output, seed),
        Command::Gallery(gallery) => gallery.run(&output, seed),
        Command::FeatureSelection(selection) => selection.run(&output, seed),
        Command::Properties(properties) => properties.run(&output, seed),
        Command::Calibration(calibration) => calibration.run(&output, seed),
        Command::Conditional(conditional) => conditional.run(&output, seed),
        Command::Tracking(tracking) => tracking.run(&output, seed),
        Command::Peers(peers) => peers.run(&output, seed),
        Command::Neon => return neon::run(),
    }?;
    eprintln!("The results are in {}.", output.path("").display());
    Ok(())
}
