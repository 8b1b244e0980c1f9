//! Whether a column's rows resemble their neighbours (autocorrelation) or their group (intraclass
//! correlation). Evidence is a normal z.

use depmeter_regress::nuisance::Strata;
use depmeter_regress::vectors::dot;
use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};
use depmeter_stattests::tails;

/// The values of one vector.
const LANES: usize = 8;

/// A series must be this many times as long as the past that is asked.
const LEAST_WIDTHS: usize = 6;

/// What is left of a standard feature below this is rounding.
const NOTHING: f32 = 1e-4;

/// That each of some values about 0 resembles the one before it, or the mean of the 4, 16, … before it.
///
/// Values that are `centred` within runs of rows have been made unlike, so only likeness counts.
pub(super) fn autocorrelation(values: &[f32], centred: bool) -> f64 {
    if values.iter().all(|value| value.abs() < NOTHING) {
        return 0.0;
    }
    // The sum of the `width` values from each row on.
    let (mut evidence, mut width, mut sums) = (0.0_f64, 1, values.to_vec());
    while LEAST_WIDTHS * width <= values.len() {
        let z = likeness(&values[width..], &sums);
        // A series that alternates has autocorrelation too.
        evidence = evidence.max(if width == 1 && !centred { z.abs() } else { z });
        let parts = sums.iter().zip(&sums[width..]).zip(&sums[2 * width..]).zip(&sums[3 * width..]);
        sums = parts.map(|(((a, b), c), d)| a + b + c + d).collect();
        width *= 4;
    }
    evidence
}

/// The products bring their own variance, so that no few rows can make it large.
fn likeness(values: &[f32], pasts: &[f32]) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let (past_chunks, past_rest) = pasts[..values.len()].as_chunks::<LANES>();
    let padded = |rest: &[f32]| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0));
    let [last, last_past]: [[f32; LANES]; 2] = [padded(rest), padded(past_rest)];
    let [sum, squares, own, past] = vectorize!(simd => {
        let mut sums = [f32x8::splat(simd, 0.0); 4];
        for (values, pasts) in chunks.iter().zip(past_chunks).chain([(&last, &last_past)]) {
            let (value, past) = (f32x8::from_slice(simd, values), f32x8::from_slice(simd, pasts));
            let product = value * past;
            sums = [sums[0] + product, sums[1] + product * product, sums[2] + value * value, sums[3] + past * past];
        }
        [sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum(), sums[3].reduce_sum()]
    })
    .map(f64::from);
    sum / squares.max(own * past / values.len() as f64).max(1e-300).sqrt()
}

/// That values about 0 are alike within some groups.
pub(super) fn intraclass(values: &[f32], groups: &Strata) -> f64 {
    let p_value = groups.anova(values, dot(values, values), values.len() as f64 - 1.0);
    if p_value < 0.5 { tails::normal_quantile(p_value.max(1e-300)) } else { 0.0 }
}

pub(super) fn centre(values: &mut [f32]) {
    let mean = values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean as f32);
}
