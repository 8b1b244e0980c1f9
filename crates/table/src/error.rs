//! Why a table or a column cannot be read.

use std::fmt::Display;

/// Why a table, or one of its columns, cannot be read. Lines are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no row of data.
    #[error("there are no rows of data")]
    Empty,
    /// The bytes are not what they seem to be, or could not be fetched.
    #[error("cannot read the {kind}: {cause}")]
    Unreadable {
        /// What they seem to be.
        kind: &'static str,
        /// What went wrong.
        cause: String,
    },
    /// The table is past a stated limit.
    #[error("the table has more than {limit} {what}, which is the limit")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The most allowed.
        limit: u64,
    },
    /// A row has too few or too many cells.
    #[error("the table has {expected} columns, but line {line} has {found}")]
    Ragged {
        /// Where the row begins.
        line: u64,
        /// Its cells.
        found: usize,
        /// The columns.
        expected: usize,
    },
    /// A quotation mark opens a cell that never ends.
    #[error("a quotation mark on line {line} is never closed")]
    OpenQuote {
        /// Where the row begins.
        line: u64,
    },
    /// A column of numbers or of dates holds something else.
    #[error("column `{column}` holds {kind}, but line {line} has `{cell}`")]
    Stray {
        /// The column.
        column: String,
        /// What its other cells hold.
        kind: &'static str,
        /// The line of the first such cell.
        line: u64,
        /// Its text.
        cell: String,
    },
    /// Nothing in the file tells a decimal mark from a thousands separator.
    #[error("`{cell}` in column `{column}` on line {line} can be thousands or a decimal fraction")]
    AmbiguousNumber {
        /// The column.
        column: String,
        /// The line of the first such cell.
        line: u64,
        /// Its text.
        cell: String,
    },
    /// Nothing in the column tells the day from the month.
    #[error("`{cell}` in column `{column}` on line {line} can have the day or the month first")]
    AmbiguousDate {
        /// The column.
        column: String,
        /// The line of the first such cell.
        line: u64,
        /// Its text.
        cell: String,
    },
    /// A Parquet column holds lists, structures or raw bytes.
    #[error("column `{column}` holds neither numbers, times nor text")]
    Nested {
        /// The column.
        column: String,
    },
}

impl Error {
    pub(crate) fn unreadable<E: Display>(kind: &'static str) -> impl Fn(E) -> Self {
        move |cause| Self::Unreadable { kind, cause: cause.to_string() }
    }

    pub(crate) fn check_limit(what: &'static str, limit: u64, found: u64) -> Result<(), Self> {
        if found <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit }) }
    }
}

impl From<Error> for depmeter_sample::Error {
    fn from(error: Error) -> Self {
        Self::table(error)
    }
}
