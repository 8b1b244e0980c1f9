//! Features less what a regression explains of them.

use depmeter_features::adaptive::Level;
use depmeter_measure::Weights;
use depmeter_regress::Regression;
use depmeter_regress::vectors::{Orthonormal, Vector, product};
use ndarray::Array2;

/// A feature with the mean square 1 is dropped unless this much of it is new. Less is mostly the error
/// of the fit.
const LEAST_NEW: f64 = 1e-4;

/// The features of a discrete column vary only near its cuts, and there together. This many of them get a
/// full covariance matrix.
const COVARYING: usize = 8;

/// Some entries of the features' covariance matrix, which share a value in each row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entries {
    /// They concern no more than this many leading features.
    pub(super) end: usize,
    pub(super) count: usize,
    pub(super) is_diagonal: bool,
}

/// How the covariance matrix of some features differs from row to row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::adaptive) enum Spread {
    /// It does not. A fit of it would only add noise to a test.
    Even,
    /// The features of a level vary together, and stay uncorrelated.
    Uneven,
    /// They are those of a discrete column, and so are correlated near its cuts.
    Discrete,
}

/// Orthonormal residuals of some features, from coarse to fine.
#[derive(Debug, Default)]
pub(in crate::adaptive) struct View {
    pub(in crate::adaptive) features: Vec<Vector>,
    pub(in crate::adaptive) levels: Vec<Level>,
    /// The covariance matrix of the features given the covariates, with the fitted value of each part in
    /// each row.
    pub(super) entries: Vec<Entries>,
    pub(super) covariances: Vec<Vector>,
    /// The residual of each original feature as a combination of these, a column for each.
    pub(super) loadings: Array2<f64>,
    /// Those of the regression's residuals.
    pub(super) freedom: usize,
}

impl View {
    /// A level ends after each of these numbers of the original features.
    pub(in crate::adaptive) fn new(
        regression: &Regression,
        features: Vec<Vector>,
        ends: &[usize],
        spread: Spread,
    ) -> Self {
        let (rows, weights) = (regression.design().rows(), regression.weights());
        let Orthonormal { vectors: mut features, kept, loadings } =
            Orthonormal::new(&regression.residuals(features), weights, LEAST_NEW);
        let (mut levels, mut leverages) = (Vec::<Level>::new(), vec![0.0; rows]);
        for &end in ends {
            let (done, count) = (
                levels.last().map_or(0, |level| level.count),
                kept.partition_point(|&place| place < end),
            );
            if count > done {
                add_squares(&mut leverages, &features[done..count], 1.0);
                levels.push(Level::of_rows(count, &leverages, |row| {
                    weights.of(row) / weights.total()
                }));
            }
        }
        Level::drop_fragile(&mut levels, weights.total().round() as usize);
        features.truncate(levels.last().map_or(0, |level| level.count));
        let (entries, products) = match spread {
            Spread::Even => Default::default(),
            Spread::Uneven => second_moments(&features, &levels, 0),
            Spread::Discrete => second_moments(&features, &levels, COVARYING),
        };
        let covariances = regression.fitted(&products);
        Self { features, levels, entries, covariances, loadings, freedom: regression.freedom() }
    }

    /// The degrees of freedom that the regression has used of rows with these weights.
    pub(in crate::adaptive) fn terms(&self, weights: &Weights) -> usize {
        (weights.total().round() as usize).saturating_sub(self.freedom + 1)
    }

    /// The same with its rows in another order.
    pub(super) fn reordered(mut self, reorder: impl Fn(&[f32]) -> Vector) -> Self {
        for vector in self.features.iter_mut().chain(&mut self.covariances) {
            *vector = reorder(vector);
        }
        self
    }
}

/// The product of each two of the leading features, and the mean square of the others in each level.
fn second_moments(
    features: &[Vector],
    levels: &[Level],
    covarying: usize,
) -> (Vec<Entries>, Vec<Vector>) {
    let (mut entries, mut products, mut done) =
        (Vec::new(), Vec::new(), covarying.min(features.len()));
    for last in 0..done {
        for other in 0..=last {
            let is_diagonal = other == last;
            entries.push(Entries {
                end: last + 1,
                count: if is_diagonal { 1 } else { 2 },
                is_diagonal,
            });
            products.push(product(&features[last], &features[other]));
        }
    }
    for end in levels.iter().map(|level| level.count) {
        if end > done {
            let (count, mut mean) = (end - done, vec![0.0; features[0].len()]);
            add_squares(&mut mean, &features[done..end], 1.0 / count as f32);
            entries.push(Entries { end, count, is_diagonal: true });
            products.push(mean);
            done = end;
        }
    }
    (entries, products)
}

fn add_squares(sums: &mut [f32], features: &[Vector], weight: f32) {
    for feature in features {
        sums.iter_mut().zip(feature).for_each(|(sum, value)| *sum += weight * value * value);
    }
}
