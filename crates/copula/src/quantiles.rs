//! The quantiles of a long column, without ranking it.
//!
//! The rows are counted in the cells of a fine histogram. Most cells lie within one quantile, and only the
//! rows of the others are ranked.

use std::ops::Range;

use depmeter_simd::prelude::*;
use depmeter_simd::{u8x64, vectorize};

use crate::counting::for_each_batched;
use crate::quantiser::{Quantiser, probes};
use crate::sort::sort;
use crate::ties::QUANTILES;
use crate::{Ordinal, Ranking, Ties, gather};

/// The counts fit the first-level cache, and one cell in 64 holds a cut.
const CELL_BITS: u32 = 13;
const CELLS: usize = 1 << CELL_BITS;

/// In place of a quantile: the row's cell holds a cut.
const UNDECIDED: u8 = u8::MAX;

/// A column cut as [`Ties::quantile_ends`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quantiles {
    /// The sorted position at which each quantile ends.
    pub ends: Vec<usize>,
    /// The quantile of each row.
    pub of_rows: Vec<u8>,
}

impl Quantiles {
    /// Those of a column that is ranked.
    pub fn of_ranking(ranking: &Ranking) -> Self {
        let ends = Ties { rows: ranking.len(), ranges: ranking.ties() }.quantile_ends();
        let (mut of_rows, mut start) = (vec![0; ranking.len()], 0);
        for (quantile, &end) in ends.iter().enumerate() {
            for &row in &ranking.order()[start..end] {
                of_rows[row as usize] = quantile as u8;
            }
            start = end;
        }
        Self { ends, of_rows }
    }

    /// The same from at most [`MAX_ROWS`](crate::MAX_ROWS) values without NaN, in a quarter of the time of ranking
    /// them. It is `None` if one value, or a very narrow range of them, might fill a quantile.
    ///
    /// ```
    /// use depmeter_copula::{Quantiles, Ranking};
    ///
    /// let values = Vec::from_iter((0..10_000).map(|row| f64::from(row).sin()));
    /// assert_eq!(Quantiles::of_values(&values), Some(Quantiles::of_ranking(&Ranking::new(&values)?)));
    /// # Ok::<(), depmeter_copula::Error>(())
    /// ```
    pub fn of_values<T: Ordinal>(values: &[T]) -> Option<Self> {
        let histogram = Histogram::new(values)?;
        let rows = values.len();
        // A tie lies in one cell, so a cut that moves to an end of its tie stays within reach of that cell.
        let mut is_cut = vec![false; CELLS];
        for end in
            (Ties { rows, ranges: &[] }).quantile_ends().into_iter().filter(|&end| end < rows)
        {
            is_cut[histogram.cell_at(end)] = true;
        }
        let mut of_rows = histogram.mark(&is_cut);
        let undecided = rows_with(&of_rows, UNDECIDED);
        let sorted = sort(&gather(values, &undecided));
        let cut_cells = (0..CELLS).filter(|&cell| is_cut[cell]);
        let positions = Vec::from_iter(cut_cells.flat_map(|cell| histogram.positions(cell)));
        let in_column =
            |tie: &Range<u32>| positions[tie.start as usize]..positions[tie.end as usize - 1] + 1;
        let ties = Vec::from_iter(sorted.ties.iter().map(in_column));
        let ends = Ties { rows, ranges: &ties }.quantile_ends();
        if ends.len() < QUANTILES {
            return None;
        }
        let mut quantile = 0;
        for (&place, &position) in sorted.order.iter().zip(&positions) {
            while ends[quantile] <= position as usize {
                quantile += 1;
            }
            of_rows[undecided[place as usize] as usize] = quantile as u8;
        }
        Some(Self { ends, of_rows })
    }
}

struct Histogram {
    cells: Vec<u16>,
    /// The first sorted position of each cell, and then the number of rows.
    starts: Vec<u32>,
}

impl Histogram {
    /// Unless a cell holds as many rows as a quantile.
    fn new<T: Ordinal>(values: &[T]) -> Option<Self> {
        if values.len() <= QUANTILES || has_frequent_value(values) {
            return None;
        }
        let cell = |estimate: u32| (estimate >> (32 - CELL_BITS)) as u16;
        let cells = Quantiser::fit(values).estimates(values, cell);
        let mut counts = [0_u32; CELLS];
        for_each_batched(&cells, |cell| counts[usize::from(cell) % CELLS] += 1);
        let mut starts = vec![0];
        for (cell, count) in counts.into_iter().enumerate() {
            if count as usize >= values.len() / QUANTILES {
                return None;
            }
            starts.push(starts[cell] + count);
        }
        Some(Self { cells, starts })
    }

    fn positions(&self, cell: usize) -> Range<u32> {
        self.starts[cell]..self.starts[cell + 1]
    }

    fn cell_at(&self, position: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= position) - 1
    }

    /// For each row, the number of cut cells below its own, or [`UNDECIDED`] in one of those.
    fn mark(&self, is_cut: &[bool]) -> Vec<u8> {
        let (mut of_cells, mut below) = ([0; CELLS], 0);
        for (of_cell, &is_cut) in of_cells.iter_mut().zip(is_cut) {
            *of_cell = if is_cut { UNDECIDED } else { below };
            below += u8::from(is_cut);
        }
        self.cells.iter().map(|&cell| of_cells[usize::from(cell) % CELLS]).collect()
    }
}

/// A look at a few rows spares most columns with large ties the whole histogram.
fn has_frequent_value<T: Ordinal>(values: &[T]) -> bool {
    const PROBES: usize = 256;
    const FREQUENT: usize = 8;
    let mut keys = Vec::from_iter(probes(values, PROBES));
    keys.sort_unstable();
    keys.windows(FREQUENT).any(|keys| keys[0] == keys[FREQUENT - 1])
}

fn rows_with(marks: &[u8], wanted: u8) -> Vec<u32> {
    let mut rows = Vec::new();
    let (chunks, rest) = marks.as_chunks::<64>();
    vectorize!(simd => for (chunk, first) in chunks.iter().zip((0..).step_by(64)) {
        let mut found = u8x64::from_slice(simd, chunk).simd_eq(wanted).to_bitmask();
        while found != 0 {
            rows.push(first + found.trailing_zeros());
            found &= found - 1;
        }
    });
    let rest = rest.iter().zip(64 * chunks.len() as u32..);
    rows.extend(rest.filter(|(mark, _)| **mark == wanted).map(|(_, row)| row));
    rows
}
