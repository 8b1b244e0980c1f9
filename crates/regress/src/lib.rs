//! Least squares, and the nuisance model that accounts for given columns. It knows no measure.
//!
//! [`LeastSquares`] works on a Gram matrix, and never sees a row. A [`Regression`]
//! makes that matrix from [`vectors`], gives residuals, and chooses its terms [`stepwise`]. [`nuisance`]
//! supplies the terms of given columns, and fits a column's mean and spread on them.
//!
//! ```
//! use depmeter_regress::Regression;
//!
//! let mut regression = Regression::new(4);
//! regression.add(vec![vec![0.0, 1.0, 2.0, 3.0]]);
//! // The line through these points is 1.3 + 0.8·x.
//! let residuals = regression.residuals(vec![vec![1.0, 3.0, 2.0, 4.0]]);
//! assert!((residuals[0][1] - 0.9).abs() < 1e-6);
//! ```

pub mod lanes;
mod least_squares;
pub mod nuisance;
mod regression;
mod stepwise;
pub mod vectors;

pub use least_squares::LeastSquares;
pub use regression::Regression;
pub use stepwise::stepwise;
