//! The kernel for two single columns with an order.
//!
//! It walks the rows in order of x and sums the features of y within each bin of x, in registers.
//! The features of x are then applied once a bin, not once a row.

use std::ops::Range;

use depmeter_copula::gather;
use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, vectorize};
use ndarray::{Array2, s};

use super::{Basis, SortedBasis};

/// Features summed at a time: eight vectors of AVX2.
const WIDE: usize = 32;

/// A bin is named by a byte, so a table of this length needs no check of its bounds.
const BYTES: usize = 256;

/// Where the rows of two columns lie among the bins of both.
#[derive(Debug)]
pub struct Cells<'b> {
    /// The outer side has more features, since a cell costs as much as the inner one has.
    outer: &'b Basis,
    inner: &'b Basis,
    is_x_outer: bool,
    /// The cells of each run of the outer side.
    runs: Vec<Range<usize>>,
    inner_bins: Vec<u8>,
    /// Empty if each cell is one row.
    counts: Vec<f64>,
    rows: f64,
}

impl<'b> Cells<'b> {
    /// Both columns have the same rows, whose numbers are below `all_rows`.
    ///
    /// # Panics
    ///
    /// If a basis was made for another number of rows than it is given.
    pub fn new(x: SortedBasis<'b>, y: SortedBasis<'b>, all_rows: usize) -> Self {
        // Among many pairs y changes last, so its order is in the cache.
        let is_x_outer = x.basis.stride > y.basis.stride;
        let (outer, inner) = if is_x_outer { (x, y) } else { (y, x) };
        let rows = outer.order.len();
        let mut cells = Self {
            outer: outer.basis,
            inner: inner.basis,
            is_x_outer,
            runs: outer.basis.bins.runs.iter().map(|run| run.positions.clone()).collect(),
            inner_bins: Vec::new(),
            counts: Vec::new(),
            rows: rows as f64,
        };
        if let Some(weights) = outer.weights {
            cells.weigh(&inner.bins(all_rows), outer.order, weights);
            return cells;
        }
        let is_long = rows > cells.runs.len() * cells.inner.bins.sizes.len();
        if is_long && let (Some(outer), Some(inner)) = (outer.ranking, inner.ranking) {
            cells.count(outer.quantiles(), inner.quantiles());
            return cells;
        }
        cells.inner_bins = gather(&inner.bins(all_rows), outer.order);
        if is_long {
            cells.merge();
        }
        cells
    }

    /// A cell for each two quantiles, from one pass over the rows where they lie.
    fn count(&mut self, outer: &[u8], inner: &[u8]) {
        let width = self.inner.bins.runs.len();
        let mut counts = vec![0_u32; self.runs.len() * width];
        for (&outer, &inner) in outer.iter().zip(inner) {
            counts[usize::from(outer) * width + usize::from(inner)] += 1;
        }
        self.counts = counts.into_iter().map(f64::from).collect();
        for (index, run) in self.runs.iter_mut().enumerate() {
            *run = index * width..(index + 1) * width;
            self.inner_bins.extend(self.inner.bins.runs.iter().map(|run| run.bin));
        }
    }

    /// A cell for each two bins, with the weight of its rows.
    fn weigh(&mut self, inner_bins: &[u8], order: &[u32], weights: &[f64]) {
        let bins = self.inner.bins.sizes.len();
        for run in &mut self.runs {
            let mut counts = [0.0; BYTES];
            for &row in &order[run.clone()] {
                counts[usize::from(inner_bins[row as usize])] += weights[row as usize];
            }
            *run = self.counts.len()..self.counts.len() + bins;
            self.inner_bins.extend((0..bins).map(|bin| bin as u8));
            self.counts.extend(&counts[..bins]);
        }
        self.rows = self.inner.bins.sizes.iter().sum();
    }

    /// From a cell for each row to one for each two bins.
    fn merge(&mut self) {
        let of_rows = std::mem::take(&mut self.inner_bins);
        let bins = self.inner.bins.sizes.len();
        for run in &mut self.runs {
            let mut counts = [0_u32; BYTES];
            for &bin in &of_rows[run.clone()] {
                counts[usize::from(bin)] += 1;
            }
            *run = self.counts.len()..self.counts.len() + bins;
            self.inner_bins.extend((0..bins).map(|bin| bin as u8));
            self.counts.extend(counts[..bins].iter().map(|&count| f64::from(count)));
        }
    }

    /// For each run of the outer side, the sum over its rows of some values of the inner bin.
    fn sums_by_run<const N: usize>(&self, of_bins: &[[f64; N]; BYTES]) -> Vec<[f64; N]> {
        // With several sums, no addition waits for the one before it.
        const PARTS: usize = 4;
        let mut sums = Vec::with_capacity(self.runs.len());
        vectorize!(_ => for cells in &self.runs {
            let mut parts = [[0.0; N]; PARTS];
            let mut add = |part: usize, bin: u8, count: f64| {
                for (sum, value) in parts[part].iter_mut().zip(of_bins[usize::from(bin)]) {
                    *sum += count * value;
                }
            };
            let bins = &self.inner_bins[cells.clone()];
            if let Some(counts) = self.counts.get(cells.clone()) {
                bins.iter().zip(counts).for_each(|(&bin, &count)| add(0, bin, count));
            } else {
                let (chunks, rest) = bins.as_chunks::<PARTS>();
                for chunk in chunks {
                    (0..PARTS).for_each(|part| add(part, chunk[part], 1.0));
                }
                rest.iter().for_each(|&bin| add(0, bin, 1.0));
            }
            sums.push(std::array::from_fn(|at| parts.iter().map(|part| part[at]).sum()));
        });
        sums
    }

