//! The column whose mean is compared, on a scale that is safe to square.

use depmeter_measure::{Column, Series};

pub(super) struct Outcome<'o> {
    raw: &'o [f64],
    origin: f64,
    scale: f64,
    /// The size of one step of the [`values`](Self::values), in the column's own units or in percentage points.
    pub(super) unit: f64,
    /// The higher value of a column that has two. The values are then 1 for it, and 0 for the other.
    pub(super) event: Option<f64>,
}

impl<'o> Outcome<'o> {
    /// From a series and its complete rows. Times, and three or more labels, have no mean that a reader could use.
    pub(super) fn new(series: &Series<'_>, column: &'o Column<'_>) -> Option<Self> {
        // Long integers differ in digits that floats lack, so they lose their offset first.
        let (raw, exponent) = match column.as_floats() {
            Some(floats) => (floats, 0),
            None => column.scaled().ok().map(|scaled| (&scaled.values[..], scaled.exponent))?,
        };
        let other_row = raw.iter().position(|&value| value != raw[0])?;
        let (first, second) = (raw[0], raw[other_row]);
        let (origin, higher) = (first.min(second), first.max(second));
        let has_two = raw.iter().all(|&value| value == first || value == second);
        let has_labels = series.is_categorical() || !series.labels().is_empty();
        if series.is_time() || has_labels && !has_two {
            return None;
        }
        let step = higher - origin;
        let unit = if has_two { 100.0 } else { step * 2.0_f64.powi(exponent) };
        let higher_row = if first > second { 0 } else { other_row };
        let event = has_two.then(|| column.number(higher_row));
        Some(Self { raw, origin, scale: step.recip(), unit, event })
    }

    pub(super) fn values(&self) -> impl Iterator<Item = f64> {
        self.raw.iter().map(|value| (value - self.origin) * self.scale)
    }
}
