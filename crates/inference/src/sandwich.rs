//! The score test with a cluster-robust, or sandwich, covariance (Liang and Zeger, 1986). The clusters
//! are groups, or for a series batches of rows, which is the method of batch means. Whatever ties the
//! rows of one cluster together is then allowed for.

use depmeter_simd::{add_products, dot, sum, vectorize};
use depmeter_stattests::{HarmonicMean, tails};

use crate::effective_size::z_squared;
use crate::features::{FeatureRows, LANES, Lanes, dense, products};

/// More batches would add no precision.
const MAX_BATCHES: usize = 256;

/// The numbers of features at which a column is looked at.
const RESOLUTIONS: [usize; 4] = [1, 2, 4, 8];

/// With fewer clusters, their sums cannot tell their own variance.
pub const LEAST_CLUSTERS: usize = 8;

type Sums = [[f64; LANES]; LANES];

/// Over batches of consecutive rows, each at least `length` long. Their variance is taken
/// `inflation` times.
pub(crate) fn of_runs(
    [x, y]: [&FeatureRows; 2],
    rows: [&[Lanes]; 2],
    length: usize,
    inflation: f64,
) -> f64 {
    let length = length.max(rows[0].len().div_ceil(MAX_BATCHES)).max(1);
    let sums: Vec<Sums> =
        rows[0].chunks(length).zip(rows[1].chunks(length)).map(|(x, y)| products(x, y)).collect();
    p_value(x, y, &sums, inflation, Reference::Normal)
}

/// The cluster-robust test, over the groups of rows that share a code. Each sum is divided by the
/// root of its rows, so that a few large groups do not decide alone.
pub(crate) fn of_clusters([x, y]: [&FeatureRows; 2], codes: &[u32], inflation: f64) -> f64 {
    let (places, count) = dense(codes);
    let mut sizes = vec![0.0_f64; count];
    places.iter().for_each(|&place| sizes[place] += 1.0);
    let weights: Vec<f64> = sizes.iter().map(|size| size.sqrt().recip()).collect();
    of_places([x, y], places, &weights, inflation)
}

/// The same with the sums as they are, for rows that have been weighted.
pub(crate) fn of_cluster_totals(both: [&FeatureRows; 2], codes: &[u32], inflation: f64) -> f64 {
    let (places, count) = dense(codes);
    of_places(both, places, &vec![1.0; count], inflation)
}

fn of_places(
    [x, y]: [&FeatureRows; 2],
    places: Vec<usize>,
    weights: &[f64],
    inflation: f64,
) -> f64 {
    if x.count == 0 || y.count == 0 {
        return 1.0;
    }
    let mut sums = vec![Sums::default(); weights.len().min(MAX_BATCHES)];
    let mut start = 0;
    for run in places.chunk_by(usize::eq) {
        let (place, rows) = (run[0], start..start + run.len());
        start = rows.end;
        let of_run = products(&x.rows[rows.clone()], &y.rows[rows]);
        let of_cluster = sums[place % MAX_BATCHES].as_flattened_mut();
        for (sum, product) in of_cluster.iter_mut().zip(of_run.as_flattened()) {
            *sum += weights[place] * product;
        }
    }
    p_value(x, y, &sums, inflation, Reference::Student)
}

/// The test of features from which the mean of each group has been taken. The groups are the
/// replicates, unless they are too few. Their rows must then be independent.
pub(crate) fn within_clusters([x, y]: [&FeatureRows; 2], codes: &[u32]) -> f64 {
    match dense(codes).1 {
        LEAST_CLUSTERS.. => of_clusters([x, y], codes, 1.0),
        _ => of_runs([x, y], [&x.rows, &y.rows], 1, 1.0),
    }
}

/// The distribution that a product's sum over its standard error is referred to.
#[derive(Clone, Copy)]
enum Reference {
    /// The normal, with the variance about 0. That is cautious, as neighbouring batches need.
    Normal,
    /// Student's t, with the variance about the mean (Ibragimov and Müller, 2010). A dozen clusters
    /// that all agree are then strong evidence.
    Student,
}

pub(crate) fn resolutions(features: &FeatureRows) -> Vec<usize> {
    let mut counts = RESOLUTIONS
        .map(|count| if features.is_nominal { features.count } else { count.min(features.count) })
        .to_vec();
    counts.dedup();
    counts.retain(|&count| count > 0);
    counts
}

/// Each product has z = ΣS/√ΣS² over the batches. A block's Σz² is taken as a multiple of χ², with
/// the variance 2·ΣR² that the correlations R between its products give.
fn p_value(
    x: &FeatureRows,
    y: &FeatureRows,
    batches: &[Sums],
    inflation: f64,
    reference: Reference,
) -> f64 {
    let cells = x.count * y.count;
    // The sums of each product over the batches, scaled to the norm 1.
    let mut units = vec![0.0; cells * batches.len()];
    let mut squares = Vec::with_capacity(cells);
    for (cell, unit) in units.chunks_mut(batches.len().max(1)).enumerate() {
        let (a, b) = (cell / y.count, cell % y.count);
        unit.iter_mut().zip(batches).for_each(|(unit, sums)| *unit = sums[a][b]);
        let (total, norm) = vectorize!(simd => (sum(simd, unit), dot(simd, unit, unit).sqrt()));
        let scale = 1.0 / norm.max(1e-300);
        unit.iter_mut().for_each(|sum| *sum *= scale);
        let square = (total * scale).powi(2);
        // Only the scatter of the sums about their mean is noise, and so is inflated.
        let scatter = (1.0 - square / unit.len() as f64).max(0.0);
        let (square, count) = (square / (1.0 + (inflation - 1.0) * scatter), unit.len() as f64);
        squares.push(match reference {
            Reference::Normal => square,
            Reference::Student => z_squared((square / count).sqrt(), count - 1.0),
        });
    }
    let units: Vec<&[f64]> = units.chunks(batches.len().max(1)).collect();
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

/// statsmodels 0.15 gives t = 8.08903 and p = 1.42e-7 for the mean of these products, with a
/// cluster-robust covariance over the 20 groups.
#[test]
fn one_product_gets_the_cluster_robust_test_of_statsmodels() {
    let wave = |pace: f64| (0..240_u32).map(move |row| (pace * f64::from(row * row)).sin());
    let x = FeatureRows::of_values(&Vec::from_iter(wave(1.0)));
    let y = FeatureRows::of_values(&Vec::from_iter(
        wave(1.0).zip(wave(2.3)).map(|(x, own)| 0.3 * x + own),
    ));
    let groups: Vec<u32> = (0..240).map(|row| row / 12).collect();
    // Wallace's approximation of Student's tail is within a few percent here.
    assert!((of_clusters([&x, &y], &groups, 1.0) / 1.421_348e-7 - 1.0).abs() < 0.06);
    // The score test takes the variance about 0.
    let t_squared = 8.089_032_91_f64.powi(2);
    let expected = tails::chi_squared(20.0 * t_squared / (19.0 + t_squared), 1.0);
    assert!((of_runs([&x, &y], [&x.rows, &y.rows], 12, 1.0) / expected - 1.0).abs() < 1e-4);
}
