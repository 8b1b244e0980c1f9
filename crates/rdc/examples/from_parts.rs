//! Builds the poster's RDC from its three steps, each of which is a crate, and compares it with `Rdc`.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use std::error::Error;

use depmeter_cca::Cca;
use depmeter_copula::Ranking;
use depmeter_features::RandomFeatures;
use depmeter_rdc::{PairMeasure, Rdc};
use ndarray::{Array1, Array2};

/// Steps 1 and 2, for one side.
fn features(side: &Array2<f64>) -> Result<Array2<f64>, Box<dyn Error>> {
    // 1. The copula: each value becomes its rank, as a share of the rows.
    let mut copula = side.clone();
    for mut column in copula.columns_mut() {
        let ranking = Ranking::new(&column.to_vec())?;
        column.assign(&Array1::from(ranking.copula()));
    }
    // 2. The sines of 20 random projections of it.
    let projection = RandomFeatures::default().draw(side.ncols())?;
    Ok(projection.transform(copula.view())?)
}

fn rdc(x: &Array2<f64>, y: &Array2<f64>) -> Result<f64, Box<dyn Error>> {
    // 3. The largest canonical correlation between the features of the two sides.
    let fit = Cca::default().fit(features(x)?.view(), features(y)?.view())?;
    Ok(fit.correlations[0])
}

fn main() -> Result<(), Box<dyn Error>> {
    let wave = |row: usize, pace: f64| (pace * (row * row) as f64).sin();
    let x = Array2::from_shape_fn((1000, 2), |(row, column)| wave(row, [1.0, 1.7][column]));
    let y = Array2::from_shape_fn((1000, 1), |(row, _)| {
        x[[row, 0]] * x[[row, 1]] + 0.5 * wave(row, 2.3)
    });

    let (from_parts, built_in) = (rdc(&x, &y)?, Rdc::default().score(&x, &y)?);
    println!("from the parts: {from_parts:.6}");
    println!("Rdc:            {built_in:.6}");
    // The weakest feature that is kept adds 1e-7 of its norm, so rounding reaches the eighth digit.
    assert!((from_parts - built_in).abs() < 1e-7);
    Ok(())
}
