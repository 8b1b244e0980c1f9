//! Periods that the autocorrelations show. Two unrelated series may share a cycle, which the last few rows
//! do not predict.

use std::f32::consts::SQRT_2;

use depmeter_copula::gather;
use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};

use crate::effective_size::lagged_sums;
use crate::features::{FeatureRows, LANES, Lanes, products};
use crate::serial::WATCHED;

/// The longest cycle: a year of days. It must fit this many times into the rows that are searched.
const MAX_PERIOD: usize = 370;
const LEAST_CYCLES: usize = 4;
const SEARCHED_ROWS: usize = 2048;

/// The sums of this many lags stay in registers.
const LAGS_A_PASS: usize = 8 * LANES;

/// An autocorrelation shows a cycle from this many standard errors.
const CLEAR: f32 = 3.8;

/// Values are cut at this many times their mean size, so that a few jumps neither hide a cycle nor make one.
const CLIP: f32 = 2.0;

/// The lanes in which cycles are sought in turn: a day and a week in the level, say, and then a day
/// in the spread.
const ROUNDS: [usize; 3] = [0, 0, 1];

/// A row's seasonal mean is the mean of those this many cycles before and after it.
const REACH: usize = 6;

/// The period of a cycle in the first feature. If there are gaps, the rows stand at `ticks`.
///
/// It is sought in the steps, where no trend hides it. Those of any smooth series resemble each
/// other, but only with a cycle do they differ after half of it.
pub(crate) fn find(features: &FeatureRows, ticks: Option<&[u32]>) -> Option<usize> {
    let mut steps = vec![0.0];
    for (row, pair) in features.rows.windows(2).enumerate().take(SEARCHED_ROWS - 1) {
        let is_next = ticks.is_none_or(|ticks| ticks[row + 1] == ticks[row] + 1);
        steps.push(if is_next { pair[1][0] - pair[0][0] } else { 0.0 });
    }
    let correlations = Correlations::new(steps, ticks);
    correlations.best(|period| {
        let halfway = correlations.evidence(period, period / 2);
        correlations.evidence(period, 0) - halfway > CLEAR * SQRT_2
    })
}

/// The features less their mean at each phase of a cycle. They are no longer orthonormal.
pub(crate) fn deseasonalised(
    features: &FeatureRows,
    period: usize,
    ticks: Option<&[u32]>,
) -> FeatureRows {
    let phase = |row: usize| ticks.map_or(row as u32, |ticks| ticks[row]) % period as u32;
    let phases: Vec<u32> = (0..features.rows.len()).map(phase).collect();
    FeatureRows { period: Some(period), ..features.within(&phases) }
}

/// The innovations, less what those of other cycles predict. If they have gaps, they stand at `ticks`.
pub(crate) fn remove(mut innovations: FeatureRows, ticks: Option<&[u32]>) -> FeatureRows {
    let mut without_cycle = None;
    for lane in ROUNDS {
        if lane >= innovations.count || without_cycle == Some(lane) {
            continue;
        }
        let values = innovations.rows.iter().take(SEARCHED_ROWS).map(|row| row[lane]).collect();
        let Some(period) = Correlations::new(values, ticks).best(|_| true) else {
            without_cycle = Some(lane);
            continue;
        };
        let seasonal = match ticks {
            Some(ticks) => gather(&seasonal_sums(&spread(&innovations.rows, ticks), period), ticks),
            None => seasonal_sums(&innovations.rows, period),
        };
        let (mut products, mut squares) = ([0.0_f64; LANES], [1e-30_f64; LANES]);
        vectorize!(_ => for (row, seasonal) in innovations.rows.iter().zip(&seasonal) {
            for lane in 0..LANES {
                products[lane] += f64::from(row[lane] * seasonal[lane]);
                squares[lane] += f64::from(seasonal[lane] * seasonal[lane]);
            }
        });
        let slopes: Lanes = std::array::from_fn(|lane| (products[lane] / squares[lane]) as f32);
        for (row, seasonal) in innovations.rows.iter_mut().zip(&seasonal) {
            *row = std::array::from_fn(|lane| row[lane] - slopes[lane] * seasonal[lane]);
        }
        innovations.period = innovations.period.or(Some(period));
    }
    innovations
}

/// Each row at its tick, with zeros in the gaps.
pub(crate) fn spread<T: Copy + Default>(rows: &[T], ticks: &[u32]) -> Vec<T> {
    let mut grid = vec![T::default(); ticks.last().map_or(0, |&last| last as usize + 1)];
    for (row, &tick) in rows.iter().zip(ticks) {
        grid[tick as usize] = *row;
    }
    grid
}

/// For each row, the sum of those up to [`REACH`] cycles before and after it.
fn seasonal_sums(grid: &[Lanes], period: usize) -> Vec<Lanes> {
    let mut seasonal = vec![Lanes::default(); grid.len()];
    for shift in (1..=REACH).map(|cycles| cycles * period).filter(|&shift| shift < grid.len()) {
        add(&mut seasonal[shift..], grid);
        add(&mut seasonal, &grid[shift..]);
    }
    seasonal
}

