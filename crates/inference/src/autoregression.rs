//! Prewhitening: what a feature's own past does not predict. The model is a heterogeneous
//! autoregression (Corsi, 2009), with a few lags and ever slower averages.

use depmeter_regress::LeastSquares;
use depmeter_regress::lanes::{FeatureRows, Lanes};
use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};

use crate::timeline::Timeline;

/// The past is the last three rows, and averages that fade over 4, 16, 64, … rows.
const LAGS: usize = 3;
const MAX_AVERAGES: usize = 6;
const RATES: [f32; MAX_AVERAGES] =
    [1.0 / 4.0, 1.0 / 16.0, 1.0 / 64.0, 1.0 / 256.0, 1.0 / 1024.0, 1.0 / 4096.0];

/// A short series has one lag for this many rows. It is then too short for any average.
const ROWS_A_LAG: usize = 10;

/// Series with fewer stamps than this, on average, have no past that is worth the rows that it costs.
const LEAST_STAMPS: usize = 5;

/// A constant, those, and the row itself.
const MAX_TERMS: usize = LAGS + MAX_AVERAGES + 2;

/// The weights of the past are fitted on at most this many rows.
const FITTED_ROWS: usize = 2000;

/// The terms of this many rows stay in the first-level cache.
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

    /// The next row, a constant, and the terms that predict the row. The row and most terms are taken
    /// as differences from the row before, which keeps a smooth series well conditioned.
    #[inline(always)]
    fn terms(&self, simd: S, row: f32x8<S>) -> [f32x8<S>; MAX_TERMS] {
        let last = self.lags[0];
        let mut terms = [f32x8::splat(simd, 1.0); MAX_TERMS];
        (terms[0], terms[2], terms[3], terms[4]) =
            (row - last, last, self.lags[1] - last, self.lags[2] - last);
        for (term, mean) in terms[LAGS + 2..].iter_mut().zip(self.means) {
            *term = mean - last;
        }
        terms
    }

    #[inline(always)]
    fn take(&mut self, row: f32x8<S>) {
        self.lags = [row, self.lags[0], self.lags[1]];
        if self.seen * RATES[MAX_AVERAGES - 1] >= 1.0 {
            for (mean, rate) in self.means.iter_mut().zip(RATES) {
                *mean = (row - *mean).mul_add(rate, *mean);
            }
            return;
        }
        // Until an average has its length, it is the mean of all rows so far.
        self.seen += 1.0;
        let early_rate = 1.0 / self.seen;
        for (mean, rate) in self.means.iter_mut().zip(RATES) {
            *mean = (row - *mean).mul_add(if rate > early_rate { rate } else { early_rate }, *mean);
        }
    }
}

/// Hands over each row with its past, or with none at the first stamp of a series. Rows that share a stamp have one
/// past, and enter the past of later rows by their mean.
#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    rows: &[Lanes],
    timeline: &Timeline,
    mut visit: impl FnMut(usize, Option<&Past<S>>),
) {
    for series in &timeline.series {
        let (mut past, mut sum, mut count) = (None::<Past<S>>, f32x8::splat(simd, 0.0), 0.0);
        for row in series.clone() {
            visit(row, past.as_ref());
            sum += f32x8::from_slice(simd, &rows[row]);
            count += 1.0;
            if timeline.ends_stamp(row, series) {
                let mean = sum * (1.0 / count);
                match &mut past {
                    Some(past) => past.take(mean),
                    None => past = Some(Past::new(mean)),
                }
                (sum, count) = (f32x8::splat(simd, 0.0), 0.0);
            }
        }
    }
}

/// Each feature less its least-squares fit on its own past.
pub(crate) fn innovations(features: FeatureRows, timeline: &Timeline) -> FeatureRows {
    if timeline.stamps < LEAST_STAMPS * timeline.series.len() {
        return features;
    }
    let weights = weights(&features, timeline);
    let mut left = vec![Lanes::default(); features.rows.len()];
    vectorize!(simd => walk(simd, &features.rows, timeline, #[inline(always)] |row, past| {
        let Some(past) = past else { return };
        let terms = past.terms(simd, f32x8::from_slice(simd, &features.rows[row]));
        let mut sum = terms[0];
        for (term, weights) in terms[1..].iter().zip(&weights[1..]) {
            sum = term.mul_add(f32x8::from_slice(simd, weights), sum);
        }
        sum.store_slice(&mut left[row]);
    }));
    FeatureRows { rows: left, ..features }
}

