//! A drawn set of features.

use depmeter_simd::{add_scaled, vectorize};
use ndarray::{Array2, ArrayView2};

use crate::{Error, Nonlinearity};

/// Past this degree the powers cancel enough to cost digits, and sines are no slower.
const MAX_DEGREE: usize = 24;

/// Drawn weights and biases, ready to turn points into features.
#[derive(Clone, Debug)]
pub struct Projection {
    /// One row for each feature: its weights, then its bias.
    pub(crate) weights: Array2<f64>,
    pub(crate) nonlinearity: Nonlinearity,
}

impl Projection {
    /// The number of input columns, d.
    pub fn dimension(&self) -> usize {
        self.weights.ncols() - 1
    }

    /// The number of features, k.
    pub fn features(&self) -> usize {
        self.weights.nrows()
    }

    /// The n × k features of n × d points.
    ///
    /// # Errors
    ///
    /// If the points have another dimension, or a feature is not finite.
    pub fn transform(&self, points: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        if points.ncols() != self.dimension() {
            return Err(Error::Dimension { expected: self.dimension(), found: points.ncols() });
        }
        let rows = points.nrows();
        let by_column: Vec<f64> = points.t().iter().copied().collect();
        let mut features = vec![0.0; rows * self.features()];
        if rows > 0 {
            self.transform_block(&by_column, &mut features)?;
        }
        Ok(Array2::from_shape_fn((rows, self.features()), |(row, feature)| {
            features[feature * rows + row]
        }))
    }

    /// The kernel of [`transform`](Self::transform), for callers that work in blocks of rows. Both
    /// buffers hold one column after another.
    ///
    /// # Errors
    ///
    /// If a feature is not finite.
    ///
    /// # Panics
    ///
    /// If the buffers do not hold d and k columns of one length above 0.
    #[doc(hidden)]
    pub fn transform_block(&self, points: &[f64], features: &mut [f64]) -> Result<(), Error> {
        let rows = points.len() / self.dimension();
        assert_eq!(features.len(), rows * self.features(), "one column for each feature");
        vectorize!(_ => {
            for (feature, values) in features.chunks_exact_mut(rows).enumerate() {
                let weights = self.weights.row(feature);
                values.fill(weights[self.dimension()]);
                for (&weight, column) in weights.iter().zip(points.chunks_exact(rows)) {
                    add_scaled(values, weight, column);
                }
                self.nonlinearity.apply(values);
                if !values.iter().fold(true, |finite, value| finite & value.is_finite()) {
                    return Err(Error::NotFinite { feature });
                }
            }
            Ok(())
        })
    }

    /// The features of one column as polynomials in t = 2u − 1, exact to rounding for u in [0, 1].
    /// Entry (j, i) is the coefficient of tⁱ in feature j.
    ///
    /// There are none for several columns, for weights too large for a low degree, or for a
    /// non-linearity other than sine and cosine.
    ///
    /// ```
    /// let projection = depmeter_features::RandomFeatures::default().draw(1)?;
    /// let at_one = projection.transform(ndarray::array![[1.0]].view())?;
    /// let polynomials = projection.polynomials().expect("the default weights are small");
    /// assert!((polynomials.row(0).sum() - at_one[[0, 0]]).abs() < 1e-16);
    /// # Ok::<(), depmeter_features::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn polynomials(&self) -> Option<Array2<f64>> {
        let quarter_turns = match self.nonlinearity {
            Nonlinearity::Sin if self.dimension() == 1 => 0,
            Nonlinearity::Cos if self.dimension() == 1 => 1,
            _ => return None,
        };
        let reach =
            self.weights.column(0).fold(0.0, |reach, weight| (weight.abs() / 2.0).max(reach));
        // The first term left out must be below the rounding of the linear term.
        let mut neglected = 1.0;
        let degree = (1..=MAX_DEGREE).find(|&degree| {
            neglected *= reach / (degree + 1) as f64;
            neglected < f64::EPSILON / 2.0
        })?;
        let mut coefficients = Array2::zeros((self.features(), degree + 1));
        for (mut polynomial, weights) in
            coefficients.outer_iter_mut().zip(self.weights.outer_iter())
        {
            let slope = weights[0] / 2.0;
            let (sine, cosine) = (slope + weights[1]).sin_cos();
            let derivatives = [sine, cosine, -sine, -cosine];
            let mut factor = 1.0;
            for (power, coefficient) in polynomial.iter_mut().enumerate() {
                *coefficient = factor * derivatives[(power + quarter_turns) % 4];
                factor *= slope / (power + 1) as f64;
            }
        }
        Some(coefficients)
    }
}
