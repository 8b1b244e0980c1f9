//! Features as they are, for a slow link under fast noise.

use crate::effective_size::{self, Lag};
use crate::innovations::Cycles;
use crate::{FeatureRows, calendar};
use depmeter_sample::Structure;

/// Orthonormal features with their autocorrelation.
#[derive(Clone, Debug)]
pub(crate) struct Levels {
    pub(crate) features: FeatureRows,
    lags: Vec<Lag>,
}

impl Levels {
    pub(crate) fn new(features: FeatureRows, structure: &Structure) -> Self {
        let lags = structure.is_ordered().then(|| effective_size::autocorrelations(&features.rows));
        Self { lags: lags.unwrap_or_default(), features }
    }

    /// Two cycles that happen to be in step correlate far more than their effective rows allow.
    pub(crate) fn without_cycles(&self, cycles: &Cycles, structure: &Structure) -> Self {
        Self::new(cycles.removed(self.features.clone(), structure).orthonormal(), structure)
    }

    pub(crate) fn p_value(&self, other: &Self) -> f64 {
        effective_size::p_value([&self.features, &other.features], [&self.lags, &other.lags])
    }

    /// With a calendar of this turn, if either is one.
    pub(crate) fn effective_rows(&self, other: &Self, period_rows: Option<usize>) -> f64 {
        let both = [&self.features, &other.features];
        match period_rows {
            Some(period_rows) => calendar::effective_rows(both, period_rows),
            None => effective_size::rows_of_series(both, [&self.lags, &other.lags]),
        }
    }
}
