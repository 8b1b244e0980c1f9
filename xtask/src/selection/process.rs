//! The Gaussian-process mean by which a set of columns is judged.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use crate::trial::quantile;

/// The squared error on the test rows, as a share of their variance. The kernel is exp(−d²/median
/// d²) and the noise variance 1.
pub(super) fn normalised_error(
    x: ArrayView2<'_, f64>,
    y: ArrayView1<'_, f64>,
    test_x: ArrayView2<'_, f64>,
    test_y: ArrayView1<'_, f64>,
) -> f64 {
    let squares = squared_distances(x, x);
    let apart: Vec<f64> = squares
        .indexed_iter()
        .filter(|&((i, j), &square)| i < j && square > 1e-12)
        .map(|entry| *entry.1)
        .collect();
    let median = if apart.is_empty() { 1.0 } else { quantile(&apart, 0.5) };
    let kernel = |squares: Array2<f64>| squares.mapv_into(|square| (-square / median).exp());
    let weights = solve(&(kernel(squares) + Array2::<f64>::eye(y.len())), y);
    let blocks = test_x.axis_chunks_iter(Axis(0), 256).zip(test_y.axis_chunks_iter(Axis(0), 256));
    let errors = blocks.map(|(rows, truth)| {
        (kernel(squared_distances(rows, x)).dot(&weights) - truth).mapv(|error| error * error).sum()
    });
    errors.sum::<f64>() / (test_y.len() as f64 * test_y.var(0.0))
}

fn squared_distances(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Array2<f64> {
    let norms = |rows: ArrayView2<'_, f64>| rows.map_axis(Axis(1), |row| row.dot(&row));
    -2.0 * a.dot(&b.t()) + norms(a).insert_axis(Axis(1)) + norms(b)
}

/// Conjugate gradients. The unit noise keeps the matrix well conditioned, so they take few steps.
fn solve(matrix: &Array2<f64>, target: ArrayView1<'_, f64>) -> Array1<f64> {
    let mut solution = Array1::zeros(target.len());
    let mut residual = target.to_owned();
    let mut direction = target.to_owned();
    let mut size = residual.dot(&residual);
    while size > 1e-20 * target.dot(&target) {
        let image = matrix.dot(&direction);
        let step = size / direction.dot(&image);
        solution.scaled_add(step, &direction);
        residual.scaled_add(-step, &image);
        let before = std::mem::replace(&mut size, residual.dot(&residual));
        direction = &residual + size / before * direction;
    }
    solution
}

#[test]
fn two_rows_by_hand() {
    // The kernel between the rows is c = 1/e, so the fit is ±(1 − c)/(2 − c) and misses by
    // 1/(2 − c).
    let x = ndarray::array![[0.0], [3.0]];
    let y = ndarray::array![1.0, -1.0];
    let expected = (2.0 - (-1.0_f64).exp()).powi(-2);
    assert!((normalised_error(x.view(), y.view(), x.view(), y.view()) - expected).abs() < 1e-14);
}
