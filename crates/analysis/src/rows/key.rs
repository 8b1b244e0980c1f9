//! The values of a column, or of several together, numbered in their order.

use depmeter_copula::Ranking;
use depmeter_measure::{Series, Weights};
use depmeter_regress::nuisance::Strata;

/// A code for each row. The rows without a value share the last one.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub(super) codes: Vec<u32>,
    /// The number of codes.
    pub(super) count: usize,
}

impl Key {
    pub(super) fn new(series: &Series<'_>) -> Self {
        let ranking = series.column().ranking();
        let (mut codes, mut count) = (vec![u32::MAX; series.rows()], 0);
        for value in ranking.groups() {
            let mut is_used = false;
            for &row in ranking.order()[value].iter().filter(|&&row| series.has(row as usize)) {
                (codes[row as usize], is_used) = (count, true);
            }
            count += u32::from(is_used);
        }
        codes.iter_mut().for_each(|code| *code = count.min(*code));
        Self { codes, count: count as usize + usize::from(series.count() < series.rows()) }
    }

    /// Of any numbers, such as hashes.
    pub(super) fn of_numbers(numbers: &[u64]) -> Self {
        let signed: Vec<i64> = numbers.iter().map(|number| number.cast_signed()).collect();
        let ranking =
            Ranking::new(&signed).expect("a table's number of whole numbers can be ranked");
        let (mut codes, mut count) = (vec![0; numbers.len()], 0);
        for value in ranking.groups() {
            ranking.order()[value].iter().for_each(|&row| codes[row as usize] = count as u32);
            count += 1;
        }
        Self { codes, count }
    }

    /// Of codes that need not all occur.
    pub(super) fn of_codes(codes: &[u32]) -> Self {
        Self::of_numbers(&Vec::from_iter(codes.iter().copied().map(u64::from)))
    }

    /// With neighbouring values merged until they have this many rows.
    pub(super) fn merged(&self, least_rows: usize) -> Self {
        let (mut merged, mut count, mut rows) = (Vec::new(), 0, least_rows);
        for size in self.sizes() {
            if rows >= least_rows {
                (count, rows) = (count + 1, 0);
            }
            merged.push(count as u32 - 1);
            rows += size;
        }
        Self { codes: depmeter_copula::gather(&merged, &self.codes), count }
    }

    pub(super) fn strata(&self) -> Strata {
        Strata::of_codes(self.codes.clone(), &Weights::equal(self.rows()))
    }

    /// The first row of each code.
    pub(super) fn first_rows(&self) -> Vec<u32> {
        let mut firsts = vec![0; self.count];
        for (row, &code) in self.codes.iter().enumerate().rev() {
            firsts[code as usize] = row as u32;
        }
        firsts
    }

    /// The pairs of values that occur, in the order of this key and then of the other.
    pub(super) fn crossed(&self, other: &Self) -> Self {
        let pair = |(&own, &other): (&u32, &u32)| u64::from(own) << 32 | u64::from(other);
        Self::of_numbers(&Vec::from_iter(self.codes.iter().zip(&other.codes).map(pair)))
    }

    pub(super) fn rows(&self) -> usize {
        self.codes.len()
    }

    /// The rows of each code.
    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.codes.iter().for_each(|&code| sizes[code as usize] += 1);
        sizes
    }

    /// The number of pairs of rows that share a code.
    pub(super) fn equal_pairs(&self) -> f64 {
        self.sizes().iter().map(|&size| (size * (size - 1) / 2) as f64).sum()
    }

    /// Whether the rows that share a code of `inner` share one of this key too.
    pub(super) fn holds(&self, inner: &Self) -> bool {
        let mut outer = vec![None; inner.count];
        let mut rows = inner.codes.iter().zip(&self.codes);
        rows.all(|(&inner, &own)| *outer[inner as usize].get_or_insert(own) == own)
    }

    /// These rows in the order of their codes, and otherwise as they stand. It is a counting sort.
    pub(super) fn sorted(&self, rows: &[u32]) -> Vec<u32> {
        let mut next = vec![0; self.count + 1];
        rows.iter().for_each(|&row| next[self.codes[row as usize] as usize + 1] += 1);
        (1..next.len()).for_each(|code| next[code] += next[code - 1]);
        let mut sorted = vec![0; rows.len()];
        for &row in rows {
            let place = &mut next[self.codes[row as usize] as usize];
            sorted[*place] = row;
            *place += 1;
        }
        sorted
    }
}

/// A hash of each row's values in these columns.
pub(super) fn row_hashes<'c>(
    columns: impl IntoIterator<Item = &'c Series<'c>>,
    rows: usize,
) -> Vec<u64> {
    let mut hashes = vec![0; rows];
    columns.into_iter().for_each(|series| series.mix_into(&mut hashes));
    hashes
}
