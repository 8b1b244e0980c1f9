//! A location-scale model of one column: its [mean](super::mean), and the logarithm of its [spread](super::spread).

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_sample::Column;
use depmeter_stattests::tails;

use super::covariates::restored;
use super::mean::Mean;
use super::scales::{discriminant, fitted_scales, is_discrete, own_values, scales};
use super::spread::log_spread;
use super::steps::Axis;
use super::{Covariates, index};
use crate::Regression;
use crate::vectors::{Vector, dot, product, ranking, squares};

/// The t² that a term needs for one feature of a discrete column, and the share of the rows that all terms may then
/// number.
const FEATURE_PRICE: f64 = 4.0;
const FEATURES_SHARE: f64 = 1.0 / 3.0;

/// The t² that a feature of the link needs.
const LINK_PRICE: f64 = 5.0;

/// The given columns explain a column if their lines or cells do at this level, or if another term has
/// this t². The second is the extended BIC (Chen and Chen, 2008) at about a thousand rows.
const EXPLAINED_LEVEL: f64 = 1e-3;
const EXPLAINED_GAIN: f64 = 20.0;

/// A column is determined if the fit leaves less than `DETERMINED` of its variance, or less than
/// `NEARLY_DETERMINED` in residuals that are smooth in a given column.
const DETERMINED: f64 = 1e-5;
const NEARLY_DETERMINED: f64 = 1e-2;

/// Residuals are smooth if those of neighbouring rows correlate so strongly.
const SMOOTH: f64 = 0.8;

/// That is looked into only if the fitted scale has no more than this share left.
const MAYBE_DETERMINED: f64 = 0.2;

/// The fit of one column. All its vectors have their rows in an order of its own, which the data fix.
#[derive(Debug)]
#[non_exhaustive]
pub struct LocationScale {
    /// The model, which has the terms of both the mean and the spread.
    pub regression: Regression,
    /// The ranking of the column itself.
    pub own: Ranking,
    /// That of its standardised residuals. A column that is discrete or not explained has none.
    pub residuals: Option<Ranking>,
    /// The column on the scale that was fitted.
    pub values: Vector,
    /// The standard values of the column itself, or its ranks if some are infinite.
    pub raw: Vector,
    /// Whether the spread of its residuals differs from row to row. That of a discrete column follows its mean.
    pub is_uneven: bool,
    /// Whether it has too few values for residuals.
    pub is_discrete: bool,
    /// The fitted means of `values`.
    pub fitted: Vector,
    /// Whether the given columns clearly explain some of it.
    pub is_explained: bool,
    /// Whether they leave nothing of it.
    pub is_determined: bool,
    order: Vec<u32>,
}

impl LocationScale {
    /// Fits a column that has the rows of the covariates.
    pub fn new(covariates: &Covariates, column: &Column<'_>) -> Self {
        let order = own_order(covariates, column.ranking());
        let column = column.gathered(&order, true);
        let is_discrete = is_discrete(&column);
        let mut scales = fitted_scales(&column, is_discrete, &covariates.patterns);
        let mut regression = covariates.lines.clone();
        let mut numbers = regression.enter(scales.clone());
        let tested = if column.is_categorical() {
            numbers.clone()
        } else {
            numbers.start..numbers.start + 1
        };
        let mut is_explained = lines_p_value(&regression, tested.clone()) < EXPLAINED_LEVEL;
        if tested.len() > 1 {
            scales = vec![discriminant(&regression, tested, &scales)];
            numbers = regression.enter(scales.clone());
        }

        let mean = Mean::fit(covariates, regression, numbers.clone(), is_discrete);
        is_explained |=
            mean.cells_p_value < EXPLAINED_LEVEL || mean.highest_gain() > EXPLAINED_GAIN;
        let (scale, mut regression) = (mean.scale(), mean.regression);
        let values = scales.swap_remove(scale - numbers.start);
        let fitted = regression.fitted(std::slice::from_ref(&values)).remove(0);
        let is_determined = regression.sums().left(scale)
            < MAYBE_DETERMINED * column.weights().total()
            && is_determined(&regression, &column, covariates);

        let (mut residuals, mut is_uneven) = (None, is_discrete);
        if !is_discrete {
            let mut left = regression.residuals_of(scale);
            if let Some(log_spread) = log_spread(&left, covariates, &ranking(&fitted)) {
                left.iter_mut().zip(&log_spread).for_each(|(value, log)| *value *= (-log).exp());
                regression.add(vec![product(&log_spread, &log_spread), log_spread]);
                (is_explained, is_uneven) = (true, true);
            }
            residuals = is_explained.then(|| ranking(&left));
        }
        let own = column.ranking().clone();
        let raw = own_values(&column);
        Self {
            regression,
            own,
            residuals,
            values,
            raw,
            is_uneven,
            is_discrete,
            fitted,
            is_explained,
            is_determined,
            order,
        }
    }

