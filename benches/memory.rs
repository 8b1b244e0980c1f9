//! The most memory that a score of two columns takes, beyond its input.

#![expect(clippy::print_stdout, reason = "the figures are this program's output")]

use depmeter::{Error, Measure, PairMeasure};
use depmeter_measure::Random;
use peak_alloc::PeakAlloc;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

fn main() -> Result<(), Error> {
    let mut random = Random::new(1, "benchmark", 0);
    for rows in [1_000_000, 10_000_000] {
        let [x, y]: [Vec<f64>; 2] = [(); 2].map(|()| (0..rows).map(|_| random.uniform()).collect());
        for name in ["rdc", "mwp", "spearman", "kendall", "dcor"] {
            MEMORY.reset_peak_usage();
            let input = MEMORY.current_usage();
            name.parse::<Measure>()?.pair().score(&x, &y)?;
            println!(
                "{name}/{rows}: {:.1} bytes a row",
                (MEMORY.peak_usage() - input) as f64 / f64::from(rows)
            );
        }
    }
    Ok(())
}
