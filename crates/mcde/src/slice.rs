//! One random restriction of a subspace.

use std::ops::Range;

use depmeter_copula::tie_term;
use depmeter_simd::vectorize;

use crate::{Subspace, scan};

/// What one iteration hands to its two-sample test: a stretch of the reference column, in which
/// each row is inside or outside the slice.
#[derive(Debug)]
pub struct Slice<'s> {
    pub(crate) subspace: &'s Subspace<'s>,
    pub(crate) reference: usize,
    /// The sorted positions of the reference column that are tested.
    pub(crate) restriction: Range<usize>,
    pub(crate) iteration: usize,
    /// The positions of the lowest and of the highest tested value, as far as they are tested.
    pub(crate) end_groups: [Range<usize>; 2],
    /// For each other categorical column: a row is taken if its key is at most that of its
    /// category.
    pub(crate) last_keys: Vec<(usize, Vec<u32>)>,
}

/// The tested rows that share one value of the reference column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// How many are in the slice.
    pub inside: usize,
    /// How many are not.
    pub outside: usize,
}

/// The result of [`Slice::largest_gap`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gap {
    /// The gap, from 0 to 1.
    pub distance: f64,
    /// The number of tested rows in the slice.
    pub inside: usize,
}

/// A numeric column, with the sorted positions that a slice takes of it.
#[derive(Clone)]
pub(crate) struct Condition {
    pub(crate) column: usize,
    pub(crate) positions: Range<usize>,
}

/// The tested rows up to and including some value.
#[derive(Clone, Copy, Default)]
struct Below {
    inside: u32,
    all: u32,
}

impl Slice<'_> {
    /// The number of tested rows.
    pub fn rows(&self) -> usize {
        self.restriction.len()
    }

    /// The distinct values of the tested rows, in increasing order: all that a rank test can know.
    pub fn groups(&self) -> Vec<Group> {
        let (mut groups, mut before) = (Vec::new(), Below::default());
        for below in self.cumulative_counts() {
            let inside = (below.inside - before.inside) as usize;
            groups.push(Group { inside, outside: (below.all - before.all) as usize - inside });
            before = below;
        }
        groups
    }

    /// The largest gap between the distribution function of the tested rows in the slice and that
    /// of all tested rows, at the ends of ties. An empty slice has the gap 1.
    pub fn largest_gap(&self) -> Gap {
        let counts = self.cumulative_counts();
        let Below { inside, all } = counts[counts.len() - 1];
        let scaled = |below: &Below| {
            (u64::from(below.inside) * u64::from(all))
                .abs_diff(u64::from(below.all) * u64::from(inside))
        };
        let largest = vectorize!(_ => counts.iter().map(scaled).max()).unwrap_or(0);
        let distance =
            if inside == 0 { 1.0 } else { largest as f64 / (f64::from(inside) * f64::from(all)) };
        Gap { distance, inside: inside as usize }
    }

    /// For each distinct value.
    fn cumulative_counts(&self) -> Vec<Below> {
        let members = scan::members(self);
        let ranking = self.subspace.ranking(self.reference);
        let Range { start, end } = self.restriction;
        // The tested rows of a cut tie may stand anywhere in it, and the others are no members.
        let first = ranking.group_at(start).start;
        let last = ranking.group_at(end - 1).end;
        let mut inside = 0;
        let running = ranking.order()[first..last].iter().zip(1..(last - first) as u32 + 1);
        let counts: Vec<Below> = running
            .map(|(&row, all)| {
                inside += u32::from(members[row as usize]);
                Below { inside, all }
            })
            .collect();
        if !ranking.has_ties() {
            return counts;
        }
        let group_ends = ranking.groups().map(|group| group.end);
        group_ends
            .skip_while(|&group_end| group_end <= first)
            .take_while(|&group_end| group_end <= last)
            .map(|group_end| Below {
                inside: counts[group_end - first - 1].inside,
                all: (group_end.min(end) - start) as u32,
            })
            .collect()
    }

    /// Those on each other numeric column.
    #[inline(always)]
    pub(crate) fn conditions(&self) -> impl Iterator<Item = Condition> {
        let others = self.subspace.numeric.iter().filter(|&&column| column != self.reference);
        others.map(|&column| Condition {
            column,
            positions: self.subspace.block(self.iteration, column),
        })
    }

    /// Whether all tested rows have one value.
    pub(crate) fn is_constant(&self) -> bool {
        self.end_groups[0] == self.restriction
    }

    /// Σ (t³ − t) over the groups of a slice that is not constant.
    pub(crate) fn tie_sum(&self) -> u128 {
        let [lowest, highest] = &self.end_groups;
        if self.subspace.axis(self.reference).is_untied() {
            return 0;
        }
        tie_term(lowest.len())
            + tie_term(highest.len())
            + self.subspace.tie_sum(self.reference, lowest.end..highest.start)
    }
}
