//! The verdict on two sides whose rows are related. `depmeter-inference` reaches it, and the result of every measure
//! allows for it.

use crate::Cycle;

/// What the rows say of two sides, once their structure is allowed for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RobustTest {
    /// The p-value.
    pub p_value: f64,
    /// How many independent rows would tell as much.
    pub effective_rows: f64,
    /// For two series: the strongest correlation of their innovations, less what chance gives. Categories have none.
    pub beyond: Option<f64>,
    /// For two series: what would make them look alike without a link.
    pub common: Option<Common>,
}

/// What two series have in common beside any link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Common {
    /// Both climb or fall steadily.
    Trend,
    /// Both follow this cycle.
    Cycle(Cycle),
    /// Both move slowly.
    Drift,
    /// One is the clock, so a link says only that the other changes over time.
    Clock,
}

impl RobustTest {
    /// The verdict on two sides that are no series.
    pub fn new(p_value: f64, effective_rows: f64) -> Self {
        Self { p_value, effective_rows, beyond: None, common: None }
    }

    /// The same with another p-value.
    #[must_use]
    pub fn at(self, p_value: f64) -> Self {
        Self { p_value, ..self }
    }
}
