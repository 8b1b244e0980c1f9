//! The one list of measures that every front end uses.

use depmeter_compare::{
    Ace, CanonicalCorrelation, Cmi, CopulaHsic, DistanceCorrelation, Hics, Hsic,
    InteractionInformation, Kendall, KernelCca, Mac, Mic, MultivariateSpearman, Pearson, Spearman,
    TotalCorrelation, Uds, Xi,
};
use depmeter_mcde::{Ksp, Mwp};
use depmeter_measure::Jointly;
use depmeter_rdc::{AdaptiveRdc, Rdc};
use serde::{Deserialize, Serialize};

use crate::erased::{AnyJoint, AnyPair, OfTwo};

/// The columns that a measure is defined for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Takes {
    /// One column against another.
    Columns,
    /// A group of columns against another.
    Groups,
    /// A set of columns, jointly.
    Set,
    /// Two columns, two groups, or a set.
    Any,
}

impl Takes {
    /// Whether it scores more than two columns jointly.
    pub fn a_set(self) -> bool {
        matches!(self, Self::Set | Self::Any)
    }
}

/// What a user should know before choosing a measure.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct About {
    /// The name on the command line.
    pub name: &'static str,
    /// What it measures.
    pub title: &'static str,
    /// The columns that it is defined for.
    pub takes: Takes,
    /// Its lowest and highest score.
    pub range: &'static str,
    /// How its time grows with n rows and d columns.
    pub cost: &'static str,
    /// The rough time of one score of n ranked rows and d columns, in nanoseconds. It decides what
    /// is done unasked, where a clock would make results vary.
    pub(crate) work: fn(f64, f64) -> f64,
}

macro_rules! measures {
    ($($variant:ident($type:ty): $name:literal, $takes:ident, $range:literal, $cost:literal, $work:expr, $title:literal;)*) => {
        /// Any of the measures, with its settings.
        ///
        /// It parses from text such as `rdc:k=30,s=0.5`, and serialises as `{"rdc": {"k": 30, …}}`.
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Measure {
            $(#[doc = $title] #[serde(rename = $name)] $variant($type),)*
        }

        impl Measure {
            /// Every measure, with its default settings.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$variant(Default::default())),*]
            }

            /// Its name, range and cost.
            pub fn about(&self) -> About {
                match self {
                    $(Self::$variant(_) => About {
                        name: $name, title: $title, takes: Takes::$takes, range: $range, cost: $cost, work: $work,
                    },)*
                }
            }

            /// The measure for one side against another. A joint measure scores both sides
            /// together.
            pub fn pair(&self) -> AnyPair {
                match *self {
                    $(Self::$variant(measure) => measures!(@pair $takes, measure),)*
                }
            }

            /// The measure for a set of columns. A measure of two sides takes a set of two.
            pub fn joint(&self) -> AnyJoint {
                match *self {
                    $(Self::$variant(measure) => measures!(@joint $takes, measure),)*
                }
            }
        }
    };
    (@pair Set, $measure:ident) => { AnyPair::new(Jointly($measure)) };
    (@pair $takes:ident, $measure:ident) => { AnyPair::new($measure) };
    (@joint Any, $measure:ident) => { AnyJoint::new($measure.jointly()) };
    (@joint Set, $measure:ident) => { AnyJoint::new($measure) };
    (@joint $takes:ident, $measure:ident) => { AnyJoint::new(OfTwo($measure)) };
}

impl Default for Measure {
    /// The adaptive RDC.
    fn default() -> Self {
        Self::Ardc(AdaptiveRdc)
    }
}

measures! {
    Ardc(AdaptiveRdc): "ardc", Any, "0 to 1", "n log n", |n, d| if d > 2.0 { n * (30.0 * d * d + (2.0 * n).min(7000.0)) } else { 60.0 * n.min(1e3) + 5.0 * n },
        "Adaptive RDC, the default";
    Rdc(Rdc): "rdc", Groups, "0 to 1", "n log n", |n, d| if d > 2.0 { 300.0 * n } else { 20.0 * n },
        "Randomized Dependence Coefficient";
    Mwp(Mwp): "mwp", Set, "0 to 1, about 0.5 if independent", "n log n", |n, d| 15.0 * n * d,
        "Monte Carlo Dependency Estimation with the Mann-Whitney test";
    Ksp(Ksp): "ksp", Set, "0 to 1, about 0.5 if independent", "n log n", |n, d| (120.0 + 15.0 * d) * n,
        "Monte Carlo Dependency Estimation with the Kolmogorov-Smirnov test";
    Pearson(Pearson): "pearson", Columns, "-1 to 1", "n", |n, _| 10.0 * n,
        "Pearson's linear correlation";
    Spearman(Spearman): "spearman", Columns, "-1 to 1", "n log n", |n, _| 10.0 * n,
        "Spearman's rank correlation";
    Kendall(Kendall): "kendall", Columns, "-1 to 1", "n log n", |n, _| 25.0 * n,
        "Kendall's tau-b";
    Cca(CanonicalCorrelation): "cca", Groups, "0 to 1", "n d²", |n, d| (20.0 + d * d) * n,
        "Linear canonical correlation";
    Dcor(DistanceCorrelation): "dcor", Groups, "0 to 1", "n log n; n² for groups",
        |n, d| if d > 2.0 { (0.6 + 0.1 * d) * n * n } else { 70.0 * n },
        "Distance correlation, not squared";
    Hsic(Hsic): "hsic", Groups, "0 to 0.25", "n²", |n, d| d * n * n,
        "Hilbert-Schmidt independence criterion";
    Chsic(CopulaHsic): "chsic", Groups, "0 to 0.25", "n²", |n, d| d * n * n,
        "HSIC of the ranks";
    Kcca(KernelCca): "kcca", Groups, "0 to 1", "n m², at kernel rank m", |n, d| (20.0 * d.exp2().powi(2)).min(n * n) * n,
        "Kernel canonical correlation";
    Ace(Ace): "ace", Columns, "-1 to 1", "n log n", |n, _| 400.0 * n,
        "Alternating conditional expectations";
    Mic(Mic): "mic", Columns, "0 to 1", "n^1.8", |n, _| 25.0 * n.powf(1.8),
        "Maximal information coefficient";
    Xi(Xi): "xi", Columns, "-1 to 1, about 0 if independent", "n log n", |n, _| 15.0 * n,
        "Chatterjee's xi: how nearly y is a function of x";
    Ms(MultivariateSpearman): "ms", Set, "signed, up to about 1", "n log n", |n, d| 10.0 * n * d,
        "Multivariate Spearman";
    Tc(TotalCorrelation): "tc", Set, "bits, without bound", "n log n; n² for many columns", |n, d| (40.0 * d.exp2()).min(n) * n * d,
        "Total correlation, from nearest neighbours";
    Ii(InteractionInformation): "ii", Set, "bits, signed", "2^d n log n", |n, d| 400.0 * n * d.exp2(),
        "Interaction information, from nearest neighbours";
    Cmi(Cmi): "cmi", Set, "0 upwards, in the data's units", "n d²", |n, d| 20.0 * n * d * d,
        "Cumulative mutual information";
    Mac(Mac): "mac", Set, "0 to 1", "n d²", |n, d| (200.0 * n + 1e5) * d * d,
        "Multivariate maximal correlation";
    Uds(Uds): "uds", Set, "0 to 1", "n log n", |n, d| 300.0 * n * d,
        "Universal dependency score";
    Hics(Hics): "hics", Set, "0 to 1", "n log n", |n, d| (100.0 + 15.0 * d) * n,
        "High-contrast subspaces";
}
