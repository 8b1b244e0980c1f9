//! Whether one column follows the structure of the rows.

use crate::Parts;

/// Whether one column is correlated with itself along its [`Rows`](crate::Rows): from one time to the
/// next, or within a group, where it is called the intraclass correlation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Autocorrelation {
    /// Its values could stand in any order, so the plain test holds against any other column.
    None,
    /// It may be autocorrelated. That counts only beside a column which clearly is.
    Possible,
    /// Its rows resemble their neighbours or their group, or are not known not to.
    #[default]
    Clear,
    /// It names some groups or is a coordinate, and so is tested without these parts of the structure. It follows
    /// the rest, as a school does its pupils.
    Defines(Parts),
    /// It is the time itself.
    Clock,
}

impl Autocorrelation {
    /// Whether the plain test fails for two columns with these.
    pub fn matters(self, other: Self) -> bool {
        self.min(other) > Self::None && self.max(other) >= Self::Clear
    }
}
