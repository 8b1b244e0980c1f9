//! Least squares on rows.

use std::ops::Range;
use std::sync::Arc;

use depmeter_sample::Weights;
use depmeter_simd::{add_combinations, add_products};
use ndarray::Array2;

use crate::nuisance::{Design, Strata};
use crate::vectors::{Vector, as_flat, cross, dot, gram, parts, weighed};
use crate::{LeastSquares, stepwise};

/// No fit takes more than this share of the degrees of freedom.
const MAX_SHARE: f64 = 0.6;

/// What the strata leave of a vector is rounding below this share of its squares.
const ROUNDING: f64 = 1e-10;

/// A linear model with a mean for each stratum of a [`Design`]. The design's terms are its first
/// vectors, and further ones can be entered. A clone shares all values.
#[derive(Clone, Debug)]
pub struct Regression {
    design: Arc<Design>,
    fit: LeastSquares,
    /// The vectors that were entered, less the means of their strata.
    entered: Vec<Arc<[f32]>>,
}

impl Regression {
    /// A model of this number of rows that has only a constant.
    pub fn new(rows: usize) -> Self {
        Self::weighted(&Weights::equal(rows))
    }

    /// The same for rows with these weights.
    pub fn weighted(weights: &Weights) -> Self {
        Self::of_design(Design::new(Vec::new(), Strata::new(weights, [])))
    }

    /// Those of the rows.
    pub fn weights(&self) -> &Weights {
        &self.design.strata.weights
    }

    /// The observations, less one for each stratum.
    fn free_rows(&self) -> usize {
        (self.weights().total().round() as usize).saturating_sub(self.design.strata.sizes.len())
    }

    /// None of the design's terms is a predictor yet.
    pub fn of_design(design: Design) -> Self {
        let mut fit = LeastSquares::default();
        for products in design.gram() {
            fit.enter(&products);
        }
        Self { design: design.into(), fit, entered: Vec::new() }
    }

    /// The terms and the strata.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The sums of squares and products, by the numbers of the vectors.
    pub fn sums(&self) -> &LeastSquares {
        &self.fit
    }

    /// The degrees of freedom of the residuals.
    pub fn freedom(&self) -> usize {
        self.free_rows().saturating_sub(self.fit.predictors().len())
    }

    /// How many more predictors it may take, if all are to use no more than this share of the rows.
    pub(crate) fn vacancies(&self, share: f64) -> usize {
        let rows = self.free_rows();
        ((share.min(MAX_SHARE) * rows as f64) as usize).saturating_sub(self.fit.predictors().len())
    }

    /// Takes in vectors as targets or candidates, and returns their numbers.
    pub fn enter(&mut self, mut vectors: Vec<Vector>) -> Range<usize> {
        for vector in &mut vectors {
            let squares = dot(vector, vector);
            self.design.strata.centre(vector);
            if dot(vector, vector) <= ROUNDING * squares {
                vector.fill(0.0);
            }
        }
        let first = self.fit.count();
        let with_earlier = self.products(&vectors, &Vec::from_iter(0..first));
        for (earlier, own) in with_earlier.rows().into_iter().zip(gram(&vectors, self.weights())) {
            self.fit.enter(&Vec::from_iter(earlier.iter().copied().chain(own)));
        }
        self.entered.extend(vectors.into_iter().map(Arc::from));
        first..self.fit.count()
    }

    /// Makes a vector a predictor, if it is new and there is room.
    pub fn include(&mut self, vector: usize) -> bool {
        self.vacancies(1.0) > 0 && self.fit.include(vector)
    }

    /// Enters vectors and includes them. The one of which most is left goes first, so that only what the
    /// others really span is dropped as rounding.
    pub fn add(&mut self, vectors: Vec<Vector>) {
        let mut waiting = Vec::from_iter(self.enter(vectors));
        while !waiting.is_empty() {
            let share_left = |place: &usize| {
                self.fit.left(waiting[*place])
                    / self.fit.squares(waiting[*place]).max(f64::MIN_POSITIVE)
            };
            let best = (0..waiting.len())
                .max_by(|a, b| share_left(a).total_cmp(&share_left(b)))
                .unwrap_or(0);
            self.include(waiting.remove(best));
        }
    }

    /// The largest t² that a vector has for any of some targets, beside the other predictors.
    pub fn gain(&self, vector: usize, targets: Range<usize>) -> f64 {
        let shares = targets.map(|target| self.fit.partial_r2(vector, target));
        let is_predictor = self.fit.is_predictor(vector);
        shares.fold(0.0, f64::max) * (self.freedom() + usize::from(is_predictor)) as f64
    }

    /// [`stepwise`] selection among some candidates, of which some may be predictors already. Each needs a
    /// [`gain`](Self::gain) above its `price`, and all predictors may number a `share` of the rows. Returns the
    /// candidates that it kept.
    pub fn select(
        &mut self,
        candidates: &[usize],
        targets: Range<usize>,
        price: impl Fn(usize) -> f64,
        share: f64,
    ) -> Vec<usize> {
        let mut fitted = candidates.to_vec();
        fitted.retain(|&candidate| self.fit.is_predictor(candidate));
        let start = fitted.clone();
        let net_gain = |chosen: &[usize], candidate: usize| {
            self.exchange(&mut fitted, chosen);
            if self.vacancies(share) == 0 && !chosen.contains(&candidate) {
                return 0.0;
            }
            self.gain(candidate, targets.clone()) - price(candidate)
        };
        let chosen = stepwise(start, candidates, |candidate| candidate, net_gain);
        self.exchange(&mut fitted, &chosen);
        chosen
    }

