//! Cycles. Two unrelated series share the hours of the day, and the last few rows do not predict those.

use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};

use super::features::{Features, LANES, Lanes, products};

/// The longest cycle: a year of days. It must fit this many times into the rows that are searched.
const MAX_PERIOD: usize = 370;
const LEAST_CYCLES: usize = 4;
const SEARCHED_ROWS: usize = 2048;

/// An autocorrelation shows a cycle from so many standard errors.
const CLEAR: f32 = 3.8;

/// The lanes in which cycles are sought in turn: a day and a week in the level, say, and then a day
/// in the spread.
const ROUNDS: [usize; 3] = [0, 0, 1];

/// A row's usual value is the mean of those so many cycles before and after it.
const REACH: usize = 6;

/// The innovations, less what those of other cycles predict.
pub(super) fn remove(mut innovations: Features) -> Features {
    let mut without_cycle = None;
    for lane in ROUNDS {
        let is_open = lane < innovations.count && without_cycle != Some(lane);
        let Some(period) = is_open.then(|| period(&innovations.rows, lane)).flatten() else {
            without_cycle = Some(lane);
            continue;
        };
        let rows = &innovations.rows;
        let mut usual = vec![Lanes::default(); rows.len()];
        for shift in (1..=REACH).map(|cycles| cycles * period).filter(|&shift| shift < rows.len()) {
            add(&mut usual[shift..], rows);
            add(&mut usual, &rows[shift..]);
        }
        let (mut products, mut squares) = ([0.0_f64; LANES], [1e-30_f64; LANES]);
        vectorize!(_ => for (row, usual) in rows.iter().zip(&usual) {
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

/// How many times their due the products of two series are when shifted by whole cycles. A cycle that
/// changes is never taken out in full, and what is left of it shows there as it does at no shift.
pub(super) fn inflation([x, y]: [&Features; 2], [x_rows, y_rows]: [&[Lanes]; 2]) -> f64 {
    let Some(period) = x.period.zip(y.period).map(|(x, y)| x.min(y)) else { return 1.0 };
    let (mut sum, mut count) = (0.0, 0.0_f64);
    for shift in
        (1..=REACH / 2).map(|cycles| cycles * period).filter(|&shift| 2 * shift < x_rows.len())
    {
        for sums in [products(x_rows, &y_rows[shift..]), products(&x_rows[shift..], y_rows)] {
            sum +=
                (sums[0][0].powi(2) + sums[0][1].powi(2) + sums[1][0].powi(2) + sums[1][1].powi(2))
                    / (x_rows.len() - shift) as f64;
            count += 4.0;
        }
    }
    // A mean of so few squares may well be too small by a third.
    (1.5 * sum / count.max(1.0)).max(1.0)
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
    let longest = (values.len() / 2).min(MAX_PERIOD);
    let mut sums = vec![0.0; longest + 1];
    let earlier = values.as_chunks::<{ 4 * LANES }>().0;
    vectorize!(simd => for (lag, total) in sums.iter_mut().enumerate() {
        let mut parts = [f32x8::splat(simd, 0.0); 4];
        for (earlier, later) in earlier.iter().zip(values[lag..].as_chunks::<{ 4 * LANES }>().0) {
            for (at, part) in parts.iter_mut().enumerate() {
                let [earlier, later] = [&earlier[at * LANES..][..LANES], &later[at * LANES..][..LANES]];
                *part = f32x8::from_slice(simd, earlier).mul_add(f32x8::from_slice(simd, later), *part);
            }
        }
        *total = (parts[0] + parts[1] + parts[2] + parts[3]).reduce_sum();
    });
    let evidence = |period: usize| {
        let multiples = sums.iter().step_by(period).skip(1).take(REACH);
        multiples.clone().sum::<f32>() * (values.len() as f32 / multiples.count() as f32).sqrt()
            / sums[0]
    };
    let periods =
        (2..=longest.min(values.len() / LEAST_CYCLES)).map(|period| (evidence(period), period));
    periods
        .filter(|&(evidence, _)| evidence > CLEAR)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, period)| period)
}
