//! Why a table or a column cannot be read.

use std::fmt::Display;

/// The kind of a column of those, in [`Error::Stray`].
pub(crate) const DATES: &str = "dates or times";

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
    /// The memory of this machine cannot hold the table.
    #[error("the table does not fit into the memory that is free")]
    OutOfMemory,
    /// A row has too many cells, or too few where spaces separate them.
    #[error("the table has {expected} columns, but line {line} has {found}")]
    Ragged {
        /// Where the row begins.
        line: u64,
        /// Its cells.
        found: usize,
        /// The columns.
        expected: usize,
    },
    /// The file has a format that is not read.
    #[error("this is a file of the format {format}, which is not read; {mend}")]
    Foreign {
        /// The format.
        format: &'static str,
        /// What to do.
        mend: &'static str,
    },
    /// The bytes are no text, and no format that is known.
    #[error("this is a binary file, of a format that is not read")]
    Binary,
    /// Some bytes are no text.
    #[error("the input is not text in {encoding}")]
    NotText {
        /// The encoding that was found or named.
        encoding: &'static str,
    },
    /// A workbook has no such sheet, or an archive holds several files.
    #[error("it is not clear which table is meant, of {choices}")]
    WhichTable {
        /// The sheets or files.
        choices: String,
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
    #[error(
        "`{cell}` in column `{column}` on line {line} can have its day, month and year in another order"
    )]
    AmbiguousDate {
        /// The column.
        column: String,
        /// The line of the first such cell.
        line: u64,
        /// Its text.
        cell: String,
    },
    /// The numbers of a column are not all in one unit.
    #[error("column `{column}` holds numbers in different units, such as `{}` and `{}`", cells[0], cells[1])]
    MixedUnits {
        /// The column.
        column: String,
        /// Two cells that differ.
        cells: [String; 2],
    },
    /// Text looks like dates or numbers, and has no form that is known.
    #[error(
        "column `{column}` seems to hold dates or numbers in a form that is not read, such as `{cell}`"
    )]
    UnknownForm {
        /// The column.
        column: String,
        /// One of its cells.
        cell: String,
    },
    /// The column was not [asked for](crate::Reader::only).
    #[error("column `{column}` was not read")]
    Unread {
        /// The column.
        column: String,
    },
    /// The files of a folder give a column types that do not go together.
    #[error(
        "column `{column}` holds numbers, times or text in one file, and another of these in the next"
    )]
    MixedTypes {
        /// The column.
        column: String,
    },
    /// The [order](crate::Reader::order) of a column's categories leaves one out.
    #[error("column `{column}` holds `{label}`, which is not in the order given for it")]
    NotInOrder {
        /// The column.
        column: String,
        /// The category.
        label: String,
    },
    /// A typed column holds lists, structures or raw bytes.
    #[error("column `{column}` holds neither numbers, times nor text")]
    Nested {
        /// The column.
        column: String,
    },
}

impl Error {
    /// Whether the column that could not be read seems to hold dates.
    pub fn may_hide_dates(&self) -> bool {
        matches!(
            self,
            Self::AmbiguousDate { .. } | Self::UnknownForm { .. } | Self::Stray { kind: DATES, .. }
        )
    }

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
