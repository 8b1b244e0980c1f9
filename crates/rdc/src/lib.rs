//! The Randomized Dependence Coefficient (RDC): how strongly two sets of columns depend on each
//! other, whatever the shape, from 0 to 1.
//!
//! ```
//! use depmeter_rdc::{PairMeasure, Rdc};
//!
//! // A parabola has no linear correlation.
//! let x: Vec<f64> = (-100..=100).map(f64::from).collect();
//! let y: Vec<f64> = x.iter().map(|x| x * x).collect();
//! assert!(Rdc::default().score(&x, &y)? > 0.99);
//! assert!(Rdc::default().test(&x, &y)?.p_value < 1e-100);
//! # Ok::<(), depmeter_rdc::Error>(())
//! ```
//!
//! Each side is a slice, an ndarray of one or two dimensions, or a [`Sample`]. [`Rdc::fit`] also
//! gives every canonical correlation, the kept ranks and the fitted transforms.

mod random;

pub use depmeter_features::{Nonlinearity, Projection, RandomFeatures};
pub use depmeter_measure::{
    AsSample, Column, Error, Null, PairMeasure, Permutations, Sample, Test,
};
pub use random::{Rdc, RdcFit};
