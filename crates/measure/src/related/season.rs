//! Cycles. Two unrelated series share the hours of the day, and the last few rows do not predict those.

use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};

use super::effective::lagged_sums;
use super::features::{Features, LANES, Lanes, products};
use super::memory::WATCHED;

/// The longest cycle: a year of days. It must fit this many times into the rows that are searched.
const MAX_PERIOD: usize = 370;
const LEAST_CYCLES: usize = 4;
const SEARCHED_ROWS: usize = 2048;

/// The sums of so many lags stay in registers.
const LAGS_A_PASS: usize = 8 * LANES;

/// An autocorrelation shows a cycle from so many standard errors.
const CLEAR: f32 = 3.8;

/// The lanes in which cycles are sought in turn: a day and a week in the level, say, and then a day
/// in the spread.
const ROUNDS: [usize; 3] = [0, 0, 1];

/// A row's usual value is the mean of those so many cycles before and after it.
const REACH: usize = 6;

/// The innovations, less what those of other cycles predict. If they have gaps, they stand at `ticks`.
pub(super) fn remove(mut innovations: Features, ticks: Option<&[u32]>) -> Features {
    let mut without_cycle = None;
    for lane in ROUNDS {
        if lane >= innovations.count || without_cycle == Some(lane) {
            continue;
        }
        let spaced = ticks.map(|ticks| spread(&innovations.rows, ticks));
        let grid = spaced.as_ref().unwrap_or(&innovations.rows);
        let Some(period) = period(grid, lane) else {
            without_cycle = Some(lane);
            continue;
        };
        let mut usual = usual(grid, period);
        if let Some(ticks) = ticks {
            usual = depmeter_copula::gather(&usual, ticks);
        }
        let (mut products, mut squares) = ([0.0_f64; LANES], [1e-30_f64; LANES]);
        vectorize!(_ => for (row, usual) in innovations.rows.iter().zip(&usual) {
            for lane in 0..LANES {
                products[lane] += f64::from(row[lane] * usual[lane]);
                squares[lane] += f64::from(usual[lane] * usual[lane]);
            }
        });
        let slopes: Lanes = std::array::from_fn(|lane| (products[lane] / squares[lane]) as f32);
        for (row, usual) in innovations.rows.iter_mut().zip(&usual) {
            *row = std::array::from_fn(|lane| row[lane] - slopes[lane] * usual[lane]);
        }
        innovations.period = innovations.period.or(Some(period));
    }
    innovations
}

/// Each row at its tick, with zeros in the gaps.
pub(super) fn spread(rows: &[Lanes], ticks: &[u32]) -> Vec<Lanes> {
    let mut grid = vec![Lanes::default(); ticks.last().map_or(0, |&last| last as usize + 1)];
    for (row, &tick) in rows.iter().zip(ticks) {
        grid[tick as usize] = *row;
    }
    grid
}

/// For each row, the sum of those up to [`REACH`] cycles before and after it.
fn usual(grid: &[Lanes], period: usize) -> Vec<Lanes> {
    let mut usual = vec![Lanes::default(); grid.len()];
    for shift in (1..=REACH).map(|cycles| cycles * period).filter(|&shift| shift < grid.len()) {
        add(&mut usual[shift..], grid);
        add(&mut usual, &grid[shift..]);
    }
    usual
}

/// How many times their due the products of two series are when shifted by whole cycles. A cycle that
/// changes is never taken out in full, and what is left of it shows there as it does at no shift.
///
/// So many of the rows are `filled`, and the others are gaps.
pub(super) fn inflation(
    [x, y]: [&Features; 2],
    [x_rows, y_rows]: [&[Lanes]; 2],
    filled: usize,
) -> f64 {
    let Some(period) = x.period.zip(y.period).map(|(x, y)| x.min(y)) else { return 1.0 };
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
    (1.5 * squares / count.max(1.0)).max(1.0)
}

fn add(sums: &mut [Lanes], rows: &[Lanes]) {
    sums.as_flattened_mut()
        .iter_mut()
        .zip(rows.as_flattened())
        .for_each(|(sum, value)| *sum += value);
}

/// The lag whose first few multiples have the highest autocorrelation, if that is clear.
fn period(rows: &[Lanes], lane: usize) -> Option<usize> {
    let mut values: Vec<f32> = rows.iter().take(SEARCHED_ROWS).map(|row| row[lane]).collect();
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
    let (length, longest) = (values.len(), (values.len() / 2).min(MAX_PERIOD));
    values.resize(length + longest + LAGS_A_PASS, 0.0);
    let mut sums = vec![0.0; (longest + 1).next_multiple_of(LAGS_A_PASS)];
    vectorize!(simd => for (pass, totals) in sums.chunks_mut(LAGS_A_PASS).enumerate() {
        let mut parts = [f32x8::splat(simd, 0.0); LAGS_A_PASS / LANES];
        let first = pass * LAGS_A_PASS;
        for (&value, later) in values[..length - first].iter().zip(values[first..].windows(LAGS_A_PASS)) {
            for (part, later) in parts.iter_mut().zip(later.as_chunks::<LANES>().0) {
                *part = f32x8::from_slice(simd, later).mul_add(value, *part);
            }
        }
        for (part, totals) in parts.iter().zip(totals.chunks_mut(LANES)) {
            part.store_slice(totals);
        }
    });
    let (mut best, mut highest) = (None, CLEAR * sums[0] / (length as f32).sqrt());
    for period in 2..=longest.min(length / LEAST_CYCLES) {
        let count = (longest / period).min(REACH);
        let sum: f32 = (1..=count).map(|multiple| sums[multiple * period]).sum();
        let evidence = sum / (count as f32).sqrt();
        if evidence > highest {
            (best, highest) = (Some(period), evidence);
        }
    }
    best
}
