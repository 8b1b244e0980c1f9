//! Gram-Schmidt in column order, with a rank cut.

use depmeter_simd::add_scaled;
use ndarray::{Array2, ArrayView2};

/// What is left of a column below this share of its uncentred norm is rounding error.
const NOISE: f64 = 1e-13;

/// An orthonormal basis of centred columns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Basis {
    /// The columns that added a direction, in order.
    pub kept: Vec<usize>,
    /// The basis: one column for each kept column, in the coordinates after the first.
    pub vectors: Array2<f64>,
    /// The combinations of the input columns that give the basis. Dropped columns have weight 0.
    pub weights: Array2<f64>,
}

impl Basis {
    /// Takes the columns in order, and keeps one if its part orthogonal to those already kept has
    /// at least `tolerance` of its centred norm.
    ///
    /// The columns are given by their coordinates in any orthonormal system whose first axis is
    /// the constant. To centre a column is then to drop its first coordinate.
    ///
    /// ```
    /// let coordinates = ndarray::array![[5.0, 7.0, 1.0], [2.0, 4.0, 3.0], [0.0, 0.0, 3.0]];
    /// assert_eq!(depmeter_cca::Basis::new(coordinates.view(), 1e-7).kept, [0, 2]);
    /// ```
    pub fn new(coordinates: ArrayView2<'_, f64>, tolerance: f64) -> Self {
        let len = coordinates.nrows().saturating_sub(1);
        let columns = coordinates.ncols();
        // Each vector is followed by its weights, so that one operation updates both.
        let stride = len + columns;
        let (mut kept, mut found) = (Vec::new(), Vec::<f64>::new());
        let mut candidate = vec![0.0; stride];
        for (index, column) in coordinates.columns().into_iter().enumerate() {
            if kept.len() == len {
                break;
            }
            candidate.fill(0.0);
            candidate[..len]
                .iter_mut()
                .enumerate()
                .for_each(|(axis, value)| *value = column[axis + 1]);
            candidate[len + index] = 1.0;
            let norm = |vector: &[f64]| dot(&vector[..len], vector).sqrt();
            let centred = norm(&candidate);
            let threshold =
                (tolerance * centred).max(NOISE * column[0].abs()).max(f64::MIN_POSITIVE);
            // The second pass restores the orthogonality that cancellation cost the first.
            let survives = (0..2).all(|_| {
                for vector in found.chunks_exact(stride) {
                    let overlap = dot(&vector[..len], &candidate);
                    // The weights of later columns are still 0.
                    add_scaled(&mut candidate, -overlap, &vector[..len + index]);
                }
                norm(&candidate) >= threshold
            });
            if survives {
                let scale = 1.0 / norm(&candidate);
                found.extend(candidate.iter().map(|value| value * scale));
                kept.push(index);
            }
        }
        let part = |rows, skip| {
            Array2::from_shape_fn((rows, kept.len()), |(i, j)| found[j * stride + skip + i])
        };
        Self { vectors: part(len, 0), weights: part(columns, len), kept }
    }
}

/// Four sums side by side, in the same order on every instruction set.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) =
        (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| a * b).chain(sums).sum()
}
