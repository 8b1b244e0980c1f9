//! Innovations: what a column's group, its own past and its cycles do not predict.

use super::{Features, past, season, stretches};
use crate::Structure;

/// The rows of a series whose products are summed together.
pub(super) fn stretch_length(rows: usize) -> usize {
    ((rows as f64).cbrt() as usize).max(2)
}

/// The test of two sides' innovations.
pub(super) fn p_value([x, y]: [&Features; 2], structure: &Structure) -> f64 {
    let length = if structure.is_ordered() { stretch_length(x.rows.len()) } else { 1 };
    let inflation = match structure.ticks().filter(|_| season::shared_period(x, y).is_some()) {
        Some(ticks) => {
            let [x_rows, y_rows] = [x, y].map(|side| season::spread(&side.rows, ticks));
            season::inflation([x, y], [&x_rows, &y_rows], ticks.len())
        }
        None => season::inflation([x, y], [&x.rows, &y.rows], x.rows.len()),
    };
    stretches::of_runs([x, y], [&x.rows, &y.rows], length, inflation)
}

/// What the past and the group leave of some features. They are no longer orthonormal.
pub(super) fn beyond_past(features: Features, structure: &Structure) -> Features {
    match structure {
        Structure::Grouped(codes) => features.within(codes),
        Structure::Panel(codes) => past::innovations(features.within(codes), Some(codes)),
        _ => past::innovations(features, None),
    }
}

/// What a cycle leaves of that. The steady part of one with a known period goes before the past does,
/// or each gap would leave a jump of it.
pub(super) fn unpredicted(
    features: Features,
    structure: &Structure,
    period: Option<usize>,
) -> Features {
    let left = match period {
        Some(period) => {
            beyond_past(season::steady(&features, period, structure.ticks()), structure)
        }
        None => beyond_past(features, structure),
    };
    if structure.is_ordered() { season::remove(left, structure.ticks()) } else { left }
}

/// That of any cycle in the first feature.
pub(super) fn period(features: &Features, structure: &Structure) -> Option<usize> {
    structure.is_ordered().then(|| season::find(features, structure.ticks())).flatten()
}
