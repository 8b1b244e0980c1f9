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

use crate::erased::{AnyJoint, AnyPair};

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
}

impl About {
    fn new(name: &'static str, takes: Takes, range: &'static str, cost: &'static str) -> Self {
        Self { name, title: name, takes, range, cost }
    }

    fn titled(self, title: &'static str) -> Self {
        Self { title, ..self }
    }
}

/// Any of the measures, with its settings.
///
/// It parses from text such as `rdc:k=30,s=0.5`, and serialises as `{"rdc": {"k": 30, …}}`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is the measure that it holds")]
pub enum Measure {
    Ardc(AdaptiveRdc),
    Rdc(Rdc),
    Mwp(Mwp),
    Ksp(Ksp),
    Pearson(Pearson),
    Spearman(Spearman),
    Kendall(Kendall),
    Cca(CanonicalCorrelation),
    Dcor(DistanceCorrelation),
    Hsic(Hsic),
    Chsic(CopulaHsic),
    Kcca(KernelCca),
    Ace(Ace),
    Mic(Mic),
    Xi(Xi),
    Ms(MultivariateSpearman),
    Tc(TotalCorrelation),
    Ii(InteractionInformation),
    Cmi(Cmi),
    Mac(Mac),
    Uds(Uds),
    Hics(Hics),
}

impl Default for Measure {
    /// The adaptive RDC.
    fn default() -> Self {
        Self::Ardc(AdaptiveRdc)
    }
}

impl Measure {
    /// Every measure, with its default settings.
    pub fn all() -> Vec<Self> {
        vec![
            Self::Ardc(Default::default()),
            Self::Rdc(Default::default()),
            Self::Mwp(Default::default()),
            Self::Ksp(Default::default()),
            Self::Pearson(Default::default()),
            Self::Spearman(Default::default()),
            Self::Kendall(Default::default()),
            Self::Cca(Default::default()),
            Self::Dcor(Default::default()),
            Self::Hsic(Default::default()),
            Self::Chsic(Default::default()),
            Self::Kcca(Default::default()),
            Self::Ace(Default::default()),
            Self::Mic(Default::default()),
            Self::Xi(Default::default()),
            Self::Ms(Default::default()),
            Self::Tc(Default::default()),
            Self::Ii(Default::default()),
            Self::Cmi(Default::default()),
            Self::Mac(Default::default()),
            Self::Uds(Default::default()),
            Self::Hics(Default::default()),
        ]
    }

    /// The measure for one side against another. A joint measure scores both sides together.
    pub fn pair(&self) -> AnyPair {
        match *self {
            Self::Ardc(measure) => AnyPair::new(measure),
            Self::Rdc(measure) => AnyPair::new(measure),
            Self::Mwp(measure) => AnyPair::new(Jointly(measure)),
            Self::Ksp(measure) => AnyPair::new(Jointly(measure)),
            Self::Pearson(measure) => AnyPair::new(measure),
            Self::Spearman(measure) => AnyPair::new(measure),
            Self::Kendall(measure) => AnyPair::new(measure),
            Self::Cca(measure) => AnyPair::new(measure),
            Self::Dcor(measure) => AnyPair::new(measure),
            Self::Hsic(measure) => AnyPair::new(measure),
            Self::Chsic(measure) => AnyPair::new(measure),
            Self::Kcca(measure) => AnyPair::new(measure),
            Self::Ace(measure) => AnyPair::new(measure),
            Self::Mic(measure) => AnyPair::new(measure),
            Self::Xi(measure) => AnyPair::new(measure),
            Self::Ms(measure) => AnyPair::new(Jointly(measure)),
            Self::Tc(measure) => AnyPair::new(Jointly(measure)),
            Self::Ii(measure) => AnyPair::new(Jointly(measure)),
            Self::Cmi(measure) => AnyPair::new(Jointly(measure)),
            Self::Mac(measure) => AnyPair::new(Jointly(measure)),
            Self::Uds(measure) => AnyPair::new(Jointly(measure)),
            Self::Hics(measure) => AnyPair::new(Jointly(measure)),
        }
    }

