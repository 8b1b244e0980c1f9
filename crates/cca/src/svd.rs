//! Singular values and vectors of small matrices.

use linfa_linalg::svd::SVD;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};

use crate::{Error, require_finite};

/// Jacobi's method converges quadratically, in about ten sweeps.
const MAX_SWEEPS: usize = 60;

/// A thin singular value decomposition: the matrix is `left · diag(values) · rightᵀ`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decomposition {
    /// Orthonormal columns.
    pub left: Array2<f64>,
    /// The singular values, largest first.
    pub values: Vec<f64>,
    /// Orthonormal columns.
    pub right: Array2<f64>,
}

/// The singular values, largest first.
///
/// # Errors
///
/// If the matrix is empty or not finite.
///
/// ```
/// let values = depmeter_cca::svd::values(ndarray::array![[0.0, 2.0], [-3.0, 0.0]].view())?;
/// assert!((values[0] - 3.0).abs() + (values[1] - 2.0).abs() < 1e-15);
/// # Ok::<(), depmeter_cca::Error>(())
/// ```
pub fn values(matrix: ArrayView2<'_, f64>) -> Result<Vec<f64>, Error> {
    // linfa-linalg never returns on NaN.
    require_finite("the matrix", matrix)?;
    let (_, values, _) = matrix.svd(false, false).map_err(|_| Error::Empty)?;
    let mut values = values.to_vec();
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    Ok(values)
}

/// The values with their vectors, by one-sided Jacobi rotations. The vectors of linfa-linalg are
/// wrong where values cluster, as canonical correlations near 1 do.
///
/// # Errors
///
/// If the matrix is empty or not finite.
///
/// ```
/// let svd = depmeter_cca::svd::decompose(ndarray::array![[3.0], [4.0]].view())?;
/// assert_eq!(svd.values, [5.0]);
/// assert_eq!(svd.left, ndarray::array![[0.6], [0.8]]);
/// # Ok::<(), depmeter_cca::Error>(())
/// ```
pub fn decompose(matrix: ArrayView2<'_, f64>) -> Result<Decomposition, Error> {
    require_finite("the matrix", matrix)?;
    let (len, count) = matrix.dim();
    if matrix.is_empty() {
        return Err(Error::Empty);
    } else if len < count {
        let Decomposition { left, values, right } = decompose(matrix.t())?;
        return Ok(Decomposition { left: right, values, right: left });
    }
    // Each row is a column of the matrix, followed by the combination that it has become.
    let exponent =
        libm::ilogb(matrix.fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest)));
    let mut work = Array2::zeros((count, len + count));
    work.slice_mut(s![.., ..len]).assign(&matrix.t().mapv(|value| libm::scalbn(value, -exponent)));
    work.slice_mut(s![.., len..]).diag_mut().fill(1.0);
    for _ in 0..MAX_SWEEPS {
        if !sweep(&mut work, len) {
            break;
        }
    }
    let norms: Vec<f64> = work.outer_iter().map(|row| norm(row.slice(s![..len]))).collect();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| norms[b].total_cmp(&norms[a]));
    let work = work.select(Axis(0), &order);
    let mut left = Array2::zeros((len, count));
    for (index, &source) in order.iter().enumerate() {
        let direction = if norms[source] > f64::EPSILON {
            &work.slice(s![index, ..len]) / norms[source]
        } else {
            orthogonal_to(left.view())
        };
        left.column_mut(index).assign(&direction);
    }
    let values = order.iter().map(|&source| libm::scalbn(norms[source], exponent)).collect();
    Ok(Decomposition { left, values, right: work.slice(s![.., len..]).t().to_owned() })
}

/// Makes each pair of rows orthogonal in their first `len` entries. Tells whether any was not.
fn sweep(work: &mut Array2<f64>, len: usize) -> bool {
    let mut rotated = false;
    for second in 1..work.nrows() {
        for first in 0..second {
            let (mut a, mut b) = work.multi_slice_mut((s![first, ..], s![second, ..]));
            let (head_a, head_b) = (a.slice(s![..len]), b.slice(s![..len]));
            let aa = head_a.dot(&head_a);
            let bb = head_b.dot(&head_b);
            let ab = head_a.dot(&head_b);
            if aa.min(bb) <= f64::EPSILON.powi(2)
                || ab.abs() <= 4.0 * f64::EPSILON * (aa * bb).sqrt()
            {
                continue;
            }
            let cotangent = (bb - aa) / (2.0 * ab);
            let tangent = cotangent.signum() / (cotangent.abs() + cotangent.hypot(1.0));
            let cosine = 1.0 / tangent.hypot(1.0);
            Zip::from(&mut a).and(&mut b).for_each(|a, b| {
                (*a, *b) = (cosine * (*a - tangent * *b), cosine * (*b + tangent * *a));
            });
            rotated = true;
        }
    }
    rotated
}

/// A unit vector orthogonal to the columns, which are orthonormal or zero and leave room for one.
fn orthogonal_to(columns: ArrayView2<'_, f64>) -> Array1<f64> {
    let covered = |axis: usize| norm(columns.row(axis));
    let axis = (0..columns.nrows()).min_by(|&a, &b| covered(a).total_cmp(&covered(b))).unwrap_or(0);
    let mut vector = -columns.dot(&columns.row(axis));
    vector[axis] += 1.0;
    &vector / norm(vector.view())
}

fn norm(vector: ArrayView1<'_, f64>) -> f64 {
    vector.dot(&vector).sqrt()
}
