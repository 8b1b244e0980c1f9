//! A location-scale model of one column: its mean, and the logarithm of its spread, each by forward
//! selection among the terms of the given columns.

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_features::Spline;
use depmeter_sample::sampler::mixed;
use depmeter_sample::{Column, Weights};
use depmeter_stattests::tails;
use ndarray::Array2;

use super::covariates::{Numeric, restored};
use super::{Coordinate, Covariates, Strata, normal_scores, staircase, standard, steps};
use crate::Regression;
use crate::vectors::{
    Orthonormal, Vector, combinations, dot, narrow, product, squares, sum, widen,
};

/// A column with at most `FEW_VALUES` values, or one value in this share of its rows, has no residuals
/// worth ranking.
const FEW_VALUES: usize = 20;
const LARGE_TIE: f64 = 0.1;

/// The t² that a term needs for the mean, and for one feature of a discrete column. Both are low, since a
/// missed term makes a false link while a needless one only costs a row.
const MEAN_THRESHOLD: f64 = 8.0;
const FEATURE_THRESHOLD: f64 = 6.0;

/// Beyond this, equal rows are alike because the fit is still poor.
const MAX_DESIGN_EFFECT: f64 = 3.0;

/// The terms of the mean may number `MEAN_SHARE` of the rows. With those for the features of a discrete
/// column, they may number `FEATURES_SHARE`.
const MEAN_SHARE: f64 = 1.0 / 6.0;
const FEATURES_SHARE: f64 = 1.0 / 3.0;

/// The given columns explain a column if their forced terms do at this level, or if another term has
/// this t². The second is the extended BIC (Chen and Chen, 2008) at about a thousand rows.
const EXPLAINED_LEVEL: f64 = 1e-3;
const EXPLAINED_GAIN: f64 = 20.0;

/// The means of `FITTED_CATEGORIES` categories are fitted, if each has `COMMON_ROWS` rows. Terms would single out rarer ones.
const FITTED_CATEGORIES: usize = 12;
const COMMON_ROWS: f64 = 20.0;

/// The level of the test for codes. Weaker effects on both sides make no link.
const CODES_LEVEL: f64 = 0.05;

/// The features of a curve through the fitted values.
const CURVE_FEATURES: usize = 8;

/// A column is determined if the fit leaves less than `DETERMINED` of its variance, or less than
/// `NEARLY_DETERMINED` in residuals that are smooth in a given column.
const DETERMINED: f64 = 1e-5;
const NEARLY_DETERMINED: f64 = 1e-2;

/// Residuals are smooth if those of neighbouring rows correlate so strongly.
const SMOOTH: f64 = 0.8;

/// That is looked into only if the fitted scale has no more than this share left.
const MAYBE_DETERMINED: f64 = 0.2;

/// The t² that a term of the spread needs, and the most such terms.
const SPREAD_THRESHOLD: f64 = 12.0;
const SPREAD_TERMS: f64 = 8.5;

/// The fit of one column. All its vectors have their rows in an order of its own, which the data fix.
#[derive(Debug)]
#[non_exhaustive]
pub struct LocationScale {
    /// The model, which has the terms of both the mean and the spread.
    pub regression: Regression,
    /// The ranking of the column itself.
    pub own: Ranking,
    /// That of its standardised residuals. A column that is discrete or not explained has none.
    pub residuals: Option<Ranking>,
    /// The column on the scale that was fitted.
    pub values: Vector,
    /// Their fitted means.
    pub fitted: Vector,
    /// Whether the given columns clearly explain some of it.
    pub is_explained: bool,
    /// Whether they leave nothing of it.
    pub is_determined: bool,
    order: Vec<u32>,
}

impl LocationScale {
    /// Fits a column that has the rows of the covariates.
    pub fn new(covariates: &Covariates, column: &Column<'_>) -> Self {
        let order = own_order(covariates, column.ranking());
        let column = column.gathered(&order, true);
        let is_discrete = is_discrete(&column);
        let mut scales = fitted_scales(&column, is_discrete, &covariates.patterns);
        let mut regression = covariates.forced.clone();
        let mut numbers = regression.enter(scales.clone());
        let tested = if column.is_categorical() {
            numbers.clone()
        } else {
            numbers.start..numbers.start + 1
        };
        let mut is_explained = forced_p_value(&regression, tested.clone()) < EXPLAINED_LEVEL;
        if tested.len() > 1 {
            scales = vec![discriminant(&regression, tested, &scales)];
            numbers = regression.enter(scales.clone());
        }

        let (scale, gain) = select_mean(&mut regression, numbers.clone(), &covariates.patterns);
        is_explained |= add_codes(&mut regression, scale, &covariates.codes) < EXPLAINED_LEVEL;
        let (values, target) = (scales[scale - numbers.start].clone(), scale..scale + 1);
        is_explained |= gain > EXPLAINED_GAIN;
        if is_explained {
            staircase::add(&mut regression, scale, &covariates.numbers);
        }
        let orders = Vec::from_iter(covariates.numbers.iter().map(|column| &column.ranking));
        is_explained |= steps::add(&mut regression, target.clone(), &orders) > EXPLAINED_GAIN;
        let fitted = regression.fitted(std::slice::from_ref(&values)).remove(0);
        let index = ranking(&fitted);
        // Where the given columns act through one index, its steps and curves do what many products would.
        if is_explained && covariates.numbers.len() > 1 {
            steps::add(&mut regression, target, &[&index]);
        }
        if is_explained && !covariates.numbers.is_empty() {
            regression.add(curves(&fitted, &index, column.weights()));
        }
        let is_determined = regression.sums().left(scale)
            < MAYBE_DETERMINED * column.weights().total()
            && is_determined(&regression, &column, covariates);

        let mut residuals = None;
        if !is_discrete {
            let mut left = regression.residuals_of(scale);
            if let Some(log_spread) = log_spread(&left, covariates, &index) {
                left.iter_mut().zip(&log_spread).for_each(|(value, log)| *value *= (-log).exp());
                regression.add(vec![product(&log_spread, &log_spread), log_spread]);
                is_explained = true;
            }
            residuals = is_explained.then(|| ranking(&left));
        }
        let own = column.ranking().clone();
        Self { regression, own, residuals, values, fitted, is_explained, is_determined, order }
    }

