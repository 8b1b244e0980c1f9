//! The rivals of RDC and MCDE, made fast and safe on awkward data.
//!
//! None stores an n × n matrix, none is upset by a large offset or a tiny scale, and each returns
//! an [`Error`] where it is not defined.
//!
//! | Scores | Measures |
//! |---|---|
//! | A column against a column | [`Pearson`], [`Spearman`], [`Kendall`], [`Xi`], [`Ace`], [`Mic`] |
//! | A group against a group | [`CanonicalCorrelation`], [`KernelCca`], [`DistanceCorrelation`], [`Hsic`], [`CopulaHsic`] |
//! | A set, as a [`JointMeasure`] | [`MultivariateSpearman`], [`TotalCorrelation`], [`InteractionInformation`], [`Cmi`], [`Mac`], [`Uds`], [`Hics`] |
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
mod entropy;
mod hics;
mod maximal;
mod neighbours;
mod prefix;
mod units;

pub use correlation::{CanonicalCorrelation, Kendall, MultivariateSpearman, Pearson, Spearman, Xi};
pub use depmeter_measure::{
    AsSample, Column, Error, JointMeasure, Null, PairMeasure, Permutations, Sample, Test,
};
pub use distance::{CopulaHsic, DistanceCorrelation, Hsic};
pub use entropy::{Cmi, Mac, Mic, Uds};
pub use hics::Hics;
pub use maximal::{Ace, AceFit, KernelCca};
pub use neighbours::{InteractionInformation, TotalCorrelation};
