//! Whole numbers that may not fit into 64 bits.

use crate::column::Data;
use crate::recode::EXACT;
use crate::{Column, Error, Series};

impl Series<'_> {
    /// Whole numbers of up to 128 bits. No two of them become one.
    ///
    /// Those that span no more than 64 bits are stored from an origin, which changes no score. Others become floats. If
    /// that would merge two, or they are known to be names, they become categories.
    ///
    /// ```
    /// let cards = [Some(89_014_103_211_118_510_720), None, Some(89_014_103_211_118_510_721)];
    /// let series = depmeter_sample::Series::wide_integers("card", &cards, false)?;
    /// assert_eq!([0, 1, 2].map(|row| series.whole(row)), cards);
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn wide_integers(
        name: &str,
        values: &[Option<i128>],
        are_names: bool,
    ) -> Result<Series<'static>, Error> {
        let least = values.iter().flatten().min().copied().unwrap_or(0);
        let greatest = values.iter().flatten().max().copied().unwrap_or(0);
        let stored = |whole: i128, origin: i128| i64::try_from(whole.checked_sub(origin)?).ok();
        // All unsigned columns share an origin, so that the parts of a table store a value alike.
        for origin in [0, 1 << 63, least.midpoint(greatest)] {
            if stored(least, origin).is_some() && stored(greatest, origin).is_some() {
                let values = values.iter().map(|&whole| stored(whole?, origin));
                return Ok(Series::integers(name, values)?.counted_from(origin));
            }
        }
        let mut distinct = Vec::from_iter(values.iter().flatten().copied());
        distinct.sort_unstable();
        distinct.dedup();
        let would_merge = distinct.windows(2).any(|two| two[0] as f64 == two[1] as f64);
        if would_merge || are_names {
            let code = |whole: i128| distinct.partition_point(|&known| known < whole) as u32;
            let categories = Series::categories(name, values.iter().map(|whole| whole.map(code)))?;
            return Ok(categories.with_labels(distinct.iter().map(i128::to_string).collect()));
        }
        let floats = values.iter().map(|whole| whole.map_or(f64::NAN, |whole| whole as f64));
        Series::floats(name, Vec::from_iter(floats))
    }

    /// Whether two rows have the same value, to the last digit, or both have none.
    #[inline]
    pub fn is_same(&self, row: usize, other: usize) -> bool {
        self.number(row) == self.number(other) && self.whole(row) == self.whole(other)
    }

    /// Says what must be added to its stored whole numbers.
    pub(crate) fn counted_from(mut self, origin: i128) -> Self {
        if origin != self.column().origin {
            let mut column = self.column().clone();
            column.origin = origin;
            self.filled = column.into();
        }
        self
    }
}

impl Column<'_> {
    /// Its numbers, to fit a curve to. Where floats would merge two long integers, they are the [`scaled`](Self::scaled) ones.
    pub fn to_distinct_floats(&self) -> Vec<f64> {
        let floats = self.to_floats();
        if matches!(self.data, Data::Integers(_)) && floats.iter().any(|one| one.abs() >= EXACT) {
            let order = self.ranking().order();
            let mut later_values = self.ranking().groups().skip(1);
            let at = |position: usize| floats[order[position] as usize];
            if later_values.any(|value| at(value.start) == at(value.start - 1)) {
                return self.data.clone().into_scaled().values;
            }
        }
        floats
    }
}

#[test]
fn numbers_are_the_true_ones_whatever_the_origin() {
    let wholes = Vec::from_iter((1..=20).chain([u64::MAX.into()]).map(Some));
    let series = Series::wide_integers("x", &wholes, false).unwrap();
    let expected = Vec::from_iter((1..=20).map(f64::from).chain([2.0_f64.powi(64)]));
    assert_eq!(series.to_floats(), expected);
    assert_eq!(series.gathered(&[2, 0]).column().to_floats(), [3.0, 1.0]);
    assert_eq!(series.filtered(&[true; 21]).unwrap().number(4), Some(5.0));
    assert_eq!(series.without_extremes(5).unwrap().number(20), Some(21.0));
}