    /// The measure for a set of columns. A measure of two sides takes a set of two.
    pub fn joint(&self) -> AnyJoint {
        AnyJoint(self.pair())
    }

    /// The rough time of one score in nanoseconds, from the size and the settings alone.
    pub fn work(&self, rows: usize, columns: usize) -> f64 {
        depmeter_measure::work(&self.pair(), rows, columns, 1.0)
    }

    /// Its name, range and cost.
    pub fn about(&self) -> About {
        use Takes::{Any, Columns, Groups, Set};

        match self {
            Self::Ardc(_) => {
                About::new("ardc", Any, "0 to 1", "n log n").titled("Adaptive RDC, the default")
            }
            Self::Rdc(_) => About::new("rdc", Groups, "0 to 1", "n log n")
                .titled("Randomized Dependence Coefficient"),
            Self::Mwp(_) => About::new("mwp", Set, "0 to 1, about 0.5 if independent", "n log n")
                .titled("Monte Carlo Dependency Estimation with the Mann-Whitney test"),
            Self::Ksp(_) => About::new("ksp", Set, "0 to 1, about 0.5 if independent", "n log n")
                .titled("Monte Carlo Dependency Estimation with the Kolmogorov-Smirnov test"),
            Self::Pearson(_) => About::new("pearson", Columns, "-1 to 1", "n")
                .titled("Pearson's linear correlation"),
            Self::Spearman(_) => About::new("spearman", Columns, "-1 to 1", "n log n")
                .titled("Spearman's rank correlation"),
            Self::Kendall(_) => {
                About::new("kendall", Columns, "-1 to 1", "n log n").titled("Kendall's tau-b")
            }
            Self::Cca(_) => {
                About::new("cca", Groups, "0 to 1", "n d²").titled("Linear canonical correlation")
            }
            Self::Dcor(_) => About::new("dcor", Groups, "0 to 1", "n log n; n² for groups")
                .titled("Distance correlation, not squared"),
            Self::Hsic(_) => About::new("hsic", Groups, "0 to 0.25", "n²")
                .titled("Hilbert-Schmidt independence criterion"),
            Self::Chsic(_) => {
                About::new("chsic", Groups, "0 to 0.25", "n²").titled("HSIC of the ranks")
            }
            Self::Kcca(_) => About::new("kcca", Groups, "0 to 1", "n m², at kernel rank m")
                .titled("Kernel canonical correlation"),
            Self::Ace(_) => About::new("ace", Columns, "-1 to 1", "n log n")
                .titled("Alternating conditional expectations"),
            Self::Mic(_) => About::new("mic", Columns, "0 to 1", "n^1.8")
                .titled("Maximal information coefficient"),
            Self::Xi(_) => About::new("xi", Columns, "-1 to 1, about 0 if independent", "n log n")
                .titled("Chatterjee's xi: how nearly y is a function of x"),
            Self::Ms(_) => About::new("ms", Set, "signed, up to about 1", "n log n")
                .titled("Multivariate Spearman"),
            Self::Tc(_) => {
                About::new("tc", Set, "bits, without bound", "n log n; n² for many columns")
                    .titled("Total correlation, from nearest neighbours")
            }
            Self::Ii(_) => About::new("ii", Set, "bits, signed", "2^d n log n")
                .titled("Interaction information, from nearest neighbours"),
            Self::Cmi(_) => About::new("cmi", Set, "0 upwards, in the data's units", "n d²")
                .titled("Cumulative mutual information"),
            Self::Mac(_) => {
                About::new("mac", Set, "0 to 1", "n d²").titled("Multivariate maximal correlation")
            }
            Self::Uds(_) => {
                About::new("uds", Set, "0 to 1", "n log n").titled("Universal dependency score")
            }
            Self::Hics(_) => {
                About::new("hics", Set, "0 to 1", "n log n").titled("High-contrast subspaces")
            }
        }
    }
}
