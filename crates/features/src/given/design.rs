//! The features of several given columns and their products, a block of rows at a time.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::{Spline, Strata};
use crate::adaptive::terms::blocks;

/// The most products, and the highest total degree of one.
const MAX_PRODUCTS: usize = 260;
const MAX_DEGREE: usize = 12;

/// Up to so many values, the terms are kept. Beyond, each pass makes them anew.
const KEPT_VALUES: usize = 12_000_000;

/// The features of one given column.
#[derive(Clone, Debug)]
pub enum Given {
    /// A spline of standard values. Feature i has the degree i + 1.
    Smooth {
        /// The values.
        values: Vec<f64>,
        /// Their features.
        spline: Spline,
    },
    /// Features that all have the degree 1, such as the indicators of categories.
    Flat(Vec<Vec<f64>>),
}

impl Given {
    fn count(&self) -> usize {
        match self {
            Self::Smooth { spline, .. } => spline.count(),
            Self::Flat(features) => features.len(),
        }
    }

    fn of_degree(&self, degree: usize) -> Range<usize> {
        match self {
            Self::Flat(features) if degree == 1 => 0..features.len(),
            Self::Smooth { spline, .. } if degree <= spline.count() => degree - 1..degree,
            _ => 0..0,
        }
    }
}

/// A product of up to three features, each of another column.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Term {
    /// Each factor's column, and its place among that column's features.
    pub factors: Vec<[usize; 2]>,
    /// The sum of their degrees.
    pub degree: usize,
}

/// Terms from low degrees to high, less their means within the strata.
#[derive(Debug)]
pub struct Design<'d> {
    columns: &'d [Given],
    /// The strata.
    pub strata: &'d Strata,
    /// The terms.
    pub terms: Vec<Term>,
    /// The sum of squares of each.
    pub squares: Vec<f64>,
    /// For each term, its mean in each stratum.
    means: Vec<f64>,
    /// Each block of rows, one term after another.
    kept: Vec<Vec<f64>>,
}

impl<'d> Design<'d> {
    /// Each column's features, and if asked their products.
    pub fn new(columns: &'d [Given], strata: &'d Strata, with_products: bool) -> Self {
        let terms = terms(columns, with_products);
        let (count, cells) = (terms.len(), strata.sizes.len());
        let all: Vec<usize> = (0..count).collect();
        let mut design = Self {
            columns,
            strata,
            terms,
            squares: vec![0.0; count],
            means: vec![0.0; count * cells],
            kept: Vec::new(),
        };
        let (mut sums, mut raw_squares, mut kept) =
            (vec![0.0; count * cells], vec![0.0; count], Vec::new());
        for rows in blocks(design.rows()) {
            let block = design.make(&all, rows.clone());
            for (term, values) in block.chunks_exact(rows.len()).enumerate() {
                strata.add(rows.start, values, &mut sums[term * cells..][..cells]);
                raw_squares[term] +=
                    depmeter_simd::vectorize!(simd => depmeter_simd::dot(simd, values, values));
            }
            if count * design.rows() <= KEPT_VALUES {
                kept.push(block);
            }
        }
        for (term, sums) in sums.chunks_exact_mut(cells).enumerate() {
            let between: f64 =
                sums.iter().zip(&strata.sizes).map(|(sum, size)| sum * sum / size).sum();
            // What the strata explain but for rounding is no term at all.
            let within = raw_squares[term] - between;
            design.squares[term] = if within > 1e-9 * raw_squares[term] { within } else { 0.0 };
            sums.iter_mut().zip(&strata.sizes).for_each(|(sum, size)| *sum /= size);
        }
        design.means = sums;
        for (block, rows) in kept.iter_mut().zip(blocks(design.rows())) {
            design.centre(&all, rows, block);
        }
        Self { kept, ..design }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.strata.codes.len()
    }

    /// Hands over each block of rows, with the values there of the `wanted` terms.
    pub fn visit(&self, wanted: &[usize], mut take: impl FnMut(Range<usize>, Vec<&[f64]>)) {
        for (index, rows) in blocks(self.rows()).enumerate() {
            let len = rows.len();
            if let Some(block) = self.kept.get(index) {
                take(rows, wanted.iter().map(|&term| &block[term * len..][..len]).collect());
            } else {
                let mut block = self.make(wanted, rows.clone());
                self.centre(wanted, rows.clone(), &mut block);
                take(rows, block.chunks_exact(len).collect());
            }
        }
    }

