//! What holds for all data.

use depmeter::copula::Ranking;
use depmeter::{Error, JointMeasure, Measure, PairMeasure, Permutations, Sample};
use depmeter_measure::Random;
use depmeter_simd::{levels, with_level};
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const OF_RANKS: [&str; 11] =
    ["ardc", "rdc", "mwp", "ksp", "spearman", "kendall", "chsic", "mic", "xi", "ms", "hics"];

/// Rounding, as RDC's rank cut at 1e-7 magnifies it.
const TOLERANCE: f64 = 1e-7;

type Columns = [Vec<f64>; 2];

/// Two columns, from independent to functional: continuous, heavy-tailed, coarse or mostly zero.
fn columns(seed: u64, rows: usize, kinds: [usize; 2]) -> Columns {
    let mut random = Random::new(seed, "columns", 0);
    let noise = 3.0 * random.uniform().powi(2);
    let x: Vec<f64> = (0..rows).map(|_| random.normal()).collect();
    let y = x.iter().map(|x| x.sin() + x * x / 3.0 + noise * random.normal()).collect();
    let mut kinds = kinds.into_iter();
    [x, y].map(|values: Vec<f64>| {
        let kind = kinds.next().unwrap();
        values
            .into_iter()
            .map(|value| {
                [value, value.powi(5), (2.0 * value).round(), (value - 0.5).max(0.0)][kind]
            })
            .collect()
    })
}

/// Data on which no measure has an excuse for an error.
fn is_ordinary(data: &Columns) -> bool {
    data.iter().all(|values| values.len() >= 50 && Ranking::new(values).unwrap().distinct() >= 10)
}

fn score(measure: &Measure, data: &Columns) -> Result<f64, Error> {
    let score = measure.pair().score(&data[0], &data[1]);
    let is_tied = data.iter().any(|values| Ranking::new(values).unwrap().has_ties());
    let is_excused = !is_ordinary(data) || (is_tied && measure.about().name == "ii");
    assert!(score.is_ok() || is_excused, "{measure}: {score:?}");
    score
}

#[track_caller]
fn assert_alike(measure: &Measure, a: Result<f64, Error>, b: Result<f64, Error>) {
    match (a, b) {
        (Ok(a), Ok(b)) => {
            assert!((a - b).abs() <= TOLERANCE * a.abs().max(1.0), "{measure}: {a} and {b}")
        }
        (a, b) => assert!(a.is_err() && b.is_err(), "{measure}: {a:?} and {b:?}"),
    }
}

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Runs `check` on 200 pairs of columns, the same every time, and shrinks a failure.
fn for_all(check: impl Fn(Columns)) {
    let config = Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let inputs = (any::<u64>(), 2..150_usize, [0..4_usize, 0..4]);
    let ordinary = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&inputs, |(seed, rows, kinds)| {
        let data = columns(seed, rows, kinds);
        ordinary.set(ordinary.get() + usize::from(is_ordinary(&data)));
        check(data);
        Ok(())
    });
    outcome.unwrap();
    assert!(ordinary.get() >= 50, "too few cases in which every measure must have a score");
}

#[test]
fn scores_lie_in_their_stated_range() {
    for_all(|data| {
        for measure in Measure::all() {
            let Ok(score) = score(&measure, &data) else { continue };
            let words = measure.about().range.split([' ', ',']).take(3);
            let limits: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
            let is_within = limits.first().is_none_or(|&low| low <= score)
                && limits.get(1).is_none_or(|&high| score <= high);
            assert!(score.is_finite() && is_within, "{measure}: {score}");
        }
    });
}

#[test]
fn the_sides_can_be_exchanged() {
    for_all(|data| {
        let exchanged = [data[1].clone(), data[0].clone()];
        for measure in Measure::all().iter().filter(|measure| measure.pair().is_symmetric()) {
            assert_alike(measure, score(measure, &data), score(measure, &exchanged));
        }
    });
}

#[test]
fn increasing_maps_change_no_measure_of_ranks() {
    for_all(|data| {
        let mapped = [
            data[0].iter().map(|x| x.powi(3)).collect(),
            data[1].iter().map(|y| y * if *y > 0.0 { 1e90 } else { 1e-90 }).collect(),
        ];
        for measure in OF_RANKS.map(|name| name.parse().unwrap()) {
            assert_eq!(score(&measure, &data), score(&measure, &mapped));
        }
    });
}

#[test]
fn the_order_of_the_rows_is_immaterial() {
    for_all(|data| {
        let mut order: Vec<usize> = (0..data[0].len()).collect();
        order.sort_by(|&a, &b| {
            (data[0][a], data[1][a]).partial_cmp(&(data[0][b], data[1][b])).unwrap()
        });
        let sorted = data.clone().map(|values| order.iter().map(|&row| values[row]).collect());
        for measure in Measure::all() {
            assert_alike(&measure, score(&measure, &data), score(&measure, &sorted));
        }
    });
}

#[test]
fn no_offset_or_scale_upsets_a_measure() {
    for_all(|data| {
        let exponent = Random::new(data[0][0].to_bits(), "scale", data[0].len() as u64).up_to(1200);
        let scale = 2_f64.powi(exponent as i32 - 600);
        // Whole numbers with few ties, which the offset and the scale leave exact.
        let spread = |(value, row): (&f64, i32)| (value * 1e6).round() + f64::from(row * row);
        let whole: Columns = data.map(|values| values.iter().zip(0..).map(spread).collect());
        let moved =
            whole.clone().map(|values| values.iter().map(|value| (value + 1e15) * scale).collect());
        for measure in Measure::all() {
            let measure = measure.set("jitter", "0").unwrap_or(measure);
            let unit = if measure.about().name == "cmi" { scale } else { 1.0 };
            assert_alike(
                &measure,
                score(&measure, &whole),
                score(&measure, &moved).map(|score| score / unit),
            );
        }
    });
}

#[test]
fn a_bound_measure_scores_as_it_does_alone() {
    for_all(|data| {
        let sample = Sample::from_columns(&data).unwrap();
        for measure in Measure::all() {
            let alone = score(&measure, &data).ok();
            assert_eq!(measure.pair().bind(&sample).unwrap().score(0, 1).ok(), alone);
            assert_eq!(measure.joint().score(&sample).ok(), alone);
        }
    });
}

#[test]
fn every_vector_level_agrees() {
    let pool = pool(1);
    for data in (0..4).map(|kind| columns(kind as u64, 777, [kind, (kind + 1) % 4])) {
        for measure in Measure::all() {
            for level in levels() {
                assert_alike(
                    &measure,
                    score(&measure, &data),
                    pool.install(|| with_level(level, || score(&measure, &data))),
                );
            }
        }
    }
}

#[test]
fn threads_change_no_bit() {
    let pools = [pool(1), pool(2)];
    for measure in Measure::all() {
        // Enough rows to cross the thresholds for parallel work.
        let large = columns(
            1,
            if measure.about().cost.starts_with("n log n") { 70_000 } else { 2500 },
            if measure.about().name == "ii" { [0, 0] } else { [0, 2] },
        );
        let [x, y] = columns(2, 60, [3, 0]);
        let [one, two] = pools.each_ref().map(|pool| {
            pool.install(|| {
                (score(&measure, &large), Permutations::new(40).test(&measure.pair(), &x, &y))
            })
        });
        assert_eq!(one, two, "{measure}");
        assert!(one.0.is_ok(), "{measure}");
    }
}
