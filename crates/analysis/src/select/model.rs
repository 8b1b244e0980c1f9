//! A least-squares model of the target in the chosen columns. It is quick to ask what any other
//! column would add, and so screens the candidates for the conditional test.

use std::ops::Range;
use std::sync::Arc;

use depmeter_measure::Column;
use depmeter_regress::Regression;
use depmeter_regress::nuisance::{Coordinate, Strata};
use depmeter_regress::vectors::{Vector, narrow, product};

use super::candidate::Candidate;

/// The most categories of a target that are told apart, and the rows that each needs.
const TARGET_CATEGORIES: usize = 16;
const ROWS_A_CATEGORY: usize = 10;

/// The features of a column that are tried. Further categories enter through their means.
const OWN_FEATURES: usize = 36;

/// The means of many categories are fitted so often, since each round is blurred by the other terms.
const MEAN_ROUNDS: usize = 3;

/// The features of each column that enter products, and the columns before it that they meet.
const FACTORS: usize = 3;
const MAX_PARTNERS: usize = 12;

/// The t² that each feature of a curve must earn on average, and that a product must reach.
const FEATURE_COST: f64 = 3.0;
const PRODUCT_COST: f64 = 9.0;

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
        self.left(&self.regression)
    }

    fn left(&self, regression: &Regression) -> f64 {
        self.targets().map(|target| regression.sums().left(target)).sum()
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
        let features = candidate.features(OWN_FEATURES);
        let factors: Arc<[Vector]> = features[..features.len().min(FACTORS)].into();
        if candidate.is_categorical() && candidate.cells.sizes.len() > OWN_FEATURES {
            self.add_means(&candidate.cells);
        } else {
            self.add_first_terms(features);
        }
        let mut products = Vec::new();
        for partner in &self.partners {
            for (degree, own) in factors.iter().enumerate() {
                products
                    .extend(partner.iter().take(FACTORS - degree).map(|other| product(own, other)));
            }
        }
        self.add_worthy_terms(products);
        if self.partners.len() < MAX_PARTNERS {
            self.partners.push(factors);
        }
        self.residuals = self.regression.residuals(self.target.to_vec());
    }

    /// Adds each of some terms whose t² reaches the cost of a product.
    fn add_worthy_terms(&mut self, terms: Vec<Vector>) {
        let mut trial = self.regression.clone();
        let numbers = trial.enter(terms.clone());
        let worthy = trial.select(numbers.clone(), self.targets(), PRODUCT_COST, 1.0);
        self.regression
            .add(worthy.iter().map(|(number, _)| terms[number - numbers.start].clone()).collect());
    }

    /// Adds as many terms from the start of a list as pay best, and at least one.
    fn add_first_terms(&mut self, mut terms: Vec<Vector>) {
        let mut trial = self.regression.clone();
        let (mut profit, mut best_profit, mut count) = (0.0, f64::NEG_INFINITY, 0);
        for (index, number) in trial.enter(terms.clone()).enumerate() {
            let before = self.left(&trial);
            if trial.include(number) {
                // The fall in −2 log likelihood, which is about t².
                profit += self.freedom() as f64
                    * (before / self.left(&trial).max(1e-6 * before)).ln()
                    - FEATURE_COST;
                if profit > best_profit {
                    (best_profit, count) = (profit, index + 1);
                }
            }
        }
        terms.truncate(count.max(1));
        self.regression.add(terms);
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
