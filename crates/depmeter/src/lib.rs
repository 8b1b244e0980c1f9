#![doc = include_str!("guide.md")]

mod erased;
mod list;
mod question;
mod settings;

pub use depmeter_analysis as analysis;
pub use depmeter_cca as cca;
pub use depmeter_compare as compare;
pub use depmeter_copula as copula;
pub use depmeter_features as features;
pub use depmeter_mcde as mcde;
pub use depmeter_mcde::{Ksp, Mwp};
pub use depmeter_measure::{
    AsSample, Column, DEFAULT_SEED, Error, JointMeasure, Jointly, Null, PairMeasure, Permutations,
    Progress, Report, Sample, Significance, Structure, Test,
};
pub use depmeter_rdc as rdc;
pub use depmeter_rdc::{AdaptiveRdc, Rdc};
pub use depmeter_stattests as stattests;
pub use erased::{AnyJoint, AnyPair};
pub use list::{About, Measure, Takes};
pub use question::{Question, Testing};
