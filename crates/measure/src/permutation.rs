//! The permutation test, for any measure.

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::{
    AsSample, DEFAULT_SEED, Error, JointMeasure, Null, PairMeasure, Random, Side, Test, with_sides,
};

/// Is told how many steps are done and how many there are, and can ask to stop.
pub type Progress<'p> = &'p (dyn Fn(usize, usize) -> ControlFlow<()> + Sync);

const MAX_COUNT: usize = 10_000_000;

/// Stopping at this many equal or higher scores leaves the p-value a relative error of about 20%.
const ENOUGH_EXCEEDANCES: usize = 25;

/// Permutations between two looks at the count and the callback.
const BATCH: usize = 32;

/// Scores this close, relatively, are equal but for rounding. A discrete score has many such ties,
/// and to miss them would make the p-value too small.
const ROUNDING: f64 = 1e-9;

/// A test of independence that scores random arrangements of the rows. It is valid for any measure
/// and any distribution, provided that the rows are exchangeable.
///
/// With b of B arrangements scoring at least as high as the data, the p-value is (1 + b)/(1 + B).
/// Ranks are moved with their rows and summaries are reused, so no sort is repeated. The result
/// depends on the seed, but not on the order of the rows or the number of threads.
///
/// The default draws up to 999 arrangements and [stops early](Self::stop_early).
#[derive(Clone, Copy)]
pub struct Permutations<'p> {
    count: usize,
    seed: u64,
    stop_early: bool,
    progress: Option<Progress<'p>>,
}

impl Default for Permutations<'_> {
    fn default() -> Self {
        Self::new(999).stop_early(true)
    }
}

impl<'p> Permutations<'p> {
    /// A test with exactly `count` arrangements, from 1 to 10,000,000.
    pub fn new(count: usize) -> Self {
        Self { count, seed: DEFAULT_SEED, stop_early: false, progress: None }
    }

    /// The most arrangements that it draws.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Sets the seed of the arrangements.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether to stop once 25 arrangements have scored as high as the data. If that took L, the
    /// p-value is 25/L, which is as valid as the full count (Besag and Clifford, 1991).
    #[must_use]
    pub fn stop_early(self, stop_early: bool) -> Self {
        Self { stop_early, ..self }
    }

    /// Sets a callback that follows the work and can cancel it.
    #[must_use]
    pub fn progress(self, progress: Progress<'p>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Tests `x` against `y`. The columns of each side stay together.
    ///
    /// # Errors
    ///
    /// Those of [`PairMeasure::score`]; also if the count is out of range, or on cancellation.
    pub fn test<M: PairMeasure + ?Sized>(
        &self,
        measure: &M,
        x: &(impl AsSample + ?Sized),
        y: &(impl AsSample + ?Sized),
    ) -> Result<Test, Error> {
        with_sides(measure, x, y, |x, y| self.test_sides(measure, x, y))
    }

    /// Tests the mutual independence of all columns. Each is arranged on its own.
    ///
    /// # Errors
    ///
    /// Those of [`JointMeasure::score`]; also if the count is out of range, or on cancellation.
    pub fn test_joint<M: JointMeasure + ?Sized>(
        &self,
        measure: &M,
        data: &(impl AsSample + ?Sized),
    ) -> Result<Test, Error> {
        let sample = measure.admit(data)?;
        let score = measure.evaluate(&sample)?;
        let canonical = sample.canonical_rows();
        self.run(score, measure.is_signed(), sample.rows(), |random| {
            measure.evaluate(
                &sample.permuted(|column| (column > 0).then(|| arrange(&canonical, random))),
            )
        })
    }

    pub(crate) fn test_sides<M: PairMeasure + ?Sized>(
        &self,
        measure: &M,
        x: Side<'_, M::Summary>,
        y: Side<'_, M::Summary>,
    ) -> Result<Test, Error> {
        let score = measure.compare(x, y)?;
        let canonical = x.sample.join(y.sample)?.canonical_rows();
        self.run(score, measure.is_signed(), x.rows(), |random| {
            let rows = arrange(&canonical, random);
            measure.compare(
                x,
                Side { sample: &y.sample.permuted(|_| Some(&rows)), summary: y.summary },
            )
        })
    }

    fn run(
        &self,
        score: f64,
        signed: bool,
        rows: usize,
        null_score: impl Fn(&mut Random) -> Result<f64, Error> + Sync,
    ) -> Result<Test, Error> {
        Error::check_setting(
            (1..=MAX_COUNT).contains(&self.count),
            "permutations",
            "from 1 to 10000000",
            self.count,
        )?;
        let strength = |score: f64| if signed { score.abs() } else { score };
        let threshold = strength(score) - ROUNDING * score.abs();
        let mut exceedances = 0;
        for first in (0..self.count).step_by(BATCH) {
            if self.progress.is_some_and(|progress| progress(first, self.count).is_break()) {
                return Err(Error::Cancelled);
            }
            let batch = (first..self.count.min(first + BATCH)).into_par_iter();
            let scores: Vec<_> = batch
                .map(|item| null_score(&mut Random::new(self.seed, "permutation", item as u64)))
                .collect();
            for (null, drawn) in scores.into_iter().zip(first + 1..) {
                exceedances += usize::from(strength(null?) >= threshold);
                if self.stop_early && exceedances == ENOUGH_EXCEEDANCES {
                    return Ok(Test::new(
                        score,
                        exceedances as f64 / drawn as f64,
                        rows,
                        Null::Permutations(drawn),
                    ));
                }
            }
        }
        let p_value = (1 + exceedances) as f64 / (1 + self.count) as f64;
        Ok(Test::new(score, p_value, rows, Null::Permutations(self.count)))
    }
}

/// A uniform permutation. It is drawn over the canonical order, so that it pairs the same values
/// wherever their rows stand.
fn arrange(canonical: &[u32], random: &mut Random) -> Vec<u32> {
    let mut sources = canonical.to_vec();
    random.shuffle(&mut sources);
    let mut rows = vec![0; canonical.len()];
    for (&target, source) in canonical.iter().zip(sources) {
        rows[target as usize] = source;
    }
    rows
}
