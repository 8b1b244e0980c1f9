//! Least squares on a Gram matrix, by a Cholesky factor that grows and shrinks with the predictors.

use std::sync::Arc;

use depmeter_cca::Cholesky;
use depmeter_simd::{dot, vectorize};

/// Some vectors, known only by their products with each other. Those that are *included* are the
/// predictors, and any other may be a target or a candidate. A clone shares the products.
///
/// ```
/// // The vectors (2, 0), (4, 0) and (1, 3).
/// let mut fit = depmeter_regress::LeastSquares::default();
/// let [x, twice, y] = [&[4.0][..], &[8.0, 16.0], &[2.0, 4.0, 10.0]].map(|row| fit.enter(row));
/// assert!(fit.include(x) && !fit.include(twice));
/// assert_eq!((fit.left(y), fit.coefficients(y)), (9.0, vec![0.5]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct LeastSquares {
    /// The products of each vector with those up to it.
    gram: Vec<Arc<[f64]>>,
    /// Those of each vector in the orthonormal basis of the predictors.
    coordinates: Vec<Vec<f64>>,
    /// The sum of squares that the predictors leave of each vector.
    left: Vec<f64>,
    predictors: Vec<usize>,
    factor: Cholesky,
}

impl LeastSquares {
    /// A vector is new if the predictors leave this share of its squares. Products of single floats are
    /// exact to about a hundredth of that.
    pub const NEW_SHARE: f64 = 1e-5;

    /// Takes in a vector by its products with all earlier ones and last with itself. Returns its number.
    ///
    /// # Panics
    ///
    /// If there are too few products.
    pub fn enter(&mut self, products: &[f64]) -> usize {
        let number = self.gram.len();
        let coordinates =
            self.factor.coordinates(self.predictors.iter().map(|&one| products[one]).collect());
        self.left.push(products[number] - inner(&coordinates, &coordinates));
        self.coordinates.push(coordinates);
        self.gram.push(products[..=number].into());
        number
    }

    /// The number of vectors.
    pub fn count(&self) -> usize {
        self.gram.len()
    }

    /// The included vectors, in their order.
    pub fn predictors(&self) -> &[usize] {
        &self.predictors
    }

    /// The sum of squares of a vector.
    pub fn squares(&self, vector: usize) -> f64 {
        self.gram[vector][vector]
    }

    /// The sum of squares of its residual.
    pub fn left(&self, vector: usize) -> f64 {
        self.left[vector].max(0.0)
    }

    /// Its coordinates in the orthonormal basis of the predictors. The square of each is what that
    /// predictor explains beyond the ones before it.
    pub fn coordinates(&self, vector: usize) -> &[f64] {
        &self.coordinates[vector]
    }

    /// Whether more than rounding is left of it.
    pub fn is_new(&self, vector: usize) -> bool {
        self.left[vector] > Self::NEW_SHARE * self.squares(vector)
    }

    /// The product of the residuals of two vectors.
    pub(crate) fn partial_product(&self, a: usize, b: usize) -> f64 {
        self.gram[a.max(b)][a.min(b)] - inner(&self.coordinates[a], &self.coordinates[b])
    }

    /// The share of a target that a vector explains, of what the other predictors leave: their partial R². The vector
    /// may be a predictor already.
    pub fn partial_r2(&self, vector: usize, target: usize) -> f64 {
        if let Some(place) = self.predictors.iter().position(|&one| one == vector) {
            // These are the coordinates of the part of it that the other predictors leave, but for a factor.
            let own_part = self.factor.coordinates(unit(place, self.predictors.len()));
            let explained =
                inner(&own_part, &self.coordinates[target]).powi(2) / inner(&own_part, &own_part);
            let rounding = Self::NEW_SHARE * self.squares(target) + f64::MIN_POSITIVE;
            return explained / (explained + self.left(target).max(rounding));
        }
        if !self.is_new(vector) || !self.is_new(target) {
            return 0.0;
        }
        self.partial_product(vector, target).powi(2) / (self.left[vector] * self.left[target])
    }

    /// Makes these vectors the predictors, as far as each is new. Those that already come first cost nothing.
    pub fn set_predictors(&mut self, wanted: &[usize]) {
        let kept = self.predictors.iter().zip(wanted).take_while(|(old, new)| old == new).count();
        if kept < self.predictors.len() {
            self.predictors.truncate(kept);
            self.factor.truncate(kept);
            for (vector, coordinates) in self.coordinates.iter_mut().enumerate() {
                coordinates.truncate(kept);
                self.left[vector] = self.gram[vector][vector] - inner(coordinates, coordinates);
            }
        }
        for &vector in &wanted[kept..] {
            self.include(vector);
        }
    }

    /// Makes a vector a predictor, if it is new. One that is not counts as fully explained from then on.
    pub fn include(&mut self, vector: usize) -> bool {
        if !self.is_new(vector) {
            return false;
        }
        let own = self.coordinates[vector].clone();
        // Nearly collinear predictors have large weights, which multiply the rounding of the products.
        let weights = self.coefficients(vector).into_iter().zip(&self.predictors);
        let amplified: f64 =
            weights.map(|(weight, &one)| weight * weight * self.squares(one)).sum();
        let is_sound = self.left[vector] > Self::NEW_SHARE * amplified;
        let norm = is_sound.then(|| self.factor.push(own.clone(), self.squares(vector)));
        let Some(norm) = norm.flatten() else {
            self.left[vector] = 0.0;
            return false;
        };
        vectorize!(simd => for (other, coordinates) in self.coordinates.iter_mut().enumerate() {
            let product = self.gram[vector.max(other)][vector.min(other)];
            let coordinate = (product - dot(simd, coordinates, &own)) / norm;
            coordinates.push(coordinate);
            self.left[other] -= coordinate * coordinate;
        });
        self.predictors.push(vector);
        true
    }

    /// The weight of each predictor in the fit of a vector.
    pub fn coefficients(&self, vector: usize) -> Vec<f64> {
        self.factor.weights(self.coordinates[vector].clone())
    }

    /// The same for a vector that has not been entered, from its products with the predictors.
    pub(crate) fn coefficients_of(&self, products: Vec<f64>) -> Vec<f64> {
        self.factor.weights(self.factor.coordinates(products))
    }

    /// The weights of the predictors that give one vector of their orthonormal basis.
    pub fn basis_vector(&self, place: usize) -> Vec<f64> {
        self.factor.weights(unit(place, place + 1))
    }
}

fn unit(place: usize, length: usize) -> Vec<f64> {
    (0..length).map(|other| f64::from(other == place)).collect()
}

fn inner(a: &[f64], b: &[f64]) -> f64 {
    vectorize!(simd => dot(simd, a, b))
}
