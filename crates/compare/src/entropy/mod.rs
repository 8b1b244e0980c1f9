//! Measures that cut columns into bins and compare entropies.

mod cmi;
mod cumulative;
mod mac;
mod merge;
mod mic;
mod partition;
mod uds;

pub use cmi::Cmi;
pub use mac::Mac;
pub use mic::Mic;
pub use uds::Uds;

/// The bins with which UDS and MAC begin, as in their papers.
const DEFAULT_BINS: usize = 20;

/// Scores this close are tied, and the earliest wins. Exact ties are common, and would otherwise be
/// settled by rounding.
const TIED: f64 = 1e-12;

/// The earliest candidate with the highest score. There must be one.
fn best<T>(candidates: impl Iterator<Item = (f64, T)>) -> (f64, T) {
    let candidates: Vec<(f64, T)> = candidates.collect();
    let highest = candidates.iter().map(|candidate| candidate.0).fold(f64::NEG_INFINITY, f64::max);
    candidates
        .into_iter()
        .find(|candidate| candidate.0 >= highest - TIED)
        .expect("a column that varies has a candidate")
}

fn check_bins(bins: usize) -> Result<(), depmeter_measure::Error> {
    depmeter_measure::Error::check_range("bins", 2..=100, bins)
}
