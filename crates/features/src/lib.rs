#![doc = include_str!("../README.md")]

pub mod adaptive;
mod nonlinearity;
mod projection;
mod settings;
mod spline;

pub use depmeter_copula::Ranking;
pub use nonlinearity::Nonlinearity;
pub use projection::Projection;
pub use settings::RandomFeatures;
pub use spline::Spline;

/// Why features cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("{name} must be {expected}, not {value}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its range, in words.
        expected: &'static str,
        /// The value given.
        value: f64,
    },
    /// The points have another dimension than the projection.
    #[error("the projection takes {expected} columns, not {found}")]
    Dimension {
        /// The dimension of the projection.
        expected: usize,
        /// The dimension of the points.
        found: usize,
    },
    /// A point, a draw or a custom non-linearity gave NaN or infinity.
    #[error("feature {feature} is not finite; check the input and the non-linearity")]
    NotFinite {
        /// The feature, counted from 0.
        feature: usize,
    },
}
