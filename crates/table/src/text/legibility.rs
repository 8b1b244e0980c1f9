//! Whether a stream can still be read.

use crate::Error;

/// The alarm comes once this many more lines were skipped than read, and ends after as many good ones.
const MARGIN: u32 = 10;

/// Tells a few bad lines, which a [`Stream`](crate::Stream) skips, from a feed whose form has changed.
///
/// ```
/// use depmeter_table::{Error, Legibility};
///
/// let mut legibility = Legibility::default();
/// for line in 50..60 {
///     legibility.take(Some(&Error::Ragged { line, found: 4, expected: 3 }));
/// }
/// assert_eq!((legibility.is_alarmed(), legibility.since()), (true, 50));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Legibility {
    /// The skipped lines less the good ones, kept from 0 to the margin.
    excess: u32,
    since: u64,
    is_alarmed: bool,
}

impl Legibility {
    /// Takes what the next row gave. If that starts or ends the alarm, it returns whether it started.
    pub fn take(&mut self, error: Option<&Error>) -> Option<bool> {
        match error {
            None => self.excess = self.excess.saturating_sub(1),
            Some(Error::Ragged { line, .. }) => {
                self.since = if self.excess == 0 { *line } else { self.since };
                self.excess = MARGIN.min(self.excess + 1);
            }
            Some(_) => return None,
        }
        let has_changed = self.excess == if self.is_alarmed { 0 } else { MARGIN };
        self.is_alarmed ^= has_changed;
        has_changed.then_some(self.is_alarmed)
    }

    /// Whether most of the latest lines could not be read.
    pub fn is_alarmed(&self) -> bool {
        self.is_alarmed
    }

    /// The line on which the latest trouble began.
    pub fn since(&self) -> u64 {
        self.since
    }
}
