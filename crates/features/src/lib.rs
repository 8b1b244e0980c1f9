//! Non-linear features of a copula: step 2 of the Randomized Dependence Coefficient. The paper's
//! random ones are here, and those of the adaptive RDC in [`adaptive`]. A [`Spline`] serves the regressions.
//!
//! A [`Projection`] maps a point u of the unit cube to k features f(wᵀu + b). The weights w and
//! biases b are normal with standard deviation s/(d + 1), as in the listing of Lopez-Paz, Hennig
//! and Schölkopf (2013). They depend on the seed and the dimension d alone.
//!
//! ```
//! use depmeter_features::{Nonlinearity, RandomFeatures};
//!
//! let copula = ndarray::array![[0.25, 1.0], [0.5, 0.5], [1.0, 0.25]];
//! let projection = RandomFeatures::default().k(8).nonlinearity(Nonlinearity::Tanh).draw(2)?;
//! let features = projection.transform(copula.view())?;
//! assert_eq!(features.dim(), (3, 8));
//! # Ok::<(), depmeter_features::Error>(())
//! ```

pub mod adaptive;
mod nonlinearity;
mod projection;
mod settings;
mod spline;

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
