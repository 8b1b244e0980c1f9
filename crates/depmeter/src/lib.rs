#![doc = include_str!("guide.md")]

mod erased;
mod findings;
mod list;
mod remark;
mod settings;
mod study;
mod verdict;

/// Answers about a whole table or a stream, with any measure. [`depmeter_analysis`] and [`depmeter_monitor`] say
/// where to begin.
pub mod analysis {
    pub use depmeter_analysis::*;
    pub use depmeter_monitor::*;
}

pub use depmeter_cca as cca;
pub use depmeter_compare as compare;
pub use depmeter_copula as copula;
pub use depmeter_features as features;
pub use depmeter_mcde as mcde;
pub use depmeter_mcde::{Ksp, Mwp};
pub use depmeter_measure as measure;
pub use depmeter_measure::{
    DEFAULT_SEED, Detail, Interval, JointMeasure, Jointly, Measurement, Null, PairMeasure,
    Permutations, Progress, Query, Report, Shape, Side, Significance, Test, Tester,
};
pub use depmeter_names as names;
pub use depmeter_rdc as rdc;
pub use depmeter_rdc::{AdaptiveRdc, Rdc};
pub use depmeter_sample as sample;
pub use depmeter_sample::{
    AsSample, Autocorrelation, Column, Error, Frame, Parts, Rows, Sample, Series, Time,
};
pub use depmeter_simd::interrupt;
pub use depmeter_stattests as stattests;
pub use depmeter_table as table;
pub use erased::{AnyJoint, AnyPair, Erased};
pub use findings::{Entries, Field, Findings};
pub use list::{About, Measure, Takes};
pub use remark::{Remark, SetAside, Spelling, Suspect};
pub use study::{
    Diff, DiffOptions, GraphOptions, Layout, NamedMeasure, PairsOptions, Scope, SearchOptions,
    SelectOptions, Study, Timeline, columns, diff, diff_names,
};
pub use verdict::Verdict;
