//! Whole tables and streams, on one thread.

mod one_thread;

use std::time::Duration;

use criterion::{SamplingMode, Throughput};
use depmeter::analysis::{Frame, Pairs, Series, Watch};
use depmeter::{Error, JointMeasure, Measure, Mwp, Sample};
use depmeter_measure::Random;

const WINDOW: usize = 1000;

fn main() -> Result<(), Error> {
    let mut criterion = one_thread::criterion(Duration::from_millis(300), Duration::from_secs(2));
    let mut random = Random::new(1, "benchmark", 0);

    let mut group = criterion.benchmark_group("threads-1/pairs-200x10000");
    group.sampling_mode(SamplingMode::Flat);
    for (name, missing) in [("rdc", 0.0), ("ardc", 0.0), ("ardc", 0.05)] {
        let mut cell = || if random.uniform() < missing { f64::NAN } else { random.uniform() };
        let (columns, measure): (Vec<Vec<f64>>, Measure) =
            ((0..200).map(|_| (0..10_000).map(|_| cell()).collect()).collect(), name.parse()?);
        let run = || {
            Pairs::default().run(
                &measure.pair(),
                &Frame::new(
                    columns
                        .iter()
                        .map(|values| Series::floats("x", values))
                        .collect::<Result<Vec<_>, _>>()?,
                )?,
            )
        };
        group.bench_function(format!("{name}-missing-{missing}"), |bencher| {
            bencher.iter(|| run().expect("the data are valid"))
        });
    }
    group.finish();

    let mut group = criterion.benchmark_group("threads-1/top-pairs-1000x200");
    group.sampling_mode(SamplingMode::Flat);
    let mut column = |_| Series::floats("x", Vec::from_iter((0..200).map(|_| random.uniform())));
    let frame = Frame::new((0..1000).map(&mut column).collect::<Result<Vec<_>, _>>()?)?;
    let top = || Pairs::default().top(Some(1000)).run(&Measure::default().pair(), &frame);
    group.bench_function("ardc", |bencher| bencher.iter(|| top().expect("the data are valid")));
    group.finish();

    let mut group = criterion.benchmark_group("threads-1/mwp-every-row");
    group.throughput(Throughput::Elements(1));
    let columns: [Vec<f64>; 3] =
        [(); 3].map(|()| (0..100 * WINDOW).map(|_| random.uniform()).collect());
    let mut starts = (0..99 * WINDOW).cycle();
    // Alarms are off, so that both sides do the same job.
    let mut monitor = Watch::new(WINDOW)
        .step(Some(1))
        .false_alarms(0.0)
        .start(Mwp::default(), vec![String::new(); 3])?;
    let mut push = |row: usize| {
        monitor.push(&columns.each_ref().map(|column| column[row])).expect("the data are valid")
    };
    (0..WINDOW).for_each(|row| drop(push(row)));
    group.bench_function("updated", |bencher| bencher.iter(|| starts.next().map(&mut push)));
    let rebuild = |start: usize| {
        Mwp::default().score(&Sample::from_columns(
            columns.iter().map(|column| &column[start..start + WINDOW]),
        )?)
    };
    group.bench_function("rebuilt", |bencher| bencher.iter(|| starts.next().map(rebuild)));
    group.finish();
    Ok(())
}
