//! A score with its significance.

use depmeter_stattests::SMALLEST_P;

use crate::{Described, Detail, Weighting, Weights};
use depmeter_inference::RobustTest;

/// The result of testing for independence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Test {
    /// The measure's score.
    pub score: f64,
    /// The chance of evidence this strong if the columns are independent and the rows have
    /// their sample's [`Structure`](crate::Structure). It is two-sided for a signed score, and
    /// never 0.
    pub p_value: f64,
    /// The number of rows.
    pub n: usize,
    /// Where the p-value comes from.
    pub null: Null,
    /// What else the measure tells.
    pub detail: Detail,
}

/// The distribution that a p-value was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Null {
    /// Every arrangement of the rows was counted.
    Exact,
    /// A formula approximates the distribution.
    Formula,
    /// This many random arrangements of the rows were scored.
    Permutations(usize),
    /// The rows are ordered, and this many shifts of them were scored.
    Shifts(usize),
    /// The rows are grouped, and this many exchanges of whole groups were scored.
    Exchanges(usize),
}

impl Null {
    /// The least p-value that this number of arrangements could give.
    pub fn floor(self) -> f64 {
        match self {
            Self::Exact | Self::Formula => 0.0,
            Self::Permutations(count) | Self::Shifts(count) | Self::Exchanges(count) => {
                1.0 / (count + 1) as f64
            }
        }
    }

    /// The source in words, or nothing for a formula or an exact count.
    pub fn note(self) -> String {
        match self {
            Self::Exact | Self::Formula => String::new(),
            Self::Permutations(count) => format!("p from {count} permutations"),
            Self::Shifts(count) => format!("p from {count} shifts of ordered rows"),
            Self::Exchanges(count) => format!("p from {count} exchanges of grouped rows"),
        }
    }
}

impl Test {
    /// A result whose p-value is held above 0, where a tail underflowed, and at most 1.
    pub fn new(score: impl Into<Described>, p_value: f64, n: usize, null: Null) -> Self {
        let Described { score, detail } = score.into();
        Self { score, p_value: p_value.clamp(SMALLEST_P, 1.0), n, null, detail }
    }

    /// This test of independent rows, with the robust on rows that are not. Both must reject.
    #[must_use]
    pub fn allowing(self, robust: Option<RobustTest>) -> Self {
        let Some(robust) = robust else { return self };
        let mut described = self.described().widened(robust, self.n);
        described.detail.ordinary_p_value = Some(self.p_value);
        Self::new(described, self.p_value.max(robust.p_value), self.n, self.null)
    }

    /// This test of as many rows as some weights are worth, with the robust test that they may need.
    #[must_use]
    pub fn weighted(self, weights: &Weights, robust: Option<RobustTest>) -> Self {
        let mut test = self.allowing(robust);
        test.detail.ordinary_p_value = self.detail.ordinary_p_value;
        if weights.kind() == Some(Weighting::Sampling) {
            test.detail.effective_rows.get_or_insert(weights.total().round() as usize);
        }
        Self { n: weights.reported(), ..test }
    }

    /// The score with its detail.
    pub fn described(self) -> Described {
        Described { score: self.score, detail: self.detail }
    }
}

/// What a quick look tells of two columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Screening {
    /// The index of one column.
    pub x: usize,
    /// That of a later one.
    pub y: usize,
    /// Their p-value, to about a part in a thousand.
    pub p_value: f64,
    /// Their score is no higher than about this.
    pub upper_bound: f64,
}
