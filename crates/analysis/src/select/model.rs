//! A least-squares model of the target in the chosen columns. It is quick to ask what any other
//! column would add, and so screens the candidates for the conditional test.

use std::ops::Range;
use std::sync::Arc;

use depmeter_measure::Column;
use depmeter_regress::Regression;
use depmeter_regress::nuisance::{Coordinate, Strata};
use depmeter_regress::vectors::{Vector, narrow, product};
use depmeter_sample::ROWS_A_CATEGORY;

use super::candidate::Candidate;

/// The most categories of a target that are told apart.
const TARGET_CATEGORIES: usize = 16;

/// The features of a column that are tried. Further categories enter through their means.
const OWN_FEATURES: usize = 36;

/// The means of many categories are fitted so often, since each round is blurred by the other terms.
const MEAN_ROUNDS: usize = 3;

/// The features of each column that enter products, and the columns before it that they meet.
const FACTORS: usize = 3;
const MAX_PARTNERS: usize = 12;

/// The t² that each of the first `BENDS` features of a curve needs beside its line, and that any other term needs.
const BENDS: usize = 7;
const BEND_PRICE: f64 = 4.0;
const TERM_PRICE: f64 = 9.0;

/// Selection stops once the terms number this share of the rows.
const TERMS_SHARE: f64 = 0.4;

/// A clone shares the terms.
#[derive(Clone)]
pub(super) struct Model {
    /// The target on a scale near to normal, or the indicators of its categories.
    target: Arc<[Vector]>,
    /// What the terms leave of those.
    pub(super) residuals: Vec<Vector>,
    /// Its first vectors are those of the target.
    pub(super) regression: Regression,
    /// The columns that were added.
    pub(super) columns: Vec<usize>,
    /// The first features of the first of them.
    pub(super) partners: Vec<Arc<[Vector]>>,
    /// The degrees of freedom that means of categories have used, beyond one for each of their terms.
    absorbed: usize,
    /// Whether the target has a spread beside its level.
    pub(super) has_spread: bool,
}

impl Model {
    pub(super) fn new(target: &Column<'_>) -> Self {
        let (weights, ranking) = (target.weights(), target.ranking());
        let has_spread = !target.is_categorical() && ranking.distinct() > 2;
        let vectors = if has_spread {
            vec![narrow(&Coordinate::of_column(target).values)]
        } else {
            let count = (weights.total() as usize / ROWS_A_CATEGORY).clamp(2, TARGET_CATEGORIES);
            Strata::new(weights, [ranking]).indicators(count)
        };
        let mut regression = Regression::weighted(weights);
        regression.enter(vectors.clone());
        Self {
            target: vectors.clone().into(),
            residuals: vectors,
            regression,
            columns: Vec::new(),
            partners: Vec::new(),
            absorbed: 0,
            has_spread,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.regression.design().rows()
    }

    /// The numbers of the target's vectors in the regression.
    pub(super) fn targets(&self) -> Range<usize> {
        0..self.target.len()
    }

    /// The degrees of freedom of the residuals.
    pub(super) fn freedom(&self) -> usize {
        self.regression.freedom().saturating_sub(self.absorbed).max(1)
    }

    /// The sum of the squares of the residuals.
    pub(super) fn squares(&self) -> f64 {
        self.targets().map(|target| self.regression.sums().left(target)).sum()
    }

    /// The share of the target that is explained.
    pub(super) fn r_squared(&self) -> f64 {
        1.0 - self.squares()
            / self.targets().map(|target| self.regression.sums().squares(target)).sum::<f64>()
    }

    /// Whether nothing but rounding is left of the target.
    pub(super) fn is_exact(&self) -> bool {
        !self.targets().any(|target| self.regression.sums().is_new(target))
    }

    pub(super) fn fitted(&self) -> Vec<Vector> {
        self.regression.fitted(&self.target)
    }

    /// The model with some more columns.
    pub(super) fn with(&self, columns: &[usize], candidates: &[Candidate<'_>]) -> Self {
        let mut model = self.clone();
        for &column in columns {
            model.add(&candidates[column]);
            model.columns.push(column);
        }
        model
    }

    fn add(&mut self, candidate: &Candidate<'_>) {
        self.regression.add(Vec::from_iter(candidate.gaps()));
        let mut features = candidate.features(OWN_FEATURES);
        let factors: Arc<[Vector]> = features[..features.len().min(FACTORS)].into();
        if candidate.is_categorical() && candidate.cells.sizes.len() > OWN_FEATURES {
            self.add_means(&candidate.cells);
        } else if candidate.is_categorical() {
            self.regression.add(features);
        } else {
            let curve = features.split_off(1.min(features.len()));
            self.regression.add(features);
            self.add_selected(curve, |place| if place < BENDS { BEND_PRICE } else { TERM_PRICE });
        }
        let mut products = Vec::new();
        for partner in &self.partners {
            for (degree, own) in factors.iter().enumerate() {
                products
                    .extend(partner.iter().take(FACTORS - degree).map(|other| product(own, other)));
            }
        }
        self.add_selected(products, |_| TERM_PRICE);
        if self.partners.len() < MAX_PARTNERS {
            self.partners.push(factors);
        }
        self.residuals = self.regression.residuals(self.target.to_vec());
    }

    /// Adds those of some terms that earn the price of their place in the list.
    fn add_selected(&mut self, terms: Vec<Vector>, price: impl Fn(usize) -> f64) {
        // A trial keeps the other terms out of all later products.
        let mut trial = self.regression.clone();
        let numbers = trial.enter(terms.clone());
        let place = |number: usize| number - numbers.start;
        let candidates = Vec::from_iter(numbers.clone());
        let kept =
            trial.select(&candidates, self.targets(), |number| price(place(number)), TERMS_SHARE);
        self.regression.add(kept.into_iter().map(|number| terms[place(number)].clone()).collect());
    }

    fn add_means(&mut self, cells: &Strata) {
        let before = self.regression.freedom();
        for _ in 0..MEAN_ROUNDS {
            let residuals = self.regression.residuals(self.target.to_vec());
            self.regression
                .add(residuals.iter().map(|residual| cells.means_by_row(residual)).collect());
        }
        self.absorbed += (cells.sizes.len() - 1).saturating_sub(before - self.regression.freedom());
    }
}
