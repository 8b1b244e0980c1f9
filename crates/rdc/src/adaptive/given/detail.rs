//! The strength of what is left, by the rules of a pair.

use std::borrow::Cow;

use depmeter_cca::Cholesky;
use depmeter_features::adaptive::Level;
use depmeter_measure::{Described, Shape};
use depmeter_simd::add_combination;

use super::fit::{Vector, dot, ranking};
use super::model::{Remainder, Remainders};
use super::products::gram;
use crate::adaptive::curve::{self, Stretch};
use crate::adaptive::share::{MAX_KURTOSIS, Prediction, Target};
use crate::adaptive::strength::{Explanation, Influence, Source, Strength};

/// The bins along which a curve is named.
const BINS: usize = 64;

/// The features of one side that may explain the other.
struct Predictors<'p> {
    vectors: Vec<Cow<'p, [f64]>>,
    factor: Cholesky,
    levels: Vec<Level>,
    /// How many of them are the side's own, and no products with a moderator.
    plain: usize,
}

impl<'p> Predictors<'p> {
    fn new(side: &'p Remainder, moderators: &[Vector]) -> Self {
        let turned = |moderator: &Vector| {
            moderator.iter().zip(&side.features[0]).map(|(a, b)| a * b).collect()
        };
        let mut vectors: Vec<Cow<'p, [f64]>> =
            side.features.iter().map(Cow::from).chain(moderators.iter().map(turned)).collect();
        let (squares, rows) = (
            gram(&Vec::from_iter(vectors.iter().map(|vector| &**vector))),
            vectors[0].len() as f64,
        );
        let is_left = |index: usize| f64::from(squares(index, index) > 1e-9 * rows);
        let (factor, kept) =
            Cholesky::of_gram(vectors.len(), |a, b| squares(a, b) * is_left(a) * is_left(b));
        let counted = |end: usize| kept.partition_point(|&index| index < end);
        let mut counts = [1, 2, 4, side.features.len(), vectors.len()]
            .map(|end| counted(end.max(side.level)))
            .to_vec();
        counts.sort_unstable();
        counts.dedup();
        counts.retain(|&count| count > 0);
        // The leverages are taken to be those of normal features.
        let level =
            |count: usize| Level::new(count, &[((count * (count + 2)) as f64).sqrt()], &[1.0]);
        vectors = kept.iter().map(|&index| std::mem::take(&mut vectors[index])).collect();
        Self {
            vectors,
            factor,
            levels: counts.into_iter().map(level).collect(),
            plain: counted(side.features.len()),
        }
    }

    fn coordinates(&self, target: &[f64]) -> Vec<f64> {
        self.factor.coordinates(self.vectors.iter().map(|vector| dot(vector, target)).collect())
    }

    fn predict(&self, targets: &[Vector], kind: Target, freedom: usize) -> Prediction {
        let total = targets.iter().map(|target| dot(target, target)).sum::<f64>() + 1e-300;
        let coordinates: Vec<Vec<f64>> =
            targets.iter().map(|target| self.coordinates(target)).collect();
        let explained = |level: &Level| {
            coordinates.iter().map(|own| dot(&own[..level.count], own)).sum::<f64>() / total
        };
        Prediction::new(&self.levels, &kind, freedom, explained)
    }
}

pub(super) fn describe(
    remainders: &Remainders,
    moderators: &[Vector],
    has_categories: bool,
    p_value: f64,
) -> Described {
    let (sides, rows) = (&remainders.sides, (remainders.freedom + 1).max(5));
    let predictors = sides.each_ref().map(|side| Predictors::new(side, moderators));
    let mut strength = Strength { rows, ..Strength::default() };
    for (side, own) in predictors.iter().enumerate() {
        let other = &sides[1 - side];
        let level =
            own.predict(&other.features[..other.level], Target::normal(other.level, false), rows);
        let spread = other
            .features
            .get(1..2)
            .filter(|second| other.level == 1 && kurtosis(&second[0]) < MAX_KURTOSIS);
        let spread = spread
            .map(|second| own.predict(second, Target::normal(1, true), rows))
            .unwrap_or_default();
        strength.explanations.push(Explanation { side, column: 0, level, spread });
    }
    let noise = |source: Source<'_>| {
        let Source::Feature { side, feature, features, .. } = source else { return 1.0 };
        let (own, target) = (&predictors[side], &sides[1 - side].features[feature]);
        let mut fitted = vec![0.0; target.len()];
        let weights = own.factor.weights(own.coordinates(target)[..features].to_vec());
        add_combination(
            &mut fitted,
            &weights,
            &Vec::from_iter(own.vectors.iter().map(|vector| &**vector)),
        );
        Influence::of_rows(&fitted, target).noise()
    };
    let name = |best: &Explanation| {
        let (own, target) = (&sides[best.side].features[0], &sides[1 - best.side].features[0]);
        let scale = (target.len() as f64 / dot(target, target)).sqrt();
        let stretch = |rows: &[u32]| Stretch {
            sum: scale * rows.iter().map(|&row| target[row as usize]).sum::<f64>(),
            rows: rows.len() as f64,
        };
        let bins: Vec<Stretch> =
            ranking(own).order().chunks(own.len().div_ceil(BINS)).map(stretch).collect();
        let coarse = best
            .level
            .tried
            .iter()
            .rfind(|share| share.features <= 4)
            .map_or(0.0, |share| share.value);
        let is_turning = best.level.best.features > predictors[best.side].plain;
        if is_turning && 2.0 * coarse < best.level.best.value {
            Shape::Pattern
        } else {
            curve::shape(&bins, best.level.best.value, coarse)
        }
    };
    let mut described = strength.describe(p_value, noise, name);
    if has_categories && described.score > 0.0 {
        described.detail.shape = Some(Shape::Groups);
    }
    described
}

fn kurtosis(values: &[f64]) -> f64 {
    values.iter().map(|value| value.powi(4)).sum::<f64>() * values.len() as f64
        / dot(values, values).powi(2)
}
