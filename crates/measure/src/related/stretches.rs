//! A test whose variances come from the sums of products over stretches of rows. Whatever ties the
//! rows of one stretch together is then allowed for.

use depmeter_simd::{add_products, dot, sum, vectorize};
use depmeter_stattests::{HarmonicMean, tails};

use super::features::{Features, LANES, Lanes, dense, products};

/// More stretches would add no precision.
const MAX_STRETCHES: usize = 256;

/// The numbers of features at which a column is looked at.
const RESOLUTIONS: [usize; 4] = [1, 2, 4, 8];

type Sums = [[f64; LANES]; LANES];

/// Over stretches of consecutive rows, each at least `length` long. Their variance is taken
/// `inflation` times.
pub(super) fn of_runs(
    [x, y]: [&Features; 2],
    rows: [&[Lanes]; 2],
    length: usize,
    inflation: f64,
) -> f64 {
    let length = length.max(rows[0].len().div_ceil(MAX_STRETCHES)).max(1);
    let sums: Vec<Sums> =
        rows[0].chunks(length).zip(rows[1].chunks(length)).map(|(x, y)| products(x, y)).collect();
    p_value(x, y, &sums, inflation)
}

/// Over the groups of rows that share a code.
pub(super) fn of_groups(x: &Features, y: &Features, codes: &[u32]) -> f64 {
    let (places, count) = dense(codes);
    let mut sums = vec![Sums::default(); count.min(MAX_STRETCHES)];
    for ((x, y), place) in x.rows.iter().zip(&y.rows).zip(places) {
        for (sums, value) in sums[place % MAX_STRETCHES].iter_mut().zip(x) {
            (0..LANES).for_each(|lane| sums[lane] += f64::from(value * y[lane]));
        }
    }
    p_value(x, y, &sums, 1.0)
}

fn resolutions(features: &Features) -> Vec<usize> {
    let mut counts = RESOLUTIONS
        .map(|count| if features.is_nominal { features.count } else { count.min(features.count) })
        .to_vec();
    counts.dedup();
    counts.retain(|&count| count > 0);
    counts
}

/// Each product has z = ΣS/√ΣS² over the stretches. A block's Σz² is taken as a multiple of χ², with
/// the variance 2·ΣR² that the correlations R between its products give.
fn p_value(x: &Features, y: &Features, stretches: &[Sums], inflation: f64) -> f64 {
    let cells = x.count * y.count;
    // The sums of each product over the stretches, scaled to the norm 1.
    let mut units = vec![0.0; cells * stretches.len()];
    let mut squares = Vec::with_capacity(cells);
    for (cell, unit) in units.chunks_mut(stretches.len().max(1)).enumerate() {
        let (a, b) = (cell / y.count, cell % y.count);
        unit.iter_mut().zip(stretches).for_each(|(unit, sums)| *unit = sums[a][b]);
        let (total, norm) = vectorize!(simd => (sum(simd, unit), dot(simd, unit, unit).sqrt()));
        let scale = 1.0 / norm.max(1e-300);
        unit.iter_mut().for_each(|sum| *sum *= scale);
        let square = (total * scale).powi(2);
        // Only the scatter of the sums about their mean is noise, and so is inflated.
        let scatter = (1.0 - square / unit.len() as f64).max(0.0);
        squares.push(square / (1.0 + (inflation - 1.0) * scatter));
    }
    let units: Vec<&[f64]> = units.chunks(stretches.len().max(1)).collect();
    let mut correlations = vec![0.0; cells * cells];
    add_products(&units, &units, &mut correlations);

    let mut all = HarmonicMean::default();
    for a in resolutions(x) {
        for b in resolutions(y) {
            let block: Vec<usize> =
                (0..a).flat_map(|row| row * y.count..row * y.count + b).collect();
            let statistic: f64 = block.iter().map(|&cell| squares[cell]).sum();
            let of_row = |&cell: &usize| {
                block.iter().map(|&other| correlations[cell * cells + other].powi(2)).sum::<f64>()
            };
            let size = block.len() as f64;
            let scale = (block.iter().map(of_row).sum::<f64>() / size).max(1.0);
            all.add(1.0 / size, tails::chi_squared(statistic / scale, size / scale));
        }
    }
    all.p_value()
}
