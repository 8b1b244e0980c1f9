//! The permutation test, for any measure.

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::arranger::Arranger;
use crate::{
    AsSample, DEFAULT_SEED, Error, Null, PairMeasure, Random, Report, Sample, Side, Test,
    with_sides,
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
/// and any distribution, provided that the rows relate as their sample's [`Rows`](crate::Rows) say.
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

    /// Sets the most arrangements that it draws.
    #[must_use]
    pub(crate) fn with_count(self, count: usize) -> Self {
        Self { count, ..self }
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
    pub fn test<M: PairMeasure>(
        &self,
        measure: &M,
        x: &(impl AsSample + ?Sized),
        y: &(impl AsSample + ?Sized),
    ) -> Result<Test, Error> {
        with_sides(measure, x, y, |x, y| self.test_sides(measure, x, y))
    }

    /// Tests by any `statistic` of a set. All columns but the first are arranged, each on its own.
    pub(crate) fn test_set(
        &self,
        score: Report,
        set: &Sample<'_>,
        statistic: impl Fn(&Sample<'_>) -> Result<f64, Error> + Sync,
    ) -> Result<Test, Error> {
        let arranger = Arranger::new(set);
        self.run(score, statistic(set)?, set, |random| {
            statistic(&set.changed(|index, column| {
                (index > 0).then(|| column.gathered(&arranger.draw(random), arranger.permutes()))
            }))
        })
    }

    pub(crate) fn test_sides<M: PairMeasure>(
        &self,
        measure: &M,
        x: Side<'_, M::Summary>,
        y: Side<'_, M::Summary>,
    ) -> Result<Test, Error> {
        let is_resampled = x.sample.structure_with(y.sample).units().is_some();
        self.test_statistic(measure.describe(x, y)?, x.sample, y.sample, |sample| {
            let fresh = is_resampled.then(|| measure.summarise(sample)).transpose()?;
            measure.statistic(x, Side { sample, summary: fresh.as_ref().unwrap_or(y.summary) })
        })
    }

    /// Tests by any `statistic` of the columns `moved`, which are arranged together while `fixed`
    /// stays. Large values count as evidence, and `score` is passed on to the result.
    ///
    /// # Errors
    ///
    /// Those of `statistic`; also if the lengths differ, the count is out of range, or on
    /// cancellation.
    pub(crate) fn test_statistic(
        &self,
        score: Report,
        fixed: &Sample<'_>,
        moved: &Sample<'_>,
        statistic: impl Fn(&Sample<'_>) -> Result<f64, Error> + Sync,
    ) -> Result<Test, Error> {
        let both = fixed.join(moved)?;
        let arranger = Arranger::new(&both);
        self.run(score, statistic(moved)?, &both, |random| {
            let rows = arranger.draw(random);
            statistic(&moved.changed(|_, column| Some(column.gathered(&rows, arranger.permutes()))))
        })
    }

    /// The distribution of a measure's statistic for two independent columns without ties. If the
    /// measure uses ranks alone, it serves every such pair of this length.
    ///
    /// # Errors
    ///
    /// As [`test`](Self::test).
    pub fn simulate<M: PairMeasure>(
        &self,
        measure: &M,
        rows: usize,
    ) -> Result<SimulatedNull, Error> {
        let ranks: Vec<i64> = (0..rows as i64).collect();
        with_sides(measure, &ranks, &ranks, |x, y| {
            let (arranger, mut statistics) = (Arranger::new(x.sample), Vec::new());
            let statistic = |random: &mut Random| {
                let sample = y
                    .sample
                    .changed(|_, column| Some(column.gathered(&arranger.draw(random), true)));
                measure.statistic(x, Side { sample: &sample, summary: y.summary })
            };
            self.draw(statistic, |statistic| {
                statistics.push(statistic);
                true
            })?;
            statistics.sort_unstable_by(f64::total_cmp);
            Ok(SimulatedNull { statistics, rows })
        })
    }

    fn run(
        &self,
        score: Report,
        observed: f64,
        sample: &Sample<'_>,
        statistic: impl Fn(&mut Random) -> Result<f64, Error> + Sync,
    ) -> Result<Test, Error> {
        let (mut drawn, mut exceedances) = (0, 0);
        let is_enough = |exceedances| self.stop_early && exceedances == ENOUGH_EXCEEDANCES;
        self.draw(statistic, |statistic| {
            drawn += 1;
            exceedances += usize::from(statistic >= threshold(observed));
            !is_enough(exceedances)
        })?;
        let unseen = usize::from(!is_enough(exceedances));
        let null = match sample.structure() {
            rows if rows.units().is_some() => Null::Exchanges(drawn),
            rows if rows.are_ordered() => Null::Shifts(drawn),
            _ => Null::Permutations(drawn),
        };
        let p_value = (exceedances + unseen) as f64 / (drawn + unseen) as f64;
        // Fewer than 19 arrangements can never be significant, and so say nothing of an interval.
        let score = if self.count < 19 { score } else { score.at(p_value) };
        Ok(score.tested(p_value, null))
    }

    /// Hands the statistic of one arrangement after another to `take`, while it asks for more.
    fn draw(
        &self,
        statistic: impl Fn(&mut Random) -> Result<f64, Error> + Sync,
        mut take: impl FnMut(f64) -> bool,
    ) -> Result<(), Error> {
        Error::check_range("permutations", 1..=MAX_COUNT, self.count)?;
        for first in (0..self.count).step_by(BATCH) {
            if self.progress.is_some_and(|progress| progress(first, self.count).is_break()) {
                return Err(Error::Cancelled);
            }
            let batch = (first..self.count.min(first + BATCH)).into_par_iter();
            let results: Vec<_> = batch
                .map(|item| statistic(&mut Random::new(self.seed, "permutation", item as u64)))
                .collect();
            for result in results {
                let statistic = match result {
                    // An exchange of groups can drop the only rows in which a column varies.
                    Err(Error::Constant { .. }) => f64::INFINITY,
                    other => other?,
                };
                if !take(statistic) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

fn threshold(observed: f64) -> f64 {
    observed - ROUNDING * observed.abs()
}

/// The result of [`Permutations::simulate`].
#[derive(Clone, Debug)]
pub struct SimulatedNull {
    statistics: Vec<f64>,
    rows: usize,
}

impl SimulatedNull {
    /// Tests two columns without ties by the measure that was simulated.
    ///
    /// # Errors
    ///
    /// As [`PairMeasure::compare`], and for another number of rows than was simulated.
    pub fn test<M: PairMeasure>(
        &self,
        measure: &M,
        x: Side<'_, M::Summary>,
        y: Side<'_, M::Summary>,
    ) -> Result<Test, Error> {
        if x.rows() != self.rows {
            return Err(Error::undefined(format!(
                "the null was simulated for {} rows, and not {}",
                self.rows,
                x.rows()
            )));
        }
        let score = measure.describe(x, y)?;
        let statistic = measure.statistic(x, y)?;
        let count = self.statistics.len();
        let exceedances =
            count - self.statistics.partition_point(|&null| null < threshold(statistic));
        Ok(score.tested((1 + exceedances) as f64 / (1 + count) as f64, Null::Permutations(count)))
    }
}
