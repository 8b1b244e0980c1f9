//! How well some parents explain one column, and the best parents among those that are allowed.
//!
//! The score has the form of the Bayesian information criterion (Schwarz, 1978), but its penalties are tuned. Schwarz
//! charges log n for each coefficient, and nothing for a parent as such.

use std::collections::HashMap;

use depmeter_cca::Cholesky;
use depmeter_regress::stepwise;

use super::gram::Gram;

/// The cost of a parent and of each coefficient, in units of log n.
const LINK_COST: f64 = 0.6;
const TERM_COST: f64 = 0.7;

/// A parent must also bring about this partial correlation. In a long table every misfit is significant.
const LEAST_CORRELATION: f64 = 0.1;

/// Counts have no misfit, so a parent that is scored by them pays only this part. Their prior is worth
/// `PRIOR_ROWS`.
const COUNTED_LINK_PART: f64 = 0.3;
const PRIOR_ROWS: f64 = 4.0;

/// It keeps the features of near copies from being collinear.
const PARENT_RIDGE: f64 = 1e-3;

/// A table of counts may have this many cells.
const MAX_CELLS: usize = 2000;

/// A column, with the number of its features that count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Parent {
    /// Its place among the child's candidates.
    pub(super) place: u8,
    features: u8,
}

#[derive(Clone, Default)]
pub(super) struct Choice {
    /// Twice the logarithm of the likelihood ratio against no parents, less the penalties.
    pub(super) score: f64,
    pub(super) parents: Vec<Parent>,
}

/// All that has been tried for one child.
pub(super) struct Families<'f> {
    gram: &'f Gram,
    child: usize,
    candidates: &'f [usize],
    rows: f64,
    scores: HashMap<Vec<Parent>, f64>,
    choices: HashMap<u32, Choice>,
    /// The latest parents that were fitted, and the factor of their features. The next mostly begin with the same.
    fitted: Vec<Parent>,
    factor: Cholesky,
}

impl<'f> Families<'f> {
    /// The evidence is weighed as if from `rows` independent rows.
    pub(super) fn new(gram: &'f Gram, child: usize, candidates: &'f [usize], rows: f64) -> Self {
        let (scores, choices, fitted, factor) = Default::default();
        Self { gram, child, candidates, rows, scores, choices, fitted, factor }
    }

    /// Among the candidates whose bits are set: adds the best while that pays, and then drops the worst.
    pub(super) fn best(&mut self, allowed: u32) -> Choice {
        if let Some(choice) = self.choices.get(&allowed) {
            return choice.clone();
        }
        let (gram, candidates) = (self.gram, self.candidates);
        let places = (0..candidates.len() as u8)
            .filter(|place| allowed >> place & 1 == 1 && gram.nodes[self.child].outcomes > 0);
        let options = |place: u8| {
            gram.nodes[candidates[usize::from(place)]]
                .levels
                .iter()
                .map(move |&count| Parent { place, features: count as u8 })
        };
        let options: Vec<Parent> = places.flat_map(options).collect();
        let gain = |chosen: &[Parent], new: Parent| {
            let others = Vec::from_iter(chosen.iter().copied().filter(|&other| other != new));
            self.cached_score([&others[..], &[new]].concat()) - self.cached_score(others)
        };
        let mut parents = stepwise(Vec::new(), &options, |parent| parent.place, gain);
        parents.sort_unstable();
        let choice = Choice { score: self.cached_score(parents.clone()), parents };
        self.choices.insert(allowed, choice.clone());
        choice
    }

    fn cached_score(&mut self, parents: Vec<Parent>) -> f64 {
        if parents.is_empty() {
            return 0.0;
        }
        let mut key = parents.clone();
        key.sort_unstable();
        if let Some(&score) = self.scores.get(&key) {
            return score;
        }
        let score = self.score(&parents);
        self.scores.insert(key, score);
        score
    }

    fn score(&mut self, parents: &[Parent]) -> f64 {
        let links = parents.len() as f64
            * (LINK_COST * self.rows.ln() + self.rows * LEAST_CORRELATION.powi(2));
        match self.of_counts(parents) {
            Some(of_counts) => of_counts - COUNTED_LINK_PART * links,
            None => self.of_regression(parents) - links,
        }
    }

