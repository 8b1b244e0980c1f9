//! `depmeter columns`

use std::path::PathBuf;

use anyhow::Result;
use depmeter::Spelling;

use crate::input::Reading;
use crate::{Common, output, remark};

#[derive(clap::Args)]
pub(crate) struct Columns {
    /// A table: CSV, TSV, Parquet or Excel, compressed or not; `-` is standard input
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Columns {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let table = self.reading.table(&self.reading.reader(common)?, &self.file)?;
        remark(format_args!(
            "Read {} rows and {} columns ({}).",
            table.rows,
            table.columns.len(),
            table.form
        ));
        Ok(output::show(&depmeter::columns(&table, Spelling::Flags), common.format)?)
    }
}
