//! Orthonormal features of several columns, made from their terms a block of rows at a time.

use std::ops::Range;

use depmeter_cca::Factor;
use depmeter_measure::Error;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::ladder::Ladder;
use super::null::Level;
use super::terms::{Binned, Term, fill};
use crate::blocks;

/// A term is dropped unless this share of its norm is new. What is left of a nearly redundant term
/// rests on a few rows.
pub(super) const NEW_SHARE: f64 = 1e-3;

const BLOCK_ROWS: usize = 512;

/// The map (terms − means) · weights, to features that are orthonormal over the rows.
#[derive(Clone, Debug)]
pub(super) struct Span {
    terms: Vec<Term>,
    means: Array1<f64>,
    weights: Array2<f64>,
    pub(super) levels: Vec<Level>,
}

impl Span {
    /// The features that each level of terms adds to those before it.
    pub(super) fn new(columns: &[Binned<'_>], levels: &[Vec<Term>]) -> Self {
        let (rows, terms) = (columns[0].bins.len(), levels.concat());
        let Ok(factor) = Factor::accumulate(rows, terms.len(), |rows, block| {
            fill(columns, &terms, rows, block);
            Ok::<_, std::convert::Infallible>(())
        });
        let basis = depmeter_cca::Basis::new(factor.coordinates(), NEW_SHARE);
        let weights = basis.weights * (rows as f64).sqrt();
        let mut span = Self {
            means: (0..terms.len()).map(|term| factor.mean(term)).collect(),
            terms,
            weights,
            levels: Vec::new(),
        };

        let mut levels = Level::empty(&basis.kept, levels.iter().map(Vec::len));
        blocks(0..rows, BLOCK_ROWS).for_each(|block| {
            Level::add_rows(&mut levels, span.features(columns, block).view(), rows)
        });
        Level::drop_fragile(&mut levels, rows);
        span.weights.slice_collapse(s![.., ..levels.last().map_or(0, |level| level.count)]);
        Self { levels, ..span }
    }

    /// The features of one column as they are.
    pub(super) fn of_column(column: usize, basis: &super::basis::Basis, limit: usize) -> Self {
        let mut levels = basis.levels.clone();
        levels.truncate(levels.iter().take_while(|level| level.count <= limit).count().max(1));
        let count = levels.last().map_or(0, |level| level.count);
        Self {
            terms: (0..count).map(|index| vec![(column, index)]).collect(),
            means: Array1::zeros(count),
            weights: Array2::eye(count),
            levels,
        }
    }

    /// A row for each term.
    fn centred_terms(&self, columns: &[Binned<'_>], rows: Range<usize>) -> Array2<f64> {
        let mut values = Array2::zeros((self.terms.len(), rows.len()));
        fill(
            columns,
            &self.terms,
            rows,
            values.as_slice_mut().expect("a fresh array is contiguous"),
        );
        values - self.means.view().insert_axis(Axis(1))
    }

    /// A row for each feature.
    fn features(&self, columns: &[Binned<'_>], rows: Range<usize>) -> Array2<f64> {
        combine(self.weights.t(), &self.centred_terms(columns, rows))
    }

    /// One combination of the leading features, at every row.
    pub(super) fn transform(&self, columns: &[Binned<'_>], direction: &Array1<f64>) -> Vec<f64> {
        let weights =
            self.weights.slice(s![.., ..direction.len()]).dot(direction).insert_axis(Axis(0));
        blocks(0..columns[0].bins.len(), BLOCK_ROWS)
            .flat_map(|rows| combine(weights.view(), &self.centred_terms(columns, rows)))
            .collect()
    }

    pub(super) fn ladder<'s>(
        x: (&'s Self, &[Binned<'_>]),
        y: (&'s Self, &[Binned<'_>]),
    ) -> Result<Ladder<'s>, Error> {
        let rows = x.1[0].bins.len();
        if let (Some(x), Some(y)) = (x.0.levels.first(), y.0.levels.first()) {
            depmeter_cca::check_ranks(rows, x.count, y.count)?;
        }
        let mut sums = Array2::zeros((x.0.terms.len(), y.0.terms.len()));
        for block in blocks(0..rows, BLOCK_ROWS) {
            sums += &x.0.centred_terms(x.1, block.clone()).dot(&y.0.centred_terms(y.1, block).t());
        }
        let correlations = x.0.weights.t().dot(&sums).dot(&y.0.weights) / rows as f64;
        Ok(Ladder { correlations, variances: None, levels: [&x.0.levels, &y.0.levels], rows })
    }
}

/// weights · terms, with contiguous rows.
pub(super) fn combine(weights: ArrayView2<'_, f64>, terms: &Array2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((weights.nrows(), terms.ncols()));
    ndarray::linalg::general_mat_mul(1.0, &weights, terms, 0.0, &mut product);
    product
}
