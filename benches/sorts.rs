//! Time in units of one sort, which cancels most of what a noisy machine does to a timing.

use std::hint::black_box;
use std::time::Instant;

use criterion::measurement::{Measurement, ValueFormatter};
use criterion::{Bencher, Throughput};
use depmeter_measure::Random;

/// Criterion's measurement for [`in_sorts`].
pub(crate) struct Sorts;

/// Alternates `job` with `sort_unstable_by(f64::total_cmp)` on a copy of `rows` random values.
pub(crate) fn in_sorts<R>(
    bencher: &mut Bencher<'_, Sorts>,
    rows: usize,
    mut job: impl FnMut(usize) -> R,
) {
    let inputs: Vec<Vec<f64>> =
        (0..variants(rows)).map(|item| uniform(rows, item as u64)).collect();
    bencher.iter_custom(|iterations| {
        let (mut sorting, mut working) = (0.0, 0.0);
        for iteration in 0..iterations as usize {
            let mut copy = inputs[iteration % inputs.len()].clone();
            sorting += seconds(|| copy.sort_unstable_by(f64::total_cmp));
            black_box(copy);
            working += seconds(|| job(iteration % inputs.len()));
        }
        iterations as f64 * working / sorting
    });
}

/// Small inputs take turns, so that the processor cannot learn their branches by heart.
pub(crate) fn variants(rows: usize) -> usize {
    (64_000 / rows).max(1)
}

pub(crate) fn uniform(rows: usize, item: u64) -> Vec<f64> {
    let mut random = Random::new(1, "benchmark", item);
    (0..rows).map(|_| random.uniform()).collect()
}

fn seconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

impl Measurement for Sorts {
    type Intermediate = ();
    type Value = f64;

    fn start(&self) {}

    fn end(&self, (): ()) -> f64 {
        unreachable!("benchmarks in sorts time themselves")
    }

    fn add(&self, first: &f64, second: &f64) -> f64 {
        first + second
    }

    fn zero(&self) -> f64 {
        0.0
    }

    fn to_f64(&self, value: &f64) -> f64 {
        *value
    }

    fn formatter(&self) -> &dyn ValueFormatter {
        self
    }
}

impl ValueFormatter for Sorts {
    fn scale_values(&self, _typical: f64, _values: &mut [f64]) -> &'static str {
        "sorts"
    }

    fn scale_throughputs(
        &self,
        _typical: f64,
        _throughput: &Throughput,
        _values: &mut [f64],
    ) -> &'static str {
        "sorts"
    }

    fn scale_for_machines(&self, _values: &mut [f64]) -> &'static str {
        "sorts"
    }
}
