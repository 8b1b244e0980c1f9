//! Ranks a column once, and answers everything that rank methods ask of it.
//!
//! A [`Ranking`] holds the sorted order of the rows, each row's average rank and the groups of
//! tied values. It is built by a distribution sort, in less time than a comparison sort takes to
//! order the bare values.
//!
//! ```
//! use depmeter_copula::Ranking;
//!
//! let ranking = Ranking::new(&[3.5, -1.0, 3.5, 8.0])?;
//! assert_eq!(ranking.order(), [1, 0, 2, 3]);
//! assert_eq!(ranking.ranks(), [2.5, 1.0, 2.5, 4.0]);
//! assert_eq!(ranking.copula(), [0.625, 0.25, 0.625, 1.0]);
//! assert_eq!(ranking.ties(), [1..3]);
//! # Ok::<(), depmeter_copula::Error>(())
//! ```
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
pub use quantiles::Quantiles;
pub use ranking::{Ranking, middle, tie_term};
pub use rows::{gather, invert};
pub use sliding::Sliding;
pub use sorted::Sorted;
pub use ties::Ties;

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
