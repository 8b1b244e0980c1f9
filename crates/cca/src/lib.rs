#![doc = include_str!("../README.md")]
//!
//! [`Cca`] takes matrices. [`Factor`] takes rows a block at a time, for columns that are computed
//! on the fly. [`Basis`] and [`svd`] are the small dense steps under both.

mod basis;
mod cholesky;
mod factor;
mod fit;
mod largest;
pub mod svd;

pub use basis::Basis;
pub use factor::Factor;
pub use fit::{Canonical, Cca, Variates};

// For the other crates of depmeter.
#[doc(hidden)]
pub use {cholesky::Cholesky, factor::BLOCK_ROWS, largest::LargestSingularValue};

/// A column is kept if this share of its norm is new. It is the tolerance of R's `qr`.
pub const DEFAULT_TOLERANCE: f64 = 1e-7;

/// Why there are no canonical correlations.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The two sides differ in length.
    #[error("x has {x} rows but y has {y}")]
    UnequalLengths {
        /// The rows of x.
        x: usize,
        /// The rows of y.
        y: usize,
    },
    /// A side has no rows or no columns.
    #[error("the input is empty")]
    Empty,
    /// A value is NaN or infinite.
    #[error("{side} is not finite at row {row}, column {column}")]
    NotFinite {
        /// The name of the matrix.
        side: &'static str,
        /// The row, counted from 0.
        row: usize,
        /// The column, counted from 0.
        column: usize,
    },
    /// No column of a side varies.
    #[error("every column of {side} is constant")]
    Constant {
        /// `"x"` or `"y"`.
        side: &'static str,
    },
    /// The two sides must share a direction, so the first correlation would be 1 for any data.
    #[error(
        "too few rows: {rows} cannot hold {rank_x} + {rank_y} independent directions and a mean"
    )]
    TooFewRows {
        /// The number of rows.
        rows: usize,
        /// The rank of x.
        rank_x: usize,
        /// The rank of y.
        rank_y: usize,
    },
    /// The tolerance is outside its range.
    #[error("the tolerance must be between 0 and 1, not {0}")]
    Tolerance(f64),
}

/// Refuses ranks for which a canonical correlation says nothing about the data.
///
/// # Errors
///
/// If a rank is 0, or the two add up to `rows` or more.
///
/// ```
/// assert!(depmeter_cca::check_ranks(7, 3, 3).is_ok());
/// assert!(depmeter_cca::check_ranks(6, 3, 3).is_err());
/// ```
pub fn check_ranks(rows: usize, rank_x: usize, rank_y: usize) -> Result<(), Error> {
    match (rank_x, rank_y) {
        (0, _) => Err(Error::Constant { side: "x" }),
        (_, 0) => Err(Error::Constant { side: "y" }),
        _ if rank_x + rank_y >= rows => Err(Error::TooFewRows { rows, rank_x, rank_y }),
        _ => Ok(()),
    }
}

fn require_finite(side: &'static str, matrix: ndarray::ArrayView2<'_, f64>) -> Result<(), Error> {
    if matrix.fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    let (row, column) =
        matrix.indexed_iter().find(|(_, value)| !value.is_finite()).map_or((0, 0), |at| at.0);
    Err(Error::NotFinite { side, row, column })
}
