//! The Randomized Dependence Coefficient (RDC): how strongly two sets of columns depend on each
//! other, whatever the shape, from 0 to 1.
//!
//! [`AdaptiveRdc`] is the one to use: it needs no tuning, takes categories, is near 0 on noise, and
//! always has a p-value in closed form. [`Rdc`] is the estimator of the paper.
//!
//! ```
//! use depmeter_rdc::{AdaptiveRdc, PairMeasure, Rdc};
//!
//! // A parabola has no linear correlation.
//! let x: Vec<f64> = (-100..=100).map(f64::from).collect();
//! let y: Vec<f64> = x.iter().map(|x| x * x).collect();
//! assert!(Rdc::default().score(&x, &y)? > 0.99);
//!
//! let test = AdaptiveRdc.test(&x, &y)?;
//! assert!(test.score > 0.99 && test.p_value < 1e-30);
//! # Ok::<(), depmeter_rdc::Error>(())
//! ```
//!
//! Each side is a slice, an ndarray of one or two dimensions, or a [`Sample`]. Both estimators also
//! have a method `fit`, which gives the transforms f(x) and g(y) that show the dependence.

mod adaptive;
mod random;

use std::ops::Range;

pub use adaptive::{AdaptiveFit, AdaptiveRdc, JointAdaptiveRdc};
pub use depmeter_features::{Nonlinearity, Projection, RandomFeatures};
pub use depmeter_measure::{
    AsSample, Column, Error, JointMeasure, Null, PairMeasure, Permutations, Sample, Test,
};
pub use random::{Rdc, RdcFit};

fn blocks(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

/// Turns both transforms over if the first falls with the column `x`.
fn orient(transforms: &mut [Vec<f64>; 2], x: &depmeter_copula::Ranking) {
    if transforms[0]
        .iter()
        .zip(x.doubled_ranks())
        .map(|(value, &rank)| value * f64::from(rank))
        .sum::<f64>()
        < 0.0
    {
        transforms.iter_mut().flatten().for_each(|value| *value = -*value);
    }
}
