//! Pearson's r.

use std::sync::OnceLock;

use depmeter_measure::{Abilities, Error, PairMeasure, Report, Sample, Side, Test};
use depmeter_simd::prelude::*;
use depmeter_simd::vectorize;

use super::interval::{inflation, with_interval};
use super::moments::Moments;
use super::partial::Coefficient;
use super::student_test;
use crate::units::mean;

/// Rows that are summed by themselves, which keeps rounding errors from piling up.
const BLOCK: usize = 512;

/// Pearson's correlation: how close two columns lie to a straight line, from −1 to 1.
///
/// r = Σ(x − x̄)(y − ȳ) / √(Σ(x − x̄)²·Σ(y − ȳ)²)
///
/// **Cost.** O(n).
///
/// **P-value.** Student's t, two-sided. Where both columns are so skewed or heavy-tailed that it
/// would reject too often, [`test`](PairMeasure::test) permutes instead.
///
/// **Interval.** Fisher's, widened where the rows show clearly more variance than normal ones.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: an infinite value, or several columns a
/// side.
///
/// ```
/// use depmeter_compare::{PairMeasure, Pearson};
///
/// let r = Pearson.score(&[1e15 + 1.0, 1e15 + 2.0, 1e15 + 3.0], &[1e-200, 3e-200, 2e-200])?;
/// assert!((r - 0.5).abs() < 1e-15);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pearson;

const COEFFICIENT: Coefficient =
    Coefficient { values: |column| Ok(column.scaled()?.values.clone()), noise: |_| 1.0 };

impl PairMeasure for Pearson {
    /// The moments wait until a test asks for them, so that a score takes one pass.
    type Summary = OnceLock<Moments>;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, _columns: f64) -> f64 {
        10.0 * rows
    }

    fn is_signed(&self) -> bool {
        true
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities { takes_weights: true, given: Some(&COEFFICIENT), ..Abilities::default() }
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<OnceLock<Moments>, Error> {
        side.require_one_column()?.require_ranks(2)?;
        Ok(OnceLock::new())
    }

    /// Ordinary floats take one pass where they lie. The rest are scaled and centred first.
    fn compare(
        &self,
        x: Side<'_, OnceLock<Moments>>,
        y: Side<'_, OnceLock<Moments>>,
    ) -> Result<f64, Error> {
        if let Some(test) = COEFFICIENT.if_weighted(x, y)? {
            return Ok(test.score);
        }
        let floats = x.sample.column(0).as_floats().zip(y.sample.column(0).as_floats());
        let near_mean = |values: &[f64]| mean(&values[..values.len().min(BLOCK)]);
        if let Some((r, true)) = floats.map(|(x, y)| correlation([x, y], [x, y].map(near_mean))) {
            return Ok(r);
        }
        let both = [values(x)?, values(y)?];
        Ok(correlation(both, both.map(mean)).0)
    }

    fn describe(
        &self,
        x: Side<'_, OnceLock<Moments>>,
        y: Side<'_, OnceLock<Moments>>,
    ) -> Result<Report, Error> {
        if let Some(test) = COEFFICIENT.if_weighted(x, y)? {
            return Ok(test.untested());
        }
        let (r, moments) = (self.compare(x, y)?, [summary(x)?, summary(y)?]);
        let noise = inflation([values(x)?, values(y)?], |value| value, moments, r, 1.0);
        Ok(with_interval(r, x.rows(), noise, x.rows() as f64 - 3.0))
    }

    fn closed_form_test(
        &self,
        x: Side<'_, OnceLock<Moments>>,
        y: Side<'_, OnceLock<Moments>>,
    ) -> Result<Option<Test>, Error> {
        if let Some(test) = COEFFICIENT.if_weighted(x, y)? {
            return Ok(Some(test));
        }
        let holds = summary(x)?.is_near_normal_with(summary(y)?, x.rows());
        holds.then(|| Ok(student_test(self.describe(x, y)?))).transpose()
    }
}

fn values(side: Side<'_, OnceLock<Moments>>) -> Result<&[f64], Error> {
    Ok(&side.sample.column(0).scaled()?.values)
}

fn summary(side: Side<'_, OnceLock<Moments>>) -> Result<Moments, Error> {
    let values = values(side)?;
    Ok(*side.summary.get_or_init(|| Moments::of_values(values)))
}

/// r from the deviations about rough centres, and whether those and the scale cost it no digits.
fn correlation([x, y]: [&[f64]; 2], centres: [f64; 2]) -> (f64, bool) {
    let mut totals = [0.0; 5];
    vectorize!(simd => for (x, y) in x.chunks(BLOCK).zip(y.chunks(BLOCK)) {
        let block = moments(simd, x, y, centres);
        totals.iter_mut().zip(block).for_each(|(total, sum)| *total += sum);
    });
    let [x_sum, y_sum, x_squares, y_squares, product] = totals;
    let (sums, squares) = ([x_sum, y_sum], [x_squares, y_squares]);
    let rows = x.len() as f64;
    let spreads = [0, 1].map(|side| squares[side] - sums[side] * sums[side] / rows);
    let is_safe = (0..2).all(|side| {
        (1e-100..1e100).contains(&spreads[side]) && squares[side] <= 16.0 * spreads[side]
    });
    (
        ((product - sums[0] * sums[1] / rows) / (spreads[0] * spreads[1]).sqrt()).clamp(-1.0, 1.0),
        is_safe,
    )
}

/// The sums of the deviations a and b about the centres, and of a², b² and ab.
#[inline(always)]
fn moments<S: Simd>(simd: S, x: &[f64], y: &[f64], centres: [f64; 2]) -> [f64; 5] {
    let (x, y) = (x.chunks_exact(S::f64s::LEN), y.chunks_exact(S::f64s::LEN));
    let mut totals = [0.0; 5];
    for (x, y) in x.remainder().iter().zip(y.remainder()) {
        let (a, b) = (x - centres[0], y - centres[1]);
        totals.iter_mut().zip([a, b, a * a, b * b, a * b]).for_each(|(total, term)| *total += term);
    }
    let [mut a_sum, mut b_sum, mut aa, mut bb, mut ab] = [S::f64s::splat(simd, 0.0); 5];
    for (x, y) in x.zip(y) {
        let a = S::f64s::from_slice(simd, x) - centres[0];
        let b = S::f64s::from_slice(simd, y) - centres[1];
        (a_sum, b_sum) = (a_sum + a, b_sum + b);
        (aa, bb, ab) = (a.mul_add(a, aa), b.mul_add(b, bb), a.mul_add(b, ab));
    }
    for (total, sum) in totals.iter_mut().zip([a_sum, b_sum, aa, bb, ab]) {
        *total += sum.reduce_sum();
    }
    totals
}
