//! Canonical correlations and weights.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

use crate::{Basis, DEFAULT_TOLERANCE, Error, Factor, check_ranks, require_finite, svd};

/// Settings of a canonical correlation analysis.
///
/// The cost is O(n·c²) time and O(c²) memory for c columns in all. Results do not depend on the
/// offset or scale of a column. Constant and redundant columns are dropped.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Cca {
    tolerance: f64,
}

/// The result of a canonical correlation analysis.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Canonical {
    /// One correlation for each pair of variates, largest first: as many as the smaller rank.
    pub correlations: Vec<f64>,
    /// The variates of x.
    pub x: Variates,
    /// The variates of y.
    pub y: Variates,
}

/// The linear combinations of one side. They are uncorrelated, with mean 0 and mean square 1.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Variates {
    /// The columns that added a direction to those before them.
    pub kept: Vec<usize>,
    /// The mean of each column.
    pub means: Array1<f64>,
    /// A row for each column and a column for each variate. Dropped columns have weight 0.
    pub weights: Array2<f64>,
}

impl Variates {
    /// The number of independent directions in the centred columns.
    pub fn rank(&self) -> usize {
        self.kept.len()
    }

    /// The variates of the given rows: (data − means) · weights.
    ///
    /// # Panics
    ///
    /// If `data` has another number of columns than the fitted side.
    pub fn transform(&self, data: ArrayView2<'_, f64>) -> Array2<f64> {
        assert_eq!(data.ncols(), self.means.len(), "as many columns as were fitted");
        (&data - &self.means).dot(&self.weights)
    }
}

impl Default for Cca {
    fn default() -> Self {
        Self { tolerance: DEFAULT_TOLERANCE }
    }
}

impl Cca {
    /// Sets the share of a column's centred norm that must be new for the column to be kept.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance }
    }

    /// Analyses two matrices whose rows are the same observations.
    ///
    /// # Errors
    ///
    /// If the input is empty, unequal in length or not finite, if no column of a side varies, if
    /// the ranks add up to the number of rows or more, or if the tolerance is not in (0, 1).
    pub fn fit(&self, x: ArrayView2<'_, f64>, y: ArrayView2<'_, f64>) -> Result<Canonical, Error> {
        if x.nrows() != y.nrows() {
            return Err(Error::UnequalLengths { x: x.nrows(), y: y.nrows() });
        } else if x.is_empty() || y.is_empty() {
            return Err(Error::Empty);
        }
        require_finite("x", x)?;
        require_finite("y", y)?;
        let columns: Vec<Conditioned<'_>> = x
            .columns()
            .into_iter()
            .map(Conditioned::new)
            .chain(y.columns().into_iter().map(Conditioned::new))
            .collect();
        let factor = Factor::accumulate(x.nrows(), columns.len(), |rows, block| {
            for (column, target) in columns.iter().zip(block.chunks_exact_mut(rows.len())) {
                column.write(rows.clone(), target);
            }
            Ok::<(), Error>(())
        })?;
        let mut fit = self.solve(&factor, x.ncols())?;
        for (variates, columns) in
            [(&mut fit.x, &columns[..x.ncols()]), (&mut fit.y, &columns[x.ncols()..])]
        {
            for (index, column) in columns.iter().enumerate() {
                variates.means[index] = (variates.means[index] + column.origin) / column.scale;
                variates.weights.row_mut(index).mapv_inplace(|weight| weight * column.scale);
            }
        }
        Ok(fit)
    }

    /// Analyses the first `x_columns` columns of a factor against the rest.
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit).
    pub fn solve(&self, factor: &Factor, x_columns: usize) -> Result<Canonical, Error> {
        let [x, y] = self.bases(factor, x_columns)?;
        let svd = svd::decompose(x.vectors.t().dot(&y.vectors).view())?;
        let variates = |basis: Basis, rotation: &Array2<f64>, first: usize| Variates {
            means: (0..basis.weights.nrows()).map(|column| factor.mean(first + column)).collect(),
            weights: basis.weights.dot(rotation) * (factor.rows() as f64).sqrt(),
            kept: basis.kept,
        };
        Ok(Canonical {
            correlations: svd.values.iter().map(|value| value.min(1.0)).collect(),
            x: variates(x, &svd.left, 0),
            y: variates(y, &svd.right, x_columns),
        })
    }

    /// The bases of the first `x_columns` columns of a factor and of the rest. The canonical
    /// correlations are the singular values of their inner products.
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit).
    pub fn bases(&self, factor: &Factor, x_columns: usize) -> Result<[Basis; 2], Error> {
        let coordinates = factor.coordinates();
        if !(self.tolerance > 0.0 && self.tolerance < 1.0) {
            return Err(Error::Tolerance(self.tolerance));
        } else if !(1..coordinates.ncols()).contains(&x_columns) {
            return Err(Error::Empty);
        }
        require_finite("the factor", coordinates)?;
        let x = Basis::new(coordinates.slice(s![.., ..x_columns]), self.tolerance);
        let y = Basis::new(coordinates.slice(s![.., x_columns..]), self.tolerance);
        check_ranks(factor.rows(), x.kept.len(), y.kept.len())?;
        Ok([x, y])
    }
}

/// A column seen after an exact scaling and a shift by one of its values, so that neither a large
/// offset nor an extreme scale costs digits.
struct Conditioned<'a> {
    values: ArrayView1<'a, f64>,
    scale: f64,
    origin: f64,
}

impl<'a> Conditioned<'a> {
    fn new(values: ArrayView1<'a, f64>) -> Self {
        let largest = values.fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let scale = libm::scalbn(1.0, -libm::ilogb(largest));
        Self { values, scale, origin: values[0] * scale }
    }

    fn write(&self, rows: Range<usize>, target: &mut [f64]) {
        for (target, value) in target.iter_mut().zip(self.values.slice(s![rows])) {
            *target = value * self.scale - self.origin;
        }
    }
}
