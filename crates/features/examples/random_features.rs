//! Turns the ranks of two columns into the random features of the RDC.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use depmeter_features::{RandomFeatures, Ranking};
use ndarray::Array2;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let heights = Ranking::new(&[1.62, 1.80, 1.75, 1.58])?.copula();
    let masses = Ranking::new(&[55.0, 81.0, 90.5, 60.2])?.copula();
    let copula = Array2::from_shape_fn((4, 2), |(row, column)| [&heights, &masses][column][row]);

    let projection = RandomFeatures::default().k(3).s(2.0).seed(1).draw(copula.ncols())?;
    let features = projection.transform(copula.view())?;
    println!("{features:.3}");
    assert_eq!(features.dim(), (4, 3));
    Ok(())
}
