//! The partitions that are known, against which each further one is judged.

use depmeter_copula::gather;

use super::key::Key;
use super::likeness::{Contrast, Intraclass, Ranks};

pub(super) struct Known {
    whole: Ranks,
    /// What the known partitions leave.
    left: Ranks,
    partitions: Vec<Key>,
}

impl Known {
    pub(super) fn new(ranks: Ranks) -> Self {
        Self { left: ranks.clone(), whole: ranks, partitions: Vec::new() }
    }

    /// The same with only the first columns.
    pub(super) fn first(&self, count: usize) -> Self {
        let [whole, left] = [&self.whole, &self.left].map(|ranks| ranks.first(count));
        Self { whole, left, partitions: self.partitions.clone() }
    }

    pub(super) fn left(&self) -> &Ranks {
        &self.left
    }

    pub(super) fn add(&mut self, groups: Key) {
        self.left.remove_means(&groups);
        self.partitions.push(groups);
    }

    /// Takes the means of some groups from all that is judged, even from groups that hold them.
    pub(super) fn ignore(&mut self, groups: &Key) {
        self.whole.remove_means(groups);
        self.left.remove_means(groups);
    }

    /// How alike the columns are within some groups, beyond the known ones. Schools that hold pupils are judged by
    /// the pupils' means.
    pub(super) fn beyond(&self, groups: &Key, contrast: Contrast) -> Vec<Intraclass> {
        let held = self.partitions.iter().filter(|inner| groups.holds(inner));
        let Some(inner) = held.min_by_key(|inner| inner.count) else {
            return self.left.within(groups, contrast);
        };
        let of_inner =
            Key { codes: gather(&groups.codes, &inner.first_rows()), count: groups.count };
        self.whole.of_means(inner).within(&of_inner, contrast)
    }
}
