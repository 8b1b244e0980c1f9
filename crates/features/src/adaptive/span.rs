//! Orthonormal features of several columns, made from their terms a block of rows at a time.

use std::ops::Range;

use depmeter_cca::Factor;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::terms::{self, Term};
use super::{Basis, Binned, Level};

/// A term is dropped unless this share of its norm is new. What is left of a nearly redundant term
/// rests on a few rows.
pub const NEW_SHARE: f64 = 1e-3;

/// Enough rows for a fast matrix product, and few enough that their terms stay in the cache.
const BLOCK_ROWS: usize = 512;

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
        let mut values = Array2::zeros((self.terms.len(), rows.len()));
        let block = values.as_slice_mut().expect("a fresh array is contiguous");
        terms::fill(columns, &self.terms, rows, block);
        values - self.means.view().insert_axis(Axis(1))
    }

    /// One combination of the leading features, at every row.
    pub fn transform(&self, columns: &[Binned<'_>], direction: &Array1<f64>) -> Vec<f64> {
        let leading = self.weights.slice(s![.., ..direction.len()]);
        let weights = leading.dot(direction).insert_axis(Axis(0));
        blocks(columns)
            .flat_map(|rows| combine(weights.view(), &self.centred_terms(columns, rows)))
            .collect()
    }

    /// The correlation of each of these features with each of another span's, on the same rows.
    pub fn correlations(
        &self,
        columns: &[Binned<'_>],
        other: &Self,
        other_columns: &[Binned<'_>],
    ) -> Array2<f64> {
        let mut sums = Array2::zeros((self.terms.len(), other.terms.len()));
        for block in blocks(columns) {
            let own_terms = self.centred_terms(columns, block.clone());
            sums += &own_terms.dot(&other.centred_terms(other_columns, block).t());
        }
        self.weights.t().dot(&sums).dot(&other.weights) / columns[0].bins.len() as f64
    }
}

fn blocks(columns: &[Binned<'_>]) -> impl Iterator<Item = Range<usize>> + use<> {
    let rows = columns[0].bins.len();
    (0..rows).step_by(BLOCK_ROWS).map(move |start| start..rows.min(start + BLOCK_ROWS))
}

/// weights · terms, with contiguous rows.
pub fn combine(weights: ArrayView2<'_, f64>, terms: &Array2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((weights.nrows(), terms.ncols()));
    ndarray::linalg::general_mat_mul(1.0, &weights, terms, 0.0, &mut product);
    product
}
