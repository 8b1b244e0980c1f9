//! Whether a column's rows resemble their neighbours or their group. Evidence is a normal z.

use depmeter_simd::prelude::*;
use depmeter_simd::{dot, f32x8, vectorize};
use depmeter_stattests::tails;

use super::features::{Features, LANES, dense};

/// The level and the spread of a column, or its two commonest categories.
pub const WATCHED: usize = 2;

/// A series must be so many times as long as the past that is asked.
const LEAST_WIDTHS: usize = 6;

/// What is left of a standard feature below this is rounding.
const NOTHING: f32 = 1e-4;

/// That each row resembles the one before it, or the mean of the 4, 16, … before it.
///
/// If the features are `centred` within runs of rows, those have been made unlike.
pub fn of_neighbours(features: &Features, centred: bool) -> f64 {
    let of_lane = |lane: usize| {
        let values = single(features, lane);
        of_values(&values, &values, centred)
    };
    (0..features.count).map(of_lane).fold(0.0, f64::max)
}

/// The same for the first feature of one column, and the past of another's.
pub(super) fn of_past(features: &Features, earlier: &Features) -> f64 {
    of_values(&single(features, 0), &single(earlier, 0), true)
}

/// That of the first feature about 0. It is 1 if the feature is nothing but rounding.
pub fn correlation_of_neighbours(features: &Features) -> f64 {
    let floor = f64::from(NOTHING).powi(2) * features.rows.len() as f64;
    let values = features.lane(0);
    let later = values.get(1..).unwrap_or_default();
    vectorize!(simd => (dot(simd, &values, later) + floor) / (dot(simd, &values, &values) + floor))
}

fn single(features: &Features, lane: usize) -> Vec<f32> {
    features.rows.iter().map(|row| row[lane]).collect()
}

/// The same for ranks and their distances from the middle, at a fraction of the cost of features. The
/// ranks are those of some rows among `rows`.
pub fn of_ranks(doubled_ranks: &[u32], rows: usize) -> f64 {
    let scale = 1.0 / rows as f32;
    let places: Vec<f32> =
        doubled_ranks.iter().map(|&rank| (rank - 1) as i32 as f32 * scale - 1.0).collect();
    let distances = places.iter().map(|place| place.abs()).collect();
    let of_centred = |mut values: Vec<f32>| {
        let sums =
            values.as_chunks::<LANES>().0.iter().fold([0.0; LANES], |sums, chunk| {
                std::array::from_fn(|lane| sums[lane] + chunk[lane])
            });
        let mean = sums.iter().sum::<f32>() / (values.len() / LANES * LANES).max(1) as f32;
        values.iter_mut().for_each(|value| *value -= mean);
        of_values(&values, &values, false)
    };
    of_centred(places).max(of_centred(distances))
}

fn of_values(values: &[f32], earlier: &[f32], centred: bool) -> f64 {
    if values.iter().all(|value| value.abs() < NOTHING) {
        return 0.0;
    }
    // The sum of the `width` values from each row on.
    let (mut evidence, mut width, mut sums) = (0.0_f64, 1, earlier.to_vec());
    while LEAST_WIDTHS * width <= values.len() {
        let z = likeness(&values[width..], &sums);
        // A series that alternates has memory too.
        evidence = evidence.max(if width == 1 && !centred { z.abs() } else { z });
        let parts = sums.iter().zip(&sums[width..]).zip(&sums[2 * width..]).zip(&sums[3 * width..]);
        sums = parts.map(|(((a, b), c), d)| a + b + c + d).collect();
        width *= 4;
    }
    evidence
}

/// The products bring their own variance, so that no few rows can make it large.
fn likeness(values: &[f32], pasts: &[f32]) -> f64 {
    let [sum, squares, own, past] = vectorize!(simd => {
        let mut sums = [f32x8::splat(simd, 0.0); 4];
        for (values, pasts) in values.as_chunks::<LANES>().0.iter().zip(pasts.as_chunks::<LANES>().0) {
            let (value, past) = (f32x8::from_slice(simd, values), f32x8::from_slice(simd, pasts));
            let product = value * past;
            sums = [sums[0] + product, sums[1] + product * product, sums[2] + value * value, sums[3] + past * past];
        }
        [sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum(), sums[3].reduce_sum()]
    })
    .map(f64::from);
    sum / squares.max(own * past / values.len() as f64).max(1e-300).sqrt()
}

/// That rows with one code are alike, by the F test.
pub fn of_groups(features: &Features, codes: &[u32]) -> f64 {
    let (within, groups) = (features.within(codes), dense(codes).1);
    let rows = codes.len() as f64;
    let mut least = 0.5_f64;
    for lane in 0..features.count.min(WATCHED) {
        let left: f64 = within.rows.iter().map(|row| f64::from(row[lane]).powi(2)).sum();
        least = least.min(tails::explained(
            1.0 - left / rows,
            groups as f64 - 1.0,
            rows - groups as f64,
        ));
    }
    tails::normal_quantile(least.max(1e-300))
}
