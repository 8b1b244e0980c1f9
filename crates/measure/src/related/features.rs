//! Up to eight features of a column, side by side in each row.

use std::collections::HashMap;

use depmeter_cca::Cholesky;
use depmeter_copula::Ranking;
use depmeter_simd::prelude::*;
use depmeter_simd::{dot, f32x8, sum, vectorize};

use crate::Column;

/// One vector of single floats. Their precision is ample for a test.
pub const LANES: usize = 8;

/// The features of one row.
pub type Lanes = [f32; LANES];

/// Rows whose products are summed in single precision.
const CHUNK: usize = 256;

/// A feature is dropped unless this share of its mean square is new.
const NEW_SHARE: f64 = 1e-5;

/// Weights above this, on features of size 1, magnify the rounding of their sums past a thousandth.
/// The features of a column that is mostly zeros need them, and so are made orthonormal again.
const STEEP_WEIGHT: f64 = 30.0;

/// A pass leaves the features far nearer to orthonormal, so this bound only makes sure of an end.
const MAX_PASSES: usize = 4;

/// What is left of a standard feature below this mean square is rounding.
const ROUNDING: f64 = 1e-10;

/// The coefficients of x⁸, x⁶, … 1 in Chebyshev's polynomials of degree 1 to 8, once a factor x is taken
/// out of the odd ones.
const CHEBYSHEV: [Lanes; 5] = [
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 128.0],
    [0.0, 0.0, 0.0, 0.0, 0.0, 32.0, 64.0, -256.0],
    [0.0, 0.0, 0.0, 8.0, 16.0, -48.0, -112.0, 160.0],
    [0.0, 2.0, 4.0, -8.0, -20.0, 18.0, 56.0, -32.0],
    [1.0, -1.0, -3.0, 1.0, 5.0, -1.0, -7.0, 1.0],
];
const ODD_DEGREES: Lanes = [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0];

/// Features of a column, from coarse to fine. Unused lanes are 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Features {
    /// The features of each row.
    pub rows: Vec<Lanes>,
    /// The lanes in use.
    pub count: usize,
    /// Whether they stand for categories, and so have no order.
    pub is_nominal: bool,
    /// The period of a cycle that was taken out of them.
    pub(super) period: Option<usize>,
}

impl Features {
    /// Orthonormal polynomials of the ranks, or contrasts of the commonest categories.
    pub fn of_column(column: &Column<'_>, count: usize) -> Self {
        let ranking = column.ranking();
        if !column.is_categorical() || ranking.distinct() <= 2 {
            return Self::polynomials(ranking, count).orthonormal();
        }
        let mut commonest = ranking.ties().to_vec();
        commonest.sort_by_key(|tie| std::cmp::Reverse(tie.len()));
        commonest.truncate(count);
        let mut rows = vec![Lanes::default(); ranking.len()];
        for (lane, tie) in commonest.iter().enumerate() {
            for &row in &ranking.order()[tie.start as usize..tie.end as usize] {
                rows[row as usize][lane] = 1.0;
            }
        }
        Self { rows, count: commonest.len(), is_nominal: true, period: None }.orthonormal()
    }

    /// Chebyshev's polynomials of a cubic of the ranks, which is close to the adaptive RDC's sine.
    pub(super) fn polynomials(ranking: &Ranking, count: usize) -> Self {
        let scale = 1.0 / ranking.len() as f32;
        let node = |&rank: &u32| {
            let place = (rank - 1) as i32 as f32 * scale - 1.0;
            place * (1.225 - 0.225 * place * place)
        };
        let mut rows = Vec::with_capacity(ranking.len());
        vectorize!(simd => for node in ranking.doubled_ranks().iter().map(node) {
            let (node, square) = (f32x8::splat(simd, node), f32x8::splat(simd, node * node));
            let mut values = f32x8::from_slice(simd, &CHEBYSHEV[0]);
            for coefficients in &CHEBYSHEV[1..] {
                values = values.mul_add(square, f32x8::from_slice(simd, coefficients));
            }
            let is_odd = f32x8::from_slice(simd, &ODD_DEGREES);
            rows.push(*(values * is_odd.mul_add(node, -is_odd + 1.0)).as_array());
        });
        let count = count.min(ranking.distinct() - 1).min(ranking.len() / 4);
        Self { rows, count, is_nominal: false, period: None }
    }

    /// One feature with mean 0 and mean square 1, or none if the values are all equal.
    pub fn of_values(values: &[f64]) -> Self {
        let mut rows = vec![Lanes::default(); values.len()];
        let count = usize::from(fill_standard(&mut rows, 0, values));
        Self { rows, count, is_nominal: false, period: None }
    }

    /// The first eight of some vectors of one length.
    pub fn of_vectors(vectors: &[Vec<f64>]) -> Self {
        let mut rows = vec![Lanes::default(); vectors.first().map_or(0, Vec::len)];
        for (lane, vector) in vectors.iter().take(LANES).enumerate() {
            fill_standard(&mut rows, lane, vector);
        }
        Self { rows, count: vectors.len().min(LANES), is_nominal: false, period: None }
            .orthonormal()
    }

    /// One feature of every row.
    pub fn lane(&self, lane: usize) -> Vec<f64> {
        self.rows.iter().map(|row| f64::from(row[lane])).collect()
    }

    /// Centred and orthonormal, without the features that add nothing. No mean may be large beside
    /// its spread.
    pub(super) fn orthonormal(mut self) -> Self {
        for _ in 0..MAX_PASSES {
            if self.orthonormalise() < STEEP_WEIGHT {
                break;
            }
        }
        self
    }

