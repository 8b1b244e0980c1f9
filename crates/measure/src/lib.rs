//! What all measures of dependence share: the two traits, seeds and the permutation test.
//!
//! The default feature `tester` adds the test for rows that are related by time, groups or place, and the `Tester`,
//! which answers a `Query` about a table.
//!
//! A [`PairMeasure`] scores X against Y. A [`JointMeasure`] scores a set of columns together. They
//! are apart because a joint score of X and a target also rewards dependence within X.
//!
//! To add a measure, implement one of the two. Input checks, caching and p-values come with it.
//!
//! ```
//! use depmeter_measure::{Error, PairMeasure, Sample, Side};
//!
//! /// Blomqvist's beta: do x and y fall on the same side of their medians?
//! struct Blomqvist;
//!
//! impl PairMeasure for Blomqvist {
//!     type Summary = ();
//!
//!     fn is_signed(&self) -> bool {
//!         true
//!     }
//!
//!     fn summarise(&self, side: &Sample<'_>) -> Result<(), Error> {
//!         side.require_one_column()?.require_ranks(4)
//!     }
//!
//!     fn compare(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<f64, Error> {
//!         let (x, y) = (x.ranking().copula(), y.ranking().copula());
//!         let agreeing = x.iter().zip(&y).filter(|&(&u, &v)| (u > 0.5) == (v > 0.5)).count();
//!         Ok(2.0 * agreeing as f64 / x.len() as f64 - 1.0)
//!     }
//! }
//!
//! let x: Vec<f64> = (0..40).map(f64::from).collect();
//! let y: Vec<f64> = x.iter().map(|x| -x * x).collect();
//! let test = Blomqvist.test(&x, &y)?;
//! assert_eq!((test.score, test.p_value), (-1.0, 0.001));
//! # Ok::<(), Error>(())
//! ```

mod abilities;
mod arranger;
mod conditional;
mod detail;
mod interaction;
mod joint;
mod measurement;
mod pair;
mod permutation;
mod random;
mod shortcuts;
mod significance;
#[cfg(feature = "tester")]
mod tester;
mod ties;

pub use abilities::Abilities;
pub use conditional::{Conditional, ConditionalTest};
pub use depmeter_sample::{
    AsSample, Autocorrelation, Column, Common, Cycle, Error, Frame, Number, Parts, Rows, Sample,
    Scaled, Series, Time, Weighting, Weights,
};
pub use detail::{Detail, Interval, Shape};
pub use interaction::{Gain, InteractionTest};
pub use joint::{JointMeasure, Jointly};
pub use measurement::{Measurement, Null, Report, Test};
pub use pair::{PairMeasure, Scorer, Side, with_sides};
pub use permutation::{Permutations, Progress, SimulatedNull};
pub use random::{DEFAULT_SEED, Draws, Random};
pub use shortcuts::{Interest, Shortcuts, Tile, TilePair};
pub use significance::Significance;
#[cfg(feature = "tester")]
pub use tester::{Covered, FrameTile, Query, Tester};

// For the other crates of depmeter.
#[cfg(feature = "tester")]
#[doc(hidden)]
pub use tester::{climbs, innovations, work};
#[doc(hidden)]
pub use {
    depmeter_sample::PARALLEL_ROWS, detail::SIGNIFICANT, detail::Z_95, measurement::Sign,
    ties::TieShuffler,
};
