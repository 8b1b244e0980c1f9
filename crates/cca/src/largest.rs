//! The largest singular value of a small block, found only if it matters.

use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, vectorize};
use ndarray::{Array1, ArrayView2};

/// After this many squarings, eigenvalues that have not parted are equal to rounding.
const MAX_SQUARINGS: usize = 50;

/// Finds the largest singular value of many small blocks, in memory that it keeps between them.
///
/// ```
/// let block = ndarray::array![[0.0, 2.0], [-3.0, 0.0]];
/// let mut largest = depmeter_cca::LargestSingularValue::default();
/// assert!((largest.square_above(block.view(), 8.0).unwrap() - 9.0).abs() < 1e-12);
/// assert_eq!(largest.square_above(block.view(), 10.0), None);
/// ```
#[derive(Debug, Default)]
pub struct LargestSingularValue {
    // Square matrices whose rows are padded to whole vectors.
    input: Vec<f64>,
    gram: Vec<f64>,
    power: Vec<f64>,
}

impl LargestSingularValue {
    /// The square of the largest singular value, if it is above `threshold`. To learn that it is
    /// not costs far less than to find it.
    pub fn square_above(&mut self, block: ArrayView2<'_, f64>, threshold: f64) -> Option<f64> {
        let tall = if block.nrows() < block.ncols() { block.reversed_axes() } else { block };
        let size = tall.ncols();
        let stride = tall.ncols().next_multiple_of(MAX_LANES);
        self.input.clear();
        self.input.resize(tall.nrows() * stride, 0.0);
        for (row, target) in self.input.chunks_exact_mut(stride).enumerate() {
            for (column, target) in target[..size].iter_mut().enumerate() {
                *target = tall[[row, column]];
            }
        }
        vectorize!(simd => {
            // The sum of all squared singular values is a bound, and for a vector the answer.
            let total = depmeter_simd::dot(simd, &self.input, &self.input);
            if total <= threshold || size == 1 {
                return (total > threshold).then_some(total);
            }
            gram(simd, &self.input, size, 1.0, &mut self.gram);
            self.input.clone_from(&self.gram);
            if is_all_below(&mut self.input, size, threshold) {
                None
            } else {
                Some(self.largest_eigenvalue(simd, size, total))
            }
        })
    }

    /// The unit vectors of the rows and of the columns that belong to the value which
    /// [`square_above`](Self::square_above) has just found for this block.
    ///
    /// # Panics
    ///
    /// If the last value found was of a smaller block.
    pub fn directions(&self, block: ArrayView2<'_, f64>) -> [Array1<f64>; 2] {
        let is_wide = block.nrows() < block.ncols();
        let tall = if is_wide { block.reversed_axes() } else { block };
        let size = tall.ncols();
        let stride = size.next_multiple_of(MAX_LANES);
        let mut short = Array1::ones(1);
        if size > 1 {
            // Each row of the projection is a multiple of the vector, and the longest is the safest.
            let diagonal = |row: &usize| self.power[row * (stride + 1)];
            let row = (0..size).max_by(|a, b| diagonal(a).total_cmp(&diagonal(b))).unwrap_or(0);
            short = Array1::from(self.power[row * stride..][..size].to_vec());
        }
        let unit = |vector: Array1<f64>| &vector / vector.dot(&vector).sqrt();
        let (long, short) = (unit(tall.dot(&short)), unit(short));
        if is_wide { [short, long] } else { [long, short] }
    }

    /// Repeated squaring leaves only the leading eigenvector's projection.
    #[inline(always)]
    fn largest_eigenvalue<S: Simd>(&mut self, simd: S, size: usize, total: f64) -> f64 {
        let stride = size.next_multiple_of(MAX_LANES);
        self.power.clone_from(&self.gram);
        let mut trace = total;
        for _ in 0..MAX_SQUARINGS {
            std::mem::swap(&mut self.power, &mut self.input);
            gram(simd, &self.input, size, 1.0 / (trace * trace), &mut self.power);
            trace = self.power.iter().step_by(stride + 1).sum();
            // The other eigenvalues' share was below 1e-7, and has just been squared.
            if trace > 1.0 - 1e-7 {
                break;
            }
        }
        depmeter_simd::dot(simd, &self.power, &self.gram) / trace
    }
}

/// `scale`·MᵀM, for a matrix of `size` columns.
#[inline(always)]
fn gram<S: Simd>(simd: S, matrix: &[f64], size: usize, scale: f64, product: &mut Vec<f64>) {
    let (stride, lanes) = (size.next_multiple_of(MAX_LANES), S::f64s::LEN);
    product.resize(size.next_multiple_of(4) * stride, 0.0);
    for (quartet, targets) in product.chunks_exact_mut(4 * stride).enumerate() {
        for start in (0..stride).step_by(lanes) {
            let mut sums = [S::f64s::splat(simd, 0.0); 4];
            for row in matrix.chunks_exact(stride).filter(|_| start < size) {
                let values = S::f64s::from_slice(simd, &row[start..start + lanes]);
                sums.iter_mut()
                    .zip(&row[4 * quartet..4 * quartet + 4])
                    .for_each(|(sum, &factor)| *sum = values.mul_add(factor, *sum));
            }
            for (index, sum) in sums.into_iter().enumerate() {
                (sum * scale).store_slice(&mut targets[index * stride + start..][..lanes]);
            }
        }
    }
}

/// Whether threshold·I − matrix is positive definite, by elimination. The matrix is used up.
#[inline(always)]
fn is_all_below(matrix: &mut [f64], size: usize, threshold: f64) -> bool {
    let stride = size.next_multiple_of(MAX_LANES);
    for pivot in 0..size {
        let (row, below) = matrix[pivot * stride..size * stride].split_at_mut(stride);
        if row[pivot] >= threshold {
            return false;
        }
        let inverse = 1.0 / (threshold - row[pivot]);
        for other in below.chunks_exact_mut(stride) {
            let factor = other[pivot] * inverse;
            for (other, row) in
                other.as_chunks_mut::<MAX_LANES>().0.iter_mut().zip(row.as_chunks::<MAX_LANES>().0)
            {
                *other = std::array::from_fn(|lane| other[lane] + factor * row[lane]);
            }
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use ndarray_rand::RandomExt;
    use ndarray_rand::rand::SeedableRng;
    use ndarray_rand::rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn it_equals_a_full_decomposition() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let shapes = [(1, 5), (2, 2), (3, 32), (16, 16), (32, 8), (5, 7), (40, 37)];
        let blocks: Vec<_> = shapes
            .iter()
            .map(|&shape| Array2::random_using(shape, StandardNormal, &mut random))
            .chain([Array2::eye(6)])
            .collect();
        for level in depmeter_simd::levels() {
            let mut scratch = LargestSingularValue::default();
            for block in &blocks {
                let expected = crate::svd::values(block.view()).unwrap()[0].powi(2);
                let mut above = |share: f64| {
                    depmeter_simd::with_level(level, || {
                        scratch.square_above(block.view(), share * expected)
                    })
                };
                assert!(
                    (above(0.999).unwrap() / expected - 1.0).abs() < 1e-12
                        && above(1.001).is_none()
                );
                above(0.0);
                let [left, right] = scratch.directions(block.view());
                assert!((left.dot(&block.dot(&right)).powi(2) / expected - 1.0).abs() < 1e-10);
            }
        }
    }
}
