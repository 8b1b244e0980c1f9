//! Running the project's tests from an experiment.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// `cargo test` in this workspace, to which arguments can be added.
pub(crate) fn test() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg("test").current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    command
}

/// Runs a command, which shows its own output, and fails if that does.
pub(crate) fn pass(command: &mut Command) -> Result<()> {
    let status = command.status().context("cannot start cargo")?;
    ensure!(status.success(), "the tests did not pass");
    Ok(())
}
