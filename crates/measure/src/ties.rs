//! Splitting ties at random.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use crate::{Draws, Sample};

/// To order a row of a tie by comparisons costs about as much as this many rows of a whole pass.
const COMPARISON_COST: usize = 8;

/// A seeded order within each tie of a sample, independent between the columns and of where the
/// rows stand. A tie gets the same order whichever others are asked for.
///
/// ```
/// use depmeter_measure::{Sample, TieShuffler};
///
/// let sample = Sample::from_columns(&[[5.0, 0.0, 5.0, 5.0], [1.0, 2.0, 3.0, 4.0]])?;
/// let mut order = TieShuffler::new(&sample, 7).order(0).to_vec();
/// order[1..].sort();
/// assert_eq!(order, [1, 0, 2, 3]);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Debug)]
pub struct TieShuffler<'a> {
    sample: Sample<'a>,
    seed: u64,
    fingerprint: OnceLock<u64>,
    canonical_rows: OnceLock<Vec<u32>>,
}

impl<'a> TieShuffler<'a> {
    /// Ranks the columns. The rest waits until a tie is asked for.
    pub fn new(sample: &Sample<'a>, seed: u64) -> Self {
        sample.rankings();
        Self {
            sample: sample.clone(),
            seed,
            fingerprint: OnceLock::new(),
            canonical_rows: OnceLock::new(),
        }
    }

    /// The sorted order of a column, with every tie shuffled.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn order(&self, column: usize) -> Cow<'_, [u32]> {
        let ranking = self.sample.column(column).ranking();
        let mut order = Cow::from(ranking.order());
        if ranking.has_ties() {
            let order = order.to_mut();
            self.deal(column, ranking.ties(), |row, position| order[position as usize] = row);
        }
        order
    }

    /// Tells `place` the sorted position of each row in some of a column's `ties`.
    ///
    /// # Panics
    ///
    /// If there is no such column, or a tie lies beyond its rows.
    pub fn deal(&self, column: usize, ties: &[Range<u32>], mut place: impl FnMut(u32, u32)) {
        if ties.is_empty() {
            return;
        }
        // Without the fingerprint, one seed would deal the sorted rows of a large tie alike in
        // every sample, and its luck would bias them all.
        let fingerprint = self.fingerprint.get_or_init(|| self.sample.fingerprint());
        let draws = Draws::new(self.seed ^ fingerprint, "ties", column as u64);
        let tied: usize = ties.iter().map(ExactSizeIterator::len).sum();
        let whole = (tied * COMPARISON_COST > self.sample.rows()).then(|| self.canonical(column));
        let (mut compared, mut positions) = (Vec::new(), Vec::new());
        for tie in ties {
            let range = tie.start as usize..tie.end as usize;
            let rows = match &whole {
                Some(order) => &order[range],
                None => {
                    compared.clear();
                    compared.extend(&self.sample.column(column).ranking().order()[range]);
                    self.sample.sort_canonically(&mut compared);
                    &compared
                }
            };
            // Rows that are equal in every column ascend, so this keeps the writes in sequence.
            positions.clear();
            positions.extend(tie.clone());
            for (last, position) in tie.clone().enumerate().skip(1) {
                positions.swap(last, draws.up_to(position.into(), last));
            }
            rows.iter().zip(&positions).for_each(|(&row, &position)| place(row, position));
        }
    }

    /// The sorted order of a column, with its ties in the canonical order.
    fn canonical(&self, column: usize) -> Cow<'_, [u32]> {
        let rows = self.canonical_rows.get_or_init(|| self.sample.canonical_rows());
        if column == 0 {
            rows.into()
        } else {
            self.sample.column(column).ranking().order_splitting_ties(rows).into()
        }
    }
}

#[test]
fn a_tie_alone_is_dealt_as_it_is_among_all() {
    let mut random = crate::Random::new(1, "data", 0);
    let columns = [(); 2].map(|()| [(); 2000].map(|()| random.up_to(30) as f64));
    let sample = Sample::from_columns(&columns).unwrap();
    let shuffler = TieShuffler::new(&sample, 3);
    for column in 0..2 {
        let mut order = [0; 2000];
        for tie in sample.column(column).ranking().ties().chunks(1) {
            shuffler.deal(column, tie, |row, position| order[position as usize] = row);
        }
        assert_eq!(order, *shuffler.order(column));
    }
}
