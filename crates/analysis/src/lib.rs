//! Answers about a whole table, with any measure of dependence.
//!
//! | Question | Ask |
//! |---|---|
//! | Which pairs of columns depend on each other? | [`Pairs`] |
//! | Which columns together explain a target? | [`Select`] |
//! | Which sets of columns depend on each other as no smaller set does? | [`Search`] |
//! | Has the dependence in a stream changed? | [`Watch`] |
//!
//! A [`Frame`] holds columns with missing values. Every question uses the rows that are complete
//! for its own columns, and no column is sorted twice. This crate knows no measure: take one from
//! `depmeter-rdc`, `depmeter-mcde` or `depmeter-compare`, or write your own.
//!
//! ```
//! use depmeter_analysis::{Frame, Pairs, Series};
//! use depmeter_rdc::AdaptiveRdc;
//!
//! let column = |name, shape: fn(f64) -> f64| {
//!     Series::floats(name, (-50..50).map(f64::from).map(shape).collect::<Vec<_>>())
//! };
//! let frame = Frame::new([
//!     column("x", |x| x)?,
//!     column("noise", |x| (x * x * x).sin())?,
//!     column("root", f64::sqrt)?,
//! ])?;
//! let strongest = &Pairs::default().run(&AdaptiveRdc, &frame)?.pairs[0];
//! assert_eq!((strongest.x, strongest.y, strongest.n), (0, 2, 50));
//! # Ok::<(), depmeter_measure::Error>(())
//! ```

mod alarm;
mod frame;
mod matrix;
mod monitor;
mod pairs;
mod screen;
mod search;
mod select;

pub use alarm::Event;
pub use frame::{Frame, Series, Unusable};
pub use matrix::Matrix;
pub use monitor::{Estimate, Monitor, Watch};
pub use pairs::{Baseline, Pairs};
pub use screen::{Pair, Screen, Screened};
pub use search::{Found, Search, Subspace};
pub use select::{Select, Step};

use depmeter_measure::{Error, Progress};

/// Tells the callback, if there is one, how far the work is.
fn report(progress: Option<Progress<'_>>, done: usize, total: usize) -> Result<(), Error> {
    if progress.is_some_and(|progress| progress(done, total).is_break()) {
        Err(Error::Cancelled)
    } else {
        Ok(())
    }
}

/// Splits an error that concerns only some columns from one that must end the work.
fn undefined<T>(result: Result<T, Error>) -> Result<Result<T, Error>, Error> {
    match result {
        Err(
            error @ (Error::Cancelled
            | Error::Setting { .. }
            | Error::TooLarge { .. }
            | Error::ColumnCount { .. }),
        ) => Err(error),
        other => Ok(other),
    }
}
