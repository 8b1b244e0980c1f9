//! The Cholesky factor of a Gram matrix, grown one vector at a time.

use depmeter_simd::{dot, vectorize};

/// L with LLᵀ = G, for the vectors that were new enough to be kept. It suits vectors that are far
/// from collinear or exactly so; others need a [`Factor`](crate::Factor).
///
/// ```
/// // Of (2, 0), (4, 0) and (1, 3), the second adds nothing.
/// let mut factor = depmeter_cca::Cholesky::default();
/// assert_eq!(factor.push(vec![], 4.0), Some(2.0));
/// assert_eq!(factor.push(factor.coordinates(vec![8.0]), 16.0), None);
/// assert_eq!(factor.push(factor.coordinates(vec![2.0]), 10.0), Some(3.0));
/// assert_eq!(factor.coordinates(vec![2.0, 10.0]), [1.0, 3.0]);
/// assert_eq!(factor.weights(vec![1.0, 3.0]), [0.0, 1.0]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cholesky {
    /// Row i has i + 1 entries.
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// A vector is kept if this share of its squared norm is new.
    pub const NEW_SHARE: f64 = 1e-9;

    /// Takes in a vector by its [`coordinates`](Self::coordinates) and its squared norm. If it is
    /// kept, returns the norm of its new part.
    pub fn push(&mut self, mut coordinates: Vec<f64>, square: f64) -> Option<f64> {
        let new = square - coordinates.iter().map(|value| value * value).sum::<f64>();
        (new > Self::NEW_SHARE * square).then(|| {
            coordinates.push(new.sqrt());
            self.rows.push(coordinates);
            new.sqrt()
        })
    }

    /// From a vector's products with those kept to its coordinates in their orthonormal basis.
    pub fn coordinates(&self, mut products: Vec<f64>) -> Vec<f64> {
        vectorize!(simd => for (index, row) in self.rows.iter().enumerate().take(products.len()) {
            products[index] = (products[index] - dot(simd, &row[..index], &products)) / row[index];
        });
        products
    }

    /// From such coordinates to the weights of the kept vectors.
    pub fn weights(&self, mut coordinates: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.rows.iter().enumerate().take(coordinates.len()).rev() {
            coordinates[index] /= row[index];
            let weight = coordinates[index];
            depmeter_simd::add_scaled(&mut coordinates[..index], -weight, row);
        }
        coordinates
    }

    /// Forgets all but the first `count` vectors that were kept.
    pub fn truncate(&mut self, count: usize) {
        self.rows.truncate(count);
    }

    /// The rows of L.
    pub fn rows(&self) -> &[Vec<f64>] {
        &self.rows
    }
}
