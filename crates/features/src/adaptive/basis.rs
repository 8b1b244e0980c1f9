//! The features of one column: orthonormal functions of its bin, from coarse to fine.

use std::borrow::Cow;
use std::cell::Cell;
use std::f64::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use depmeter_copula::Ranking;
use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, add_scaled, dot, vectorize};

use super::bins::MAX_CATEGORIES;
use super::{Bins, Level, Ordered};

/// The numbers of features at which a numeric column is looked at.
pub(super) const LADDER: [usize; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];

/// The features are polynomials in sin(π·WARP·(u − ½)). At 1 they are cosines of the copula value
/// u, which are blind at the tails; near 0 they are Legendre's, which resolve the middle less well.
const WARP: f64 = 0.7;

/// A column is smooth if no tie holds more than one row in this many.
const SMOOTH_VALUES: f64 = 10.0;

/// A feature needs this many rows to tell more than noise.
pub(super) const ROWS_A_FEATURE: usize = 4;

/// Functions of a column with mean 0 and mean square 1, uncorrelated over its rows. They depend on
/// its ties alone, and so stay valid when its rows are permuted.
#[derive(Clone, Debug)]
pub struct Basis {
    /// The bins, within each of which the features are constant.
    pub bins: Bins,
    /// The resolutions, from coarse to fine.
    pub levels: Vec<Level>,
    /// Whether the features are contrasts of categories, which have no order from coarse to fine.
    pub is_nominal: bool,
    /// The features of one bin after another. Each is padded with zeros to `stride`.
    pub(super) values: Vec<f64>,
    pub(super) stride: usize,
    is_weighted: bool,
}

/// A basis, with the sorted rows of its column.
#[derive(Clone, Copy, Debug)]
pub struct SortedBasis<'b> {
    /// The basis.
    pub basis: &'b Basis,
    /// The rows by increasing value.
    pub order: &'b [u32],
    /// The ranking whose quantiles are the bins, if there is one.
    pub(super) ranking: Option<&'b Ranking>,
    pub(super) weights: Option<&'b [f64]>,
}

impl<'b> SortedBasis<'b> {
    /// The bin of each row. The rows have numbers below `all_rows`.
    pub fn bins(self, all_rows: usize) -> Cow<'b, [u8]> {
        match self.ranking {
            Some(ranking) => ranking.quantiles().into(),
            None => self.basis.bins.of_rows(self.order, all_rows).into(),
        }
    }
}

/// A basis, with the bin of each row of its column.
#[derive(Clone, Debug)]
pub struct Binned<'b> {
    /// The basis.
    pub basis: Cow<'b, Basis>,
    /// The bin of each row.
    pub bins: Vec<u8>,
}

impl<'b> Binned<'b> {
    /// From the rows by increasing value.
    pub fn new(basis: Cow<'b, Basis>, order: &[u32]) -> Self {
        Self { bins: basis.bins.of_rows(order, order.len()), basis }
    }
}

impl Basis {
    /// Polynomials of the ranks, or contrasts if the column holds more than two categories.
    ///
    /// # Panics
    ///
    /// If the column is empty.
    pub fn new(column: Ordered<'_>, is_categorical: bool) -> Self {
        Self::with_categories(column, if is_categorical { MAX_CATEGORIES } else { 0 })
    }

    /// The same with at most `most` categories, of which the last holds all rarer ones. 0 is for numbers.
    ///
    /// # Panics
    ///
    /// If the column is empty.
    pub fn with_categories(column: Ordered<'_>, most: usize) -> Self {
        let (total, is_weighted) = (column.total(), column.weights.is_some());
        let rows = total.round() as usize;
        let is_nominal = most > 0 && column.distinct() > 2;
        let bins = if is_nominal {
            Bins::of_categories(column, most.min(MAX_CATEGORIES))
        } else {
            Bins::of_numbers(column)
        };
        let shares: Vec<f64> = bins.sizes.iter().map(|size| size / total).collect();
        let mut count = shares.len() - 1;
        let features = if is_nominal {
            contrasts(&shares)
        } else {
            count = count.min(LADDER[LADDER.len() - 1]).min(rows / ROWS_A_FEATURE);
            vectorize!(simd => polynomials(simd, &shares, count, is_weighted || !column.ties.is_empty()))
        };
        let is_smooth = !is_nominal
            && column.repeated().into_iter().all(|tie| column.size(tie) * SMOOTH_VALUES <= total);

        let stride = count.next_multiple_of(MAX_LANES);
        let mut values = vec![0.0; shares.len() * stride];
        let mut leverages = vec![0.0; shares.len()];
        let mut levels = Vec::new();
        for (index, feature) in features.chunks_exact(shares.len()).enumerate() {
            for (of_bin, &value) in values.chunks_exact_mut(stride).zip(feature) {
                of_bin[index] = value;
            }
            for (leverage, value) in leverages.iter_mut().zip(feature) {
                *leverage += value * value;
            }
            if index + 1 == count || (!is_nominal && LADDER.contains(&(index + 1))) {
                levels.push(Level { is_smooth, ..Level::new(index + 1, &leverages, &shares) });
            }
        }
        Level::drop_fragile(&mut levels, rows);
        Self { bins, levels, is_nominal, values, stride, is_weighted }
    }

    /// The same for numbers. Untied columns of one length all have one basis, so each thread keeps the
    /// latest.
    pub fn shared(column: Ordered<'_>) -> Arc<Self> {
        thread_local!(static UNTIED: Cell<Option<(usize, Arc<Basis>)>> = const { Cell::new(None) });
        let (rows, fresh) = (column.order.len(), || Arc::new(Self::new(column, false)));
        if !column.ties.is_empty() || column.weights.is_some() {
            return fresh();
        }
        let known = UNTIED.take().filter(|(known, _)| *known == rows);
        let basis = known.map_or_else(fresh, |(_, basis)| basis);
        UNTIED.set(Some((rows, Arc::clone(&basis))));
        basis
    }

