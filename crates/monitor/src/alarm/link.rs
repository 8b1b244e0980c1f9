//! What is normal for two columns. It is learnt once, so that a slow fade cannot become normal.

use depmeter_stattests::tails;

use super::block::{CELLS, Cells, FEATURES, UNSIGNED};

/// Fewer blocks than this tell nothing of a spread.
const LEAST_BLOCKS: usize = 5;

/// A smaller correlation is no link to raise an alarm about, however sure it is.
const LEAST_CORRELATION: f64 = 0.12;

/// No correlation, and no share of a link, is taken to be steadier than this.
const LEAST_DEVIATION: f64 = 0.1;

/// The mean and the spread of some values in their order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    pub(super) count: f64,
    pub(super) mean: f64,
    /// Widened for the correlation of neighbours, so that it holds for sums.
    pub(super) deviation: f64,
}

impl Moments {
    /// NaN is left out.
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        if values.len() < LEAST_BLOCKS {
            return None;
        }
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let products: f64 = values.windows(2).map(|two| (two[0] - mean) * (two[1] - mean)).sum();
        let autocorrelation = (products / squares.max(1e-12)).clamp(0.0, 0.7);
        let variance = squares / (count - 1.0) * (1.0 + autocorrelation) / (1.0 - autocorrelation);
        Some(Self { count, mean, deviation: variance.sqrt() })
    }

    /// The standard error of the mean.
    pub(super) fn error(self) -> f64 {
        self.deviation / self.count.sqrt()
    }

    /// The deviation, raised by half its standard error. One that is learnt too low costs more false alarms than one
    /// too high saves.
    pub(super) fn safe_deviation(self) -> f64 {
        self.deviation * (1.0 + 0.5 / (2.0 * self.count).sqrt())
    }
}

/// The pattern of correlations that two columns had.
pub(super) struct Link {
    /// The weight and the normal value of each cell that differs from 0.
    cells: Vec<Cell>,
    /// One over the variance of its [`reading`](Self::reading), or 0 if there is no link.
    pub(super) weight: f64,
}

struct Cell {
    index: usize,
    mean: f64,
    weight: f64,
}

impl Link {
    /// A cell that is 0 would seem to be lost as soon as the learning ends. That has the chance `risk`.
    pub(super) fn learn<'b>(blocks: impl Iterator<Item = &'b Cells> + Clone, risk: f64) -> Self {
        let mut link = Self { cells: Vec::new(), weight: 0.0 };
        for index in 0..CELLS {
            let Some(moments) = Moments::of(blocks.clone().map(|cells| cells[index].into())) else {
                continue;
            };
            let (mean, deviation) = (moments.mean, moments.deviation.max(LEAST_DEVIATION));
            let (t, freedom) = (mean / deviation * moments.count.sqrt(), moments.count - 1.0);
            let p_value = tails::correlation(t / (t * t + freedom).sqrt(), freedom);
            if p_value * CELLS as f64 <= risk && mean.abs() >= LEAST_CORRELATION {
                link.cells.push(Cell { index, mean, weight: mean / (deviation * deviation) });
            }
        }
        let mean =
            |index: usize| link.cells.iter().find(|cell| cell.index == index).map(|cell| cell.mean);
        let (signed, unsigned) = (mean(0).unwrap_or(0.0), mean(UNSIGNED).unwrap_or(0.0));
        if unsigned > signed.abs() {
            // The sign that the straight correlations had while learning was chance.
            link.cells.retain(|cell| cell.index != 0 && cell.index != FEATURES * FEATURES);
        } else {
            link.cells.retain(|cell| cell.index != UNSIGNED);
        }
        let shares = Moments::of(blocks.map(|cells| link.share(cells)));
        link.weight = shares.map_or(0.0, |shares| shares.deviation.max(LEAST_DEVIATION).powi(-2));
        link
    }

    /// For a link, the share of it that a block has: 1 is normal, 0 lost and −1 reversed. Without a
    /// link, the size of the plain correlation of the steps. NaN if the block does not tell.
    pub(super) fn reading(&self, cells: &Cells) -> f32 {
        if self.weight > 0.0 { self.share(cells) as f32 } else { cells[0].abs() }
    }

    /// The least-squares fit of the normal pattern to that of a block.
    fn share(&self, cells: &Cells) -> f64 {
        let (mut found, mut in_control) = (0.0, 0.0);
        for cell in self.cells.iter().filter(|cell| !cells[cell.index].is_nan()) {
            found += cell.weight * f64::from(cells[cell.index]);
            in_control += cell.weight * cell.mean;
        }
        found / in_control
    }
}
