//! How the rows relate to each other.

use std::sync::Arc;

/// How the rows of a [`Sample`](crate::Sample) relate to each other. It changes p-values, not
/// scores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Structure {
    /// Each row is a separate observation.
    #[default]
    Independent,
    /// The rows are a time series. Tests shift one side against the other, around the end, which
    /// keeps the memory of each. That assumes no trend.
    Ordered,
    /// Rows with one code belong together, as the visits of one patient do. Tests give each group
    /// the values of another of like size, in their order.
    Grouped(Arc<[u32]>),
}

impl Structure {
    /// The assumption in words, or nothing for the usual one.
    pub fn note(&self) -> &'static str {
        match self {
            Self::Independent => "",
            Self::Ordered => "rows taken as ordered",
            Self::Grouped(_) => "rows taken as grouped",
        }
    }
}