/// The shorter of two periods, unless they have no factor in common and so drift past each other.
pub(crate) fn shared_period(x: &FeatureRows, y: &FeatureRows) -> Option<usize> {
    let (x, y) = x.period.zip(y.period)?;
    (2..=x.min(y)).any(|factor| x % factor == 0 && y % factor == 0).then_some(x.min(y))
}

/// How many times their due the products of two series are when shifted by whole cycles. A cycle that
/// changes is never taken out in full, and what is left of it shows there as it does at no shift.
///
/// `filled` is the number of rows that are no gaps.
pub(crate) fn inflation(
    [x, y]: [&FeatureRows; 2],
    [x_rows, y_rows]: [&[Lanes]; 2],
    filled: usize,
) -> f64 {
    // Where both have lost the same means, fewer rows are free.
    let least = 1.0 / (1.0 - x.absorbed.min(y.absorbed).min(0.9));
    let Some(period) = shared_period(x, y) else { return least };
    let (unshifted, rows) = (products(x_rows, y_rows), x_rows.len());
    let (mut squares, mut count) = (0.0, 0.0_f64);
    for shift in (1..=REACH / 2).map(|cycles| cycles * period).filter(|&shift| 2 * shift < rows) {
        let met = (rows - shift) as f64 * (filled as f64 / rows as f64).powi(2);
        let [x_sums, y_sums] = [x_rows, y_rows].map(|own| lagged_sums(own, &own[shift..], 1));
        for sums in [products(x_rows, &y_rows[shift..]), products(&x_rows[shift..], y_rows)] {
            for a in 0..x.count.min(WATCHED) {
                for b in 0..y.count.min(WATCHED) {
                    // A true link shows at the shift too, as far as each side repeats itself there.
                    let autocorrelation = f64::from(x_sums[a] + y_sums[b]) / (2 * filled) as f64;
                    let left = sums[a][b] - autocorrelation * unshifted[a][b];
                    squares += left * left / met;
                    count += 1.0;
                }
            }
        }
    }
    // A mean of so few squares may well be too small by a third.
    (1.5 * squares / count.max(1.0)).max(least)
}

fn add(sums: &mut [Lanes], rows: &[Lanes]) {
    sums.as_flattened_mut()
        .iter_mut()
        .zip(rows.as_flattened())
        .for_each(|(sum, value)| *sum += value);
}

/// The autocorrelations of a series, in standard errors.
struct Correlations {
    /// From the lag 0 on.
    by_lag: Vec<f32>,
    longest_period: usize,
}

impl Correlations {
    fn new(mut values: Vec<f32>, ticks: Option<&[u32]>) -> Self {
        centre(&mut values);
        let size = values.iter().map(|value| value.abs()).sum::<f32>() / values.len() as f32;
        values.iter_mut().for_each(|value| *value = value.min(CLIP * size).max(-CLIP * size));
        centre(&mut values);
        if let Some(ticks) = ticks {
            values = spread(&values, &ticks[..values.len()]);
        }
        let (length, longest) = (values.len(), (values.len() / 2).min(MAX_PERIOD));
        values.resize(length + longest + LAGS_A_PASS, 0.0);
        let mut sums = vec![0.0; (longest + 1).next_multiple_of(LAGS_A_PASS)];
        vectorize!(simd => for (pass, totals) in sums.chunks_mut(LAGS_A_PASS).enumerate() {
            let mut parts = [f32x8::splat(simd, 0.0); LAGS_A_PASS / LANES];
            let first = pass * LAGS_A_PASS;
            let windows = values[first..].windows(LAGS_A_PASS);
            for (&value, later) in values[..length - first].iter().zip(windows) {
                for (part, later) in parts.iter_mut().zip(later.as_chunks::<LANES>().0) {
                    *part = f32x8::from_slice(simd, later).mul_add(value, *part);
                }
            }
            for (part, totals) in parts.iter().zip(totals.chunks_mut(LANES)) {
                part.store_slice(totals);
            }
        });
        let scale = (length as f32).sqrt() / sums[0].max(f32::MIN_POSITIVE.sqrt());
        Self {
            by_lag: sums[..=longest].iter().map(|sum| sum * scale).collect(),
            longest_period: longest.min(length / LEAST_CYCLES),
        }
    }

    /// Of the first few multiples of a period together, each taken a number of rows `early`.
    fn evidence(&self, period: usize, early: usize) -> f32 {
        let count = ((self.by_lag.len() - 1) / period).min(REACH);
        let sum: f32 = (1..=count).map(|multiple| self.by_lag[multiple * period - early]).sum();
        sum / (count as f32).sqrt()
    }

    /// The allowed period with the most evidence, if that is clear.
    fn best(&self, is_allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let (mut best, mut highest) = (None, CLEAR);
        for period in 2..=self.longest_period {
            let evidence = self.evidence(period, 0);
            if evidence > highest && is_allowed(period) {
                (best, highest) = (Some(period), evidence);
            }
        }
        best
    }
}

fn centre(values: &mut [f32]) {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
}
