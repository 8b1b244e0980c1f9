//! Measures built on the distances between all pairs of rows.

mod dcor;
mod hsic;
mod median;
mod pairwise;
mod points;
mod sorted;
mod sums;

pub use dcor::DistanceCorrelation;
pub use hsic::{CopulaHsic, Hsic};
