//! Counts and sampling weights.

use std::collections::HashSet;

use depmeter_sample::{Error, Series, Weighting, Weights};
use depmeter_table::Table;

use super::{Scope, Study};
use crate::Remark;

/// Weights are very unequal if they leave less than this share of the rows.
const UNEQUAL_SHARE: f64 = 0.5;

/// A cross of categories has at most `MAX_CROSS_ROWS` rows, and at least this share of its cells.
const MAX_CROSS_ROWS: usize = 10_000;
const FILLED_SHARE: f64 = 0.9;

impl Scope {
    /// Gives the column of counts or weights back the numbers that were taken for codes of gaps. A study does so itself.
    pub fn keep_all_weights(&self, table: &mut Table<'_>) {
        if let Some(place) = self.counts.or(self.weights)
            && let Some(column) = table.columns.get_mut(place)
        {
            column.keep_all_numbers();
        }
    }

    /// The column of counts or of weights.
    pub(super) fn weighting(&self) -> Result<Option<(usize, Weighting)>, Error> {
        match (self.counts, self.weights) {
            (Some(_), Some(_)) => {
                Err(Error::table("rows have either counts or weights; give one of the two"))
            }
            (counts, weights) => {
                Ok(counts.zip(Some(Weighting::Counts)).or(weights.zip(Some(Weighting::Sampling))))
            }
        }
    }
}

impl Study<'_> {
    /// The same study with the weights of this column, which has its rows. Those that weigh 0 are left out.
    pub(super) fn weighted(self, column: &Series<'_>, kind: Weighting) -> Result<Self, Error> {
        let keep: Vec<bool> =
            (0..column.rows()).map(|row| column.number(row) != Some(0.0)).collect();
        let weights = Weights::new(&column.filtered(&keep)?, kind)?;
        let mut study = if keep.contains(&false) { self.filtered(&keep)? } else { self };
        study.change_series(|series| Ok(series.clone().weighted(&weights)))?;
        if kind == Weighting::Sampling && weights.total() < UNEQUAL_SHARE * weights.rows() as f64 {
            study.remarks.push(Remark::UnequalWeights(weights.total().round() as usize));
        }
        Ok(study)
    }
}

/// If all columns at these places but one form a cross with a row for each cell, and that one could be counts.
pub(super) fn hint(table: &Table<'_>, places: &[usize]) -> Option<Remark> {
    if table.rows > MAX_CROSS_ROWS || !(3..=MAX_CROSS_ROWS.ilog2() as usize).contains(&places.len())
    {
        return None;
    }
    let mut all = Vec::new();
    for &place in places {
        let mut column = table.columns[place].clone();
        column.keep_all_numbers();
        all.extend(column.series);
    }
    let counts = all.iter().rposition(|series| {
        Weights::check(series, Weighting::Counts).is_ok() && series.distinct() > 2
    })?;
    let factors =
        || all.iter().enumerate().filter(|&(place, _)| place != counts).map(|(_, series)| series);
    let cells: f64 = factors().map(|series| series.distinct() as f64).product();
    if FILLED_SHARE * cells > table.rows as f64
        || factors().all(|series| series.labels().is_empty())
    {
        return None;
    }
    let cell =
        |row: usize| Vec::from_iter(factors().map(|series| series.number(row).map(f64::to_bits)));
    let is_cross = (0..table.rows).map(cell).collect::<HashSet<_>>().len() == table.rows;
    is_cross.then(|| Remark::MayBeCounts(all[counts].name().to_owned()))
}
