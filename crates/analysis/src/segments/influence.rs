//! How the correlations of one segment change with the share of each of its cells: their influence function
//! (Hampel, 1974).
//!
//! A cell acts through its own product of features, and through the margins, which move the ranks and with them the
//! features. Raking then undoes all that acts through a margin which it fixes.

use depmeter_features::adaptive::{of_shares, slopes};
use depmeter_regress::vectors::{Vector, dot, narrow};
use depmeter_simd::{add_scaled, vectorize};
use ndarray::{Array2, ArrayView2};

use super::table::{Table, Tables, margin};

/// For each correlation, its derivative by the share of each cell, with the cells of one bin of x after another. `raked`
/// is what [`Tables::raked`] makes of the table.
pub(super) fn of_cells(tables: &Tables, table: &Table, raked: &Array2<f64>) -> Vec<Vector> {
    let (shares, total) =
        (Vector::from_iter(raked.iter().map(|&share| share as f32)), table.counts.sum());
    let factor = |(&share, &count): (&f64, &f64)| {
        if count > 0.0 { (share * total / count) as f32 } else { 0.0 }
    };
    let factors = Vector::from_iter(raked.iter().zip(&table.counts).map(factor));
    let margins = [0, 1].map(|side| margin(raked, side).to_vec());
    let mut all = unraked(tables, raked, &margins);
    for values in &mut all {
        for side in tables.raking_steps().rev() {
            centre_within(values, &shares, &margins, side);
        }
        let mean = dot(values, &shares) as f32;
        vectorize!(_ => values.iter_mut().zip(&factors).for_each(|(value, factor)| *value = (*value - mean) * factor));
    }
    all
}

/// The same up to a constant, if no margin is fixed.
fn unraked(tables: &Tables, shares: &Array2<f64>, margins: &[Vec<f64>; 2]) -> Vec<Vector> {
    let counts = [0, 1].map(|side| tables.sides[side].features);
    let features =
        [0, 1].map(|side| of_shares(&margins[side], counts[side], tables.sides[side].is_nominal));
    let [of_x, of_y] = [0, 1].map(|side| {
        if tables.sides[side].is_raked() {
            return vec![0.0; counts[0] * counts[1] * margins[side].len()];
        }
        let others = ArrayView2::from_shape(
            (counts[1 - side], margins[1 - side].len()),
            &features[1 - side],
        );
        let by_other_bin = if side == 0 { shares.t() } else { shares.view() };
        through_margin(
            &margins[side],
            &features[side],
            &others.expect("a value for each bin").dot(&by_other_bin),
        )
    });
    let ([x, y], [x_bins, y_bins]) = (features.map(|own| narrow(&own)), shares.dim().into());
    let mut all = Vec::new();
    vectorize!(_ => for (a, x) in x.chunks_exact(x_bins).enumerate() {
        for (b, y) in y.chunks_exact(y_bins).enumerate() {
            let (of_x, of_y) = (&of_x[(b * counts[0] + a) * x_bins..], &of_y[(a * counts[1] + b) * y_bins..]);
            let mut values = vec![0.0; x_bins * y_bins];
            for ((values, x), of_x) in values.chunks_exact_mut(y_bins).zip(x).zip(of_x) {
                for ((value, y), of_y) in values.iter_mut().zip(y).zip(of_y) {
                    *value = x * y + of_x + of_y;
                }
            }
            all.push(values);
        }
    });
    all
}