    /// The number of features in use. It is 0 only if no category occurs twice.
    pub fn count(&self) -> usize {
        self.levels.last().map_or(0, |level| level.count)
    }

    /// The features of one bin.
    ///
    /// # Panics
    ///
    /// If there is no such bin.
    #[inline(always)]
    pub fn of_bin(&self, bin: u8) -> &[f64] {
        &self.values[usize::from(bin) * self.stride..][..self.count()]
    }

    /// At most `count` features of the column with this ranking, each with a value for every row.
    pub fn of_rows(&self, ranking: &Ranking, count: usize) -> Vec<Vec<f32>> {
        let bins = self.over(ranking.into()).bins(ranking.len());
        let feature = |index: usize| {
            let mut of_bins = [0.0; 256];
            for (value, of_bin) in of_bins.iter_mut().zip(self.values.chunks_exact(self.stride)) {
                *value = of_bin[index] as f32;
            }
            bins.iter().map(|&bin| of_bins[usize::from(bin)]).collect()
        };
        (0..self.count().min(count)).map(feature).collect()
    }

    /// One combination of the leading features, at every bin.
    pub fn transform(&self, direction: &[f64]) -> Vec<f64> {
        let combined = |bin: usize| {
            let features = &self.values[bin * self.stride..][..self.stride];
            features.iter().zip(direction).map(|(feature, weight)| feature * weight).sum()
        };
        (0..self.bins.sizes.len()).map(combined).collect()
    }

    /// The mean fourth power of a [`transform`](Self::transform). It is about 1/ε if a share ε of
    /// the rows carries the transform.
    pub fn kurtosis(&self, direction: &[f64]) -> f64 {
        let (mut fourth, mut rows) = (0.0, 0.0);
        for (value, size) in self.transform(direction).iter().zip(&self.bins.sizes) {
            fourth += size * value.powi(4);
            rows += size;
        }
        fourth / rows
    }

    /// The features of one degree, from 1. Every contrast of categories has the degree 1.
    pub fn of_degree(&self, degree: usize) -> Range<usize> {
        self.count_up_to(degree - 1)..self.count_up_to(degree)
    }

    /// The number of features up to a degree.
    pub fn count_up_to(&self, degree: usize) -> usize {
        if self.is_nominal && degree > 0 { self.count() } else { degree.min(self.count()) }
    }

    /// This basis, for a column with its ties.
    pub fn over<'b>(&'b self, column: Ordered<'b>) -> SortedBasis<'b> {
        let ranking = column.ranking.filter(|_| !self.is_nominal && !self.is_weighted);
        SortedBasis { basis: self, order: column.order, ranking, weights: column.weights }
    }
}

/// The first `count` features of bins with these shares of the rows, one feature after another. There
/// must be more bins than that, and none may be empty.
pub fn of_shares(shares: &[f64], count: usize, is_nominal: bool) -> Vec<f64> {
    if !is_nominal {
        return vectorize!(simd => polynomials(simd, shares, count, true));
    }
    let mut features = contrasts(shares);
    features.truncate(count * shares.len());
    features
}

/// Each category against those after it, one feature after another.
fn contrasts(shares: &[f64]) -> Vec<f64> {
    let mut features = vec![0.0; (shares.len() - 1) * shares.len()];
    for (own, feature) in features.chunks_exact_mut(shares.len()).enumerate() {
        let share = shares[own];
        let later: f64 = shares[own + 1..].iter().sum();
        let scale = 1.0 / (share * later * (share + later)).sqrt();
        feature[own] = scale * later;
        feature[own + 1..].fill(scale * -share);
    }
    features
}

/// The polynomials of degree 1 to `count` by Lanczos's recurrence, one after another.
#[inline(always)]
fn polynomials<S: Simd>(simd: S, shares: &[f64], count: usize, is_uneven: bool) -> Vec<f64> {
    let len = shares.len();
    let mut nodes = Vec::with_capacity(len);
    let mut below = 0.0;
    for share in shares {
        nodes.push(PI * WARP * (below + share / 2.0 - 0.5));
        below += share;
    }
    depmeter_simd::sin_in_place(&mut nodes);

    // Scaled by the roots of the shares, the polynomials are orthonormal in the plain sense.
    let mut vectors = vec![0.0; (count + 1) * len];
    for (constant, share) in vectors.iter_mut().zip(shares) {
        *constant = share.sqrt();
    }
    let inverse_roots: Vec<f64> = vectors[..len].iter().map(|root| 1.0 / root).collect();
    for degree in 1..=count {
        let (earlier, next) = vectors[..(degree + 1) * len].split_at_mut(degree * len);
        let previous = &earlier[(degree - 1) * len..];
        for ((next, previous), node) in next.iter_mut().zip(previous).zip(&nodes) {
            *next = previous * node;
        }
        // Two terms are enough in exact arithmetic. Around an isolated node, rounding needs them
        // all.
        let second_pass = if is_uneven || len < 4 * count { degree } else { 0 };
        for terms in [2, second_pass] {
            for earlier in earlier.rchunks_exact(len).take(terms) {
                let overlap = dot(simd, next, earlier);
                add_scaled(next, -overlap, earlier);
            }
        }
        let scale = 1.0 / dot(simd, next, next).sqrt();
        next.iter_mut().for_each(|value| *value *= scale);
    }
    vectors.drain(..len);
    for vector in vectors.chunks_exact_mut(len) {
        vector.iter_mut().zip(&inverse_roots).for_each(|(value, factor)| *value *= factor);
    }
    vectors
}
