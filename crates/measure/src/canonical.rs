//! Orders of the rows and columns that depend on the data alone.
//!
//! A method that draws at random over these orders gives the same result however the file was
//! sorted, and whichever column came first.

use depmeter_simd::vectorize;

use crate::{Random, Sample};

/// Rows whose hashes stay in the first-level cache.
const BLOCK: usize = 1024;

impl Sample<'_> {
    /// The rows in order of the first column, then of the second, and so on. O(nd), with no sort.
    /// Only rows that are equal in every column keep an arbitrary order.
    ///
    /// ```
    /// let sample = depmeter_measure::Sample::from_columns(&[[1.0, 0.0, 1.0], [9.0, 5.0, 7.0]])?;
    /// assert_eq!(sample.canonical_rows(), [1, 2, 0]);
    /// # Ok::<(), depmeter_measure::Error>(())
    /// ```
    pub fn canonical_rows(&self) -> Vec<u32> {
        let rankings = self.rankings();
        let last =
            rankings.iter().position(|ranking| !ranking.has_ties()).unwrap_or(rankings.len() - 1);
        let before = rankings[..last].iter().rev();
        before.fold(rankings[last].order().to_vec(), |order, ranking| {
            ranking.order_splitting_ties(&order)
        })
    }

    /// The same columns, in an order that is fixed by their joint ranks.
    #[must_use]
    pub fn with_canonical_columns(&self) -> Self {
        let rankings = self.rankings();
        // A column's signature sums, over the rows, a hash of its rank together with the whole row.
        let mut signatures = vec![0_u64; rankings.len()];
        vectorize!(_ => for start in (0..self.rows()).step_by(BLOCK) {
            let mut row_hashes = [0_u32; BLOCK];
            for ranking in &rankings {
                for (row_hash, &rank) in row_hashes.iter_mut().zip(&ranking.doubled_ranks()[start..]) {
                    *row_hash = row_hash.wrapping_add(hash(rank));
                }
            }
            for (signature, ranking) in signatures.iter_mut().zip(&rankings) {
                let rows = row_hashes.iter().zip(&ranking.doubled_ranks()[start..]);
                *signature += rows.map(|(row_hash, rank)| u64::from(hash(row_hash ^ rank))).sum::<u64>();
            }
        });
        let mut order: Vec<usize> = (0..rankings.len()).collect();
        order.sort_by_key(|&index| (self.column(index).is_categorical(), signatures[index]));
        self.select(&order).expect("the indices are the sample's own")
    }

    /// For each column with ties, its sorted order with every tie shuffled, independently of the
    /// other columns and of where the rows stand. A column without ties gives `None`.
    pub fn shuffled_orders(&self, seed: u64) -> Vec<Option<Vec<u32>>> {
        let mut canonical = None;
        self.rankings();
        (0..self.width()).map(|index| self.shuffle_ties(index, seed, &mut canonical)).collect()
    }

    /// One of the [`shuffled_orders`](Self::shuffled_orders).
    ///
    /// # Panics
    ///
    /// If `index` is not below [`width`](Self::width).
    pub fn shuffled_order(&self, index: usize, seed: u64) -> Option<Vec<u32>> {
        self.shuffle_ties(index, seed, &mut None)
    }

    /// A hash of the joint ranks. Without it, one seed would deal the sorted rows of a large tie
    /// alike in every sample, and its luck would bias them all.
    fn fingerprint(&self) -> u64 {
        let mut row_hashes = vec![0_u32; self.rows()];
        vectorize!(_ => {
            for column in self.columns() {
                for (row_hash, &rank) in row_hashes.iter_mut().zip(column.ranking().doubled_ranks()) {
                    *row_hash = hash(*row_hash ^ rank);
                }
            }
            row_hashes.into_iter().map(u64::from).sum()
        })
    }

    fn shuffle_ties(
        &self,
        index: usize,
        seed: u64,
        canonical: &mut Option<Vec<u32>>,
    ) -> Option<Vec<u32>> {
        let ranking = self.column(index).ranking();
        ranking.has_ties().then(|| {
            // The canonical order is already that of the first column.
            let canonical = canonical.get_or_insert_with(|| self.canonical_rows());
            let mut order = if index == 0 {
                canonical.clone()
            } else {
                ranking.order_splitting_ties(canonical)
            };
            let mut random = Random::new(seed ^ self.fingerprint(), "ties", index as u64);
            for tie in ranking.ties() {
                random.shuffle(&mut order[tie.start as usize..tie.end as usize]);
            }
            order
        })
    }
}

#[inline(always)]
fn hash(value: u32) -> u32 {
    let value = value.wrapping_mul(0x9E37_79B1);
    let value = (value ^ (value >> 15)).wrapping_mul(0x2C1B_3C6D);
    value ^ (value >> 13)
}
