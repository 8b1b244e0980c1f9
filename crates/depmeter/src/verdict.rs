//! The closing verdict on two tables.

use std::fmt;

/// What [`diff`](crate::diff) has found in all.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The number of changes.
    pub changes: usize,
    /// That of the columns, gaps and links that were compared.
    pub comparisons: usize,
    /// That of those which could not be.
    pub untested: usize,
    /// The size of the largest change, or 0.
    pub largest: f64,
    /// The name of its column, or of the two of its link.
    pub worst: Vec<String>,
    /// As in the [options](crate::DiffOptions::fail_above).
    pub fail_above: Option<f64>,
}

impl Verdict {
    /// Whether a change is larger than was allowed.
    pub fn has_failed(&self) -> bool {
        self.fail_above.is_some_and(|limit| self.largest > limit)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { changes, comparisons, untested, largest, .. } = self;
        let verdict = if *changes == 0 { "are alike" } else { "differ" };
        write!(
            formatter,
            "The tables {verdict}: {changes} of {comparisons} comparisons found a change"
        )?;
        if *untested > 0 {
            write!(formatter, ", and {untested} more could not be made")?;
        }
        let place = match &self.worst[..] {
            [column] => format!("`{column}`"),
            [x, y] => format!("the link of `{x}` and `{y}`"),
            _ => return Ok(()),
        };
        write!(
            formatter,
            ". The largest is in {place}, with a size of {}",
            crate::remark::rounded(*largest)
        )?;
        match self.fail_above {
            Some(limit) if self.has_failed() => {
                write!(formatter, ", which is above the limit of {limit}")
            }
            Some(limit) => write!(formatter, ", which is within the limit of {limit}"),
            None => Ok(()),
        }
    }
}
