//! Rows that share a time stamp. They have no order among themselves.

use crate::Rows;

/// The time stamps of a series or a panel in which some stamps have several rows.
///
/// ```
/// use depmeter_sample::{Rows, Stamps, Time};
///
/// let stamps = Stamps::of(&Rows::default().timed(Time::at([0, 1, 1, 2]))).unwrap();
/// assert_eq!(stamps.codes(), [0, 1, 1, 2]);
/// assert_eq!(*stamps.structure().ticks(3), [0, 1, 2]);
/// ```
#[derive(Clone, Debug)]
pub struct Stamps {
    codes: Vec<u32>,
    count: usize,
    structure: Rows,
}

impl Stamps {
    /// `None` unless some rows share their time, and in a panel their unit.
    pub fn of(structure: &Rows) -> Option<Self> {
        let (times, units) = (structure.times()?, structure.units());
        let is_first = |row: usize| {
            row == 0
                || times[row] != times[row - 1]
                || units.is_some_and(|units| units[row] != units[row - 1])
        };
        if (0..times.len()).all(is_first) {
            return None;
        }
        let (mut codes, mut firsts) = (Vec::with_capacity(times.len()), Vec::new());
        for row in 0..times.len() {
            if is_first(row) {
                firsts.push(row as u32);
            }
            codes.push(firsts.len() as u32 - 1);
        }
        Some(Self { codes, count: firsts.len(), structure: structure.gathered(&firsts) })
    }

    /// The stamp of each row, counted from 0.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The number of stamps.
    pub fn count(&self) -> usize {
        self.count
    }

    /// How the stamps relate to each other.
    pub fn structure(&self) -> &Rows {
        &self.structure
    }
}
