//! Ranks a column with ties, and then the latest values of a stream.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use depmeter_copula::{Error, Ranking, Sliding};

fn main() -> Result<(), Error> {
    let rain = [0.0, 12.5, 0.0, 3.1, 48.0, 0.0, 7.4];
    let ranking = Ranking::new(&rain)?;
    println!("ranks:  {:?}", ranking.ranks());
    println!("copula: {:.2?}", ranking.copula());

    let median = rain[ranking.order()[rain.len() / 2] as usize];
    println!("{} distinct values, with the median {median}", ranking.distinct());
    assert_eq!(median, 3.1);

    // A window keeps its values in order, so no step sorts it again.
    let mut window = Sliding::new(3);
    for value in rain {
        window.push(value);
    }
    println!("the last three, {:?}, rank as {:?}", window.values(), window.ranking(None).ranks());
    Ok(())
}
