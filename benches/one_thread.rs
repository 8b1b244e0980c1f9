//! The set-up of the benchmarks that run on one thread.

use std::time::Duration;

use criterion::Criterion;

/// Keeps all work on the calling thread, and takes ten samples of each job.
pub(crate) fn criterion(warm_up: Duration, measurement: Duration) -> Criterion {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("no pool has been started");
    Criterion::default()
        .sample_size(10)
        .warm_up_time(warm_up)
        .measurement_time(measurement)
        .configure_from_args()
}
