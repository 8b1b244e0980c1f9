//! Columns that a question about a whole table leaves out.

use std::fmt;

use depmeter_sample::Series;

use crate::words::{names_a_counter, names_an_identifier};

/// Text with more labels than this names rows rather than kinds, if most rows have one of their own.
const FEW_LABELS: usize = 10;

/// Numbers are nearly consecutive if they fill this share of their range. Rows may have been dropped.
const CONSECUTIVE_SHARE: f64 = 0.8;

/// Why a column has nothing to say about any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unusable {
    /// Every value is missing.
    Empty,
    /// It has a single value.
    Constant,
    /// It names or counts the rows.
    Identifier,
    /// It is the index of a frame.
    Index,
}

impl fmt::Display for Unusable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Empty => "empty",
            Self::Constant => "constant",
            Self::Identifier => "identifier",
            Self::Index => "index",
        })
    }
}

/// What the name and the values of a column say of its use.
pub trait Named {
    /// Why a question about a whole table should leave this column out, if it should.
    ///
    /// An identifier is text that seldom repeats, distinct integers under a name with the word `id`,
    /// or nearly consecutive ones under a name such as `RowNumber`.
    fn unusable(&self) -> Option<Unusable>;
}

impl Named for Series<'_> {
    fn unusable(&self) -> Option<Unusable> {
        let Ok(sample) = self.complete() else { return Some(Unusable::Empty) };
        let column = sample.column(0);
        if column.is_constant() {
            return Some(Unusable::Constant);
        }
        if self.is_index() {
            return Some(Unusable::Index);
        }
        let is_identifier = if column.is_categorical() {
            let ranking = column.ranking();
            let used_once = ranking.distinct() - ranking.ties().len();
            ranking.distinct() > FEW_LABELS && 2 * used_once > column.rows()
        } else {
            numbers_rows(self) && self.is_whole() && !column.ranking().has_ties()
        };
        is_identifier.then_some(Unusable::Identifier)
    }
}

/// Whether its name would make distinct whole numbers the names of the rows.
fn numbers_rows(series: &Series<'_>) -> bool {
    let name = series.name();
    let is_saved_index = name.starts_with("Unnamed: ") || name.starts_with("__index_level_");
    let is_consecutive = || {
        let range = series.range_between(f64::NEG_INFINITY, f64::INFINITY);
        let span = range.map_or(0.0, |[low, high]| high - low + 1.0);
        series.count() as f64 >= CONSECUTIVE_SHARE * span
    };
    is_saved_index || names_an_identifier(name) || names_a_counter(name) && is_consecutive()
}
