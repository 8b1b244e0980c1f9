//! How much is read.

use crate::Error;

/// The most bytes in a row: 300 for each of the most columns.
pub(crate) const MAX_ROW: u64 = 60_000_000;

/// The most bytes in a file, once unpacked.
pub(crate) const MAX_BYTES: u64 = 4_000_000_000;

/// The most rows times columns read. They take about 3 GB.
const MAX_CELLS: u64 = 300_000_000;

/// A cell needs `BYTES_A_CELL` with its ranks. `FEW_CELLS` always fit.
const BYTES_A_CELL: usize = 24;
const FEW_CELLS: u64 = 1_000_000;

/// The most columns.
const MAX_COLUMNS: u64 = 200_000;

/// The rows from which the layout is told.
pub(crate) const HEAD_ROWS: usize = 1000;

pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), Error> {
    Error::check_limit("columns", MAX_COLUMNS, columns as u64)?;
    let cells = (rows as u64).saturating_mul(columns as u64);
    Error::check_limit("cells", MAX_CELLS, cells)?;
    // Later on, a failed allocation would end the program without a word. Memory that is never touched costs nothing.
    let bytes = if cells < FEW_CELLS { 0 } else { cells as usize * BYTES_A_CELL };
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes);
    std::hint::black_box(probe);
    reserved.map_err(|_| Error::OutOfMemory)
}
