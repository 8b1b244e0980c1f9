//! Scales on which a column is near normal.

use depmeter_copula::Ranking;
use depmeter_simd::{add_scaled, dot, sum, vectorize};
use depmeter_stattests::tails::normal_quantile;

/// Polynomials are taken of normal scores that leave out this much of each tail, so that no few rows
/// carry them.
const TRIMMED_TAIL: f64 = 0.03;

/// The values themselves are preferred unless a map of them is this much nearer to normal.
const PREFERENCE: f64 = 0.02;

/// The values with mean 0 and mean square 1, or zeros if they are all equal.
pub fn standard(mut values: Vec<f64>) -> Vec<f64> {
    let rows = values.len() as f64;
    vectorize!(simd => {
        let mean = sum(simd, &values) / rows;
        values.iter_mut().for_each(|value| *value -= mean);
        let spread = (dot(simd, &values, &values) / rows).sqrt();
        let scale = if spread > 1e-13 * mean.abs() && spread > 0.0 { 1.0 / spread } else { 0.0 };
        values.iter_mut().for_each(|value| *value *= scale);
    });
    values
}

fn trimmed_scores(ranking: &Ranking, tail: f64) -> Vec<f64> {
    let (rows, order) = (ranking.len() as f64, ranking.order());
    let mut scores = vec![0.0; ranking.len()];
    for value in ranking.groups() {
        let middle = (value.start + value.end) as f64 / 2.0 / rows;
        // Without ties, the upper half mirrors the lower.
        let score = match middle > 0.5 && !ranking.has_ties() {
            true => -scores[order[order.len() - value.end] as usize],
            false => -normal_quantile(tail + (1.0 - 2.0 * tail) * middle),
        };
        order[value].iter().for_each(|&row| scores[row as usize] = score);
    }
    standard(scores)
}

/// The standard normal quantile of each row's rank.
pub fn normal_scores(ranking: &Ranking) -> Vec<f64> {
    trimmed_scores(ranking, 0.0)
}

/// Orthonormal polynomials of a column's trimmed normal scores, of degree 1 to at most `count`.
pub fn rank_polynomials(ranking: &Ranking, count: usize) -> Vec<Vec<f64>> {
    polynomials(trimmed_scores(ranking, TRIMMED_TAIL), count.min(ranking.distinct() - 1))
}

/// Orthonormal polynomials of standard values, of degree 1 to `count`.
pub fn polynomials(values: Vec<f64>, count: usize) -> Vec<Vec<f64>> {
    let rows = values.len() as f64;
    let mut all = vec![values];
    while all.len() < count {
        let mut next: Vec<f64> =
            all[0].iter().zip(&all[all.len() - 1]).map(|(value, last)| value * last).collect();
        vectorize!(simd => for earlier in &all {
            let overlap = dot(simd, &next, earlier) / rows;
            add_scaled(&mut next, -overlap, earlier);
        });
        all.push(standard(next));
    }
    all.truncate(count);
    all
}

/// A smooth map of a column that brings it near to its normal scores. Unlike the ranks it keeps a
/// smooth function of the column smooth, which a strong confounder needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Coordinate {
    /// The standard values of the map.
    pub values: Vec<f64>,
    /// The standard values of the column itself, unless they are the same.
    pub raw: Option<Vec<f64>>,
}

impl Coordinate {
    /// The best of the values, two inverse hyperbolic sines, and a logarithm.
    ///
    /// # Panics
    ///
    /// If the lengths differ or are 0.
    pub fn new(values: &[f64], ranking: &Ranking, scores: &[f64]) -> Self {
        let at = |share: f64| {
            values[ranking.order()[(share * (values.len() - 1) as f64) as usize] as usize]
        };
        let (least, median, most) = (at(0.0), at(0.5), at(1.0));
        let size = least.abs().max(most.abs());
        if !size.is_finite() || least == most {
            return Self { values: scores.to_vec(), raw: None };
        }
        let mapped = |map: &dyn Fn(f64) -> f64| {
            standard(values.iter().map(|&value| map(value / size)).collect())
        };
        let miss = |values: &[f64]| {
            1.0 - vectorize!(simd => dot(simd, values, scores)) / values.len() as f64
        };
        let (least, median) = (least / size, median / size);
        let raw = mapped(&|value| value - median);
        let (mut least_miss, mut best) = (miss(&raw) - PREFERENCE, None);
        if least_miss <= 0.0 {
            return Self { values: raw, raw: None };
        }
        let quartiles = at(0.75) / size - at(0.25) / size;
        let width = if quartiles > 0.0 { quartiles } else { (most / size - least) / 10.0 };
        let origin = if least > 0.0 { 0.0 } else { least - 0.05 * width };
        let maps: [&dyn Fn(f64) -> f64; 3] = [
            &|value| ((value - median) / width).asinh(),
            &|value| (4.0 * (value - median) / width).asinh(),
            &|value| (value - origin).ln(),
        ];
        for values in maps.map(mapped) {
            if miss(&values) < least_miss {
                (least_miss, best) = (miss(&values), Some(values));
            }
        }
        match best {
            Some(values) => Self { values, raw: Some(raw) },
            None => Self { values: raw, raw: None },
        }
    }
}
