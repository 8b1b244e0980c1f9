#![doc = include_str!("../README.md")]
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
    AsSample, Column, Common, Cycle, Detail, Error, Interval, JointMeasure, Measurement, Null,
    Number, Permutations, Report, Sample, Shape, Test,
};
pub use estimator::{Ksp, Mcde, Mwp};
pub use slice::{Gap, Group, Slice};
use subspace::Subspace;
pub use two_sample::{KolmogorovSmirnov, MannWhitney, TwoSampleTest};
