//! Partitions of the rows whose parts are nearly independent, and the sums of products over each part.

use std::ops::Range;

use depmeter_regress::lanes::{FeatureRows, LANES, Lanes, lane_products, plus};
use depmeter_regress::nuisance::Strata;
use depmeter_sample::Weights;
use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};

use crate::timeline::Timeline;

/// With fewer clusters, their sums cannot tell their own variance.
pub const LEAST_CLUSTERS: usize = 8;

/// More clusters would add no precision, so further ones are merged into these.
const MAX_CLUSTERS: usize = 256;

/// Consecutive rows of one cluster.
struct Run {
    rows: Range<usize>,
    cluster: usize,
}

/// The sums over one cluster of each feature of x times each of y, and of the squares of those products.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClusterSums {
    pub(crate) products: [Lanes; LANES],
    pub(crate) squares: [Lanes; LANES],
}

/// A partition whose parts are nearly independent of each other.
pub(crate) struct Clustering {
    runs: Vec<Run>,
    /// The share of the observations in each.
    shares: Vec<f64>,
    /// Whether the clusters are batches of time.
    pub(crate) are_batches: bool,
    /// Whether they are large regions of a map.
    pub(crate) are_regions: bool,
    /// The number of equal clusters that would tell as much (Kish, 1965).
    pub(crate) effective_count: f64,
}

impl Clustering {
    pub(crate) fn new(strata: &Strata) -> Self {
        let count = strata.sizes.len().min(MAX_CLUSTERS);
        let (mut runs, mut sizes, mut start) = (Vec::new(), vec![0.0; count], 0);
        for run in strata.codes.chunk_by(u32::eq) {
            runs.push(Run { rows: start..start + run.len(), cluster: run[0] as usize % count });
            start += run.len();
        }
        for (code, size) in strata.sizes.iter().enumerate() {
            sizes[code % count] += size;
        }
        let shares = Vec::from_iter(sizes.iter().map(|size| size / strata.weights.total()));
        let effective_count = 1.0 / shares.iter().map(|share| share * share).sum::<f64>();
        Self { runs, shares, effective_count, are_batches: false, are_regions: false }
    }

    /// T steps of time make batches of (2T)^⅓, which is the best rate for batch means.
    pub(crate) fn of_batches(timeline: &Timeline, weights: &Weights) -> Self {
        let length = ((2.0 * timeline.span as f64).cbrt() as usize).max(2);
        let length = length.max(timeline.span.div_ceil(MAX_CLUSTERS)) as u32;
        let batches = timeline.steps.iter().map(|step| step / length).collect();
        Self { are_batches: true, ..Self::new(&Strata::of_codes(batches, weights)) }
    }

    /// The levels of a field are alike far beyond a small cell.
    pub(crate) fn of_regions(regions: &Strata) -> Self {
        Self { are_regions: true, ..Self::new(regions) }
    }

    /// Runs of rows that only serve to add up products. They count as one cluster.
    pub(crate) fn of_chunks(rows: usize) -> Self {
        let length = rows.div_ceil(MAX_CLUSTERS).max(MAX_CLUSTERS);
        let run = |cluster: usize| Run {
            rows: cluster * length..rows.min((cluster + 1) * length),
            cluster,
        };
        let runs = Vec::from_iter((0..rows.div_ceil(length)).map(run));
        Self {
            shares: vec![0.0; runs.len()],
            runs,
            effective_count: 1.0,
            are_batches: true,
            are_regions: false,
        }
    }

    /// The sum of the squares of each standard feature in each cluster. For batches it is their share of the rows.
    ///
    /// A cluster whose rows vary much then has no large residual for that alone. But the weekends of two unrelated
    /// series vary most in the same batches, and there a link must show evenly to count.
    pub(crate) fn squares(&self, features: &FeatureRows, weights: &Weights) -> Vec<Lanes> {
        if self.are_batches {
            return self
                .shares
                .iter()
                .map(|share| [(share * weights.total()) as f32; LANES])
                .collect();
        }
        let (weighed, mut squares) =
            (features.weighed(weights.values()), vec![Lanes::default(); self.shares.len()]);
        for Run { rows, cluster } in &self.runs {
            let of_run = lane_products(&weighed[rows.clone()], &features.rows[rows.clone()]);
            squares[*cluster] = plus(squares[*cluster], &of_run);
        }
        squares
    }

    /// The sum of some values over each cluster.
    pub(crate) fn totals(&self, values: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.shares.len()];
        for Run { rows, cluster } in &self.runs {
            totals[*cluster] += values[rows.clone()].iter().sum::<f64>();
        }
        totals
    }

    /// Whether there are enough clusters for their sums to tell their own variance.
    pub(crate) fn has_variance(&self) -> bool {
        self.effective_count.round() >= LEAST_CLUSTERS as f64
    }

    /// Those of each cluster. Without `SQUARES` they take half the time.
    pub(crate) fn sums<const SQUARES: bool>(&self, x: &[Lanes], y: &[Lanes]) -> Vec<ClusterSums> {
        let mut all = vec![ClusterSums::default(); self.shares.len()];
        vectorize!(simd => for run in &self.runs {
            let totals = &mut all[run.cluster];
            let [mut products, mut squares] = [[f32x8::splat(simd, 0.0); LANES]; 2];
            for (x, y) in x[run.rows.clone()].iter().zip(&y[run.rows.clone()]) {
                for lane in 0..LANES {
                    let y = f32x8::from_slice(simd, y);
                    if SQUARES {
                        let product = y * x[lane];
                        products[lane] += product;
                        squares[lane] = product.mul_add(product, squares[lane]);
                    } else {
                        products[lane] = y.mul_add(x[lane], products[lane]);
                    }
                }
            }
            for lane in 0..LANES {
                totals.products[lane] = plus(totals.products[lane], products[lane].as_array());
                if SQUARES {
                    totals.squares[lane] = plus(totals.squares[lane], squares[lane].as_array());
                }
            }
        });
        all
    }
}
