//! Innovations: what a feature's own past does not predict.

use depmeter_cca::Cholesky;
use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};

use super::features::{Features, Lanes};

/// The past is the last three rows, and averages that fade over 4, 16, 64, … rows.
pub(super) const LAGS: usize = 3;
const MAX_AVERAGES: usize = 6;

/// A constant, those, and the row itself.
const MAX_TERMS: usize = LAGS + MAX_AVERAGES + 2;

/// The weights of the past are fitted on at most so many rows.
const FITTED_ROWS: usize = 2000;

/// The terms of so many rows stay in the first-level cache.
const BATCH_ROWS: usize = 32;

/// Each term's sum of squares is raised by this share, which covers the rounding of single floats.
const RIDGE: f64 = 1e-5;

/// The past of one series as it is walked.
struct Past<S: Simd> {
    lags: [f32x8<S>; LAGS],
    means: [f32x8<S>; MAX_AVERAGES],
    seen: f32,
}

impl<S: Simd> Past<S> {
    #[inline(always)]
    fn new(first: f32x8<S>) -> Self {
        Self { lags: [first; LAGS], means: [first; MAX_AVERAGES], seen: 1.0 }
    }

    /// The row, the terms that predict it, and last a constant. The row and most terms are taken as
    /// differences from the row before, which keeps a smooth series well conditioned.
    #[inline(always)]
    fn step(&mut self, simd: S, row: f32x8<S>) -> [f32x8<S>; MAX_TERMS] {
        let last = self.lags[0];
        let mut terms = [f32x8::splat(simd, 1.0); MAX_TERMS];
        (terms[0], terms[2], terms[3], terms[4]) =
            (row - last, last, self.lags[1] - last, self.lags[2] - last);
        self.seen += 1.0;
        let (mut rate, early_rate) = (1.0_f32, 1.0 / self.seen);
        for (term, mean) in terms[LAGS + 2..].iter_mut().zip(&mut self.means) {
            *term = *mean - last;
            rate /= 4.0;
            *mean = (row - *mean).mul_add(if rate > early_rate { rate } else { early_rate }, *mean);
        }
        self.lags = [row, last, self.lags[1]];
        terms
    }
}

/// Each feature less its least-squares fit on its own past, within each of the `series`.
pub(super) fn innovations(mut features: Features, series: Option<&[u32]>) -> Features {
    let rows = &features.rows;
    let is_first =
        |row: usize| row == 0 || series.is_some_and(|codes| codes[row] != codes[row - 1]);
    let count = LAGS + 2 + ((rows.len() / 8).max(1).ilog(4) as usize).min(MAX_AVERAGES);
    let stride = rows.len().div_ceil(FITTED_ROWS) | 1;
    let mut gram = [[Lanes::default(); MAX_TERMS]; MAX_TERMS];
    vectorize!(simd => {
        let (mut past, mut next) = (Past::new(f32x8::splat(simd, 0.0)), 0);
        let mut batch = Vec::with_capacity(BATCH_ROWS);
        for (index, row) in rows.iter().enumerate() {
            let row = f32x8::from_slice(simd, row);
            if is_first(index) {
                past = Past::new(row);
                continue;
            }
            let terms = past.step(simd, row);
            if index >= next {
                next = index + stride;
                batch.push(terms);
            }
            if batch.len() == BATCH_ROWS {
                add_gram(simd, &batch, &mut gram[..count]);
                batch.clear();
            }
        }
        add_gram(simd, &batch, &mut gram[..count]);
    });
    let mut weights = [Lanes::default(); MAX_TERMS];
    for lane in 0..features.count {
        let entry = |a: usize, b: usize| {
            f64::from(gram[a][b][lane]) * if a == b { 1.0 + RIDGE } else { 1.0 }
        };
        let (factor, kept) = Cholesky::of_gram(count - 1, |a, b| entry(a + 1, b + 1));
        let fitted = factor
            .weights(factor.coordinates(kept.iter().map(|&term| entry(0, term + 1)).collect()));
        kept.into_iter()
            .zip(fitted)
            .for_each(|(term, weight)| weights[term + 1][lane] = -weight as f32);
        weights[0][lane] = 1.0;
    }
    vectorize!(simd => {
        let mut past = Past::new(f32x8::splat(simd, 0.0));
        for (index, left) in features.rows.iter_mut().enumerate() {
            let row = f32x8::from_slice(simd, left);
            if is_first(index) {
                (past, *left) = (Past::new(row), Lanes::default());
                continue;
            }
            let mut sum = f32x8::splat(simd, 0.0);
            for (term, weights) in past.step(simd, row).iter().zip(&weights) {
                sum = term.mul_add(f32x8::from_slice(simd, weights), sum);
            }
            sum.store_slice(left);
        }
    });
    features
}

/// Adds the products of each term with each. Their sums stay in registers over the batch.
#[inline(always)]
fn add_gram<S: Simd>(simd: S, batch: &[[f32x8<S>; MAX_TERMS]], gram: &mut [[Lanes; MAX_TERMS]]) {
    for (term, totals) in gram.iter_mut().enumerate() {
        let mut sums = [f32x8::splat(simd, 0.0); MAX_TERMS];
        for terms in batch {
            for (sum, other) in sums.iter_mut().zip(terms) {
                *sum = terms[term].mul_add(*other, *sum);
            }
        }
        for (total, sum) in totals.iter_mut().zip(sums) {
            (sum + f32x8::from_slice(simd, total)).store_slice(total);
        }
    }
}
