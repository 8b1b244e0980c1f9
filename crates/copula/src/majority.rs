//! The sort of a column that is mostly one value, such as 0. In a counting pass, each of those rows
//! would wait for the one before.

use depmeter_simd::vectorize;

use crate::bits::{WORD, ones, word_of};
use crate::quantiser::probes;
use crate::sort::distribution_sort;
use crate::{Ordinal, Sorted};

const PROBES: usize = 16;

/// The key of most of a few rows. It is a guess, on which only the speed depends.
pub(crate) fn find<T: Ordinal>(values: &[T]) -> Option<i64> {
    let keys = || probes(values, PROBES);
    // Boyer and Moore's vote.
    let (candidate, _) = keys().fold((0, 0), |(candidate, lead), key| match lead {
        0 => (key, 1),
        _ => (candidate, if key == candidate { lead + 1 } else { lead - 1 }),
    });
    (2 * keys().filter(|&key| key == candidate).count() > PROBES).then_some(candidate)
}

/// Sorts the rows that do not have the `key`, and puts those that have it among them.
pub(crate) fn sort_around<T: Ordinal>(values: &[T], key: i64, refits: u32) -> Sorted {
    let mut order = Vec::with_capacity(values.len());
    let mut others = Vec::new();
    vectorize!(_ => for (block, first) in values.chunks(WORD).zip((0..).step_by(WORD)) {
        let tied = word_of(block.iter().map(|value| value.key() == key));
        order.extend(ones(tied).map(|bit| first + bit));
        others.extend(ones(!tied & u64::MAX >> (WORD - block.len())).map(|bit| first + bit));
    });
    let keys: Vec<i64> = others.iter().map(|&row| values[row as usize].key()).collect();
    let rest = distribution_sort(&keys, refits);

    let tied = order.len();
    let below = keys.iter().filter(|&&other| other < key).count();
    let rows = rest.order.iter().map(|&index| others[index as usize]);
    order.splice(0..0, rows.clone().take(below));
    order.extend(rows.skip(below));
    let (mut ties, below, tied) = (rest.ties, below as u32, tied as u32);
    let place = ties.partition_point(|tie| tie.start < below);
    ties[place..].iter_mut().for_each(|tie| *tie = tie.start + tied..tie.end + tied);
    ties.splice(place..place, (tied > 1).then_some(below..below + tied));
    Sorted { order, ties }
}
