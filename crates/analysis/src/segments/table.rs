//! The rows of each segment, counted by the bins of two columns.

use std::collections::{BTreeMap, BTreeSet};

use depmeter_features::adaptive::of_shares;
use depmeter_inference::LEAST_CLUSTERS;
use depmeter_measure::{Error, Weighting, Weights};
use depmeter_sample::FEW_VALUES;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::LEAST_ROWS;
use super::binned::{BINS, Binned};

/// The most features of a column with an order, and the observations outside its largest bin that each needs.
const MAX_FEATURES: usize = 8;
const ROWS_A_FEATURE: f64 = 12.0;

/// More clusters are merged, which keeps them independent and saves time.
pub(super) const MAX_UNITS: usize = 256;

/// The rounds of raking. A table with empty cells may never reach its margins.
const RAKING_ROUNDS: usize = 6;

/// Some rows that are drawn together.
pub(super) struct Entry {
    pub(super) cell: [usize; 2],
    pub(super) size: f64,
    /// Their cluster. Without one, each of them is drawn independently.
    pub(super) unit: Option<usize>,
    pub(super) rows: f64,
}

/// One segment.
pub(super) struct Table {
    /// Its code.
    pub(super) segment: u32,
    pub(super) entries: Vec<Entry>,
    /// No row or column is empty.
    pub(super) counts: Array2<f64>,
    /// The independent rows or the clusters.
    pub(super) replicates: f64,
}

/// The segments that can be compared.
pub(super) struct Tables {
    pub(super) all: Vec<Table>,
    pub(super) sides: [Side; 2],
}

pub(super) struct Side {
    pub(super) features: usize,
    pub(super) is_nominal: bool,
    /// The observations outside the largest bin of their segment. They carry all its correlations.
    pub(super) varied: f64,
    /// The common mix of its levels, if each has the same levels.
    mix: Option<Array1<f64>>,
}

impl Table {
    fn new(segment: u32, mut entries: Vec<Entry>) -> Self {
        let used = [0, 1].map(|side| {
            let mut is_used = [false; BINS];
            entries.iter().for_each(|entry| is_used[entry.cell[side]] = true);
            Vec::from_iter((0..BINS).filter(|&bin| is_used[bin]))
        });
        let mut counts = Array2::zeros((used[0].len(), used[1].len()));
        for entry in &mut entries {
            entry.cell =
                [0, 1].map(|side| used[side].partition_point(|&bin| bin < entry.cell[side]));
            counts[entry.cell] += entry.size;
        }
        let units = BTreeSet::from_iter(entries.iter().filter_map(|entry| entry.unit)).len();
        let replicates =
            if units > 0 { units as f64 } else { entries.iter().map(|entry| entry.rows).sum() };
        Self { segment, entries, counts, replicates }
    }

    /// That of a cell among all, with those of one bin of x after another.
    pub(super) fn place(&self, [x, y]: [usize; 2]) -> usize {
        x * self.counts.ncols() + y
    }

    pub(super) fn has_units(&self) -> bool {
        self.entries[0].unit.is_some()
    }
}

pub(super) fn margin(counts: &Array2<f64>, side: usize) -> Array1<f64> {
    counts.sum_axis(Axis(1 - side))
}

impl Tables {
    pub(super) fn new(
        sides: [&Binned; 2],
        segments: &[Option<u32>],
        weights: &Weights,
        units: Option<&[u32]>,
    ) -> Result<Self, Error> {
        let of_segments = (0..).zip(entries(sides, segments, weights, units));
        let mut all = Vec::from_iter(of_segments.map(|(segment, own)| Table::new(segment, own)));
        all.retain(|table| {
            table.counts.sum() >= LEAST_ROWS && table.counts.shape().iter().all(|&bins| bins > 1)
        });
        if all.len() < 2 {
            return Err(Error::undefined(format!(
                "fewer than two segments have {LEAST_ROWS} rows in which both columns vary over values that can be compared"
            )));
        }
        all.retain(|table| table.replicates >= LEAST_CLUSTERS as f64);
        if all.len() < 2 {
            return Err(Error::undefined(format!(
                "fewer than two segments have {LEAST_CLUSTERS} independent groups or stretches of time"
            )));
        }
        let sides = [0, 1].map(|side| Side::new(&all, side, sides[side]));
        if sides.iter().any(|side| side.is_nominal && side.mix.is_none()) {
            return Err(Error::undefined("the segments do not have the same categories"));
        }
        Ok(Self { all, sides })
    }

    /// The side whose margin each step of raking sets.
    pub(super) fn raking_steps(&self) -> impl DoubleEndedIterator<Item = usize> {
        let rounds = if self.sides.iter().all(Side::is_raked) { RAKING_ROUNDS } else { 1 };
        (0..2 * rounds).map(|step| step % 2).filter(|&side| self.sides[side].is_raked())
    }

