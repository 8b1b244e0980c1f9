//! How the rows relate to each other.

use std::sync::Arc;

use crate::Calendar;

/// The gaps of a series are counted if it has a row in at least one of this many ticks.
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
    /// Rows with one code belong together, as the visits of one patient do.
    Grouped(Arc<[u32]>),
    /// The rows with one code stand together, and are a time series.
    Panel(Arc<[u32]>),
    /// A series or a panel with the time of each row, from [`timed`](Self::timed).
    #[non_exhaustive]
    Timed {
        /// The time of each row, from 0.
        ticks: Arc<[u32]>,
        /// For a panel, the unit of each row.
        units: Option<Arc<[u32]>>,
        /// The cycles of its clock.
        calendar: Calendar,
    },
}

impl Structure {
    /// A time series whose rows stand at these ticks of a clock. They may leave gaps, and rows that
    /// share a tick have no order. If the ticks ever fall, the rows are merely ordered.
    ///
    /// ```
    /// use depmeter_sample::Structure;
    ///
    /// assert_eq!(Structure::at_ticks(&[5, 6, 9]).ticks(), Some(&[0, 1, 4][..]));
    /// assert_eq!(Structure::at_ticks(&[5, 6, 7]), Structure::Ordered);
    /// ```
    pub fn at_ticks(ticks: &[u32]) -> Self {
        Self::timed(ticks, None)
    }

    /// As [`at_ticks`](Self::at_ticks), or with `units` a panel whose units share one clock. The rows
    /// of a unit stand together.
    pub fn timed(ticks: &[u32], units: Option<&[u32]>) -> Self {
        let is_usable = match units {
            Some(units) => {
                let rises =
                    |row: usize| units[row - 1] != units[row] || ticks[row - 1] <= ticks[row];
                units.len() == ticks.len() && (1..ticks.len()).all(rises)
            }
            None => ticks.is_sorted() && ticks.windows(2).any(|pair| pair[1] - pair[0] != 1),
        };
        if !is_usable {
            return units.map_or(Self::Ordered, |units| Self::Panel(units.into()));
        }
        let first = ticks.iter().copied().min().unwrap_or(0);
        Self::Timed {
            ticks: ticks.iter().map(|tick| tick - first).collect(),
            units: units.map(Arc::from),
            calendar: Calendar::default(),
        }
    }

    /// The same for this number of rows, whose clock has these cycles. Only times can have any.
    #[must_use]
    pub fn with_calendar(self, rows: usize, calendar: Calendar) -> Self {
        match self {
            _ if calendar == Calendar::default() => self,
            Self::Ordered => {
                Self::Timed { ticks: (0..rows as u32).collect(), units: None, calendar }
            }
            Self::Timed { ticks, units, .. } => Self::Timed { ticks, units, calendar },
            other => other,
        }
    }

    /// The cycles of its clock, which may be none.
    pub fn calendar(&self) -> Calendar {
        if let Self::Timed { calendar, .. } = self { *calendar } else { Calendar::default() }
    }

    /// The time of each row, if it has any.
    pub fn times(&self) -> Option<&[u32]> {
        if let Self::Timed { ticks, .. } = self { Some(ticks) } else { None }
    }

    /// The [times](Self::times) of a single series with gaps, if a quarter of its ticks have a row. A
    /// cycle can then be followed across the gaps.
    pub fn ticks(&self) -> Option<&[u32]> {
        let Self::Timed { ticks, units: None, .. } = self else { return None };
        let spans = ticks.len()..MAX_TICKS_A_ROW * ticks.len();
        spans.contains(&(*ticks.last()? as usize)).then_some(ticks)
    }

    /// The assumption in words, or nothing for the usual one.
    pub fn note(&self) -> &'static str {
        match (self.codes().is_some(), self.is_ordered()) {
            (false, false) => "",
            (false, true) => "rows taken as ordered",
            (true, false) => "rows taken as grouped",
            (true, true) => "rows taken as grouped and ordered",
        }
    }

    /// The number of units, where the rows of each stand together. Without any, all rows are one.
    pub fn unit_count(&self) -> usize {
        self.codes().map_or(1, |codes| codes.chunk_by(u32::eq).count())
    }

    /// The code of each row's group, if there are groups.
    pub fn codes(&self) -> Option<&[u32]> {
        match self {
            Self::Independent | Self::Ordered => None,
            Self::Grouped(codes) | Self::Panel(codes) => Some(codes),
            Self::Timed { units, .. } => units.as_deref(),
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

    fn recoded(&self, recode: impl Fn(&[u32]) -> Vec<u32>) -> Self {
        match self {
            Self::Independent | Self::Ordered => self.clone(),
            Self::Grouped(codes) => Self::Grouped(recode(codes).into()),
            Self::Panel(codes) => Self::Panel(recode(codes).into()),
            Self::Timed { ticks, units, calendar } => {
                let ticks = recode(ticks);
                Self::timed(&ticks, units.as_deref().map(&recode).as_deref())
                    .with_calendar(ticks.len(), *calendar)
            }
        }
    }
}

/// Whether one column is correlated with itself along the [`Structure`] of its rows: from one time to the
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
    /// It is the time itself.
    Clock,
}

impl Autocorrelation {
    /// Whether the plain test fails for two columns with these.
    pub fn matters(self, other: Self) -> bool {
        self.min(other) > Self::None && self.max(other) >= Self::Clear
    }
}