/// For each feature g of the other side, each f of an ordered side and each bin of that: what the bin's share does to
/// their correlation through f. `sums` has the sum of each g within each bin.
///
/// More rows in a bin raise the mid-ranks of those above it, where f follows its slope. Then f is made orthonormal to
/// the features before it again, as in Gram and Schmidt's process.
fn through_margin(shares: &[f64], features: &[f64], sums: &Array2<f64>) -> Vector {
    let (bins, slopes) = (shares.len(), slopes(shares, features));
    let mut all = vec![0.0; sums.nrows() * features.len()];
    for (sums, all) in sums.rows().into_iter().zip(all.chunks_exact_mut(features.len())) {
        let sums = sums.to_vec();
        // The fit of g on the features so far, and its slope.
        let (mut fit, mut fit_slope) = (vec![0.0; bins], vec![0.0; bins]);
        for ((feature, slope), effects) in features
            .chunks_exact(bins)
            .zip(slopes.chunks_exact(bins))
            .zip(all.chunks_exact_mut(bins))
        {
            let correlation: f64 = feature.iter().zip(&sums).map(|(value, sum)| value * sum).sum();
            let mut of_bins_above = 0.0;
            for bin in (0..bins).rev() {
                // Its own norm counts half, being a root.
                let own = fit[bin] + correlation * feature[bin] / 2.0;
                let own_slope = fit_slope[bin] + correlation * slope[bin] / 2.0;
                let of_rank = slope[bin] * sums[bin]
                    - shares[bin] * (slope[bin] * own + feature[bin] * own_slope);
                effects[bin] = (of_bins_above + of_rank / 2.0 - feature[bin] * own) as f32;
                of_bins_above += of_rank;
            }
            add_scaled(&mut fit, correlation, feature);
            add_scaled(&mut fit_slope, correlation, slope);
        }
    }
    all
}

/// Takes from the value of each cell the mean of its bin of one side.
fn centre_within(values: &mut [f32], shares: &[f32], margins: &[Vec<f64>; 2], side: usize) {
    let (width, mut sums) = (margins[1].len(), vec![0.0; margins[side].len()]);
    for (x_bin, (values, shares)) in
        values.chunks_exact(width).zip(shares.chunks_exact(width)).enumerate()
    {
        for (y_bin, (value, share)) in values.iter().zip(shares).enumerate() {
            sums[[x_bin, y_bin][side]] += value * share;
        }
    }
    sums.iter_mut().zip(&margins[side]).for_each(|(sum, share)| *sum /= *share as f32);
    for (x_bin, values) in values.chunks_exact_mut(width).enumerate() {
        for (y_bin, value) in values.iter_mut().enumerate() {
            *value -= sums[[x_bin, y_bin][side]];
        }
    }
}

#[test]
fn it_equals_the_change_that_a_few_more_rows_make() {
    use depmeter_measure::{Random, Series, Weights};

    use super::binned::Binned;

    const STEP: f64 = 1e-4;
    let mut random = Random::new(1, "influence", 0);
    let segments = Vec::from_iter((0..1200).map(|row| Some(u32::from(row >= 500))));
    let x = Vec::from_iter((0..1200).map(|_| random.normal()));
    let y = Vec::from_iter(x.iter().map(|x| 0.3 * x + 0.3 * x * x + random.normal()));
    // Continuous values, some that are tied, and levels that are raked.
    for steps in [[1e9, 1e9], [4.0, 1e9], [1e9, 1.0], [1.0, 1.0]] {
        let [x, y] = [(&x, steps[0]), (&y, steps[1])].map(|(values, steps)| {
            let rounded =
                Vec::from_iter(values.iter().map(|value| (value.clamp(-2.0, 2.0) * steps).round()));
            Binned::new(&Series::floats("", rounded).unwrap(), &segments, 2)
        });
        let tables = Tables::new([&x, &y], &segments, &Weights::equal(1200), None).unwrap();
        let table = &tables.all[0];
        let raked = tables.raked(table.counts.clone());
        let (influence, before) = (of_cells(&tables, table, &raked), tables.correlations(&raked));
        for entry in table.entries.iter().step_by(7) {
            let mut counts = table.counts.clone();
            counts[entry.cell] += STEP;
            let change = (tables.correlations(&tables.raked(counts)) - &before) * 500.0 / STEP;
            for (values, plain) in influence.iter().zip(&change) {
                let fast = f64::from(values[table.place(entry.cell)]);
                assert!((fast - plain).abs() < 2e-3, "{steps:?}: {fast} and {plain}");
            }
        }
    }
}
