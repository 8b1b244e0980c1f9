//! Asks in two ways whether two samples differ.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use depmeter_stattests::{Error, KolmogorovSmirnov, MannWhitney};

fn main() -> Result<(), Error> {
    // They have the same middle, and differ in their spread.
    let narrow = Vec::from_iter((-50..50).map(|step| f64::from(step) + 0.5));
    let wide = Vec::from_iter(narrow.iter().map(|value| 4.0 * value));

    let shift = MannWhitney::default().test(&narrow, &wide)?;
    let any = KolmogorovSmirnov::default().test(&narrow, &wide)?;
    println!("Does one tend to be larger? p = {:.2}", shift.p_value);
    println!("Do they differ in any way?  p = {:.1e}", any.p_value);
    assert!(shift.p_value > 0.9 && any.p_value < 1e-5);
    Ok(())
}
