//! Which columns are read.

use std::collections::HashSet;

use depmeter_names::{CoordinateName, Timing, UnitName};
use depmeter_sample::Series;

use crate::typing::numbered_dates;
use crate::{Names, Reader};

/// A panel's unit is sought beside at most this many columns that may be its clock.
const MAX_CLOCKS: usize = 8;

/// At most this many columns are read because they may name units, and each needs this many values.
const MAX_LABELS: usize = 16;
const MANY_VALUES: usize = 20;

/// The columns that some comma-separated lists name. A list with an unknown name names none, and a name that a frame
/// has twice names both.
pub(crate) fn named(names: &[String], lists: &[String]) -> Vec<usize> {
    let known: Names<'_> = names.iter().map(String::as_str).collect();
    let places = lists.iter().flat_map(|list| known.positions(&[list]).unwrap_or_default());
    let wanted: HashSet<&String> = places.map(|place| &names[place]).collect();
    (0..names.len()).filter(|&place| wanted.contains(&names[place])).collect()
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

/// Whether the head of each column shows that it may tell how the rows relate. One that cannot be read may be a date.
pub(crate) fn tell_of_others(heads: &[Option<Series<'_>>]) -> Vec<bool> {
    let is_clock =
        |head: &Series<'_>| head.clock_name().is_some() || numbered_dates::read(head).is_some();
    let clocks =
        Vec::from_iter(heads.iter().flatten().filter(|head| is_clock(head)).take(MAX_CLOCKS));
    let tells = |head: &Series<'_>| {
        is_clock(head)
            || head.looks_like_dates_in_words()
            || UnitName::of(head.name()).is_some()
            || CoordinateName::of(head.name()).is_some()
            || head.could_label() && clocks.iter().any(|clock| may_form_grid(head, clock))
    };
    let mut tell = Vec::from_iter(heads.iter().map(|head| head.as_ref().is_none_or(tells)));
    let mut labels = Vec::from_iter(
        heads.iter().enumerate().filter_map(|(index, head)| Some((index, head.as_ref()?))),
    );
    labels.retain(|&(index, head)| !tell[index] && may_name_units(head));
    labels.sort_by_key(|(_, head)| (!head.is_categorical(), head.name()));
    labels.iter().take(MAX_LABELS).for_each(|&(index, _)| tell[index] = true);
    tell
}

/// Whether a column may name units, though its name does not say so: its values stand in runs, or are many and repeat.
fn may_name_units(head: &Series<'_>) -> bool {
    let changes =
        || (1..head.rows()).filter(|&row| head.number(row) != head.number(row - 1)).count();
    head.could_label()
        && ((MANY_VALUES..head.count()).contains(&head.distinct()) || 2 * changes() < head.rows())
}

/// Whether a column may be the unit of a panel, though its name does not say so: it has not changed
/// yet, or it tells apart most rows that share a time.
fn may_form_grid(head: &Series<'_>, clock: &Series<'_>) -> bool {
    let mut hashes = vec![0; head.rows()];
    [head, clock].iter().for_each(|series| series.mix_into(&mut hashes));
    let (cells, stamps) = (HashSet::<u64>::from_iter(hashes).len(), clock.distinct());
    head.distinct() == 1 || 10 * (head.rows() - cells) < head.rows() - stamps
}
