//! Scores the subspaces of a table in which any two columns are independent, and all three are not.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use depmeter_mcde::{Error, Mwp, Sample};

fn main() -> Result<(), Error> {
    // A full grid is more even than chance, so its pairs score below the 0.5 of noise.
    let a = Vec::from_iter((0..2500).map(|row| f64::from(row / 50)));
    let b = Vec::from_iter((0..2500).map(|row| f64::from(row % 50)));
    let c = Vec::from_iter(a.iter().zip(&b).map(|(a, b)| (a + b) % 50.0));

    // Each column is ranked once, however many subspaces are taken.
    let table = Sample::from_columns([&a, &b, &c])?;
    let mwp = Mwp::default().iterations(1000);
    for columns in [&[0, 1][..], &[0, 2], &[1, 2], &[0, 1, 2]] {
        let contrast = mwp.contrast(&table.select(columns)?)?;
        println!("{columns:?}: {:.2} ± {:.2}", contrast.score, contrast.bound(0.95)?);
        assert_eq!(contrast.score > 0.7, columns.len() == 3);
    }
    Ok(())
}
