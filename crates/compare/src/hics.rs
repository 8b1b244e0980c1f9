//! High-contrast subspaces.

use depmeter_copula::invert;
use depmeter_measure::{DEFAULT_SEED, Error, JointMeasure, Random, Sample, TieShuffler};
use depmeter_simd::vectorize;

/// High-contrast subspaces (HiCS): how much the distribution of one column changes when the others
/// are restricted, from 0 to 1. Independent columns score about 1/√(rows in a slice), not 0.
///
/// Each iteration picks a reference column, and takes ⌊n·α^(1/d)⌋ consecutive sorted rows of each
/// other column. It finds the largest gap between the reference column's distribution function in
/// all rows and in the rows that lie in every block, or 1 if there are none. HiCS is the mean gap.
/// A seeded shuffle orders ties. Infinities are ordinary values.
///
/// **Cost.** One ranking a column, then O(n·d) for each iteration.
///
/// **P-value.** By permutation.
///
/// ```
/// use depmeter_compare::{Hics, JointMeasure};
///
/// let line = ndarray::Array2::from_shape_fn((1000, 2), |(row, _)| row as f64);
/// assert!(Hics::default().score(&line)? > 0.45);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Keller, Müller and Böhm, *HiCS: high contrast subspaces for density-based outlier ranking*, ICDE
/// 2012. The program in the MCDE experiments never puts the last row in a block and skips about
/// every second value of the distribution functions; this does neither.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Hics {
    iterations: usize,
    alpha: f64,
    seed: u64,
}

impl Default for Hics {
    fn default() -> Self {
        Self { iterations: 50, alpha: 0.1, seed: DEFAULT_SEED }
    }
}

impl Hics {
    /// Sets the number of iterations, from 1 to 1,000,000. The default is 50.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Sets α, in (0, 1). The default is 0.1.
    #[must_use]
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Sets the seed of the blocks and of the order within ties.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl JointMeasure for Hics {
    fn work(&self, rows: f64, columns: f64) -> f64 {
        (2.0 + 0.3 * columns) * rows * self.iterations as f64
    }

    fn validate(&self) -> Result<(), Error> {
        Error::check_range("iterations", 1..=1_000_000, self.iterations)?;
        Error::check_setting(
            self.alpha > 0.0 && self.alpha < 1.0,
            "alpha",
            "between 0 and 1",
            self.alpha,
        )
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        let share = self.alpha.powf(1.0 / sample.width() as f64);
        sample.require_ranks(((1.0 / share).ceil() as usize).max(10))?;
        let sample = sample.with_canonical_columns();
        let (rows, rankings) = (sample.rows(), sample.rankings());
        let block = (rows as f64 * share) as u32;
        let shuffler = TieShuffler::new(&sample, self.seed);
        let orders: Vec<_> = (0..sample.width()).map(|column| shuffler.order(column)).collect();
        let positions: Vec<Vec<u32>> = orders.iter().map(|order| invert(order)).collect();
        let ends: Vec<Vec<u32>> = rankings
            .iter()
            .map(|ranking| ranking.groups().map(|group| group.end as u32).collect())
            .collect();

        let mut blocks_met = vec![0_u32; rows];
        let mut inside = vec![0_u32; rows];
        let gaps = (0..self.iterations).map(|iteration| {
            vectorize!(_ => {
                let mut random = Random::new(self.seed, "slice", iteration as u64);
                let reference = random.up_to(orders.len() - 1);
                blocks_met.fill(1);
                for column in (0..orders.len()).filter(|&column| column != reference) {
                    depmeter_simd::interrupt::checkpoint();
                    let start = random.up_to(rows - block as usize) as u32;
                    for (met, position) in blocks_met.iter_mut().zip(&positions[column]) {
                        *met += u32::from(position.wrapping_sub(start) < block);
                    }
                }
                let mut size = 0;
                for (inside, &row) in inside.iter_mut().zip(orders[reference].iter()) {
                    size += u32::from(blocks_met[row as usize] as usize == orders.len());
                    *inside = size;
                }
                let gap = |&end: &u32| {
                    let in_slice = u64::from(inside[end as usize - 1]) * rows as u64;
                    in_slice.abs_diff(u64::from(end) * u64::from(size))
                };
                let largest = ends[reference].iter().map(gap).max().unwrap_or(0);
                if size == 0 { 1.0 } else { largest as f64 / (f64::from(size) * rows as f64) }
            })
        });
        Ok(gaps.sum::<f64>() / self.iterations as f64)
    }
}
