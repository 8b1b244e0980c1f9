//! Quicker ways to the tests of a table's pairs.

use crate::{Column, Test};

/// A measure that can test the pairs of a table faster than one by one. The results are the very same.
pub trait Shortcuts: Sync {
    /// Packs some columns for the p-values of very many pairs, if it can do that for their length. A list of few
    /// pairs then scores only those that may be on it.
    fn tile(&self, columns: &[&Column<'_>]) -> Option<Box<dyn Tile>>;

    /// The closed-form test of the rows that `keep` marks, for tables with missing values. It must equal the test
    /// of the [filtered](Column::filtered) columns, or be `None`.
    fn test_kept_rows(&self, x: &Column<'_>, y: &Column<'_>, keep: &[bool]) -> Option<Test>;
}

/// Some columns that a measure has packed, to test each with many others. All have the same rows, which are
/// independent and have no weights.
pub trait Tile: Sync {
    /// Whether it tests the pairs of this column, be that one of its own or another.
    fn takes(&self, column: &Column<'_>) -> bool;

    /// The pairs of interest of its columns with these. A pair is tested only if the place of x is below that of y
    /// plus `lead`.
    fn test(&self, ys: &[&Column<'_>], lead: usize, interest: Interest) -> Vec<TilePair>;
}

/// Which pairs a [`Tile`] must give. It saves work on the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interest {
    /// All with a p-value up to this.
    pub counted: f64,
    /// And those up to this, if they may reach the least score.
    pub listed: f64,
    /// That score.
    pub least_score: f64,
}

impl Interest {
    /// If no higher p-values are counted, a tile need not work out most of the others.
    pub const FAINT: f64 = 1e-6;
}

/// What a [`Tile`] tells of two columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TilePair {
    /// The place of one column.
    pub x: usize,
    /// That of the other.
    pub y: usize,
    /// The p-value that their own test gives.
    pub p_value: f64,
    /// If not, their score is below the least of interest.
    pub may_reach: bool,
}
