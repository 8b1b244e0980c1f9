//! The correlations of two sides' residual features, and their test.

use depmeter_inference::{Comparison, Prepared, RobustTest, RowDesign};
use depmeter_measure::{SIGNIFICANT, Weights};
use depmeter_regress::vectors::{cross_exactly, weighed};
use depmeter_stattests::HarmonicMean;
use itertools::Itertools;
use ndarray::Array2;

use super::side::Side;
use super::view::View;
use crate::adaptive::ladder::Ladder;

/// A column itself meets this many levels of the other side: its mean and its spread. Finer ones would
/// only cost time and power.
const MET_LEVELS: usize = 2;

/// The weights of each side's further tests, beside 1 for the primary features.
const OWN_WEIGHT: f64 = 0.3;
const SCORES_WEIGHT: f64 = 0.5;

/// That of the lines together: three fifths of all. A straight link is the commonest, and on few rows the only one
/// that can be found.
const LINES_WEIGHT: f64 = 4.0;

/// The correlations of the features of two views, and the statistic of each block of them.
pub(in crate::adaptive) struct CrossProducts<'v> {
    pub(in crate::adaptive) correlations: Array2<f64>,
    pub(in crate::adaptive) ladder: Ladder<'v>,
}

impl<'v> CrossProducts<'v> {
    /// Of at most `most` levels of each view.
    ///
    /// Where both sides vary most on the same rows, a correlation varies more than rearranging the rows
    /// would make it. Each block therefore gets the first- and second-order corrections of Rao and Scott (1981).
    pub(in crate::adaptive) fn new(
        views: [&'v View; 2],
        most: [usize; 2],
        weights: &Weights,
    ) -> Self {
        let levels =
            [0, 1].map(|side| &views[side].levels[..most[side].min(views[side].levels.len())]);
        let [x, y] = [0, 1].map(|side| {
            &views[side].features[..levels[side].last().map_or(0, |level| level.count)]
        });
        let rows = weights.total();
        let correlations = cross_exactly(&weighed(x, weights), y) / rows;
        let design_effects =
            cross_exactly(&weighed(&views[0].covariances, weights), &views[1].covariances) / rows;
        // The two fits share the terms of the smaller one, or nearly so.
        let free_rows = views[0].freedom.max(views[1].freedom) + 1;
        let mut ladder = Ladder::new(correlations.view(), levels, free_rows);
        for block in &mut ladder.blocks {
            // The trace of the covariance matrix of its correlations, and that of its square.
            let (mut mean, mut mean_square) = (0.0, 0.0);
            let [x, y] = [(views[0], block.x), (views[1], block.y)].map(|(view, level)| {
                view.entries
                    .iter()
                    .enumerate()
                    .take_while(|(_, entries)| entries.end <= level.count)
            });
            for ((x_place, x), (y_place, y)) in x.cartesian_product(y) {
                let (share, effect) = (
                    (x.count * y.count) as f64 / block.cells(),
                    design_effects[[x_place, y_place]],
                );
                mean += share * effect * f64::from(x.is_diagonal && y.is_diagonal);
                mean_square += share * effect * effect;
            }
            let effect = mean.max(1.0);
            block.statistic /= effect;
            block.unevenness = (mean_square / (effect * effect)).max(1.0);
        }
        Self { correlations, ladder }
    }
}

/// All that is tested of a pair.
pub(super) struct Products<'s> {
    pub(super) sides: [&'s Side; 2],
    pub(super) weights: &'s Weights,
    pub(super) primary: CrossProducts<'s>,
    /// For each side, the column itself against the other's primary features.
    pub(super) own: [Option<CrossProducts<'s>>; 2],
    /// For each side, its modified normal scores against the other's plain ones.
    pub(super) scores: [CrossProducts<'s>; 2],
    /// For each side, its values or its categories against the other's normal scores.
    pub(super) lines: [Option<CrossProducts<'s>>; 2],
}

impl<'s> Products<'s> {
    pub(super) fn new(sides: [&'s Side; 2], weights: &'s Weights) -> Self {
        let own = |side: usize| {
            let views = [&sides[side].own.as_ref()?.view, &sides[1 - side].primary.view];
            Some(CrossProducts::new(views, [usize::MAX, MET_LEVELS], weights))
        };
        let scores = |side: usize| {
            CrossProducts::new([&sides[side].scores, &sides[1 - side].scores], [2, 1], weights)
        };
        let line = |side: usize| {
            let (own, target) = (sides[side], sides[1 - side]);
            // The other direction has the better test, since its target has residuals.
            if target.is_discrete && !own.is_discrete {
                return None;
            }
            let views = [&own.line, &target.scores];
            let mut products = CrossProducts::new(views, [1, 1], weights);
            products.ladder.blocks.first_mut()?.has_normal_side = !target.is_discrete;
            Some(products)
        };
        let primary =
            CrossProducts::new(sides.map(|side| &side.primary.view), [usize::MAX; 2], weights);
        Self {
            sides,
            weights,
            primary,
            own: [0, 1].map(own),
            scores: [0, 1].map(scores),
            lines: [0, 1].map(line),
        }
    }

    pub(super) fn p_value(&self) -> f64 {
        let mut all = HarmonicMean::default();
        self.primary.ladder.add_to(&mut all, 1.0);
        for own in self.own.iter().flatten() {
            own.ladder.add_to(&mut all, OWN_WEIGHT);
        }
        for scores in &self.scores {
            scores.ladder.add_to(&mut all, SCORES_WEIGHT);
        }
        let lines = self.lines.iter().flatten();
        for line in lines.clone() {
            line.ladder.add_to(&mut all, LINES_WEIGHT / lines.clone().count() as f64);
        }
        all.p_value()
    }

    /// The same products in related rows. The further ones are tested only if they would count in plain rows, and the
    /// normal scores stand for the lines.
    pub(super) fn robust_test(&self, prepared: [&Prepared; 2], design: &RowDesign) -> RobustTest {
        let counts = |products: &&CrossProducts<'_>| products.ladder.p_value() <= SIGNIFICANT;
        let view_of = |side: usize, view: &View| prepared[side].view_of(&view.features, design);
        let own = [0, 1].map(|side| {
            self.own[side].as_ref().filter(counts)?;
            Some(view_of(side, &self.sides[side].own.as_ref()?.view))
        });
        let scores = self.scores.iter().any(|products| counts(&products));
        let scores = scores.then(|| [0, 1].map(|side| view_of(side, &self.sides[side].scores)));
        let mut further = Vec::new();
        for (side, other) in [(0, 1), (1, 0)] {
            if let (Some(view), Some(products)) = (&own[side], &self.own[side]) {
                let (views, correlations) =
                    ([view, prepared[other].levels()], products.correlations.view());
                further.push(Comparison { views, correlations, weight: OWN_WEIGHT });
            }
            if let Some(scores) = &scores {
                let (views, correlations) =
                    ([&scores[side], &scores[other]], self.scores[side].correlations.view());
                further.push(Comparison { views, correlations, weight: SCORES_WEIGHT });
            }
        }
        design.test(prepared, Some(self.primary.correlations.view()), &further)
    }
}
