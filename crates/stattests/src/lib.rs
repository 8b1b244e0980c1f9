#![doc = include_str!("../README.md")]
//!
//! | Question | Test |
//! |---|---|
//! | Does one sample tend to be larger? | [`MannWhitney`] |
//! | Do two samples differ in any way? | [`KolmogorovSmirnov`] |
//! | Are two categorical variables related? | [`ChiSquared`] |
//! | Do groups have equal variances? | [`bartlett_variances`] |
//! | Are all canonical correlations zero? | [`bartlett_canonical`] |
//! | Which of many tests are discoveries? | [`FalseDiscovery`] |
//! | Does any of many dependent tests reject? | [`HarmonicMean`], or [`simes()`] for a few |
//! | How far can a Monte Carlo mean be from its limit? | [`hoeffding_bound`] |

mod bartlett;
mod chi_squared;
mod discovery;
mod error;
mod harmonic_mean;
mod hoeffding;
mod kolmogorov;
mod kolmogorov_smirnov;
mod mann_whitney;
mod pooled;
mod simes;
pub mod tails;

pub use bartlett::{bartlett_canonical, bartlett_variances};
pub use chi_squared::ChiSquared;
pub use discovery::{FalseDiscovery, QValues};
pub use error::Error;
pub use harmonic_mean::HarmonicMean;
pub use hoeffding::{hoeffding_bound, hoeffding_count};
pub use kolmogorov_smirnov::KolmogorovSmirnov;
pub use mann_whitney::{Alternative, MannWhitney};
pub use simes::simes;

/// The smallest p-value reported: the smallest normal `f64`, about 2.2e-308.
pub const SMALLEST_P: f64 = f64::MIN_POSITIVE;

/// The result of a test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Outcome {
    /// The test statistic; each test says which.
    pub statistic: f64,
    /// The chance of a statistic at least as extreme under the null hypothesis.
    pub p_value: f64,
    /// Whether the p-value counts arrangements of the data rather than using a limit.
    pub exact: bool,
}

impl Outcome {
    fn new(statistic: f64, p_value: f64, exact: bool) -> Self {
        Self { statistic, p_value: p_value.clamp(SMALLEST_P, 1.0), exact }
    }
}

/// How a rank test finds its p-value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Exact for small samples and asymptotic for large ones, by SciPy's rule for that test.
    #[default]
    Auto,
    /// Count the arrangements of the pooled sample.
    Exact,
    /// Use the large-sample distribution.
    Asymptotic,
}

/// The most steps that an exact p-value may take: a few seconds.
const MAX_EXACT_STEPS: f64 = 2e9;