    /// Adds the terms that explain any of some features of the column, beyond its mean and spread.
    pub fn account_for(&mut self, features: Vec<Vector>) {
        let threshold = FEATURE_THRESHOLD + 2.0 * (features.len() as f64).ln();
        let (terms, targets) =
            (self.regression.design().terms.len(), self.regression.enter(features));
        self.regression.select(0..terms, targets, threshold, FEATURES_SHARE);
    }

    /// A vector with its rows in the table's order.
    pub fn restored(&self, vector: &[f32]) -> Vector {
        restored(vector, &self.order)
    }

    /// The same for a ranking.
    pub fn restored_ranking(&self, ranking: &Ranking) -> Ranking {
        let mut places = vec![0; self.order.len()];
        self.order.iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);
        ranking.permuted(&places)
    }
}

/// The order of the covariates, and among rows that they do not tell apart that of the column.
fn own_order(covariates: &Covariates, ranking: &Ranking) -> Vec<u32> {
    let (mut order, ranks) = (covariates.order.clone(), ranking.doubled_ranks());
    if covariates.forced.weights().kind().is_some() {
        // The design has the weights in its own order.
        return order;
    }
    let mut rest = &mut order[..];
    for equal in covariates.patterns.chunk_by(u32::eq) {
        let rows = rest.split_off_mut(..equal.len()).unwrap_or_default();
        rows.sort_unstable_by_key(|&row| ranks[row as usize]);
    }
    order
}

fn is_discrete(column: &Column<'_>) -> bool {
    let ranking = column.ranking();
    let has_large_tie = ranking.groups().any(|value| {
        column.weights().sum(&ranking.order()[value])
            > (LARGE_TIE * column.weights().total()).max(1.0)
    });
    column.is_categorical() || ranking.distinct() <= FEW_VALUES || has_large_tie
}

/// The scales on which the mean of a column may be fitted. For categories they are the contrasts of the
/// common ones.
fn fitted_scales(column: &Column<'_>, is_discrete: bool, patterns: &[u32]) -> Vec<Vector> {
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
    let mut values = column.to_floats();
    if !ranking.has_ties() || !values.iter().all(|value| value.is_finite()) {
        return scales(&values, ranking, weights);
    }
    jitter(&mut values, ranking, patterns);
    scales(&values, &Ranking::new(&values).expect("finite values stay numbers"), weights)
}

