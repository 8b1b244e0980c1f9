//! A QR factorisation that takes its rows a block at a time.

use std::ops::Range;

use depmeter_simd::prelude::*;
use depmeter_simd::{add_scaled, dot, vectorize};
use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

/// The most rows that [`Factor::accumulate`] asks for at once. Forty columns of them fit the
/// first-level cache.
pub const BLOCK_ROWS: usize = 128;

/// Rows for one task. It is fixed, so that the result does not depend on the number of threads.
const TASK_ROWS: usize = 64 * BLOCK_ROWS;

/// Tasks whose factors are held at once.
const WAVE: usize = 32;

/// The triangular factor R of the matrix [1, columns], which holds all their means and inner
/// products at full precision, in memory that does not grow with the rows.
#[derive(Clone, Debug)]
pub struct Factor {
    rows: usize,
    triangle: Array2<f64>,
}

impl Factor {
    /// Factors `rows` × `columns` values that `fill` computes a block at a time, in parallel.
    ///
    /// `fill` gets a range of rows and writes their values one column after another. The values
    /// must be finite, and their squares must not overflow.
    ///
    /// # Errors
    ///
    /// Whatever `fill` returns.
    ///
    /// ```
    /// use depmeter_cca::{Cca, Error, Factor};
    ///
    /// // A million values of t and t², never stored.
    /// let factor = Factor::accumulate(1_000_000, 2, |rows, block| {
    ///     let (first, second) = block.split_at_mut(rows.len());
    ///     for (i, row) in rows.enumerate() {
    ///         first[i] = row as f64 / 1e6;
    ///         second[i] = first[i] * first[i];
    ///     }
    ///     Ok::<(), Error>(())
    /// })?;
    /// let fit = Cca::default().solve(&factor, 1)?;
    /// assert!((fit.correlations[0] - (15.0_f64 / 16.0).sqrt()).abs() < 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn accumulate<E: Send>(
        rows: usize,
        columns: usize,
        fill: impl Fn(Range<usize>, &mut [f64]) -> Result<(), E> + Sync,
    ) -> Result<Self, E> {
        Self::weighted(rows, columns, None, fill)
    }

    /// The same for rows with any `weights`, which the means and the inner products then follow.
    ///
    /// # Errors
    ///
    /// Whatever `fill` returns.
    ///
    /// # Panics
    ///
    /// If there are fewer weights than rows.
    pub fn weighted<E: Send>(
        rows: usize,
        columns: usize,
        weights: Option<&[f64]>,
        fill: impl Fn(Range<usize>, &mut [f64]) -> Result<(), E> + Sync,
    ) -> Result<Self, E> {
        let width = columns + 1;
        let task = |index: usize| {
            let start = index * TASK_ROWS;
            let end = rows.min((index + 1) * TASK_ROWS);
            let mut factor = Self { rows, triangle: Array2::zeros((width, width)) };
            let mut buffer = vec![0.0; width * BLOCK_ROWS];
            for first in (start..end).step_by(BLOCK_ROWS) {
                depmeter_simd::interrupt::checkpoint();
                let len = BLOCK_ROWS.min(end - first);
                let block = &mut buffer[..width * len];
                block[..len].fill(1.0);
                fill(first..first + len, &mut block[len..])?;
                if let Some(weights) = weights {
                    for (value, weight) in
                        block.iter_mut().zip(weights[first..first + len].iter().cycle())
                    {
                        *value *= weight.sqrt();
                    }
                }
                factor.absorb(block);
            }
            Ok(factor)
        };
        let tasks = rows.div_ceil(TASK_ROWS);
        if tasks <= 1 {
            return task(0);
        }
        let mut total = Self { rows, triangle: Array2::zeros((width, width)) };
        for first in (0..tasks).step_by(WAVE) {
            let wave: Vec<Result<Self, E>> =
                (first..tasks.min(first + WAVE)).into_par_iter().map(task).collect();
            for part in wave {
                total.absorb(&mut part?.triangle.t().iter().copied().collect::<Vec<f64>>());
            }
        }
        Ok(total)
    }

    /// The number of rows taken.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The coordinates of the columns in an orthonormal system whose first axis is the constant,
    /// as [`Basis::new`](crate::Basis::new) takes them.
    pub fn coordinates(&self) -> ArrayView2<'_, f64> {
        self.triangle.slice(s![.., 1..])
    }

    /// The mean of a column.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn mean(&self, column: usize) -> f64 {
        self.triangle[[0, column + 1]] / self.triangle[[0, 0]]
    }

    fn absorb(&mut self, block: &mut [f64]) {
        vectorize!(simd => reflect_away(simd, &mut self.triangle, block));
    }
}

/// Householder reflections that fold the rows of `block` into `triangle`.
#[inline(always)]
fn reflect_away<S: Simd>(simd: S, triangle: &mut Array2<f64>, block: &mut [f64]) {
    let len = block.len() / triangle.ncols();
    let mut overlaps = vec![0.0; triangle.ncols()];
    for (pivot, mut row) in triangle.outer_iter_mut().enumerate() {
        let (column, later) = block[pivot * len..].split_at_mut(len);
        let squares = dot(simd, column, column);
        // Far below any rank cut, and small enough to overflow the reciprocal below.
        if squares < 1e-280 {
            continue;
        }
        let diagonal = -(row[pivot] * row[pivot] + squares).sqrt().copysign(row[pivot]);
        let head = row[pivot] - diagonal;
        let scale = 1.0 / (diagonal * head);
        row[pivot] = diagonal;
        // All products first: they are independent, and so overlap in the pipeline.
        for (overlap, other) in overlaps.iter_mut().zip(later.chunks_exact(len)) {
            *overlap = dot(simd, column, other);
        }
        for ((index, other), overlap) in
            (pivot + 1..).zip(later.chunks_exact_mut(len)).zip(&overlaps)
        {
            let step = (head * row[index] + overlap) * scale;
            row[index] += step * head;
            add_scaled(other, step, column);
        }
    }
}
