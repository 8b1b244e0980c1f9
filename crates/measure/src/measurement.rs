//! The one result of every measure: a score, and all that is known of it.

use depmeter_sample::{Common, RobustTest};
use depmeter_stattests::SMALLEST_P;

use crate::{Detail, SIGNIFICANT, Weighting, Weights};

/// A reader should know of effective rows that are fewer than this, and than this share of all.
const FEW_ROWS: usize = 100;
const FEW_SHARE: usize = 3;

/// From this score on, a reader wonders why it is not significant.
const HIGH_SCORE: f64 = 0.3;

/// A score, and all that is known of it. It is used as a [`Test`], which surely has a p-value, or as a
/// [`Report`], which may have none.
///
/// ```
/// use depmeter_measure::{Null, Report};
///
/// let untested = Report::new(0.4, 50);
/// let test = untested.tested(0.004, Null::Formula);
/// assert_eq!((untested.p_value, test.p_value, test.n), (None, 0.004, 50));
/// assert_eq!(Report::from(test).p_value, Some(0.004));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Measurement<PValue, Source> {
    /// The measure's score.
    pub score: f64,
    /// The chance of evidence this strong if the columns are independent and the rows relate as
    /// their sample's [`Rows`](crate::Rows) say. It is two-sided for a signed score, and
    /// never 0.
    pub p_value: PValue,
    /// The number of rows.
    pub n: usize,
    /// Where the p-value comes from.
    pub null: Source,
    /// What else the measure tells.
    pub detail: Detail,
}

/// The result of testing for independence.
pub type Test = Measurement<f64, Null>;

/// A score, with its p-value if there is one.
pub type Report = Measurement<Option<f64>, Option<Null>>;

/// Whether a measure's scores can be negative. That limits how far an interval is widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// They run from −1 to 1.
    Signed,
    /// They run from 0 to 1.
    Unsigned,
}

impl Sign {
    pub(crate) fn of(is_signed: bool) -> Self {
        if is_signed { Self::Signed } else { Self::Unsigned }
    }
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

impl<PValue, Source> Measurement<PValue, Source> {
    /// The same score with this p-value, which is held above 0, where a tail underflowed, and at most 1.
    pub fn tested(self, p_value: f64, null: Null) -> Test {
        let Self { score, n, detail, .. } = self;
        Test { score, p_value: p_value.clamp(SMALLEST_P, 1.0), n, null, detail }
    }

    /// The same score with no p-value.
    pub fn untested(self) -> Report {
        Report::new(self.score, self.n).with_detail(self.detail)
    }

    /// The same score with this detail.
    #[must_use]
    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// The same, with an interval that holds 0 unless this p-value is significant at 5%.
    #[must_use]
    pub fn at(mut self, p_value: f64) -> Self {
        if p_value > SIGNIFICANT {
            self.detail.interval = self.detail.interval.map(|interval| interval.holding(0.0));
        }
        self
    }

    /// This result for independent rows, with its interval widened to the effective ones.
    pub(crate) fn widened(mut self, robust: RobustTest, sign: Sign) -> Self {
        let rows = self.detail.effective_rows.unwrap_or(self.n) as f64;
        let effective = robust.effective_rows.max(2.0).min(rows);
        if let Some(interval) = &mut self.detail.interval {
            *interval =
                interval.stretched(self.score, effective as usize, (rows / effective).sqrt());
            if sign == Sign::Unsigned {
                interval.low = interval.low.max(0.0);
            }
        }
        self.detail.effective_rows = Some(effective.round() as usize);
        (self.detail.beyond, self.detail.common) = (robust.beyond, robust.common);
        self.at(robust.p_value)
    }
}

impl Test {
    /// A score of `n` rows with its p-value, and no detail.
    pub fn new(score: f64, p_value: f64, n: usize, null: Null) -> Self {
        Report::new(score, n).tested(p_value, null)
    }

    /// This test of independent rows, with the robust test for rows that are not. Both must reject.
    #[must_use]
    pub fn allowing(self, robust: Option<RobustTest>, sign: Sign) -> Self {
        let Some(robust) = robust else { return self };
        let mut wide = self.widened(robust, sign);
        wide.detail.ordinary_p_value = Some(self.p_value);
        match robust.p_value > self.p_value {
            true => wide.tested(robust.p_value, Null::Formula),
            false => wide,
        }
    }

    /// This test of as many rows as some weights are worth, as one of the rows that have them.
    #[must_use]
    pub fn weighted(self, weights: &Weights) -> Self {
        let mut test = self;
        if weights.kind() == Some(Weighting::Sampling) {
            test.detail.effective_rows.get_or_insert(weights.total().round() as usize);
        }
        Self { n: weights.reported(), ..test }
    }
}

impl Report {
    /// A score of `n` rows, with no p-value and no detail.
    pub fn new(score: f64, n: usize) -> Self {
        Self { score, n, ..Self::default() }
    }

    /// Where a p-value by simulation comes from, and if the score rests on few effective rows how many.
    pub fn note(&self) -> String {
        let few =
            self.detail.effective_rows.filter(|&rows| rows < FEW_ROWS && FEW_SHARE * rows < self.n);
        let mut parts = Vec::from_iter(few.map(|rows| format!("about {rows} effective rows")));
        let is_significant = self.p_value.is_some_and(|p_value| p_value <= SIGNIFICANT);
        let is_chance = self.score.abs() >= HIGH_SCORE && self.p_value > Some(SIGNIFICANT);
        parts.extend(self.detail.common.and_then(|common| match common {
            Common::Clock => is_significant.then(|| "changes over time".to_owned()),
            _ if !is_chance => None,
            Common::Trend => Some("both have a trend; no link beyond it was seen".to_owned()),
            Common::Cycle(cycle) => Some(format!("both follow the {cycle} cycle; no link beyond it was seen")),
            Common::Drift => Some("both move slowly, and so may look alike by chance; no link beyond that was seen".to_owned()),
        }));
        if let Some(within) = self.detail.within {
            let place = if self.detail.common.is_some() {
                "from step to step"
            } else {
                "within the groups"
            };
            parts.push(format!("the link shows {place}, with a score of {within:.2}"));
        }
        parts.extend(self.null.map(Null::note).filter(|source| !source.is_empty()));
        parts.join("; ")
    }
}

impl From<Test> for Report {
    fn from(test: Test) -> Self {
        Self { p_value: Some(test.p_value), null: Some(test.null), ..test.untested() }
    }
}