/// The terms of that model as vectors, for a regression that has others too.
pub fn past(values: &[f32]) -> Vec<Vec<f32>> {
    let mut terms =
        Vec::from_iter((1..=LAGS).map(|lag| {
            Vec::from_iter((0..values.len()).map(|row| values[row.saturating_sub(lag)]))
        }));
    for rate in RATES.into_iter().filter(|rate| rate * values.len() as f32 >= 8.0) {
        let mut mean = values[0];
        terms.push(Vec::from_iter(terms[0].iter().map(|last| {
            mean += rate * (last - mean);
            mean
        })));
    }
    terms
}

/// What to add of each term so that the least is left of the first.
fn weights(features: &FeatureRows, timeline: &Timeline) -> [Lanes; MAX_TERMS] {
    let rows = features.rows.len();
    let lags = (rows / ROWS_A_LAG).clamp(1, LAGS);
    let count =
        lags + 2 + ((rows / timeline.series.len() / 8).max(1).ilog(4) as usize).min(MAX_AVERAGES);
    let stride = rows.div_ceil(FITTED_ROWS) | 1;
    let mut gram = [[Lanes::default(); MAX_TERMS]; MAX_TERMS];
    vectorize!(simd => {
        let (mut batch, mut wait) = (Vec::with_capacity(BATCH_ROWS), 1);
        walk(simd, &features.rows, timeline, #[inline(always)] |row, past| {
            let Some(past) = past else { return };
            wait -= 1;
            if wait == 0 {
                wait = stride;
                batch.push(past.terms(simd, f32x8::from_slice(simd, &features.rows[row])));
                if batch.len() == BATCH_ROWS {
                    add_gram(simd, &batch, &mut gram[..count]);
                    batch.clear();
                }
            }
        });
        add_gram(simd, &batch, &mut gram[..count]);
    });
    let mut weights = [Lanes::default(); MAX_TERMS];
    for lane in 0..features.count {
        let entry = |a: usize, b: usize| {
            f64::from(gram[a.max(b)][a.min(b)][lane]) * if a == b { 1.0 + RIDGE } else { 1.0 }
        };
        let mut fit = LeastSquares::default();
        for term in 0..count {
            fit.enter(&Vec::from_iter((0..=term).map(|other| entry(term, other))));
        }
        for term in 1..count {
            fit.include(term);
        }
        for (&term, weight) in fit.predictors().iter().zip(fit.coefficients(0)) {
            weights[term][lane] = -weight as f32;
        }
    }
    weights
}

/// Adds the products of each term with those up to it.
#[inline(always)]
fn add_gram<S: Simd>(simd: S, batch: &[[f32x8<S>; MAX_TERMS]], gram: &mut [[Lanes; MAX_TERMS]]) {
    for (term, totals) in gram.iter_mut().enumerate() {
        match term {
            ..4 => add_gram_row::<S, 4>(simd, batch, term, totals),
            4..8 => add_gram_row::<S, 8>(simd, batch, term, totals),
            _ => add_gram_row::<S, MAX_TERMS>(simd, batch, term, totals),
        }
    }
}

/// Those of one term with the first `COUNT`. Their sums stay in registers over the batch.
#[inline(always)]
fn add_gram_row<S: Simd, const COUNT: usize>(
    simd: S,
    batch: &[[f32x8<S>; MAX_TERMS]],
    term: usize,
    totals: &mut [Lanes],
) {
    let mut sums = [f32x8::splat(simd, 0.0); COUNT];
    for terms in batch {
        for (sum, other) in sums.iter_mut().zip(terms) {
            *sum = terms[term].mul_add(*other, *sum);
        }
    }
    for (total, sum) in totals.iter_mut().zip(sums) {
        (sum + f32x8::from_slice(simd, total)).store_slice(total);
    }
}

/// The expected values are those of statsmodels 0.15's `OLS` on a constant, three lags and two averages.
#[test]
fn the_innovations_are_the_residuals_of_statsmodels() {
    let mut series = vec![0.0];
    for row in 1..200_u32 {
        series.push(0.8 * series[series.len() - 1] + f64::from(row * row).sin());
    }
    let features = FeatureRows::of_vectors(&[depmeter_regress::vectors::narrow(&series)], 200);
    let features = features.standardised(&depmeter_sample::Weights::equal(200));
    let left =
        innovations(features, &Timeline::new(&depmeter_sample::Rows::ordered(), 200)).lane(0);
    assert!((left.iter().map(|value| value * value).sum::<f32>() - 68.332_14).abs() < 1e-3);
    assert!((left[100] + 0.172_578).abs() < 1e-3);
}
