//! Which columns are read.

use std::collections::HashSet;

use depmeter_sample::{ClockName, Series, UnitName};

use crate::{Names, Reader};

/// A panel's unit is sought beside at most this many columns that may be its clock.
const MAX_CLOCKS: usize = 8;

/// The columns that some comma-separated lists name. A list with an unknown name names none.
pub(crate) fn named(names: &[String], lists: &[String]) -> Vec<usize> {
    let names: Names<'_> = names.iter().map(String::as_str).collect();
    lists.iter().flat_map(|list| names.positions(&[list]).unwrap_or_default()).collect()
}

impl Reader {
    /// Whether each column was asked for.
    pub(crate) fn wanted(&self, names: &[String]) -> Vec<bool> {
        let mut is_wanted = vec![self.only.is_empty(); names.len()];
        named(names, &self.excluded).into_iter().for_each(|index| is_wanted[index] = false);
        named(names, &self.only).into_iter().for_each(|index| is_wanted[index] = true);
        is_wanted
    }
}

/// Whether the head of each column shows that it may be a clock or a unit.
pub(crate) fn tell_of_others(heads: &[Option<Series<'_>>]) -> Vec<bool> {
    let is_clock = |head: &&Series<'_>| head.is_time() || ClockName::of(head.name()).is_some();
    let clocks: Vec<&Series<'_>> =
        heads.iter().flatten().filter(is_clock).take(MAX_CLOCKS).collect();
    let tells = |head: &Series<'_>| {
        is_clock(&head)
            || UnitName::of(head.name()).is_some()
            || head.could_label() && clocks.iter().any(|clock| may_form_grid(head, clock))
    };
    heads.iter().map(|head| head.as_ref().is_some_and(tells)).collect()
}

/// Whether a column may be the unit of a panel, though its name does not say so: it has not changed
/// yet, or it tells apart most rows that share a time.
fn may_form_grid(head: &Series<'_>, clock: &Series<'_>) -> bool {
    let mut hashes = vec![0; head.rows()];
    [head, clock].iter().for_each(|series| series.mix_into(&mut hashes));
    let (cells, stamps) = (HashSet::<u64>::from_iter(hashes).len(), clock.distinct());
    head.distinct() == 1 || 10 * (head.rows() - cells) < head.rows() - stamps
}
