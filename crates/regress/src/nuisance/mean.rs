//! The mean of a column. Beyond the strata and a line for each given column, every term must earn its place.

use std::ops::Range;

use super::index::{self, Residuals};
use super::steps::{self, Axis};
use super::{Covariates, GradedTerm, scales, standard};
use crate::Regression;
use crate::vectors::{dot, narrow, ranking, squares, widen};

/// The t² that a term needs grows with the number of its kind: the first `BENDS` features of a column, the finer
/// features of a column or an index, and the products. All are low, since a missed term makes a false link while a
/// needless one only costs a row.
const BENDS: usize = 4;
const BEND_PRICE: f64 = 3.0;
const FEATURE_PRICE: f64 = 6.0;
const PRODUCT_PRICE: f64 = 10.0;

/// Selection stops once the terms number this share of the rows.
pub(super) const TERMS_SHARE: f64 = 0.25;

/// A map of the column is fitted in place of its own values only if that lowers −2 log likelihood by this much.
const MAP_PRICE: f64 = 4.0;

/// An index that correlates so strongly with one column is that column.
const SAME: f64 = 0.99;

/// The steps along an axis are sought twice, since the first ones show the others more sharply.
const STEP_ROUNDS: usize = 2;

/// Beyond this, equal rows are alike because the fit is still poor.
const MAX_DESIGN_EFFECT: f64 = 3.0;

/// The level of the test for cells. It is lenient, since other terms have taken a part of their differences.
const CELLS_LEVEL: f64 = 0.1;

/// The t² that a term of the design needs.
pub(super) fn price(term: &GradedTerm) -> f64 {
    match term.factors.len() {
        1 if term.degree <= BENDS => BEND_PRICE,
        1 => FEATURE_PRICE,
        _ => PRODUCT_PRICE,
    }
}

/// The fit of a column's mean.
pub(super) struct Mean<'m> {
    covariates: &'m Covariates,
    pub(super) regression: Regression,
    /// The numbers there of the column's scales. The last is the nearest to its own values.
    scales: Range<usize>,
    /// The terms that may come and go.
    candidates: Vec<usize>,
    /// The t² that each of those needs, by its number.
    prices: Vec<f64>,
    /// The least p-value of the cells of any partition.
    pub(super) cells_p_value: f64,
}

impl<'m> Mean<'m> {
    /// From the model of the lines, with some scales of a column entered.
    pub(super) fn fit(
        covariates: &'m Covariates,
        lines: Regression,
        scales: Range<usize>,
        is_discrete: bool,
    ) -> Self {
        let mut mean = Self {
            covariates,
            regression: lines,
            scales,
            candidates: Vec::new(),
            prices: Vec::new(),
            cells_p_value: 1.0,
        };
        let scale = mean.scale();
        let (linear, beside_lines) =
            (mean.regression.fitted_of(scale), mean.regression.residuals_of(scale));
        mean.offer_curves();
        mean.select();
        let index = mean.offer_index(&linear, &beside_lines);
        mean.offer_products();
        mean.select();
        mean.add_cells();
        // A step along an index would often part the values of a discrete column exactly.
        mean.add_steps(index.iter().filter(|_| !is_discrete).chain(&covariates.numbers));
        mean
    }

    /// The number of the scale of which least is left.
    pub(super) fn scale(&self) -> usize {
        scales::best(&self.regression, self.scales.clone(), MAP_PRICE)
    }

    /// The highest t² of a term that has earned its place.
    pub(super) fn highest_gain(&self) -> f64 {
        let (scale, lines) = (self.scale(), self.covariates.lines.sums().predictors().len());
        let earned = &self.regression.sums().predictors()[lines..];
        earned.iter().map(|&term| self.regression.gain(term, scale..scale + 1)).fold(0.0, f64::max)
    }

    fn offer(&mut self, vector: usize, price: f64) {
        self.candidates.push(vector);
        self.prices.resize(self.regression.sums().count(), 0.0);
        self.prices[vector] = price;
    }

    fn offer_curves(&mut self) {
        for (number, term) in self.covariates.lines.design().terms.iter().enumerate() {
            if term.factors.len() == 1 && term.degree > 1 {
                self.offer(number, price(term));
            }
        }
    }

