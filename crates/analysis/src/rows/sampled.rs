//! The features of every column on enough rows to show memory at any scale.

use depmeter_measure::related::{Features, memory};
use depmeter_measure::{Column, PARALLEL_ROWS, Series};
use depmeter_sample::Unusable;
use rayon::prelude::*;

use super::Columns;

/// A longer table is looked at through so many windows of consecutive rows.
const WINDOWS: usize = 32;
const WINDOW_ROWS: usize = 256;

/// Up to so many rows a column is ranked whole, which most measures need anyway.
pub(super) const RANKED_ROWS: usize = 100_000;

/// Short columns are looked at on other threads from so many cells. On fewer, handing the work over
/// costs as much as the test of a pair.
const PARALLEL_CELLS: usize = 8 * PARALLEL_ROWS;

fn places(rows: usize) -> Vec<u32> {
    if rows <= WINDOWS * WINDOW_ROWS {
        return (0..rows as u32).collect();
    }
    let starts = (0..WINDOWS).map(|index| (index * (rows - WINDOW_ROWS) / (WINDOWS - 1)) as u32);
    starts.flat_map(|start| start..start + WINDOW_ROWS as u32).collect()
}

/// A quick look, which spares most tables the rest: whether any column's z may be above this.
pub(super) fn may_have_memory(columns: &Columns<'_>, least: f64) -> bool {
    let Some((_, first)) = super::numbered(columns).next() else { return false };
    let (rows, places) = (first.rows(), places(first.rows()));
    let is_suspect = |series: &Series<'_>| {
        if series.is_categorical() || series.count() < rows {
            return features(&series.gathered(&places))
                .is_some_and(|features| memory::of_neighbours(&features, false) > least);
        }
        let evidence = match rows {
            _ if places.len() == rows => {
                memory::of_ranks(series.column().ranking().doubled_ranks(), rows)
            }
            ..=RANKED_ROWS => memory::of_ranks(
                &depmeter_copula::gather(series.column().ranking().doubled_ranks(), &places),
                rows,
            ),
            _ => memory::of_ranks(
                series.gathered(&places).column().ranking().doubled_ranks(),
                places.len(),
            ),
        };
        evidence > least
    };
    if rows < PARALLEL_ROWS && rows * columns.len() < PARALLEL_CELLS {
        return columns.iter().flatten().any(|series| is_suspect(series));
    }
    columns.par_iter().flatten().any(|series| is_suspect(series))
}

pub(super) struct Sampled {
    /// The places of its rows in the arranged table.
    pub(super) places: Vec<u32>,
    /// Absent for a column that was not read, is constant or names the rows.
    pub(super) features: Vec<Option<Features>>,
    pub(super) codes: Option<Vec<u32>>,
}

impl Sampled {
    pub(super) fn new(columns: &Columns<'_>, order: Option<&[u32]>, codes: Option<&[u32]>) -> Self {
        let all_rows = super::numbered(columns).next().map_or(0, |(_, series)| series.rows());
        let rows = order.map_or(all_rows, <[u32]>::len);
        let places = places(rows);
        let own_rows =
            order.map_or_else(|| places.clone(), |order| depmeter_copula::gather(order, &places));
        let is_whole = order.is_none() && places.len() == rows;
        let of_series = |series: &Option<&Series<'_>>| match is_whole {
            true => features((*series)?),
            false => features(&(*series)?.gathered(&own_rows)),
        };
        Self {
            features: columns.par_iter().map(of_series).collect(),
            codes: codes.map(|codes| depmeter_copula::gather(codes, &places)),
            places,
        }
    }

    pub(super) fn row(&self, sampled: usize) -> usize {
        self.places[sampled] as usize
    }
}

/// A gap has zeros.
pub(super) fn features(series: &Series<'_>) -> Option<Features> {
    let is_lone = series.is_categorical() && series.unusable() == Some(Unusable::Identifier);
    if series.count() == series.rows() {
        let is_counter =
            series.column().is_integer() && series.unusable() == Some(Unusable::Identifier);
        return Some(Features::of_column(series.column(), memory::WATCHED))
            .filter(|all| all.count > 0 && !is_lone && !is_counter);
    }
    let present: Vec<bool> = (0..series.rows()).map(|row| series.has(row)).collect();
    let complete: Column<'_> = series.column().filtered(&present).ok()?;
    let mut features = Features::of_column(&complete, memory::WATCHED);
    let mut values = std::mem::take(&mut features.rows).into_iter();
    if 2 * complete.rows() < series.rows() {
        // Its values have no neighbours where they stand, so they are moved together.
        features.rows.extend(values);
        features.rows.resize(series.rows(), Default::default());
    } else {
        features.rows.extend(
            present.iter().map(|&has| has.then(|| values.next()).flatten().unwrap_or_default()),
        );
    }
    (features.count > 0 && !is_lone).then_some(features)
}
