//! What the tests of the pairs alone tell a graph.

use std::collections::{BTreeMap, BTreeSet};

use depmeter_measure::{PairMeasure, Query, Report, Tester};
use itertools::Itertools;

use super::{Link, Standing};
use crate::{Frame, Pair};

/// Columns that each explain this share of the other are near copies.
const NEAR_COPY: f64 = 0.96;

/// Columns that reach this score against a category leave too few rows in which its values can be
/// compared, so a test given them could not reject.
const NO_OVERLAP: f64 = 0.9;

/// What the scores of a link's two halves may lose to the limits of their resolution.
const SLACK: f64 = 0.05;

/// The links as they stand before the sets of one size are tried.
pub(super) struct Skeleton {
    neighbours: Vec<Vec<usize>>,
    shields: BTreeSet<Shield>,
}

/// Two columns, and between them the one that explains their link.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shield {
    from: usize,
    between: usize,
    to: usize,
}

impl Skeleton {
    pub(super) fn new(links: &[Link], width: usize) -> Self {
        let (mut neighbours, mut shields) = (vec![Vec::new(); width], BTreeSet::new());
        for link in links {
            for [from, to] in [[link.x, link.y], [link.y, link.x]] {
                match (link.standing, &link.given[..]) {
                    (Standing::Direct, _) => neighbours[from].push(to),
                    (Standing::Explained, &[between]) => {
                        shields.extend([Shield { from, between, to }])
                    }
                    _ => {}
                }
            }
        }
        Self { neighbours, shields }
    }
}

/// Some sets of columns with which to test a link.
pub(super) struct Candidates {
    /// The likeliest first.
    pub(super) sets: Vec<Vec<usize>>,
    pub(super) are_all: bool,
}

/// The pair tests of all discoveries, and an order of the columns that their places do not set.
pub(super) struct Discoveries<'d> {
    pub(super) pairs: BTreeMap<[usize; 2], &'d Pair>,
    pub(super) frame: &'d Frame<'d>,
}