    fn offer_products(&mut self) {
        for (number, term) in self.covariates.lines.design().terms.iter().enumerate() {
            if term.factors.len() > 1 {
                self.offer(number, price(term));
            }
        }
    }

    /// Looks for an index along which the residuals follow a curve, and offers that curve. Returns the axis of that
    /// index, or else of the `linear` fit, unless it is the axis of one column.
    fn offer_index(&mut self, linear: &[f32], beside_lines: &[f32]) -> Option<Axis> {
        if self.covariates.numbers.len() < 2 {
            return None;
        }
        let (columns, weights) =
            (self.covariates.first_features(1, 0), self.covariates.lines.weights());
        let standardised = |values: &[f32]| narrow(&standard(widen(values), weights));
        let linear = standardised(linear);
        let beside_curves = &self.regression.residuals_of(self.scale());
        let found =
            index::search(&columns, &linear, Residuals { beside_lines, beside_curves }, weights);
        let index = found.as_deref().map_or(linear, standardised);
        let weighed = weights.weigh(&index);
        if columns.iter().any(|column| dot(column, &weighed).abs() > SAME * weights.total()) {
            return None;
        }
        if found.is_some() {
            for feature in self.regression.enter(index::curve(&index, weights)) {
                self.offer(feature, FEATURE_PRICE);
            }
        }
        // An index stands for all given columns.
        Some(Axis {
            ranking: ranking(&index),
            curve: (0..self.regression.sums().count()).collect(),
        })
    }

    /// Selects among all terms that were offered.
    fn select(&mut self) {
        // The terms for one scale may show that another suits better.
        for _ in 0..2 {
            let scale = self.scale();
            let design_effect = self.design_effect(scale);
            let price = |term: usize| design_effect * self.prices[term];
            self.regression.select(&self.candidates, scale..scale + 1, price, TERMS_SHARE);
            if self.scale() == scale {
                break;
            }
        }
    }

    /// Gives each cell of a partition a mean of its own, if a test of lack of fit asks for that.
    fn add_cells(&mut self) {
        for cells in &self.covariates.cells {
            let residuals = self.regression.residuals_of(self.scale());
            let freedom = self.regression.freedom() as f64;
            let p_value = cells.anova(&residuals, squares(&residuals, &cells.weights), freedom);
            if p_value < CELLS_LEVEL {
                self.regression.add(cells.indicators(usize::MAX));
            }
            self.cells_p_value = self.cells_p_value.min(p_value);
        }
    }

    /// Adds the steps that earn their place, and drops the terms that those make needless.
    fn add_steps<'a>(&mut self, axes: impl Iterator<Item = &'a Axis>) {
        let mut residuals = self.regression.residuals_of(self.scale());
        for axis in axes {
            for _ in 0..STEP_ROUNDS {
                let steps = steps::promising(&self.regression, self.scale(), &residuals, axis);
                if steps.is_empty() {
                    break;
                }
                for step in self.regression.enter(steps) {
                    self.offer(step, steps::price(self.regression.weights()));
                    self.regression.include(step);
                }
                self.select();
                residuals = self.regression.residuals_of(self.scale());
            }
        }
    }

    /// Rows that agree in all given columns may be alike in other ways, as the cars of one model are. A term
    /// then gains this many times as much by chance.
    fn design_effect(&self, target: usize) -> f64 {
        let (regression, patterns) = (&self.regression, &self.covariates.patterns);
        let weights = regression.weights();
        if weights.kind().is_none()
            && patterns.last().is_some_and(|&last| last as usize + 1 == patterns.len())
        {
            return 1.0;
        }
        let residuals = regression.residuals_of(target);
        let mut sums = vec![0.0; patterns.len()];
        for (&residual, &pattern) in weights.weigh(&residuals).iter().zip(patterns) {
            sums[pattern as usize] += residual;
        }
        (dot(&sums, &sums) / squares(&residuals, weights).max(f64::MIN_POSITIVE))
            .clamp(1.0, MAX_DESIGN_EFFECT)
    }
}
