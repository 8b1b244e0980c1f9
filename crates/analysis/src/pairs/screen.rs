//! The results of scoring pairs, gathered in bounded memory.

use depmeter_measure::{Error, Screening};
use depmeter_stattests::{FalseDiscovery, tails};
use rayon::prelude::*;

use super::pair::{BOUNDED_BELOW, Pair, least_score};

/// The most pairs in a result. They take about 4 GB.
pub(crate) const MAX_KEPT: u64 = 20_000_000;
pub(crate) const KEEP_FEWER: &str = "keep only the top ones, or set a false discovery rate";

/// The chance that the lower bound of any pair, by which they are ranked, is above its true score.
const RANKING_RISK: f64 = 0.001;

/// With fewer pairs, all are scored. That takes seconds, and keeps the q-values exact.
const MANY_PAIRS: u64 = 100_000;

/// The p-value from batch screening is taken to be within this factor of the true one.
const SCREENING_ERROR: f64 = 1.1;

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
    /// How many were left after they were last pruned.
    pruned: usize,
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

/// What it takes to be listed.
struct Threshold {
    /// The highest p-value that is kept at all.
    highest: f64,
    /// Both are needed to outrank the last of the top.
    p_value: f64,
    score: f64,
    /// Below this p-value, a pair might be a discovery where one of the top is none.
    rival: f64,
}

impl Threshold {
    fn may_be_passed(&self, screening: &Screening) -> bool {
        let may_outrank = screening.p_value <= SCREENING_ERROR * self.p_value
            && screening.upper_bound >= self.score;
        screening.p_value <= self.highest && (may_outrank || screening.p_value < self.rival)
    }
}

/// The screened pairs that may be discoveries, tile by tile, until every pair of the table has been counted.
#[derive(Default)]
pub(crate) struct Deferred {
    tiles: Vec<Vec<Screening>>,
    count: u64,
}

impl Deferred {
    pub(crate) fn add(
        &mut self,
        mut screenings: Vec<Screening>,
        screen: &Screen,
    ) -> Result<(), Error> {
        let highest = screen.highest();
        screenings.retain(|screening| screening.p_value <= highest);
        if !screenings.is_empty() {
            self.count += screenings.len() as u64;
            // A copy, since the list that they are in has room for the whole tile.
            self.tiles.push(screenings.to_vec());
        }
        Error::check_limit("pairs to keep", MAX_KEPT, self.count, KEEP_FEWER)
    }

    /// Those that are discoveries, for which the screen makes room.
    pub(crate) fn discoveries(mut self, screen: &mut Screen) -> Vec<Vec<Screening>> {
        let Some(fdr) = screen.fdr.filter(|_| self.count > 0) else { return Vec::new() };
        let last = screen.p_values.last_discovery(fdr).unwrap_or(0.0);
        for screenings in &mut self.tiles {
            screenings.retain(|screening| screening.p_value <= last);
        }
        screen.reserve(self.tiles.iter().map(Vec::len).sum());
        self.tiles
    }
}

impl Screen {
    pub(crate) fn new(total: u64, top: Option<usize>, fdr: Option<f64>) -> Self {
        Self {
            kept: Vec::new(),
            p_values: FalseDiscovery::new(total),
            scored: 0,
            tested: 0,
            floored: 0,
            pruned: 0,
            total,
            top,
            fdr,
        }
    }

    /// Whether it lists so few of its pairs that a quick look at all of them pays.
    pub(crate) fn is_selective(&self) -> bool {
        self.total >= MANY_PAIRS
            && (self.fdr.is_some()
                || self.top.is_some_and(|top| 4 * (top as u128) < self.total.into()))
    }

    /// The standard errors by which a bound lies below its score.
    fn z(&self) -> f64 {
        tails::normal_quantile(RANKING_RISK / 2.0 / self.total as f64)
    }

    /// The highest p-value that is kept. A q-value is never below its p-value. And if a p-value above
    /// the rate's share of the most pairs were a discovery, there would be more than a result can hold.
    fn highest(&self) -> f64 {
        match (self.fdr, self.top) {
            (None, _) => f64::INFINITY,
            (Some(fdr), Some(_)) => fdr,
            (Some(fdr), None) => fdr * (MAX_KEPT as f64 / self.total as f64).min(1.0),
        }
    }

    pub(crate) fn count_screenings(&mut self, screenings: &[Screening]) {
        self.p_values.extend(screenings.iter().map(|screening| screening.p_value));
        self.scored += screenings.len() as u64;
        self.tested += screenings.len() as u64;
    }

    /// Scores in full the screened pairs that could still make the list.
    pub(crate) fn score_screenings(
        &mut self,
        mut screenings: Vec<Screening>,
        rows: usize,
        score: impl Fn(&Screening) -> Result<Pair, Error> + Sync,
    ) -> Result<(), Error> {
        // The likeliest go first, since they raise the threshold for the rest.
        for count in [self.top.unwrap_or(0), usize::MAX] {
            if screenings.is_empty() {
                break;
            }
            let threshold = self.threshold(rows);
            screenings.retain(|screening| threshold.may_be_passed(screening));
            if count < screenings.len() {
                screenings.select_nth_unstable_by(count, |a, b| a.p_value.total_cmp(&b.p_value));
            }
            let rest = screenings.split_off(count.min(screenings.len()));
            let scored = |screening: &Screening| {
                Ok(Pair { screening_p_value: Some(screening.p_value), ..score(screening)? })
            };
            self.keep(screenings.par_iter().map(scored).collect::<Result<_, Error>>()?, false)?;
            screenings = rest;
        }
        Ok(())
    }

