//! Rows that are copies of each other, as after oversampling or a careless join.
//!
//! Rows also agree by coincidence, and then many more of them agree in part. So the columns are dealt
//! into two halves, and a repeated row counts as copied if no other row agrees with it in either half.

use depmeter_measure::Series;
use depmeter_names::{Named, Unusable};

use super::key::{Key, row_hashes};
use super::{Columns, by_name};

/// Copies matter once they raise the variance of a mean by this factor, as doubling a ninth of the rows does.
const LEAST_DESIGN_EFFECT: f64 = 1.2;

/// `LEAST_COPIED` repeated rows, and this share of all that repeat, must be beyond coincidence. One row that
/// stands many times, such as a row of zeros, is a value like any other.
const LEAST_COPIED: usize = 8;
const COPIED_SHARE: f64 = 0.1;

/// Copies are first sought among about this many rows.
const SAMPLED_ROWS: usize = 8192;

/// Up to this many rows, most measures rank a column whole in any case.
const RANKED_ROWS: usize = 100_000;

/// A column is continuous if its grid has this many places for each value that occurs.
const FINENESS: f64 = 2.0;

/// A code for each distinct row, if coincidence cannot explain why rows repeat.
pub(super) fn find(columns: &Columns<'_>) -> Option<Key> {
    let all = by_name(columns).into_iter().map(|(_, series)| series);
    let rows = all.clone().next()?.rows();
    let is_untied = |series: &Series<'_>| !series.is_whole() && series.distinct() == rows;
    if rows <= RANKED_ROWS
        && all.clone().filter(|series| !series.is_categorical()).take(2).any(is_untied)
    {
        return None;
    }
    // A copy may have got a number of its own.
    let names_rows = |series: &&Series<'_>| {
        matches!(series.unusable(), Some(Unusable::Identifier | Unusable::Index))
            && series.distinct() == series.count()
    };
    let data: Vec<&Series<'_>> = all.filter(|series| !names_rows(series)).collect();
    let sampled = sampled_hashes(&data, rows);
    if sampled.is_empty() || design_effect(&Key::of_numbers(&sampled)) < LEAST_DESIGN_EFFECT.sqrt()
    {
        return None;
    }
    let copies = Key::of_numbers(&row_hashes(data.iter().copied(), rows));
    (design_effect(&copies) >= LEAST_DESIGN_EFFECT && is_no_coincidence(&data, &copies))
        .then_some(copies)
}

/// The hashes of about [`SAMPLED_ROWS`] rows. A sample by hash holds all copies of each of its rows.
fn sampled_hashes(data: &[&Series<'_>], rows: usize) -> Vec<u64> {
    /// Rows whose hashes stay in the first-level cache.
    const BLOCK: usize = 2048;
    let (highest, mut sampled) = (u64::MAX / rows.div_ceil(SAMPLED_ROWS) as u64, Vec::new());
    for first in (0..rows).step_by(BLOCK) {
        let hashes = &mut [0; BLOCK][..BLOCK.min(rows - first)];
        data.iter().for_each(|series| series.mix_from(first, hashes));
        sampled.extend(hashes.iter().filter(|&&hash| hash <= highest));
    }
    sampled
}

/// Kish's, for clusters whose rows are equal.
fn design_effect(key: &Key) -> f64 {
    1.0 + 2.0 * key.equal_pairs() / key.rows() as f64
}

fn is_no_coincidence(data: &[&Series<'_>], copies: &Key) -> bool {
    let mut keys: Vec<(&Series<'_>, Key)> = data.iter().map(|&one| (one, Key::new(one))).collect();
    keys.sort_by_key(|(_, key)| std::cmp::Reverse(key.count));
    let tells_rows_apart = |key: &Key| key.count == copies.count;
    // Equal values of a coarse column give equal rows, if the others are functions of it.
    if keys.iter().any(|(series, key)| tells_rows_apart(key) && !is_continuous(series)) {
        return false;
    }
    // A column and its logarithm are one piece of evidence.
    keys.dedup_by(|(_, a), (_, b)| !tells_rows_apart(a) && a.count == b.count && a.holds(b));

    let sizes = copies.sizes();
    let mut is_copied: Vec<bool> = sizes.iter().map(|&size| size > 1).collect();
    let repeated = is_copied.iter().filter(|&&is_copied| is_copied).count();
    for first in 0..2 {
        let columns = keys.iter().skip(first).step_by(2).map(|&(series, _)| series);
        let half = Key::of_numbers(&row_hashes(columns, copies.rows()));
        let half_sizes = half.sizes();
        for (&row, &part) in copies.codes.iter().zip(&half.codes) {
            is_copied[row as usize] &= half_sizes[part as usize] == sizes[row as usize];
        }
    }
    let copied = is_copied.iter().filter(|&&is_copied| is_copied).count();
    copied >= LEAST_COPIED && copied as f64 >= COPIED_SHARE * repeated as f64
}

fn is_continuous(series: &Series<'_>) -> bool {
    let ranking = series.column().ranking();
    let first_rows = ranking.groups().map(|value| ranking.order()[value.start] as usize);
    let values: Vec<f64> = first_rows.filter_map(|row| series.number(row)).collect();
    let Some(least) = values.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min) else {
        return false;
    };
    let middle_range = values[values.len() * 9 / 10] - values[values.len() / 10];
    !series.is_categorical() && middle_range / (0.8 * values.len() as f64) > FINENESS * least
}
