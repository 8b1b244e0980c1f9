//! Up to eight features of a column, side by side in each row.

use std::collections::HashMap;
use std::sync::Arc;

use depmeter_copula::Ranking;
use depmeter_features::adaptive::{Basis, Ordered};
use depmeter_regress::LeastSquares;
use depmeter_simd::prelude::*;
use depmeter_simd::{dot, f32x8, sum, vectorize};

use depmeter_sample::{Column, Weights};

/// One vector of single floats. Their precision is ample for a test.
pub const LANES: usize = 8;

/// The features of one row.
pub type Lanes = [f32; LANES];

/// Rows whose products are summed in single precision.
const CHUNK: usize = 256;

/// What is left of a standard feature below this mean square is rounding.
const ROUNDING: f64 = 1e-10;

/// Features of a column, from coarse to fine. Unused lanes are 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FeatureRows {
    /// The features of each row.
    pub rows: Vec<Lanes>,
    /// The lanes in use.
    pub count: usize,
    /// Whether they stand for categories, and so have no order.
    pub is_nominal: bool,
    /// The period of a cycle that was taken out of them.
    pub(crate) period: Option<usize>,
    /// The share of the rows that their seasonal means have used up.
    pub(crate) absorbed: f64,
}

impl FeatureRows {
    /// The first features of the adaptive RDC: orthonormal polynomials of the ranks, or contrasts of the
    /// commonest categories.
    pub fn of_column(column: &Column<'_>, count: usize) -> Self {
        Self::of_ranking(column.ranking(), column.is_categorical(), count)
    }

    /// All those of a column, orthonormal under its weights.
    pub fn of_weighted_column(column: &Column<'_>) -> Self {
        let ordered = Ordered::from(column.ranking()).weighted(column.weights().values());
        Self::of_ordered(ordered, column.is_categorical(), LANES)
    }

    pub(crate) fn of_ranking(ranking: &Ranking, is_categorical: bool, count: usize) -> Self {
        Self::of_ordered(ranking.into(), is_categorical, count)
    }

    fn of_ordered(column: Ordered<'_>, is_categorical: bool, count: usize) -> Self {
        let basis = match is_categorical {
            true => Arc::new(Basis::new(column, true)),
            false => Basis::shared(column),
        };
        let (count, mut of_bins) = (count.min(basis.count()), [Lanes::default(); 256]);
        for (bin, lanes) in
            of_bins.iter_mut().enumerate().take(basis.bins.sizes.len() * count.min(1))
        {
            lanes
                .iter_mut()
                .zip(&basis.of_bin(bin as u8)[..count])
                .for_each(|(lane, &value)| *lane = value as f32);
        }
        let bins = basis.over(column).bins(column.order.len());
        let rows = bins.iter().map(|&bin| of_bins[usize::from(bin)]).collect();
        Self { rows, count, is_nominal: basis.is_nominal, ..Self::default() }
    }

    /// One feature with mean 0 and mean square 1, or none if the values are all equal.
    pub fn of_values(values: &[f64]) -> Self {
        let mut rows = vec![Lanes::default(); values.len()];
        let count = usize::from(fill_standard(&mut rows, 0, values));
        Self { rows, count, is_nominal: false, ..Self::default() }
    }

    /// The first eight of some vectors of one length.
    pub(crate) fn of_vectors(vectors: &[Vec<f64>]) -> Self {
        let mut rows = vec![Lanes::default(); vectors.first().map_or(0, Vec::len)];
        for (lane, vector) in vectors.iter().take(LANES).enumerate() {
            fill_standard(&mut rows, lane, vector);
        }
        Self { rows, count: vectors.len().min(LANES), is_nominal: false, ..Self::default() }
            .orthonormal()
    }

    /// The first eight of some vectors, as they are.
    pub fn of_features(vectors: &[Vec<f32>], is_nominal: bool) -> Self {
        let of_row = |row: usize| {
            std::array::from_fn(|lane| vectors.get(lane).map_or(0.0, |vector| vector[row]))
        };
        let rows = (0..vectors.first().map_or(0, Vec::len)).map(of_row).collect();
        Self { rows, count: vectors.len().min(LANES), is_nominal, ..Self::default() }
    }

