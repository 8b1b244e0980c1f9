//! The canonical correlations of two sides' features.

use std::ops::Range;

use depmeter_cca::{BLOCK_ROWS, Cca, Factor, check_ranks, svd};
use depmeter_measure::{Error, PARALLEL_ROWS, Side};
use depmeter_simd::{add_scaled, dot, vectorize};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::RdcFit;
use super::features::Features;
use super::table::Table;
use crate::blocks;

/// Rows whose orthonormal features fit the first-level cache.
const PRODUCT_ROWS: usize = 256;

/// Two sides, reduced to the inner products of their orthonormal bases.
pub(super) struct Problem<'s> {
    /// In an order fixed by their ranks, so that exchanging x and y changes no rounding.
    sides: [Whitened<'s>; 2],
    exchanged: bool,
    products: Array2<f64>,
}

/// A side, with the map (features − means) · weights to its basis.
struct Whitened<'s> {
    side: Side<'s, Features>,
    means: Array1<f64>,
    weights: Array2<f64>,
}

impl<'s> Problem<'s> {
    pub(super) fn new(x: Side<'s, Features>, y: Side<'s, Features>) -> Result<Self, Error> {
        let ranks = |side: Side<'s, Features>| {
            side.sample.columns().map(|column| column.ranking().doubled_ranks())
        };
        let exchanged = ranks(x).gt(ranks(y));
        let steady = y.summary.table();
        let (x, y) = if exchanged { (y, x) } else { (x, y) };
        let (sides, products) = if x.summary.are_orthonormal() && y.summary.are_orthonormal() {
            multiply(x, y, steady)?
        } else {
            factor(x, y)?
        };
        Ok(Self { sides, exchanged, products })
    }

    /// The kept ranks of x and y.
    pub(super) fn ranks(&self) -> [usize; 2] {
        self.in_given_order(self.products.dim().into())
    }

    pub(super) fn correlations(&self) -> Result<Vec<f64>, Error> {
        let values = svd::values(self.products.view()).map_err(cca_error)?;
        Ok(values.into_iter().map(|value| value.min(1.0)).collect())
    }

    /// The most that one row can add to n·Σρ², as a share of its mean under independence.
    pub(super) fn row_influence(&self) -> Result<f64, Error> {
        let mut influence = 1.0 / self.sides[0].side.rows() as f64;
        for side in &self.sides {
            influence *= side.largest_leverage()? / side.weights.ncols() as f64;
        }
        Ok(influence)
    }

    pub(super) fn fit(&self) -> Result<RdcFit, Error> {
        let svd = svd::decompose(self.products.view()).map_err(cca_error)?;
        let mut transforms: [Vec<f64>; 2] = [Vec::new(), Vec::new()];
        for ((side, rotation), transform) in
            self.sides.iter().zip([&svd.left, &svd.right]).zip(&mut transforms)
        {
            let weights = side.weights.dot(&rotation.column(0)).insert_axis(Axis(1));
            side.visit(weights.view(), |values| transform.extend(values))?;
        }
        let mut transforms = self.in_given_order(transforms);
        crate::orient(&mut transforms, self.sides[usize::from(self.exchanged)].side.ranking());
        let [transform_x, transform_y] = transforms;
        let correlations = self.correlations()?;
        let [rank_x, rank_y] = self.ranks();
        Ok(RdcFit {
            score: correlations[0],
            correlations,
            rank_x,
            rank_y,
            transform_x,
            transform_y,
        })
    }

    fn in_given_order<T>(&self, [first, second]: [T; 2]) -> [T; 2] {
        if self.exchanged { [second, first] } else { [first, second] }
    }
}

impl Whitened<'_> {
    fn largest_leverage(&self) -> Result<f64, Error> {
        if let Some(table) = self.side.summary.table() {
            return Ok(table.leverage);
        }
        let mut largest = 0.0;
        self.visit(self.weights.view(), |basis| {
            let leverages = basis.mapv(|value| value * value).sum_axis(Axis(0));
            largest = leverages.fold(largest, |largest, &leverage| leverage.max(largest));
        })?;
        Ok(largest)
    }

    /// Hands over combinations of the centred features, for one block of rows after another. A
    /// block has a row for each column of `weights`.
    fn visit(
        &self,
        weights: ArrayView2<'_, f64>,
        mut visitor: impl FnMut(&Array2<f64>),
    ) -> Result<(), Error> {
        let mut buffer = vec![0.0; self.means.len() * BLOCK_ROWS];
        let offsets = self.means.dot(&weights);
        for rows in blocks(0..self.side.rows(), BLOCK_ROWS) {
            let features = &mut buffer[..self.means.len() * rows.len()];
            self.side.summary.fill(self.side.sample, rows.clone(), features)?;
            let mut combined = Array2::zeros((weights.ncols(), rows.len()));
            vectorize!(_ => for (index, mut target) in combined.outer_iter_mut().enumerate() {
                let target = target.as_slice_mut().expect("a fresh array is contiguous");
                target.fill(-offsets[index]);
                let features = features.chunks_exact(rows.len());
                for (&weight, feature) in weights.column(index).iter().zip(features) {
                    add_scaled(target, weight, feature);
                }
            });
            visitor(&combined);
        }
        Ok(())
    }
}

