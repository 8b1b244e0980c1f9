//! A least-squares model of the target in the chosen columns. It is quick to ask what any other
//! column would add, and so screens the candidates for the conditional test.

use std::sync::Arc;

use depmeter_cca::Cholesky;
use depmeter_features::given::{Coordinate, Strata, normal_scores};
use depmeter_measure::Column;

use super::candidate::Candidate;
use crate::vectors::{
    NEW_SHARE, Vector, constant, dot, dots, new_part, product, project_out, slices,
};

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
    /// The terms, orthonormal, from the constant on.
    basis: Vec<Arc<[f64]>>,
    /// The columns that were added.
    pub(super) columns: Vec<usize>,
    /// The first features of the first of them.
    pub(super) partners: Vec<Arc<[Vector]>>,
    /// The degrees of freedom of the residuals.
    pub(super) freedom: usize,
    /// Whether the target has a spread beside its level.
    pub(super) has_spread: bool,
}

impl Model {
    pub(super) fn new(target: &Column<'_>) -> Self {
        let (rows, ranking) = (target.rows(), target.ranking());
        let has_spread = !target.is_categorical() && ranking.distinct() > 2;
        let vectors = if has_spread {
            vec![Coordinate::new(&target.to_floats(), ranking, &normal_scores(ranking)).values]
        } else {
            let count = (rows / ROWS_A_CATEGORY).clamp(2, TARGET_CATEGORIES);
            Strata::new(rows, [ranking]).indicators(count)
        };
        Self {
            target: vectors.clone().into(),
            residuals: vectors,
            basis: vec![constant(rows).into()],
            columns: Vec::new(),
            partners: Vec::new(),
            freedom: rows - 1,
            has_spread,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.basis[0].len()
    }

    pub(super) fn basis(&self) -> Vec<&[f64]> {
        slices(&self.basis)
    }

    /// The sum of the squares of the residuals.
    pub(super) fn squares(&self) -> f64 {
        self.residuals.iter().map(|residual| dot(residual, residual)).sum()
    }

    /// Whether anything but rounding is left of the target.
    pub(super) fn is_exact(&self) -> bool {
        self.squares() < 1e-12 * self.rows() as f64
    }

    /// The fitted values. Those that are equal but for rounding become equal.
    pub(super) fn fitted(&self) -> impl Iterator<Item = Vector> {
        self.target.iter().zip(&self.residuals).map(|(target, residual)| {
            let fitted = target.iter().zip(residual).map(|(value, residual)| value - residual);
            fitted.map(|value| (value * 1e9).round() / 1e9).collect()
        })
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
        if let Some(gaps) = candidate.gaps() {
            self.add_term(gaps, 0.0);
        }
        let features = candidate.features(OWN_FEATURES);
        let factors: Arc<[Vector]> = features[..features.len().min(FACTORS)].into();
        if candidate.is_categorical() && candidate.cells.sizes.len() > OWN_FEATURES {
            self.add_means(&candidate.cells);
        } else {
            self.add_first_terms(features);
        }
        for partner in self.partners.clone() {
            for (degree, own) in factors.iter().enumerate() {
                for other in partner.iter().take(FACTORS - degree) {
                    self.add_term(product(own, other), PRODUCT_COST);
                }
            }
        }
        if self.partners.len() < MAX_PARTNERS {
            self.partners.push(factors);
        }
    }

    /// Adds a term if its t² reaches `cost`, and half of the rows stay free.
    fn add_term(&mut self, term: Vector, cost: f64) {
        if 2 * self.freedom <= self.rows() {
            return;
        }
        let Some(unit) = new_part(term, &self.basis()) else { return };
        let explained: f64 =
            self.residuals.iter().map(|residual| dot(residual, &unit).powi(2)).sum();
        if explained * self.freedom as f64 >= cost * self.squares() {
            for residual in &mut self.residuals {
                project_out(residual, &unit);
            }
            self.basis.push(unit.into());
            self.freedom -= 1;
        }
    }

    /// Adds as many terms from the start of a list as pay best, and at least one.
    fn add_first_terms(&mut self, terms: Vec<Vector>) {
        let (mut squares, mut freedom) = (self.squares(), self.freedom as f64);
        let (mut profit, mut best_profit, mut count) = (0.0, f64::NEG_INFINITY, 0);
        for (index, explained) in self.explained(&terms, &slices(&self.residuals)) {
            let explained: f64 = explained.iter().sum();
            // The fall in −2 log likelihood, which is about t².
            profit += freedom * (squares / (squares - explained).max(1e-9 * squares)).ln();
            profit -= FEATURE_COST;
            (squares, freedom) = ((squares - explained).max(0.0), freedom - 1.0);
            if profit > best_profit {
                (best_profit, count) = (profit, index + 1);
            }
        }
        for term in terms.into_iter().take(count.max(1)) {
            self.add_term(term, 0.0);
        }
    }

    fn add_means(&mut self, cells: &Strata) {
        let before = self.freedom;
        for _ in 0..MEAN_ROUNDS {
            for residual in self.residuals.clone() {
                let means = cells.means(&residual);
                self.add_term(cells.codes.iter().map(|&code| means[code as usize]).collect(), 0.0);
            }
        }
        self.freedom = before.saturating_sub(cells.sizes.len() - 1).max(1);
    }

    /// For each term that is new beside the model and those before it: its place, and the squares of
    /// each target that it would explain. The targets must be orthogonal to the model.
    pub(super) fn explained(&self, terms: &[Vector], targets: &[&[f64]]) -> Vec<(usize, Vec<f64>)> {
        let terms = slices(terms);
        let others = [&self.basis(), targets, &terms].concat();
        let sums = dots(&terms, &others);
        let of_term = |term: usize| {
            let (basis, rest) =
                sums[term * others.len()..][..others.len()].split_at(self.basis.len());
            let (targets, terms) = rest.split_at(targets.len());
            Products { basis, targets, terms }
        };

        let (mut factor, mut kept) = (Cholesky::default(), Vec::new());
        for term in 0..terms.len() {
            let own = of_term(term);
            let left = |other: usize| own.terms[other] - dot(own.basis, of_term(other).basis);
            let coordinates = factor.coordinates(kept.iter().map(|&other| left(other)).collect());
            let new = left(term) - dot(&coordinates, &coordinates);
            if new > NEW_SHARE * own.terms[term] && factor.push(coordinates, left(term)).is_some() {
                kept.push(term);
            }
        }
        let mut all: Vec<(usize, Vec<f64>)> = kept.iter().map(|&term| (term, Vec::new())).collect();
        for target in 0..targets.len() {
            let products = kept.iter().map(|&term| of_term(term).targets[target]).collect();
            for ((_, squares), coordinate) in all.iter_mut().zip(factor.coordinates(products)) {
                squares.push(coordinate * coordinate);
            }
        }
        all
    }
}

/// The dot products of one term.
struct Products<'p> {
    basis: &'p [f64],
    targets: &'p [f64],
    terms: &'p [f64],
}
