//! Monte Carlo Dependency Estimation (MCDE): how far any number of columns are from independent.
//!
//! If columns are independent, then restricting some of them changes nothing about another. MCDE
//! draws many such restrictions, runs a two-sample test on each, and averages 1 − p. This
//! *contrast* is about 0.5 for independent continuous columns and tends to 1 with dependence.
//!
//! ```
//! use depmeter_mcde::{Mwp, Sample};
//!
//! let angles = (0..1000).map(f64::from);
//! let (x, y): (Vec<f64>, Vec<f64>) = angles.map(f64::sin_cos).unzip();
//! let circle = Sample::from_columns([&x, &y])?;
//!
//! let contrast = Mwp::default().iterations(200).contrast(&circle)?;
//! assert!(contrast.score > 0.85);
//! assert!(contrast.bound(0.95)? < 0.1);
//!
//! // Or stop whenever the estimate is good enough.
//! for estimate in Mwp::default().anytime(&circle)? {
//!     if estimate.score - estimate.bound(0.99)? > 0.7 {
//!         break;
//!     }
//! }
//! # Ok::<(), depmeter_mcde::Error>(())
//! ```
//!
//! [`Mwp`] uses the Mann-Whitney test and [`Ksp`] the Kolmogorov-Smirnov test. Implement
//! [`TwoSampleTest`] to plug in another. A [`Sample`] is the index: rank its columns once, and
//! [`select`](Sample::select) any number of subspaces from it.

mod anytime;
mod axis;
mod contrast;
mod estimator;
mod scan;
mod slice;
mod subspace;
mod two_sample;

pub use anytime::{Anytime, Stop};
pub use contrast::Contrast;
pub use depmeter_measure::{
    AsSample, Column, Error, JointMeasure, Null, Permutations, Sample, Test,
};
pub use estimator::{Ksp, Mcde, Mwp};
pub use slice::{Gap, Group, Slice};
use subspace::Subspace;
pub use two_sample::{KolmogorovSmirnov, MannWhitney, TwoSampleTest};
