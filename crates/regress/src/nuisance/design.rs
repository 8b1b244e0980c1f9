//! The features of several given columns and their products, a block of rows at a time.

use std::ops::Range;

use depmeter_features::Spline;
use depmeter_features::adaptive::terms::{Feature, Term};
use depmeter_simd::vectorize;
use itertools::Itertools;

use super::Strata;
use crate::vectors::{Vector, add_gram, blocks, dot, narrow, product};

/// The most products, and the highest total degree of one.
const MAX_PRODUCTS: usize = 260;
const MAX_DEGREE: usize = 12;

/// Each degree of a curve needs `ROWS_A_DEGREE` rows, and each of a product `ROWS_A_PRODUCT_DEGREE`. Finer terms would
/// single out a row or two.
const ROWS_A_DEGREE: usize = 6;
const ROWS_A_PRODUCT_DEGREE: usize = 16;

/// Up to this many values, the terms are kept. Beyond, each pass makes them anew.
const KEPT_VALUES: usize = 40_000_000;

/// What the strata leave of a term is rounding below this share of its squares.
const ROUNDING: f64 = 1e-9;

/// The features of one given column.
#[derive(Clone, Debug)]
pub enum Variable {
    /// A spline of standard values. Feature i has the degree i + 1.
    Smooth {
        /// The values.
        values: Vec<f64>,
        /// Their features.
        spline: Spline,
    },
    /// Indicators of categories, the commonest first. All have the degree 1.
    Factor {
        /// The categories.
        levels: Strata,
        /// How many of the indicators enter products.
        crossed: usize,
        /// Whether the design's strata hold them already, so that only products add anything.
        is_absorbed: bool,
    },
    /// One feature that enters no product.
    Line(Vector),
}

impl Variable {
    /// The number of its features that are terms by themselves.
    fn count(&self) -> usize {
        match self {
            Self::Smooth { spline, .. } => spline.count(),
            Self::Factor { is_absorbed: true, .. } => 0,
            Self::Factor { levels, .. } => levels.sizes.len() - 1,
            Self::Line(_) => 1,
        }
    }

    /// Its features of this degree that enter products.
    fn of_degree(&self, degree: usize) -> Range<usize> {
        match self {
            Self::Factor { crossed, .. } if degree == 1 => 0..*crossed,
            Self::Smooth { spline, .. } if degree <= spline.count() => degree - 1..degree,
            _ => 0..0,
        }
    }

    /// Its first features at some rows, one after another.
    pub(super) fn features(&self, count: usize, rows: Range<usize>) -> Vector {
        match self {
            Self::Smooth { values, spline } => {
                let mut features = vec![0.0; count.min(spline.count()) * rows.len()];
                spline.fill(&values[rows], &mut features);
                features.into_iter().map(|value| value as f32).collect()
            }
            Self::Factor { levels, .. } => levels.indicators_at(count, rows).concat(),
            Self::Line(values) => values[rows].to_vec(),
        }
    }
}

/// A product of up to three features, each of another variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GradedTerm {
    /// The `column` of each is the place of its variable.
    pub factors: Term,
    /// The sum of their degrees.
    pub degree: usize,
}

/// Terms from low degrees to high, less their means within the strata.
#[derive(Debug)]
pub struct Design {
    /// The variables.
    pub variables: Vec<Variable>,
    /// The strata.
    pub strata: Strata,
    /// The terms.
    pub terms: Vec<GradedTerm>,
    /// For each term, its mean in each stratum. One that the strata explain has none, and counts as 0.
    means: Vec<Option<Vector>>,
    /// Each block of rows, one term after another.
    kept: Vec<Vector>,
}

impl Design {
    /// Each variable's features, and their products.
    pub fn new(variables: Vec<Variable>, strata: Strata) -> Self {
        let terms = terms(&variables, strata.weights.total().round() as usize);
        let (count, all) = (terms.len(), Vec::from_iter(0..terms.len()));
        let mut design = Self { variables, strata, terms, means: Vec::new(), kept: Vec::new() };
        let mut sums = vec![vec![0.0; design.strata.sizes.len()]; count];
        let (mut squares, mut kept) = (vec![0.0; count], Vec::new());
        for rows in blocks(design.rows()) {
            let block = design.make(&all, rows.clone());
            let weights =
                design.strata.weights.values().map(|weights| narrow(&weights[rows.clone()]));
            for (term, values) in block.chunks_exact(rows.len()).enumerate() {
                design.strata.add(rows.start, values, &mut sums[term]);
                squares[term] += match &weights {
                    Some(weights) => dot(&product(values, weights), values),
                    None => dot(values, values),
                };
            }
            if count * design.rows() <= KEPT_VALUES {
                kept.push(block);
            }
        }
        for (sums, squares) in sums.iter().zip(squares) {
            let strata = || sums.iter().zip(&design.strata.sizes);
            let between: f64 = strata().map(|(sum, size)| sum * sum / size).sum();
            let means = strata().map(|(sum, size)| (sum / size) as f32);
            design.means.push((squares - between > ROUNDING * squares).then(|| means.collect()));
        }
        for (block, rows) in kept.iter_mut().zip(blocks(design.rows())) {
            design.centre(&all, rows, block);
        }
        Self { kept, ..design }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.strata.codes.len()
    }

