//! The kernel for two single columns.
//!
//! It walks the rows in order of x and sums the features of y within each bin of x, in registers.
//! The features of x are then applied once a bin, not once a row.

use depmeter_copula::gather;
use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, vectorize};
use ndarray::{Array2, s};

use super::{Basis, SortedBasis};

/// Features summed at a time: eight vectors of AVX2.
const WIDE: usize = 32;

/// The correlation of each feature of x with each of y. Both have the same rows, whose numbers are
/// below `rows`.
///
/// # Panics
///
/// If a basis was made for another number of rows than it is given.
pub fn correlations(x: SortedBasis<'_>, y: SortedBasis<'_>, rows: usize) -> Array2<f64> {
    // A row costs as much as y has features.
    if x.basis.stride < y.basis.stride {
        return correlations(y, x, rows).reversed_axes();
    }
    let y_bins = gather(&y.basis.bins.of_rows(y.order, rows), x.order);
    let (x, y) = (x.basis, y.basis);
    let mut products = Array2::zeros((x.count(), y.stride));
    let mut first = 0;
    while first < y.stride {
        first += vectorize!(simd => match y.stride - first {
            WIDE.. => multiply::<_, WIDE>(simd, x, y, &y_bins, first, &mut products),
            _ => multiply::<_, MAX_LANES>(simd, x, y, &y_bins, first, &mut products),
        });
    }
    products.slice_move(s![.., ..y.count()])
}

/// Fills the `WIDTH` columns of `products` from `first` on, and returns their number.
#[inline(always)]
fn multiply<S: Simd, const WIDTH: usize>(
    simd: S,
    x: &Basis,
    y: &Basis,
    y_bins: &[u8],
    first: usize,
    products: &mut Array2<f64>,
) -> usize {
    let lanes = S::f64s::LEN;
    let zeros = [S::f64s::splat(simd, 0.0); WIDE / 2];
    let mut sums = vec![zeros; x.bins.sizes.len()];
    for run in &x.bins.runs {
        let mut sum = sums[usize::from(run.bin)];
        for &y_bin in &y_bins[run.positions.clone()] {
            let features = &y.values[usize::from(y_bin) * y.stride + first..][..WIDTH];
            for (sum, features) in sum.iter_mut().zip(features.chunks_exact(lanes)) {
                *sum += S::f64s::from_slice(simd, features);
            }
        }
        sums[usize::from(run.bin)] = sum;
    }
    for (feature, mut target) in products.rows_mut().into_iter().enumerate() {
        let mut total = zeros;
        for (sum, &value) in sums.iter().zip(x.values[feature..].iter().step_by(x.stride)) {
            for (total, sum) in total.iter_mut().zip(&sum[..WIDTH / lanes]) {
                *total = sum.mul_add(value, *total);
            }
        }
        let target =
            &mut target.as_slice_mut().expect("a fresh array is contiguous")[first..first + WIDTH];
        for (total, target) in total.iter().zip(target.chunks_exact_mut(lanes)) {
            (*total * (1.0 / y_bins.len() as f64)).store_slice(target);
        }
    }
    WIDTH
}
