//! The results of scoring pairs, gathered in bounded memory.

use depmeter_measure::{Error, Interest, TilePair};
use depmeter_stattests::{FalseDiscovery, tails};
use rayon::prelude::*;

use super::pair::{BOUNDED_BELOW, Pair, least_score};

/// The most pairs in a result. They take about 4 GB.
pub(crate) const MAX_KEPT: u64 = 20_000_000;
pub(crate) const KEEP_FEWER: &str = "keep only the top ones, or set a false discovery rate";

/// The chance that the lower bound of any pair, by which they are ranked, is above its true score.
const RANKING_RISK: f64 = 0.001;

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
    least_score: f64,
    /// If some p-values were counted as 1 for the sake of the top: the level above which they were.
    skipped_above: Option<f64>,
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
    fn may_be_passed(&self, pair: &TilePair) -> bool {
        let may_outrank = pair.p_value <= self.p_value && pair.may_reach;
        pair.p_value <= self.highest && (may_outrank || pair.p_value < self.rival)
    }
}

/// The tested pairs that may be discoveries, tile by tile, until every pair of the table has been counted.
#[derive(Default)]
pub(crate) struct Deferred {
    tiles: Vec<Vec<TilePair>>,
    count: u64,
}

impl Deferred {
    pub(crate) fn add(&mut self, mut pairs: Vec<TilePair>, screen: &Screen) -> Result<(), Error> {
        let highest = screen.highest();
        pairs.retain(|pair| pair.p_value <= highest && pair.may_reach);
        if !pairs.is_empty() {
            self.count += pairs.len() as u64;
            // A copy, since the list that they are in has room for the whole tile.
            self.tiles.push(pairs.to_vec());
        }
        Error::check_limit("pairs to keep", MAX_KEPT, self.count, KEEP_FEWER)
    }

    /// Those that are discoveries, for which the screen makes room.
    pub(crate) fn discoveries(mut self, screen: &mut Screen) -> Vec<Vec<TilePair>> {
        let Some(fdr) = screen.fdr.filter(|_| self.count > 0) else { return Vec::new() };
        let last = screen.p_values.last_discovery(fdr).unwrap_or(0.0);
        for pairs in &mut self.tiles {
            pairs.retain(|pair| pair.p_value <= last);
        }
        screen.reserve(self.tiles.iter().map(Vec::len).sum());
        self.tiles
    }
}

impl Screen {
    pub(crate) fn new(total: u64, top: Option<usize>, fdr: Option<f64>, least_score: f64) -> Self {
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
            least_score,
            skipped_above: None,
        }
    }

    /// Whether it lists so few of its pairs that it pays to have their p-values before their scores.
    pub(crate) fn is_selective(&self) -> bool {
        self.fdr.is_some() || self.top.is_some_and(|top| 4 * (top as u128) < self.total.into())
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
            (Some(fdr), None) if self.least_score == 0.0 => {
                fdr * (MAX_KEPT as f64 / self.total as f64).min(1.0)
            }
            (Some(fdr), _) => fdr,
        }
    }

    /// What the next tile must give.
    ///
    /// A q-value rests only on the p-values below it. So those above a false discovery rate can be counted as 1. If
    /// it `may_skip`, so are those above the q-values of the top so far: see [`is_exact`](Self::is_exact).
    pub(crate) fn interest(&mut self, rows: usize, may_skip: bool) -> Interest {
        let threshold = self.threshold(rows);
        let mut counted = self.fdr.unwrap_or(1.0);
        if let Some((weakest, top)) = self.weakest().zip(self.top).filter(|_| may_skip) {
            let highest_q_value = (weakest * self.total as f64 / top as f64).max(Interest::FAINT);
            if highest_q_value < counted {
                counted = highest_q_value;
                self.skipped_above = Some(self.skipped_above.unwrap_or(1.0).min(counted));
            }
        }
        Interest {
            counted,
            listed: threshold.p_value.min(threshold.highest),
            least_score: threshold.score,
        }
    }

    /// The highest p-value in the top so far, once that is full. It leaves the last of the top in its place.
    fn weakest(&mut self) -> Option<f64> {
        let top = self.top.filter(|top| (1..=self.kept.len()).contains(top))?;
        self.kept.select_nth_unstable_by(top - 1, Pair::rank);
        Some(self.kept[..top].iter().filter_map(|pair| pair.p_value).fold(0.0, f64::max))
    }

    /// It is not if p-values were skipped, and a pair whose q-value may rest on them has entered the top since.
    pub(crate) fn is_exact(&mut self) -> bool {
        let Some((level, weakest)) = self.skipped_above.zip(self.weakest()) else { return true };
        self.p_values.last_discovery(level) >= Some(weakest)
    }

    /// Counts this number of `tested` pairs, of which those of interest are given.
    pub(crate) fn count(&mut self, pairs: &[TilePair], tested: usize) {
        self.p_values.extend(pairs.iter().map(|pair| pair.p_value));
        self.p_values.add_ones((tested - pairs.len()) as u64);
        self.scored += tested as u64;
        self.tested += tested as u64;
    }

    /// Scores those of some counted pairs that could still make the list.
    pub(crate) fn score(
        &mut self,
        mut pairs: Vec<TilePair>,
        rows: usize,
        score: impl Fn(&TilePair) -> Result<Pair, Error> + Sync,
    ) -> Result<(), Error> {
        // The likeliest go first, since they raise the threshold for the rest.
        for count in [self.top.unwrap_or(0), usize::MAX] {
            if pairs.is_empty() {
                break;
            }
            let threshold = self.threshold(rows);
            pairs.retain(|pair| threshold.may_be_passed(pair));
            if count < pairs.len() {
                pairs.select_nth_unstable_by(count, |a, b| a.p_value.total_cmp(&b.p_value));
            }
            let rest = pairs.split_off(count.min(pairs.len()));
            self.keep(pairs.par_iter().map(&score).collect::<Result<_, Error>>()?, false)?;
            pairs = rest;
        }
        Ok(())
    }

    /// Makes room for this number of more pairs at once, since a list that grows is copied whole.
    pub(crate) fn reserve(&mut self, pairs: usize) {
        self.kept.reserve_exact(pairs);
    }

    /// What a pair of this number of rows must reach to be listed, beside those that are kept.
    fn threshold(&mut self, rows: usize) -> Threshold {
        let mut threshold = Threshold {
            highest: self.highest(),
            p_value: 1.0,
            score: self.least_score,
            rival: 0.0,
        };
        let Some((weakest, top)) = self.weakest().zip(self.top) else { return threshold };
        let (z, last) = (self.z(), &self.kept[top - 1]);
        if last.bound > 0.0 {
            (threshold.p_value, threshold.score) =
                (BOUNDED_BELOW, least_score(last.bound, z, rows).max(self.least_score));
        } else if last.detail.interval.is_some() {
            threshold.p_value = last.p_value.unwrap_or(1.0).max(BOUNDED_BELOW);
        }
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
            |pair: &Pair| is_listed || pair.p_value.is_some_and(|p_value| p_value <= highest);
        pairs.retain(may_pass);
        if self.least_score > 0.0 {
            pairs.retain(|pair| {
                pair.report().is_some_and(|own| own.score.abs() >= self.least_score)
            });
        }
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
            let bits = pair.p_value.unwrap_or(1.0).to_bits();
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
            pair.q_value = pair.p_value.map(|p_value| q_values.of(p_value).max(p_value));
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
