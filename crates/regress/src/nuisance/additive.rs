//! What a sum of fixed terms leaves of a target: on its own scale, and on the scale where that sum fits best.

use depmeter_sample::{Column, Weights};

use super::coordinate::spline_features;
use super::scales::{self, discriminant, is_discrete, own_values};
use super::{Coordinate, Strata, normal_scores, standard};
use crate::vectors::{Orthonormal, Vector, combinations, dot, gram, narrow, product, ranking};
use crate::{LeastSquares, Regression};

/// Huber's fit (1964) lets a residual count up to this many times their median size, which for normal ones is three
/// standard deviations.
const HUBER_REACH: f32 = 4.5;

/// The rounds of reweighted least squares, for Huber's fit and for the logistic one.
const HUBER_ROUNDS: usize = 3;
const LOGISTIC_ROUNDS: usize = 8;

/// No fitted chance is nearer than this to 0 or 1, so that classes which a sum parts exactly keep a finite fit.
const LEAST_CHANCE: f32 = 1e-4;

/// The features of a fitted scale, and what another scale than the target's own must gain in −2 log likelihood. That
/// is the BIC's price of those features at about 150 rows.
const SCALE_FEATURES: usize = 5;
const SCALE_PRICE: f64 = 20.0;

/// The commonest categories of a target that are looked at.
const CATEGORIES: usize = 15;

/// A sum of terms, for rows of equal weight.
pub struct Additive {
    /// The least-squares model of all the terms.
    pub regression: Regression,
    /// The constant, and an orthonormal basis of the terms.
    basis: Vec<Vector>,
}

impl Additive {
    /// For some terms of this number of rows.
    pub fn new(terms: Vec<Vector>, rows: usize) -> Self {
        let all = [vec![vec![1.0; rows]], terms].concat();
        let basis = Orthonormal::new(&all, &Weights::equal(rows), 0.0).vectors;
        let mut regression = Regression::new(rows);
        for term in regression.enter(basis[1..].to_vec()) {
            regression.include(term);
        }
        Self { regression, basis }
    }

    /// The terms of a column of numbers alone: its values, and up to `count` features of a spline.
    pub fn curve(column: &Column<'_>, count: usize) -> Vec<Vector> {
        let (Coordinate { values, raw }, ranking) =
            (Coordinate::of_column(column), column.ranking());
        let mut terms = spline_features(&values, ranking, count.min(ranking.distinct() - 1));
        terms.extend(raw.map(|raw| narrow(&raw)));
        terms
    }

    /// The residuals of a target's own values, or of the indicators of its categories.
    pub fn on_own_scale(&self, target: &Column<'_>) -> Vec<Vector> {
        if target.is_categorical() {
            let categories = Strata::new(target.weights(), [target.ranking()]);
            return self.regression.residuals(categories.indicators(CATEGORIES));
        }
        let values = own_values(target);
        if is_discrete(target) {
            return self.regression.residuals(vec![values]);
        }
        vec![self.huber_residuals(&values)]
    }

    /// The residuals on the scale that suits the sum best, unless that is the target's own. For a discrete target it is
    /// a logit: that of each category against the commonest (Begg and Gray, 1984), or of the upper half of its values.
    pub fn on_best_scale(&self, target: &Column<'_>) -> Option<Vec<Vector>> {
        if is_discrete(target) {
            return Some(flags(target).iter().map(|flag| self.logistic_residuals(flag)).collect());
        }
        let mut all =
            scales::scales(&target.to_distinct_floats(), target.ranking(), target.weights());
        if let Some(fitted) = self.fitted_scale(target) {
            all.insert(0, fitted);
        }
        let mut regression = self.regression.clone();
        let numbers = regression.enter(all.clone());
        let best = scales::best(&regression, numbers.clone(), SCALE_PRICE) - numbers.start;
        (best + 1 < all.len()).then(|| vec![self.huber_residuals(&all[best])])
    }

