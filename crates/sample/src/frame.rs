//! Columns with missing values.

use std::sync::Arc;

use crate::{Error, Rows, Sample, Series, Time};

/// If fewer than one row in this many is kept, sorting those anew is faster than thinning out the ranking of all.
const SELDOM_KEPT: usize = 6;

/// A table with missing values. It knows which rows a question about some columns uses.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    series: Vec<Series<'a>>,
    /// All columns, with any value in the gaps.
    filled: Sample<'a>,
    /// The rows that have a group, if some have none.
    grouped: Option<Arc<[bool]>>,
}

impl<'a> Frame<'a> {
    /// Gathers columns into a frame.
    ///
    /// # Errors
    ///
    /// If there is no column, or the lengths differ.
    pub fn new(series: impl IntoIterator<Item = Series<'a>>) -> Result<Self, Error> {
        let series: Vec<Series<'a>> = series.into_iter().collect();
        Ok(Self {
            filled: Sample::concat(series.iter().map(|series| &series.filled))?,
            series,
            grouped: None,
        })
    }

    /// Says that the rows are a time series. If they have groups, each of the first is one.
    #[must_use]
    pub fn ordered(self) -> Self {
        let rows = self.structure().clone().timed(Time::default());
        self.structured(rows).expect("any rows can be ordered")
    }

    /// Says that rows with the same value of `groups` belong together. It adds to what was said
    /// before. Rows without a value are left out.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or there is only one group.
    pub fn grouped(self, groups: &Series<'_>) -> Result<Self, Error> {
        groups.complete()?.require_variation(2)?;
        let codes = groups.column().ranking().doubled_ranks();
        let rows = self.structure().clone().grouped(codes);
        let mut frame = self.structured(rows)?;
        if groups.has_gaps() {
            let has = |row| groups.has(row) && frame.grouped.as_ref().is_none_or(|had| had[row]);
            frame.grouped = Some((0..groups.rows()).map(has).collect());
        }
        Ok(frame)
    }

    /// Says how the rows relate.
    ///
    /// # Errors
    ///
    /// As [`Sample::structured`].
    pub fn structured(mut self, structure: Rows) -> Result<Self, Error> {
        self.filled = self.filled.structured(structure)?;
        let weights = self.filled.weights();
        for series in &mut self.series {
            if series.column().weights().kind() != weights.kind() {
                *series = series.clone().weighted(weights);
            }
        }
        Ok(self)
    }

    /// The same frame, whose rows are independent and keep their weights.
    #[must_use]
    pub fn unrelated(&self) -> Self {
        Self { filled: self.filled.unrelated(), ..self.clone() }
    }

    /// How the rows relate.
    pub fn structure(&self) -> &Rows {
        self.filled.structure()
    }

    /// All columns on all rows. What stands in the gaps means nothing.
    pub fn filled(&self) -> &Sample<'a> {
        &self.filled
    }

    /// The number of rows, complete or not.
    pub fn rows(&self) -> usize {
        self.filled.rows()
    }

    /// The columns, in order.
    pub fn series(&self) -> &[Series<'a>] {
        &self.series
    }

    /// The given columns, on the rows where none of them is missing.
    ///
    /// # Errors
    ///
    /// If there is no index, one is out of range, or no row is complete.
    pub fn complete(&self, columns: &[usize]) -> Result<Sample<'a>, Error> {
        self.restricted(columns, self.complete_rows(columns)?.as_deref())
    }

    /// Two sides, on the rows where no column of either is missing.
    ///
    /// # Errors
    ///
    /// As [`complete`](Self::complete).
    pub fn sides(&self, x: &[usize], y: &[usize]) -> Result<[Sample<'a>; 2], Error> {
        self.complete(&[x, y].concat())?.split_at(x.len())
    }

    /// The given columns on the marked rows, which must be complete in them.
    ///
    /// # Errors
    ///
    /// As [`complete`](Self::complete).
    ///
    /// # Panics
    ///
    /// If there are fewer marks than rows.
    pub fn restricted(
        &self,
        columns: &[usize],
        keep: Option<&[bool]>,
    ) -> Result<Sample<'a>, Error> {
        let all = self.filled.select(columns)?;
        let Some(keep) = keep else { return Ok(all) };
        if !keep.contains(&true) {
            return Err(Error::undefined("no row has a value in all of these columns"));
        }
        let structure = all.structure().filtered(keep);
        if keep.iter().filter(|&&is_kept| is_kept).count() * SELDOM_KEPT < self.rows() {
            let rows = Vec::from_iter((0..self.rows() as u32).filter(|&row| keep[row as usize]));
            return Sample::new(all.columns().map(|column| column.gathered(&rows, false)))?
                .structured(structure);
        }
        let columns: Result<Vec<_>, _> =
            all.columns().map(|column| column.filtered(keep)).collect();
        Sample::new(columns?)?.structured(structure)
    }

    /// All columns, on the rows that are complete in the given ones.
    ///
    /// # Errors
    ///
    /// If an index is out of range, or no row is complete.
    pub fn where_complete(&self, columns: &[usize]) -> Result<Self, Error> {
        let Some(keep) = self.complete_rows(columns)? else { return Ok(self.clone()) };
        let series: Result<Vec<_>, _> = self.series.iter().map(|one| one.filtered(&keep)).collect();
        Self::new(series?)?.structured(self.structure().filtered(&keep))
    }

    /// The number of rows that are complete in the given columns, each as often as it is counted.
    ///
    /// # Errors
    ///
    /// If an index is out of range.
    pub fn count_complete(&self, columns: &[usize]) -> Result<usize, Error> {
        let keep = self.complete_rows(columns)?;
        let weights = self.filled.weights();
        Ok(keep.map_or(weights.reported(), |keep| weights.filtered(&keep).reported()))
    }

    /// Marks the rows that are complete in the given columns, unless all are.
    ///
    /// # Errors
    ///
    /// If an index is out of range.
    pub fn complete_rows(&self, columns: &[usize]) -> Result<Option<Vec<bool>>, Error> {
        let mut keep = self.grouped.as_deref().map(Vec::from);
        for &index in columns {
            let series = self
                .series
                .get(index)
                .ok_or(Error::NoSuchColumn { index, columns: self.series.len() })?;
            if let Some(present) = &series.present {
                let keep = keep.get_or_insert_with(|| present.to_vec());
                keep.iter_mut().zip(&**present).for_each(|(keep, present)| *keep &= present);
            }
        }
        Ok(keep)
    }
}

/// From a value for each filled row, which `has` tells, to one for each of this number of rows.
pub fn spread_over<T: Copy>(
    rows: usize,
    has: impl Fn(usize) -> bool,
    of_filled: Vec<T>,
    in_gaps: T,
) -> Vec<T> {
    if of_filled.len() == rows {
        return of_filled;
    }
    let mut values = of_filled.into_iter();
    let value = |row: usize| if has(row) { values.next() } else { None };
    (0..rows).map(value).map(|value| value.unwrap_or(in_gaps)).collect()
}
