//! What a column would add to the model, by F tests of ever more of its terms.

use depmeter_features::adaptive::{Basis, Ordered};
use depmeter_regress::Regression;
use depmeter_regress::nuisance::Strata;
use depmeter_regress::vectors::{Orthonormal, Vector, product, ranking};
use depmeter_stattests::{HarmonicMean, tails};

use super::candidate::Candidate;
use super::model::Model;

/// The numbers of features of a curve that are tested, each with its share of the evidence.
const CURVES: [(usize, f64); 4] = [(1, 1.0), (2, 0.15), (4, 0.1), (8, 0.05)];

/// This many categories have a term each. More are judged by their means.
const CATEGORIES: usize = 12;

/// The shares of the evidence for categories, for each block of products, and for bins.
const CATEGORIES_WEIGHT: f64 = 1.3;
const PRODUCTS_WEIGHT: f64 = 0.1;
const BINS_WEIGHT: f64 = 0.05;

/// This many chosen columns also enter products of degree 3.
const BENT_PARTNERS: usize = 3;

/// The spread of the target counts for this much beside its level, as evidence and as partial R².
const SPREAD_WEIGHT: f64 = 0.15;

/// Each term is charged twice what chance explains, as in Akaike's criterion: it costs that much in
/// the error of a prediction.
const TERM_CHARGE: f64 = 2.0;

/// What some terms would add.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gain {
    /// The share of what is left of the target that they would predict.
    pub(super) partial_r2: f64,
    /// It holds for independent rows and a right model.
    pub(super) p_value: f64,
}

/// What is left of a target, in the forms that are tested.
pub(super) struct Screen<'m> {
    pub(super) model: &'m Model,
    /// Orthonormal. A residual is ranked, so that no few rows carry a test.
    pub(super) level: Vec<Vector>,
    /// One vector, or none.
    spread: Vec<Vector>,
    /// The model's, with those entered.
    regression: Regression,
    /// The numbers there of the residuals, the level and the spread.
    targets: Vec<usize>,
}

/// The shares that some terms explain.
#[derive(Clone, Copy, Default)]
struct Block {
    terms: usize,
    residuals: f64,
    level: f64,
    spread: f64,
}

impl<'m> Screen<'m> {
    pub(super) fn new(model: &'m Model) -> Self {
        let (mut level, mut spread) = (model.residuals.clone(), Vec::new());
        let weights = model.regression.weights();
        if model.has_spread {
            let ranking = ranking(&level[0]);
            level = Basis::new(Ordered::from(&ranking).weighted(weights.values()), false)
                .of_rows(&ranking, 2);
            spread = level.split_off(level.len().min(1));
        }
        let [level, spread] = [level, spread].map(|vectors| {
            Orthonormal::new(&model.regression.residuals(vectors), weights, 0.0).vectors
        });
        let mut regression = model.regression.clone();
        let targets =
            model.targets().chain(regression.enter([&level[..], &spread].concat())).collect();
        Self { model, level, spread, regression, targets }
    }

    /// What a column adds by itself, and through its products with the chosen ones.
    pub(super) fn gain(&self, candidate: &Candidate<'_>) -> Gain {
        self.gain_in_related_rows(candidate, 1.0)
    }

    /// The same, where this many rows tell as much as one independent row.
    pub(super) fn gain_in_related_rows(
        &self,
        candidate: &Candidate<'_>,
        design_effect: f64,
    ) -> Gain {
        let mut terms = Vec::from_iter(candidate.gaps());
        let first = terms.len();
        // The end of each block of terms, and its share of the evidence.
        let mut ends = Vec::new();
        if candidate.is_categorical() {
            terms.extend(candidate.features(CATEGORIES));
            ends.push((terms.len(), CATEGORIES_WEIGHT));
        } else {
            terms.extend(candidate.features(CURVES[CURVES.len() - 1].0));
            ends.extend(CURVES.map(|(count, weight)| (terms.len().min(first + count), weight)));
        }
        let own: Vec<Vector> = terms[first..].iter().take(2).cloned().collect();
        let partners = &self.model.partners;
        if let Some(slope) = own.first().filter(|_| !partners.is_empty()) {
            terms.extend(
                partners.iter().filter_map(|partner| Some(product(slope, partner.first()?))),
            );
            ends.push((terms.len(), PRODUCTS_WEIGHT));
            for partner in partners.iter().take(BENT_PARTNERS) {
                terms.extend(partner.get(1).map(|bend| product(slope, bend)));
                terms.extend(own.get(1).zip(partner.first()).map(|(a, b)| product(a, b)));
            }
            ends.push((terms.len(), PRODUCTS_WEIGHT));
        }

        let mut blocks = self.blocks(&terms, &ends);
        if candidate.cells.sizes.len() > CATEGORIES + 1 {
            let weight = if candidate.is_categorical() { CATEGORIES_WEIGHT } else { BINS_WEIGHT };
            blocks.push((self.means(&candidate.cells), weight));
        }
        self.combined(&blocks, design_effect)
    }

