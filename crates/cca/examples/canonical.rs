//! Finds the combination of three sensors that follows a combination of two others.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use depmeter_cca::{Cca, Error};
use ndarray::Array2;

fn main() -> Result<(), Error> {
    let wave = |row: usize, pace: f64| (pace * (row * row) as f64).sin();
    let x = Array2::from_shape_fn((500, 3), |(row, column)| wave(row, [1.0, 1.7, 2.3][column]));
    let y = Array2::from_shape_fn((500, 2), |(row, column)| match column {
        0 => x[[row, 0]] - 2.0 * x[[row, 2]] + 0.1 * wave(row, 0.3),
        _ => wave(row, 2.9),
    });

    let fit = Cca::default().fit(x.view(), y.view())?;
    let weights = &fit.x.weights.column(0) / fit.x.weights[[0, 0]];
    println!("correlations: {:.3?}", fit.correlations);
    println!("weights of x: {weights:.2}");
    assert!((weights[2] + 2.0).abs() < 0.05);
    Ok(())
}
