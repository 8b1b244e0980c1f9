//! How the rows relate to each other.

use std::sync::Arc;

/// The gaps of a series are counted if it has a row in at least one of so many ticks.
const MAX_TICKS_A_ROW: usize = 4;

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
    /// They are a time series with gaps, from [`at_ticks`](Self::at_ticks).
    #[non_exhaustive]
    Spaced(Arc<[u32]>),
    /// Rows with one code belong together, as the visits of one patient do.
    Grouped(Arc<[u32]>),
    /// The rows with one code stand together, and are a time series.
    Panel(Arc<[u32]>),
    /// The rows are in runs of one code, as in a sorted file. What the runs share is no memory, but
    /// within them neighbours are alike.
    Batched(Arc<[u32]>),
}

impl Structure {
    /// A time series whose rows stand at these ticks of a clock, so that a cycle is followed across
    /// its gaps. Unless the ticks rise and a quarter of them have a row, it is merely ordered.
    ///
    /// ```
    /// use depmeter_sample::Structure;
    ///
    /// assert_eq!(Structure::at_ticks(&[5, 6, 9]).ticks(), Some(&[0, 1, 4][..]));
    /// assert_eq!(Structure::at_ticks(&[5, 6, 7]), Structure::Ordered);
    /// ```
    pub fn at_ticks(ticks: &[u32]) -> Self {
        let [first, .., last] = *ticks else { return Self::Ordered };
        let spans = ticks.len()..MAX_TICKS_A_ROW * ticks.len();
        if ticks.is_sorted_by(|a, b| a < b) && spans.contains(&((last - first) as usize)) {
            Self::Spaced(ticks.iter().map(|tick| tick - first).collect())
        } else {
            Self::Ordered
        }
    }

    /// The tick of each row, from 0, if it is a series with gaps.
    pub fn ticks(&self) -> Option<&[u32]> {
        match self {
            Self::Spaced(ticks) => Some(ticks),
            _ => None,
        }
    }

    /// The assumption in words, or nothing for the usual one.
    pub fn note(&self) -> &'static str {
        match self {
            Self::Independent => "",
            Self::Ordered | Self::Spaced(_) | Self::Batched(_) => "rows taken as ordered",
            Self::Grouped(_) => "rows taken as grouped",
            Self::Panel(_) => "rows taken as grouped and ordered",
        }
    }

    /// The code of each row, if it has any.
    pub fn codes(&self) -> Option<&[u32]> {
        match self {
            Self::Independent | Self::Ordered | Self::Spaced(_) => None,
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
        if *self == Self::Ordered {
            let all: Vec<u32> = (0..keep.len() as u32).collect();
            return Self::at_ticks(&crate::column::kept(&all, keep));
        }
        self.recoded(|codes| crate::column::kept(codes, keep))
    }

    /// That of these rows, which may repeat.
    ///
    /// # Panics
    ///
    /// If it has codes, and none for one of the rows.
    #[must_use]
    pub fn gathered(&self, rows: &[u32]) -> Self {
        self.recoded(|codes| depmeter_copula::gather(codes, rows))
    }

    fn recoded(&self, recode: impl FnOnce(&[u32]) -> Vec<u32>) -> Self {
        match self {
            Self::Independent | Self::Ordered => self.clone(),
            Self::Spaced(ticks) => Self::at_ticks(&recode(ticks)),
            Self::Grouped(codes) => Self::Grouped(recode(codes).into()),
            Self::Panel(codes) => Self::Panel(recode(codes).into()),
            Self::Batched(codes) => Self::Batched(recode(codes).into()),
        }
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
