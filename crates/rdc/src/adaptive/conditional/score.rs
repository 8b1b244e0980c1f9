//! The strength of what is left, by the rules of a plain pair.

use depmeter_measure::{Report, Shape, Weights};
use depmeter_regress::vectors::{Vector, combinations, product, squares, widen};
use ndarray::{ArrayView2, s};

use super::products::Products;
use super::side::Ranked;
use super::view::View;
use crate::adaptive::curve::{self, Stretch};
use crate::adaptive::flag;
use crate::adaptive::influence::Influence;
use crate::adaptive::pattern::{self, Pattern};
use crate::adaptive::share::{Prediction, Target};
use crate::adaptive::strength::{Explanation, Source, Strength, credit};

/// Other features of a side replace its primary ones if they explain this many times as much. A link
/// counts as modified by a given column only if that doubles it.
const OWN_FACTOR: f64 = 1.1;
const MODIFIED_FACTOR: f64 = 2.0;

/// Where the shape of a link comes from.
enum Outline<'p> {
    /// The curve of the target along some ranks.
    Along(&'p Ranked),
    /// The features have only this one.
    Fixed(Shape),
}

/// The features by which one side explains the other best.
struct Predictors<'p> {
    view: &'p View,
    outline: Outline<'p>,
    target: &'p View,
    /// A row for each of its features, and a column for each of the target's.
    correlations: ArrayView2<'p, f64>,
    explanation: Explanation,
}

impl<'p> Predictors<'p> {
    fn best(products: &'p Products<'_>, side: usize) -> Self {
        let ([own, other], rows) =
            ([side, 1 - side].map(|side| products.sides[side]), products.primary.ladder.rows);
        let of_ranks = |ranked: &'p Ranked, correlations: ArrayView2<'p, f64>| {
            let (view, target) = (&ranked.view, &other.primary);
            let loadings = target.view.loadings.view();
            let explanation = Explanation::of_correlations(
                side,
                &view.levels,
                &target.basis,
                rows,
                correlations,
                Some(loadings),
            );
            Self {
                view,
                outline: Outline::Along(ranked),
                target: &target.view,
                correlations,
                explanation,
            }
        };
        let primary = &products.primary.correlations;
        let mut best = of_ranks(&own.primary, if side == 0 { primary.view() } else { primary.t() });
        if let Some((ranked, cross)) = own.own.as_ref().zip(products.own[side].as_ref()) {
            let candidate = of_ranks(ranked, cross.correlations.view());
            if candidate.explanation.share() > OWN_FACTOR * best.explanation.share() {
                best = candidate;
            }
        }
        let correlations = products.scores[side].correlations.view();
        if let Some(levels) = own.scores.levels.get(1..2).filter(|_| correlations.ncols() > 0) {
            let level =
                Prediction::new(levels, &Target::normal(), rows, |_| correlations.pow2().sum());
            if level.best.value > MODIFIED_FACTOR * best.explanation.share() {
                let explanation = Explanation { side, level, ..Explanation::default() };
                best = Self {
                    view: &own.scores,
                    outline: Outline::Fixed(Shape::Pattern),
                    target: &other.scores,
                    correlations,
                    explanation,
                };
            }
        }
        if let Some(line) = &products.lines[side] {
            let (correlations, levels) = (line.correlations.view(), line.ladder.levels[0]);
            let level =
                Prediction::new(levels, &Target::normal(), rows, |_| correlations.pow2().sum());
            if level.best.value > best.explanation.share() {
                let shape = if correlations[[0, 0]] > 0.0 { Shape::Rising } else { Shape::Falling };
                best = Self {
                    view: &own.line,
                    outline: Outline::Fixed(shape),
                    target: &other.scores,
                    correlations,
                    explanation: Explanation { side, level, ..Explanation::default() },
                };
            }
        }
        best
    }

    fn curve(&self, level: &Prediction, weights: &Weights) -> Shape {
        let Ranked { basis, ranking, .. } = match self.outline {
            Outline::Along(ranked) => ranked,
            Outline::Fixed(shape) => return shape,
        };
        let target = weights.weigh(&self.target.features[0]);
        let of_bin = |run: &depmeter_features::adaptive::Run| {
            let rows = &ranking.order()[run.positions.clone()];
            Stretch {
                sum: rows.iter().map(|&row| f64::from(target[row as usize])).sum(),
                rows: weights.sum(rows),
            }
        };
        curve::of_prediction(
            &Vec::from_iter(basis.bins.runs.iter().map(of_bin)),
            level,
            self.correlations,
        )
    }
}

/// One combination of a view's leading features.
fn transform(view: &View, direction: &[f64]) -> Vector {
    combinations(&[direction.to_vec()], &view.features[..direction.len()]).remove(0)
}

pub(super) fn describe(products: &Products<'_>, has_categories: bool, p_value: f64) -> Report {
    let (primaries, weights) = (products.sides.map(|side| &side.primary), products.weights);
    let predictors = [0, 1].map(|side| Predictors::best(products, side));
    let mut strength = Strength { rows: products.primary.ladder.rows, ..Strength::default() };
    if !primaries.iter().any(|side| side.basis.bins.is_nearly_constant()) {
        strength.explanations = predictors.iter().map(|own| own.explanation.clone()).collect();
    }
    if credit(p_value) > 0.0
        && !strength.explanations.is_empty()
        && primaries[0].basis.is_nominal == primaries[1].basis.is_nominal
    {
        for Explanation { side, level, .. } in &mut strength.explanations {
            let (own, flag) = (products.sides[*side], primaries[1 - *side]);
            // The order of a discrete column still holds what the given columns explain of it.
            if own.own.is_some() || !own.is_explained {
                let flag = flag.basis.over(flag.ordered(weights));
                flag::improve(level, flag, own.primary.ordered(weights), own.primary.ranking.len());
            }
        }
        let kurtosis = |side: usize, direction: &[f64]| {
            let values = transform(&primaries[side].view, direction);
            squares(&product(&values, &values), weights) / weights.total()
        };
        let mut levels = products.primary.ladder.levels;
        if !primaries[0].basis.is_nominal {
            levels = levels.map(pattern::levels);
        }
        strength.pattern = Pattern::best(
            products.primary.correlations.view(),
            levels,
            strength.rows,
            strength.share(),
            kurtosis,
        );
    }

    let noise = |source: Source<'_>| {
        let [f, g] = match source {
            Source::Pattern(pattern) => {
                [0, 1].map(|side| transform(&primaries[side].view, &pattern.directions[side]))
            }
            Source::Feature { side, feature, features, .. } => {
                let Predictors { view, target, correlations, .. } = &predictors[side];
                [
                    transform(view, &correlations.slice(s![..features, feature]).to_vec()),
                    target.features[feature].clone(),
                ]
            }
        };
        Influence::of_rows(&widen(&f), &widen(&g), weights).noise()
    };
    let mut report =
        strength.describe(p_value, noise, |best| predictors[best.side].curve(&best.level, weights));
    if has_categories && report.score > 0.0 {
        report.detail.shape = Some(Shape::Groups);
    }
    report
}
