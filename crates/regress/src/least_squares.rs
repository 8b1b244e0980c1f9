//! Least squares on a Gram matrix, in an orthonormal basis that grows and shrinks with the predictors.

use std::sync::Arc;

use depmeter_simd::{add_scaled, dot, vectorize};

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
    /// For each vector that is a predictor, the coordinates of its dual: the part of it that the other predictors
    /// leave, over its sum of squares. The product of a dual with any vector is a coefficient of that vector's fit.
    duals: Vec<Option<Vec<f64>>>,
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
        let coordinates = self.coordinates_of(self.predictors.iter().map(|&one| products[one]));
        self.left.push(products[number] - inner(&coordinates, &coordinates));
        self.coordinates.push(coordinates);
        self.duals.push(None);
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

    /// Whether a vector is included.
    pub fn is_predictor(&self, vector: usize) -> bool {
        self.duals[vector].is_some()
    }

    /// The sum of squares of a vector.
    pub fn squares(&self, vector: usize) -> f64 {
        self.gram[vector][vector]
    }

    /// The sum of squares of its residual.
    pub fn left(&self, vector: usize) -> f64 {
        self.left[vector].max(0.0)
    }

    /// Its coordinates in the orthonormal basis of the predictors. Unless one was excluded, the square
    /// of each is what that predictor explains beyond the ones before it.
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
        if let Some(dual) = &self.duals[vector] {
            let explained = inner(dual, &self.coordinates[target]).powi(2) / inner(dual, dual);
            let rounding = Self::NEW_SHARE * self.squares(target) + f64::MIN_POSITIVE;
            return explained / (explained + self.left(target).max(rounding));
        }
        if !self.is_new(vector) || !self.is_new(target) {
            return 0.0;
        }
        self.partial_product(vector, target).powi(2) / (self.left[vector] * self.left[target])
    }

    /// Makes a vector a predictor, if it is new. One that is not counts as fully explained until one is excluded.
    pub fn include(&mut self, vector: usize) -> bool {
        if !self.is_new(vector) {
            return false;
        }
        // Nearly collinear predictors have large weights, which multiply the rounding of the products.
        let weights = self.coefficients(vector);
        let mut amplified = 0.0;
        for (weight, &one) in weights.iter().zip(&self.predictors) {
            amplified += weight * weight * self.squares(one);
        }
        if self.left[vector] <= Self::NEW_SHARE * amplified {
            self.left[vector] = 0.0;
            return false;
        }
        let (own, norm) = (self.coordinates[vector].clone(), self.left[vector].sqrt());
        vectorize!(simd => for (other, coordinates) in self.coordinates.iter_mut().enumerate() {
            let product = self.gram[vector.max(other)][vector.min(other)];
            let coordinate = (product - dot(simd, coordinates, &own)) / norm;
            coordinates.push(coordinate);
            self.left[other] -= coordinate * coordinate;
        });
        for (weight, &one) in weights.iter().zip(&self.predictors) {
            self.duals[one].get_or_insert_default().push(-weight / norm);
        }
        let mut dual = vec![0.0; own.len()];
        dual.push(1.0 / norm);
        self.duals[vector] = Some(dual);
        self.predictors.push(vector);
        true
    }

    /// Makes a vector no predictor. A Householder reflection turns its dual into the last vector of the basis, which is
    /// then dropped.
    pub fn exclude(&mut self, vector: usize) {
        let Some(mut mirror) = self.duals[vector].take() else { return };
        self.predictors.retain(|&one| one != vector);
        let last = mirror.len() - 1;
        mirror[last] += inner(&mirror, &mirror).sqrt().copysign(mirror[last]);
        let scale = -2.0 / inner(&mirror, &mirror);
        vectorize!(simd => {
            for coordinates in self.coordinates.iter_mut().chain(self.duals.iter_mut().flatten()) {
                let along = scale * dot(simd, coordinates, &mirror);
                add_scaled(coordinates, along, &mirror);
                coordinates.pop();
            }
            for (other, coordinates) in self.coordinates.iter().enumerate() {
                self.left[other] = self.gram[other][other] - dot(simd, coordinates, coordinates);
            }
        });
    }

    /// The weight of each predictor in the fit of a vector.
    pub fn coefficients(&self, vector: usize) -> Vec<f64> {
        self.weights(&self.coordinates[vector])
    }

    /// The same for a vector that has not been entered, from its products with the predictors.
    pub(crate) fn coefficients_of(&self, products: Vec<f64>) -> Vec<f64> {
        self.weights(&self.coordinates_of(products.into_iter()))
    }

    /// The weights of the predictors that give one vector of their orthonormal basis.
    pub fn basis_vector(&self, place: usize) -> Vec<f64> {
        self.all_duals().map(|dual| dual[place]).collect()
    }

    fn all_duals(&self) -> impl Iterator<Item = &Vec<f64>> {
        self.predictors.iter().flat_map(|&one| &self.duals[one])
    }

    /// From a vector's coordinates to the weights of the predictors.
    fn weights(&self, coordinates: &[f64]) -> Vec<f64> {
        let mut weights = Vec::with_capacity(coordinates.len());
        vectorize!(simd => for dual in self.all_duals() {
            weights.push(dot(simd, dual, coordinates));
        });
        weights
    }

    /// From its products with the predictors to its coordinates.
    fn coordinates_of(&self, products: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut coordinates = vec![0.0; self.predictors.len()];
        vectorize!(_ => for (dual, product) in self.all_duals().zip(products) {
            add_scaled(&mut coordinates, product, dual);
        });
        coordinates
    }
}

fn inner(a: &[f64], b: &[f64]) -> f64 {
    vectorize!(simd => dot(simd, a, b))
}
