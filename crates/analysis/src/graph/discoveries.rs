//! What the tests of the pairs alone tell a graph. Nothing here rests on the places of the columns.

use std::collections::HashMap;

use depmeter_measure::Shape;

use super::Link;
use crate::{Frame, Pair};

/// The most columns that one column may take its parents from.
const MAX_CANDIDATES: usize = 24;

/// Columns that each explain this share of the other are near copies.
const NEAR_COPY: f64 = 0.96;

/// This many categories cost the search more than most links are worth.
const MANY_CATEGORIES: usize = 10;

/// The search sees a column only as far as it is filled, and so may miss one that is filled in less than this share.
const FILLED_SHARE: f64 = 0.9;

/// A link through a column is about the product of its two halves. Columns that the search may have missed
/// are given if together they could carry this part of a link.
const CARRIED_PART: f64 = 0.25;

pub(super) struct Discoveries<'d> {
    /// The strongest first.
    pub(super) pairs: Vec<Pair>,
    places: HashMap<[usize; 2], usize>,
    frame: &'d Frame<'d>,
}

impl<'d> Discoveries<'d> {
    pub(super) fn new(mut pairs: Vec<Pair>, frame: &'d Frame<'d>) -> Self {
        pairs.retain(|pair| pair.strength() > 0.0);
        let names = |pair: &Pair| {
            let [x, y] = [pair.x, pair.y].map(|column| frame.series()[column].name());
            (x.min(y), x.max(y))
        };
        // Rounding may differ with the order of the two columns.
        pairs.sort_by_key(|pair| (-(pair.strength() * 1e9).round() as i64, names(pair)));
        let places =
            pairs.iter().enumerate().map(|(place, pair)| ([pair.x, pair.y], place)).collect();
        Self { pairs, places, frame }
    }

    pub(super) fn of(&self, x: usize, y: usize) -> Option<&Pair> {
        Some(&self.pairs[*self.places.get(&[x.min(y), x.max(y)])?])
    }

    fn score(&self, x: usize, y: usize) -> f64 {
        self.of(x, y).map_or(0.0, Pair::strength)
    }

    /// All columns by their names.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.frame.series().len()).collect();
        order.sort_by_key(|&column| self.frame.series()[column].name());
        order
    }

    /// The strongest partners of each column. Two columns are candidates of each other or of neither.
    pub(super) fn candidates(&self) -> Vec<Vec<usize>> {
        let mut all = vec![Vec::new(); self.frame.series().len()];
        for pair in &self.pairs {
            if all[pair.x].len().max(all[pair.y].len()) < MAX_CANDIDATES {
                all[pair.x].push(pair.y);
                all[pair.y].push(pair.x);
            }
        }
        all
    }

    /// The common partners of two columns that a search by scores tends to miss: columns of many categories, the
    /// dummies of one such column, and last columns with many gaps. `dummies` holds the sets of dummies.
    pub(super) fn costly_confounders(&self, pair: &Pair, dummies: &[Vec<usize>]) -> Vec<usize> {
        let has_many = |&column: &usize| {
            self.frame.series()[column].is_categorical()
                && self.frame.series()[column].column().ranking().distinct() >= MANY_CATEGORIES
        };
        let singles = self.order().into_iter().filter(has_many).map(|column| vec![column]);
        let carried = |set: &[usize]| {
            set.iter()
                .map(|&column| self.score(pair.x, column) * self.score(pair.y, column))
                .sum::<f64>()
        };
        let could_carry = |set: &Vec<usize>| {
            !set.contains(&pair.x)
                && !set.contains(&pair.y)
                && carried(set) >= CARRIED_PART * pair.strength()
        };
        let gappy = self.order().into_iter().filter(|&column| self.is_gappy(column));
        let all = singles.chain(dummies.iter().cloned()).chain(gappy.map(|column| vec![column]));
        all.filter(could_carry).flatten().collect()
    }

    pub(super) fn is_gappy(&self, column: usize) -> bool {
        (self.frame.series()[column].count() as f64) < FILLED_SHARE * self.frame.rows() as f64
    }

    /// Adds the [`bridges`](Self::bridges) with at most this p-value to some links, whatever their tests have said. Two
    /// links may explain each other away in a circle.
    pub(super) fn join(&self, links: &mut Vec<Link>, level: f64) {
        for pair in self.bridges(links, level) {
            links.retain(|link| [link.x, link.y] != [pair.x, pair.y]);
            links.push(Link::bridge(pair));
        }
    }

    /// The waves with at most this p-value that are stronger than the weakest pair on any other path between their
    /// columns. No such path could carry them, and the few features of the search may not see them.
    pub(super) fn strongest_waves(&self, level: f64) -> Vec<&Pair> {
        let mut strongest = self.bridges(&[], level);
        strongest.retain(|pair| pair.detail.shape == Some(Shape::Wave));
        strongest
    }

    /// The strongest pairs with at most this p-value that join the parts of a graph, as in Kruskal's method. Two
    /// dependent columns must be joined by some path.
    pub(super) fn bridges(&self, links: &[Link], level: f64) -> Vec<&Pair> {
        let mut parts: Vec<usize> = (0..self.frame.series().len()).collect();
        let mut join = |[x, y]: [usize; 2]| {
            let (kept, joined) = (parts[x], parts[y]);
            if kept != joined {
                parts.iter_mut().filter(|part| **part == joined).for_each(|part| *part = kept);
            }
            kept != joined
        };
        for link in links.iter().filter(|link| link.standing.is_direct()) {
            join([link.x, link.y]);
        }
        self.pairs
            .iter()
            .filter(|pair| pair.p_value <= Some(level) && join([pair.x, pair.y]))
            .collect()
    }
}

pub(super) fn are_copies(pair: &Pair) -> bool {
    [pair.detail.x_predicts_y, pair.detail.y_predicts_x]
        .into_iter()
        .all(|share| share.unwrap_or(pair.strength().powi(2)) >= NEAR_COPY)
}
