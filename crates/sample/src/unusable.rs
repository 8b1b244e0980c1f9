//! Columns that a question about a whole table leaves out.

use std::fmt;

use crate::{Column, Series};

/// Text with more labels than this, most of them used once, names rows rather than kinds.
const FEW_LABELS: usize = 10;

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
}

impl fmt::Display for Unusable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Empty => "empty",
            Self::Constant => "constant",
            Self::Identifier => "identifier",
        })
    }
}

impl Series<'_> {
    /// Why a question about a whole table should leave this column out, if it should.
    ///
    /// An identifier is text that seldom repeats, or distinct integers under a name such as `id`.
    pub fn unusable(&self) -> Option<Unusable> {
        let Ok(sample) = self.complete() else { return Some(Unusable::Empty) };
        let column = sample.column(0);
        if column.is_constant() {
            return Some(Unusable::Constant);
        }
        is_identifier(column).then_some(Unusable::Identifier)
    }
}

fn is_identifier(column: &Column<'_>) -> bool {
    if column.is_categorical() {
        return column.ranking().distinct() > FEW_LABELS.max(column.rows() / 2);
    }
    if !column.is_integer() || column.ranking().has_ties() {
        return false;
    }
    let name = column.name();
    let last_word =
        name.rsplit(['_', ' ', '-']).next().unwrap_or(name).trim_end_matches('.').to_lowercase();
    if ["id", "#"].contains(&last_word.as_str()) || name.ends_with("Id") {
        return true;
    }
    let is_unnamed =
        name == "column1" || name.starts_with("Unnamed: ") || name.starts_with("__index_level_");
    let is_counter = ["index", "row", "rownames", "no", "nr"].contains(&last_word.as_str());
    (is_unnamed || is_counter) && column.ranking().order().is_sorted()
}
