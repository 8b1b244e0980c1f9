//! The data that every measure and every question works on.
//!
//! | | One column | Several, of one length |
//! |---|---|---|
//! | As in a table, with gaps, labels and times | [`Series`] | [`Frame`] |
//! | As a measure takes it, complete | [`Column`] | [`Sample`] |
//!
//! A frame gives the sample of the rows that are complete in some of its columns. Each column is
//! ranked at most once, however many samples are taken.
//!
//! ```
//! use depmeter_sample::{Frame, Series};
//!
//! let frame = Frame::new([
//!     Series::floats("depth", &[1.5, f64::NAN, 4.0, 2.0])?,
//!     Series::integers("year", [Some(2007), Some(2008), None, Some(2009)])?,
//! ])?;
//! assert_eq!(frame.complete(&[0])?.column(0).ranking().ranks(), [1.0, 3.0, 2.0]);
//! assert_eq!(frame.complete(&[0, 1])?.rows(), 2);
//! # Ok::<(), depmeter_sample::Error>(())
//! ```

mod autocorrelation;
mod calendar;
mod canonical;
mod column;
mod error;
mod extremes;
mod frame;
mod input;
mod median;
mod recode;
mod robust;
mod rows;
mod sample;
pub mod sampler;
mod scaled;
mod series;
mod stamps;
mod weights;
mod wide;

pub use autocorrelation::Autocorrelation;
pub use calendar::{Calendar, Cycle, LocalTime, TimeKind, TimeScale, Zone};
pub use column::Column;
pub use error::Error;
pub use frame::Frame;
pub use input::{AsSample, Number};
pub use robust::{Common, RobustTest};
pub use rows::{Parts, Rows, Time};
pub use sample::Sample;
pub use scaled::Scaled;
pub use series::{Series, Values};
pub use weights::{Weighting, Weights};

// For the other crates of depmeter.
#[doc(hidden)]
pub use {frame::spread_over, median::median, stamps::Stamps};

/// From this many rows, a pass over a column is worth handing to another thread.
#[doc(hidden)]
pub const PARALLEL_ROWS: usize = 16_384;

/// A column with no more values than this has levels, and is not measured on a scale.
#[doc(hidden)]
pub const FEW_VALUES: usize = 12;

/// A category or a level needs this many rows to have a mean of its own.
#[doc(hidden)]
pub const ROWS_A_CATEGORY: usize = 4;
