//! The features of the adaptive RDC: orthonormal functions of the ranks, from coarse to fine.
//!
//! A column is cut into [`Bins`], and its [`Basis`] holds the features of each bin. A group of
//! columns multiplies those into [`terms`], which a [`Span`] makes orthonormal. The first few
//! features of either are a [`Level`]. Two single columns meet in their [`Cells`], or through the
//! kernels of [`Categories`].
//!
//! ```
//! use depmeter_copula::Ranking;
//! use depmeter_features::adaptive::{Basis, Cells};
//!
//! let x: Vec<f64> = (-100..=100).map(f64::from).collect();
//! let y: Vec<f64> = x.iter().map(|x| x * x).collect();
//! let (x, y) = (Ranking::new(&x)?, Ranking::new(&y)?);
//! let (x_basis, y_basis) = (Basis::new((&x).into(), false), Basis::new((&y).into(), false));
//! let cells = Cells::new(x_basis.over((&x).into()), y_basis.over((&y).into()), 201);
//! let products = cells.correlations();
//! // A parabola shows between the second feature of x and the first of y.
//! assert!(products[[0, 0]].abs() < 0.01 && products[[1, 0]] > 0.98);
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
pub mod terms;

pub use basis::{Basis, Binned, LADDER, SortedBasis};
pub use bins::{Bins, Ordered, Run};
pub use categories::{Categories, Contingency, Explained};
pub use cells::{Cells, PowerSums};
pub use level::Level;
pub use orthonormal::{of_shares, slopes};
pub use rounded::{MAX_FEATURES, Norm, Rounded, SHORT_ROWS};
pub use span::{NEW_SHARE, Span, Sums, combine};
