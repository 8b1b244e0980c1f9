//! How much is read.

use crate::Error;

/// The most bytes in a file, once unpacked.
pub(crate) const MAX_BYTES: u64 = 4_000_000_000;

/// The most rows times columns read. They take about 3 GB.
const MAX_CELLS: u64 = 300_000_000;

/// The most columns.
const MAX_COLUMNS: u64 = 200_000;

/// The rows from which the layout is told.
pub(crate) const HEAD_ROWS: usize = 1000;

pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), Error> {
    Error::check_limit("columns", MAX_COLUMNS, columns as u64)?;
    Error::check_limit("cells", MAX_CELLS, (rows as u64).saturating_mul(columns as u64))
}