    /// Makes room for this number of more pairs at once, since a list that grows is copied whole.
    pub(crate) fn reserve(&mut self, pairs: usize) {
        self.kept.reserve_exact(pairs);
    }

    /// What a pair of this number of rows must reach to be listed, beside those that are kept.
    fn threshold(&mut self, rows: usize) -> Threshold {
        let mut threshold =
            Threshold { highest: self.highest(), p_value: 1.0, score: 0.0, rival: 0.0 };
        let Some(top) = self.top.filter(|top| (1..=self.kept.len()).contains(top)) else {
            return threshold;
        };
        let z = self.z();
        let last = self.kept.select_nth_unstable_by(top - 1, Pair::rank).1;
        if last.bound > 0.0 {
            (threshold.p_value, threshold.score) =
                (BOUNDED_BELOW, least_score(last.bound, z, rows));
        } else if last.detail.interval.is_some() {
            threshold.p_value = last.p_value.unwrap_or(1.0).max(BOUNDED_BELOW);
        }
        let weakest = self.kept[..top].iter().filter_map(Pair::counted).fold(0.0, f64::max);
        if self.fdr.is_some_and(|fdr| weakest > fdr * top as f64 / self.total as f64) {
            threshold.rival = weakest;
        }
        threshold
    }

    pub(crate) fn add(&mut self, pairs: Vec<Pair>, needs_baseline: bool) -> Result<(), Error> {
        self.p_values.extend(pairs.iter().filter_map(|pair| pair.p_value));
        self.scored += pairs.iter().filter(|pair| pair.score.is_ok()).count() as u64;
        self.tested += pairs.iter().filter(|pair| pair.p_value.is_some()).count() as u64;
        let is_floored = |pair: &&Pair| {
            pair.null.zip(pair.p_value).is_some_and(|(null, p_value)| p_value <= null.floor())
        };
        self.floored += pairs.iter().filter(is_floored).count() as u64;
        self.keep(pairs, needs_baseline)
    }

    fn keep(&mut self, mut pairs: Vec<Pair>, needs_baseline: bool) -> Result<(), Error> {
        let (z, highest, is_listed) = (self.z(), self.highest(), self.fdr.is_none());
        let may_pass =
            |pair: &Pair| is_listed || pair.counted().is_some_and(|p_value| p_value <= highest);
        pairs.retain(may_pass);
        pairs.par_iter_mut().with_min_len(1000).for_each(|pair| pair.set_bound(z));
        let is_beyond =
            |pair: &Pair| !needs_baseline || (pair.baseline.is_some() && pair.strength() > 0.0);
        self.kept.extend(pairs.into_iter().filter(is_beyond));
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
        for pair in &mut self.kept {
            (pair.x, pair.y) = (places(pair.x), places(pair.y));
        }
    }

    fn prune(&mut self) -> Result<(), Error> {
        match (self.top, self.fdr) {
            (Some(top), None) if self.kept.len() > 2 * top.min(MAX_KEPT as usize) => {
                self.kept.select_nth_unstable_by(top, Pair::rank);
                self.kept.truncate(top);
            }
            (Some(top), Some(_))
                if self.kept.len() > 2 * top.min(MAX_KEPT as usize).max(self.pruned) =>
            {
                self.drop_dominated(top);
                self.pruned = self.kept.len();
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

    /// Whatever p-value turns out to be the last discovery, a pair is not listed if `top` others with
    /// no higher one rank before it.
    fn drop_dominated(&mut self, top: usize) {
        self.kept.sort_unstable_by(Pair::rank);
        // The least p-values of the pairs so far. Positive floats are in the order of their bits.
        let mut least = std::collections::BinaryHeap::new();
        self.kept.retain(|pair| {
            let bits = pair.counted().unwrap_or(1.0).to_bits();
            let is_needed = least.len() < top || least.peek() > Some(&bits);
            if is_needed {
                least.push(bits);
            }
            if least.len() > top {
                least.pop();
            }
            is_needed
        });
    }

    /// Adds the q-values, once every block is in.
    ///
    /// # Errors
    ///
    /// If there are more discoveries than a result can hold.
    pub fn finish(mut self) -> Result<Screened, Error> {
        let highest = self.highest();
        let q_values = self.p_values.q_values(0);
        if self.fdr.is_some_and(|fdr| highest < fdr && q_values.of(highest) <= fdr) {
            return Err(Error::table(
                "there are more discoveries than a result can hold; keep only the top ones",
            ));
        }
        for pair in &mut self.kept {
            let q_value = pair.counted().map(|p_value| q_values.of(p_value));
            pair.q_value = q_value.zip(pair.p_value).map(|(q_value, p_value)| q_value.max(p_value));
        }
        self.kept.retain(|pair| self.fdr.is_none_or(|fdr| pair.q_value <= Some(fdr)));
        self.kept.sort_unstable_by(Pair::rank);
        self.kept.truncate(self.top.unwrap_or(usize::MAX));
        Ok(Screened {
            pairs: self.kept,
            total: self.total,
            untested: self.scored - self.tested,
            floored: self.floored,
        })
    }
}
