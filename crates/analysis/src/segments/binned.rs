//! One column, cut into bins within each segment.

use depmeter_measure::Series;
use depmeter_sample::{FEW_VALUES, ROWS_A_CATEGORY};
use itertools::Itertools;

use super::LEAST_ROWS;

/// The quantiles of a column of numbers: four for each of its features.
pub(super) const BINS: usize = 32;

pub(super) struct Binned {
    /// The bin of each row that has a value and a segment.
    pub(super) bins: Vec<Option<u8>>,
    pub(super) is_nominal: bool,
    /// Whether some segment has several values in a bin, so that its bins need not stand for those of another.
    pub(super) is_merged: bool,
}

impl Binned {
    pub(super) fn new(series: &Series<'_>, segments: &[Option<u32>], count: usize) -> Self {
        let (ranking, weights) = (series.column().ranking(), series.column().weights());
        let segment = |&row: &u32| {
            Some((
                row as usize,
                segments[row as usize].filter(|_| series.has(row as usize))? as usize,
            ))
        };
        let values =
            || ranking.groups().map(|value| ranking.order()[value].iter().filter_map(segment));

        // The size of each value in each segment that has it, in their order.
        let (mut sizes, mut places) = (vec![Vec::<f64>::new(); count], vec![None; series.rows()]);
        let mut latest = vec![None; count];
        for (value, rows) in values().enumerate() {
            for (row, segment) in rows {
                if latest[segment].replace(value) != Some(value) {
                    sizes[segment].push(0.0);
                }
                let place = sizes[segment].len() - 1;
                sizes[segment][place] += weights.of(row);
                places[row] = Some([segment, place]);
            }
        }
        if !series.is_categorical()
            || values().filter(|rows| rows.clone().next().is_some()).count() <= 2
        {
            let of_values: Vec<Vec<u8>> = sizes.iter().map(|sizes| quantiles(sizes)).collect();
            let bins =
                places.iter().map(|place| place.map(|[segment, place]| of_values[segment][place]));
            let is_merged = of_values.iter().any(|bins| !bins.iter().all_unique());
            return Self { bins: bins.collect(), is_nominal: false, is_merged };
        }

        // A segment with one category has no link, and must not take the others away from the rest.
        let can_be_compared =
            |sizes: &[f64]| sizes.len() > 1 && sizes.iter().sum::<f64>() >= LEAST_ROWS;
        let compared =
            Vec::from_iter((0..count).filter(|&segment| can_be_compared(&sizes[segment])));
        let mut categories = Vec::new();
        for rows in values() {
            let mut own = vec![0.0; count];
            rows.clone().for_each(|(row, segment)| own[segment] += weights.of(row));
            categories.push((
                compared.iter().map(|&segment| own[segment]).fold(f64::INFINITY, f64::min),
                rows,
            ));
        }
        categories.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        // Categories that are rare in some segment are pooled, and so are all beyond the first few.
        let pool = categories
            .partition_point(|&(least, _)| least >= ROWS_A_CATEGORY as f64)
            .min(FEW_VALUES - 1);
        let mut bins = vec![None; series.rows()];
        // A pool of categories that some segment lacks would stand for different things in each.
        for (place, (_, rows)) in
            categories.into_iter().enumerate().filter(|(_, (least, _))| *least > 0.0)
        {
            rows.for_each(|(row, _)| bins[row] = Some(place.min(pool) as u8));
        }
        Self { bins, is_nominal: true, is_merged: false }
    }
}

/// The bin of each of some values with these sizes.
fn quantiles(sizes: &[f64]) -> Vec<u8> {
    if let Some(levels) = levels(sizes) {
        return levels;
    }
    let (total, mut below) = (sizes.iter().sum::<f64>(), 0.0);
    let bin = |(place, size): (usize, &f64)| {
        below += size;
        let quantile = (((below - size / 2.0) / total * BINS as f64) as usize).min(BINS - 1);
        (if sizes.len() <= BINS { place } else { quantile }) as u8
    };
    sizes.iter().enumerate().map(bin).collect()
}

/// The same for a few values, of which rare ones at either end join their neighbours. A feature would single them out.
/// It gives none if that leaves one bin.
fn levels(sizes: &[f64]) -> Option<Vec<u8>> {
    if sizes.len() > FEW_VALUES {
        return None;
    }
    let (total, mut below) = (sizes.iter().sum::<f64>(), 0.0);
    let (mut bins, mut bin) = (Vec::new(), 0);
    for size in sizes {
        bin += u8::from(below >= ROWS_A_CATEGORY as f64 && total - below >= ROWS_A_CATEGORY as f64);
        bins.push(bin);
        below += size;
    }
    (bin > 0).then_some(bins)
}
