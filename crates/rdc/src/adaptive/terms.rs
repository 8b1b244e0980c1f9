//! Products of the features of several columns.

use std::borrow::Cow;
use std::ops::Range;

use depmeter_measure::Sample;

use super::basis::{Basis, LADDER, ROWS_A_FEATURE};

/// The most single features and the most products in a group.
const MAX_TERMS_A_KIND: usize = 128;

/// Rows times squared terms, a second's work. It lowers the resolution of long tables, to no less
/// than the other number.
const MAX_WORK: usize = 4_000_000_000;
const MIN_BUDGET: usize = 64;

/// A product of features, each given by its column and its index there.
pub(super) type Term = Vec<(usize, usize)>;

/// A column's basis, with the bin of each row.
#[derive(Clone, Debug)]
pub(super) struct Binned<'b> {
    pub(super) basis: Cow<'b, Basis>,
    pub(super) bins: Vec<u8>,
}

impl<'b> Binned<'b> {
    pub(super) fn all(bases: &'b [Basis], sample: &Sample<'_>) -> Vec<Self> {
        let columns = bases.iter().zip(sample.columns());
        columns
            .map(|(basis, column)| Self {
                basis: Cow::Borrowed(basis),
                bins: basis.bins.of_rows(column.ranking().order(), column.rows()),
            })
            .collect()
    }
}

impl Binned<'static> {
    pub(super) fn owned(sample: &Sample<'_>) -> Vec<Self> {
        let columns = super::bases(sample).into_iter().zip(sample.columns());
        columns
            .map(|(basis, column)| Self {
                bins: basis.bins.of_rows(column.ranking().order(), column.rows()),
                basis: Cow::Owned(basis),
            })
            .collect()
    }
}

/// Writes the terms' values at some rows, one term after another.
pub(super) fn fill(columns: &[Binned<'_>], terms: &[Term], rows: Range<usize>, block: &mut [f64]) {
    for (term, values) in terms.iter().zip(block.chunks_exact_mut(rows.len())) {
        values.fill(1.0);
        for &(column, index) in term {
            let Binned { basis, bins } = &columns[column];
            let feature = &basis.values[index..];
            values
                .iter_mut()
                .zip(&bins[rows.clone()])
                .for_each(|(value, &bin)| *value *= feature[usize::from(bin) * basis.stride]);
        }
    }
}

impl Basis {
    /// The features of one degree. Every contrast of categories has the degree 1.
    pub(super) fn of_degree(&self, degree: usize) -> Range<usize> {
        match self.is_nominal {
            true => 0..if degree == 1 { self.count() } else { 0 },
            false => degree - 1..degree.min(self.count()),
        }
    }
}

/// Every product of one feature of each column, in levels: with the features of degree 1, then with
/// those up to degree 2 for one or two columns. Levels that pass `limit` terms are left out.
pub(super) fn products(binned: &[Binned<'_>], columns: &[usize], limit: usize) -> Vec<Vec<Term>> {
    let mut levels: Vec<Vec<Term>> = Vec::new();
    for top in 1..=if columns.len() <= 2 { 2 } else { 1 } {
        let features = |column: usize| {
            0..(1..=top).map(|degree| binned[column].basis.of_degree(degree).end).max().unwrap_or(0)
        };
        if columns
            .iter()
            .fold(1_usize, |count, &column| count.saturating_mul(features(column).len()))
            > limit
        {
            break;
        }
        let grow = |terms: Vec<Term>, &column: &usize| {
            terms
                .iter()
                .flat_map(|term| {
                    features(column).map(move |index| [&term[..], &[(column, index)]].concat())
                })
                .collect()
        };
        let terms: Vec<Term> = columns.iter().fold(vec![Vec::new()], grow);
        levels.push(
            terms
                .into_iter()
                .filter(|term| !levels.iter().flatten().any(|earlier| earlier == term))
                .collect(),
        );
    }
    levels.retain(|level| !level.is_empty());
    levels
}

/// The most terms that a span of so many rows should have.
pub(super) fn budget(rows: usize) -> usize {
    (rows / ROWS_A_FEATURE).min((MAX_WORK / rows).isqrt().max(MIN_BUDGET))
}

/// The terms that each level of a group adds: those up to the next total degree of the ladder, for
/// as long as they fit the budget. Products and single features run out separately.
pub(super) fn by_degree(bases: &[&Basis], mut budget: usize) -> Vec<Vec<Term>> {
    let mut levels = Vec::<Vec<Term>>::new();
    let mut rooms = [MAX_TERMS_A_KIND; 2];
    let mut done = 0;
    for top in LADDER {
        let degrees = std::mem::replace(&mut done, top) + 1..=top;
        let singles = degrees.clone().flat_map(|degree| {
            (0..bases.len()).flat_map(move |column| {
                bases[column].of_degree(degree).map(move |index| vec![(column, index)])
            })
        });
        let mut products = Vec::new();
        degrees.for_each(|degree| extend(bases, &mut Vec::new(), degree, rooms[1], &mut products));
        let mut level = Vec::new();
        for (room, terms) in rooms.iter_mut().zip([singles.collect(), products]) {
            let fits = top == 1 || terms.len() <= budget.min(*room);
            *room = if fits { room.saturating_sub(terms.len()) } else { 0 };
            budget = budget.saturating_sub(if fits { terms.len() } else { 0 });
            level.extend(terms.into_iter().filter(|_| fits));
        }
        levels.push(level);
    }
    levels.retain(|level| !level.is_empty());
    levels
}

/// Adds the products of two or more columns that begin with `term` and have `degree` more, until
/// there are more than `limit`.
fn extend(
    bases: &[&Basis],
    term: &mut Term,
    degree: usize,
    limit: usize,
    products: &mut Vec<Term>,
) {
    if degree == 0 {
        products.extend((term.len() > 1).then(|| term.clone()));
        return;
    }
    let first = term.last().map_or(0, |factor| factor.0 + 1);
    let highest = |basis: &&Basis| if basis.is_nominal { 1 } else { basis.count() };
    if limit == 0 || bases[first..].iter().map(highest).sum::<usize>() < degree {
        return;
    }
    for (column, own) in
        (first..bases.len()).flat_map(|column| (1..=degree).map(move |own| (column, own)))
    {
        for index in bases[column].of_degree(own) {
            if products.len() > limit {
                return;
            }
            term.push((column, index));
            extend(bases, term, degree - own, limit, products);
            term.pop();
        }
    }
}
