//! The one error type of every measure.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// Why there is no score.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no rows, or no columns.
    #[error("the input is empty")]
    Empty,
    /// Columns differ in length.
    #[error("column `{column}` has {found} rows, but the columns before it have {expected}")]
    UnequalLengths {
        /// The first column that differs.
        column: String,
        /// The length of the columns before it.
        expected: usize,
        /// Its own length.
        found: usize,
    },
    /// A value is NaN.
    #[error("column `{column}` is NaN at index {row}; drop incomplete rows first")]
    Missing {
        /// The column.
        column: String,
        /// The first such row, counted from 0.
        row: usize,
    },
    /// A value is infinite, and the measure does arithmetic on values rather than ranks.
    #[error("column `{column}` holds an infinite value, which only rank-based measures take")]
    Infinite {
        /// The column.
        column: String,
        /// The first such row, counted from 0.
        row: usize,
    },
    /// A column has a single value.
    #[error("column `{column}` is constant")]
    Constant {
        /// The column.
        column: String,
    },
    /// Nothing is left of a column once the given ones are accounted for.
    #[error("the given columns determine `{column}`")]
    Determined {
        /// The column.
        column: String,
    },
    /// The measure cannot account for other columns.
    #[error("this measure takes no given columns; ardc, pearson and spearman do")]
    NoGiven,
    /// The rows have counts or weights, and this cannot use them.
    #[error(
        "{0} takes no counts or weights; ardc, pearson and spearman do, for one column against one other"
    )]
    NoWeights(&'static str),
    /// A column holds more than two categories, and the measure needs an order.
    #[error("column `{column}` holds {categories} categories, and this measure needs numbers")]
    Unordered {
        /// The column.
        column: String,
        /// The number of its categories.
        categories: usize,
    },
    /// With so few rows the score would say nothing about the data.
    #[error("too few rows: this measure needs at least {needed} here, and there are {found}")]
    TooFewRows {
        /// The fewest that would do.
        needed: usize,
        /// The number of rows.
        found: usize,
    },
    /// The measure does not take this number of columns.
    #[error("this measure takes {expected}, not {found}")]
    ColumnCount {
        /// What it takes, in words.
        expected: &'static str,
        /// The number given.
        found: usize,
    },
    /// A column index is out of range.
    #[error("there is no column {index} in a sample of {columns}")]
    NoSuchColumn {
        /// The index, counted from 0.
        index: usize,
        /// The number of columns.
        columns: usize,
    },
    /// A setting is outside its range.
    #[error("{name} must be {expected}, not {value}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its range, in words.
        expected: String,
        /// The value given.
        value: String,
    },
    /// Text that should name a measure or a setting does not.
    #[error("cannot use `{text}`: {reason}")]
    Unreadable {
        /// The text.
        text: String,
        /// What is wrong with it, and what would do.
        reason: String,
    },
    /// The input is past a stated limit.
    #[error("{found} {what} are more than the limit of {limit}; {mend}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The most allowed.
        limit: u64,
        /// The count.
        found: u64,
        /// What to do about it.
        mend: &'static str,
    },
    /// The measure's definition gives no number for these data.
    #[error("{reason}")]
    Undefined {
        /// The cause.
        reason: String,
    },
    /// A table cannot be read, or lacks what was asked of it.
    #[error("{reason}")]
    Table {
        /// The cause, and what to do about it.
        reason: String,
    },
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Checks a setting.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] unless `is_valid`.
    pub fn check_setting(
        is_valid: bool,
        name: &'static str,
        expected: impl Display,
        value: impl Display,
    ) -> Result<(), Self> {
        if is_valid {
            Ok(())
        } else {
            Err(Self::Setting { name, expected: expected.to_string(), value: value.to_string() })
        }
    }

    /// Checks a setting that is a whole number.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] unless it is in `range`.
    pub fn check_range(
        name: &'static str,
        range: RangeInclusive<usize>,
        value: usize,
    ) -> Result<(), Self> {
        let (low, high) = (range.start(), range.end());
        Self::check_setting(
            range.contains(&value),
            name,
            format_args!("from {low} to {high}"),
            value,
        )
    }

    /// Checks a setting that is a rate, a level or a share.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] unless it is above 0 and at most 1.
    pub fn check_rate(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check_setting(value > 0.0 && value <= 1.0, name, "above 0 and at most 1", value)
    }

    /// Checks a size against its limit.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if `found` is above `limit`.
    pub fn check_limit(
        what: &'static str,
        limit: u64,
        found: u64,
        mend: &'static str,
    ) -> Result<(), Self> {
        if found <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit, found, mend }) }
    }

    /// Checks a size against what one measure can do in reasonable time.
    ///
    /// # Errors
    ///
    /// As [`check_limit`](Self::check_limit).
    pub fn check_cost(what: &'static str, limit: u64, found: usize) -> Result<(), Self> {
        Self::check_limit(what, limit, found as u64, "use fewer, or a cheaper measure")
    }

    /// Splits an error that concerns only some columns, which is the inner one, from one that must
    /// end the work.
    ///
    /// # Errors
    ///
    /// A cancellation, a bad setting, a limit, or a number of columns that is not taken.
    pub fn split<T>(result: Result<T, Self>) -> Result<Result<T, Self>, Self> {
        match result {
            Err(
                error @ (Self::Cancelled
                | Self::Setting { .. }
                | Self::TooLarge { .. }
                | Self::NoGiven
                | Self::NoWeights(_)
                | Self::ColumnCount { .. }),
            ) => Err(error),
            other => Ok(other),
        }
    }

    /// The refusal of a set of `found` columns by a measure of two sides.
    pub fn not_a_pair(found: usize) -> Self {
        Self::ColumnCount { expected: "two sides, or a set of two columns", found }
    }

    /// An [`Error::Table`] with the given cause.
    pub fn table(reason: impl Display) -> Self {
        Self::Table { reason: reason.to_string() }
    }

    /// An [`Error::Undefined`] with the given cause.
    pub fn undefined(reason: impl Display) -> Self {
        Self::Undefined { reason: reason.to_string() }
    }
}

impl From<depmeter_cca::Error> for Error {
    fn from(error: depmeter_cca::Error) -> Self {
        match error {
            depmeter_cca::Error::TooFewRows { rows, rank_x, rank_y } => {
                Self::TooFewRows { needed: rank_x + rank_y + 1, found: rows }
            }
            other => Self::undefined(other),
        }
    }
}
