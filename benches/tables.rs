//! Whole tables and streams, on one thread.

mod one_thread;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use depmeter::analysis::{Frame, Pairs, Segments, Series, Watch};
use depmeter::{Error, JointMeasure, Measure, Mwp, Sample};
use depmeter_measure::Random;

const WINDOW: usize = 1000;

/// Columns that each follow one of some factors by this much, rounded to these steps, with a share of gaps.
#[derive(Clone, Copy)]
struct Drawn {
    rows: usize,
    columns: usize,
    loading: f64,
    steps_a_unit: f64,
    gaps: f64,
}

impl Drawn {
    fn values(self, random: &mut Random) -> Vec<Vec<f64>> {
        let factors =
            Vec::from_iter((0..self.columns.div_ceil(100) * self.rows).map(|_| random.normal()));
        let mut value = |factor: &f64| {
            let rounded = ((self.loading * factor + random.normal()) * self.steps_a_unit).round();
            if random.uniform() < self.gaps { f64::NAN } else { rounded }
        };
        let factors = factors.chunks(self.rows).cycle().take(self.columns);
        factors.map(|factor| factor.iter().map(&mut value).collect()).collect()
    }
}

/// A fresh frame has no rankings yet.
fn frame(columns: &[Vec<f64>]) -> Frame<'_> {
    let series = columns.iter().map(|values| Series::floats("x", values).expect("there are rows"));
    Frame::new(series).expect("the columns are equally long")
}

/// `xtask/peers/all_pairs.py` has such jobs beside their peers.
fn pairs(criterion: &mut Criterion, random: &mut Random) -> Result<(), Error> {
    let independent =
        Drawn { rows: 10_000, columns: 200, loading: 0.0, steps_a_unit: 1e12, gaps: 0.0 };
    let tied = Drawn { loading: 1.0, steps_a_unit: 100.0, ..independent };
    let genes = Drawn { rows: 64, columns: 3000, ..tied };
    let (all, mut group) = (Pairs::default(), criterion.benchmark_group("threads-1/pairs"));
    group.sampling_mode(SamplingMode::Flat);
    for (name, measure, drawn, pairs) in [
        ("rdc-10000x200", "rdc", independent, all),
        ("10000x200", "ardc", independent, all),
        ("10000x200-tied", "ardc", tied, all),
        ("10000x200-gaps", "ardc", Drawn { gaps: 0.03, ..independent }, all),
        ("1000000x20", "ardc", Drawn { rows: 1_000_000, columns: 20, ..independent }, all),
        ("64x3000-top", "ardc", genes, all.top(Some(15))),
        ("64x3000-fdr", "ardc", genes, all.fdr(Some(0.05))),
        (
            "200x1000-top",
            "ardc",
            Drawn { rows: 200, columns: 1000, ..independent },
            all.top(Some(1000)),
        ),
    ] {
        let (columns, measure) = (drawn.values(random), measure.parse::<Measure>()?.pair());
        let run = || pairs.run(&measure, &frame(&columns)).expect("the data are valid");
        group.bench_function(name, |bencher| bencher.iter(run));
    }

    let columns = Drawn { rows: 2000, columns: 40, ..tied }.values(random);
    let (frame, halves) = (frame(&columns), Vec::from_iter((0..2000).map(|row| Some(row % 2))));
    let compare = || {
        let segments = Segments::new(&frame, &halves, 0);
        for y in 1..columns.len() {
            (0..y).for_each(|x| _ = segments.difference(x, y).expect("the data are valid"));
        }
    };
    group.bench_function("2000x40-segments", |bencher| bencher.iter(compare));
    group.finish();
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut criterion = one_thread::criterion(Duration::from_millis(300), Duration::from_secs(2));
    let mut random = Random::new(1, "benchmark", 0);

    pairs(&mut criterion, &mut random)?;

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
