//! The scales on which a column's mean may be fitted.

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_sample::{Column, Weights};
use depmeter_sample::{FEW_VALUES, ROWS_A_CATEGORY, sampler::mixed};
use ndarray::Array2;

use super::{Coordinate, Strata, normal_scores, standard};
use crate::Regression;
use crate::vectors::{Orthonormal, Vector, combinations, narrow};

/// A column has no residuals worth ranking if it has at most `FEW_VALUES` values with `ROWS_A_CATEGORY` rows each, or
/// one value in both `LARGE_TIE` of its rows and `LARGE_TIE_ROWS` rows.
const LARGE_TIE: f64 = 0.1;
const LARGE_TIE_ROWS: f64 = 8.0;

/// The means of `FITTED_CATEGORIES` categories are fitted, if each has `COMMON_ROWS` rows. Terms would single out rarer ones.
const FITTED_CATEGORIES: usize = 12;
const COMMON_ROWS: f64 = 8.0;

/// Whether a column has categories, few values or a large tie.
pub(super) fn is_discrete(column: &Column<'_>) -> bool {
    let (ranking, weights) = (column.ranking(), column.weights());
    let large_tie = (LARGE_TIE * weights.total()).max(LARGE_TIE_ROWS);
    let few_values = FEW_VALUES.min(weights.total() as usize / ROWS_A_CATEGORY);
    column.is_categorical()
        || ranking.distinct() <= few_values
        || ranking.groups().any(|value| weights.sum(&ranking.order()[value]) > large_tie)
}

/// The scales on which the mean of a column may be fitted. For categories they are the contrasts of the
/// common ones.
pub(super) fn fitted_scales(
    column: &Column<'_>,
    is_discrete: bool,
    patterns: &[u32],
) -> Vec<Vector> {
    let (ranking, weights) = (column.ranking(), column.weights());
    if column.is_categorical() {
        let categories = Strata::new(weights, [ranking]);
        return Orthonormal::new(
            &categories.indicators(fitted_categories(&categories.sizes).max(1)),
            weights,
            0.0,
        )
        .vectors;
    }
    if is_discrete {
        return vec![narrow(&normal_scores(ranking, weights))];
    }
    let mut values = column.to_distinct_floats();
    if !ranking.has_ties() || !values.iter().all(|value| value.is_finite()) {
        return scales(&values, ranking, weights);
    }
    jitter(&mut values, ranking, patterns);
    scales(&values, &Ranking::new(&values).expect("finite values stay numbers"), weights)
}

/// The normal scores, the map of the values that is nearest to those, and the values themselves.
pub(super) fn scales(values: &[f64], ranking: &Ranking, weights: &Weights) -> Vec<Vector> {
    let scores = normal_scores(ranking, weights);
    let coordinate = Coordinate::new(values, ranking, &scores, weights);
    [scores, coordinate.values]
        .into_iter()
        .chain(coordinate.raw)
        .map(|scale| narrow(&scale))
        .collect()
}

/// Spreads each rounded value over its interval. Otherwise the residuals of two columns would lie on
/// stripes that the given columns set, and so seem related.
///
/// The draws are a hash of the data. They differ from column to column, and copies of a row stay copies.
fn jitter(values: &mut [f64], ranking: &Ranking, patterns: &[u32]) {
    let ranks = ranking.doubled_ranks();
    let key = |row: usize| u64::from(patterns[row]) << 32 | u64::from(ranks[row]);
    let seed = (0..values.len()).fold(0, |seed, row| mixed(seed ^ key(row)));
    let distinct: Vec<f64> =
        ranking.groups().map(|value| values[ranking.order()[value.start] as usize]).collect();
    for (index, value) in ranking.groups().enumerate() {
        let neighbours =
            distinct[index.saturating_sub(1)..distinct.len().min(index + 2)].windows(2);
        let reach =
            neighbours.map(|pair| pair[1] / 2.0 - pair[0] / 2.0).fold(f64::INFINITY, f64::min);
        for row in ranking.order()[value].iter().map(|&row| row as usize) {
            values[row] += reach * mixed(seed ^ key(row)).cast_signed() as f64 / i64::MAX as f64;
        }
    }
}

/// The standard values of a column itself, or its ranks if some are infinite.
pub fn own_values(column: &Column<'_>) -> Vector {
    let values =
        column.scaled().map_or_else(|_| column.ranking().ranks(), |own| own.values.clone());
    narrow(&standard(values, column.weights()))
}

/// How many of some categories with these sizes, the commonest first, have their means fitted.
pub fn fitted_categories(sizes: &[f64]) -> usize {
    sizes.iter().take(FITTED_CATEGORIES).filter(|&&size| size >= COMMON_ROWS).count()
}

/// Fisher's linear discriminant: the combination of some orthonormal targets that is explained best.
pub(super) fn discriminant(
    regression: &Regression,
    targets: Range<usize>,
    vectors: &[Vector],
) -> Vector {
    let shape = (targets.len(), regression.sums().predictors().len());
    let coordinates = Array2::from_shape_fn(shape, |(target, term)| {
        regression.sums().coordinates(targets.start + target)[term]
    });
    match depmeter_cca::svd::decompose(coordinates.view()) {
        Ok(svd) if svd.left.ncols() > 0 => {
            combinations(&[svd.left.column(0).to_vec()], vectors).remove(0)
        }
        _ => vectors[0].clone(),
    }
}

/// The number of the entered scale of which least is left. The last is the nearest to the column's own values, and
/// another must beat it by `price` in −2 log likelihood.
pub(super) fn best(regression: &Regression, scales: Range<usize>, price: f64) -> usize {
    let (sums, mut best) = (regression.sums(), scales.end - 1);
    let mut least = sums.left(best) * (-price / regression.weights().total()).exp();
    for scale in scales {
        if sums.left(scale) < least {
            (best, least) = (scale, sums.left(scale));
        }
    }
    best
}
