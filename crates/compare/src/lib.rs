//! The classical measures of dependence, made fast and safe on awkward data.
//!
//! Each scores X against Y through [`PairMeasure`]. None stores an n × n matrix, none is upset by
//! a large offset or a tiny scale, and each returns an [`Error`] where it is not defined.
//!
//! ```
//! use depmeter_compare::{DistanceCorrelation, Kendall, PairMeasure, Pearson};
//!
//! let x: Vec<f64> = (-20..=20).map(f64::from).collect();
//! let parabola: Vec<f64> = x.iter().map(|x| x * x).collect();
//! assert!(Pearson.score(&x, &parabola)?.abs() < 1e-15);
//! assert!(DistanceCorrelation::default().score(&x, &parabola)? > 0.45);
//!
//! let test = Kendall.test(&[1.0, 2.0, 3.0], &[10.0, 20.0, 90.0])?;
//! assert_eq!((test.score, test.p_value), (1.0, 1.0 / 3.0));
//! # Ok::<(), depmeter_compare::Error>(())
//! ```

mod correlation;
mod distance;
mod prefix;

pub use correlation::{Kendall, Pearson, Spearman};
pub use depmeter_measure::{
    AsSample, Column, Error, JointMeasure, Null, PairMeasure, Permutations, Sample, Test,
};
pub use distance::{CopulaHsic, DistanceCorrelation, Hsic};
