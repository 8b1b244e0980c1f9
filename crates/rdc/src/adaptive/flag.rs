//! A rare flag against a column with an order. No polynomial resolves so narrow a step, but the
//! flagged rows then stand next to each other.

use depmeter_features::adaptive::{Basis, Ordered, SortedBasis};

use super::share::{MAX_KURTOSIS, Prediction, Share, rounded};

/// Fewer flagged rows stand together too often by chance.
const MIN_FLAGGED: f64 = 4.0;

/// A smaller tie counts as one row, since it may be copies of one.
const MIN_TIE: f64 = 10.0;

/// The neighbours of a rare flag are a noisy guide, and count only where they explain this much.
const MIN_FLAG_SHARE: f64 = 0.5;

/// Whether a column has two values, of which one is rare.
pub(super) fn is_rare(basis: &Basis) -> bool {
    basis.bins.sizes.len() == 2 && basis.levels[0].mean_square > MAX_KURTOSIS
}

/// If a column is a rare flag, its neighbours in the other column may explain it better than any curve.
pub(super) fn improve(
    level: &mut Prediction,
    flag: SortedBasis<'_>,
    other: Ordered<'_>,
    all_rows: usize,
) {
    if is_rare(flag.basis)
        && let Some(share) = share(flag, other, all_rows)
        && share.value > level.best.value.max(MIN_FLAG_SHARE)
    {
        level.best = share;
        level.tried.push(share);
    }
}

/// The share of the flagged rows whose next row is flagged too, less chance. That estimates the R²
/// of the flag on the other column at the finest resolution. Tied rows stand in a random order.
fn share(flag: SortedBasis<'_>, other: Ordered<'_>, all_rows: usize) -> Option<Share> {
    let sizes = &flag.basis.bins.sizes;
    let rare = u8::from(sizes[1] < sizes[0]);
    let bins = flag.bins(all_rows);
    let (mut rows, mut flagged, mut adjacent, mut rate_before) = (0.0, 0.0, 0.0, 0.0);
    for value in other.values() {
        let size = other.size(value.clone());
        let flagged_rows = other.order[value].iter().filter(|&&row| bins[row as usize] == rare);
        let count: f64 = flagged_rows.map(|&row| other.weight(row)).sum();
        let rate = count / size;
        let weight = if size < MIN_TIE { 1.0 } else { size };
        if size >= MIN_TIE {
            adjacent += rate * (count - 1.0);
        }
        adjacent += rate_before * rate;
        rows += weight;
        flagged += weight * rate;
        rate_before = rate;
    }
    let rate = flagged / rows;
    (flagged >= MIN_FLAGGED && rate < 0.5).then(|| Share {
        value: rounded((adjacent / (flagged - 1.0) - rate) / (1.0 - rate)),
        null_variance: 1.0 / rows,
        features: 0,
        diversity: Some(2.0 * rate * (1.0 - rate)),
    })
}
