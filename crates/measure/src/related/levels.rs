//! Features as they are, for a slow link under fast noise.

use super::effective::{self, Lag};
use super::{Features, calendar, memory, season};
use crate::Structure;

/// Batches account for a column's order only if they leave its neighbours less correlated than this.
const SMOOTH: f64 = 0.6;

/// Orthonormal features with their memory.
#[derive(Clone, Debug)]
pub(super) struct Levels {
    pub(super) features: Features,
    lags: Vec<Lag>,
}

impl Levels {
    pub(super) fn new(features: Features, structure: &Structure) -> Self {
        Self { lags: lags(&features, structure), features }
    }

    /// Two cycles that happen to be in step correlate far more than their effective rows allow.
    pub(super) fn without_cycle(&self, period: usize, structure: &Structure) -> Self {
        Self::new(
            season::steady(&self.features, period, structure.ticks()).orthonormal(),
            structure,
        )
    }

    pub(super) fn p_value(&self, other: &Self) -> f64 {
        effective::p_value([&self.features, &other.features], [&self.lags, &other.lags])
    }

    /// With a calendar of this turn, if either is one.
    pub(super) fn effective_rows(&self, other: &Self, turn: Option<usize>) -> f64 {
        let both = [&self.features, &other.features];
        match turn {
            Some(turn) => calendar::effective_rows(both, turn),
            None => effective::rows_of_series(both, [&self.lags, &other.lags]),
        }
    }
}

/// The memory that sets the effective rows.
fn lags(features: &Features, structure: &Structure) -> Vec<Lag> {
    if !structure.is_ordered() {
        return Vec::new();
    }
    if let Structure::Batched(codes) = structure {
        let within = features.within(codes);
        // A key, or a column that stays smooth within the batches, may be a series after all.
        if memory::correlation_of_neighbours(&within) < SMOOTH {
            return effective::autocorrelations(&within.rows);
        }
    }
    effective::autocorrelations(&features.rows)
}
