//! `depmeter columns`

use std::path::PathBuf;

use anyhow::Result;
use depmeter::Spelling;

use crate::common::Common;
use crate::input::Reading;
use crate::output;
use crate::output::remark;

#[derive(clap::Args)]
pub(crate) struct Columns {
    /// A table: CSV, TSV, Excel, Parquet, Feather or JSON lines, or a folder of parts; `-` is standard input
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Columns {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let table = self.reading.table(&self.reading.reader(common)?, &self.file)?;
        remark(format_args!("{}.", table.summary()));
        Ok(output::show(&depmeter::columns(&table, Spelling::Flags), common.format)?)
    }
}
