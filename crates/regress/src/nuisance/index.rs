//! One step of projection pursuit (Friedman and Stuetzle, 1981), for given columns that act through a sum or a
//! product. A wave along the sum of five columns would take hundreds of their products.

use depmeter_sample::Weights;
use depmeter_simd::prelude::*;
use depmeter_simd::{f32x4, vectorize};
use depmeter_stattests::tails;
use itertools::Itertools;

use super::coordinate::{spline_features, standard};
use crate::vectors::{Vector, dot, product, ranking, sum, widen};

/// The search looks at rows at even steps of their order: `SEARCHED_ROWS_A_KNOT` for each knot, within these limits.
const SEARCHED_ROWS: [usize; 2] = [2048, 32_768];
const SEARCHED_ROWS_A_KNOT: usize = 16;

/// An index is judged by the means near some knots: at first so many, and at last one for every few rows.
const FIRST_KNOTS: usize = 16;
const ROWS_A_KNOT: usize = 3;

/// The knots reach this many standard deviations from the mean.
const REACH: f32 = 2.5;

/// A knot with less weight near it has only what rounding leaves.
const LEAST_SIZE: f64 = 1e-4;

/// The means show a curve if their F test has this p-value. It is strict, since the index was searched for.
const LEVEL: f64 = 1e-4;

/// The moves of the search, in standard deviations times the number of knots.
const MOVES: [f32; 4] = [8.0, 4.0, 2.0, 1.0];

/// A move must explain this part of one row's squares, so that the search ends.
const LEAST_GAIN: f64 = 0.3;

/// The slopes that keep the sum or the difference of two unrelated columns about standard.
const PAIR_SLOPE: f32 = 0.7;

/// A line in the given columns, or in them and in the product of two.
#[derive(Clone)]
struct Index {
    product: Option<[usize; 2]>,
    /// One for each column.
    slopes: Vec<f32>,
}

impl Index {
    fn values(&self, columns: &[Vector]) -> Vector {
        let mut values = match self.product {
            Some([a, b]) => product(&columns[a], &columns[b]),
            None => vec![0.0; columns[0].len()],
        };
        vectorize!(_ => for (column, &slope) in columns.iter().zip(&self.slopes).filter(|(_, slope)| **slope != 0.0) {
            values.iter_mut().zip(column).for_each(|(value, own)| *value += slope * own);
        });
        values
    }

    /// The same with one slope moved up or down.
    fn neighbours(&self, distance: f32) -> Vec<Self> {
        let mut all = Vec::new();
        for (column, step) in (0..self.slopes.len()).cartesian_product([distance, -distance]) {
            let mut moved = self.clone();
            moved.slopes[column] += step;
            all.push(moved);
        }
        all
    }
}

/// What two fits leave of a column.
pub(super) struct Residuals<'r> {
    /// These lead the search. A curve for each column would have taken a part of the index's own curve.
    pub(super) beside_lines: &'r [f32],
    /// These show whether the index is needed.
    pub(super) beside_curves: &'r [f32],
}

/// The index of some standard columns along which the residuals clearly follow a curve, if there is one. `linear` is
/// the standard fit of the lines.
pub(super) fn search(
    columns: &[Vector],
    linear: &[f32],
    residuals: Residuals<'_>,
    weights: &Weights,
) -> Option<Vector> {
    let width = columns.len();
    if linear.len() < FIRST_KNOTS * ROWS_A_KNOT {
        return None;
    }
    let columns = [columns, &[linear.to_vec()]].concat();
    let of_rows =
        |residuals: &[f32], knots: usize| Search::new(&columns, residuals, weights, knots);
    let search = |knots: usize| of_rows(residuals.beside_lines, knots);
    let check = |knots: usize| of_rows(residuals.beside_curves, knots);
    let with_slopes = |slopes: &[(usize, f32)]| {
        let mut index = Index { product: None, slopes: vec![0.0; width + 1] };
        slopes.iter().for_each(|&(column, slope)| index.slopes[column] = slope);
        index
    };
    let of_lines = with_slopes(&[(width, 1.0)]);
    let mut starts = vec![of_lines.clone()];
    for (a, b) in (0..width).tuple_combinations() {
        starts.push(with_slopes(&[(a, PAIR_SLOPE), (b, PAIR_SLOPE)]));
        starts.push(with_slopes(&[(a, PAIR_SLOPE), (b, -PAIR_SLOPE)]));
        starts.push(Index { product: Some([a, b]), ..with_slopes(&[]) });
    }
    let coarse = search(FIRST_KNOTS);
    let mut found = Some(coarse.climbed(coarse.best(starts, 0.0)?));
    found.take_if(|index| !check(FIRST_KNOTS).shows_curve(index));

    // The teeth that a staircase leaves beside its line show only at a finer resolution.
    let mut knots = 2 * FIRST_KNOTS;
    while knots * ROWS_A_KNOT <= linear.len().min(SEARCHED_ROWS[1]) {
        let start = found.as_ref().unwrap_or(&of_lines);
        if check(knots).shows_curve(start) {
            found = Some(search(knots).climbed(start.clone()));
        }
        knots *= 2;
    }
    Some(found?.values(&columns))
}

