#![doc = include_str!("../README.md")]
//!
//! Each side is a slice, an ndarray of one or two dimensions, or a [`Sample`]. Both estimators also
//! have a method `fit`, which gives the transforms f(x) and g(y) that show the dependence.

mod adaptive;
mod random;

use std::ops::Range;

pub use adaptive::{AdaptiveFit, AdaptiveRdc, JointAdaptiveRdc};
pub use depmeter_features::{Nonlinearity, Projection, RandomFeatures};
pub use depmeter_measure::{
    AsSample, Column, Common, Cycle, Detail, Error, Interval, JointMeasure, Measurement, Null,
    Number, PairMeasure, Permutations, Report, Sample, Scorer, Shape, Test,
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
