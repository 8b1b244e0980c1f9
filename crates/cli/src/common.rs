//! The options that every command takes.

use clap::Args;

use crate::output::Format;

#[derive(Args)]
#[command(next_help_heading = "Everywhere")]
pub(crate) struct Common {
    /// The seed of everything random
    #[arg(long, global = true, value_name = "N", default_value_t = depmeter::DEFAULT_SEED)]
    pub(crate) seed: u64,
    /// How many threads to use; results do not depend on it [default: all]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// How to print results; CSV and JSON carry full precision
    #[arg(long, global = true, default_value = "table")]
    pub(crate) format: Format,
    /// Another spelling of a missing value; may repeat
    #[arg(long, global = true, value_name = "TOKEN", allow_hyphen_values = true)]
    pub(crate) na: Vec<String>,
}
