//! A cheap, never decreasing estimate of a column's distribution function.
//!
//! Radix passes are fast only on keys that are spread evenly. The key of a float is roughly its
//! logarithm, so a broken line through the histogram of a few keys evens out heavy tails too.

use depmeter_simd::vectorize;

use crate::Ordinal;

const MAX_CELL_BITS: u32 = 10;

/// Rows for each probe, and probes for each cell. The estimate need only be right to a small
/// factor.
const ROWS_PER_PROBE: usize = 8;
const PROBES_PER_CELL: usize = 4;

/// Rows whose offsets stay in the first-level cache between the two steps of an estimate.
const BLOCK: usize = 1024;

/// A sentinel such as −999 among time stamps would squeeze them into one cell. The axis leaves out
/// extremes that stretch it by more than this factor, as judged from `CORE_PROBES` probes.
const FAR: u64 = 64;
const CORE_PROBES: usize = 48;

pub(crate) struct Quantiser {
    axis: Axis,
    cell_bits: u32,
    cells: Vec<Cell>,
}

/// Maps the probed range of keys linearly onto 32 bits.
#[derive(Clone, Copy)]
struct Axis {
    /// Magnitudes below this count as zero. Otherwise the thousand unused powers of two between
    /// the negative and the positive floats would take up nearly all cells.
    gap: i64,
    low: i64,
    high: i64,
    shift: u32,
}

/// The share of the 32-bit range that one cell of the axis receives.
#[derive(Clone, Copy)]
struct Cell {
    start: u32,
    width: u32,
}

impl Quantiser {
    pub(crate) fn fit<T: Ordinal>(values: &[T]) -> Self {
        let cell_bits = (values.len() / ROWS_PER_PROBE / PROBES_PER_CELL).max(2).ilog2();
        let cell_bits = cell_bits.min(MAX_CELL_BITS);
        let probes: Vec<i64> = probes(values, PROBES_PER_CELL << cell_bits).collect();
        let axis = Axis::spanning(&probes);

        // One extra probe in each cell leaves room for the values that no probe met.
        let mut counts = vec![1_u32; 1 << cell_bits];
        for &key in &probes {
            counts[(axis.offset(key) >> (32 - cell_bits)) as usize] += 1;
        }
        let unit = u32::MAX / (probes.len() + counts.len()) as u32;
        let mut end = 0;
        let cells = counts.iter().map(|count| {
            let cell = Cell { start: end, width: count * unit };
            end += cell.width;
            cell
        });
        Self { axis, cell_bits, cells: cells.collect() }
    }

    /// The estimated distribution function of each value, as a fraction of 2³², of which `narrow` keeps a part.
    pub(crate) fn estimates<T: Ordinal, E>(
        &self,
        values: &[T],
        narrow: impl Fn(u32) -> E,
    ) -> Vec<E> {
        let axis = self.axis;
        let cell_bits = self.cell_bits;
        let cells = self.cells.as_slice();
        let mut estimates = Vec::with_capacity(values.len());
        let mut offsets = [0; BLOCK];
        vectorize!(_ => for block in values.chunks(BLOCK) {
            for (offset, value) in offsets.iter_mut().zip(block) {
                *offset = axis.offset(value.key());
            }
            estimates.extend(offsets[..block.len()].iter().map(|&offset| {
                let scaled = u64::from(offset) << cell_bits;
                let cell = cells[(scaled >> 32) as usize];
                narrow(cell.start + ((u64::from(scaled as u32) * u64::from(cell.width)) >> 32) as u32)
            }));
        });
        estimates
    }
}

/// The keys of some rows. Steps of the golden ratio cover the rows evenly, and resonate with no
/// period in the data.
pub(crate) fn probes<T: Ordinal>(values: &[T], count: usize) -> impl Iterator<Item = i64> {
    (0..count as u32)
        .map(|step| (u64::from(step.wrapping_mul(0x9E37_79B9)) * values.len() as u64) >> 32)
        .map(|row| values[row as usize].key())
}

impl Axis {
    fn spanning(keys: &[i64]) -> Self {
        let magnitudes = keys.iter().filter(|&&key| key != 0).map(|key| key.saturating_abs());
        let gap = magnitudes.min().map_or(0, |smallest| smallest - 1);
        let low = close_gap(keys.iter().copied().min().unwrap_or(0), gap);
        let high = close_gap(keys.iter().copied().max().unwrap_or(0), gap);
        let (low, high) = core(keys, gap)
            .filter(|core| core.1.abs_diff(core.0) < high.abs_diff(low) / FAR)
            .unwrap_or((low, high));
        // A step beyond each end keeps outliers apart from a tie at that end.
        let (low, high) = (low.saturating_sub(1), high.saturating_add(1));
        Self { gap, low, high, shift: high.abs_diff(low).leading_zeros() }
    }

    #[inline(always)]
    fn offset(self, key: i64) -> u32 {
        let key = close_gap(key, self.gap).max(self.low).min(self.high);
        ((key.wrapping_sub(self.low) as u64) << self.shift >> 32) as u32
    }
}

/// A generous range around all but the few most extreme values of some keys.
fn core(keys: &[i64], gap: i64) -> Option<(i64, i64)> {
    let mut few: Vec<i64> =
        keys.get(..CORE_PROBES)?.iter().map(|&key| close_gap(key, gap)).collect();
    few.sort_unstable();
    few.dedup();
    let [_, _, low, .., high, _, _] = few[..] else { return None };
    Some((
        low.saturating_sub_unsigned(high.abs_diff(low)),
        high.saturating_add_unsigned(high.abs_diff(low)),
    ))
}

#[inline(always)]
fn close_gap(key: i64, gap: i64) -> i64 {
    key - key.max(-gap).min(gap)
}
