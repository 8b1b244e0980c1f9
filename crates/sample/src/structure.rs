//! How the rows relate to each other.

use std::sync::Arc;

/// How the rows of a [`Sample`](crate::Sample) relate to each other. It changes p-values and
/// intervals, not scores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Structure {
    /// Each row is a separate observation.
    #[default]
    Independent,
    /// The rows are a time series.
    Ordered,
    /// Rows with one code belong together, as the visits of one patient do.
    Grouped(Arc<[u32]>),
    /// The rows with one code stand together, and are a time series.
    Panel(Arc<[u32]>),
    /// The rows are in runs of one code, as in a sorted file. What the runs share is no memory, but
    /// within them neighbours are alike.
    Batched(Arc<[u32]>),
}

impl Structure {
    /// The assumption in words, or nothing for the usual one.
    pub fn note(&self) -> &'static str {
        match self {
            Self::Independent => "",
            Self::Ordered | Self::Batched(_) => "rows taken as ordered",
            Self::Grouped(_) => "rows taken as grouped",
            Self::Panel(_) => "rows taken as grouped and ordered",
        }
    }

    /// The code of each row, if it has any.
    pub fn codes(&self) -> Option<&[u32]> {
        match self {
            Self::Independent | Self::Ordered => None,
            Self::Grouped(codes) | Self::Panel(codes) | Self::Batched(codes) => Some(codes),
        }
    }

    /// Whether a row may resemble those before it.
    pub fn is_ordered(&self) -> bool {
        !matches!(self, Self::Independent | Self::Grouped(_))
    }

    /// That of the rows that `keep` marks.
    #[must_use]
    pub fn filtered(&self, keep: &[bool]) -> Self {
        let mut structure = self.clone();
        if let Self::Grouped(codes) | Self::Panel(codes) | Self::Batched(codes) = &mut structure {
            *codes = crate::column::kept(codes, keep).into();
        }
        structure
    }
}

/// How far one column follows the [`Structure`] of its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Memory {
    /// Its values could stand in any order, so the plain test holds against any other column.
    None,
    /// It may have memory. That counts only beside a column which clearly has.
    Possible,
    /// Its rows resemble their neighbours or their group, or are not known not to.
    #[default]
    Clear,
    /// It is the time itself.
    Clock,
}

impl Memory {
    /// Whether the plain test fails for two columns with these.
    pub fn matters(self, other: Self) -> bool {
        self.min(other) > Self::None && self.max(other) >= Self::Clear
    }
}