type Reduced<'s> = ([Whitened<'s>; 2], Array2<f64>);

/// Orthonormal features need only their cross-products. `steady` is the table of the side that
/// stays the same from one pair of a matrix to the next.
fn multiply<'s>(
    x: Side<'s, Features>,
    y: Side<'s, Features>,
    steady: Option<&Table>,
) -> Result<Reduced<'s>, Error> {
    let (rows, x_count, y_count) = (x.rows(), x.summary.count(), y.summary.count());
    check_ranks(rows, x_count, y_count).map_err(cca_error)?;
    let task = |rows: Range<usize>| {
        let mut sums = Array2::zeros((x_count, y_count));
        let mut buffer = vec![0.0; (x_count + y_count) * PRODUCT_ROWS];
        for block in blocks(rows, PRODUCT_ROWS) {
            let len = block.len();
            let (x_values, y_values) =
                buffer[..(x_count + y_count) * len].split_at_mut(x_count * len);
            x.summary.fill(x.sample, block.clone(), x_values)?;
            y.summary.fill(y.sample, block, y_values)?;
            vectorize!(simd => for (i, x_feature) in x_values.chunks_exact(len).enumerate() {
                for (j, y_feature) in y_values.chunks_exact(len).enumerate() {
                    sums[[i, j]] += dot(simd, x_feature, y_feature);
                }
            });
        }
        Ok(sums)
    };
    let sums = if let (Some(x_table), Some(y_table)) = (x.summary.table(), y.summary.table()) {
        let tables = steady
            .filter(|_| x_table.equals(y_table))
            .map_or([x_table, y_table], |steady| [steady; 2]);
        Table::products(tables, [x.ranking(), y.ranking()])
    } else if rows <= PARALLEL_ROWS {
        task(0..rows)?
    } else {
        let tasks: Vec<Range<usize>> = blocks(0..rows, PARALLEL_ROWS).collect();
        let parts: Vec<Array2<f64>> =
            tasks.into_par_iter().map(task).collect::<Result<_, Error>>()?;
        parts.iter().fold(Array2::zeros((x_count, y_count)), |total, part| total + part)
    };
    let as_they_are = |side: Side<'s, Features>| {
        let count = side.summary.count();
        Whitened { side, means: Array1::zeros(count), weights: Array2::eye(count) }
    };
    Ok(([x, y].map(as_they_are), sums / rows as f64))
}

/// Raw features are too close to dependent for a product of them to resolve the rank cut, so they
/// pass through a QR factorisation.
fn factor<'s>(x: Side<'s, Features>, y: Side<'s, Features>) -> Result<Reduced<'s>, Error> {
    let x_count = x.summary.count();
    let factor = Factor::accumulate(x.rows(), x_count + y.summary.count(), |rows, block| {
        let (x_values, y_values) = block.split_at_mut(x_count * rows.len());
        x.summary.fill(x.sample, rows.clone(), x_values)?;
        y.summary.fill(y.sample, rows, y_values)
    })?;
    let [x_basis, y_basis] = Cca::default().bases(&factor, x_count).map_err(cca_error)?;
    let whitened = |side: Side<'s, Features>, weights: &Array2<f64>, first: usize| Whitened {
        side,
        means: (first..first + side.summary.count()).map(|column| factor.mean(column)).collect(),
        weights: weights * (side.rows() as f64).sqrt(),
    };
    let sides = [whitened(x, &x_basis.weights, 0), whitened(y, &y_basis.weights, x_count)];
    Ok((sides, x_basis.vectors.t().dot(&y_basis.vectors)))
}

fn cca_error(error: depmeter_cca::Error) -> Error {
    match error {
        depmeter_cca::Error::Constant { .. } => {
            Error::undefined("no random feature varies; raise k or s, or change the non-linearity")
        }
        other => other.into(),
    }
}
