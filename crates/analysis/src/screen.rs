//! The results of scoring pairs, gathered in bounded memory.

use std::cmp::Ordering;

use depmeter_measure::{Described, Detail, Error, Null, Report, Z_95};
use depmeter_stattests::{FalseDiscovery, tails};

/// The most pairs in a result. They take about 4 GB.
pub(crate) const MAX_KEPT: u64 = 20_000_000;
pub(crate) const KEEP_FEWER: &str = "keep only the top ones, or set a false discovery rate";

/// The chance that the lower bound of any pair, by which they are ranked, is above its true score.
const RANKING_RISK: f64 = 0.001;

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
        let score = Err(error.to_string().into());
        let (detail, bound) = (Detail::default(), -1.0);
        Self {
            x,
            y,
            n,
            score,
            baseline: None,
            p_value: None,
            q_value: None,
            null: None,
            detail,
            bound,
        }
    }

    /// The result of its test, unless there is no score.
    pub fn report(&self) -> Option<Report> {
        let described = Described { score: *self.score.as_ref().ok()?, detail: self.detail };
        Some(Report::of(described, self.n, self.p_value.zip(self.null)))
    }

    /// Why there is no score, or where a p-value by simulation comes from.
    pub fn note(&self) -> String {
        self.report().map_or_else(
            || self.score.clone().err().unwrap_or_default().into(),
            |report| report.note(),
        )
    }

    /// The size of the score, less that of the baseline.
    fn strength(&self) -> f64 {
        self.score
            .as_ref()
            .map_or(f64::NEG_INFINITY, |score| score.abs() - self.baseline.map_or(0.0, f64::abs))
    }

    /// Sets the bound that lies `z` standard errors below the score.
    fn set_bound(&mut self, z: f64) {
        let Ok(score) = self.score else { return };
        let rows = self.detail.effective_rows.unwrap_or(self.n);
        let n = rows as f64;
        self.bound = match self.detail.interval.filter(|_| self.baseline.is_none()) {
            Some(interval) => {
                let wide = interval.stretched(score, rows, z / Z_95);
                let nearest = if score < 0.0 { -wide.high } else { wide.low };
                // No interval holds so far into the tail on few rows, where even a perfect score is
                // only √n standard errors from 0.
                nearest.max(0.0) * (1.0 - z * z / n).max(0.0)
            }
            None => self.strength().max(0.0) * (1.0 - z / n.sqrt()).max(0.0),
        };
    }

    /// Where the bounds cannot tell, the evidence does if they come from intervals.
    fn rank(&self, other: &Self) -> Ordering {
        let p_value = |pair: &Self| pair.p_value.unwrap_or(1.0);
        let evidence =
            |pair: &Self| if pair.detail.interval.is_some() { p_value(pair) } else { 1.0 };
        (other.bound.total_cmp(&self.bound))
            .then(evidence(self).total_cmp(&evidence(other)))
            .then(other.strength().total_cmp(&self.strength()))
            .then(p_value(self).total_cmp(&p_value(other)))
            .then((self.x, self.y).cmp(&(other.x, other.y)))
    }
}

/// The pairs of some blocks of a table. Screens of all its blocks, merged in any order, give the
/// result of the whole table.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Screen {
    kept: Vec<Pair>,
    p_values: FalseDiscovery,
    scored: u64,
    tested: u64,
    floored: u64,
    total: u64,
    top: Option<usize>,
    fdr: Option<f64>,
}

/// The pairs of a whole table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Screened {
    /// Those asked for, by their [bounds](Pair::bound). Undefined ones come last.
    pub pairs: Vec<Pair>,
    /// The number of all pairs.
    pub total: u64,
    /// How many have a score and no p-value.
    pub untested: u64,
    /// How many have the least p-value that their permutations could give.
    pub floored: u64,
}

impl Screen {
    pub(crate) fn new(total: u64, top: Option<usize>, fdr: Option<f64>) -> Self {
        Self {
            kept: Vec::new(),
            p_values: FalseDiscovery::new(total),
            scored: 0,
            tested: 0,
            floored: 0,
            total,
            top,
            fdr,
        }
    }

    pub(crate) fn add(&mut self, mut pairs: Vec<Pair>, needs_baseline: bool) -> Result<(), Error> {
        let z = tails::normal_quantile(RANKING_RISK / 2.0 / self.total as f64);
        pairs.iter_mut().for_each(|pair| pair.set_bound(z));
        self.p_values.extend(pairs.iter().filter_map(|pair| pair.p_value));
        self.scored += pairs.iter().filter(|pair| pair.score.is_ok()).count() as u64;
        self.tested += pairs.iter().filter(|pair| pair.p_value.is_some()).count() as u64;
        let is_floored = |pair: &&Pair| {
            pair.null.zip(pair.p_value).is_some_and(|(null, p_value)| p_value <= null.floor())
        };
        self.floored += pairs.iter().filter(is_floored).count() as u64;
        // A q-value is never below its p-value.
        let may_pass = |pair: &Pair| {
            self.fdr.is_none_or(|fdr| pair.p_value.is_some_and(|p_value| p_value <= fdr))
        };
        let is_beyond =
            |pair: &Pair| !needs_baseline || (pair.baseline.is_some() && pair.strength() > 0.0);
        self.kept.extend(pairs.into_iter().filter(|pair| may_pass(pair) && is_beyond(pair)));
        self.prune()
    }

    /// Takes in the screen of other blocks of the same table, made with the same settings.
    ///
    /// # Errors
    ///
    /// If more than 20 million pairs would have to be kept.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        self.p_values.merge(other.p_values);
        self.scored += other.scored;
        self.tested += other.tested;
        self.floored += other.floored;
        self.kept.extend(other.kept);
        self.prune()
    }

    /// Renames the columns, from their places in a block to their places in the table.
    pub fn renumber(&mut self, places: impl Fn(usize) -> usize) {
        self.kept.iter_mut().for_each(|pair| (pair.x, pair.y) = (places(pair.x), places(pair.y)));
    }

    fn prune(&mut self) -> Result<(), Error> {
        match (self.top, self.fdr) {
            (Some(top), None) if self.kept.len() > 2 * top.min(MAX_KEPT as usize) => {
                self.kept.select_nth_unstable_by(top, Pair::rank);
                self.kept.truncate(top);
            }
            // If a higher p-value passed, more pairs would than a result can hold.
            (_, Some(fdr)) if self.tested > MAX_KEPT && self.kept.len() as u64 > MAX_KEPT / 2 => {
                let highest = fdr * MAX_KEPT as f64 / self.tested as f64;
                self.kept.retain(|pair| pair.p_value <= Some(highest));
            }
            _ => {}
        }
        Error::check_limit(
            "pairs to keep",
            if self.fdr.is_some() { MAX_KEPT } else { 2 * MAX_KEPT },
            self.kept.len() as u64,
            KEEP_FEWER,
        )
    }

    /// Adds the q-values, once every block is in.
    pub fn finish(mut self) -> Screened {
        let q_values = self.p_values.q_values(0);
        self.kept
            .iter_mut()
            .for_each(|pair| pair.q_value = pair.p_value.map(|p_value| q_values.of(p_value)));
        self.kept.retain(|pair| self.fdr.is_none_or(|fdr| pair.q_value <= Some(fdr)));
        self.kept.sort_unstable_by(Pair::rank);
        self.kept.truncate(self.top.unwrap_or(usize::MAX));
        Screened {
            pairs: self.kept,
            total: self.total,
            untested: self.scored - self.tested,
            floored: self.floored,
        }
    }
}
