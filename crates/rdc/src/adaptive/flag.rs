//! A rare flag against a column with an order. No polynomial resolves so narrow a step, but the
//! flagged rows then stand next to each other.

use depmeter_features::adaptive::{Ordered, SortedBasis};

use super::share::{Share, rounded};

/// Fewer flagged rows stand together too often by chance.
const MIN_FLAGGED: f64 = 4.0;

/// A smaller tie counts as one row, since it may be copies of one.
const MIN_TIE: usize = 10;

/// The share of the flagged rows whose next row is flagged too, less chance. That estimates the R²
/// of the flag on the other column at the finest resolution. Tied rows stand in a random order.
pub(super) fn share(flag: SortedBasis<'_>, other: Ordered<'_>, all_rows: usize) -> Option<Share> {
    let sizes = &flag.basis.bins.sizes;
    let rare = u8::from(sizes[1] < sizes[0]);
    let bins = flag.bins(all_rows);
    let (mut rows, mut flagged, mut adjacent, mut rate_before) = (0.0, 0.0, 0.0, 0.0);
    for value in other.values() {
        let size = value.len();
        let count = other.order[value].iter().filter(|&&row| bins[row as usize] == rare).count();
        let rate = count as f64 / size as f64;
        let weight = if size < MIN_TIE { 1.0 } else { size as f64 };
        if size >= MIN_TIE {
            adjacent += rate * (count as f64 - 1.0);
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