    /// The curve of the target that the sum explains best, as in ACE (Breiman and Friedman, 1985), if it keeps the
    /// target's order. One that folds the target would make a sum of any product.
    fn fitted_scale(&self, target: &Column<'_>) -> Option<Vector> {
        const SAME_ORDER: f64 = 0.99;
        let scores = normal_scores(target.ranking(), target.weights());
        let mut features = spline_features(&scores, target.ranking(), SCALE_FEATURES);
        features.push(own_values(target));
        let features = Orthonormal::new(&features, target.weights(), 1e-4);
        let mut regression = self.regression.clone();
        let numbers = regression.enter(features.vectors.clone());
        let scale = discriminant(&regression, numbers, &features.vectors);
        let [own, of_scale] = [target.ranking(), &ranking(&scale)]
            .map(|order| narrow(&standard(order.ranks(), target.weights())));
        (dot(&own, &of_scale).abs() > SAME_ORDER * own.len() as f64).then_some(scale)
    }

    /// They are winsorised, so that no few rows carry a test.
    fn huber_residuals(&self, values: &[f32]) -> Vector {
        let centre = median(values.to_vec());
        let mut residuals = Vector::from_iter(values.iter().map(|value| value - centre));
        let reach = |residuals: &[f32]| {
            HUBER_REACH * median(residuals.iter().map(|value| value.abs()).collect()).max(1e-6)
        };
        for _ in 0..HUBER_ROUNDS {
            let reach = reach(&residuals);
            let weights =
                Vector::from_iter(residuals.iter().map(|own| reach / own.abs().max(reach)));
            let fitted = self.fitted(&residuals, &weights);
            residuals.iter_mut().zip(fitted).for_each(|(residual, fitted)| *residual -= fitted);
        }
        // Less than this is the rounding of an exact fit.
        const ROUNDING: f32 = 1e-3;
        let reach = reach(&residuals);
        let scale = if reach > ROUNDING { HUBER_REACH / reach } else { 0.0 };
        residuals.iter().map(|residual| scale * residual.clamp(-reach, reach)).collect()
    }

    /// A flag less its chance in a logistic regression, by Fisher's scoring. The rows that have no flag get 0.
    fn logistic_residuals(&self, flag: &[Option<bool>]) -> Vector {
        let rows = flag.len();
        let (mut logits, mut residuals, mut weights) =
            (vec![0.0; rows], vec![0.0; rows], vec![0.0; rows]);
        for round in 0..=LOGISTIC_ROUNDS {
            let mut working = vec![0.0; rows];
            for (row, &flag) in flag.iter().enumerate() {
                let Some(flag) = flag else { continue };
                let chance = 1.0 / (1.0 + f32::exp(-logits[row]));
                let chance = chance.clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
                (residuals[row], weights[row]) =
                    (f32::from(flag) - chance, chance * (1.0 - chance));
                working[row] = residuals[row] / weights[row];
            }
            if round < LOGISTIC_ROUNDS {
                for (logit, step) in logits.iter_mut().zip(self.fitted(&working, &weights)) {
                    *logit += step;
                }
            }
        }
        residuals
    }

    /// Weighted least squares.
    fn fitted(&self, values: &[f32], weights: &[f32]) -> Vector {
        let roots = Vector::from_iter(weights.iter().map(|weight| weight.sqrt()));
        let all = self.basis.iter().map(Vec::as_slice).chain([values]);
        let weighed = Vec::from_iter(all.map(|vector| product(vector, &roots)));
        let mut fit = LeastSquares::default();
        for products in gram(&weighed, &Weights::equal(values.len())) {
            fit.enter(&products);
        }
        for term in 0..self.basis.len() {
            fit.include(term);
        }
        let used = Vec::from_iter(fit.predictors().iter().map(|&term| &self.basis[term]));
        combinations(&[fit.coefficients(self.basis.len())], &used).remove(0)
    }
}

/// Whether each row lies in the upper half of a discrete column. For categories, whether it has one of them and not the
/// commonest, if it has either.
fn flags(column: &Column<'_>) -> Vec<Vec<Option<bool>>> {
    if !column.is_categorical() {
        let middle = column.rows() as u32 + 1;
        return vec![
            column.ranking().doubled_ranks().iter().map(|&rank| Some(rank > middle)).collect(),
        ];
    }
    let categories = Strata::new(column.weights(), [column.ranking()]);
    let mut all = Vec::new();
    for category in (1..categories.sizes.len() as u32).take(CATEGORIES) {
        let flag = |&code: &u32| (code == 0 || code == category).then_some(code == category);
        all.push(categories.codes.iter().map(flag).collect());
    }
    all
}

fn median(mut values: Vector) -> f32 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}
