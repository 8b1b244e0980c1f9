//! One pair of a table, and its place among the others.

use std::cmp::Ordering;

use depmeter_measure::{Detail, Error, Null, Report, SIGNIFICANT, Z_95};

/// An interval gives a bound above 0 only with a p-value up to this. Among many pairs, some that are
/// barely significant have narrow intervals by chance.
pub(crate) const BOUNDED_BELOW: f64 = 1e-3;

/// No score has a variance below this share of a normal correlation's.
const LEAST_NOISE: f64 = 0.5;

/// What was found for two columns.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Pair {
    /// The index of one column.
    pub x: usize,
    /// The index of the other: a later one, or the target.
    pub y: usize,
    /// The rows that have both values.
    pub n: usize,
    /// The score, or why there is none.
    pub score: Result<f64, Box<str>>,
    /// The baseline's score, if one was asked for.
    pub baseline: Option<f64>,
    /// The p-value of this pair alone.
    pub p_value: Option<f64>,
    /// The share of false discoveries to expect among the pairs with this p-value or less.
    pub q_value: Option<f64>,
    /// Where the p-value comes from.
    pub null: Option<Null>,
    /// The interval, shape and direction, as far as the measure has them.
    pub detail: Detail,
    /// What it is ranked by: the size that its score has at least, allowing for the number of
    /// pairs, and less that of any baseline.
    pub bound: f64,
}

impl Pair {
    pub(crate) fn scored(x: usize, y: usize, report: Report) -> Self {
        let Report { score, n, p_value, null, detail, .. } = report;
        Self {
            x,
            y,
            n,
            score: Ok(score),
            baseline: None,
            p_value,
            q_value: None,
            null,
            detail,
            bound: 0.0,
        }
    }

    pub(crate) fn undefined(x: usize, y: usize, n: usize, error: &Error) -> Self {
        let nothing = Report::new(0.0, n);
        Self { score: Err(error.to_string().into()), bound: -1.0, ..Self::scored(x, y, nothing) }
    }

    /// The result of its test, unless there is no score.
    pub fn report(&self) -> Option<Report> {
        let mut report = Report::new(*self.score.as_ref().ok()?, self.n).with_detail(self.detail);
        (report.p_value, report.null) = (self.p_value, self.null);
        Some(report)
    }

    /// Why there is no score, or where a p-value by simulation comes from.
    pub fn note(&self) -> String {
        self.report().map_or_else(
            || self.score.clone().err().unwrap_or_default().into(),
            |report| report.note(),
        )
    }

    /// The size of the score, less that of the baseline.
    pub(crate) fn strength(&self) -> f64 {
        self.score
            .as_ref()
            .map_or(f64::NEG_INFINITY, |score| score.abs() - self.baseline.map_or(0.0, f64::abs))
    }

    /// Sets the bound that lies `z` standard errors below the score.
    pub(crate) fn set_bound(&mut self, z: f64) {
        let Ok(score) = self.score else { return };
        let rows = self.detail.effective_rows.unwrap_or(self.n);
        let n = rows as f64;
        // The score of two series says little, and what is left beyond their pasts says more.
        if let Some(beyond) = self.detail.beyond.filter(|_| self.baseline.is_none()) {
            self.bound = if self.may_be_spurious() {
                0.0
            } else {
                (beyond.abs() - z / (self.n as f64).sqrt()).max(0.0)
            };
            return;
        }
        self.bound = match self.detail.interval.filter(|_| self.baseline.is_none()) {
            Some(_) if self.p_value > Some(BOUNDED_BELOW) => 0.0,
            Some(interval) => {
                let wide = interval.stretched(score, rows, z / Z_95);
                let nearest = if score < 0.0 { -wide.high } else { wide.low };
                // No interval holds so far into the tail on few rows, where even a perfect score is
                // only √n standard errors from 0.
                nearest.max(0.0) * (1.0 - z * z / n).max(0.0)
            }
            None if self.may_be_spurious() => 0.0,
            None => self.strength().max(0.0) * (1.0 - z / n.sqrt()).max(0.0),
        };
    }

    /// Unrelated series often score high, so a score of related rows says nothing without its test.
    fn may_be_spurious(&self) -> bool {
        self.detail.effective_rows.is_some() && self.p_value > Some(SIGNIFICANT)
    }

    /// Where the bounds cannot tell, the evidence does if they come from intervals or related rows.
    pub(crate) fn rank(&self, other: &Self) -> Ordering {
        let p_value = |pair: &Self| pair.p_value.unwrap_or(1.0);
        let evidence = |pair: &Self| match pair.detail {
            Detail { interval: None, effective_rows: None, .. } => 1.0,
            _ => p_value(pair),
        };
        (other.bound.total_cmp(&self.bound))
            .then(evidence(self).total_cmp(&evidence(other)))
            .then(other.strength().total_cmp(&self.strength()))
            .then(p_value(self).total_cmp(&p_value(other)))
            .then((self.x, self.y).cmp(&(other.x, other.y)))
    }
}

/// The least score of this number of rows to which [`Pair::set_bound`] could give this bound.
pub(crate) fn least_score(bound: f64, z: f64, rows: usize) -> f64 {
    let n = rows as f64;
    let unshrunk = (bound / (1.0 - z * z / n).max(1e-9)).clamp(0.0, 1.0);
    (unshrunk.atanh() + z * (LEAST_NOISE / n).sqrt()).tanh().min(0.99)
}
