//! The engine of the adaptive RDC beside its plain twin, which takes one row and one block at a time in double precision.

mod null;

use depmeter_features::adaptive::{Basis, Binned};
use depmeter_measure::{Interest, Random, Shortcuts};
use depmeter_rdc::{AdaptiveRdc, Column, PairMeasure, Sample};
use depmeter_simd::{levels, with_level};
use depmeter_stattests::HarmonicMean;
use itertools::{Itertools, iproduct};
use ndarray::{Array2, s};

use null::NullMoments;

/// Smooth, tied and sparse values.
const MARGINS: [fn(f64) -> f64; 8] = [
    |value| value,
    |value| (8.0 * value).round(),
    f64::round,
    |value| value.max(0.0),
    |value| value.max(1.5),
    |value| value.exp().floor(),
    |value| f64::from(value > 0.3),
    |value| f64::from(value > 1.8),
];

/// Columns of every margin that follow one signal along lines, bends and waves, from not at all to closely.
fn table(rows: usize, width: usize) -> Sample<'static> {
    let mut random = Random::new(1, "plain", rows as u64);
    let signal = Vec::from_iter((0..rows).map(|_| random.normal()));
    let mut columns = Vec::new();
    while columns.len() < width {
        let (link, pace) = (random.uniform().powi(2), 3.0 * random.uniform().powi(3));
        let value = |signal: &f64| {
            let curve = if pace < 0.3 { *signal } else { 1.5 * (pace * signal).cos() };
            MARGINS[columns.len() % MARGINS.len()](
                link.sqrt() * curve + (1.0 - link) * random.normal(),
            )
        };
        let column = Column::floats("x", Vec::from_iter(signal.iter().map(value))).unwrap();
        columns.extend(Some(column).filter(|column| !column.is_constant()));
    }
    Sample::new(columns).unwrap()
}

/// The basis of a column, and a row of features for each of its rows.
fn features(column: &Column<'_>) -> (Basis, Array2<f64>) {
    let basis = Basis::new(column.ranking().into(), false);
    let bins = Binned::new(std::borrow::Cow::Borrowed(&basis), column.ranking().order()).bins;
    let features =
        Array2::from_shape_fn((bins.len(), basis.count()), |(row, at)| basis.of_bin(bins[row])[at]);
    (basis, features)
}

fn plain_p_value([(x, x_features), (y, y_features)]: [&(Basis, Array2<f64>); 2]) -> f64 {
    let (rows, mut all) = (x_features.nrows(), HarmonicMean::default());
    let squares = (x_features.t().dot(y_features) / rows as f64).pow2();
    for (x, y) in
        iproduct!(&x.levels, &y.levels).filter(|(x, y)| x.count * y.count <= rows.min(256))
    {
        let statistic = (rows - 1) as f64 * squares.slice(s![..x.count, ..y.count]).sum();
        all.add(
            1.0 / (x.count * y.count) as f64,
            NullMoments::of_block(x, y, rows).p_value(statistic),
        );
    }
    all.p_value().max(2.0 * (-libm::lgamma(rows as f64 + 1.0)).exp())
}

#[test]
fn a_p_value_is_within_a_twentieth_of_the_plain_one() {
    for (rows, width) in [(10, 32), (23, 32), (64, 32), (512, 32), (3000, 16), (40_000, 8)] {
        let sample = table(rows, width);
        let (scorer, all) =
            (AdaptiveRdc.bind(&sample).unwrap(), Vec::from_iter(sample.columns().map(features)));
        for (x, y) in (0..width).tuple_combinations() {
            let (fast, plain) =
                (scorer.test(x, y).unwrap().p_value, plain_p_value([&all[x], &all[y]]));
            // Far in the tail, a change of the statistic by 1e-4 is more than that.
            let tolerance = (2e-4 * plain.ln().abs()).max(0.05);
            assert!(
                (fast / plain).ln().abs() < tolerance,
                "{rows} {x} {y}: {fast:e} and {plain:e}"
            );
        }
    }
}

#[test]
fn a_test_does_not_depend_on_the_instruction_set() {
    for rows in [64, 3000] {
        let sample = table(rows, 9);
        for (x, y) in (0..9).tuple_combinations() {
            let test = || {
                AdaptiveRdc
                    .test(&sample.select(&[x]).unwrap(), &sample.select(&[y]).unwrap())
                    .unwrap()
            };
            let widest = test();
            for other in levels().into_iter().map(|level| with_level(level, test)) {
                assert!(
                    (other.p_value / widest.p_value - 1.0).abs() < 1e-9
                        && (other.score - widest.score).abs() < 1e-9
                );
            }
        }
    }
}

#[test]
fn a_tile_gives_the_very_p_values_of_its_pairs_and_skips_none_of_interest() {
    const WIDTH: usize = 41;
    let (mut given, mut skipped) = (0, 0);
    for (rows, level) in iproduct!([10, 17, 33, 64, 201, 512], levels()) {
        // A fresh thread holds no basis that other instructions have made.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let sample = table(rows, WIDTH);
        let (scorer, columns) =
            (AdaptiveRdc.bind(&sample).unwrap(), Vec::from_iter(sample.columns()));
        pool.install(|| {
            with_level(level, || {
                let tile = AdaptiveRdc.tile(&columns).unwrap();
                let tests = Vec::from_iter(
                    (0..WIDTH)
                        .tuple_combinations()
                        .map(|(x, y)| ([x, y], scorer.test(x, y).unwrap())),
                );
                for (counted, listed, least_score) in [
                    (1.0, 1.0, 0.0),
                    (0.05, 0.05, 0.0),
                    (Interest::FAINT, 0.01, 0.4),
                    (Interest::FAINT, 0.01, 0.8),
                    (Interest::FAINT, 0.0, 1.0),
                ] {
                    let found = tile.test(&columns, 0, Interest { counted, listed, least_score });
                    for (places, test) in &tests {
                        let is_listed = test.p_value <= listed && test.score >= least_score;
                        match found.iter().find(|pair| [pair.x, pair.y] == *places) {
                            Some(pair) => assert!(
                                pair.p_value == test.p_value && (pair.may_reach || !is_listed),
                                "{rows} {pair:?} {test:?}"
                            ),
                            None => assert!(
                                test.p_value > counted && !is_listed,
                                "{rows} {places:?} {test:?}"
                            ),
                        }
                    }
                    assert!(found.iter().all(|pair| pair.x < pair.y));
                    (given, skipped) = (given + found.len(), skipped + tests.len() - found.len());
                }
            })
        });
    }
    assert!(skipped > given);
}