    /// The terms that differ from these by one degree of one column, or by another category.
    pub fn neighbours(&self, terms: &[usize]) -> Vec<usize> {
        if terms.is_empty() {
            return Vec::new();
        }
        let places: HashMap<&[[usize; 2]], usize> =
            self.terms.iter().map(|term| &term.factors[..]).zip(0..).collect();
        let mut found = Vec::new();
        for term in terms.iter().map(|&term| &self.terms[term]) {
            for (at, &[column, feature]) in term.factors.iter().enumerate() {
                let others = match &self.columns[column] {
                    Given::Flat(features) => 0..features.len(),
                    Given::Smooth { .. } => feature.saturating_sub(1)..feature + 2,
                };
                let mut factors = term.factors.clone();
                for other in others {
                    factors[at][1] = other;
                    found.extend(places.get(&factors[..]));
                }
            }
        }
        found.into_iter().unique().collect()
    }

    fn make(&self, wanted: &[usize], rows: Range<usize>) -> Vec<f64> {
        let len = rows.len();
        let mut needed = vec![0; self.columns.len()];
        for &[column, feature] in wanted.iter().flat_map(|&term| &self.terms[term].factors) {
            needed[column] = needed[column].max(feature + 1);
        }
        let of_column = |(column, count): (&Given, usize)| match column {
            Given::Flat(features) => {
                features.iter().flat_map(|feature| &feature[rows.clone()]).copied().collect()
            }
            Given::Smooth { values, spline } => {
                let mut features = vec![0.0; count * len];
                spline.fill(&values[rows.clone()], &mut features);
                features
            }
        };
        let features: Vec<Vec<f64>> = self.columns.iter().zip(needed).map(of_column).collect();
        let factor = |&[column, feature]: &[usize; 2]| &features[column][feature * len..][..len];
        let mut block = Vec::with_capacity(wanted.len() * len);
        depmeter_simd::vectorize!(_ => for factors in wanted.iter().map(|&term| &self.terms[term].factors) {
            let start = block.len();
            block.extend_from_slice(factor(&factors[0]));
            for other in &factors[1..] {
                block[start..].iter_mut().zip(factor(other)).for_each(|(value, other)| *value *= other);
            }
        });
        block
    }

    fn centre(&self, wanted: &[usize], rows: Range<usize>, block: &mut [f64]) {
        let cells = self.strata.sizes.len();
        for (&term, values) in wanted.iter().zip(block.chunks_exact_mut(rows.len())) {
            self.strata.subtract(rows.start, &self.means[term * cells..][..cells], values);
        }
    }
}

/// All single features, and whole degrees of products of two and of three for as long as they fit.
fn terms(columns: &[Given], with_products: bool) -> Vec<Term> {
    let mut all = Vec::new();
    for (column, given) in columns.iter().enumerate() {
        let degree = |feature: usize| if matches!(given, Given::Flat(_)) { 1 } else { feature + 1 };
        all.extend(
            (0..given.count())
                .map(|feature| Term { factors: vec![[column, feature]], degree: degree(feature) }),
        );
    }
    let limit = all.len() + if with_products { MAX_PRODUCTS } else { 0 };
    for (degree, size) in (2..=MAX_DEGREE).cartesian_product([2, 3]).filter(|_| with_products) {
        let before = all.len();
        add_products(columns, &mut Vec::new(), [size, degree], degree, limit, &mut all);
        if all.len() > limit {
            all.truncate(before);
            break;
        }
    }
    all.sort_by_key(|term| term.degree);
    all
}

/// Adds the products that begin with `factors` and have so many factors and degrees more.
fn add_products(
    columns: &[Given],
    factors: &mut Vec<[usize; 2]>,
    [size, left]: [usize; 2],
    degree: usize,
    limit: usize,
    all: &mut Vec<Term>,
) {
    if size == 0 || all.len() > limit {
        // The strata already hold what categories do together.
        let has_numbers =
            factors.iter().any(|factor| matches!(columns[factor[0]], Given::Smooth { .. }));
        all.extend(
            (size == 0 && left == 0 && has_numbers)
                .then(|| Term { factors: factors.clone(), degree }),
        );
        return;
    }
    for column in factors.last().map_or(0, |last| last[0] + 1)..columns.len() {
        for own in (1..=left).filter(|&own| size > 1 || own == left) {
            for feature in columns[column].of_degree(own) {
                factors.push([column, feature]);
                add_products(columns, factors, [size - 1, left - own], degree, limit, all);
                factors.pop();
            }
        }
    }
}
