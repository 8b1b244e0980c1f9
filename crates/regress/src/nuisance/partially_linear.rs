//! An outcome as a sum of some terms of interest and of whatever the given columns explain.

use std::ops::Range;

use depmeter_copula::gather;

use super::Covariates;
use super::covariates::restored;
use super::mean::{TERMS_SHARE, price};
use crate::Regression;
use crate::vectors::{Vector, combinations, dot};

/// A contrast that the fit matches to this share of the rows is identified. Rounding leaves far less.
const IDENTIFIED: f64 = 0.01;

/// The partially linear model (Robinson, 1988), fitted by double selection (Belloni, Chernozhukov and Hansen, 2014).
///
/// A term of the given columns enters if it explains a term of interest or the outcome. Selecting for the outcome alone
/// would miss a confounder for which the terms of interest can stand in. All vectors have the table's order.
pub struct PartiallyLinear<'c> {
    covariates: &'c Covariates,
    regression: Regression,
    terms: Vec<Vector>,
    /// Those of the terms in the regression.
    numbers: Range<usize>,
    /// What the fit leaves of the outcome, scaled up for the degrees of freedom that it has used.
    pub residuals: Vector,
    /// The outcome less what the given columns add to it.
    pub adjusted: Vector,
}

impl<'c> PartiallyLinear<'c> {
    /// For standard terms and a standard outcome, on the rows of the covariates.
    pub fn new(covariates: &'c Covariates, terms: Vec<Vector>, outcome: &[f32]) -> Self {
        let (order, mut regression) = (&covariates.order, covariates.lines.clone());
        let numbers = regression.enter(terms.iter().map(|term| gather(term, order)).collect());
        let target = regression.enter(vec![gather(outcome, order)]);
        let select = |regression: &mut Regression, targets: Range<usize>| {
            let design = &covariates.lines.design().terms;
            let mut open = Vec::from_iter(0..design.len());
            open.retain(|&term| design[term].degree > 1 && !regression.sums().is_predictor(term));
            // The best of several targets gains this much more by chance.
            let surcharge = 2.0 * (targets.len() as f64).ln();
            regression.select(&open, targets, |term| price(&design[term]) + surcharge, TERMS_SHARE);
        };
        select(&mut regression, numbers.clone());
        for number in numbers.clone() {
            regression.include(number);
        }
        select(&mut regression, target.clone());

        let (sums, mut slopes) = (regression.sums(), vec![0.0; terms.len()]);
        for (predictor, slope) in sums.predictors().iter().zip(sums.coefficients(target.start)) {
            if numbers.contains(predictor) {
                slopes[predictor - numbers.start] = slope;
            }
        }
        let mut adjusted = combinations(&[slopes], &terms).remove(0);
        let mut residuals = restored(&regression.residuals_of(target.start), order);
        let inflation = (regression.weights().total() / regression.freedom().max(1) as f64).sqrt();
        for (value, residual) in adjusted.iter_mut().zip(&mut residuals) {
            *value += *residual;
            *residual *= inflation as f32;
        }
        Self { covariates, regression, terms, numbers, residuals, adjusted }
    }

    /// The contrast of the outcome that equals this one of the [`adjusted`](Self::adjusted) outcome. There is none if
    /// the given columns leave it undecided, as species does for two islands that share none.
    pub fn contrast_of_outcome(&self, contrast: &[f32]) -> Option<Vector> {
        let (order, weights) = (&self.covariates.order, self.regression.weights());
        let products = |sorted: &[f32]| {
            let weighed = restored(&weights.weigh(sorted), order);
            Vec::from_iter(self.terms.iter().map(|term| dot(term, &weighed)))
        };
        let wanted = products(&gather(contrast, order));
        let of_predictor = |number: &usize| match self.numbers.contains(number) {
            true => wanted[number - self.numbers.start],
            false => 0.0,
        };
        let predictors = self.regression.sums().predictors();
        let found = self.regression.with_products(predictors.iter().map(of_predictor).collect());
        let is_matched =
            |(own, wanted): (f64, &f64)| (own - wanted).abs() < IDENTIFIED * weights.total();
        products(&found).into_iter().zip(&wanted).all(is_matched).then(|| restored(&found, order))
    }
}
