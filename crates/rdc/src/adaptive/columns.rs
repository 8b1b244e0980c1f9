//! The kernel for two single columns.
//!
//! It walks the rows in order of x and sums the features of y within each bin of x, in registers.
//! The features of x are then applied once a bin, not once a row.

use depmeter_copula::gather;
use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, vectorize};
use ndarray::{Array2, s};

use super::basis::Basis;
use super::ladder::Ladder;

/// Features summed at a time: eight vectors of AVX2.
const WIDE: usize = 32;

/// Each side is a basis with its sorted rows. Row numbers are below `span`.
pub(super) fn ladder<'b>(
    x: (&'b Basis, &[u32]),
    y: (&'b Basis, &[u32]),
    span: usize,
) -> Ladder<'b> {
    let correlations = if x.0.stride < y.0.stride {
        correlations(y, x, span).reversed_axes()
    } else {
        correlations(x, y, span)
    };
    Ladder { correlations, variances: None, levels: [&x.0.levels, &y.0.levels], rows: x.1.len() }
}

fn correlations(
    (x, x_order): (&Basis, &[u32]),
    (y, y_order): (&Basis, &[u32]),
    span: usize,
) -> Array2<f64> {
    let y_bins = gather(&y.bins.of_rows(y_order, span), x_order);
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
    for (positions, x_bin) in &x.bins.runs {
        let mut sum = sums[usize::from(*x_bin)];
        for &y_bin in &y_bins[positions.clone()] {
            let features = &y.values[usize::from(y_bin) * y.stride + first..][..WIDTH];
            for (sum, features) in sum.iter_mut().zip(features.chunks_exact(lanes)) {
                *sum += S::f64s::from_slice(simd, features);
            }
        }
        sums[usize::from(*x_bin)] = sum;
    }
    for (feature, mut target) in products.rows_mut().into_iter().enumerate() {
        let mut total = zeros;
        for (sum, &value) in sums.iter().zip(x.values[feature..].iter().step_by(x.stride)) {
            total
                .iter_mut()
                .zip(&sum[..WIDTH / lanes])
                .for_each(|(total, sum)| *total = sum.mul_add(value, *total));
        }
        let target =
            &mut target.as_slice_mut().expect("a fresh array is contiguous")[first..first + WIDTH];
        for (total, target) in total.iter().zip(target.chunks_exact_mut(lanes)) {
            (*total * (1.0 / y_bins.len() as f64)).store_slice(target);
        }
    }
    WIDTH
}
