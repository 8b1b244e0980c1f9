//! How many features to draw, and how.

use ndarray::{Array2, ArrayView2};
use ndarray_rand::RandomExt;
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Error, Nonlinearity, Projection};

/// The cost of a canonical correlation grows with k², and nothing is gained this far up.
const MAX_FEATURES: usize = 1000;

/// Settings of a random [`Projection`]. The defaults are the poster's: k = 20, s = 1/6, the sine.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct RandomFeatures {
    k: usize,
    s: f64,
    nonlinearity: Nonlinearity,
    seed: u64,
}

impl Default for RandomFeatures {
    fn default() -> Self {
        Self { k: 20, s: 1.0 / 6.0, nonlinearity: Nonlinearity::Sin, seed: 0 }
    }
}

impl RandomFeatures {
    /// Sets the number of features, from 1 to 1,000.
    #[must_use]
    pub fn k(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// Sets the scale of the weights, from 1e-6 to 1e6. A larger scale resolves faster changes.
    #[must_use]
    pub fn s(self, s: f64) -> Self {
        Self { s, ..self }
    }

    /// Sets the function applied to each projection.
    #[must_use]
    pub fn nonlinearity(self, nonlinearity: Nonlinearity) -> Self {
        Self { nonlinearity, ..self }
    }

    /// Sets the seed of the draws.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The number of features, k.
    pub fn count(&self) -> usize {
        self.k
    }

    /// Checks the settings.
    ///
    /// # Errors
    ///
    /// If k or s is outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        if !(1..=MAX_FEATURES).contains(&self.k) {
            Err(Error::Setting { name: "k", expected: "from 1 to 1000", value: self.k as f64 })
        } else if !(1e-6..=1e6).contains(&self.s) {
            Err(Error::Setting { name: "s", expected: "from 1e-6 to 1e6", value: self.s })
        } else {
            Ok(())
        }
    }

    /// Draws the projection for points of `dimension` columns.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range, or `dimension` is 0.
    pub fn draw(&self, dimension: usize) -> Result<Projection, Error> {
        self.validate()?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        // Feature by feature, so that a larger k keeps the features of a smaller one.
        let draws = Array2::random_using((self.k, dimension + 1), StandardNormal, &mut rng);
        self.with_draws(draws.t())
    }

    /// The projection for given standard normal draws, to reproduce another program's run.
    ///
    /// There is a row of draws for each input column, then one for the biases, and a column for
    /// each feature. The settings k and seed play no part.
    ///
    /// # Errors
    ///
    /// If s is outside its range, a draw is not finite, or there is no column or only one row.
    ///
    /// ```
    /// use ndarray::array;
    ///
    /// let settings = depmeter_features::RandomFeatures::default().s(2.0);
    /// let projection = settings.with_draws(array![[3.0], [1.0]].view())?;
    /// let features = projection.transform(array![[0.5]].view())?;
    /// assert!((features[[0, 0]] - 2.5_f64.sin()).abs() < 1e-15);
    /// # Ok::<(), depmeter_features::Error>(())
    /// ```
    pub fn with_draws(&self, draws: ArrayView2<'_, f64>) -> Result<Projection, Error> {
        self.k(draws.ncols()).validate()?;
        if draws.nrows() < 2 {
            return Err(Error::Setting {
                name: "the dimension",
                expected: "at least 1",
                value: 0.0,
            });
        }
        let weights = &draws.t() * (self.s / draws.nrows() as f64);
        match weights
            .outer_iter()
            .position(|feature| feature.iter().any(|weight| !weight.is_finite()))
        {
            Some(feature) => Err(Error::NotFinite { feature }),
            None => Ok(Projection { weights, nonlinearity: self.nonlinearity }),
        }
    }
}
