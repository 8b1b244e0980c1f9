//! What slicing needs of one column, beyond its ranking.

use std::ops::Range;

use depmeter_copula::{Ranking, tie_term};
use depmeter_measure::{Column, TieShuffler};
use depmeter_simd::vectorize;

/// Up to here a doubled rank fits 16 bits, so that a vector holds twice the rows.
pub(crate) const MAX_NARROW_ROWS: usize = (u16::MAX / 2) as usize;

/// The 16-bit lanes that an unrolled loop takes at a time.
const PADDING: usize = 128;

/// A running sum for every tie would take more memory than the ranks, where ties are short.
const TIES_A_SUM: usize = 8;

/// A row's *key* is twice its sorted position, counted from 1, once ties are shuffled.
///
/// Only a tie that some slice cuts is shuffled. Until then its rows keep their doubled rank as
/// their key, which puts them all on the right side of every cut.
#[derive(Debug, Default)]
pub(crate) struct Axis {
    /// Present if there are ties, in the narrowest width that holds them.
    pub(crate) wide_keys: Option<Vec<u32>>,
    pub(crate) narrow_keys: Option<Vec<u16>>,
    pub(crate) narrow_ranks: Vec<u16>,
    is_shuffled: Vec<bool>,
    /// The number of ties that are not shuffled yet.
    pub(crate) whole_ties: usize,
    /// Σ (t³ − t) over the ties before each checkpoint.
    tie_sums: Vec<u128>,
    /// For a categorical column, each row's category and each category's positions.
    pub(crate) codes: Vec<u32>,
    pub(crate) categories: Vec<Range<usize>>,
}

impl Axis {
    pub(crate) fn new(column: &Column<'_>) -> Self {
        let (ranking, mut axis) = (column.ranking(), Self::default());
        let is_narrow = ranking.len() <= MAX_NARROW_ROWS;
        if is_narrow {
            axis.narrow_ranks = narrowed(ranking.doubled_ranks());
        }
        if ranking.has_ties() {
            axis.narrow_keys = is_narrow.then(|| axis.narrow_ranks.clone());
            axis.wide_keys = (!is_narrow).then(|| ranking.doubled_ranks().to_vec());
            axis.whole_ties = ranking.ties().len();
            axis.is_shuffled = vec![false; axis.whole_ties];
            let mut total = 0;
            axis.tie_sums.push(total);
            axis.tie_sums.extend(ranking.ties().chunks_exact(TIES_A_SUM).map(|ties| {
                total += tie_terms(ties);
                total
            }));
        }
        if column.is_categorical() {
            axis.categories = ranking.groups().collect();
            axis.codes = vec![0; ranking.len()];
            for (positions, code) in axis.categories.iter().zip(0..) {
                for &row in &ranking.order()[positions.clone()] {
                    axis.codes[row as usize] = code;
                }
            }
        }
        axis
    }

    pub(crate) fn is_untied(&self) -> bool {
        self.is_shuffled.is_empty()
    }

    /// Σ (t³ − t) over the ties that begin before `position`. The column must have ties.
    pub(crate) fn tie_sum_before(&self, ranking: &Ranking, position: usize) -> u128 {
        let count = ranking.ties().partition_point(|tie| (tie.start as usize) < position);
        self.tie_sums[count / TIES_A_SUM]
            + tie_terms(&ranking.ties()[count - count % TIES_A_SUM..count])
    }

    /// Shuffles the ties with the given indices, unless they are already.
    pub(crate) fn shuffle(
        &mut self,
        indices: Vec<usize>,
        ranking: &Ranking,
        shuffler: &TieShuffler<'_>,
        column: usize,
    ) {
        let is_new = |&index: &usize| !std::mem::replace(&mut self.is_shuffled[index], true);
        let ties: Vec<Range<u32>> =
            indices.into_iter().filter(is_new).map(|index| ranking.ties()[index].clone()).collect();
        self.whole_ties -= ties.len();
        let key = |position: u32| 2 * position + 2;
        if let Some(keys) = &mut self.narrow_keys {
            shuffler.deal(column, &ties, |row, position| keys[row as usize] = key(position) as u16);
        } else if let Some(keys) = &mut self.wide_keys {
            shuffler.deal(column, &ties, |row, position| keys[row as usize] = key(position));
        }
    }
}

/// Padded with 0, which no restriction takes, so that a scan has no scalar tail.
fn narrowed(values: &[u32]) -> Vec<u16> {
    let mut narrow = vec![0; values.len().next_multiple_of(PADDING)];
    vectorize!(_ => for (narrow, &value) in narrow.iter_mut().zip(values) {
        *narrow = value as u16;
    });
    narrow
}

fn tie_terms(ties: &[Range<u32>]) -> u128 {
    ties.iter().map(|tie| tie_term(tie.len())).sum()
}