impl Discoveries<'_> {
    fn score(&self, x: usize, y: usize) -> f64 {
        self.pairs
            .get(&[x.min(y), x.max(y)])
            .map_or(0.0, |pair| pair.report().map_or(0.0, |report| report.score.abs()))
    }

    fn name(&self, column: usize) -> &str {
        self.frame.series()[column].name()
    }

    /// Whether a test that finds nothing shows that some columns explain a link, or only lacks power.
    ///
    /// A link that runs through them is at most the product of their links with its two ends. That is
    /// so for a correlation of normal columns, and for the maximal correlation of any.
    pub(super) fn could_explain<M: PairMeasure>(
        &self,
        tester: &Tester<'_, M>,
        ends: [usize; 2],
        alone: Report,
        given: &[usize],
    ) -> bool {
        let Some(interval) = alone.detail.interval else { return true };
        let least = interval.low.abs().min(interval.high.abs()) - SLACK;
        let mut product = 1.0;
        for end in ends {
            let mut score = given.iter().map(|&column| self.score(end, column)).fold(0.0, f64::max);
            if given.len() > 1 {
                let Ok(together) = tester.answer(Query::Between { x: given, y: &[end] }) else {
                    continue;
                };
                score = score.max(together.score.abs());
                if self.frame.series()[end].is_categorical() && score >= NO_OVERLAP {
                    return false;
                }
            }
            product *= score;
        }
        product >= least
    }

    /// Every discovery as a link. Those of a near copy are explained by the column that stands for it.
    pub(super) fn links(&self, stand_ins: &[usize]) -> Vec<Link> {
        let mut links = Vec::new();
        for (&[x, y], pair) in &self.pairs {
            let Some(report) = pair.report() else { continue };
            let mut given = vec![stand_ins[x], stand_ins[y]];
            given.retain(|&column| column != x && column != y);
            given.dedup();
            let standing = match (given.is_empty(), stand_ins[x] == stand_ins[y]) {
                (true, false) => Standing::Direct,
                (true, true) => Standing::Copies,
                (false, _) => Standing::Explained,
            };
            links.push(Link { x, y, report, standing, given });
        }
        links
    }

    /// The links that stand come first, each kind by strength and then by its names.
    pub(super) fn sort(&self, links: &mut [Link]) {
        let is_explained = |link: &Link| link.standing == Standing::Explained;
        let names = |link: &Link| {
            let [x, y] = [link.x, link.y].map(|column| self.name(column));
            (x.min(y), x.max(y))
        };
        links.sort_by(|a, b| {
            let by_score = b.report.score.abs().total_cmp(&a.report.score.abs());
            is_explained(a).cmp(&is_explained(b)).then(by_score).then(names(a).cmp(&names(b)))
        });
    }

    /// The fullest column of some near copies stands for them.
    pub(super) fn stand_ins(&self) -> Vec<usize> {
        let width = self.frame.series().len();
        let mut order: Vec<usize> = (0..width).collect();
        order.sort_by_cached_key(|&column| {
            (std::cmp::Reverse(self.frame.series()[column].count()), self.name(column))
        });
        let are_copies = |x: usize, y: usize| {
            let Some(pair) = self.pairs.get(&[x.min(y), x.max(y)]) else { return false };
            let share = pair.score.as_ref().map_or(0.0, |score| score * score);
            let shares = [pair.detail.x_predicts_y, pair.detail.y_predicts_x];
            shares.into_iter().all(|predicted| predicted.unwrap_or(share) >= NEAR_COPY)
        };
        let mut stand_ins: Vec<usize> = (0..width).collect();
        for (place, &column) in order.iter().enumerate() {
            let copy = order[..place].iter().find(|&&earlier| are_copies(earlier, column));
            stand_ins[column] = copy.map_or(column, |&copy| stand_ins[copy]);
        }
        stand_ins
    }

    /// Sets of neighbours of one end of a link.
    pub(super) fn sets(
        &self,
        link: &Link,
        skeleton: &Skeleton,
        size: usize,
        limit: usize,
    ) -> Candidates {
        // A column explains a link only as far as it is tied to both ends.
        let merit = |column: usize| self.score(link.x, column) * self.score(link.y, column);
        let by_merit = |a: &usize, b: &usize| {
            merit(*b).total_cmp(&merit(*a)).then(self.name(*a).cmp(self.name(*b)))
        };
        let (mut sets, mut are_all) = (Vec::new(), true);
        for [end, other] in [[link.x, link.y], [link.y, link.x]] {
            let mut columns = skeleton.neighbours[end].clone();
            // A column that one end shields from the other cannot explain their link in turn.
            let is_shielded =
                |from| skeleton.shields.contains(&Shield { from, between: end, to: other });
            columns.retain(|&column| merit(column) > 0.0 && !is_shielded(column));
            columns.sort_by(by_merit);
            are_all &= columns.len() <= size + limit;
            columns.truncate(size + limit);
            sets.extend(columns.into_iter().combinations(size));
        }
        // The best set so far, with one more column, comes first.
        let shared = |set: &Vec<usize>| {
            link.given.len() + 1 == size && link.given.iter().all(|column| set.contains(column))
        };
        let total = |set: &Vec<usize>| set.iter().map(|&column| merit(column)).sum::<f64>();
        let names =
            |set: &Vec<usize>| set.iter().map(|&column| self.name(column)).collect::<Vec<_>>();
        sets.sort_by(|a, b| {
            shared(b)
                .cmp(&shared(a))
                .then(total(b).total_cmp(&total(a)))
                .then_with(|| names(a).cmp(&names(b)))
        });
        sets.dedup();
        are_all &= sets.len() <= limit;
        sets.truncate(limit);
        Candidates { sets, are_all }
    }
}
