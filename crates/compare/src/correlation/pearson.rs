//! Pearson's r.

use depmeter_measure::{Error, PairMeasure, Sample, Side, Test};
use depmeter_simd::{dot, sum, vectorize};

use super::shape::Shape;
use super::student_test;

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

/// The moments of a scaled column.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    mean: f64,
    squares: f64,
}

impl PairMeasure for Pearson {
    type Summary = Moments;

    fn is_signed(&self) -> bool {
        true
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Moments, Error> {
        side.require_one_column()?.require_ranks(2)?;
        let values = &side.column(0).scaled()?.values;
        let mean = vectorize!(simd => sum(simd, values)) / values.len() as f64;
        Ok(Moments { mean, squares: centred_product(values, mean, values, mean) })
    }

    fn compare(&self, x: Side<'_, Moments>, y: Side<'_, Moments>) -> Result<f64, Error> {
        let product = centred_product(values(x)?, x.summary.mean, values(y)?, y.summary.mean);
        Ok((product / (x.summary.squares * y.summary.squares).sqrt()).clamp(-1.0, 1.0))
    }

    fn closed_form_test(
        &self,
        x: Side<'_, Moments>,
        y: Side<'_, Moments>,
    ) -> Result<Option<Test>, Error> {
        let shape = |side| {
            Ok::<_, Error>(Shape::new(
                values(side)?.iter().map(|value| (value - side.summary.mean, 1.0)),
            ))
        };
        let holds = shape(x)?.is_near_normal_with(shape(y)?, x.rows());
        holds.then(|| Ok(student_test(self.compare(x, y)?, x.rows()))).transpose()
    }
}

fn values(side: Side<'_, Moments>) -> Result<&[f64], Error> {
    Ok(&side.sample.column(0).scaled()?.values)
}

fn centred_product(x: &[f64], x_mean: f64, y: &[f64], y_mean: f64) -> f64 {
    let (mut total, mut buffers) = (0.0, [[0.0; BLOCK]; 2]);
    vectorize!(simd => for (x, y) in x.chunks(BLOCK).zip(y.chunks(BLOCK)) {
        for (buffer, (values, mean)) in buffers.iter_mut().zip([(x, x_mean), (y, y_mean)]) {
            buffer.iter_mut().zip(values).for_each(|(deviation, value)| *deviation = value - mean);
        }
        total += dot(simd, &buffers[0][..x.len()], &buffers[1]);
    });
    total
}
