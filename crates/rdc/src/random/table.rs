//! A short column's features, tabulated once for all its partners.

use depmeter_copula::{Ranking, gather, middle};
use depmeter_simd::prelude::*;
use depmeter_simd::{f64x4, vectorize};
use ndarray::{Array2, s};

use super::polynomial::Polynomials;

/// Beyond this the tables leave the cache, and evaluating the polynomials again is as fast.
const MAX_ROWS: usize = 32_768;

/// The features at each sorted position, four to a plane.
#[derive(Clone, Debug)]
pub(super) struct Table {
    planes: Vec<Vec<[f64; 4]>>,
    polynomials: Polynomials,
    has_ties: bool,
    /// The largest sum of squared features of any row.
    pub(super) leverage: f64,
}

impl Table {
    pub(super) fn new(polynomials: &Polynomials, ranking: &Ranking) -> Option<Self> {
        let (rows, count) = (ranking.len(), polynomials.count());
        if rows > MAX_ROWS {
            return None;
        }
        let ranks = gather(ranking.doubled_ranks(), ranking.order());
        let mut values = vec![0.0; count.next_multiple_of(4) * rows];
        let mut leverages = vec![0.0; rows];
        polynomials.evaluate(&ranks, &mut values[..count * rows]);
        for feature in values.chunks_exact(rows) {
            for (leverage, value) in leverages.iter_mut().zip(feature) {
                *leverage += value * value;
            }
        }
        let plane = |four: &[f64]| {
            (0..rows)
                .map(|position| std::array::from_fn(|feature| four[feature * rows + position]))
                .collect()
        };
        Some(Self {
            planes: values.chunks_exact(4 * rows).map(plane).collect(),
            polynomials: polynomials.clone(),
            has_ties: ranking.has_ties(),
            leverage: leverages.into_iter().fold(0.0, f64::max),
        })
    }

    /// Columns without ties have the same table, and to read only one of them keeps it in the
    /// cache.
    pub(super) fn equals(&self, other: &Self) -> bool {
        !self.has_ties && !other.has_ties && self.polynomials == other.polynomials
    }

    /// The sums of the products of each feature of x with each of y.
    pub(super) fn products(
        [x, y]: [&Self; 2],
        [x_ranking, y_ranking]: [&Ranking; 2],
    ) -> Array2<f64> {
        let mut sums = Array2::zeros((4 * x.planes.len(), 4 * y.planes.len()));
        let (order, ranks) = (x_ranking.order(), y_ranking.doubled_ranks());
        for (a, x_plane) in x.planes.iter().enumerate() {
            for (b, y_plane) in y.planes.iter().enumerate() {
                let block = vectorize!(simd => multiply(simd, x_plane, order, y_plane, ranks));
                sums.slice_mut(s![4 * a..4 * a + 4, 4 * b..4 * b + 4])
                    .assign(&ndarray::aview2(&block));
            }
        }
        sums.slice_move(s![..x.polynomials.count(), ..y.polynomials.count()])
    }
}

#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    x: &[[f64; 4]],
    x_order: &[u32],
    y: &[[f64; 4]],
    y_ranks: &[u32],
) -> [[f64; 4]; 4] {
    let mut sums = [f64x4::splat(simd, 0.0); 4];
    for (x, &row) in x.iter().zip(x_order) {
        let y = f64x4::from_slice(simd, &y[middle(y_ranks[row as usize])]);
        sums.iter_mut().zip(x).for_each(|(sum, &x)| *sum = y.mul_add(x, *sum));
    }
    sums.map(Into::into)
}
