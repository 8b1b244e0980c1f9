//! What the score of the adaptive RDC means, and what comes with it.

use std::f64::consts::PI;

use depmeter::analysis::Pairs;
use depmeter::compare::{DistanceCorrelation, Kendall, Pearson, Spearman};
use depmeter::{
    AdaptiveRdc, Column, Frame, JointMeasure, PairMeasure, Sample, Series, Shape, Significance,
    Test,
};
use depmeter_measure::Random;
use rayon::prelude::*;

type Point = fn(&mut Random) -> [f64; 2];

fn draw(rows: usize, run: u64, point: impl Fn(&mut Random) -> [f64; 2]) -> [Vec<f64>; 2] {
    let mut random = Random::new(rows as u64, "strength", run);
    let points: Vec<[f64; 2]> = (0..rows).map(|_| point(&mut random)).collect();
    [0, 1].map(|side| points.iter().map(|point| point[side]).collect())
}

fn normal(random: &mut Random, rho: f64) -> [f64; 2] {
    let x = random.normal();
    [x, rho * x + (1.0 - rho * rho).sqrt() * random.normal()]
}

fn curve(random: &mut Random, of: fn(f64) -> f64, noise: f64) -> [f64; 2] {
    let x = random.uniform();
    [x, of(x) + noise * random.normal()]
}

fn test([x, y]: &[Vec<f64>; 2]) -> Test {
    AdaptiveRdc.test(x, y).unwrap()
}

fn categories(values: &[f64]) -> Sample<'static> {
    Column::categories("c", values.iter().map(|&value| value as u32).collect::<Vec<_>>())
        .unwrap()
        .into()
}

#[test]
fn a_few_rows_cannot_set_the_score() {
    for (odd, limit) in [(1, 0.1), (50, 0.25), (250, 0.5)] {
        for run in 0..5 {
            let mut both = draw(5000, run, |random| normal(random, 0.0));
            both.iter_mut().for_each(|values| values[..odd].fill(-999.0));
            assert!(test(&both).score < limit, "{odd}");
            let [x, y] = both.map(|values| {
                categories(&values.iter().map(|x| x.abs().ceil()).collect::<Vec<_>>())
            });
            assert!(AdaptiveRdc.score(&x, &y).unwrap() < limit, "{odd}");
            assert!(AdaptiveRdc.score(&x.join(&x).unwrap(), &y).unwrap() < limit, "{odd}");
            assert!(
                AdaptiveRdc
                    .jointly()
                    .score(
                        &Sample::concat([
                            &x,
                            &y,
                            &categories(&draw(5000, 9, |random| [3.0 * random.uniform(); 2])[0])
                        ])
                        .unwrap()
                    )
                    .unwrap()
                    < limit
            );
        }
    }
    let one_row: Vec<f64> = (0..5000).map(|row| f64::from(row == 7)).collect();
    // It is significant, and so gets the score of a straight link at p = 0.005: √(2.8² − 1)/√5000.
    assert!((AdaptiveRdc.score(&one_row, &one_row).unwrap() - 0.037).abs() < 0.001);
}

#[test]
fn what_another_column_fixes_scores_near_one() {
    let [x, _] = draw(5000, 0, |random| [random.uniform(); 2]);
    for flagged in [0.0..0.002, 0.4..0.403, 0.95..1.0] {
        let flag: Vec<f64> = x.iter().map(|x| f64::from(flagged.contains(x))).collect();
        assert!(AdaptiveRdc.score(&x, &flag).unwrap() > 0.99, "{flagged:?}");
    }
    let codes: Vec<f64> = x.iter().map(|x| (2000.0 * x).floor()).collect();
    let prices: Vec<f64> = codes.iter().map(|code| code.sin()).collect();
    let families: Vec<f64> = codes.iter().map(|code| code % 700.0).collect();
    for other in [Column::floats("price", prices).unwrap().into(), categories(&families)] {
        let test = AdaptiveRdc.test(&categories(&codes), &other).unwrap();
        assert!(test.score == 1.0 && test.p_value < 1e-100, "{test:?}");
    }
}

#[test]
fn noise_scores_low_and_nothing_without_evidence() {
    for (rows, mean_limit) in [(20, 0.07), (200, 0.04)] {
        let tests: Vec<Test> =
            (0..500).map(|run| test(&draw(rows, run, |random| normal(random, 0.0)))).collect();
        // The limits are five standard errors above the means of many runs, 0.04 and 0.02.
        assert!(tests.iter().map(|test| test.score).sum::<f64>() / 500.0 < mean_limit);
        assert!(tests.iter().all(|test| test.p_value <= 0.2 || test.score == 0.0));
        assert!(tests.iter().all(|test| (test.score == 0.0) == test.detail.shape.is_none()));
    }
}

