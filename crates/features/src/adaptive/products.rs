//! The kernel for two single columns: Xᵀ·C·Y, for their [`Cells`] C and their [`Rounded`] features X and Y.

use depmeter_simd::prelude::*;
use depmeter_simd::{f64x8, i32x8, vectorize};
use ndarray::{Array2, s};

use super::cells::Counts;
use super::rounded::Line;
use super::{Basis, Cells, MAX_FEATURES, Norm, Rounded};

/// The bins of x whose sums stay in registers while the bins of y pass.
pub(super) const BINS_A_STEP: usize = 4;

/// The features of x whose products do while the bins of x pass.
const FEATURES_A_STEP: usize = 8;

/// The sums of the features of y over the rows in one bin of x.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Sums<T>([T; MAX_FEATURES]);

/// See [`Cells::correlations_within`].
pub(super) fn correlations(cells: &Cells<'_>, most_cells: usize) -> Array2<f64> {
    let counts = cells.bases.map(|basis| basis.count().min(MAX_FEATURES));
    let (features, width) = (cells.bases[1].rounded(), cells.width);
    let shape = (counts[0].next_multiple_of(FEATURES_A_STEP), MAX_FEATURES);
    let mut all = vec![0.0; shape.0 * shape.1];
    vectorize!(simd => match &cells.counts {
        Counts::Small(table) => {
            let sums = small_sums(simd, table, width, features, counts[1]);
            multiply(simd, cells.bases, &sums, most_cells, &mut all);
        }
        Counts::Large(table) => multiply(simd, cells.bases, &large_sums(simd, table, width, features), most_cells, &mut all),
    });
    let all = Array2::from_shape_vec(shape, all).expect("the rows are whole");
    all.slice_move(s![..counts[0], ..counts[1]])
}

/// C·Y in integers, which takes two bins of y in one instruction.
#[inline(always)]
fn small_sums<S: Simd>(
    simd: S,
    table: &[u16],
    width: usize,
    features: &Rounded,
    count: usize,
) -> Vec<Sums<i32>> {
    let lanes = S::i32s::LEN;
    let mut all = vec![Sums([0; MAX_FEATURES]); table.len() / width];
    for (targets, counts) in
        all.chunks_exact_mut(BINS_A_STEP).zip(table.chunks_exact(BINS_A_STEP * width))
    {
        for first in (0..count).step_by(2 * lanes) {
            let sums = sums_of_step(simd, counts, &features.lines, first);
            for bin in 0..BINS_A_STEP {
                sums[bin][0].store_slice(&mut targets[bin].0[first..][..lanes]);
                sums[bin][1].store_slice(&mut targets[bin].0[first + lanes..][..lanes]);
            }
        }
    }
    all
}

/// Two vectors of those sums from the `first` feature on, for the `counts` of a few bins of x.
#[inline(always)]
fn sums_of_step<S: Simd>(
    simd: S,
    counts: &[u16],
    lines: &[Line],
    first: usize,
) -> [[S::i32s; 2]; BINS_A_STEP] {
    let (lanes, width) = (S::i32s::LEN, counts.len() / BINS_A_STEP);
    let of_bin = |bin: usize| counts[bin * width..].as_chunks::<2>().0;
    let all_counts = of_bin(0).iter().zip(of_bin(1)).zip(of_bin(2)).zip(of_bin(3));
    let mut sums = [[S::i32s::splat(simd, 0); 2]; BINS_A_STEP];
    for (line, (((a, b), c), d)) in lines.iter().zip(all_counts) {
        let line = &line.0[first..][..2 * lanes];
        let low: S::i16s = S::i32s::from_slice(simd, &line[..lanes]).bitcast();
        let high: S::i16s = S::i32s::from_slice(simd, &line[lanes..]).bitcast();
        let counts = [a, b, c, d];
        for bin in 0..BINS_A_STEP {
            let both = i32::from(counts[bin][0]) | (i32::from(counts[bin][1]) << 16);
            let both: S::i16s = S::i32s::splat(simd, both).bitcast();
            sums[bin][0] += low.pairwise_dot_product(both);
            sums[bin][1] += high.pairwise_dot_product(both);
        }
    }
    sums
}