    /// What the products of two columns' features add: the first alone, or all.
    pub(super) fn gain_together(&self, a: &[Vector], b: &[Vector], design_effect: f64) -> Gain {
        let terms: Vec<Vector> = a.iter().flat_map(|a| b.iter().map(|b| product(a, b))).collect();
        self.combined(&self.blocks(&terms, &[(1, 1.0), (terms.len(), 1.0)]), design_effect)
    }

    /// Adds `terms` terms, which explain these squares of the residuals, the level and the spread.
    fn count_in(&self, block: &mut Block, terms: usize, squares: &[f64]) {
        let (residuals, tested) = squares.split_at(self.model.residuals.len());
        let (level, spread) = tested.split_at(self.level.len());
        block.terms += terms;
        block.residuals += residuals.iter().sum::<f64>() / self.model.squares();
        let rows = self.regression.weights().total();
        block.level += level.iter().sum::<f64>() / (rows * level.len() as f64);
        block.spread += spread.iter().sum::<f64>() / rows;
    }

    fn blocks(&self, terms: &[Vector], ends: &[(usize, f64)]) -> Vec<(Block, f64)> {
        let (mut trial, mut explained) = (self.regression.clone(), Vec::new());
        for (term, number) in trial.enter(terms.to_vec()).enumerate() {
            if trial.include(number) {
                let coordinates = self
                    .targets
                    .iter()
                    .filter_map(|&target| trial.sums().coordinates(target).last());
                explained.push((
                    term,
                    Vec::from_iter(coordinates.map(|coordinate| coordinate * coordinate)),
                ));
            }
        }
        let up_to = |&(end, weight): &(usize, f64)| {
            let mut block = Block::default();
            for (_, squares) in explained.iter().filter(|(term, _)| *term < end) {
                self.count_in(&mut block, 1, squares);
            }
            (block, weight)
        };
        ends.iter().map(up_to).collect()
    }

    /// The analysis of variance over some cells. It takes one pass however many they are.
    fn means(&self, cells: &Strata) -> Block {
        let mut block = Block::default();
        let squares: Vec<f64> = self
            .model
            .residuals
            .iter()
            .chain(&self.level)
            .chain(&self.spread)
            .map(|target| cells.between(target))
            .collect();
        self.count_in(&mut block, cells.sizes.len() - 1, &squares);
        block
    }

    fn combined(&self, blocks: &[(Block, f64)], design_effect: f64) -> Gain {
        let (mut partial_r2, mut evidence) = (-1.0_f64, HarmonicMean::default());
        if self.level.is_empty() || self.model.is_exact() {
            return Gain { partial_r2, p_value: 1.0 };
        }
        for (block, weight) in blocks {
            if block.terms == 0 || block.terms + 2 > self.model.freedom() {
                continue;
            }
            let (terms, left) = (block.terms as f64, (self.model.freedom() - block.terms) as f64);
            let charged = |share: f64| share - (1.0 - share) * TERM_CHARGE * terms / left;
            let targets = self.level.len() as f64;
            partial_r2 = partial_r2.max(charged(block.residuals));
            let level = tails::explained(
                block.level.min(1.0) / design_effect,
                terms * targets,
                left * targets,
            );
            evidence.add(*weight, level);
            if !self.spread.is_empty() {
                // A partial R² below 0 would rise if it were scaled.
                partial_r2 = partial_r2
                    .max(charged(block.spread).min(SPREAD_WEIGHT * charged(block.spread)));
                let spread = tails::explained(block.spread.min(1.0) / design_effect, terms, left);
                evidence.add(SPREAD_WEIGHT * weight, spread);
            }
        }
        Gain { partial_r2, p_value: evidence.p_value() }
    }
}
