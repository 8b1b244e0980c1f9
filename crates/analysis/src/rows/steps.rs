//! Batches that were stacked without a column to say so, as the classes of a collection often are.

use std::f64::consts::PI;
use std::ops::Range;

use depmeter_measure::related::Features;
use depmeter_stattests::tails;

use crate::vectors::dot;

/// The most steps, and the most columns that are asked.
const MAX_STEPS: usize = 4;
const MAX_COLUMNS: usize = 64;

/// A batch has at least so many rows.
const LEAST_ROWS: usize = 8;

/// Each step must explain so many residual variances more than two terms of a smooth curve do, which
/// the best of all cuts of noise would not. They must leave a mean correlation of neighbours below the
/// second number.
const MARGIN: f64 = 10.0;
const LEFT_MEMORY: f64 = 0.25;

/// A jump compares this share of the rows before a cut with as many after it.
const JUMPS_A_TABLE: usize = 25;

/// The chance that other columns jump so far, just where one of them does.
const COINCIDENCE: f64 = 1e-4;

/// The rows at which all columns step together, if that is all their memory.
pub(super) fn find(columns: &[Features]) -> Option<Vec<usize>> {
    let levels: Vec<Level> = columns.iter().take(MAX_COLUMNS).map(Level::new).collect();
    let (rows, count) = (levels.get(1)?.values.len(), levels.len() as f64);
    let (mut ends, mut best_lead, mut best) = (vec![0, rows], 0.0, None);
    for steps in 1..=MAX_STEPS {
        let cuts = batches(&ends).filter_map(|batch| best_cut(&levels, batch));
        let Some(cut) = cuts.max_by(|a, b| a.gain.total_cmp(&b.gain)) else { break };
        ends.insert(ends.partition_point(|&end| end < cut.row), cut.row);
        // An early cut may have fallen between two true ones.
        for at in 1..=steps {
            ends[at] =
                best_cut(&levels, ends[at - 1]..ends[at + 1]).map_or(ends[at], |cut| cut.row);
        }
        let memory = levels.iter().map(|level| level.left_memory(&ends)).sum::<f64>() / count;
        if memory >= LEFT_MEMORY || !are_shared(&levels, &ends) {
            continue;
        }
        let stepped: f64 = batches(&ends).map(|batch| explained(&levels, batch)).sum();
        let smooth: f64 = (1..=2 * steps).map(|wave| explained_by_wave(&levels, wave)).sum();
        let variance = (count - stepped).max(1e-9) / (count * rows as f64);
        let lead = (stepped - smooth) / variance - MARGIN * steps as f64;
        if lead > best_lead {
            (best_lead, best) = (lead, Some(ends[1..=steps].to_vec()));
        }
    }
    best
}

fn batches(ends: &[usize]) -> impl Iterator<Item = Range<usize>> {
    ends.windows(2).map(|ends| ends[0]..ends[1])
}

/// The first feature of a column, with the norm 1.
struct Level {
    values: Vec<f64>,
    /// Of the values before each row, and of all.
    sums: Vec<f64>,
}

impl Level {
    fn new(features: &Features) -> Self {
        let mut values = features.lane(0);
        let norm = dot(&values, &values).sqrt().max(1e-300);
        let (mut sums, mut sum) = (vec![0.0], 0.0);
        for value in &mut values {
            *value /= norm;
            sum += *value;
            sums.push(sum);
        }
        Self { values, sums }
    }

    fn sum(&self, rows: Range<usize>) -> f64 {
        self.sums[rows.end] - self.sums[rows.start]
    }

    /// The correlation of neighbours about the means of the batches. It is 1 if nothing is left.
    fn left_memory(&self, ends: &[usize]) -> f64 {
        let (mut products, mut squares) = (1e-9, 1e-9);
        for batch in batches(ends) {
            let mean = self.sum(batch.clone()) / batch.len() as f64;
            let left: Vec<f64> = self.values[batch].iter().map(|value| value - mean).collect();
            products += dot(&left, &left[1..]);
            squares += dot(&left, &left);
        }
        products / squares
    }

    fn squared_jump(&self, row: usize, width: usize) -> f64 {
        (self.sum(row..row + width) - self.sum(row - width..row)).powi(2)
    }

    /// The mean of that within the batches.
    fn usual_squared_jump(&self, ends: &[usize], width: usize) -> f64 {
        let (mut squares, mut count) = (1e-12, 0.0);
        for batch in batches(ends) {
            for row in batch.start + width..batch.end.saturating_sub(width) {
                squares += self.squared_jump(row, width);
                count += 1.0;
            }
        }
        squares / count
    }
}

/// Whether at each cut other columns jump beside the one that jumps most. Unrelated walks may each
/// look like steps, but do not take them on the same row.
fn are_shared(levels: &[Level], ends: &[usize]) -> bool {
    let shortest = batches(ends).map(|batch| batch.len()).min().unwrap_or(0);
    let width = (ends[ends.len() - 1] / JUMPS_A_TABLE).max(LEAST_ROWS).min(shortest);
    let usual: Vec<f64> =
        levels.iter().map(|level| level.usual_squared_jump(ends, width)).collect();
    ends[1..ends.len() - 1].iter().all(|&cut| {
        let (mut sum, mut largest) = (0.0, 0.0_f64);
        for (level, usual) in levels.iter().zip(&usual) {
            let square = level.squared_jump(cut, width) / usual;
            sum += square;
            largest = largest.max(square);
        }
        tails::chi_squared(sum - largest, levels.len() as f64 - 1.0) < COINCIDENCE
    })
}

/// The squares that the mean of some rows explains, in all columns.
fn explained(levels: &[Level], rows: Range<usize>) -> f64 {
    levels.iter().map(|level| level.sum(rows.clone()).powi(2)).sum::<f64>() / rows.len() as f64
}

/// The same for a cosine of so many half periods.
fn explained_by_wave(levels: &[Level], wave: usize) -> f64 {
    let rows = levels[0].values.len() as f64;
    let at = |row: usize| (PI * wave as f64 * (row as f64 + 0.5) / rows).cos();
    let cosine: Vec<f64> = (0..rows as usize).map(at).collect();
    levels.iter().map(|level| dot(&level.values, &cosine).powi(2)).sum::<f64>() * 2.0 / rows
}

struct Cut {
    row: usize,
    /// The further squares that it explains.
    gain: f64,
}

fn best_cut(levels: &[Level], batch: Range<usize>) -> Option<Cut> {
    let rows = batch.start + LEAST_ROWS..(batch.end + 1).saturating_sub(LEAST_ROWS);
    let length = batch.len() as f64;
    let before: Vec<f64> = rows.clone().map(|row| (row - batch.start) as i32 as f64).collect();
    // How far the sums before each row are from their share of the batch's sum.
    let mut squares = vec![0.0; rows.len()];
    for level in levels {
        let (start, mean) = (level.sums[batch.start], level.sum(batch.clone()) / length);
        for ((square, sum), before) in
            squares.iter_mut().zip(level.sums.get(rows.clone())?).zip(&before)
        {
            *square += (sum - start - before * mean).powi(2);
        }
    }
    let mut best: Option<Cut> = None;
    for ((row, square), before) in rows.zip(squares).zip(before) {
        let gain = square * length / (before * (length - before));
        if best.as_ref().is_none_or(|best| gain >= best.gain) {
            best = Some(Cut { row, gain });
        }
    }
    best
}
