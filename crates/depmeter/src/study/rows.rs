//! How the rows relate, in words, and whether that is worth saying.

use std::collections::HashSet;

use depmeter_analysis::{FoundRows, Groups};
use depmeter_measure::{Query, SIGNIFICANT, Significance, Tester};
use depmeter_names::UnitName;
use depmeter_sample::{Autocorrelation, Error, Stamps};
use depmeter_table::listed;

use super::Study;
use crate::Remark;
use crate::erased::{AnyPair, ardc};

/// If the structure changes the tests of more pairs than this, or of pairs with more rows in all, it is taken to change
/// a verdict too. Finding out would cost as much as the question.
const MAX_TRIED_PAIRS: usize = 45;
const MAX_TRIED_ROWS: usize = 500_000;

impl Study<'_> {
    /// What is worth saying of the rows, unless the user has said how they relate.
    pub(super) fn remarks_on_rows(&self) -> Vec<Remark> {
        let (related, mut remarks) = (&self.related, Vec::new());
        if self.scope.declared().relates_rows() {
            return remarks;
        }
        // A question that cannot be asked gives its own error.
        if related.matters_among(&self.places) && self.changes_a_verdict().unwrap_or(true) {
            remarks.push(Remark::Rows(describe(related, &self.names)));
        }
        let in_use: HashSet<&usize> = self.places.iter().collect();
        let alike = related.file_order.alike.iter().filter(|column| in_use.contains(column));
        let alike = Vec::from_iter(alike.map(|&column| self.names[column].clone()));
        if alike.len() >= 2 && alike.len() > related.file_order.paths.len() {
            remarks.push(Remark::MayBeSeries(alike));
        }
        remarks
    }

    /// Whether the column at this place in the table dates the rows, puts them on a map or names their groups.
    pub(super) fn locates_rows(&self, place: usize) -> bool {
        self.related.names_groups(place)
            || self.related.place.is_some_and(|coordinates| coordinates.contains(&place))
            || self.related.clock.contains(&place)
            || self.related.autocorrelations[place] == Autocorrelation::Clock
    }

    /// Whether a pair of the columns is significant with the structure and not without it, or the other way round.
    fn changes_a_verdict(&self) -> Result<bool, Error> {
        let (width, target) = (self.series.len(), self.target());
        let follows = |column: usize| self.series[column].autocorrelation();
        let all = (0..width).flat_map(|y| (0..y).map(move |x| [x, y]));
        let asked = all.filter(|pair| target.is_none_or(|target| pair.contains(&target)));
        let pairs = asked.filter(|&[x, y]| follows(x).matters(follows(y)));
        let pairs = Vec::from_iter(pairs.take(MAX_TRIED_PAIRS + 1));
        if pairs.len() > MAX_TRIED_PAIRS || pairs.len() * self.rows() > MAX_TRIED_ROWS {
            return Ok(true);
        }
        let related = self.frame()?;
        let plain = related.unrelated();
        let given = Vec::from_iter(width..width + self.given.len());
        let [with, without] =
            [&related, &plain].map(|frame| Tester::new(ardc(), frame, Significance::Formula));
        let testers = [with?, without?];
        for [x, y] in pairs {
            let verdict = |tester: &Tester<'_, AnyPair>| {
                Some(
                    tester.answer(Query::Given { x, y, given: &given }).ok()?.p_value?
                        < SIGNIFICANT,
                )
            };
            if verdict(&testers[0]) != verdict(&testers[1]) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Such as "18 subjects in `Subject`, followed over `Days`".
pub(super) fn describe(rows: &FoundRows, names: &[String]) -> String {
    let quoted = |columns: &[usize]| {
        in_words(columns.iter().map(|&column| format!("`{}`", names[column])).collect())
    };
    let mut parts = Vec::new();
    for (groups, codes) in rows.groups.iter().zip(&rows.structure.groups) {
        let Groups::Columns(columns) = groups else { continue };
        let name = groups.column().and_then(|column| UnitName::of(&names[column]));
        let plural = name.map_or("groups".to_owned(), UnitName::plural);
        parts.push(format!(
            "{} {plural} in {}",
            HashSet::<&u32>::from_iter(&**codes).len(),
            quoted(columns)
        ));
    }
    if rows.structure.are_ordered() {
        let paths = Vec::from_iter(rows.file_order.paths.iter().map(|&path| names[path].clone()));
        let order = match (&rows.clock[..], &paths[..]) {
            ([], []) => "in the order of the file".to_owned(),
            ([], _) => {
                format!("in the order of the file, along which {} move smoothly", listed(&paths))
            }
            (clock, _) => format!("over {}", quoted(clock)),
        };
        let has_one_row_a_time = parts.is_empty() && Stamps::of(&rows.structure).is_none();
        match parts.first_mut() {
            Some(units) if rows.is_panel => *units += &format!(", followed {order}"),
            _ if has_one_row_a_time || rows.clock.is_empty() => {
                parts.push(format!("a time series {order}"))
            }
            _ => parts.push(format!("changes {order}")),
        }
    }
    parts.extend(rows.place.map(|place| format!("places on a map by {}", quoted(&place))));
    parts.extend(rows.distinct_rows.map(|count| format!("copies of {count} distinct rows")));
    parts.join(", and ")
}

/// Such as "a, b and c".
fn in_words(all: Vec<String>) -> String {
    match &all[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => all.concat(),
    }
}