#[test]
fn each_shape_gets_its_name_and_its_direction() {
    let shapes: [(Point, Shape); 8] = [
        (|random| normal(random, 0.5), Shape::Rising),
        (|random| curve(random, |x| -x.powi(6), 0.05), Shape::Falling),
        (|random| curve(random, |x| (x - 0.5).powi(2), 0.01), Shape::U),
        (|random| curve(random, |x| (PI * x).sin(), 0.5), Shape::U),
        (|random| curve(random, |x| (2.0 * PI * x).sin(), 0.1), Shape::Wave),
        (|random| curve(random, |x| (9.0 * PI * x).sin(), 1.0), Shape::Wave),
        (
            |random| {
                let x = random.uniform();
                [x, x * random.normal()]
            },
            Shape::Spread,
        ),
        (|random| (2.0 * PI * random.uniform()).sin_cos().into(), Shape::Pattern),
    ];
    for (index, (point, shape)) in shapes.into_iter().enumerate() {
        assert_eq!(test(&draw(3000, 0, point)).detail.shape, Some(shape), "{index}");
    }
    let [x, y] = draw(3000, 0, shapes[2].0);
    let (forward, back) = (AdaptiveRdc.test(&x, &y).unwrap(), AdaptiveRdc.test(&y, &x).unwrap());
    assert!(forward.detail.x_predicts_y > Some(0.9) && forward.detail.y_predicts_x.unwrap() < 0.02);
    assert_eq!(back.detail.shape, Some(Shape::U));
    assert!(
        (back.detail.y_predicts_x.unwrap() - forward.detail.x_predicts_y.unwrap()).abs() < 1e-12
    );
    let thirds = categories(&x.iter().map(|x| 3.0 * x).collect::<Vec<_>>());
    assert_eq!(AdaptiveRdc.test(&thirds, &y).unwrap().detail.shape, Some(Shape::Groups));
}

#[test]
fn a_funnel_and_a_loose_u_keep_their_names_when_the_columns_change_places() {
    let shapes: [(Point, Shape); 3] = [
        (
            |random| {
                let x = random.uniform();
                [x, x * random.normal()]
            },
            Shape::Spread,
        ),
        (
            |random| {
                let x = random.normal();
                [x, (0.8 * x).exp() * random.normal()]
            },
            Shape::Spread,
        ),
        (|random| curve(random, |x| (PI * x).sin(), 0.5), Shape::U),
    ];
    for ((point, shape), seed) in itertools::iproduct!(shapes, 0..5) {
        let [x, y] = draw(3000, seed, point);
        let both = [AdaptiveRdc.test(&x, &y), AdaptiveRdc.test(&y, &x)];
        assert_eq!(both.map(|test| test.unwrap().detail.shape), [Some(shape); 2], "{seed}");
    }
}

/// The share of 400 intervals that hold the score of many rows. At 95% its standard error is 0.011.
fn coverage(rows: usize, point: Point, test: impl Fn(&[Vec<f64>; 2]) -> Test + Sync) -> f64 {
    let truth = test(&draw(300_000, 0, point)).score;
    let holds = |&run: &u64| {
        let interval = test(&draw(rows, run, point)).detail.interval.unwrap();
        (interval.low..=interval.high).contains(&truth)
    };
    (0..400).into_par_iter().filter(holds).count() as f64 / 400.0
}

#[test]
fn intervals_hold_the_score_of_many_rows() {
    let points: [Point; 5] = [
        |random| normal(random, 0.0),
        |random| normal(random, 0.6),
        |random| curve(random, |x| (4.0 * PI * x).sin(), 0.5),
        |random| normal(random, 0.8).map(f64::round),
        |random| {
            let [x, y] = normal(random, 0.5);
            [x.abs().floor() * 2.0 + f64::from(x > 0.0), y]
        },
    ];
    for (index, point) in points.into_iter().enumerate() {
        let test = |both: &[Vec<f64>; 2]| match index {
            4 => AdaptiveRdc.test(&categories(&both[0]), &both[1]).unwrap(),
            _ => test(both),
        };
        for rows in [200, 2000] {
            assert!(coverage(rows, point, test) >= 0.89, "{index} {rows}");
        }
    }
    for point in &points[1..4] {
        assert!(coverage(300, *point, |[x, y]| Pearson.test(x, y).unwrap()) >= 0.89);
        assert!(coverage(300, *point, |[x, y]| Spearman.test(x, y).unwrap()) >= 0.89);
        assert!(coverage(300, *point, |[x, y]| Kendall.test(x, y).unwrap()) >= 0.89);
    }
}

