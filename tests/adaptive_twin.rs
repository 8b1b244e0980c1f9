//! The adaptive RDC beside a slow, plain version of `docs/adaptive.md`.

use std::f64::consts::PI;

use depmeter::cca::svd;
use depmeter::{AdaptiveRdc, PairMeasure};
use depmeter_measure::Random;
use ndarray::{Array1, Array2, s};

/// A row of features for each value. With at most 128 distinct values, each has a bin of its own.
fn features(values: &[f64]) -> Array2<f64> {
    let n = values.len() as f64;
    let count =
        |is_counted: &dyn Fn(f64) -> bool| values.iter().filter(|&&x| is_counted(x)).count();
    let mid_rank = |x: f64| (count(&|y| y < x) + count(&|y| y <= x)) as f64 / 2.0 / n;
    let nodes: Array1<f64> =
        values.iter().map(|&x| (0.7 * PI * (mid_rank(x) - 0.5)).sin()).collect();
    let distinct = (0..values.len()).filter(|&row| !values[..row].contains(&values[row])).count();
    assert!(distinct <= 128);
    let mut basis = Array2::ones((values.len(), 1));
    for degree in 0..(distinct - 1).min(32).min(values.len() / 4) {
        let mut next = &nodes * &basis.column(degree);
        for _ in 0..2 {
            next -= &(basis.dot(&basis.t().dot(&next)) / n);
        }
        basis.push_column((&next / (next.dot(&next) / n).sqrt()).view()).unwrap();
    }
    basis.slice_move(s![.., 1..])
}

/// The resolutions at which no row holds half of a feature.
fn resolutions(features: &Array2<f64>) -> Vec<usize> {
    let mut counts = vec![1, 2, 3, 4, 6, 8, 12, 16, 24];
    counts.retain(|&count| count < features.ncols());
    counts.push(features.ncols());
    counts.retain(|&count| {
        let leverages = features.slice(s![.., ..count]).pow2().sum_axis(ndarray::Axis(1));
        count == 1 || leverages.iter().all(|&leverage| leverage <= features.nrows() as f64 / 2.0)
    });
    counts
}

fn doublings(features: &Array2<f64>) -> Vec<usize> {
    let mut counts = resolutions(features);
    let last = counts[counts.len() - 1];
    counts.retain(|&count| count.is_power_of_two() || count == last);
    counts
}

fn kurtosis(values: &Array1<f64>) -> f64 {
    values.powi(4).mean().unwrap()
}

/// The variance of tr(PW) over all arrangements, from the matrices themselves.
fn null_variance(p: &Array2<f64>, w: &Array2<f64>) -> f64 {
    let n = p.nrows() as f64;
    let terms = |matrix: &Array2<f64>| {
        let (trace, square) = (matrix.diag().sum(), matrix.pow2().sum());
        let diagonal = n * (n + 1.0) * matrix.diag().pow2().sum();
        [(n - 1.0) * square - trace * trace, diagonal - (n - 1.0) * (trace * trace + 2.0 * square)]
    };
    let (p, w) = (terms(p), terms(w));
    (2.0 * p[0] * w[0] / (n - 1.0) + p[1] * w[1] / (n * (n - 3.0)))
        / ((n + 1.0) * (n - 1.0) * (n - 2.0))
}

/// The share of a feature that x explains, at the resolution with the best lower bound.
fn plain_share(x: &Array2<f64>, target: &Array1<f64>, margin: f64) -> f64 {
    let n = x.nrows() as f64;
    let column = target.view().insert_axis(ndarray::Axis(1));
    let gram = column.dot(&column.t()) / n;
    let (mut best, mut best_bound) = (0.0, 0.0);
    for count in doublings(x) {
        let projection = x.slice(s![.., ..count]).dot(&x.slice(s![.., ..count]).t()) / n;
        let chance = count as f64 / (n - 1.0);
        let share = ((&projection * &gram).sum() - chance) / (1.0 - chance);
        let error = null_variance(&projection, &gram).sqrt() / (1.0 - chance);
        let bound = share - margin * error * (1.0 - share.max(0.0));
        if bound > best_bound {
            (best, best_bound) = (share, bound);
        }
    }
    best
}

