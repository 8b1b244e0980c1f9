//! One module a command.

mod measures;
mod score;

use crate::Common;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Score columns against each other, or a set of columns jointly
    Score(score::Score),
    /// List the measures, with their ranges, settings and costs
    Measures,
}

impl Command {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Score(score) => score.run(common),
            Self::Measures => measures::run(common),
        }
    }
}
