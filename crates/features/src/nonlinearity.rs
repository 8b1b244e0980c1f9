//! The function f in f(wᵀu + b).

use depmeter_simd::{cos_in_place, sin_in_place};

/// The function applied to each random projection.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Nonlinearity {
    /// sin x, the poster's choice.
    #[default]
    Sin,
    /// cos x.
    Cos,
    /// tanh x. It spans the same features as the logistic function of 2x.
    Tanh,
    /// max(x, 0).
    Relu,
    /// Any function with finite values. It cannot be serialised.
    #[cfg_attr(feature = "serde", serde(skip))]
    Custom(fn(f64) -> f64),
}

impl Nonlinearity {
    /// Replaces each value x by f(x).
    ///
    /// ```
    /// let mut values = [-1.0, 2.0];
    /// depmeter_features::Nonlinearity::Relu.apply(&mut values);
    /// assert_eq!(values, [0.0, 2.0]);
    /// ```
    pub fn apply(self, values: &mut [f64]) {
        match self {
            Self::Sin => sin_in_place(values),
            Self::Cos => cos_in_place(values),
            Self::Tanh => values.iter_mut().for_each(|x| *x = x.tanh()),
            Self::Relu => values.iter_mut().for_each(|x| *x = x.clamp(0.0, f64::INFINITY)),
            Self::Custom(function) => values.iter_mut().for_each(|x| *x = function(*x)),
        }
    }
}