#[test]
fn on_normal_data_the_interval_is_not_much_wider_than_fishers() {
    for rho in [0.2, 0.5, 0.9] {
        let width = |run| {
            let interval =
                test(&draw(500, run, |random| normal(random, rho))).detail.interval.unwrap();
            interval.high - interval.low
        };
        let fisher = depmeter::Interval::fisher(rho, 1.0 / 497.0);
        assert!((0..100).map(width).sum::<f64>() / 100.0 < 1.5 * (fisher.high - fisher.low));
    }
}

#[test]
fn useless_columns_cost_a_group_no_score() {
    let mut random = Random::new(1, "group", 0);
    let x = ndarray::Array2::from_shape_simple_fn((1500, 10), || random.uniform());
    let targets: [fn(f64, f64) -> f64; 2] = [|a, b| (9.0 * (a + b)).sin(), |a, _| (50.0 * a).sin()];
    for target in targets {
        let y: Vec<f64> = x.rows().into_iter().map(|row| target(row[0], row[1])).collect();
        let [few, many] =
            [2, 10].map(|width| AdaptiveRdc.score(&x.slice(ndarray::s![.., ..width]), &y).unwrap());
        assert!(few > 0.95 && many > few - 0.01, "{few} and {many}");
    }
}

#[test]
fn noise_on_a_dozen_rows_never_leads_a_real_pair() {
    let mut random = Random::new(1, "sparse", 0);
    let mut columns = Vec::from(draw(1000, 0, |random| normal(random, 0.25)));
    for _ in 0..60 {
        let cell = |row| if row < 12 { random.normal() } else { f64::NAN };
        columns.push((0..1000).map(cell).collect());
    }
    let frame =
        Frame::new(columns.into_iter().map(|values| Series::floats("c", values).unwrap())).unwrap();
    fn first(measure: &impl PairMeasure, frame: &Frame<'_>) -> [usize; 2] {
        let pairs = Pairs::default().top(Some(1)).significance(Significance::Formula);
        let first = &pairs.run(measure, frame).unwrap().pairs[0];
        [first.x, first.y]
    }
    assert_eq!(
        [
            first(&AdaptiveRdc, &frame),
            first(&Spearman, &frame),
            first(&DistanceCorrelation::default(), &frame)
        ],
        [[0, 1]; 3]
    );
}

/// Two answers from 0 to 4, to questions whose true opinions have this correlation.
fn answers(rows: usize, rho: f64, seed: u64) -> [Vec<f64>; 2] {
    let [common, own] = [0, 1].map(|side| crate::rows::noise(rows, 2 * seed + side));
    let second =
        common.iter().zip(own).map(|(a, b)| rho * a + (1.0 - rho * rho).sqrt() * b).collect();
    let answer = |value: &f64| (1.3 * value).round().clamp(-2.0, 2.0) + 2.0;
    [common, second].map(|opinions| opinions.iter().map(answer).collect())
}

/// Categories whose codes have lost the order.
fn in_words(answers: &[f64]) -> Sample<'static> {
    categories(&Vec::from_iter(answers.iter().map(|answer| 2.0 * answer % 5.0)))
}

#[test]
fn answers_in_words_score_as_their_numbers_do() {
    let [x, y] = answers(2000, 0.8, 1);
    let (x_words, y_words) = (in_words(&x), in_words(&y));
    let of_numbers = depmeter::compare::Pearson.score(&x, &y).unwrap();
    let of_words = AdaptiveRdc.score(&x_words, &y_words).unwrap();
    assert!((of_words - of_numbers).abs() < 0.02, "{of_words} against {of_numbers}");
}

#[test]
fn on_few_rows_the_interval_of_two_answers_covers_their_score() {
    let test = |rows: usize, seed: u64| {
        let [x, y] = answers(rows, 0.4, seed).map(|answers| in_words(&answers));
        AdaptiveRdc.test(&x, &y).unwrap()
    };
    let truth = test(200_000, 0).score;
    let covers = |&seed: &u64| {
        let interval = test(100, seed).detail.interval.unwrap();
        (interval.low..=interval.high).contains(&truth)
    };
    // At 93%, the count has a standard error of 5.
    assert!((1..=400).filter(covers).count() >= 355);
}

#[test]
fn no_significant_pair_scores_nothing() {
    let mut significant = 0;
    for seed in 0..2000 {
        let [x, y] = [0, 1].map(|side| crate::rows::noise(100, 2 * seed + side));
        let test = AdaptiveRdc.test(&x, &y).unwrap();
        significant += usize::from(test.p_value <= 0.05);
        assert!(test.p_value > 0.05 || test.score > 0.05, "{test:?}");
    }
    assert!(significant > 50);
}
