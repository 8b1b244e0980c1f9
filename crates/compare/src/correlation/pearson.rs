//! Pearson's r.

use depmeter_measure::{Error, PairMeasure, Sample, Side, Test};
use depmeter_simd::{dot, sum, vectorize};

use super::shape::Shape;
use super::student_test;
use crate::units::mean;

/// Deviations are formed this many at a time, in the first-level cache.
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

impl PairMeasure for Pearson {
    type Summary = ();

    fn is_signed(&self) -> bool {
        true
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<(), Error> {
        side.require_one_column()?.require_ranks(2)
    }

    /// Ordinary floats take one pass where they lie. The rest are scaled and centred first.
    fn compare(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<f64, Error> {
        let floats = x.sample.column(0).as_floats().zip(y.sample.column(0).as_floats());
        let near_mean = |values: &[f64]| mean(&values[..values.len().min(BLOCK)]);
        if let Some((r, true)) = floats.map(|(x, y)| correlation([x, y], [x, y].map(near_mean))) {
            return Ok(r);
        }
        let both = [values(x)?, values(y)?];
        Ok(correlation(both, both.map(mean)).0)
    }

    fn closed_form_test(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<Option<Test>, Error> {
        let holds = Shape::of_values(values(x)?)
            .is_near_normal_with(Shape::of_values(values(y)?), x.rows());
        holds.then(|| Ok(student_test(self.compare(x, y)?, x.rows()))).transpose()
    }
}

fn values(side: Side<'_, ()>) -> Result<&[f64], Error> {
    Ok(&side.sample.column(0).scaled()?.values)
}

/// r from the deviations about rough centres, and whether those and the scale cost it no digits.
fn correlation([x, y]: [&[f64]; 2], centres: [f64; 2]) -> (f64, bool) {
    let mut sums = [0.0; 2];
    let mut squares = [0.0; 2];
    let mut product = 0.0;
    let mut buffers = [[0.0; BLOCK]; 2];
    vectorize!(simd => for (x, y) in x.chunks(BLOCK).zip(y.chunks(BLOCK)) {
        for (side, (buffer, values)) in buffers.iter_mut().zip([x, y]).enumerate() {
            for (deviation, value) in buffer.iter_mut().zip(values) {
                *deviation = value - centres[side];
            }
            sums[side] += sum(simd, &buffer[..x.len()]);
            squares[side] += dot(simd, &buffer[..x.len()], buffer);
        }
        product += dot(simd, &buffers[0][..x.len()], &buffers[1]);
    });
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
