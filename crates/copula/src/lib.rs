#![doc = include_str!("../README.md")]
//!
//! −0.0 ties with 0.0, infinities are ordinary values, and NaN is an error. Integers are ranked as
//! integers, so time stamps in nanoseconds keep their order.

mod bits;
mod counting;
mod majority;
mod ordinal;
mod quantiles;
mod quantiser;
mod ranking;
mod rows;
mod settle;
mod sliding;
mod sort;
mod sorted;
mod tally;
mod ties;

pub use ordinal::Ordinal;
pub use ranking::Ranking;
pub use sliding::Sliding;

// For the other crates of depmeter.
#[doc(hidden)]
pub use {
    quantiles::Quantiles,
    ranking::{middle, tie_term},
    rows::{gather, invert},
    sorted::Sorted,
    ties::Ties,
};

/// The most rows in a column: twice a rank must fit 31 bits.
pub const MAX_ROWS: usize = 1_000_000_000;

/// Why a column cannot be ranked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is NaN.
    #[error("the value at index {row} is NaN, which has no rank")]
    Missing {
        /// The first such row, counted from 0.
        row: usize,
    },
    /// The column is longer than [`MAX_ROWS`].
    #[error("{rows} rows are more than the {MAX_ROWS} that can be ranked")]
    TooManyRows {
        /// The length of the column.
        rows: usize,
    },
}
