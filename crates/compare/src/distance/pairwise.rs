//! One pass over all pairs of rows, in O(n) memory.

use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, exp, map_in_place, vectorize};
use rayon::prelude::*;

use super::points::Points;
use super::sums::{BLOCK, Margin, Sums, Total, accurate_dot, accurate_sum};

/// The rows are dealt into strips whose number depends on n alone, so that the order of the
/// additions does not depend on the threads.
const ROWS_A_STRIP: usize = 1024;
const MAX_STRIPS: usize = 32;

/// What a pair of rows at distance d puts in the matrix.
#[derive(Clone, Copy)]
pub(super) enum Kernel {
    /// d
    Distance,
    /// 1 − exp(−d²). Centring removes the 1, which makes the diagonal zero.
    Gaussian,
}

#[derive(Default)]
struct Strip {
    /// Σ ab, Σ a² and Σ b², below the diagonal.
    totals: [Total; 3],
    rows: [Vec<f64>; 2],
}

pub(super) fn sums(kernel: Kernel, x: &Points, y: &Points) -> Sums {
    let count = x.rows.div_ceil(ROWS_A_STRIP).min(MAX_STRIPS);
    let strip = |first: usize| {
        let rows = (first..x.rows).step_by(count);
        vectorize!(simd => scan(simd, kernel, x, y, rows))
    };
    let strips: Vec<Strip> =
        if count == 1 { vec![strip(0)] } else { (0..count).into_par_iter().map(strip).collect() };
    let [product, a_squares, b_squares] = [0, 1, 2].map(|index| {
        let parts: Vec<f64> = strips.iter().map(|strip| strip.totals[index].value()).collect();
        2.0 * accurate_sum(&parts)
    });
    let [a, b]: [Vec<f64>; 2] = [0, 1].map(|side| {
        (0..x.rows).map(|row| strips.iter().map(|strip| strip.rows[side][row]).sum()).collect()
    });
    Sums {
        rows: x.rows,
        product,
        row_product: accurate_dot(&a, &b),
        margins: [Margin::new(a_squares, &a), Margin::new(b_squares, &b)],
    }
}

/// Visits the pairs of each of `rows` with the rows before it.
#[inline(always)]
fn scan<S: Simd>(
    simd: S,
    kernel: Kernel,
    x: &Points,
    y: &Points,
    rows: impl Iterator<Item = usize>,
) -> Strip {
    let lanes = S::f64s::LEN;
    let mut strip =
        Strip { rows: [(); 2].map(|()| vec![0.0; x.rows + MAX_LANES]), ..Strip::default() };
    let (mut a_block, mut b_block) = ([0.0; BLOCK], [0.0; BLOCK]);
    for row in rows {
        depmeter_simd::interrupt::checkpoint();
        let [mut ab, mut aa, mut bb, mut a_sum, mut b_sum] = [S::f64s::splat(simd, 0.0); 5];
        for first in (0..row).step_by(BLOCK) {
            let a = entries(simd, kernel, x, row, first, &mut a_block);
            let b = entries(simd, kernel, y, row, first, &mut b_block);
            let [a_rows, b_rows] = strip.rows.each_mut().map(|rows| &mut rows[first..]);
            let sums = a_rows.chunks_exact_mut(lanes).zip(b_rows.chunks_exact_mut(lanes));
            for ((a, b), (a_rows, b_rows)) in
                a.chunks_exact(lanes).zip(b.chunks_exact(lanes)).zip(sums)
            {
                let (a, b) = (S::f64s::from_slice(simd, a), S::f64s::from_slice(simd, b));
                (ab, aa, bb) = (a.mul_add(b, ab), a.mul_add(a, aa), b.mul_add(b, bb));
                (a_sum, b_sum) = (a_sum + a, b_sum + b);
                (S::f64s::from_slice(simd, a_rows) + a).store_slice(a_rows);
                (S::f64s::from_slice(simd, b_rows) + b).store_slice(b_rows);
            }
        }
        strip.rows[0][row] += a_sum.reduce_sum();
        strip.rows[1][row] += b_sum.reduce_sum();
        for (total, sum) in strip.totals.iter_mut().zip([ab, aa, bb]) {
            total.add(sum.reduce_sum());
        }
    }
    strip
}

/// A block of one row of the matrix, from the column `first` to the diagonal at most. Zeros fill
/// its last vector. In a loop of its own, the kernel keeps its constants in registers.
#[inline(always)]
fn entries<'b, S: Simd>(
    simd: S,
    kernel: Kernel,
    points: &Points,
    row: usize,
    first: usize,
    block: &'b mut [f64; BLOCK],
) -> &'b [f64] {
    let len = BLOCK.min(row - first);
    let block = &mut block[..len.next_multiple_of(S::f64s::LEN)];
    points.squared_distances(simd, row, first, block);
    match kernel {
        Kernel::Distance => map_in_place(
            simd,
            block,
            #[inline(always)]
            |squared| squared.sqrt(),
        ),
        Kernel::Gaussian => map_in_place(
            simd,
            block,
            #[inline(always)]
            |squared| -exp(simd, -squared) + 1.0,
        ),
    }
    block[len..].fill(0.0);
    block
}
