//! Orders of the rows and columns that depend on the data alone.
//!
//! A method that draws at random over these orders gives the same result however the file was
//! sorted, and whichever column came first.

use std::borrow::Cow;

use depmeter_simd::vectorize;

use crate::column::Data;
use crate::sampler::mixed;
use crate::{Frame, Sample, Series};

/// Rows whose hashes stay in the first-level cache.
const BLOCK: usize = 1024;

impl Sample<'_> {
    /// The rows in order of the first column, then of the second, and so on. O(nd), with no sort.
    /// Rows that are equal in every column stay in the order in which they stand.
    ///
    /// ```
    /// let sample = depmeter_sample::Sample::from_columns(&[[1.0, 0.0, 1.0], [9.0, 5.0, 7.0]])?;
    /// assert_eq!(sample.canonical_rows(), [1, 2, 0]);
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    pub fn canonical_rows(&self) -> Vec<u32> {
        let rankings = self.rankings();
        let last =
            rankings.iter().position(|ranking| !ranking.has_ties()).unwrap_or(rankings.len() - 1);
        let mut order = Cow::from(rankings[last].order());
        for ranking in rankings[..last].iter().rev() {
            order = ranking.order_splitting_ties(&order).into();
        }
        order.into_owned()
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
                let ranks = &ranking.doubled_ranks()[start..];
                for (row_hash, &rank) in row_hashes.iter_mut().zip(ranks) {
                    *row_hash = row_hash.wrapping_add(hash(rank));
                }
            }
            for (signature, ranking) in signatures.iter_mut().zip(&rankings) {
                let rows = row_hashes.iter().zip(&ranking.doubled_ranks()[start..]);
                let hashes = rows.map(|(row_hash, rank)| u64::from(hash(row_hash ^ rank)));
                *signature += hashes.sum::<u64>();
            }
        });
        let mut order: Vec<usize> = (0..rankings.len()).collect();
        order.sort_by_key(|&index| (self.column(index).is_categorical(), signatures[index]));
        self.select(&order).expect("the indices are the sample's own")
    }

    /// Puts a few rows in the order of [`canonical_rows`](Self::canonical_rows).
    ///
    /// # Panics
    ///
    /// If a row is out of range.
    pub fn sort_canonically(&self, rows: &mut [u32]) {
        let ranks = |row: u32| {
            self.columns().map(move |column| column.ranking().doubled_ranks()[row as usize])
        };
        rows.sort_unstable_by(|&a, &b| ranks(a).cmp(ranks(b)).then(a.cmp(&b)));
    }

    /// A hash of the joint ranks that does not depend on the order of the rows.
    pub fn fingerprint(&self) -> u64 {
        let mut fingerprint = 0;
        vectorize!(_ => for start in (0..self.rows()).step_by(BLOCK) {
            let row_hashes = &mut [0_u32; BLOCK][..BLOCK.min(self.rows() - start)];
            for column in self.columns() {
                let ranks = &column.ranking().doubled_ranks()[start..];
                for (row_hash, &rank) in row_hashes.iter_mut().zip(ranks) {
                    *row_hash = hash(*row_hash ^ rank);
                }
            }
            fingerprint += row_hashes.iter().copied().map(u64::from).sum::<u64>();
        });
        fingerprint
    }
}

impl Frame<'_> {
    /// The same frame, whose samples depend on the order of neither its rows nor its columns.
    ///
    /// Each row gets its place in the order of a hash of its values as its [serial](crate::Rows::serials). The hash
    /// itself would not do, since a sample would then hold all rows with the same values or none.
    #[must_use]
    pub fn numbered(&self) -> Self {
        let mut sums = vec![0_u64; self.rows()];
        for series in self.series() {
            let mut hashes = vec![0; self.rows()];
            series.mix_into(&mut hashes);
            // The salt tells the columns apart by their values alone.
            let salt = hashes.iter().copied().fold(0, u64::wrapping_add);
            for (sum, hash) in sums.iter_mut().zip(hashes) {
                *sum = sum.wrapping_add(mixed(hash ^ salt));
            }
        }
        let mut order = Vec::from_iter(0..self.rows() as u32);
        order.sort_unstable_by_key(|&row| sums[row as usize]);
        let mut serials = vec![0; self.rows()];
        for (serial, row) in (0..).zip(order) {
            serials[row as usize] = serial;
        }
        let mut structure = self.structure().clone();
        structure.serials = Some(serials.into());
        self.clone().structured(structure).expect("each row has one serial")
    }
}

impl Series<'_> {
    /// Mixes each row's value into its hash, so that rows which are equal in all columns get one hash.
    pub fn mix_into(&self, hashes: &mut [u64]) {
        self.mix_from(0, hashes);
    }

    /// The same for the rows from the `first` on.
    ///
    /// # Panics
    ///
    /// If that is past the end.
    pub fn mix_from(&self, first: usize, hashes: &mut [u64]) {
        let present = self.present.as_deref().map(|present| &present[first..]);
        vectorize!(_ => match &self.column().data {
            Data::Floats(values) => mix(&values[first..], bits, present, hashes),
            Data::Integers(ticks) if self.is_time() => {
                mix(&ticks[first..], |ticks| bits(ticks as f64), present, hashes)
            }
            Data::Integers(values) => mix(&values[first..], whole_bits, present, hashes),
            Data::Categories(codes) => mix(&codes[first..], |code| bits(code.into()), present, hashes),
        });
    }
}

/// Adding 0 makes −0 equal to 0.
#[inline(always)]
fn bits(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// Those of the equal float, if there is one. Long identifiers keep all their digits.
#[inline(always)]
fn whole_bits(whole: i64) -> u64 {
    let has_float = whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS;
    if has_float { bits(whole as f64) } else { whole.cast_unsigned() }
}

#[inline(always)]
fn mix<T: Copy>(
    values: &[T],
    bits: impl Fn(T) -> u64,
    present: Option<&[bool]>,
    hashes: &mut [u64],
) {
    let mix_one = |hash: &mut u64, value: T, is_present: bool| {
        let bits = if is_present { bits(value) } else { u64::MAX };
        let mixed = (*hash ^ bits ^ bits >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        *hash = (mixed ^ mixed >> 29).wrapping_add(0x9e37_79b9_7f4a_7c15);
    };
    let rows = hashes.iter_mut().zip(values);
    match present {
        Some(present) => {
            rows.zip(present).for_each(|((hash, &value), &has)| mix_one(hash, value, has))
        }
        None => rows.for_each(|(hash, &value)| mix_one(hash, value, true)),
    }
}

#[inline(always)]
fn hash(value: u32) -> u32 {
    let value = value.wrapping_mul(0x9E37_79B1);
    let value = (value ^ (value >> 15)).wrapping_mul(0x2C1B_3C6D);
    value ^ (value >> 13)
}
