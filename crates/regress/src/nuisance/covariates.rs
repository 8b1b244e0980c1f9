//! Some given columns, prepared once for all columns that are fitted on them.

use std::cmp::Reverse;

use depmeter_features::Spline;
use depmeter_sample::{Column, Error, ROWS_A_CATEGORY, Sample, Weights};

use super::steps::Axis;
use super::{Coordinate, Design, Strata, Variable, standard};
use crate::Regression;
use crate::vectors::{Vector, narrow};

/// The features of each column of numbers, if up to three columns are given and if more are.
const FINE_SPLINE: usize = 36;
const COARSE_SPLINE: usize = 20;

/// The cells of a partition get a mean each without a test if they have `ROWS_A_CELL` rows, which costs a thirtieth of
/// the rows. With fewer they get one where a test shows the need.
const ROWS_A_CELL: usize = 30;

/// Such cells need `ROWS_A_CATEGORY` rows each, since their cost grows with the square of their number. Up to this many
/// need only two.
const FEW_CELLS: usize = 64;

/// Columns of categories that cannot be crossed with the others are added as indicators, up to this many.
const MAX_INDICATORS: u64 = 1000;

/// Each stratum has a mean of every term, which takes memory.
const MAX_STRATA_WITH_TERMS: u64 = 100_000;

/// This many categories, of all columns together, may have slopes of their own.
const CROSSED_CATEGORIES: usize = 24;

/// Numbers with this many values may be codes, whose effects follow no curve. A few bends fit fewer values exactly.
const MIN_CODES: usize = 6;
const MAX_CODES: usize = 256;

/// This many categories of a column may change a link.
const MODIFYING_CATEGORIES: usize = 3;

/// The design of some given columns, with its lines fitted. Its rows stand in an order that the
/// data fix, so that sorting a table changes nothing.
#[derive(Debug)]
pub struct Covariates {
    /// The rows of the table in that order.
    pub(super) order: Vec<u32>,
    /// For each row in that order, a number that it shares with those which equal it in all columns.
    pub(super) patterns: Vec<u32>,
    /// The model of the strata and of the terms of degree 1.
    pub(super) lines: Regression,
    /// The columns of numbers.
    pub(super) numbers: Vec<Axis>,
    /// Partitions whose cells may differ, but have too few rows to take that for granted: the values of numbers that
    /// may be codes, and the combinations of categories.
    pub(super) cells: Vec<Strata>,
}

/// Two values are two categories, whatever their type.
fn is_factor(column: &Column<'_>) -> bool {
    column.is_categorical() || column.ranking().distinct() == 2
}

impl Covariates {
    /// # Errors
    ///
    /// If the columns have more categories than the rows allow.
    pub fn new(given: &Sample<'_>) -> Result<Self, Error> {
        let (given, rows) = (given.with_canonical_columns(), given.rows());
        let order = given.canonical_rows();
        let given = given.changed(|_, column| Some(column.gathered(&order, true)));
        let mut columns: Vec<&Column<'_>> =
            given.columns().filter(|column| !column.is_constant()).collect();
        columns.sort_by_key(|column| (!is_factor(column), Reverse(column.ranking().distinct())));
        let (factors, numbers) =
            columns.split_at(columns.partition_point(|column| is_factor(column)));

        let weights = given.weights();
        let (mut strata, mut variables) = of_factors(factors, weights)?;
        let mut places = Vec::new();
        for column in numbers {
            let (ranking, first) = (column.ranking(), variables.len());
            let Coordinate { values, raw, .. } = Coordinate::of_column(column);
            let count = if given.width() <= 3 { FINE_SPLINE } else { COARSE_SPLINE };
            let spline = Spline::new(&values, ranking.order(), count.min(ranking.distinct() - 1));
            variables.push(Variable::Smooth { values, spline });
            variables.extend(raw.map(|raw| Variable::Line(narrow(&raw))));
            places.push(first..variables.len());
        }
        let mut cells = combinations(factors, &strata);
        cells.extend(add_codes(numbers, &mut strata, &mut variables));
        if variables.len() > 1 {
            let count = strata.sizes.len() as u64;
            Error::check_limit(
                "cells of given categories",
                MAX_STRATA_WITH_TERMS,
                count,
                "give fewer",
            )?;
        }

        let mut lines = Regression::of_design(Design::new(variables, strata));
        for term in 0..lines.design().terms.partition_point(|term| term.degree == 1) {
            lines.include(term);
        }
        let ranks = Vec::from_iter(columns.iter().map(|column| column.ranking().doubled_ranks()));
        let mut patterns = vec![0; rows];
        for row in 1..rows {
            let is_new = ranks.iter().any(|ranks| ranks[row] != ranks[row - 1]);
            patterns[row] = patterns[row - 1] + u32::from(is_new);
        }
        let numeric = |(column, places): (&&Column<'_>, _)| Axis {
            ranking: column.ranking().clone(),
            curve: lines.design().single_terms(places),
        };
        let numbers = numbers.iter().zip(places).map(numeric).collect();
        Ok(Self { order, patterns, lines, numbers, cells })
    }

