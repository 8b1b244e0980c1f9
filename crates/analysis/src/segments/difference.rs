//! Cochran's test of homogeneity (1954) on the correlations of the features, with their biases and
//! variances from the Bayesian bootstrap (Rubin, 1981).

use depmeter_measure::Random;
use depmeter_stattests::{HarmonicMean, SMALLEST_P, tails};
use ndarray::{Array1, Array2, Array3, Axis, s};

use super::table::{MAX_UNITS, Side, Tables, margin};

/// They fix a variance to about 8%.
const REPLICATES: usize = 300;

/// A segment's own variance counts as much as the pooled one at this many rows or clusters. In a small
/// segment, a link that is strong by chance also seems too precise.
const POOLING: f64 = 200.0;

/// With ties, "the same link" has several meanings: equal odds ratios, equal shifts, or equal correlations
/// of latent normal values. A correlation may therefore differ by these multiples of the link's strength
/// times the mismatch of the ties, before raking and after it.
const ALLOWANCE_BEFORE: f64 = 0.6;
const ALLOWANCE_AFTER: f64 = 3.0;

/// Smaller errors of a correlation are rounding.
const ROUNDING: f64 = 1e-7;

/// A block of c correlations has the weight 1/c to this power. Most differences are in the first few.
const WEIGHT_POWER: f64 = 1.5;

/// How far a link differs between segments.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// For two straight links, the difference of their correlations. It is 0 where chance explains it, and
    /// at most about 2.
    pub size: f64,
    /// The chance of so large a difference if the link is the same in all segments.
    pub p_value: f64,
}

/// The correlations of all segments, a row for each.
struct Estimates {
    values: Array2<f64>,
    variances: Array2<f64>,
    /// Segments × correlations × replicates: the errors, scaled to those variances.
    errors: Array3<f64>,
}

pub(super) fn test(tables: &Tables, random: &mut Random) -> Difference {
    let Estimates { values, variances, errors } = Estimates::new(tables, random);
    let (segments, cells) = values.dim();
    let shares = variances.recip() / variances.recip().sum_axis(Axis(0));
    let deviations = &values - (&values * &shares).sum_axis(Axis(0));
    let common = (&errors * &shares.view().insert_axis(Axis(2))).sum_axis(Axis(0));
    let residuals = (errors - common) / variances.sqrt().insert_axis(Axis(2));
    let mut covariances = Array2::<f64>::zeros((cells, cells));
    for of_segment in residuals.outer_iter() {
        covariances += &(of_segment.dot(&of_segment.t()) / REPLICATES as f64);
    }
    let means = covariances.diag().mapv(|mean| mean.max(1e-12));
    // Cochran's Q of each correlation, as a multiple of its mean.
    let ratios = (deviations.pow2() / &variances).sum_axis(Axis(0)) / &means;

    let replicates = Array1::from_iter(tables.all.iter().map(|table| table.counts.sum()));
    let parts = (&replicates / replicates.sum()).insert_axis(Axis(1));
    let spread = (&values - (&values * &parts).sum_axis(Axis(0))).pow2();
    // For two segments these are the squared difference of a correlation, and what chance gives of it.
    let pairwise = |squares: Array2<f64>| {
        2.0 * (squares * &parts).sum_axis(Axis(0)) / (1.0 - parts.pow2().sum())
    };
    let (squares, chance) = (
        pairwise(spread),
        pairwise(
            &variances * &(1.0 - &parts) * &(1.0 - &parts)
                + ((&variances * &parts.pow2()).sum_axis(Axis(0)) - &variances * &parts.pow2()),
        ),
    );

    let freedom =
        tables.all.iter().map(|table| table.replicates).fold(f64::INFINITY, f64::min) - 1.0;
    let (mut all, mut size, mut surest) = (HarmonicMean::default(), 0.0, 0.0);
    for (a, b) in itertools::iproduct!(ladder(&tables.sides[0]), ladder(&tables.sides[1])) {
        let block = Vec::from_iter(
            (0..a)
                .flat_map(|row| (0..b).map(move |column| row * tables.sides[1].features + column)),
        );
        let (count, others) = (block.len() as f64, (segments - 1) as f64);
        let sum = |values: &Array1<f64>| block.iter().map(|&cell| values[cell]).sum::<f64>();
        // Satterthwaite's scale, less the noise of the estimated correlations.
        let square = |(&one, &other): (&usize, &usize)| {
            covariances[[one, other]].powi(2) / (means[one] * means[other])
        };
        let scale = itertools::iproduct!(&block, &block).map(square).sum::<f64>() / count;
        let scale = (scale - (count - 1.0) / (REPLICATES as f64 * others)).max(1.0);
        let statistic = others * sum(&ratios) / scale;
        all.add(
            count.powf(-WEIGHT_POWER),
            tails::explained(statistic / (statistic + freedom), others * count / scale, freedom),
        );

        let excess = (sum(&squares) - sum(&chance)) / a.min(b) as f64;
        let bound =
            excess - 2.0 * (2.0 * scale / (others * count)).sqrt() * sum(&chance) / a.min(b) as f64;
        if bound > surest {
            (surest, size) = (bound, excess.sqrt());
        }
    }
    let p_value = all.p_value().max(SMALLEST_P);
    Difference { size: if p_value < NO_EVIDENCE { size } else { 0.0 }, p_value }
}

/// From this p-value up a difference has the size 0, as a score has.
const NO_EVIDENCE: f64 = 0.2;