    /// Puts the `wanted` predictors in the place of the `fitted` ones.
    fn exchange(&mut self, fitted: &mut Vec<usize>, wanted: &[usize]) {
        if fitted == wanted {
            return;
        }
        for &old in fitted.iter().filter(|old| !wanted.contains(old)) {
            self.fit.exclude(old);
        }
        for &new in wanted.iter().filter(|new| !fitted.contains(new)) {
            self.fit.include(new);
        }
        *fitted = wanted.to_vec();
    }

    /// The fitted values of each vector. Rows that agree in all predictors get exactly the same.
    pub fn fitted(&self, vectors: &[Vector]) -> Vec<Vector> {
        let strata = &self.design.strata;
        let mut fitted: Vec<Vector> =
            vectors.iter().map(|vector| strata.means_by_row(vector)).collect();
        self.add_predictors(&self.coefficients(vectors, 1.0), &mut fitted);
        fitted
    }

    /// What the model leaves of each vector.
    pub fn residuals(&self, mut vectors: Vec<Vector>) -> Vec<Vector> {
        vectors.iter_mut().for_each(|vector| self.design.strata.centre(vector));
        let weights = self.coefficients(&vectors, -1.0);
        self.add_predictors(&weights, &mut vectors);
        vectors
    }

    /// The same for the entered vector with this number, in half the time.
    pub fn residuals_of(&self, number: usize) -> Vector {
        let mut left = [self.entered[number - self.design.terms.len()].to_vec()];
        let weights = self.fit.coefficients(number).iter().map(|weight| -weight).collect();
        self.add_predictors(&[weights], &mut left);
        std::mem::take(&mut left[0])
    }

    /// What the predictors explain of the entered vector with this number, beyond the means of the strata.
    pub(crate) fn fitted_of(&self, number: usize) -> Vector {
        let mut fitted = vec![0.0; self.design.rows()];
        self.add_component(number, self.fit.predictors(), &mut fitted);
        fitted
    }

    /// Adds to some values the part of an entered vector's fit that these terms make. Added to its residuals, that
    /// gives its partial residuals.
    pub(crate) fn add_component(&self, number: usize, terms: &[usize], values: &mut [f32]) {
        let (mut used, mut weights) = (Vec::new(), Vec::new());
        for (&predictor, weight) in self.fit.predictors().iter().zip(self.fit.coefficients(number))
        {
            if terms.contains(&predictor) {
                used.push(predictor);
                weights.push(weight);
            }
        }
        self.visit(&used, |rows, terms| {
            add_combinations(&mut [&mut values[rows]], &[&weights], terms)
        });
    }

    /// The combination of the predictors that has these products with them.
    pub(crate) fn with_products(&self, products: Vec<f64>) -> Vector {
        let mut sum = [vec![0.0; self.design.rows()]];
        self.add_predictors(&[self.fit.coefficients_of(products)], &mut sum);
        std::mem::take(&mut sum[0])
    }

    /// The coefficients of each vector's fit, times a sign.
    fn coefficients(&self, vectors: &[Vector], sign: f64) -> Vec<Vec<f64>> {
        let products = self.products(vectors, self.fit.predictors()) * sign;
        products.rows().into_iter().map(|own| self.fit.coefficients_of(own.to_vec())).collect()
    }

    fn add_predictors(&self, weights: &[Vec<f64>], sums: &mut [Vector]) {
        self.visit(self.fit.predictors(), |rows, predictors| {
            let mut targets = Vec::from_iter(sums.iter_mut().map(|sum| &mut sum[rows.clone()]));
            add_combinations(&mut targets, weights, predictors);
        });
    }

    /// The products of some vectors with those that have these numbers.
    fn products(&self, vectors: &[Vector], numbers: &[usize]) -> Array2<f64> {
        if vectors.is_empty() || numbers.is_empty() {
            return cross(vectors, &[] as &[Vector]);
        }
        let (vectors, mut sums) =
            (weighed(vectors, self.weights()), Array2::zeros((vectors.len(), numbers.len())));
        self.visit(numbers, |rows, known| {
            add_products(&parts(&vectors, rows), known, as_flat(&mut sums))
        });
        sums
    }

    /// Hands over each block of rows, with the values there of the vectors that have these numbers.
    fn visit(&self, numbers: &[usize], mut take: impl FnMut(Range<usize>, &[&[f32]])) {
        let count = self.design.terms.len();
        let terms: Vec<usize> = numbers.iter().copied().filter(|&number| number < count).collect();
        self.design.visit(&terms, |rows, terms| {
            let mut terms = terms.into_iter();
            let values = numbers.iter().filter_map(|number| match number.checked_sub(count) {
                Some(place) => Some(&self.entered[place][rows.clone()]),
                None => terms.next(),
            });
            take(rows.clone(), &Vec::from_iter(values));
        });
    }
}
