//! The main jobs, from raw data to result.

mod sorts;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode};
use depmeter::compare::{DistanceCorrelation, Kendall, Spearman};
use depmeter::{AdaptiveRdc, Error, JointMeasure, Mwp, PairMeasure, Rdc, Sample};

use sorts::{Sorts, in_sorts, uniform, variants};

type Job = fn(&[Vec<f64>]) -> Result<f64, Error>;

const JOBS: [(&str, Job); 8] = [
    ("ardc", |data| Ok(AdaptiveRdc.test(&data[0], &data[1])?.p_value)),
    ("rdc", |data| Rdc::default().score(&data[0], &data[1])),
    ("rdc-5-against-1", |data| Rdc::default().score(&Sample::from_columns(&data[..5])?, &data[5])),
    ("mwp", |data| Mwp::default().score(&Sample::from_columns(&data[..2])?)),
    ("mwp-5", |data| Mwp::default().score(&Sample::from_columns(&data[..5])?)),
    ("spearman", |data| Spearman.score(&data[0], &data[1])),
    ("kendall", |data| Kendall.score(&data[0], &data[1])),
    ("dcor", |data| DistanceCorrelation::default().score(&data[0], &data[1])),
];

type Shape = fn(f64, f64) -> f64;

/// A value from a uniform one and the row's place from 0 to 1.
const SHAPES: [(&str, Shape); 7] = [
    ("uniform", |u, _| u),
    ("cauchy", |u, _| (std::f64::consts::PI * (u - 0.5)).tan()),
    ("five-level", |u, _| (5.0 * u).floor()),
    ("rounded", |u, _| (1e4 * u).round() / 100.0),
    ("90%-zeros", |u, _| (u - 0.9).max(0.0)),
    ("sorted", |_, place| place),
    ("time-stamps", |u, _| if u < 0.01 { -999.0 } else { 1.7e9 + 1e6 * u }),
];

fn main() {
    let criterion = Criterion::default()
        .with_measurement(Sorts)
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    for (threads, sizes) in [(1, &[1000, 100_000, 1_000_000][..]), (2, &[1_000_000])] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .expect("threads can be started");
        let mut group = criterion.benchmark_group(format!("threads-{threads}"));
        group.sampling_mode(SamplingMode::Flat);
        for &rows in sizes {
            let table = |variant: usize| {
                (0..6).map(|column| uniform(rows, (100 + 6 * variant + column) as u64)).collect()
            };
            let tables: Vec<Vec<Vec<f64>>> = (0..variants(rows)).map(table).collect();
            for (name, job) in JOBS {
                group.bench_function(BenchmarkId::new(name, rows), |bencher| {
                    pool.install(|| {
                        in_sorts(bencher, rows, |variant| {
                            job(&tables[variant]).expect("the data are valid")
                        })
                    });
                });
            }
        }
        group.finish();
    }

    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("threads can be started");
    let mut group = criterion.benchmark_group("threads-1/shapes");
    group.sampling_mode(SamplingMode::Flat).measurement_time(Duration::from_millis(600));
    for (rows, (shape, value)) in
        [100_000, 1_000_000].into_iter().flat_map(|rows| SHAPES.map(|shape| (rows, shape)))
    {
        let table = [100, 101].map(|item| {
            uniform(rows, item)
                .iter()
                .zip(0..)
                .map(|(&u, row)| value(u, f64::from(row) / rows as f64))
                .collect()
        });
        for (name, job) in JOBS.into_iter().filter(|job| ["ardc", "rdc", "mwp"].contains(&job.0)) {
            group.bench_function(BenchmarkId::new(format!("{name}/{shape}"), rows), |bencher| {
                pool.install(|| {
                    in_sorts(bencher, rows, |_| job(&table).expect("the data are valid"))
                });
            });
        }
    }
    group.finish();
}
