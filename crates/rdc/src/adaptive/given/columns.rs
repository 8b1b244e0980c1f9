//! The two tested columns and the given ones, as the fit takes them.

use depmeter_copula::Ranking;
use depmeter_features::given::{
    Coordinate, Given, Spline, Strata, normal_scores, rank_polynomials, standard,
};
use depmeter_measure::{Column, DEFAULT_SEED, Error, Random, Sample};

use super::fit::{Vector, ranking};

/// A column with at most so many values, or one value in this share of its rows, has no residuals
/// worth ranking.
const FEW_VALUES: usize = 20;
const LARGE_TIE: f64 = 0.1;

/// The polynomials of a column itself, and of one with few values.
const OWN_FEATURES: usize = 8;
const OWN_DISCRETE_FEATURES: usize = 4;

/// The features of each given column, if there are up to three of them and if there are more.
const FINE_SPLINE: usize = 36;
const COARSE_SPLINE: usize = 20;

/// So many of a given column's categories may have slopes of their own.
const SLOPED_CATEGORIES: usize = 24;

/// Each combination of given categories needs so many rows on average.
const ROWS_A_STRATUM: usize = 4;

/// Each has a mean of every term, which takes memory.
const MAX_STRATA_WITH_NUMBERS: u64 = 100_000;

/// In related rows, the past of so many features of a given column is fitted too. Each needs some rows.
const MOST_SERIES: usize = 6;
const ROWS_A_SERIES: usize = 50;

fn is_nominal(column: &Column<'_>) -> bool {
    column.is_categorical() && column.ranking().distinct() > 2
}

/// One of the two tested columns.
pub(super) struct Tested {
    pub(super) ranking: Ranking,
    /// For categories without an order: the most to tell apart.
    categories: Option<usize>,
    pub(super) is_discrete: bool,
    /// The scales on which its mean may be fitted, its normal scores first.
    pub(super) scales: Vec<Vector>,
    /// Those of a rounded column as it was.
    pub(super) rounded: Vec<Vector>,
}

impl Tested {
    /// `side` is 0 or 1, and `categories` the most to tell apart.
    pub(super) fn new(column: &Column<'_>, side: usize, categories: usize) -> Self {
        let (rows, ranked) = (column.rows(), column.ranking());
        if is_nominal(column) {
            let commonest = Strata::new(rows, [ranked]).indicators(1);
            return Self {
                ranking: ranked.clone(),
                categories: Some(categories),
                is_discrete: true,
                scales: commonest.into_iter().map(standard).collect(),
                rounded: Vec::new(),
            };
        }
        let has_large_tie =
            ranked.ties().iter().any(|tie| tie.len() as f64 > LARGE_TIE * rows as f64);
        let is_discrete = ranked.distinct() <= FEW_VALUES || has_large_tie;
        let mut values = column.to_floats();
        let (mut ranked, mut rounded) = (ranked.clone(), Vec::new());
        if is_discrete {
            rounded.push(standard(values.iter().map(|value| value.clamp(-1e100, 1e100)).collect()));
        } else if ranked.has_ties() && values.iter().all(|value| value.is_finite()) {
            rounded = scales(&values, &ranked);
            spread_ties(
                &mut values,
                &ranked,
                &mut Random::new(DEFAULT_SEED, "rounding", side as u64),
            );
            ranked = ranking(&values);
        }
        let scales =
            if is_discrete { vec![normal_scores(&ranked)] } else { scales(&values, &ranked) };
        Self { ranking: ranked, categories: None, is_discrete, scales, rounded }
    }

    pub(super) fn is_nominal(&self) -> bool {
        self.categories.is_some()
    }

    /// Its polynomials, or the indicators of its commonest categories.
    pub(super) fn own_features(&self) -> Vec<Vector> {
        match self.categories {
            Some(count) => Strata::new(self.ranking.len(), [&self.ranking]).indicators(count),
            None if self.is_discrete => rank_polynomials(&self.ranking, OWN_DISCRETE_FEATURES),
            None => rank_polynomials(&self.ranking, OWN_FEATURES),
        }
    }
}

