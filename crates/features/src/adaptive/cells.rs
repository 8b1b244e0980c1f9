//! The rows of two single columns, counted by their bins. Everything else about the pair comes from that table.

use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, dot, vectorize};
use ndarray::Array2;

use super::products::{self, BINS_A_STEP};
use super::{Basis, SortedBasis};

/// Up to this number of rows a count fits the 16 bits that the fast kernel takes.
const SMALL_ROWS: usize = i16::MAX as usize;

/// The rows whose cells are found together, before any is counted.
const BATCH: usize = 128;

/// In a table of up to `FEW_CELLS`, neighbouring rows often fall into one cell and would wait for each other. They
/// are counted in `COPIES` of it by turns.
const FEW_CELLS: usize = 512;
const COPIES: usize = 8;

/// The observations in each bin of x and each of y.
#[derive(Debug)]
pub struct Cells<'b> {
    pub(super) bases: [&'b Basis; 2],
    /// The cells of one bin of x. Zeros fill them up to whole pairs of vectors.
    pub(super) width: usize,
    pub(super) counts: Counts,
}

/// One bin of x after another, with empty ones up to whole steps of the kernel.
#[derive(Debug)]
pub(super) enum Counts {
    Small(Vec<u16>),
    /// Those of many rows, or sums of weights.
    Large(Vec<f64>),
}

/// The width of the table, and the number of all its cells.
fn shape([x, y]: [&Basis; 2]) -> (usize, usize) {
    let width = y.bins.sizes.len().next_multiple_of(2 * MAX_LANES);
    (width, x.bins.sizes.len().next_multiple_of(BINS_A_STEP) * width)
}

impl<'b> Cells<'b> {
    /// Both columns have the same rows, whose numbers are below `all_rows`.
    ///
    /// # Panics
    ///
    /// If a basis was made for another number of rows than it is given.
    pub fn new(x: SortedBasis<'b>, y: SortedBasis<'b>, all_rows: usize) -> Self {
        let (bases, y_bins) = ([x.basis, y.basis], y.bins(all_rows));
        if x.weights.is_none() && x.order.len() == all_rows {
            return Self::of_bins(bases, [&x.bins(all_rows), &y_bins]);
        }
        let counts = match x.weights {
            Some(weights) => Counts::Large(walk(x, y.basis, &y_bins, |row| weights[row])),
            None if x.order.len() > SMALL_ROWS => Counts::Large(walk(x, y.basis, &y_bins, |_| 1.0)),
            None => Counts::Small(walk(x, y.basis, &y_bins, |_| 1)),
        };
        Self { bases, width: shape(bases).0, counts }
    }

