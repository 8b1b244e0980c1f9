//! A few features of each column, and the products of those that a search will ask for.

use std::collections::HashMap;

use depmeter_features::adaptive::{Basis, Ordered};
use depmeter_measure::{Frame, Series};
use depmeter_regress::nuisance::{Strata, normal_scores};
use depmeter_regress::vectors::{Orthonormal, Vector, cross, narrow, product, weighed};
use depmeter_sample::ROWS_A_CATEGORY;
use ndarray::Array2;
use rayon::prelude::*;

use crate::products::spread;

/// The numbers of features with which a column of numbers may be a parent.
const LEVELS: [usize; 4] = [1, 2, 4, 8];

/// The most categories that have a feature.
const MAX_CATEGORIES: usize = 31;

/// These are added to a child's variance, so that a perfect fit gains only so much. Near copies would
/// otherwise decide the whole order.
const RIDGE: f64 = 0.05;
const CATEGORY_RIDGE: f64 = 0.3;

/// A column with at most this many values is also scored by its counts.
pub(super) const MAX_COUNTED: usize = 12;

/// One column, as a parent and as a child.
#[derive(Default)]
pub(super) struct Node {
    /// Orthonormal, and 0 in its gaps.
    features: Vec<Vector>,
    /// The numbers of them with which it may be a parent.
    pub(super) levels: Vec<usize>,
    /// The number that are explained when it is a child: its level and its spread, or its categories.
    pub(super) outcomes: usize,
    pub(super) ridge: f64,
    pub(super) entropy: f64,
    /// Its values, if they are few and it has no gaps.
    pub(super) values: Option<Strata>,
}

pub(super) struct Gram {
    pub(super) nodes: Vec<Node>,
    /// The correlations of the features of two columns, the lower index first.
    blocks: HashMap<[usize; 2], Array2<f64>>,
}

impl Gram {
    /// For each column with each of its candidates, and those with each other.
    pub(super) fn new(frame: &Frame<'_>, candidates: &[Vec<usize>]) -> Self {
        let node = |(series, own): (&Series<'_>, &Vec<usize>)| {
            if own.is_empty() { Node::default() } else { Node::new(series) }
        };
        let nodes: Vec<Node> = frame.series().par_iter().zip(candidates).map(node).collect();
        let mut wanted = Vec::new();
        for (child, own) in candidates.iter().enumerate() {
            let family = || own.iter().copied().chain([child]);
            wanted.extend(
                family().flat_map(|a| family().filter(move |&b| a < b).map(move |b| [a, b])),
            );
        }
        wanted.sort_unstable();
        wanted.dedup();
        let weights = frame.filled().weights();
        let block = |[a, b]: [usize; 2]| {
            (
                [a, b],
                cross(&weighed(&nodes[a].features, weights), &nodes[b].features) / weights.total(),
            )
        };
        Self { blocks: wanted.into_par_iter().map(block).collect(), nodes }
    }

    /// The correlations of the first features of two columns, a row for each of the first.
    pub(super) fn block(&self, a: usize, b: usize) -> ndarray::ArrayView2<'_, f64> {
        if a < b { self.blocks[&[a, b]].view() } else { self.blocks[&[b, a]].t() }
    }
}

impl Node {
    fn new(series: &Series<'_>) -> Self {
        let Some(filled) = series.complete().ok().filter(|filled| !filled.column(0).is_constant())
        else {
            return Self::default();
        };
        let (ranking, weights) = (filled.column(0).ranking(), filled.weights());
        let values = Strata::new(weights, [ranking]);
        let shares = || values.sizes.iter().map(|size| size / weights.total());
        let is_nominal = series.is_categorical() || ranking.distinct() == 2;
        let features = if is_nominal {
            values.indicators(
                values
                    .sizes
                    .partition_point(|&size| size >= ROWS_A_CATEGORY as f64)
                    .clamp(1, MAX_CATEGORIES),
            )
        } else {
            // The normal scores suit a straight link. The polynomials of the ranks are bounded, and follow waves.
            let scores = narrow(&normal_scores(ranking, weights));
            let ranks = Basis::new(Ordered::from(ranking).weighted(weights.values()), false)
                .of_rows(ranking, 6);
            let waves =
                [2, 3, 0, 1, 4, 5].into_iter().filter_map(|degree| ranks.get(degree).cloned());
            let square = product(&scores, &scores).iter().map(|square| square - 1.0).collect();
            [scores, square].into_iter().chain(waves).collect()
        };
        let features: Vec<Vector> =
            features.into_iter().map(|feature| spread(series, feature, 0.0)).collect();
        let features = Orthonormal::new(&features, series.column().weights(), 1e-4).vectors;
        let count = features.len();
        let mut levels =
            if is_nominal { vec![count] } else { LEVELS.map(|level| level.min(count)).to_vec() };
        levels.dedup();
        let ties: f64 = shares().map(|share| share.powi(3)).sum();
        Self {
            features,
            levels,
            outcomes: if is_nominal { count } else { count.min(2) },
            ridge: if is_nominal { CATEGORY_RIDGE } else { RIDGE + 2.0 * CATEGORY_RIDGE * ties },
            entropy: shares().map(|share| -share * share.ln()).sum(),
            values: (is_nominal && ranking.distinct() <= MAX_COUNTED && !series.has_gaps())
                .then_some(values),
        }
    }
}