fn scales(values: &[f64], ranking: &Ranking) -> Vec<Vector> {
    let scores = normal_scores(ranking);
    let coordinate = Coordinate::new(values, ranking, &scores);
    [scores, coordinate.values].into_iter().chain(coordinate.raw).collect()
}

/// Spreads each rounded value over its interval. Otherwise the residuals of both columns would lie
/// on stripes that the given columns set, and so seem related.
fn spread_ties(values: &mut [f64], ranking: &Ranking, random: &mut Random) {
    let distinct: Vec<f64> =
        ranking.groups().map(|value| values[ranking.order()[value.start] as usize]).collect();
    for (index, value) in ranking.groups().enumerate() {
        let neighbours =
            distinct[index.saturating_sub(1)..distinct.len().min(index + 2)].windows(2);
        let width =
            neighbours.map(|pair| pair[1] / 2.0 - pair[0] / 2.0).fold(f64::INFINITY, f64::min);
        for &row in &ranking.order()[value] {
            values[row as usize] += width * (2.0 * random.uniform() - 1.0);
        }
    }
}

/// All given columns.
pub(super) struct Known<'k> {
    pub(super) features: Vec<Given>,
    pub(super) strata: Strata,
    /// The rankings of the columns of numbers.
    pub(super) numbers: Vec<&'k Ranking>,
    /// The values of those whose coordinate is a map of them.
    pub(super) raw: Vec<Vector>,
}

impl<'k> Known<'k> {
    pub(super) fn new(given: &'k Sample<'_>) -> Result<Self, Error> {
        let rows = given.rows();
        let varying = || given.columns().filter(|column| !column.is_constant());
        let strata = Strata::new(
            rows,
            varying().filter(|column| column.is_categorical()).map(Column::ranking),
        );
        let cells = strata.sizes.len();
        if cells * ROWS_A_STRATUM > rows {
            return Err(Error::undefined(format!(
                "the given categories form {cells} cells, too many for {rows} rows"
            )));
        }
        let numbers = varying().filter(|column| !column.is_categorical()).count();
        if numbers > 0 {
            Error::check_limit(
                "cells of given categories",
                MAX_STRATA_WITH_NUMBERS,
                cells as u64,
                "give fewer",
            )?;
        }
        let mut known = Self { features: Vec::new(), strata, numbers: Vec::new(), raw: Vec::new() };
        for column in varying() {
            let ranking = column.ranking();
            if column.is_categorical() {
                let count =
                    if numbers > 0 { SLOPED_CATEGORIES / (given.width() - numbers) } else { 3 };
                let indicators = Strata::new(rows, [ranking]).indicators(count);
                known.features.push(Given::Flat(indicators.into_iter().map(standard).collect()));
                continue;
            }
            let Coordinate { values, raw, .. } =
                Coordinate::new(&column.to_floats(), ranking, &normal_scores(ranking));
            let count = if given.width() <= 3 { FINE_SPLINE } else { COARSE_SPLINE };
            let spline = Spline::new(&values, ranking.order(), count.min(ranking.distinct() - 1));
            known.features.push(Given::Smooth { values, spline });
            known.numbers.push(ranking);
            known.raw.extend(raw);
        }
        Ok(known)
    }

    /// The first few features of each column, as far as the rows allow a fit of their past.
    pub(super) fn first_features(&self) -> Vec<Vector> {
        let rows = self.strata.codes.len();
        let count = (rows / (ROWS_A_SERIES * self.features.len().max(1))).clamp(1, MOST_SERIES);
        let mut all = Vec::new();
        for features in &self.features {
            match features {
                Given::Flat(indicators) => all.extend(indicators.iter().take(count).cloned()),
                Given::Smooth { values, spline } => all.extend(spline.features(values, count)),
            }
        }
        all
    }

    /// Standard features along which a link may turn round: the ranks of each column of numbers, and
    /// a few categories of each other.
    pub(super) fn moderators(&self) -> Vec<Vector> {
        let mut all: Vec<Vector> =
            self.numbers.iter().map(|ranking| standard(ranking.ranks())).collect();
        for features in &self.features {
            if let Given::Flat(indicators) = features {
                all.extend(indicators.iter().take(3).cloned());
            }
        }
        all
    }
}