    /// For each bin of one side, the sum over its rows of a function of the other side's bin.
    pub fn sums_by_bin(&self, side: usize, function: &[f64]) -> Vec<f64> {
        if (side == 0) != self.is_x_outer {
            let mut sums = [0.0; BYTES];
            for (cells, run) in self.runs.iter().zip(&self.outer.bins.runs) {
                let value = function[usize::from(run.bin)];
                let bins = &self.inner_bins[cells.clone()];
                if let Some(counts) = self.counts.get(cells.clone()) {
                    for (&bin, count) in bins.iter().zip(counts) {
                        sums[usize::from(bin)] += count * value;
                    }
                } else {
                    for &bin in bins {
                        sums[usize::from(bin)] += value;
                    }
                }
            }
            return sums[..self.inner.bins.sizes.len()].to_vec();
        }
        let mut of_bins = [[0.0]; BYTES];
        of_bins.as_flattened_mut()[..function.len()].copy_from_slice(function);
        let mut sums = vec![0.0; self.outer.bins.sizes.len()];
        for ([sum], run) in self.sums_by_run(&of_bins).into_iter().zip(&self.outer.bins.runs) {
            sums[usize::from(run.bin)] += sum;
        }
        sums
    }

    /// For a function f of x's bin and g of y's, the sums over the rows of fᵃ·gᵇ, for a and b up to 4.
    pub fn power_sums(&self, [f, g]: [&[f64]; 2]) -> [[f64; 5]; 5] {
        let (outer, inner) = if self.is_x_outer { (f, g) } else { (g, f) };
        let mut powers = [[0.0; 4]; BYTES];
        for (powers, value) in powers.iter_mut().zip(inner) {
            *powers = [*value, value * value, value * value * value, (value * value).powi(2)];
        }
        let mut sums = [[0.0; 5]; 5];
        let runs = self.outer.bins.runs.iter().zip(&self.runs);
        for (of_run, (run, cells)) in self.sums_by_run(&powers).into_iter().zip(runs) {
            let [first, second, third, fourth] = of_run;
            let size = self
                .counts
                .get(cells.clone())
                .map_or(cells.len() as f64, |counts| counts.iter().sum());
            let mut terms = [size, first, second, third, fourth];
            for sums in &mut sums {
                for (sum, term) in sums.iter_mut().zip(&mut terms) {
                    *sum += *term;
                    *term *= outer[usize::from(run.bin)];
                }
            }
        }
        if self.is_x_outer { sums } else { std::array::from_fn(|a| sums.map(|of_b| of_b[a])) }
    }

    /// The correlation of each feature of x with each of y.
    pub fn correlations(&self) -> Array2<f64> {
        let stride = self.inner.stride;
        let mut products = Array2::zeros((self.outer.count(), stride));
        let mut first = 0;
        while first < stride {
            first += vectorize!(simd => match stride - first {
                WIDE.. => self.multiply::<_, WIDE>(simd, first, &mut products),
                _ => self.multiply::<_, MAX_LANES>(simd, first, &mut products),
            });
        }
        let products = products.slice_move(s![.., ..self.inner.count()]);
        if self.is_x_outer { products } else { products.reversed_axes() }
    }

    /// Fills the `WIDTH` columns of `products` from `first` on, and returns their number.
    #[inline(always)]
    fn multiply<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        first: usize,
        products: &mut Array2<f64>,
    ) -> usize {
        let (outer, inner) = (self.outer, self.inner);
        let lanes = S::f64s::LEN;
        let (zero, vectors) = (S::f64s::splat(simd, 0.0), WIDTH / lanes);
        // As vectors, no load of the features straddles two cache lines.
        let mut features = Vec::with_capacity(inner.bins.sizes.len() * vectors);
        for of_bin in inner.values.chunks_exact(inner.stride) {
            let parts = of_bin[first..][..WIDTH].chunks_exact(lanes);
            features.extend(parts.map(|part| S::f64s::from_slice(simd, part)));
        }
        let mut sums = vec![zero; outer.bins.sizes.len() * vectors];
        for (cells, run) in self.runs.iter().zip(&outer.bins.runs) {
            let mut sum = [zero; WIDE / 2];
            let bins = self.inner_bins[cells.clone()].iter();
            let of_bins = bins.map(|&bin| &features[usize::from(bin) * vectors..][..vectors]);
            if self.counts.is_empty() {
                for features in of_bins {
                    sum.iter_mut().zip(features).for_each(|(sum, feature)| *sum += *feature);
                }
            } else {
                for (features, &count) in of_bins.zip(&self.counts[cells.clone()]) {
                    for (sum, feature) in sum.iter_mut().zip(features) {
                        *sum = feature.mul_add(count, *sum);
                    }
                }
            }
            for (total, sum) in
                sums[usize::from(run.bin) * vectors..][..vectors].iter_mut().zip(sum)
            {
                *total += sum;
            }
        }
        for (feature, mut target) in products.rows_mut().into_iter().enumerate() {
            let mut total = [zero; WIDE / 2];
            let values = outer.values.chunks_exact(outer.stride).map(|of_bin| of_bin[feature]);
            for (sum, value) in sums.chunks_exact(vectors).zip(values) {
                for (total, sum) in total.iter_mut().zip(sum) {
                    *total = sum.mul_add(value, *total);
                }
            }
            let target = target.as_slice_mut().expect("a fresh array is contiguous");
            for (total, target) in
                total.iter().zip(target[first..][..WIDTH].chunks_exact_mut(lanes))
            {
                (*total * (1.0 / self.rows)).store_slice(target);
            }
        }
        WIDTH
    }
}
