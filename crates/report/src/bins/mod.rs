//! A column as bins. The page and the figures both draw from these.
//!
//! 1. [`cut`] clamps the column, and cuts it into bins that each have as many rows as its [`Privacy`] asks for.
//! 2. [`groups`] takes bins together, and names them.

mod cut;
mod groups;

use std::sync::Arc;

use depmeter::Series;

use crate::axis::Axis;
use crate::numbers::written;
use crate::privacy::Privacy;
pub(crate) use groups::Groups;

const NO_BIN: u16 = u16::MAX;

#[derive(Clone, Default)]
pub(crate) struct Bin {
    /// That of a category. A range of numbers has none, and neither have the rare categories together.
    pub(crate) label: Option<String>,
    /// A range holds its low end and not its high one. The outer ranges also hold all that lies beyond them.
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// The value on the axis that stands for its rows.
    pub(crate) value: f64,
    rows: f64,
}

/// From this number of a column on, its rows have this bin.
#[derive(Clone)]
struct Start {
    number: f64,
    bin: u16,
}

/// How a column is cut.
#[derive(Clone)]
pub(crate) struct Bins {
    /// That of the column, as a picture shows it.
    pub(crate) name: String,
    pub(crate) privacy: Privacy,
    /// For numbers and times, however few their values.
    pub(crate) axis: Option<Axis>,
    pub(crate) all: Vec<Bin>,
    /// Whether the bins are ranges, and not categories.
    pub(crate) has_ranges: bool,
    pub(crate) is_ordered: bool,
    /// Whether the values on the axis are whole numbers.
    pub(crate) is_whole: bool,
    /// The numbers to which the column is clamped.
    limits: [f64; 2],
    starts: Vec<Start>,
}

/// A column, and the bin of each row.
pub(crate) struct Binned<'b> {
    pub(crate) series: Series<'b>,
    pub(crate) bins: Arc<Bins>,
    codes: Vec<u16>,
}

impl Bins {
    /// Whether a category has enough rows to be named.
    pub(crate) fn names(&self, label: &str) -> bool {
        self.all.iter().any(|bin| bin.label.as_deref() == Some(label))
    }

    /// Those of all bins, rounded.
    pub(crate) fn rows(&self) -> f64 {
        self.privacy.rounded(self.all.iter().map(|bin| bin.rows).sum())
    }

    /// The bin with the fewest rows.
    pub(crate) fn rarest(&self) -> usize {
        let by_rows = |a: &usize, b: &usize| self.all[*a].rows.total_cmp(&self.all[*b].rows);
        (0..self.all.len()).rev().min_by(by_rows).unwrap_or(0)
    }

    /// The range of a whole number is drawn around it.
    pub(crate) fn half_step(&self) -> f64 {
        let is_linear = self.axis.as_ref().is_some_and(Axis::is_linear);
        if self.is_whole && is_linear { 0.5 } else { 0.0 }
    }

    /// A mean or a quantile, with the digits that this many rows support.
    pub(crate) fn text(&self, value: f64, rows: f64) -> String {
        match (&self.axis, self.privacy) {
            (Some(axis), Privacy::Counts) => axis.rough_text(value, rows),
            (Some(axis), Privacy::Rows) => axis.text(value),
            (None, _) => written(value),
        }
    }

    fn code(&self, number: f64) -> Option<u16> {
        let after = self.starts.partition_point(|start| start.number <= number);
        number.is_finite().then_some(self.starts.get(after.saturating_sub(1))?.bin)
    }
}

impl<'b> Binned<'b> {
    pub(crate) fn new(series: Series<'b>, name: String, privacy: Privacy) -> Self {
        let bins = Arc::new(cut::bins(&series, name, privacy));
        Self::with_bins(series, bins)
    }

    /// Some rows of the column for which the bins were made.
    pub(crate) fn with_bins(series: Series<'b>, bins: Arc<Bins>) -> Self {
        let code = |row: usize| series.number(row).and_then(|number| bins.code(number));
        let codes = (0..series.rows()).map(|row| code(row).unwrap_or(NO_BIN)).collect();
        Self { series, bins, codes }
    }

    pub(crate) fn bin(&self, row: usize) -> Option<usize> {
        Some(self.codes[row]).filter(|&code| code != NO_BIN).map(usize::from)
    }

    /// The number of a row that has a bin, with the extremes moved in.
    pub(crate) fn clamped(&self, row: usize) -> Option<f64> {
        let [low, high] = self.bins.limits;
        self.bin(row).and(self.series.number(row)).map(|number| number.clamp(low, high))
    }

    /// Where a row lies on the axis, as exactly as may be shown.
    pub(crate) fn value(&self, row: usize) -> Option<f64> {
        match self.bins.privacy {
            Privacy::Counts => Some(self.bins.all[self.bin(row)?].value),
            Privacy::Rows => Some(self.bins.axis.as_ref()?.within(self.clamped(row)?)),
        }
    }
}

#[cfg(test)]
mod tests {
    use depmeter::measure::Random;

    use super::*;

    fn binned(series: Series<'_>) -> Binned<'_> {
        Binned::new(series, String::new(), Privacy::Counts)
    }

    #[test]
    fn every_range_has_five_rows_and_holds_its_values() {
        let shapes: [fn(f64) -> f64; 8] = [
            |z| z,
            |z| (3.0 * z).exp(),
            |z| (z * z * z * 50.0).round(),
            |z| (z - 1.0).max(0.0),
            |z| 1e9 + z * 1e-3,
            |z| z * 1e307,
            |z| z * 1e-310,
            |z| z + if z > 0.0 { 100.0 } else { 0.0 },
        ];
        for (seed, rows) in [5, 9, 12, 40, 300, 5000].into_iter().enumerate() {
            for shape in shapes {
                let mut random = Random::new(seed as u64, "bins", 0);
                let values = Vec::from_iter((0..rows).map(|_| shape(random.normal())));
                let binned = binned(Series::floats("x", &values).unwrap());
                for (index, bin) in binned.bins.all.iter().enumerate() {
                    let own =
                        Vec::from_iter((0..rows).filter(|&row| binned.bin(row) == Some(index)));
                    assert!(own.len() >= 5);
                    if binned.bins.has_ranges {
                        assert!(index == 0 || own.iter().all(|&row| values[row] >= bin.low));
                        assert!(
                            index + 1 == binned.bins.all.len()
                                || own.iter().all(|&row| values[row] < bin.high)
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn ranges_are_named_by_round_numbers_and_never_by_an_extreme() {
        let ages = (0..400).map(|row| Some(20 + row % 40)).chain([Some(97)]);
        let binned = binned(Series::integers("age", ages).unwrap());
        assert_eq!(binned.bins.groups(3).labels, ["under 33", "33 to 47", "48 or more"]);
    }
}
