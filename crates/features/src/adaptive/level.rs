//! One resolution of a side, and how far a few rows carry its features.

use ndarray::{Array1, ArrayView2, s};

/// A level is dropped if one row holds more than this share of a feature.
const MAX_ROW_SHARE: f64 = 0.5;

/// The first few features of a side, with the moments of their leverage. A row's *leverage* is
/// the sum of its squared features.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Level {
    /// The number of features, which is also the mean leverage.
    pub count: usize,
    /// The mean of the squared leverages.
    pub mean_square: f64,
    /// The mean of their cubes.
    pub mean_cube: f64,
    /// The largest leverage.
    pub largest: f64,
    /// Whether these are polynomials of a column with hardly a tie.
    pub is_smooth: bool,
}

impl Level {
    /// From each leverage, and the share of the rows that have it.
    #[inline(always)]
    pub fn new(count: usize, leverages: &[f64], shares: &[f64]) -> Self {
        // With several sums, no addition waits for the one before it.
        const PARTS: usize = 8;
        let (mut squares, mut cubes, mut largest) = ([0.0; PARTS], [0.0; PARTS], [0.0; PARTS]);
        let mut add = |part: usize, leverage: f64, share: f64| {
            squares[part] += share * leverage * leverage;
            cubes[part] += share * leverage * leverage * leverage;
            largest[part] = if leverage > largest[part] { leverage } else { largest[part] };
        };
        let [(leverages, last_leverages), (shares, last_shares)] =
            [leverages, shares].map(<[f64]>::as_chunks::<PARTS>);
        for (leverages, shares) in leverages.iter().zip(shares) {
            (0..PARTS).for_each(|part| add(part, leverages[part], shares[part]));
        }
        last_leverages
            .iter()
            .zip(last_shares)
            .for_each(|(&leverage, &share)| add(0, leverage, share));
        Self {
            count,
            mean_square: squares.iter().sum(),
            mean_cube: cubes.iter().sum(),
            largest: largest.into_iter().fold(0.0, f64::max),
            is_smooth: false,
        }
    }

    /// From the leverage of each row, and its share of the weight.
    pub fn of_rows(count: usize, leverages: &[f32], share: impl Fn(usize) -> f64) -> Self {
        let mut level = Self { count, ..Self::default() };
        for (row, &leverage) in leverages.iter().enumerate() {
            level.add(leverage.into(), share(row));
        }
        level
    }

    /// A level, with no rows yet, for each batch of terms of which some were `kept`.
    pub(crate) fn of_batches<T>(batches: &[Vec<T>], kept: &[usize]) -> Vec<Self> {
        let mut levels: Vec<Self> = Vec::new();
        let mut end = 0;
        for batch in batches {
            end += batch.len();
            let count = kept.partition_point(|&term| term < end);
            if count > levels.last().map_or(0, |level| level.count) {
                levels.push(Self { count, ..Self::default() });
            }
        }
        levels
    }

    /// Takes in some of the `rows`, given with one feature after another.
    pub(crate) fn add_rows(levels: &mut [Self], features: ArrayView2<'_, f64>, rows: usize) {
        let mut leverages = Array1::<f64>::zeros(features.ncols());
        let mut done = 0;
        for level in levels {
            for feature in features.slice(s![done..level.count, ..]).rows() {
                leverages.zip_mut_with(&feature, |leverage, value| *leverage += value * value);
            }
            done = level.count;
            for &leverage in &leverages {
                level.add(leverage, 1.0 / rows as f64);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, leverage: f64, share: f64) {
        self.mean_square += share * leverage * leverage;
        self.mean_cube += share * leverage * leverage * leverage;
        self.largest = if leverage > self.largest { leverage } else { self.largest };
    }

    /// Drops the levels, after the first, at which a feature singles out one or two rows.
    pub fn drop_fragile(levels: &mut Vec<Self>, rows: usize) {
        let is_sound = |level: &&Self| level.largest <= MAX_ROW_SHARE * rows as f64;
        levels.truncate(levels.iter().take_while(is_sound).count().max(1));
    }
}
