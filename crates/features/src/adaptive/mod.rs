//! The features of the adaptive RDC: orthonormal functions of the ranks, from coarse to fine.
//!
//! A column's [`Basis`] holds polynomials of its ranks, or contrasts of its categories.
//!
//! ```
//! use depmeter_features::Ranking;
//! use depmeter_features::adaptive::Basis;
//!
//! let x: Vec<f64> = (-100..=100).map(f64::from).collect();
//! let y: Vec<f64> = x.iter().map(|x| x * x).collect();
//! let features = |values: &[f64]| {
//!     Ranking::new(values).map(|ranking| Basis::new((&ranking).into(), false).of_rows(&ranking, 2))
//! };
//! let (x, y) = (features(&x)?, features(&y)?);
//! let correlation = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>() / 201.0;
//! // A parabola shows between the second feature of x and the first of y.
//! assert!(correlation(&x[0], &y[0]).abs() < 0.01 && correlation(&x[1], &y[0]) > 0.98);
//! # Ok::<(), depmeter_copula::Error>(())
//! ```

mod basis;
mod bins;
mod categories;
mod cells;
mod level;
mod orthonormal;
mod products;
mod rounded;
mod span;

pub use basis::Basis;
pub use bins::Ordered;

// For the other crates of depmeter.
#[doc(hidden)]
pub mod terms;
#[doc(hidden)]
pub use {
    basis::{Binned, LADDER, SortedBasis},
    bins::{Bins, Run},
    categories::{Categories, Contingency, Explained},
    cells::{Cells, PowerSums},
    level::Level,
    orthonormal::{of_nodes, of_shares, slopes},
    rounded::{MAX_FEATURES, Norm, Rounded, SHORT_ROWS},
    span::{NEW_SHARE, Span, Sums, combine},
};
