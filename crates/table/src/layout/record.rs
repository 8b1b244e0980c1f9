//! A row of the head, with texts of its own.

use crate::text::split::Row;

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) line: u64,
    pub(crate) cells: Vec<String>,
    /// Whether its first cell is quoted, so that a `#` there is text.
    is_quoted: bool,
}

impl Record {
    /// Nothing if the row is blank.
    pub(crate) fn new(row: &Row<'_, '_>) -> Option<Self> {
        let cells = row.cells.iter().map(|cell| cell.text().into_owned()).collect();
        let is_quoted = row.cells.first().is_some_and(|cell| cell.is_quoted);
        Some(Self { line: row.line, cells, is_quoted }).filter(|record| record.filled() > 0)
    }

    pub(crate) fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }

    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub(crate) fn is_marked(&self) -> bool {
        self.cell(0).starts_with('#') && !(self.is_quoted && self.filled() > 1)
    }
}