    /// Takes the first `count` features of a column into the factor, after those of the fitted parents. Returns the
    /// sum of the logarithms of the shares of their `variance` that are new, unless one has none.
    fn enter(&mut self, column: usize, count: usize, variance: f64) -> Option<f64> {
        let block =
            |parent: &Parent| self.gram.block(column, self.candidates[usize::from(parent.place)]);
        let (blocks, mut logs) = (Vec::from_iter(self.fitted.iter().map(block)), 0.0);
        for feature in 0..count {
            let mut products = Vec::with_capacity(self.factor.rows().len() + 1);
            for (block, parent) in blocks.iter().zip(&self.fitted) {
                products.extend((0..parent.features.into()).map(|other| block[[feature, other]]));
            }
            // A column's own features are uncorrelated.
            products.resize(products.len() + feature, 0.0);
            let norm = self.factor.push(self.factor.coordinates(products), variance)?;
            logs += (norm * norm / variance).ln();
        }
        Some(logs)
    }

    /// Twice the gain in log likelihood of the child's features from those of its parents, unless some are collinear.
    fn gain(&mut self, parents: &[Parent]) -> Option<f64> {
        let shared = self.fitted.iter().zip(parents).take_while(|(old, new)| old == new).count();
        self.fitted.truncate(shared);
        self.factor.truncate(self.fitted.iter().map(|parent| usize::from(parent.features)).sum());
        for &parent in &parents[shared..] {
            self.enter(
                self.candidates[usize::from(parent.place)],
                parent.features.into(),
                1.0 + PARENT_RIDGE,
            )?;
            self.fitted.push(parent);
        }
        let node = &self.gram.nodes[self.child];
        let variance = 1.0 + node.ridge;
        Some(-self.rows * variance * self.enter(self.child, node.outcomes, variance)?)
    }

    /// The child's features on those of its parents.
    fn of_regression(&mut self, parents: &[Parent]) -> f64 {
        let (node, rows) = (&self.gram.nodes[self.child], self.rows);
        let Some(gain) = self.gain(parents) else { return f64::NEG_INFINITY };
        // No fit of a discrete column gains more than its entropy.
        let (most, outcomes) = (2.0 * rows * node.entropy, node.outcomes as f64);
        let terms: f64 = parents.iter().map(|parent| f64::from(parent.features)).sum();
        most * (gain / most).tanh()
            - TERM_COST * rows.ln() * terms * outcomes * rows
                / (rows - terms - outcomes - 1.0).max(1e-9)
    }

    /// The BDeu score (Buntine, 1991) of a family of categories, which sees what its parents do together.
    fn of_counts(&self, parents: &[Parent]) -> Option<f64> {
        let own = self.gram.nodes[self.child].values.as_ref()?;
        let of_parent = |parent: &Parent| {
            self.gram.nodes[self.candidates[usize::from(parent.place)]].values.as_ref()
        };
        let parents: Vec<_> = parents.iter().map(of_parent).collect::<Option<_>>()?;
        let cells = parents.iter().try_fold(own.sizes.len(), |cells, parent| {
            Some(cells * parent.sizes.len()).filter(|&cells| cells <= MAX_CELLS)
        })?;
        let (mut places, mut stride) = (own.codes.clone(), own.sizes.len() as u32);
        for parent in parents {
            places.iter_mut().zip(&parent.codes).for_each(|(place, code)| *place += stride * code);
            stride *= parent.sizes.len() as u32;
        }
        let (mut counts, scale) = (vec![0.0; cells], self.rows / own.weights.total());
        for (row, &place) in places.iter().enumerate() {
            counts[place as usize] += own.weights.of(row);
        }
        let evidence = |counts: &[f64]| {
            let (width, prior) = (own.sizes.len(), PRIOR_ROWS / counts.len() as f64);
            let term = |count: f64, prior: f64| {
                if count > 0.0 {
                    libm::lgamma(scale * count + prior) - libm::lgamma(prior)
                } else {
                    0.0
                }
            };
            let of_line = |line: &[f64]| {
                line.iter().map(|&count| term(count, prior)).sum::<f64>()
                    - term(line.iter().sum(), prior * width as f64)
            };
            counts.chunks(width).map(of_line).sum::<f64>()
        };
        Some(2.0 * (evidence(&counts) - evidence(&own.sizes)))
    }
}