fn plain_score(x: &[f64], y: &[f64], p_value: f64) -> f64 {
    let n = x.len() as f64;
    let (x, y) = (features(x), features(y));
    let mut best = 0.0_f64;
    for (own, other) in [(&x, &y), (&y, &x)] {
        best = best.max(plain_share(own, &other.column(0).to_owned(), 2.5));
        if other.ncols() > 1 && kurtosis(&other.column(1).to_owned()) < 6.0 {
            best = best.max(plain_share(own, &other.column(1).to_owned(), 3.0));
        }
    }
    let fine = |features| doublings(features).into_iter().filter(|count| (4..=16).contains(count));
    for a in fine(&x) {
        for b in fine(&y).filter(|b| a * b <= x.nrows()) {
            let (x, y) = (x.slice(s![.., ..a]), y.slice(s![.., ..b]));
            let block = svd::decompose((x.t().dot(&y) / n).view()).unwrap();
            let (f, g) = (x.dot(&block.left.column(0)), y.dot(&block.right.column(0)));
            let (p, q) = (a as f64 / n, b as f64 / n);
            let chance = 1.3 * ((p * (1.0 - q)).sqrt() + (q * (1.0 - p)).sqrt()).powi(2);
            let discount = (3.0 / kurtosis(&f).min(kurtosis(&g))).min(1.0).powf(1.5);
            best = best.max(discount * ((f.dot(&g) / n).powi(2) - chance) / (1.0 - chance));
        }
    }
    (best * (0.2 / p_value).log(40.0).clamp(0.0, 1.0)).sqrt()
}

/// The harmonic mean of the blocks' p-values, each from rearranging the rows.
fn plain_p_value(x: &[f64], y: &[f64], random: &mut Random) -> f64 {
    const DRAWS: usize = 4000;
    let (x, y) = (features(x), features(y));
    let mut blocks = Vec::new();
    for a in resolutions(&x) {
        let fitting = resolutions(&y).into_iter().filter(|b| a * b <= x.nrows().min(256));
        blocks.extend(fitting.map(|b| [a, b]));
    }
    let statistics = |y: &Array2<f64>| -> Vec<f64> {
        let squares = x.t().dot(y).pow2();
        blocks.iter().map(|&[a, b]| squares.slice(s![..a, ..b]).sum()).collect()
    };
    let observed = statistics(&y);
    let mut as_high = vec![1.0; blocks.len()];
    let mut order: Vec<usize> = (0..y.nrows()).collect();
    for _ in 1..DRAWS {
        random.shuffle(&mut order);
        for (block, statistic) in statistics(&y.select(ndarray::Axis(0), &order)).iter().enumerate()
        {
            as_high[block] += f64::from(*statistic >= observed[block]);
        }
    }
    let weights: Array1<f64> = blocks.iter().map(|[a, b]| 1.0 / (a * b) as f64).collect();
    let weights = &weights / weights.sum();
    let odds = (&weights * DRAWS as f64 / Array1::from(as_high)).sum() - 1.0;
    1.0 / (1.0 + odds * odds / (odds - 2.0 * weights.dot(&weights.ln())))
}

/// Two columns with given numbers of values each, whose link has this strength.
fn linked(rows: usize, values: [f64; 2], link: f64, random: &mut Random) -> [Vec<f64>; 2] {
    let turns = 1.0 + 8.0 * random.uniform();
    let point = |_| {
        let x = random.uniform();
        let y = link * (1.0 + (turns * x).sin()) / 2.0 + (1.0 - link) * random.uniform();
        ((values[0] * x).floor(), (values[1] * y).floor())
    };
    let (x, y) = (0..rows).map(point).unzip();
    [x, y]
}

#[test]
fn the_score_equals_the_plain_one() {
    let mut random = Random::new(1, "twin", 0);
    for (rows, values) in
        [(30, [1e9; 2]), (128, [1e9, 7.0]), (700, [100.0, 40.0]), (500, [2.0, 5.0])]
    {
        for link in [0.0, 0.2, 0.5, 0.9] {
            let [x, y] = linked(rows, values, link, &mut random);
            let p_value = AdaptiveRdc.test(&x, &y).unwrap().p_value;
            let (fast, plain) = (AdaptiveRdc.score(&x, &y).unwrap(), plain_score(&x, &y, p_value));
            // The fast features are rounded to 16 bits.
            assert!((fast - plain).abs() < 3e-4, "{rows} {link}: {fast} and {plain}");
        }
    }
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn the_p_value_is_near_that_of_rearranging_the_rows() {
    let mut random = Random::new(1, "twin", 1);
    let mut compared = 0;
    for values in [[1e9; 2], [1e9, 7.0], [5.0, 9.0]].repeat(6) {
        let [x, y] = linked(120, values, 0.15, &mut random);
        let (fast, plain) =
            (AdaptiveRdc.test(&x, &y).unwrap().p_value, plain_p_value(&x, &y, &mut random));
        // From here a block's p-value rests on 20 draws or more, an error of a fifth. The formula
        // may be cautious by another half.
        if plain > 0.05 {
            assert!((0.6..2.2).contains(&(fast / plain)), "{values:?}: {fast} and {plain}");
            compared += 1;
        }
    }
    assert!(compared >= 6);
}