    /// One pass, which returns its largest weight times the size of the feature that has it.
    fn orthonormalise(&mut self) -> f64 {
        let Moments { means, covariances } = Moments::new(&self.rows);
        let (mut factor, mut kept) = (Cholesky::default(), Vec::<usize>::new());
        for (lane, with_others) in covariances.iter().enumerate().take(self.count) {
            let coordinates =
                factor.coordinates(kept.iter().map(|&other| with_others[other]).collect());
            let square = with_others[lane];
            let new = square - coordinates.iter().map(|value| value * value).sum::<f64>();
            if new > (NEW_SHARE * square).max(ROUNDING)
                && factor.push(coordinates, square).is_some()
            {
                kept.push(lane);
            }
        }
        let (mut weights, mut steepest) = ([Lanes::default(); LANES], 0.0_f64);
        for (new, _) in kept.iter().enumerate() {
            let of_kept = factor.weights((0..=new).map(|other| f64::from(other == new)).collect());
            for (&old, weight) in kept.iter().zip(of_kept) {
                weights[old][new] = weight as f32;
                let size = (covariances[old][old] + means[old] * means[old]).sqrt();
                steepest = steepest.max(weight.abs() * size);
            }
        }
        let offsets: Lanes = std::array::from_fn(|new| {
            -weights.iter().zip(means).map(|(of_old, mean)| of_old[new] * mean as f32).sum::<f32>()
        });
        vectorize!(simd => for row in &mut self.rows {
            let mut mixed = f32x8::from_slice(simd, &offsets);
            for (&value, weights) in row.iter().zip(&weights) {
                mixed = f32x8::from_slice(simd, weights).mul_add(value, mixed);
            }
            mixed.store_slice(row);
        });
        self.count = kept.len();
        steepest
    }

    /// Less the mean of the rows that share a code. They are no longer orthonormal.
    pub fn within(&self, codes: &[u32]) -> Self {
        let (places, count) = dense(codes);
        let (mut sums, mut sizes) = (vec![[0.0_f64; LANES]; count], vec![0.0; count]);
        for (row, &place) in self.rows.iter().zip(&places) {
            (0..LANES).for_each(|lane| sums[place][lane] += f64::from(row[lane]));
            sizes[place] += 1.0;
        }
        let centred = |(row, &place): (&Lanes, &usize)| {
            std::array::from_fn(|lane| {
                (f64::from(row[lane]) - sums[place][lane] / sizes[place]) as f32
            })
        };
        Self { rows: self.rows.iter().zip(&places).map(centred).collect(), ..*self }
    }
}

/// Writes standard values into one lane. Returns whether they vary by more than rounding.
fn fill_standard(rows: &mut [Lanes], lane: usize, values: &[f64]) -> bool {
    let count = values.len() as f64;
    let (mean, square) =
        vectorize!(simd => (sum(simd, values) / count, dot(simd, values, values) / count));
    let variance = square - mean * mean;
    let varies = variance > ROUNDING * square;
    let scale = if varies { variance.sqrt().recip() } else { 0.0 };
    for (row, value) in rows.iter_mut().zip(values) {
        row[lane] = ((value - mean) * scale) as f32;
    }
    varies
}

/// Those of all lanes.
struct Moments {
    means: [f64; LANES],
    covariances: [[f64; LANES]; LANES],
}

impl Moments {
    fn new(rows: &[Lanes]) -> Self {
        let (mut means, count) = ([0.0; LANES], rows.len() as f64);
        vectorize!(simd => for chunk in rows.chunks(CHUNK) {
            let mut sums = f32x8::splat(simd, 0.0);
            for row in chunk {
                sums += f32x8::from_slice(simd, row);
            }
            for (mean, &sum) in means.iter_mut().zip(sums.as_slice()) {
                *mean += f64::from(sum) / count;
            }
        });
        let mut covariances = products(rows, rows);
        for (of_lane, own_mean) in covariances.iter_mut().zip(means) {
            for (covariance, mean) in of_lane.iter_mut().zip(means) {
                *covariance = *covariance / count - own_mean * mean;
            }
        }
        Self { means, covariances }
    }
}

/// The codes numbered from 0 as they occur, and their number.
pub(super) fn dense(codes: &[u32]) -> (Vec<usize>, usize) {
    let (mut known, mut places) = (HashMap::new(), Vec::with_capacity(codes.len()));
    for run in codes.chunk_by(u32::eq) {
        let next = known.len();
        places.extend(std::iter::repeat_n(*known.entry(run[0]).or_insert(next), run.len()));
    }
    (places, known.len())
}

/// The sum over the rows of each feature of x times each of y.
pub fn products(x: &[Lanes], y: &[Lanes]) -> [[f64; LANES]; LANES] {
    sum_products::<false>(x, y)
}

/// The same for their squares.
pub(super) fn products_of_squares(x: &[Lanes], y: &[Lanes]) -> [[f64; LANES]; LANES] {
    sum_products::<true>(x, y)
}

fn sum_products<const SQUARED: bool>(x: &[Lanes], y: &[Lanes]) -> [[f64; LANES]; LANES] {
    let mut totals = [[0.0; LANES]; LANES];
    vectorize!(simd => for (x, y) in x.chunks(CHUNK).zip(y.chunks(CHUNK)) {
        let mut sums = [f32x8::splat(simd, 0.0); LANES];
        for (x, y) in x.iter().zip(y) {
            let y = f32x8::from_slice(simd, y);
            for (sum, &value) in sums.iter_mut().zip(x) {
                *sum = if SQUARED { (y * value).mul_add(y * value, *sum) } else { y.mul_add(value, *sum) };
            }
        }
        for (totals, sums) in totals.iter_mut().zip(sums) {
            totals.iter_mut().zip(sums.as_slice()).for_each(|(total, &sum)| *total += f64::from(sum));
        }
    });
    totals
}
