//! `depmeter completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::Arguments;

#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> anyhow::Result<()> {
        // Writing straight to a closed pipe would panic.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "depmeter", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
