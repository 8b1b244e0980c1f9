//! The features of one column: orthonormal functions of its bin, from coarse to fine.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use depmeter_copula::Ranking;
use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, dot, f64x8, sum, vectorize};

use super::bins::{MAX_CATEGORIES, REPEATED};
use super::{Bins, Level, Ordered, Rounded, of_shares};

/// The numbers of features at which a numeric column is looked at.
pub const LADDER: [usize; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];

/// A column is smooth if no tie holds more than one row in this many.
const SMOOTH_VALUES: f64 = 10.0;

/// A feature needs this many rows to tell more than noise.
pub(super) const ROWS_A_FEATURE: usize = 4;

/// Functions of a column with mean 0 and mean square 1, uncorrelated over its rows. They depend on
/// its ties alone, and so stay valid when its rows are permuted.
#[derive(Clone, Debug)]
pub struct Basis {
    /// The bins, within each of which the features are constant.
    #[doc(hidden)]
    pub bins: Bins,
    /// The resolutions, from coarse to fine.
    #[doc(hidden)]
    pub levels: Vec<Level>,
    /// Whether the features are contrasts of categories, which have no order from coarse to fine.
    pub is_nominal: bool,
    /// One feature after another, each with a value for every bin.
    features: Vec<f64>,
    /// The same for one bin after another, each padded with zeros to whole vectors.
    by_bin: OnceLock<Vec<f64>>,
    rounded: OnceLock<Rounded>,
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
        let is_nominal = most > 0 && column.distinct() > 2;
        let bins = if is_nominal {
            Bins::of_categories(column, most.min(MAX_CATEGORIES))
        } else {
            Bins::of_numbers(column)
        };
        Self { is_weighted: column.weights.is_some(), ..Self::of_bins(bins, is_nominal) }
    }

    fn of_bins(bins: Bins, is_nominal: bool) -> Self {
        let total = bins.total();
        let rows = total.round() as usize;
        let shares: Vec<f64> = bins.sizes.iter().map(|size| size / total).collect();
        let mut count = shares.len() - 1;
        if !is_nominal {
            count = count.min(LADDER[LADDER.len() - 1]).min(rows / ROWS_A_FEATURE);
        }
        let features = of_shares(&shares, count, is_nominal);
        // A large tie has a bin to itself.
        let is_small = |&size: &f64| size < REPEATED || size * SMOOTH_VALUES <= total;
        let is_smooth = !is_nominal && bins.sizes.iter().all(is_small);

        let mut leverages = vec![0.0; shares.len()];
        let mut levels = Vec::new();
        vectorize!(_ => for (index, feature) in features.chunks_exact(shares.len()).enumerate() {
            for (leverage, value) in leverages.iter_mut().zip(feature) {
                *leverage += value * value;
            }
            if index + 1 == count || (!is_nominal && LADDER.contains(&(index + 1))) {
                levels.push(Level { is_smooth, ..Level::new(index + 1, &leverages, &shares) });
            }
        });
        Level::drop_fragile(&mut levels, rows);
        let (by_bin, rounded) = (OnceLock::new(), OnceLock::new());
        Self { bins, levels, is_nominal, features, by_bin, rounded, is_weighted: false }
    }

    /// That of numbers, as [`of_ends`](Self::of_ends) shares it.
    #[doc(hidden)]
    pub fn shared(column: Ordered<'_>) -> Arc<Self> {
        match (column.weights, column.ranking) {
            (Some(_), _) => Arc::new(Self::new(column, false)),
            (None, Some(ranking)) => Self::of_ends(&ranking.cut().ends),
            (None, None) => Self::of_ends(&column.quantile_ends()),
        }
    }

    /// That of numbers without weights, from the positions at which their quantiles end. Untied columns of one length
    /// all have one basis, so each thread keeps the latest.
    #[doc(hidden)]
    pub fn of_ends(ends: &[usize]) -> Arc<Self> {
        thread_local!(static LATEST: Cell<Option<Arc<Basis>>> = const { Cell::new(None) });
        let has_ends =
            |basis: &Arc<Self>| basis.bins.runs.iter().map(|run| &run.positions.end).eq(ends);
        let known = LATEST.take().filter(has_ends);
        let basis = known.unwrap_or_else(|| Arc::new(Self::of_bins(Bins::of_ends(ends), false)));
        LATEST.set(Some(Arc::clone(&basis)));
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
    #[doc(hidden)]
    pub fn of_bin(&self, bin: u8) -> &[f64] {
        &self.padded(bin)[..self.count()]
    }

    /// The same, with zeros up to a whole number of vectors.
    #[inline(always)]
    pub(super) fn padded(&self, bin: u8) -> &[f64] {
        let stride = self.count().next_multiple_of(MAX_LANES);
        let by_bin = self.by_bin.get_or_init(|| {
            let mut by_bin = vec![0.0; self.bins.sizes.len() * stride];
            for index in 0..self.count() {
                for (of_bin, &value) in by_bin.chunks_exact_mut(stride).zip(self.feature(index)) {
                    of_bin[index] = value;
                }
            }
            by_bin
        });
        &by_bin[usize::from(bin) * stride..][..stride]
    }

    /// One feature, at every bin.
    ///
    /// # Panics
    ///
    /// If there is no such feature.
    #[inline(always)]
    #[doc(hidden)]
    pub fn feature(&self, index: usize) -> &[f64] {
        let bins = self.bins.sizes.len();
        &self.features[index * bins..][..bins]
    }

    /// Its first 32 features as whole numbers.
    #[doc(hidden)]
    pub fn rounded(&self) -> &Rounded {
        self.rounded.get_or_init(|| vectorize!(simd => Rounded::new(simd, self)))
    }

    /// At most `count` features of the column with this ranking, each with a value for every row.
    pub fn of_rows(&self, ranking: &Ranking, count: usize) -> Vec<Vec<f32>> {
        let bins = self.over(ranking.into()).bins(ranking.len());
        let feature = |index: usize| {
            let mut of_bins = [0.0; 256];
            for (narrow, &value) in of_bins.iter_mut().zip(self.feature(index)) {
                *narrow = value as f32;
            }
            bins.iter().map(|&bin| of_bins[usize::from(bin)]).collect()
        };
        (0..self.count().min(count)).map(feature).collect()
    }

    /// One combination of the leading features, at every bin.
    #[doc(hidden)]
    pub fn transform(&self, direction: &[f64]) -> Vec<f64> {
        let bins = self.bins.sizes.len();
        let terms = || direction.iter().zip(self.features.chunks_exact(bins));
        let mut transform = Vec::with_capacity(bins);
        vectorize!(simd => for first in (0..bins - bins % MAX_LANES).step_by(MAX_LANES) {
            let mut sums = f64x8::splat(simd, 0.0);
            for (&weight, feature) in terms() {
                sums += f64x8::from_slice(simd, &feature[first..first + MAX_LANES]) * weight;
            }
            transform.extend_from_slice(sums.as_slice());
        });
        for bin in transform.len()..bins {
            transform.push(terms().map(|(weight, feature)| weight * feature[bin]).sum());
        }
        transform
    }

    /// The mean fourth power of a [`transform`](Self::transform). It is about 1/ε if a share ε of
    /// the rows carries the transform.
    #[doc(hidden)]
    pub fn kurtosis(&self, direction: &[f64]) -> f64 {
        let mut powers = self.transform(direction);
        vectorize!(simd => {
            powers.iter_mut().for_each(|value| *value = (*value * *value) * (*value * *value));
            dot(simd, &powers, &self.bins.sizes) / sum(simd, &self.bins.sizes)
        })
    }

    /// The features of one degree, from 1. Every contrast of categories has the degree 1.
    #[doc(hidden)]
    pub fn of_degree(&self, degree: usize) -> Range<usize> {
        self.count_up_to(degree - 1)..self.count_up_to(degree)
    }

    /// The number of features up to a degree.
    #[doc(hidden)]
    pub fn count_up_to(&self, degree: usize) -> usize {
        if self.is_nominal && degree > 0 { self.count() } else { degree.min(self.count()) }
    }

    /// This basis, for a column with its ties.
    #[doc(hidden)]
    pub fn over<'b>(&'b self, column: Ordered<'b>) -> SortedBasis<'b> {
        let ranking = column.ranking.filter(|_| !self.is_nominal && !self.is_weighted);
        SortedBasis { basis: self, order: column.order, ranking, weights: column.weights }
    }
}
