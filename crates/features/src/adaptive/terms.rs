//! Products of the features of several columns.

use std::ops::Range;

use itertools::Itertools;
use ndarray::Array2;

use super::basis::{LADDER, ROWS_A_FEATURE};
use super::{Basis, Binned};

/// The most single features and the most products in a group. Each kind has its own allowance, so
/// that the many products of a wide group do not crowd out the fine features of one column.
const MAX_TERMS_A_KIND: usize = 128;

/// Rows times squared terms, a second's work. It lowers the resolution of long tables.
const MAX_WORK: usize = 4_000_000_000;

/// However long the table, five columns keep all their terms up to degree 3.
const MIN_BUDGET: usize = 64;

/// Enough rows for a fast matrix product, and few enough that their terms stay in the cache. A power
/// of two would put them all in the same few of its sets.
const BLOCK_ROWS: usize = 504;

/// One feature of one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    /// The place of the column in its group.
    pub column: usize,
    /// The place of the feature in that column's basis.
    pub index: usize,
}

/// A product of features, each of another column.
pub type Term = Vec<Feature>;

/// The most terms that a span of this number of rows should have.
pub fn budget(rows: usize) -> usize {
    let affordable = (MAX_WORK / rows.max(1)).isqrt().max(MIN_BUDGET);
    affordable.min(rows / ROWS_A_FEATURE)
}

/// Writes the terms' values at some rows, one term after another.
pub fn fill(columns: &[Binned<'_>], terms: &[Term], rows: Range<usize>, block: &mut [f64]) {
    for (term, values) in terms.iter().zip(block.chunks_exact_mut(rows.len())) {
        values.fill(1.0);
        for feature in term {
            let Binned { basis, bins } = &columns[feature.column];
            let by_bin = basis.feature(feature.index);
            for (value, &bin) in values.iter_mut().zip(&bins[rows.clone()]) {
                *value *= by_bin[usize::from(bin)];
            }
        }
    }
}

/// The terms' values at some rows, with a row for each term.
pub fn values(columns: &[Binned<'_>], terms: &[Term], rows: Range<usize>) -> Array2<f64> {
    let mut values = Array2::zeros((terms.len(), rows.len()));
    fill(columns, terms, rows, values.as_slice_mut().expect("a fresh array is contiguous"));
    values
}

/// The rows, in the blocks whose [`values`] are best made at a time.
pub fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BLOCK_ROWS).map(move |start| start..rows.min(start + BLOCK_ROWS))
}

/// Some features of one column, each as a term of its own.
pub fn singles(column: usize, indices: Range<usize>) -> Vec<Term> {
    indices.map(|index| vec![Feature { column, index }]).collect()
}

/// Every product of one feature of each column, in levels: with the features of degree 1, and then,
/// for one or two columns, with those up to degree 2. Levels that pass `limit` terms are left out.
pub fn products(binned: &[Binned<'_>], columns: &[usize], limit: usize) -> Vec<Vec<Term>> {
    let highest_degree = if columns.len() <= 2 { 2 } else { 1 };
    let mut levels: Vec<Vec<Term>> = Vec::new();
    for degree in 1..=highest_degree {
        let choices = columns.iter().map(|&column| {
            let count = binned[column].basis.count_up_to(degree);
            (0..count).map(move |index| Feature { column, index })
        });
        let mut terms: Vec<Term> = choices.multi_cartesian_product().take(limit + 1).collect();
        if terms.len() > limit {
            break;
        }
        terms.retain(|term| !levels.iter().flatten().contains(term));
        if !terms.is_empty() {
            levels.push(terms);
        }
    }
    levels
}

/// The terms that each level of a group adds: those up to the next total degree of the ladder, for
/// as long as they fit the budget. The first level always has all its terms.
pub(crate) fn by_degree(bases: &[&Basis], mut budget: usize) -> Vec<Vec<Term>> {
    let mut levels = Vec::new();
    let mut single_allowance = MAX_TERMS_A_KIND;
    let mut product_allowance = MAX_TERMS_A_KIND;
    let mut lowest = 1;
    for highest in LADDER {
        let mut new_singles = Vec::new();
        let mut new_products = Vec::new();
        for degree in lowest..=highest {
            for (column, basis) in bases.iter().enumerate() {
                new_singles.extend(singles(column, basis.of_degree(degree)));
            }
            add_products(bases, &mut Vec::new(), degree, product_allowance, &mut new_products);
        }
        lowest = highest + 1;

        let mut level = Vec::new();
        let kinds = [(new_singles, &mut single_allowance), (new_products, &mut product_allowance)];
        for (terms, allowance) in kinds {
            if highest == 1 || terms.len() <= budget.min(*allowance) {
                *allowance = allowance.saturating_sub(terms.len());
                budget = budget.saturating_sub(terms.len());
                level.extend(terms);
            } else {
                // Finer terms of this kind would leave a hole below them.
                *allowance = 0;
            }
        }
        if !level.is_empty() {
            levels.push(level);
        }
    }
    levels
}

/// Adds the products of two or more columns that begin with `term` and have `degree` more, until
/// there are more than `limit`.
fn add_products(
    bases: &[&Basis],
    term: &mut Term,
    degree: usize,
    limit: usize,
    products: &mut Vec<Term>,
) {
    if degree == 0 {
        if term.len() > 1 {
            products.push(term.clone());
        }
        return;
    }
    let first = term.last().map_or(0, |feature| feature.column + 1);
    let highest_degree = |basis: &&Basis| if basis.is_nominal { 1 } else { basis.count() };
    if limit == 0 || bases[first..].iter().map(highest_degree).sum::<usize>() < degree {
        return;
    }
    for (column, basis) in bases.iter().enumerate().skip(first) {
        for own_degree in 1..=degree {
            for index in basis.of_degree(own_degree) {
                if products.len() > limit {
                    return;
                }
                term.push(Feature { column, index });
                add_products(bases, term, degree - own_degree, limit, products);
                term.pop();
            }
        }
    }
}
