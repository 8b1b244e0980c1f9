//! How many observations each row stands for.

use std::borrow::Cow;
use std::sync::Arc;

use depmeter_copula::{Ranking, gather};

use crate::{Error, Series};

/// More observations than this would lose their last digits in a float.
const MAX_TOTAL: f64 = 1e15;

/// What the weights of some rows mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Weighting {
    /// Frequency weights: the weight is the number of equal rows that a row stands for.
    Counts,
    /// Sampling weights: a row is one observation, and its weight is the number of members of the
    /// population that it stands for.
    Sampling,
}

/// The weights of some rows, which may all be equal. Sampling weights are scaled so that they add up to
/// Kish's effective sample size (1965). Every weight is then a number of observations.
///
/// ```
/// use depmeter_sample::{Series, Weighting, Weights};
///
/// let column = Series::floats("w", &[10.0, 10.0, 40.0])?;
/// assert_eq!(Weights::new(&column, Weighting::Counts)?.total(), 60.0);
/// assert_eq!(Weights::new(&column, Weighting::Sampling)?.total(), 2.0);
/// # Ok::<(), depmeter_sample::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Weights {
    rows: usize,
    total: f64,
    unequal: Option<(Weighting, Arc<[f64]>)>,
}

impl Weights {
    /// Rows that are each one observation.
    pub fn equal(rows: usize) -> Self {
        Self { rows, total: rows as f64, unequal: None }
    }

    /// From a column whose values are all above 0. Sampling weights that are all equal are none.
    ///
    /// # Errors
    ///
    /// Those of [`check`](Self::check), or if a weight is 0.
    pub fn new(column: &Series<'_>, kind: Weighting) -> Result<Self, Error> {
        Self::check(column, kind)?;
        let values = column.to_floats();
        if let Some(row) = values.iter().position(|&value| value == 0.0) {
            return Err(Error::table(format!(
                "column `{}` is 0 in row {}; leave that row out",
                column.name(),
                row + 1
            )));
        }
        if kind == Weighting::Sampling && column.column().is_constant() {
            return Ok(Self::equal(values.len()));
        }
        Ok(Self::of_values(values, kind))
    }

    /// Whether a column can be weights, once its rows of 0 are left out.
    ///
    /// # Errors
    ///
    /// If it holds no numbers, or all are 0; if one is missing, negative or infinite; or if a count is
    /// not whole. The message names the row.
    pub fn check(column: &Series<'_>, kind: Weighting) -> Result<(), Error> {
        let (name, mut total) = (column.name(), 0.0);
        let what = if kind == Weighting::Counts { "count" } else { "weight" };
        if column.is_categorical() || column.is_time() || !column.labels().is_empty() {
            return Err(Error::table(format!(
                "column `{name}` holds no numbers, so it gives no {what}s"
            )));
        }
        for row in 0..column.rows() {
            let fault = match column.number(row) {
                None => "is missing".to_owned(),
                Some(value) if value < 0.0 => format!("is negative ({value})"),
                Some(value) if value.is_infinite() => "is infinite".to_owned(),
                Some(value) if kind == Weighting::Counts && value.fract() != 0.0 => {
                    format!("is no whole number ({value})")
                }
                Some(value) => {
                    total += value;
                    continue;
                }
            };
            return Err(Error::table(format!(
                "the {what} in row {} of column `{name}` {fault}",
                row + 1
            )));
        }
        if total == 0.0 {
            return Err(Error::table(format!("every {what} in column `{name}` is 0")));
        }
        let counted = if kind == Weighting::Counts { total as u64 } else { 0 };
        Error::check_limit("counted rows", MAX_TOTAL as u64, counted, "use fewer")
    }

    fn of_values(mut values: Vec<f64>, kind: Weighting) -> Self {
        if kind == Weighting::Sampling {
            // Beside the largest, a smaller weight than this is as good as none, and its square is a number.
            const LEAST: f64 = 1e-12;
            let largest = values.iter().copied().fold(0.0, f64::max);
            values.iter_mut().for_each(|value| *value = (*value / largest).max(LEAST));
            let scale =
                values.iter().sum::<f64>() / values.iter().map(|value| value * value).sum::<f64>();
            values.iter_mut().for_each(|value| *value *= scale);
        }
        Self {
            rows: values.len(),
            total: values.iter().sum(),
            unequal: Some((kind, values.into())),
        }
    }

    /// What they mean, unless there are none.
    pub fn kind(&self) -> Option<Weighting> {
        self.unequal.as_ref().map(|(kind, _)| *kind)
    }

    /// That of each row, unless there are none.
    #[inline]
    pub fn values(&self) -> Option<&[f64]> {
        self.unequal.as_ref().map(|(_, values)| &values[..])
    }

    /// That of one row.
    #[inline]
    pub fn of(&self, row: usize) -> f64 {
        self.values().map_or(1.0, |values| values[row])
    }

    /// The observations that one row stands for: its count, or else 1.
    pub fn observations(&self, row: usize) -> f64 {
        if self.kind() == Some(Weighting::Counts) { self.of(row) } else { 1.0 }
    }

    /// The sum over some rows.
    pub fn sum(&self, rows: &[u32]) -> f64 {
        self.values()
            .map_or(rows.len() as f64, |values| rows.iter().map(|&row| values[row as usize]).sum())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of observations that the rows are worth.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The n of a result: the sum of counts, and otherwise the rows.
    pub fn reported(&self) -> usize {
        if self.kind() == Some(Weighting::Counts) { self.total as usize } else { self.rows }
    }

    /// Each value times the weight of its row.
    pub fn weigh<'v>(&self, vector: &'v [f32]) -> Cow<'v, [f32]> {
        match self.values() {
            Some(weights) => {
                vector.iter().zip(weights).map(|(value, &weight)| value * weight as f32).collect()
            }
            None => vector.into(),
        }
    }

    /// For each row, the share of the weight below it, with half of that of its own value.
    pub fn mid_ranks(&self, ranking: &Ranking) -> Vec<f64> {
        let (mut shares, mut below) = (vec![0.0; self.rows], 0.0);
        for rows in ranking.groups().map(|value| &ranking.order()[value]) {
            let size = self.sum(rows);
            rows.iter().for_each(|&row| shares[row as usize] = (below + size / 2.0) / self.total);
            below += size;
        }
        shares
    }

    /// Those of the rows that `keep` marks.
    #[must_use]
    pub fn filtered(&self, keep: &[bool]) -> Self {
        match &self.unequal {
            Some((kind, values)) => Self::of_values(crate::column::kept(values, keep), *kind),
            None => Self::equal(keep[..self.rows].iter().filter(|&&is_kept| is_kept).count()),
        }
    }

    /// Those of these rows, which may repeat.
    #[must_use]
    pub fn gathered(&self, rows: &[u32]) -> Self {
        match &self.unequal {
            Some((kind, values)) => Self::of_values(gather(values, rows), *kind),
            None => Self::equal(rows.len()),
        }
    }
}