/// The same in floats, which hold whole numbers exactly too.
#[inline(always)]
fn large_sums<S: Simd>(simd: S, table: &[f64], width: usize, features: &Rounded) -> Vec<Sums<f64>> {
    let lanes = S::f64s::LEN;
    let mut of_bins = Vec::with_capacity(width);
    for bin in 0..2 * features.lines.len() {
        of_bins.push(Sums(features.values::<MAX_FEATURES>(bin, 0).map(f64::from)));
    }
    let mut all = vec![Sums([0.0; MAX_FEATURES]); table.len() / width];
    for (target, counts) in all.iter_mut().zip(table.chunks_exact(width)) {
        let mut sums = [S::f64s::splat(simd, 0.0); MAX_FEATURES / 2];
        for (features, &count) in of_bins.iter().zip(counts) {
            for (sum, features) in sums.iter_mut().zip(features.0.chunks_exact(lanes)) {
                *sum = S::f64s::from_slice(simd, features).mul_add(count, *sum);
            }
        }
        target
            .0
            .chunks_exact_mut(lanes)
            .zip(sums)
            .for_each(|(target, sum)| sum.store_slice(target));
    }
    all
}

/// Applies the features of x to those sums, and makes correlations of the products.
#[inline(always)]
fn multiply<S: Simd, T: Copy + Into<f64>>(
    simd: S,
    bases: [&Basis; 2],
    sums: &[Sums<T>],
    most_cells: usize,
    correlations: &mut [f64],
) {
    let ([x, y], lanes) = (bases.map(Basis::rounded), S::f64s::LEN);
    let mut features = Vec::with_capacity(2 * x.lines.len());
    let steps = correlations.chunks_exact_mut(FEATURES_A_STEP * MAX_FEATURES);
    for (first, rows) in (0..).step_by(FEATURES_A_STEP).zip(steps) {
        features.clear();
        for line in &x.lines {
            let both = i32x8::from_slice(simd, &line.0[first..][..FEATURES_A_STEP]);
            let [even, odd] = [(both << 16) >> 16, both >> 16];
            features.extend([
                f64x8::from_fn(simd, |at| even[at].into()),
                f64x8::from_fn(simd, |at| odd[at].into()),
            ]);
        }
        for column in (0..reach(bases, first, most_cells)).step_by(lanes) {
            let mut products = [S::f64s::splat(simd, 0.0); FEATURES_A_STEP];
            for (sums, features) in sums.iter().zip(&features) {
                let sums = &sums.0[column..][..lanes];
                let sums = S::f64s::from_fn(simd, |lane| sums[lane].into());
                for at in 0..FEATURES_A_STEP {
                    products[at] = sums.mul_add(features[at], products[at]);
                }
            }
            let norms = &y.norms[column..][..lanes];
            let norms = Norm {
                scale: S::f64s::from_fn(simd, |lane| norms[lane].scale),
                offset: S::f64s::from_fn(simd, |lane| norms[lane].offset),
            };
            for at in 0..FEATURES_A_STEP {
                let row = &mut rows[at * MAX_FEATURES + column..][..lanes];
                norms.correlations(products[at], x.norms[first + at]).store_slice(row);
            }
        }
    }
}

/// The features of y that share a block with this one of x.
fn reach([x, y]: [&Basis; 2], feature: usize, most_cells: usize) -> usize {
    let own = x.levels.iter().find(|level| level.count > feature);
    let most = own.map_or(0, |level| most_cells / level.count);
    let widest = y.levels.iter().rfind(|level| level.count <= most);
    widest.or(y.levels.first()).map_or(0, |level| level.count.min(MAX_FEATURES))
}
