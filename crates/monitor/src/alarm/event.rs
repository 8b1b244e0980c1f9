//! What an alarm says.

use std::fmt;
use std::sync::Arc;

/// A change in the dependence, with the column most likely at fault. Between two columns that are
/// linked only with each other, there is no telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The dependence has left its normal range.
    Alarm(Option<usize>),
    /// It has returned.
    Recovered(Option<usize>),
}

impl Event {
    pub(crate) fn map(self, rename: impl FnOnce(usize) -> usize) -> Self {
        match self {
            Self::Alarm(column) => Self::Alarm(column.map(rename)),
            Self::Recovered(column) => Self::Recovered(column.map(rename)),
        }
    }

    /// Such as `alarm: pressure`.
    pub fn describe(self, names: &[String]) -> String {
        let (Self::Alarm(column) | Self::Recovered(column)) = self;
        let word = if matches!(self, Self::Alarm(_)) { "alarm" } else { "recovered" };
        column
            .and_then(|column| names.get(column))
            .map_or(word.to_owned(), |name| format!("{word}: {name}"))
    }
}

/// What has gone wrong with a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// Its links have lost much of their strength.
    Weaker,
    /// They have turned round.
    Reversed,
    /// They are much stronger, or it has a link where it had none.
    Stronger,
    /// It repeats one value.
    Stuck,
    /// It has no values, or none that can be read.
    Missing,
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Weaker => "weaker",
            Self::Reversed => "reversed",
            Self::Stronger => "stronger",
            Self::Stuck => "stuck",
            Self::Missing => "missing",
        })
    }
}

/// A place in a stream. It is shown as its time, or without a clock as its row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moment {
    /// The row, from 1.
    pub row: u64,
    /// The stream's clock at that row.
    pub time: Option<Arc<str>>,
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.time {
            Some(time) => formatter.write_str(time),
            None => write!(formatter, "{}", self.row),
        }
    }
}

/// The fault that an [`Event`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// What went wrong.
    pub change: Change,
    /// About when that began, or for a recovery when it ended.
    pub since: Moment,
}
