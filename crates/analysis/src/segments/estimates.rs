//! The correlations of the features in each segment, with their biases and their variances.
//!
//! The [`influence`] of the rows gives the variances, by the delta method. A few replicates of the Bayesian bootstrap
//! (Rubin, 1981) measure what that straight line leaves: a bias and some more variance, both small beside it.

use depmeter_measure::{Random, Weights};
use depmeter_regress::vectors::{Vector, cross, dot, gram};
use depmeter_simd::vectorize;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::influence;
use super::table::{Entry, MAX_UNITS, Table, Tables, margin};

const REPLICATES: usize = 8;

/// A segment's own variance counts as much as the pooled one at this many rows or clusters. In a small
/// segment, a link that is strong by chance also seems too precise.
const POOLING: f64 = 200.0;

/// With ties, "the same link" has several meanings: equal odds ratios, equal shifts, or equal correlations
/// of latent normal values. A correlation may therefore differ by these multiples of the link's strength
/// times the mismatch of the ties, before raking and after it.
const ALLOWANCE_BEFORE: f64 = 0.6;
const ALLOWANCE_AFTER: f64 = 3.0;

/// Smaller errors of a correlation are rounding.
const ROUNDING: f64 = 1e-6;

/// A row for each segment.
pub(super) struct Estimates {
    pub(super) values: Array2<f64>,
    pub(super) variances: Array2<f64>,
    /// The least of each variance: that of independent normal rows, linked as strongly as the segment is. A rare value
    /// that happens to meet no other, or a category that lies in one cluster, would else seem to have none at all.
    floors: Array2<f64>,
    /// For each segment and each correlation, the error that each independent source brings.
    errors: Vec<Vec<Vector>>,
    /// The factors that give those errors these variances.
    scales: Array2<f64>,
    /// Whether the sources are clusters, which the segments share. Otherwise each segment has its own.
    are_shared: bool,
}

/// How far each segment lies from the weighted mean of all, in its own standard deviations.
pub(super) struct Deviations {
    /// Their squares, a row for each segment.
    pub(super) squares: Array2<f64>,
    /// What chance gives of those.
    pub(super) expected: Array2<f64>,
    /// Those of each two correlations, summed over the segments.
    pub(super) covariances: Array2<f64>,
}

impl Estimates {
    pub(super) fn new(tables: &Tables, random: &mut Random) -> Self {
        let shape = (tables.all.len(), tables.sides[0].features * tables.sides[1].features);
        let raked =
            Vec::from_iter(tables.all.iter().map(|table| tables.raked(table.counts.clone())));
        let [mut values, mut linear, mut own, mut effective, mut floors] =
            [(); 5].map(|()| Array2::<f64>::zeros(shape));
        let mut all_errors = Vec::new();
        for (segment, (table, raked)) in tables.all.iter().zip(&raked).enumerate() {
            let (influence, observed) =
                (influence::of_cells(tables, table, raked), tables.correlations(raked).into_flat());
            let rests = rests(tables, table, &influence, random) - &observed;
            let bias = rests.sum_axis(Axis(0)) / REPLICATES as f64;
            let of_rests = (rests - &bias).pow2().sum_axis(Axis(0)) / (REPLICATES - 1) as f64;
            let errors = errors(table, influence, random);
            let variances = Array1::from_iter(errors.iter().map(|errors| dot(errors, errors)));
            values.row_mut(segment).assign(&(observed - bias));
            own.row_mut(segment)
                .assign(&((&variances + of_rests) * table.replicates / (table.replicates - 1.0)));
            linear.row_mut(segment).assign(&variances);
            let design_effects = tables.design_effects(table, raked);
            effective.row_mut(segment).assign(&(table.replicates / &design_effects));
            let of_one_row = (1.0 - largest(values.row(segment)).powi(2)).powi(2);
            floors.row_mut(segment).assign(&(design_effects * of_one_row / table.counts.sum()));
            all_errors.push(errors);
        }

        own.zip_mut_with(&floors, |own, floor| *own = own.max(*floor));
        let variances =
            pooled(tables, &own, &effective) + allowance(tables, &raked, &values).powi(2) / 2.0;
        let (scales, are_shared) = ((&variances / linear).sqrt(), tables.all[0].has_units());
        Self { values, variances, floors, errors: all_errors, scales, are_shared }
    }

    pub(super) fn deviations(&self) -> Deviations {
        let Self { values, variances, floors, errors, scales, are_shared } = self;
        let shares = variances.recip() / variances.recip().sum_axis(Axis(0));
        // The errors of the weighted mean.
        let mut common = vec![vec![0.0; MAX_UNITS]; values.ncols()];
        for ((segment, at), weight) in (&shares * scales).indexed_iter().filter(|_| *are_shared) {
            add_scaled(&mut common[at], *weight, &errors[segment][at]);
        }
        let (mut expected, cells) = (Array2::zeros(values.dim()), values.ncols());
        let mut covariances = Array2::zeros((cells, cells));
        for (segment, errors) in errors.iter().enumerate() {
            let (scales, deviations) = (scales.row(segment), variances.row(segment).sqrt());
            let own = if *are_shared {
                let mut apart = common.clone();
                (0..cells).for_each(|at| add_scaled(&mut apart[at], -scales[at], &errors[at]));
                scaled_gram(&apart, &deviations.recip())
            } else {
                // The mean takes its share of a segment's variance.
                scaled_gram(errors, &((1.0 - &shares.row(segment)).sqrt() * scales / deviations))
            };
            expected.row_mut(segment).assign(&own.diag());
            covariances += &own;
        }
        let least = (1.0 - &shares) * floors / variances;
        expected.zip_mut_with(&least, |mean, least| *mean = mean.max(*least).max(1e-12));
        let squares = (values - (values * &shares).sum_axis(Axis(0))).pow2() / variances;
        Deviations { squares, expected, covariances }
    }
}