    /// Each row times its weight, on the scale on which the mean weight is 1.
    pub(crate) fn weighed(&self, weights: &Weights) -> Self {
        let scale = weights.rows() as f64 / weights.total();
        let weigh = |(row, lanes): (usize, &Lanes)| {
            lanes.map(|value| value * (scale * weights.of(row)) as f32)
        };
        Self { rows: self.rows.iter().enumerate().map(weigh).collect(), ..*self }
    }

    /// Some vectors in place of these features. What is left of a cycle is taken to be in them too.
    pub fn replaced(&self, vectors: &[Vec<f32>]) -> Self {
        Self { period: self.period, absorbed: self.absorbed, ..Self::of_features(vectors, false) }
            .orthonormal()
    }

    /// One feature of every row.
    pub fn lane(&self, lane: usize) -> Vec<f64> {
        self.rows.iter().map(|row| f64::from(row[lane])).collect()
    }

    /// Centred and orthonormal, without the features that add nothing. No mean may be large beside
    /// its spread.
    pub(crate) fn orthonormal(mut self) -> Self {
        let Moments { means, covariances } = Moments::new(&self.rows);
        let mut fit = LeastSquares::default();
        for with_others in &covariances[..self.count] {
            let lane = fit.enter(with_others);
            if fit.left(lane) > ROUNDING {
                fit.include(lane);
            }
        }
        let (kept, mut weights) = (fit.predictors(), [Lanes::default(); LANES]);
        for (new, of_old) in (0..kept.len()).map(|place| fit.basis_vector(place)).enumerate() {
            for (&old, weight) in kept.iter().zip(of_old) {
                weights[old][new] = weight as f32;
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
        self
    }

    /// Less their least-squares fit on some orthonormal terms. They are no longer orthonormal.
    pub(crate) fn without(mut self, terms: &Self) -> Self {
        let rows = self.rows.len() as f64;
        let slopes =
            products(&terms.rows, &self.rows).map(|sums| sums.map(|sum| (-sum / rows) as f32));
        vectorize!(simd => for (row, values) in self.rows.iter_mut().zip(&terms.rows) {
            let mut left = f32x8::from_slice(simd, row);
            for (&value, slopes) in values.iter().zip(&slopes).take(terms.count) {
                left = f32x8::from_slice(simd, slopes).mul_add(value, left);
            }
            left.store_slice(row);
        });
        self
    }

    /// Less the mean of the rows that share a code. They are no longer orthonormal.
    pub fn within(&self, codes: &[u32]) -> Self {
        let (places, count) = dense(codes);
        let (mut means, mut sizes) = (vec![[0.0_f64; LANES]; count], vec![0.0; count]);
        let mut rows = self.rows.clone();
        vectorize!(_simd => {
            for (row, &place) in rows.iter().zip(&places) {
                let sums = &mut means[place];
                *sums = std::array::from_fn(|lane| sums[lane] + f64::from(row[lane]));
                sizes[place] += 1.0;
            }
            for (sums, size) in means.iter_mut().zip(&sizes) {
                *sums = sums.map(|sum| sum / size);
            }
            for (row, &place) in rows.iter_mut().zip(&places) {
                let means = &means[place];
                *row = std::array::from_fn(|lane| (f64::from(row[lane]) - means[lane]) as f32);
            }
        });
        Self { rows, ..*self }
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
pub(crate) fn dense(codes: &[u32]) -> (Vec<usize>, usize) {
    // Most codes are small, and are looked up by their value. Only large ones are hashed.
    let (mut small, mut count) = (vec![u32::MAX; codes.len()], 0);
    let mut large = HashMap::<u32, u32, foldhash::fast::FixedState>::default();
    let mut places = Vec::with_capacity(codes.len());
    for &code in codes {
        let place = match small.get_mut(code as usize) {
            Some(place) => place,
            None => large.entry(code).or_insert(u32::MAX),
        };
        if *place == u32::MAX {
            *place = count;
            count += 1;
        }
        places.push(*place as usize);
    }
    (places, count as usize)
}

/// The sum over the rows of each feature of x times each of y.
pub fn products(x: &[Lanes], y: &[Lanes]) -> [[f64; LANES]; LANES] {
    sum_products::<false>(x, y)
}

/// The same for their squares.
pub(crate) fn products_of_squares(x: &[Lanes], y: &[Lanes]) -> [[f64; LANES]; LANES] {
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
