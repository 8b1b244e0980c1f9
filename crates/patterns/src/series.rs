//! Series with memory. Two draws of one are unrelated, though ordinary tests say otherwise.

use crate::draws::Draws;

/// A kind of series.
#[derive(Clone, Copy, Debug)]
pub struct Process {
    /// Its name.
    pub name: &'static str,
    draw: fn(&mut Draws, usize) -> Vec<f64>,
}

/// The rows in each cluster of the process `clusters`.
pub const CLUSTER_ROWS: usize = 20;

/// Steady, with the variance 1.
fn autoregressive(draws: &mut Draws, rows: usize, correlation: f64) -> Vec<f64> {
    let mut value = draws.normal();
    let step = |_| {
        value = correlation * value + (1.0 - correlation * correlation).sqrt() * draws.normal();
        value
    };
    (0..rows).map(step).collect()
}

fn walk(draws: &mut Draws, rows: usize, drift: f64) -> Vec<f64> {
    let mut value = 0.0;
    let step = |_| {
        value += drift + draws.normal();
        value
    };
    (0..rows).map(step).collect()
}

const fn process(name: &'static str, draw: fn(&mut Draws, usize) -> Vec<f64>) -> Process {
    Process { name, draw }
}

/// An AR(1) series with the coefficient 0.95.
pub const SLOW: Process = process("AR(1), 0.95", |draws, rows| autoregressive(draws, rows, 0.95));

/// All kinds.
pub const PROCESSES: [Process; 14] = [
    process("AR(1), 0.5", |draws, rows| autoregressive(draws, rows, 0.5)),
    SLOW,
    process("AR(1), 0.99", |draws, rows| autoregressive(draws, rows, 0.99)),
    process("walk", |draws, rows| walk(draws, rows, 0.0)),
    process("walk with drift", |draws, rows| walk(draws, rows, 0.3)),
    process("trend plus noise", |draws, rows| {
        (0..rows).map(|row| 4.0 * row as f64 / rows as f64 + draws.normal()).collect()
    }),
    process("walk plus noise", |draws, rows| {
        walk(draws, rows, 0.0)
            .iter()
            .map(|value| 3.0 * value / (rows as f64).sqrt() + draws.normal())
            .collect()
    }),
    process("smoothed noise", |draws, rows| {
        let noise = autoregressive(draws, rows + 39, 0.0);
        let weight = |at: usize| (std::f64::consts::PI * at as f64 / 39.0).sin().powi(2);
        noise
            .windows(40)
            .map(|window| window.iter().enumerate().map(|(at, value)| weight(at) * value).sum())
            .collect()
    }),
    process("changing volatility", |draws, rows| {
        autoregressive(draws, rows, 0.98).iter().map(|level| level.exp() * draws.normal()).collect()
    }),
    process("two regimes", |draws, rows| {
        let mut is_high = false;
        let step = |_| {
            is_high ^= draws.uniform() < 0.03;
            f64::from(is_high)
        };
        (0..rows).map(step).collect()
    }),
    process("clusters", |draws, rows| {
        let levels = autoregressive(draws, rows.div_ceil(CLUSTER_ROWS), 0.0);
        (0..rows).map(|row| levels[row / CLUSTER_ROWS] + 0.5 * draws.normal()).collect()
    }),
    process("mostly zeros", |draws, rows| {
        let levels = autoregressive(draws, rows, 0.98);
        levels.iter().map(|level| (level - 0.5).max(0.0) * (2.0 + draws.uniform())).collect()
    }),
    process("rounded and slow", |draws, rows| {
        autoregressive(draws, rows, 0.99).iter().map(|level| (3.0 * level).round()).collect()
    }),
    process("daily cycle", |draws, rows| {
        let start = (24.0 * draws.uniform()).floor();
        let of_hour = |row: usize| {
            let angle = std::f64::consts::TAU * (start + row as f64) / 24.0;
            angle.sin() + 0.7 * (2.0 * angle).cos()
        };
        let levels = autoregressive(draws, rows, 0.9);
        levels.iter().enumerate().map(|(row, level)| level + of_hour(row)).collect()
    }),
];

impl Process {
    /// One series.
    pub fn sample(&self, rows: usize, seed: u64) -> Vec<f64> {
        (self.draw)(&mut Draws::new(seed), rows)
    }
}