    /// As shares, with each side's levels in their common mix. Raking (Deming and Stephan, 1940) keeps the
    /// odds ratios.
    pub(super) fn raked(&self, mut counts: Array2<f64>) -> Array2<f64> {
        for side in self.raking_steps() {
            if let Some(mix) = &self.sides[side].mix {
                counts *= &(mix / margin(&counts, side)).insert_axis(Axis(1 - side));
            }
        }
        counts *= counts.sum().recip();
        counts
    }

    /// For each correlation, the factor by which raking raises its variance if there is no link.
    pub(super) fn design_effects(&self, table: &Table, raked: &Array2<f64>) -> Array1<f64> {
        let [x, y] = [0, 1].map(|side| {
            let (shares, Side { features, is_nominal, .. }) =
                (margin(raked, side), &self.sides[side]);
            let weights = shares.pow2() / margin(&table.counts, side) * table.counts.sum();
            let of_feature = |feature: &[f64]| {
                feature
                    .iter()
                    .zip(&weights)
                    .map(|(value, weight)| weight * value * value)
                    .sum::<f64>()
            };
            Vec::from_iter(
                of_shares(&shares.to_vec(), *features, *is_nominal)
                    .chunks(shares.len())
                    .map(of_feature),
            )
        });
        x.iter().flat_map(|x| y.iter().map(move |y| x * y)).collect()
    }

    /// The correlation of each feature of x with each of y, in a table of shares.
    pub(super) fn correlations(&self, shares: &Array2<f64>) -> Array2<f64> {
        let [x, y] = [0, 1].map(|side| {
            of_shares(
                &margin(shares, side).to_vec(),
                self.sides[side].features,
                self.sides[side].is_nominal,
            )
        });
        let by_feature = |values, side: usize| {
            ArrayView2::from_shape((self.sides[side].features, shares.shape()[side]), values)
                .expect("a value for each bin")
        };
        by_feature(&x[..], 0).dot(shares).dot(&by_feature(&y[..], 1).t())
    }
}

impl Side {
    pub(super) fn is_raked(&self) -> bool {
        self.mix.is_some()
    }

    fn new(tables: &[Table], side: usize, &Binned { is_nominal, is_merged, .. }: &Binned) -> Self {
        let margins: Vec<Array1<f64>> =
            tables.iter().map(|table| margin(&table.counts, side)).collect();
        let bins = margins.iter().map(Array1::len).min().unwrap_or(2);
        let varied = |margin: &Array1<f64>| {
            margin.sum() - margin.fold(0.0, |largest, &size| size.max(largest))
        };
        let affordable = margins
            .iter()
            .map(|margin| (varied(margin) / ROWS_A_FEATURE) as usize)
            .min()
            .unwrap_or(1);
        let features =
            if is_nominal { bins - 1 } else { affordable.clamp(1, MAX_FEATURES).min(bins - 1) };
        let has_levels =
            !is_merged && bins <= FEW_VALUES && margins.iter().all(|margin| margin.len() == bins);
        // Each level counts by the harmonic mean of its sizes, so that no rare one weighs much in a small segment.
        let mix = has_levels.then(|| {
            margins
                .iter()
                .fold(Array1::<f64>::zeros(bins), |all, margin| all + margin.recip())
                .recip()
        });
        Self { features, is_nominal, varied: margins.iter().map(varied).sum(), mix }
    }
}

/// Those of each segment.
fn entries(
    [x, y]: [&Binned; 2],
    segments: &[Option<u32>],
    weights: &Weights,
    units: Option<&[u32]>,
) -> Vec<Vec<Entry>> {
    let count = segments.iter().flatten().max().map_or(0, |&last| last as usize + 1);
    let places: BTreeMap<u32, usize> =
        BTreeSet::from_iter(units.unwrap_or_default().iter().copied())
            .into_iter()
            .zip(0..)
            .collect();
    let (mut all, mut sums) = (
        Vec::from_iter((0..count).map(|_| Vec::new())),
        Array2::from_elem((count, BINS * BINS), [0.0; 2]),
    );
    for (row, ((segment, x), y)) in segments.iter().zip(&x.bins).zip(&y.bins).enumerate() {
        let (&Some(segment), &Some(x), &Some(y)) = (segment, x, y) else { continue };
        let (cell, size) = ([x, y].map(usize::from), weights.of(row));
        if let Some(units) = units {
            all[segment as usize].push(Entry {
                cell,
                size,
                unit: Some(places[&units[row]] % MAX_UNITS),
                rows: 1.0,
            });
        } else {
            let [sum, squares] = &mut sums[[segment as usize, cell[0] * BINS + cell[1]]];
            *sum += size;
            *squares +=
                if weights.kind() == Some(Weighting::Sampling) { size * size } else { size };
        }
    }
    for ((segment, cell), &[size, squares]) in sums.indexed_iter().filter(|(_, sums)| sums[0] > 0.0)
    {
        all[segment].push(Entry {
            cell: [cell / BINS, cell % BINS],
            size,
            unit: None,
            rows: size * size / squares,
        });
    }
    all
}