fn largest(correlations: ArrayView1<'_, f64>) -> f64 {
    correlations.fold(0.0, |most, r| r.abs().max(most))
}

/// Moves each segment's `own` variances up towards those of all, which fall with the `effective` rows.
fn pooled(tables: &Tables, own: &Array2<f64>, effective: &Array2<f64>) -> Array2<f64> {
    let counts =
        Array1::from_iter(tables.all.iter().map(|table| table.replicates)).insert_axis(Axis(1));
    let of_all =
        (own * &effective.pow2()).sum_axis(Axis(0)) / effective.sum_axis(Axis(0)) / effective;
    let mut variances = (own * &counts + of_all * POOLING) / (&counts + POOLING);
    variances.zip_mut_with(own, |variance, own| *variance = variance.max(*own));
    variances
}

/// How far ties alone may make the `correlations` of the segments differ.
fn allowance(tables: &Tables, raked: &[Array2<f64>], correlations: &Array2<f64>) -> f64 {
    let counted = Vec::from_iter(tables.all.iter().map(|table| &table.counts / table.counts.sum()));
    let mismatch =
        ALLOWANCE_BEFORE * mismatch(tables, &counted) + ALLOWANCE_AFTER * mismatch(tables, raked);
    mismatch * correlations.outer_iter().map(largest).fold(1.0, f64::min)
}

fn add_scaled(target: &mut [f32], factor: f64, source: &[f32]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor as f32 * source);
}

/// The product of each two vectors, each times its factor.
fn scaled_gram(vectors: &[Vector], factors: &Array1<f64>) -> Array2<f64> {
    let lower = gram(vectors, &Weights::equal(vectors[0].len()));
    Array2::from_shape_fn((vectors.len(), vectors.len()), |(a, b)| {
        lower[a.max(b)][a.min(b)] * factors[a] * factors[b]
    })
}

/// For each correlation, what a standard deviation of the weight of each cluster or each cell does to it.
fn errors(table: &Table, mut influence: Vec<Vector>, random: &mut Random) -> Vec<Vector> {
    let total = table.counts.sum();
    let deviation = |entry: &Entry| (entry.size / total / entry.rows.sqrt()) as f32;
    if table.has_units() {
        let rows = Vec::from_iter(table.entries.iter().map(|entry| (entry, deviation(entry))));
        for values in &mut influence {
            let mut of_units = vec![0.0; MAX_UNITS];
            for (entry, deviation) in &rows {
                of_units[entry.unit.unwrap_or(0)] += deviation * values[table.place(entry.cell)];
            }
            *values = of_units;
        }
    } else {
        let mut of_cells = vec![0.0; table.counts.len()];
        table.entries.iter().for_each(|entry| of_cells[table.place(entry.cell)] = deviation(entry));
        vectorize!(_ => for values in &mut influence {
            values.iter_mut().zip(&of_cells).for_each(|(value, deviation)| *value *= deviation);
        });
    }
    // Raking fixes the correlation of a 2 × 2 table with an empty cell, so that it has no errors. It gets the pooled
    // variance, and needs some errors to scale to that.
    for errors in influence.iter_mut().filter(|errors| dot(errors, errors) < ROUNDING * ROUNDING) {
        errors.fill_with(|| (ROUNDING * random.normal()) as f32);
    }
    influence
}

/// A row for each replicate: the correlations under random weights, less what the influence foretells of their change.
fn rests(tables: &Tables, table: &Table, influence: &[Vector], random: &mut Random) -> Array2<f64> {
    let (mut replicates, mut changes) = (Array2::zeros((REPLICATES, influence.len())), Vec::new());
    let (observed, units) =
        (&table.counts / table.counts.sum(), if table.has_units() { MAX_UNITS } else { 0 });
    for mut replicate in replicates.rows_mut() {
        let of_units = Vec::from_iter((0..units).map(|_| mean_weight(1.0, random)));
        let mut shares = Array2::<f64>::zeros(table.counts.dim());
        for entry in &table.entries {
            let weight =
                entry.unit.map_or_else(|| mean_weight(entry.rows, random), |unit| of_units[unit]);
            shares[entry.cell] += entry.size * weight;
        }
        shares *= shares.sum().recip();
        changes.push(Vector::from_iter((&shares - &observed).iter().map(|&change| change as f32)));
        replicate.assign(&tables.correlations(&tables.raked(shares)).into_flat());
    }
    replicates - cross(&changes, influence)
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