    /// Adds the terms that explain any of some features of the column, beyond its mean and spread. Among them is a curve
    /// of the fitted means, which does for a discrete column what a link function would.
    pub fn account_for(&mut self, features: Vec<Vector>) {
        let price = FEATURE_PRICE + 2.0 * (features.len() as f64).ln();
        let mut terms = Vec::from_iter(0..self.regression.design().terms.len());
        terms.retain(|&term| !self.regression.sums().is_predictor(term));
        let mut link = 0..0;
        if self.is_discrete {
            link = self.regression.enter(index::curve(&self.fitted, self.regression.weights()));
            terms.extend(link.clone());
        }
        let targets = self.regression.enter(features);
        let price = |term: usize| if link.contains(&term) { LINK_PRICE } else { price };
        self.regression.select(&terms, targets, price, FEATURES_SHARE);
    }

    /// A vector with its rows in the table's order.
    pub fn restored(&self, vector: &[f32]) -> Vector {
        restored(vector, &self.order)
    }

    /// The same for a ranking.
    pub fn restored_ranking(&self, ranking: &Ranking) -> Ranking {
        let mut places = vec![0; self.order.len()];
        self.order.iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);
        ranking.permuted(&places)
    }
}

/// The order of the covariates, and among rows that they do not tell apart that of the column.
fn own_order(covariates: &Covariates, ranking: &Ranking) -> Vec<u32> {
    let (mut order, ranks) = (covariates.order.clone(), ranking.doubled_ranks());
    if covariates.lines.weights().kind().is_some() {
        // The design has the weights in its own order.
        return order;
    }
    let mut rest = &mut order[..];
    for equal in covariates.patterns.chunk_by(u32::eq) {
        let rows = rest.split_off_mut(..equal.len()).unwrap_or_default();
        rows.sort_unstable_by_key(|&row| ranks[row as usize]);
    }
    order
}

/// The F test of the strata and the lines, for some orthonormal targets.
fn lines_p_value(regression: &Regression, targets: Range<usize>) -> f64 {
    let (rows, freedom) = (regression.weights().total(), regression.freedom() as f64);
    let count = targets.len() as f64;
    let left: f64 = targets.map(|target| regression.sums().left(target)).sum();
    let (explained, terms) = ((1.0 - left / (count * rows)).max(0.0), rows.round() - 1.0 - freedom);
    if terms > 0.0 { tails::explained(explained, count * terms, count * freedom) } else { 1.0 }
}

/// Whether nothing but rounding, or a smooth curve, is left of a column on any scale. Whether anything
/// is left of many categories shows in their features.
fn is_determined(regression: &Regression, column: &Column<'_>, covariates: &Covariates) -> bool {
    if column.is_categorical() && column.ranking().distinct() > 2 {
        return false;
    }
    let is_nothing = |residuals: &Vector| {
        let left = dot(residuals, residuals);
        let is_smooth = |Axis { ranking: order, .. }: &Axis| {
            let sorted = depmeter_copula::gather(residuals, order.order());
            order.distinct() > order.len() / 2
                && dot(&sorted[1..], &sorted[..sorted.len() - 1]) > SMOOTH * left
        };
        let share = squares(residuals, column.weights()) / column.weights().total();
        share < DETERMINED || share < NEARLY_DETERMINED && covariates.numbers.iter().any(is_smooth)
    };
    regression
        .residuals(scales(&column.to_distinct_floats(), column.ranking(), column.weights()))
        .iter()
        .any(is_nothing)
}
