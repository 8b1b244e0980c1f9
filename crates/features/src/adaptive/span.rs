//! Orthonormal features of several columns, made from their terms a block of rows at a time.

use std::ops::Range;

use depmeter_cca::Factor;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::terms::{self, Term};
use super::{Basis, Binned, Level};

/// A term is dropped unless this share of its norm is new. What is left of a nearly redundant term
/// rests on a few rows.
pub const NEW_SHARE: f64 = 1e-3;

/// The map (terms − means) · weights, to features that are orthonormal over the rows.
#[derive(Clone, Debug)]
pub struct Span {
    terms: Vec<Term>,
    means: Array1<f64>,
    weights: Array2<f64>,
    /// The resolutions, from coarse to fine.
    pub levels: Vec<Level>,
}

impl Span {
    /// The features that each batch of terms adds to those before it.
    ///
    /// # Panics
    ///
    /// If there is no column, or a term names a feature that the columns lack.
    pub fn new(columns: &[Binned<'_>], batches: &[Vec<Term>]) -> Self {
        let rows = columns[0].bins.len();
        let terms = batches.concat();
        let Ok(factor) = Factor::accumulate(rows, terms.len(), |rows, block| {
            terms::fill(columns, &terms, rows, block);
            Ok::<_, std::convert::Infallible>(())
        });
        let basis = depmeter_cca::Basis::new(factor.coordinates(), NEW_SHARE);
        let mut span = Self {
            means: (0..terms.len()).map(|term| factor.mean(term)).collect(),
            terms,
            weights: basis.weights * (rows as f64).sqrt(),
            levels: Level::of_batches(batches, &basis.kept),
        };
        for block in blocks(columns) {
            let features = combine(span.weights.t(), &span.centred_terms(columns, block));
            Level::add_rows(&mut span.levels, features.view(), rows);
        }
        Level::drop_fragile(&mut span.levels, rows);
        span.weights.slice_collapse(s![.., ..span.levels.last().map_or(0, |level| level.count)]);
        span
    }

    /// The terms of some columns from low degrees to high, as far as their rows allow.
    ///
    /// # Panics
    ///
    /// If there is no column.
    pub fn of_group(columns: &[Binned<'_>]) -> Self {
        let bases: Vec<&Basis> = columns.iter().map(|column| &*column.basis).collect();
        Self::new(columns, &terms::by_degree(&bases, terms::budget(columns[0].bins.len())))
    }

    /// The features of one column as they are: its first level, and those with at most `limit`.
    pub fn of_column(column: usize, basis: &Basis, limit: usize) -> Self {
        let mut levels = basis.levels.clone();
        levels.truncate(levels.partition_point(|level| level.count <= limit).max(1));
        let count = levels.last().map_or(0, |level| level.count);
        Self {
            terms: terms::singles(column, 0..count),
            means: Array1::zeros(count),
            weights: Array2::eye(count),
            levels,
        }
    }

    /// A row for each term.
    fn centred_terms(&self, columns: &[Binned<'_>], rows: Range<usize>) -> Array2<f64> {
        terms::values(columns, &self.terms, rows) - self.means.view().insert_axis(Axis(1))
    }

    /// One combination of the leading features, at every row.
    pub fn transform(&self, columns: &[Binned<'_>], direction: &Array1<f64>) -> Vec<f64> {
        let leading = self.weights.slice(s![.., ..direction.len()]);
        let weights = leading.dot(direction).insert_axis(Axis(0));
        blocks(columns)
            .flat_map(|rows| combine(weights.view(), &self.centred_terms(columns, rows)))
            .collect()
    }

    /// The mean products of these terms with another span's, on the same rows.
    pub fn sums<'s>(
        &'s self,
        columns: &[Binned<'_>],
        other: &'s Self,
        other_columns: &[Binned<'_>],
    ) -> Sums<'s> {
        let mut products = Array2::zeros((self.terms.len(), other.terms.len()));
        for block in blocks(columns) {
            let own_terms = self.centred_terms(columns, block.clone());
            products += &own_terms.dot(&other.centred_terms(other_columns, block).t());
        }
        Sums { spans: [self, other], products: products / columns[0].bins.len() as f64 }
    }
}

/// The result of [`Span::sums`].
#[derive(Debug)]
pub struct Sums<'s> {
    spans: [&'s Span; 2],
    products: Array2<f64>,
}

impl Sums<'_> {
    /// The correlation of each feature of the first span with each of the second.
    pub fn correlations(&self) -> Array2<f64> {
        self.spans[0].weights.t().dot(&self.products).dot(&self.spans[1].weights)
    }

    /// The correlation of each feature of one `side`, 0 or 1, with those of one column of the
    /// other, as far as that side has them as terms.
    pub fn with_column(&self, side: usize, column: usize) -> Array2<f64> {
        let mut places = Vec::new();
        for (place, term) in self.spans[1 - side].terms.iter().enumerate() {
            if matches!(term[..], [only] if only.column == column) {
                places.push(place);
            }
        }
        let products = if side == 0 { self.products.view() } else { self.products.t() };
        self.spans[side].weights.t().dot(&products.select(Axis(1), &places))
    }
}

fn blocks(columns: &[Binned<'_>]) -> impl Iterator<Item = Range<usize>> + use<> {
    terms::blocks(columns[0].bins.len())
}

/// weights · terms, with contiguous rows.
pub fn combine(weights: ArrayView2<'_, f64>, terms: &Array2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((weights.nrows(), terms.ncols()));
    ndarray::linalg::general_mat_mul(1.0, &weights, terms, 0.0, &mut product);
    product
}