    /// The same for whole columns without weights, from the bin of each row. They need not be sorted.
    ///
    /// # Panics
    ///
    /// If a bin is out of range.
    pub fn of_bins(bases: [&'b Basis; 2], [x_bins, y_bins]: [&[u8]; 2]) -> Self {
        let (width, cells) = shape(bases);
        if x_bins.len() <= SMALL_ROWS {
            return Self {
                bases,
                width,
                counts: Counts::Small(count([x_bins, y_bins], width, cells)),
            };
        }
        let (mut totals, most) = (vec![0.0; cells], usize::from(u16::MAX));
        for (x_bins, y_bins) in x_bins.chunks(most).zip(y_bins.chunks(most)) {
            let counts = count([x_bins, y_bins], width, cells);
            vectorize!(_ => totals.iter_mut().zip(&counts).for_each(|(total, &count)| *total += f64::from(count)));
        }
        Self { bases, width, counts: Counts::Large(totals) }
    }

    /// The correlation of each of the first 32 features of x with each of y.
    pub fn correlations(&self) -> Array2<f64> {
        self.correlations_within(usize::MAX)
    }

    /// The same, but those that lie in no block of two levels with at most `most_cells` may be left 0.
    pub fn correlations_within(&self, most_cells: usize) -> Array2<f64> {
        products::correlations(self, most_cells)
    }

    /// For each bin of one side, the sum over its rows of a function of the other side's bin.
    pub fn sums_by_bin(&self, side: usize, function: &[f64]) -> Vec<f64> {
        let mut sums = if side == 0 {
            vectorize!(simd => match &self.counts {
                Counts::Small(table) => sums_by_x(simd, table, self.width, function),
                Counts::Large(table) => sums_by_x(simd, table, self.width, function),
            })
        } else {
            let [sums] = self.sums_by_y(function.as_chunks().0);
            sums
        };
        sums.truncate(self.bases[side].bins.sizes.len());
        sums
    }

    /// That of y, for `N` functions.
    fn sums_by_y<const N: usize>(&self, functions: &[[f64; N]]) -> [Vec<f64>; N] {
        vectorize!(simd => match &self.counts {
            Counts::Small(table) => sums_by_y(simd, table, self.width, functions),
            Counts::Large(table) => sums_by_y(simd, table, self.width, functions),
        })
    }

    /// For a function f of x's bin and g of y's, the sums over the rows of their powers.
    pub fn power_sums(&self, [f, g]: [&[f64]; 2]) -> PowerSums {
        let [first, second, third] =
            self.sums_by_y(&Vec::from_iter(f.iter().map(|&f| [f, f * f, f * f * f])));
        let mut sums = PowerSums::default();
        for (&size, f) in self.bases[0].bins.sizes.iter().zip(f) {
            sums.rows += size;
            sums.second[0] += size * f * f;
            sums.fourth[0] += size * (f * f) * (f * f);
        }
        for (bin, (&size, g)) in self.bases[1].bins.sizes.iter().zip(g).enumerate() {
            sums.second[1] += first[bin] * g;
            sums.second[2] += size * g * g;
            sums.fourth[1] += third[bin] * g;
            sums.fourth[2] += second[bin] * (g * g);
            sums.fourth[3] += first[bin] * (g * g * g);
            sums.fourth[4] += size * (g * g) * (g * g);
        }
        sums
    }
}

/// Sums over the rows of the powers of two functions f and g.
#[derive(Clone, Copy, Debug, Default)]
pub struct PowerSums {
    /// Σ1.
    pub rows: f64,
    /// Σf², Σfg and Σg².
    pub second: [f64; 3],
    /// Σf⁴, Σf³g, Σf²g², Σfg³ and Σg⁴.
    pub fourth: [f64; 5],
}

#[inline(always)]
fn sums_by_x<S: Simd, T: Copy + Into<f64>>(
    simd: S,
    table: &[T],
    width: usize,
    function: &[f64],
) -> Vec<f64> {
    let (mut sums, mut floats) = (Vec::with_capacity(table.len() / width), vec![0.0; width]);
    for counts in table.chunks_exact(width) {
        floats.iter_mut().zip(counts).for_each(|(float, &count)| *float = count.into());
        sums.push(dot(simd, &floats, function));
    }
    sums
}

/// The sums of two vectors of y's bins stay in registers while the bins of x pass.
#[inline(always)]
fn sums_by_y<S: Simd, T: Copy + Into<f64>, const N: usize>(
    simd: S,
    table: &[T],
    width: usize,
    functions: &[[f64; N]],
) -> [Vec<f64>; N] {
    let (lanes, mut all) = (S::f64s::LEN, [(); N].map(|()| Vec::with_capacity(width)));
    for first in (0..width).step_by(2 * lanes) {
        let mut sums = [[S::f64s::splat(simd, 0.0); 2]; N];
        for (counts, values) in table.chunks_exact(width).zip(functions) {
            let counts = &counts[first..][..2 * lanes];
            for half in 0..2 {
                let counts = S::f64s::from_fn(simd, |lane| counts[half * lanes + lane].into());
                for at in 0..N {
                    sums[at][half] = counts.mul_add(values[at], sums[at][half]);
                }
            }
        }
        for (all, [low, high]) in all.iter_mut().zip(sums) {
            all.extend_from_slice(low.as_slice());
            all.extend_from_slice(high.as_slice());
        }
    }
    all
}

/// The table of fewer than 2¹⁶ rows, from one pass over them where they lie.
fn count([x_bins, y_bins]: [&[u8]; 2], width: usize, cells: usize) -> Vec<u16> {
    let copies = if cells <= FEW_CELLS { COPIES } else { 1 };
    let mut counts = vec![0_u16; copies * cells];
    let starts: [u16; BATCH] = std::array::from_fn(|row| ((row & (copies - 1)) * cells) as u16);
    let place = |x_bin: u8, y_bin: u8| u16::from(x_bin) * width as u16 + u16::from(y_bin);
    let ((x_batches, x_rest), (y_batches, y_rest)) =
        (x_bins.as_chunks::<BATCH>(), y_bins.as_chunks::<BATCH>());
    vectorize!(_ => {
        let counts = &mut counts[..];
        for (x_bins, y_bins) in x_batches.iter().zip(y_batches) {
            let mut places = starts;
            for row in 0..BATCH {
                places[row] += place(x_bins[row], y_bins[row]);
            }
            for &few in places.as_chunks::<8>().0 {
                few.into_iter().for_each(|place| counts[usize::from(place)] += 1);
            }
        }
    });
    for (&x_bin, &y_bin) in x_rest.iter().zip(y_rest) {
        counts[usize::from(place(x_bin, y_bin))] += 1;
    }
    let (totals, others) = counts.split_at_mut(cells);
    for copy in others.chunks_exact(cells) {
        totals.iter_mut().zip(copy).for_each(|(total, count)| *total += count);
    }
    counts.truncate(cells);
    counts
}

/// The table of the rows in the order of x, each of which adds its `weight`.
fn walk<T: Copy + Default + std::ops::AddAssign>(
    x: SortedBasis<'_>,
    y: &Basis,
    y_bins: &[u8],
    weight: impl Fn(usize) -> T,
) -> Vec<T> {
    let (width, cells) = shape([x.basis, y]);
    let mut table = vec![T::default(); cells];
    for run in &x.basis.bins.runs {
        let counts = &mut table[usize::from(run.bin) * width..][..width];
        for &row in &x.order[run.positions.clone()] {
            counts[usize::from(y_bins[row as usize])] += weight(row as usize);
        }
    }
    table
}