/// The normal scores, the map of the values that is nearest to those, and the values themselves.
fn scales(values: &[f64], ranking: &Ranking, weights: &Weights) -> Vec<Vector> {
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

/// How many of some categories with these sizes, the commonest first, have their means fitted.
pub fn fitted_categories(sizes: &[f64]) -> usize {
    sizes.iter().take(FITTED_CATEGORIES).filter(|&&size| size >= COMMON_ROWS).count()
}

/// The F test of the strata and the forced terms, for some orthonormal targets.
fn forced_p_value(regression: &Regression, targets: Range<usize>) -> f64 {
    let (rows, freedom) = (regression.weights().total(), regression.freedom() as f64);
    let count = targets.len() as f64;
    let left: f64 = targets.map(|target| regression.sums().left(target)).sum();
    let (explained, terms) = ((1.0 - left / (count * rows)).max(0.0), rows.round() - 1.0 - freedom);
    if terms > 0.0 { tails::explained(explained, count * terms, count * freedom) } else { 1.0 }
}

/// Fisher's linear discriminant: the combination of some orthonormal targets that is explained best.
fn discriminant(regression: &Regression, targets: Range<usize>, vectors: &[Vector]) -> Vector {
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

/// Gives each value of a column that may hold codes a mean of its own, if a test of lack of fit asks for
/// that. Returns the least p-value.
fn add_codes(regression: &mut Regression, target: usize, columns: &[Strata]) -> f64 {
    let mut least = 1.0_f64;
    for codes in columns {
        let residuals = regression.residuals_of(target);
        let p_value = codes.anova(
            &residuals,
            squares(&residuals, &codes.weights),
            regression.freedom() as f64,
        );
        if p_value < CODES_LEVEL {
            regression.add(codes.indicators(usize::MAX));
        }
        least = least.min(p_value);
    }
    least
}

/// Selects terms for the scale of which least is left. Returns that scale, and the highest t² of a term.
fn select_mean(
    regression: &mut Regression,
    scales: Range<usize>,
    patterns: &[u32],
) -> (usize, f64) {
    let (terms, mut best, mut highest) = (regression.design().terms.len(), scales.start, 0.0_f64);
    // The terms for one scale may show that another suits better.
    for _ in 0..2 {
        let left = |&scale: &usize| regression.sums().left(scale);
        best = scales.clone().min_by(|a, b| left(a).total_cmp(&left(b))).unwrap_or(best);
        let threshold = MEAN_THRESHOLD * design_effect(regression, best, patterns);
        let taken = regression.select(0..terms, best..best + 1, threshold, MEAN_SHARE);
        highest = taken.iter().fold(highest, |highest, &(_, gain)| highest.max(gain));
    }
    (best, highest)
}

/// Rows that agree in all given columns may be alike in other ways, as the cars of one model are. A term
/// then gains this many times as much by chance.
fn design_effect(regression: &Regression, target: usize, patterns: &[u32]) -> f64 {
    let weights = regression.weights();
    if weights.kind().is_none()
        && patterns.last().is_some_and(|&last| last as usize + 1 == patterns.len())
    {
        return 1.0;
    }
    let residuals = regression.residuals_of(target);
    let mut sums = vec![0.0; patterns.len()];
    for (&residual, &pattern) in weights.weigh(&residuals).iter().zip(patterns) {
        sums[pattern as usize] += residual;
    }
    (dot(&sums, &sums) / squares(&residuals, weights).max(f64::MIN_POSITIVE))
        .clamp(1.0, MAX_DESIGN_EFFECT)
}

fn curves(fitted: &[f32], ranking: &Ranking, weights: &Weights) -> Vec<Vector> {
    let values = standard(widen(fitted), weights);
    let spline = Spline::new(&values, ranking.order(), CURVE_FEATURES);
    // The first is the line, which the fit has already.
    spline.features(&values, CURVE_FEATURES).iter().skip(1).map(|curve| narrow(curve)).collect()
}

/// Whether nothing but rounding, or a smooth curve, is left of a column on any scale. Whether anything
/// is left of many categories shows in their features.
fn is_determined(regression: &Regression, column: &Column<'_>, covariates: &Covariates) -> bool {
    if column.is_categorical() && column.ranking().distinct() > 2 {
        return false;
    }
    let is_nothing = |residuals: &Vector| {
        let left = dot(residuals, residuals);
        let is_smooth = |Numeric { ranking: order, .. }: &Numeric| {
            let sorted = depmeter_copula::gather(residuals, order.order());
            order.distinct() > order.len() / 2
                && dot(&sorted[1..], &sorted[..sorted.len() - 1]) > SMOOTH * left
        };
        let share = squares(residuals, column.weights()) / column.weights().total();
        share < DETERMINED || share < NEARLY_DETERMINED && covariates.numbers.iter().any(is_smooth)
    };
    regression
        .residuals(scales(&column.to_floats(), column.ranking(), column.weights()))
        .iter()
        .any(is_nothing)
}

/// The logarithm of the residuals' spread at each row, if it varies. `index` ranks the fitted means.
fn log_spread(residuals: &[f32], covariates: &Covariates, index: &Ranking) -> Option<Vector> {
    // The floor keeps the logarithm of a small residual finite, and flattens the fit by a quarter.
    const RESTORED: f32 = 1.3;
    let (rows, weights) = (residuals.len(), covariates.forced.weights());
    let sizes: Vector = residuals.iter().map(|value| value.abs()).collect();
    let floor = (0.25 * sum(&weights.weigh(&sizes)) / weights.total()) as f32 + f32::MIN_POSITIVE;
    let logs = vec![sizes.iter().map(|size| (size + floor).ln()).collect::<Vector>()];

    let level = narrow(&standard(weights.mid_ranks(index), weights));
    let mut terms = covariates.first_features(2, usize::MAX);
    terms.extend([product(&level, &level), level]);
    let mut regression = Regression::weighted(weights);
    let (terms, target) = (regression.enter(terms), regression.enter(logs.clone()));
    regression.select(terms, target, SPREAD_THRESHOLD, SPREAD_TERMS / weights.total()).first()?;

    let fitted = regression.fitted(&logs).remove(0);
    let mut sorted = fitted.clone();
    let [least, most] = [rows / 100, rows - 1 - rows / 100]
        .map(|position| *sorted.select_nth_unstable_by(position, f32::total_cmp).1);
    Some(fitted.iter().map(|value| RESTORED * (value.clamp(least, most) - least)).collect())
}

fn ranking(values: &[f32]) -> Ranking {
    Ranking::new(&widen(values)).expect("a fit gives no NaN")
}
