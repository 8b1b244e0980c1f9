//! Shows what five classical measures make of a line and of a parabola.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use depmeter_compare::{DistanceCorrelation, Error, Kendall, PairMeasure, Pearson, Spearman, Xi};

fn show(name: &str, measure: &impl PairMeasure) -> Result<(), Error> {
    let x = Vec::from_iter((-100..=100).map(f64::from));
    let line = Vec::from_iter(x.iter().map(|x| 3.0 * x + 1.0));
    let parabola = Vec::from_iter(x.iter().map(|x| x * x));
    let (of_line, of_parabola) = (measure.score(&x, &line)?, measure.score(&x, &parabola)?);
    println!("{name:10}{of_line:6.2}{of_parabola:10.2}");
    assert!(of_line > 0.98);
    Ok(())
}

fn main() -> Result<(), Error> {
    println!("{:10}{:>6}{:>10}", "", "line", "parabola");
    show("Pearson", &Pearson)?;
    show("Spearman", &Spearman)?;
    show("Kendall", &Kendall)?;
    show("dCor", &DistanceCorrelation::default())?;
    show("xi", &Xi::default())
}
