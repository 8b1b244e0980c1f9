//! A test whose variances come from the sums of products over stretches of rows. Whatever ties the
//! rows of one stretch together is then allowed for.

use depmeter_simd::add_products;
use depmeter_stattests::{HarmonicMean, tails};

use super::features::{Features, LANES, Lanes, dense, products};

/// More stretches would add no precision.
const MAX_STRETCHES: usize = 256;

/// The numbers of features at which a column is looked at.
const RESOLUTIONS: [usize; 4] = [1, 2, 4, 8];

type Sums = [[f64; LANES]; LANES];

/// Over stretches of consecutive rows, each at least `length` long.
pub(super) fn of_runs([x, y]: [&Features; 2], rows: [&[Lanes]; 2], length: usize) -> f64 {
    let length = length.max(rows[0].len().div_ceil(MAX_STRETCHES)).max(1);
    let sums: Vec<Sums> =
        rows[0].chunks(length).zip(rows[1].chunks(length)).map(|(x, y)| products(x, y)).collect();
    p_value(x, y, &sums, super::season::inflation([x, y], rows))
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
    let unit = |cell: usize| {
        let sums: Vec<f64> =
            stretches.iter().map(|sums| sums[cell / y.count][cell % y.count]).collect();
        let norm = sums.iter().map(|sum| sum * sum).sum::<f64>().sqrt().max(1e-300);
        sums.into_iter().map(|sum| sum / norm).collect::<Vec<_>>()
    };
    let units: Vec<Vec<f64>> = (0..cells).map(unit).collect();
    let squares: Vec<f64> = units.iter().map(|unit| unit.iter().sum::<f64>().powi(2)).collect();
    let (units, mut correlations) =
        (Vec::from_iter(units.iter().map(Vec::as_slice)), vec![0.0; cells * cells]);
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
            all.add(1.0 / size, tails::chi_squared(statistic / inflation / scale, size / scale));
        }
    }
    all.p_value()
}