    /// The first features of each given column, with the rows in the order of the fits: `of_numbers` of a
    /// column of numbers, and `of_categories` of one of categories.
    pub(super) fn first_features(&self, of_numbers: usize, of_categories: usize) -> Vec<Vector> {
        let (rows, mut all) = (self.order.len(), Vec::new());
        for variable in &self.lines.design().variables {
            let count = match variable {
                Variable::Smooth { .. } => of_numbers,
                Variable::Factor { crossed, .. } => of_categories.min(*crossed),
                Variable::Line(_) => continue,
            };
            all.extend(variable.features(count, 0..rows).chunks_exact(rows).map(Vec::from));
        }
        all
    }

    /// At most `count` features of each given column, with the rows in the table's order.
    pub fn features(&self, count: usize) -> Vec<Vector> {
        self.first_features(count, count)
            .iter()
            .map(|feature| restored(feature, &self.order))
            .collect()
    }

    /// Standard features along which a link may change, with the rows in the order of the fits: the ranks
    /// of each column of numbers, and a few categories of each other.
    pub fn modifiers(&self) -> Vec<Vector> {
        let weights = self.lines.weights();
        let ranks = self
            .numbers
            .iter()
            .map(|column| narrow(&standard(weights.mid_ranks(&column.ranking), weights)));
        ranks.chain(self.first_features(0, MODIFYING_CATEGORIES)).collect()
    }
}

/// From this order of the rows to the table's.
pub(super) fn restored(values: &[f32], order: &[u32]) -> Vector {
    let mut restored = vec![0.0; values.len()];
    for (&value, &row) in values.iter().zip(order) {
        restored[row as usize] = value;
    }
    restored
}

/// The strata of as many columns of categories as the rows allow, the largest first, and a variable for
/// each column.
fn of_factors(
    factors: &[&Column<'_>],
    weights: &Weights,
) -> Result<(Strata, Vec<Variable>), Error> {
    let rows = weights.total().round() as usize;
    let (mut strata, mut variables, mut indicators) = (Strata::new(weights, []), Vec::new(), 0);
    for column in factors {
        let (levels, together) =
            (Strata::new(weights, [column.ranking()]), strata.crossed(column.ranking()));
        let count = levels.sizes.len() - 1;
        let is_absorbed = variables.is_empty() || together.sizes.len() * ROWS_A_CELL <= rows;
        if is_absorbed {
            strata = together;
        } else {
            indicators += count;
        }
        let crossed = count.min((CROSSED_CATEGORIES / factors.len()).max(1));
        variables.push(Variable::Factor { levels, crossed, is_absorbed });
    }
    let means = strata.sizes.len() + indicators;
    if means * ROWS_A_CATEGORY > rows {
        return Err(Error::undefined(format!(
            "the given columns have {means} categories, too many for {rows} rows"
        )));
    }
    Error::check_limit(
        "categories beside the largest given column",
        MAX_INDICATORS,
        indicators as u64,
        "give fewer",
    )?;
    Ok((strata, variables))
}

fn most_cells(rows: usize) -> usize {
    (rows / ROWS_A_CATEGORY).max(FEW_CELLS.min(rows / 2))
}

/// The combinations of as many columns of categories as may get a mean each, unless those are the `strata`.
fn combinations(factors: &[&Column<'_>], strata: &Strata) -> Vec<Strata> {
    let rows = strata.weights.total().round() as usize;
    let most = most_cells(rows).min(strata.sizes.len() + MAX_CODES);
    let mut cells = strata.clone();
    for column in factors {
        let crossed = cells.crossed(column.ranking());
        if crossed.sizes.len() <= most {
            cells = crossed;
        }
    }
    Vec::from_iter((cells.sizes.len() > strata.sizes.len()).then_some(cells))
}

/// Any column of numbers with few values may hold codes. Where each value has many rows, it gets a mean
/// of its own at a small price in degrees of freedom. Returns the values of the other such columns.
fn add_codes(
    numbers: &[&Column<'_>],
    strata: &mut Strata,
    variables: &mut Vec<Variable>,
) -> Vec<Strata> {
    let mut doubtful = Vec::new();
    let rows = strata.weights.total().round() as usize;
    let mut room = most_cells(rows).saturating_sub(strata.sizes.len()).min(2 * MAX_CODES);
    for ranking in numbers.iter().map(|column| column.ranking()) {
        if !(MIN_CODES..=MAX_CODES.min(room)).contains(&ranking.distinct()) {
            continue;
        }
        room -= ranking.distinct();
        let levels = Strata::new(&strata.weights, [ranking]);
        match strata.sizes.len() {
            _ if rows < ROWS_A_CELL * ranking.distinct() => doubtful.push(levels),
            1 => *strata = levels,
            _ => variables.push(Variable::Factor { levels, crossed: 0, is_absorbed: false }),
        }
    }
    doubtful
}
