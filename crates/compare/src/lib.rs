#![doc = include_str!("../README.md")]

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
    AsSample, Column, Common, Cycle, Detail, Error, Interval, JointMeasure, Measurement, Null,
    Number, PairMeasure, Permutations, Report, Sample, Scorer, Shape, Test,
};
pub use distance::{CopulaHsic, DistanceCorrelation, Hsic};
pub use entropy::{Cmi, Mac, Mic, Uds};
pub use hics::Hics;
pub use maximal::{Ace, AceFit, KernelCca};
pub use neighbours::{InteractionInformation, TotalCorrelation};
