//! The design-based score test for weighted rows (Rao, Scott and Skinner, 1998). Where the weights go
//! with the columns, a weighted correlation varies more than its effective rows would make it.

use depmeter_sample::Weights;
use depmeter_stattests::{HarmonicMean, tails};

use crate::features::{FeatureRows, LANES, dense, products, products_of_squares};
use crate::{RobustTest, effective_size, sandwich};

/// Tests the products of two sides' features, which are orthonormal under the weights. The replicates are
/// the `clusters`, or without them the rows. `terms` is the number of terms taken out of each side.
pub fn test(
    [x, y]: [&FeatureRows; 2],
    weights: &Weights,
    clusters: Option<&[u32]>,
    terms: usize,
) -> RobustTest {
    let inflation = leverage_factor(weights, terms);
    let weighted_x = x.weighed(weights);
    let clusters = clusters.filter(|codes| dense(codes).1 >= sandwich::LEAST_CLUSTERS);
    let p_value = match clusters {
        Some(codes) => sandwich::of_cluster_totals([&weighted_x, y], codes, inflation),
        None => of_rows([&weighted_x, &y.weighed(weights)], y, inflation),
    };
    let [a, b] = effective_size::strongest(&weighted_x, y);
    let strongest = x.rows.iter().zip(&y.rows).map(|(x, y)| f64::from(x[a] * y[b]));
    RobustTest {
        p_value,
        effective_rows: Mean::new(&Vec::from_iter(strongest), weights, clusters).effective_rows(),
    }
}

/// A fit follows its heaviest rows, whose residuals are then too small. This factor on a variance undoes
/// that, as HC3 does (MacKinnon and White, 1985), with the mean leverage of the rows that carry it.
pub fn leverage_factor(weights: &Weights, terms: usize) -> f64 {
    // The means of the two sides, and that of their product.
    const MEANS: usize = 3;
    let power = |exponent: i32| {
        (0..weights.rows())
            .map(|row| (weights.of(row) / weights.total()).powi(exponent))
            .sum::<f64>()
    };
    (1.0 - ((terms + MEANS) as f64 * power(3) / power(2)).min(0.5)).powi(-2)
}

/// Each product has z = Σwfg/√Σ(wfg)². A block's Σz² is taken as a multiple of χ². The correlations of its
/// products are taken as those of the two sides' weighted features, multiplied.
fn of_rows([weighted_x, weighted_y]: [&FeatureRows; 2], y: &FeatureRows, inflation: f64) -> f64 {
    let (sums, variances) =
        (products(&weighted_x.rows, &y.rows), products_of_squares(&weighted_x.rows, &y.rows));
    let [x_scales, y_scales] = [weighted_x, weighted_y].map(scales);
    let mut all = HarmonicMean::default();
    for a in sandwich::resolutions(weighted_x) {
        for b in sandwich::resolutions(y) {
            let mut statistic = 0.0;
            for (sums, variances) in sums.iter().zip(&variances).take(a) {
                statistic += (0..b)
                    .map(|lane| sums[lane].powi(2) / variances[lane].max(1e-300))
                    .sum::<f64>();
            }
            let (size, scale) = ((a * b) as f64, x_scales[a - 1] * y_scales[b - 1]);
            all.add(1.0 / size, tails::chi_squared(statistic / (scale * inflation), size / scale));
        }
    }
    all.p_value()
}

/// For each number of leading features, the mean sum of one's squared correlations with them all.
fn scales(features: &FeatureRows) -> [f64; LANES] {
    let (sums, mut total) = (products(&features.rows, &features.rows), 0.0);
    std::array::from_fn(|last| {
        let square = |other: usize| {
            sums[last][other].powi(2) / (sums[last][last] * sums[other][other]).max(1e-300)
        };
        total += 1.0 + 2.0 * (0..last).map(square).sum::<f64>();
        total / (last + 1) as f64
    })
}

/// A weighted mean, with its sandwich variance by Taylor's linearisation.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// Its variance over the replicates.
    pub variance: f64,
    /// The same about 0, as a score test takes it.
    pub null_variance: f64,
    /// The variance of one observation.
    pub scatter: f64,
}

impl Mean {
    /// The replicates are the `clusters`, or without them the rows.
    pub fn new(values: &[f64], weights: &Weights, clusters: Option<&[u32]>) -> Self {
        let shares = || (0..values.len()).map(|row| weights.of(row) / weights.total()).zip(values);
        let mean: f64 = shares().map(|(share, value)| share * value).sum();
        let (places, count) =
            clusters.map_or_else(|| (Vec::from_iter(0..values.len()), values.len()), dense);
        let (mut sums, mut totals, mut scatter) = (vec![0.0; count], vec![0.0; count], 0.0);
        for ((share, value), place) in shares().zip(places) {
            sums[place] += share * (value - mean);
            totals[place] += share * value;
            scatter += share * (value - mean).powi(2);
        }
        let freedom = (count as f64 - 1.0).max(1.0);
        let variance = sums.iter().map(|sum| sum * sum).sum::<f64>() * count as f64 / freedom;
        let null_variance = totals.iter().map(|total| total * total).sum();
        Self { value: mean, variance, null_variance, scatter }
    }

    /// How many independent rows of equal weight would give that variance.
    pub fn effective_rows(self) -> f64 {
        if self.variance > 0.0 { self.scatter / self.variance } else { f64::INFINITY }
    }
}
