//! Estimates that improve for as long as the caller likes.

use std::time::Instant;

use depmeter_measure::Error;
use depmeter_stattests::hoeffding_count;
use rayon::prelude::*;

use crate::contrast::setting_error;
use crate::{Contrast, Slice, Subspace, TwoSampleTest, two_sample};

/// Hoeffding's bound is then near 1e-4, far below the variation between samples.
pub(crate) const MAX_ITERATIONS: usize = 100_000_000;

/// Iterations that share one pass over the rows.
const BATCH: usize = 25;

/// Batches whose results are held at once.
const WAVE: usize = 256;

/// Values that the iterations must scan in all before threads pay.
const PARALLEL_WORK: usize = 4_000_000;

/// When to stop iterating: at the first of a count, an accuracy and a deadline.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    iterations: usize,
    deadline: Option<Instant>,
}

impl Stop {
    /// Stops at this many iterations in all.
    pub fn iterations(iterations: usize) -> Self {
        Self { iterations, deadline: None }
    }

    /// Stops once [`Contrast::bound`] at `confidence` is at most `accuracy`.
    ///
    /// # Errors
    ///
    /// If `accuracy` is not positive, or `confidence` is not strictly between 0 and 1.
    pub fn accuracy(accuracy: f64, confidence: f64) -> Result<Self, Error> {
        hoeffding_count(accuracy, confidence).map(Self::iterations).map_err(setting_error)
    }

    /// Stops with the first iteration that ends after `deadline`.
    pub fn deadline(deadline: Instant) -> Self {
        Self { iterations: MAX_ITERATIONS, deadline: Some(deadline) }
    }

    /// Stops at whichever of the two comes first.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        let deadline = self.deadline.into_iter().chain(other.deadline).min();
        Self { iterations: self.iterations.min(other.iterations), deadline }
    }
}

/// An endless iterator of estimates, each with one iteration more than the last.
///
/// ```
/// use std::time::{Duration, Instant};
/// use depmeter_mcde::{Mwp, Stop};
///
/// let wave = |(row, column): (usize, usize)| ((row * (column + 1)) as f64).sin();
/// let data = ndarray::Array2::from_shape_fn((500, 3), wave);
/// let mut estimates = Mwp::default().anytime(&data)?;
/// let in_time = Stop::deadline(Instant::now() + Duration::from_secs(60));
/// let rough = estimates.until(Stop::accuracy(0.1, 0.95)?.or(in_time))?;
/// assert_eq!(rough.iterations, 185);
/// // The work so far is kept.
/// assert_eq!(estimates.next().map(|estimate| estimate.iterations), Some(186));
/// # Ok::<(), depmeter_mcde::Error>(())
/// ```
#[derive(Debug)]
pub struct Anytime<'d, T> {
    test: T,
    subspace: Subspace<'d>,
    iterations: usize,
    sum: f64,
}

impl<'d, T: TwoSampleTest> Anytime<'d, T> {
    pub(crate) fn new(test: T, subspace: Subspace<'d>) -> Self {
        Self { test, subspace, iterations: 0, sum: 0.0 }
    }

    /// Iterates until `stop`, but so that there is at least one iteration in all.
    ///
    /// # Errors
    ///
    /// If that takes more than 100,000,000 iterations, or the two-sample test gave NaN.
    pub fn until(&mut self, stop: Stop) -> Result<Contrast, Error> {
        Error::check_limit(
            "iterations",
            MAX_ITERATIONS as u64,
            stop.iterations as u64,
            "ask for less accuracy",
        )?;
        let step = if stop.deadline.is_some() { 1 } else { WAVE * BATCH };
        let in_time = || stop.deadline.is_none_or(|deadline| Instant::now() < deadline);
        while self.iterations == 0 || (self.iterations < stop.iterations && in_time()) {
            self.advance((stop.iterations - self.iterations).clamp(1, step));
        }
        if self.sum.is_nan() {
            Err(Error::undefined("the two-sample test gave NaN"))
        } else {
            Ok(self.estimate())
        }
    }

    fn advance(&mut self, count: usize) {
        let end = self.iterations + count;
        self.subspace.prepare(self.iterations..end);
        let run = |first: usize| {
            let slices: Vec<Slice<'_>> =
                (first..end.min(first + BATCH)).map(|index| self.subspace.slice(index)).collect();
            two_sample::confidences(&self.test, slices)
        };
        let batches: Vec<Vec<f64>> =
            if count > BATCH && count.saturating_mul(self.subspace.cells()) >= PARALLEL_WORK {
                (self.iterations..end).into_par_iter().step_by(BATCH).map(run).collect()
            } else {
                (self.iterations..end).step_by(BATCH).map(run).collect()
            };
        self.sum = batches.iter().flatten().fold(self.sum, |sum, confidence| sum + confidence);
        self.iterations = end;
    }

    fn estimate(&self) -> Contrast {
        Contrast { score: self.sum / self.iterations as f64, iterations: self.iterations }
    }
}

impl<T: TwoSampleTest> Iterator for Anytime<'_, T> {
    type Item = Contrast;

    fn next(&mut self) -> Option<Contrast> {
        self.advance(1);
        Some(self.estimate())
    }
}