/// The features of a curve along an index.
pub(super) fn curve(index: &[f32], weights: &Weights) -> Vec<Vector> {
    const FEATURES: usize = 20;
    spline_features(&standard(widen(index), weights), &ranking(index), FEATURES)
}

/// The rows that are searched at one resolution.
struct Search {
    knots: usize,
    columns: Vec<Vector>,
    /// Each row's residual times its weight, and that weight, twice over.
    parts: Vec<[f32; 4]>,
    total_weight: f64,
    squares: f64,
}

impl Search {
    fn new(columns: &[Vector], residuals: &[f32], weights: &Weights, knots: usize) -> Self {
        let rows = (SEARCHED_ROWS_A_KNOT * knots).clamp(SEARCHED_ROWS[0], SEARCHED_ROWS[1]);
        let stride = residuals.len().div_ceil(rows);
        let sampled = |values: &[f32]| Vector::from_iter(values.iter().copied().step_by(stride));
        let weighed = sampled(&weights.weigh(residuals));
        let sizes = sampled(&weights.weigh(&vec![1.0; residuals.len()]));
        Self {
            knots,
            columns: columns.iter().map(|column| sampled(column)).collect(),
            parts: weighed
                .iter()
                .zip(&sizes)
                .map(|(&residual, &size)| [residual, size, residual, size])
                .collect(),
            total_weight: sum(&sizes),
            squares: dot(&weighed, &sampled(residuals)),
        }
    }

    /// The squares that the means near some even knots explain. A row counts for the two nearest by its distance
    /// from them, so that a small move of the index makes a small change.
    fn explained(&self, index: &Index) -> f64 {
        let (mut values, knots) = (index.values(&self.columns), self.knots);
        let spread = (dot(&values, &values) / values.len() as f64).sqrt().max(1e-6) as f32;
        let middle = (knots - 1) as f32 / 2.0;
        let scale = middle / (REACH * spread);
        // For the rows between a knot and the next: the sums of the residuals and of the sizes, and what of both
        // goes to the next. Rows take turns at two such tables, so that fewer wait for each other.
        let mut between = vec![[[0.0_f32; 4]; 2]; knots];
        vectorize!(simd => {
            let mut below = vec![0; values.len()];
            for (value, knot) in values.iter_mut().zip(&mut below) {
                let place = (middle + scale * *value).max(0.0).min(2.0 * middle);
                // Adding 2²³ leaves a whole number in the low bits.
                *knot = (place.floor() + 8_388_608.0).to_bits() as u16;
                *value = place - place.floor();
            }
            for (row, ((&knot, &beyond), parts)) in below.iter().zip(&values).zip(&self.parts).enumerate() {
                let sums = &mut between[usize::from(knot)][row % 2];
                let added = f32x4::from_slice(simd, parts) * f32x4::from_slice(simd, &[1.0, 1.0, beyond, beyond]);
                (f32x4::from_slice(simd, sums) + added).store_slice(sums);
            }
        });
        let (mut explained, mut passed_on) = (0.0, [0.0; 2]);
        for [even, odd] in between {
            let [sum, size, next_sum, next_size] =
                std::array::from_fn(|at| f64::from(even[at] + odd[at]));
            let (sum, size) = (sum - next_sum + passed_on[0], size - next_size + passed_on[1]);
            explained += sum * sum / size.max(LEAST_SIZE);
            passed_on = [next_sum, next_size];
        }
        explained
    }

    fn shows_curve(&self, index: &Index) -> bool {
        // Of noise, a knot explains two thirds of what a term would.
        let terms = (2 * self.knots / 3 + self.columns.len()) as f64;
        let share = self.explained(index) / self.squares.max(f64::MIN_POSITIVE);
        let freedom = (self.total_weight - terms).max(1.0);
        tails::explained(share.min(1.0), terms, freedom) < LEVEL
    }

    /// The index that explains most, unless that is no more than `least`.
    fn best(&self, tried: Vec<Index>, mut least: f64) -> Option<Index> {
        let mut best = None;
        for index in tried {
            let explained = self.explained(&index);
            if explained > least {
                (best, least) = (Some(index), explained);
            }
        }
        best
    }

    /// Coordinate search. The finer the knots, the smaller its moves.
    fn climbed(&self, mut index: Index) -> Index {
        let margin = LEAST_GAIN * self.squares / self.parts.len() as f64;
        for size in MOVES {
            while let Some(better) = self
                .best(index.neighbours(size / self.knots as f32), self.explained(&index) + margin)
            {
                index = better;
            }
        }
        index
    }
}
