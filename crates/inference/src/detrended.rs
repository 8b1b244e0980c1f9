//! A series without its trend and its calendar, for models of several series.

use depmeter_sample::{Column, Structure};

use crate::FeatureRows;
use crate::innovations::{self, Cycles};

/// The polynomials of the ranks that stand beside the values.
const RANK_FEATURES: usize = 4;

/// A few features of a series. The first is its values, or for categories the commonest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Detrended {
    /// Less their trend, their cycles and the mean of their unit.
    pub levels: FeatureRows,
    /// Less their own past too.
    pub innovations: FeatureRows,
    /// What was taken out of the first feature.
    pub removed: Vec<f64>,
}

impl Detrended {
    /// For a column whose rows have this structure.
    pub fn new(column: &Column<'_>, structure: &Structure) -> Self {
        let mut features = FeatureRows::of_column(column, RANK_FEATURES);
        let cycles = Cycles::find(&features, structure);
        if let Some(scaled) = column
            .scaled()
            .ok()
            .filter(|_| !column.is_categorical() && column.ranking().distinct() > 2)
        {
            for (row, values) in
                features.rows.iter_mut().zip(FeatureRows::of_values(&scaled.values).rows)
            {
                row.rotate_right(1);
                row[0] = values[0];
            }
            features.count += 1;
        }
        let detrended = match structure.codes() {
            Some(units) => features.within(units),
            None => features.clone().without(&innovations::trend(structure, column.rows())),
        };
        let levels = cycles.removed(detrended, structure);
        let removed = features.rows.iter().zip(&levels.rows);
        let removed = removed.map(|(all, left)| f64::from(all[0] - left[0])).collect();
        let levels = levels.orthonormal();
        Self {
            removed,
            innovations: innovations::unpredicted(levels.clone(), structure, &cycles).orthonormal(),
            levels,
        }
    }
}
