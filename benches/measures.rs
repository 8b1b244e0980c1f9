//! The main jobs, from raw data to result.

mod sorts;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode};
use depmeter::compare::{DistanceCorrelation, Kendall, Spearman};
use depmeter::{AdaptiveRdc, Error, JointMeasure, Mwp, PairMeasure, Rdc, Sample};
use depmeter_simd::{levels, with_level};
use rayon::{ThreadPool, ThreadPoolBuilder};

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

type Shape = fn(f64, f64, f64) -> f64;

/// A value from a uniform one, its row and the number of rows.
const SHAPES: [(&str, Shape); 8] = [
    ("uniform", |u, _, _| u),
    ("cauchy", |u, _, _| (std::f64::consts::PI * (u - 0.5)).tan()),
    ("five-level", |u, _, _| (5.0 * u).floor()),
    ("rounded", |u, _, _| (1e4 * u).round() / 100.0),
    ("short-ties", |u, _, rows| (u * rows / 5.0).floor()),
    ("90%-zeros", |u, _, _| (u - 0.9).max(0.0)),
    ("sorted", |_, row, _| row),
    ("time-stamps", |u, _, _| if u < 0.01 { -999.0 } else { 1.7e9 + 1e6 * u }),
];

fn main() {
    let mut criterion = Criterion::default()
        .with_measurement(Sorts)
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    sizes(&mut criterion, 1, &[1000, 100_000, 1_000_000]);
    sizes(&mut criterion, 2, &[1_000_000]);
    shapes(&mut criterion);
    instruction_sets(&mut criterion);
}

fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}

fn table(rows: usize, variant: usize) -> Vec<Vec<f64>> {
    (0..6).map(|column| uniform(rows, (100 + 6 * variant + column) as u64)).collect()
}

fn sizes(criterion: &mut Criterion<Sorts>, threads: usize, sizes: &[usize]) {
    let pool = pool(threads);
    let mut group = criterion.benchmark_group(format!("threads-{threads}"));
    group.sampling_mode(SamplingMode::Flat);
    for &rows in sizes {
        let tables: Vec<_> = (0..variants(rows)).map(|variant| table(rows, variant)).collect();
        for (name, job) in JOBS {
            let work = |variant: usize| job(&tables[variant]).expect("the data are valid");
            group.bench_function(BenchmarkId::new(name, rows), |bencher| {
                pool.install(|| in_sorts(bencher, rows, work));
            });
        }
    }
    group.finish();
}

fn shapes(criterion: &mut Criterion<Sorts>) {
    let pool = pool(1);
    let mut group = criterion.benchmark_group("threads-1/shapes");
    group.sampling_mode(SamplingMode::Flat).measurement_time(Duration::from_millis(600));
    for rows in [100_000, 1_000_000] {
        for (shape, value) in SHAPES {
            let shaped = |(&u, row): (&f64, u32)| value(u, row.into(), rows as f64);
            let table =
                [100, 101].map(|item| uniform(rows, item).iter().zip(0..).map(shaped).collect());
            for (name, job) in
                JOBS.into_iter().filter(|job| ["ardc", "rdc", "mwp"].contains(&job.0))
            {
                let work = |_| job(&table).expect("the data are valid");
                group.bench_function(
                    BenchmarkId::new(format!("{name}/{shape}"), rows),
                    |bencher| {
                        pool.install(|| in_sorts(bencher, rows, work));
                    },
                );
            }
        }
    }
    group.finish();
}

/// Each job on every instruction set that the host has.
fn instruction_sets(criterion: &mut Criterion<Sorts>) {
    const ROWS: usize = 100_000;
    let (pool, table) = (pool(1), table(ROWS, 0));
    let mut group = criterion.benchmark_group("threads-1/instructions");
    group.sampling_mode(SamplingMode::Flat).measurement_time(Duration::from_millis(600));
    for (name, job) in JOBS {
        for level in levels() {
            let set: String = format!("{level:?}").chars().take_while(|&c| c != '(').collect();
            let work = |_| with_level(level, || job(&table)).expect("the data are valid");
            group.bench_function(BenchmarkId::new(name, set), |bencher| {
                pool.install(|| in_sorts(bencher, ROWS, work));
            });
        }
    }
    group.finish();
}
