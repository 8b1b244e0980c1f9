//! Scales on which a column is near normal.

use depmeter_copula::Ranking;
use depmeter_features::Spline;
use depmeter_sample::{Column, Weights};
use depmeter_simd::{dot, sum, vectorize};
use depmeter_stattests::tails::normal_quantile;

use crate::vectors::{Vector, narrow};

/// The values themselves are preferred unless a map of them is this much nearer to normal.
const PREFERENCE: f64 = 0.02;

/// The maps are compared on this many rows, at even steps of the order.
const COMPARED_ROWS: usize = 1000;

/// The values with the weighted mean 0 and mean square 1, or zeros if they are all equal.
pub fn standard(values: Vec<f64>, weights: &Weights) -> Vec<f64> {
    let mut values = evenly_standard(values);
    let Some(sizes) = weights.values() else { return values };
    let mean = vectorize!(simd => dot(simd, &values, sizes)) / weights.total();
    let squares: f64 =
        values.iter().zip(sizes).map(|(value, size)| size * (value - mean).powi(2)).sum();
    let scale = if squares > 0.0 { (weights.total() / squares).sqrt() } else { 0.0 };
    values.iter_mut().for_each(|value| *value = scale * (*value - mean));
    values
}

fn evenly_standard(mut values: Vec<f64>) -> Vec<f64> {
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

/// The standard normal quantile of each row's rank.
pub fn normal_scores(ranking: &Ranking, weights: &Weights) -> Vec<f64> {
    if weights.kind().is_some() {
        let score = |share: f64| -normal_quantile(share.clamp(1e-15, 1.0 - 1e-15));
        return standard(weights.mid_ranks(ranking).into_iter().map(score).collect(), weights);
    }
    let (rows, order) = (ranking.len() as f64, ranking.order());
    let mut scores = vec![0.0; ranking.len()];
    for value in ranking.groups() {
        let middle = (value.start + value.end) as f64 / 2.0 / rows;
        // Without ties, the upper half mirrors the lower.
        let score = match middle > 0.5 && !ranking.has_ties() {
            true => -scores[order[order.len() - value.end] as usize],
            false => -normal_quantile(middle),
        };
        order[value].iter().for_each(|&row| scores[row as usize] = score);
    }
    evenly_standard(scores)
}

/// The first `count` features of a spline of some standard values, which have this ranking.
pub(super) fn spline_features(values: &[f64], ranking: &Ranking, count: usize) -> Vec<Vector> {
    let spline = Spline::new(values, ranking.order(), count);
    spline.features(values, count).iter().map(|feature| narrow(feature)).collect()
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
    /// That of a column of numbers, under its weights.
    pub fn of_column(column: &Column<'_>) -> Self {
        let (ranking, weights) = (column.ranking(), column.weights());
        Self::new(&column.to_distinct_floats(), ranking, &normal_scores(ranking, weights), weights)
    }

    /// The best of the values, two inverse hyperbolic sines, and a logarithm.
    ///
    /// # Panics
    ///
    /// If the lengths differ or are 0.
    pub fn new(values: &[f64], ranking: &Ranking, scores: &[f64], weights: &Weights) -> Self {
        if weights.kind().is_none() {
            return Self::of_equal_rows(values, ranking, scores);
        }
        let Self { values, raw } = Self::of_equal_rows(
            values,
            ranking,
            &normal_scores(ranking, &Weights::equal(ranking.len())),
        );
        Self { values: standard(values, weights), raw: raw.map(|raw| standard(raw, weights)) }
    }

    fn of_equal_rows(values: &[f64], ranking: &Ranking, scores: &[f64]) -> Self {
        let at = |share: f64| {
            values[ranking.order()[(share * (values.len() - 1) as f64) as usize] as usize]
        };
        let (least, median, most) = (at(0.0), at(0.5), at(1.0));
        let size = least.abs().max(most.abs());
        if !size.is_finite() || least == most {
            return Self { values: scores.to_vec(), raw: None };
        }
        let (least, median) = (least / size, median / size);
        let raw = evenly_standard(values.iter().map(|value| value / size - median).collect());
        let raw_miss = miss(&raw, scores) - PREFERENCE;
        if raw_miss <= 0.0 {
            return Self { values: raw, raw: None };
        }
        let quartiles = at(0.75) / size - at(0.25) / size;
        let width = if quartiles > 0.0 { quartiles } else { (most / size - least) / 10.0 };
        let origin = if least > 0.0 { 0.0 } else { least - 0.05 * width };
        let maps: [&dyn Fn(f64) -> f64; 3] = [
            &|value| ((value / size - median) / width).asinh(),
            &|value| (4.0 * (value / size - median) / width).asinh(),
            &|value| (value / size - origin).ln(),
        ];
        let step = values.len().div_ceil(COMPARED_ROWS);
        let compared = |all: &[f64], map: &dyn Fn(f64) -> f64| {
            let rows = ranking.order()[step / 2..].iter().step_by(step);
            evenly_standard(rows.map(|&row| map(all[row as usize])).collect())
        };
        let (scores, mut least_miss, mut best) = (compared(scores, &|score| score), raw_miss, None);
        for map in maps {
            let own_miss = miss(&compared(values, map), &scores);
            if own_miss < least_miss {
                (least_miss, best) = (own_miss, Some(map));
            }
        }
        let Some(map) = best else { return Self { values: raw, raw: None } };
        let mut mapped = vec![0.0; values.len()];
        for rows in ranking.groups().map(|value| &ranking.order()[value]) {
            let value = map(values[rows[0] as usize]);
            rows.iter().for_each(|&row| mapped[row as usize] = value);
        }
        Self { values: evenly_standard(mapped), raw: Some(raw) }
    }
}

/// One less the correlation of two standard vectors.
fn miss(values: &[f64], scores: &[f64]) -> f64 {
    1.0 - vectorize!(simd => dot(simd, values, scores)) / values.len() as f64
}