/// The numbers of features at which a side is looked at.
fn ladder(side: &Side) -> Vec<usize> {
    let mut counts = Vec::from_iter(
        [1, 2, 4].into_iter().filter(|&count| !side.is_nominal && count < side.features),
    );
    counts.push(side.features);
    counts
}

impl Estimates {
    fn new(tables: &Tables, random: &mut Random) -> Self {
        let (segments, cells) =
            (tables.all.len(), tables.sides[0].features * tables.sides[1].features);
        let raked: Vec<Array2<f64>> =
            tables.all.iter().map(|table| tables.raked(table.counts.clone())).collect();
        let mut values = Array2::<f64>::zeros((segments, cells));
        for (mut own, shares) in values.outer_iter_mut().zip(&raked) {
            own.assign(&tables.correlations(shares).flatten());
        }
        let mut errors = bootstrap(tables, cells, random);
        let means = errors.sum_axis(Axis(2)) / REPLICATES as f64;
        errors -= &means.view().insert_axis(Axis(2));
        let values: Array2<f64> = values * 2.0 - means;
        // Raking fixes the correlation of a 2 × 2 table with an empty cell, so its replicates are all equal.
        // It gets the pooled variance below, and needs some errors to scale to that.
        for mut replicates in errors.rows_mut() {
            if replicates.iter().all(|error| error.abs() < ROUNDING) {
                replicates.map_inplace(|error| *error = ROUNDING * random.normal());
            }
        }

        let counts =
            Array1::from_iter(tables.all.iter().map(|table| table.replicates)).insert_axis(Axis(1));
        let drawn = errors.pow2().sum_axis(Axis(2)) / REPLICATES as f64;
        let own = &drawn * &((&counts + 1.0) / (&counts - 1.0));
        let mut effective = Array2::zeros((segments, cells));
        for ((mut own, table), raked) in effective.outer_iter_mut().zip(&tables.all).zip(&raked) {
            own.assign(&(table.replicates / tables.design_effects(table, raked)));
        }
        let pooled =
            (&own * &effective.pow2()).sum_axis(Axis(0)) / effective.sum_axis(Axis(0)) / &effective;
        let mut variances = (&own * &counts + pooled * POOLING) / (&counts + POOLING);
        variances.zip_mut_with(&own, |variance, own| *variance = variance.max(*own));

        let strength = values
            .outer_iter()
            .map(|own| own.fold(0.0, |most, r| r.abs().max(most)))
            .fold(1.0, f64::min);
        let counted: Vec<Array2<f64>> =
            tables.all.iter().map(|table| &table.counts / table.counts.sum()).collect();
        let allowance = ALLOWANCE_BEFORE * mismatch(tables, &counted)
            + ALLOWANCE_AFTER * mismatch(tables, &raked);
        variances += (allowance * strength).powi(2) / 2.0;
        errors *= &(&variances / drawn).sqrt().insert_axis(Axis(2));
        Self { values, variances, errors }
    }
}

/// The correlations of each segment under random weights. A cluster has one weight in all segments.
fn bootstrap(tables: &Tables, cells: usize, random: &mut Random) -> Array3<f64> {
    let mut replicates = Array3::zeros((tables.all.len(), cells, REPLICATES));
    for replicate in 0..REPLICATES {
        let of_units: [f64; MAX_UNITS] = std::array::from_fn(|_| mean_weight(1.0, random));
        for (segment, table) in tables.all.iter().enumerate() {
            let mut counts = Array2::zeros(table.counts.dim());
            for entry in &table.entries {
                counts[entry.cell] += entry.size
                    * entry
                        .unit
                        .map_or_else(|| mean_weight(entry.rows, random), |unit| of_units[unit]);
            }
            replicates
                .slice_mut(s![segment, .., replicate])
                .assign(&tables.correlations(&tables.raked(counts)).flatten());
        }
    }
    replicates
}

/// The mean of a number of exponential weights, by Wilson and Hilferty's cube. It stays above 0, so that no bin
/// runs empty.
fn mean_weight(rows: f64, random: &mut Random) -> f64 {
    let variance = 1.0 / (9.0 * rows);
    (1.0 - variance + random.normal() * variance.sqrt()).max(0.1).powi(3)
}

/// How differently the ties of the segments lie, summed over both sides: the largest mean distance of a
/// segment's mid-ranks from the first one's. For categories it is a like multiple of the distance of their
/// shares.
fn mismatch(tables: &Tables, shares: &[Array2<f64>]) -> f64 {
    const POINTS: usize = 512;
    const OF_CATEGORIES: f64 = 1.0 / 3.0;
    let of_side = |side: usize| {
        let profile = |shares: &Array2<f64>| {
            let (shares, mut ranks, mut below) =
                (margin(shares, side), Vec::with_capacity(POINTS), 0.0);
            if tables.sides[side].is_nominal {
                return shares * OF_CATEGORIES;
            }
            for share in shares {
                ranks.resize(
                    (((below + share) * POINTS as f64).round() as usize).min(POINTS),
                    below + share / 2.0,
                );
                below += share;
            }
            ranks.resize(POINTS, 1.0);
            Array1::from(ranks) / POINTS as f64
        };
        let first = profile(&shares[0]);
        shares.iter().map(|own| (profile(own) - &first).abs().sum()).fold(0.0, f64::max)
    };
    of_side(0) + of_side(1)
}
