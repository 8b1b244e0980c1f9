//! Answers about a whole table, with any measure of dependence.
//!
//! | Question | Ask |
//! |---|---|
//! | Which pairs of columns depend on each other? | [`Pairs`] |
//! | Which of those links are direct? | [`Graph`] |
//! | Which columns together explain a target? | [`Select`] |
//! | Which columns can go? | [`Redundancy`] |
//! | Which columns give a target away? | [`Leak`] |
//! | How much does a column change, in its own units? | [`Effect`] |
//! | Which sets of columns depend on each other as no smaller set does? | [`Search`] |
//! | Does a link differ between segments of the rows? | [`Segments`] |
//! | Does a column's distribution? | [`test_shift`] |
//! | Which series leads which? | [`Lags`] |
//! | Are the rows a time series, or in groups? | [`FoundRows`] |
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

mod confirm;
mod effect;
mod graph;
mod hidden;
mod lags;
mod leaks;
mod pairs;
mod products;
mod progress;
mod redundancy;
mod rows;
mod search;
mod segments;
mod select;
mod shift;

pub use depmeter_measure::{Frame, Series};
pub use effect::{Contrast, Effect};
pub use graph::{Graph, Link, Links, Standing};
pub use hidden::{ConstantSum, Hidden, RepeatedPair};
pub use lags::{Grid, Lags, Lead};
pub use leaks::{Leak, LeakSign};
pub use pairs::{Baseline, Matrix, Pair, Pairs, Screen, Screened};
pub use redundancy::{Predicted, Redundancy};
pub use rows::{Declared, FileOrder, FoundRows, Groups, TickLength};
pub use search::{Found, LinkChange, Place, Search, Subspace, Way};
pub use segments::{Difference, Segments};
pub use select::{Select, Step};
pub use shift::test_shift;