    /// The products of each term with those up to it.
    pub(crate) fn gram(&self) -> Vec<Vec<f64>> {
        let mut triangle = Vec::from_iter((1..=self.terms.len()).map(|count| vec![0.0; count]));
        self.visit(&Vec::from_iter(0..self.terms.len()), |rows, terms| {
            add_gram(&terms, rows, &self.strata.weights, &mut triangle)
        });
        triangle
    }

    /// The terms that are one feature of one of these variables.
    pub(super) fn single_terms(&self, variables: Range<usize>) -> Vec<usize> {
        let is_single = |term: &GradedTerm| matches!(term.factors[..], [only] if variables.contains(&only.column));
        self.terms.iter().positions(is_single).collect()
    }

    /// Hands over each block of rows, with the values there of the `wanted` terms.
    pub fn visit(&self, wanted: &[usize], mut take: impl FnMut(Range<usize>, Vec<&[f32]>)) {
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

    fn make(&self, wanted: &[usize], rows: Range<usize>) -> Vector {
        let len = rows.len();
        let mut needed = vec![0; self.variables.len()];
        for &Feature { column, index } in wanted.iter().flat_map(|&term| &self.terms[term].factors)
        {
            needed[column] = needed[column].max(index + 1);
        }
        let of_variable =
            |(variable, count): (&Variable, usize)| variable.features(count, rows.clone());
        let features: Vec<Vector> = self.variables.iter().zip(needed).map(of_variable).collect();
        let factor = |own: &Feature| &features[own.column][own.index * len..][..len];
        let mut block = Vec::with_capacity(wanted.len() * len);
        vectorize!(_ => for factors in wanted.iter().map(|&term| &self.terms[term].factors) {
            let start = block.len();
            block.extend_from_slice(factor(&factors[0]));
            for other in &factors[1..] {
                block[start..].iter_mut().zip(factor(other)).for_each(|(value, other)| *value *= other);
            }
        });
        block
    }

    fn centre(&self, wanted: &[usize], rows: Range<usize>, block: &mut [f32]) {
        for (&term, values) in wanted.iter().zip(block.chunks_exact_mut(rows.len())) {
            match &self.means[term] {
                Some(means) => self.strata.subtract(rows.start, means, values),
                None => values.fill(0.0),
            }
        }
    }
}

/// The single features that the rows allow, and whole degrees of products of two and of three for as long as they fit.
fn terms(variables: &[Variable], rows: usize) -> Vec<GradedTerm> {
    let mut all = Vec::new();
    for (place, variable) in variables.iter().enumerate() {
        for feature in 0..variable.count() {
            let degree = if let Variable::Smooth { .. } = variable { feature + 1 } else { 1 };
            all.push(GradedTerm {
                factors: vec![Feature { column: place, index: feature }],
                degree,
            });
        }
    }
    all.retain(|term| term.degree <= (rows / ROWS_A_DEGREE).max(1));
    let limit = all.len() + MAX_PRODUCTS;
    for (degree, size) in
        (2..=MAX_DEGREE.min(rows / ROWS_A_PRODUCT_DEGREE)).cartesian_product([2, 3])
    {
        let before = all.len();
        add_products(variables, &mut Vec::new(), [size, degree], degree, limit, &mut all);
        if all.len() > limit {
            all.truncate(before);
            break;
        }
    }
    all.sort_by_key(|term| term.degree);
    all
}

/// Adds the products that begin with `factors` and have a given number of factors and degrees more.
fn add_products(
    variables: &[Variable],
    factors: &mut Term,
    [size, left]: [usize; 2],
    degree: usize,
    limit: usize,
    all: &mut Vec<GradedTerm>,
) {
    if size == 0 || all.len() > limit {
        // The strata already hold what their categories do together.
        let is_new = factors.iter().any(|factor| variables[factor.column].count() > 0);
        all.extend(
            (size == 0 && left == 0 && is_new)
                .then(|| GradedTerm { factors: factors.clone(), degree }),
        );
        return;
    }
    for variable in factors.last().map_or(0, |last| last.column + 1)..variables.len() {
        for own in (1..=left).filter(|&own| size > 1 || own == left) {
            for feature in variables[variable].of_degree(own) {
                factors.push(Feature { column: variable, index: feature });
                add_products(variables, factors, [size - 1, left - own], degree, limit, all);
                factors.pop();
            }
        }
    }
}
