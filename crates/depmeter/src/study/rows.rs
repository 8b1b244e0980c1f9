//! How the rows relate, in words.

use std::collections::HashSet;

use depmeter_analysis::{Groups, Rows};
use depmeter_sample::{Stamps, UnitName};
use depmeter_table::listed;

use crate::Remark;

/// What is worth saying of the rows, to someone who studies the columns at these places.
pub(super) fn remarks(rows: &Rows, places: &[usize], names: &[String]) -> Vec<Remark> {
    let in_use: HashSet<&usize> = places.iter().collect();
    let named = |columns: &[usize]| -> Vec<String> {
        columns
            .iter()
            .filter(|column| in_use.contains(column))
            .map(|&column| names[column].clone())
            .collect()
    };
    let (paths, alike) = (named(&rows.file_order.paths), named(&rows.file_order.alike));
    let mut remarks = Vec::new();
    if paths.len() >= 2 {
        let paths = listed(&paths);
        remarks.push(Remark::Rows(format!("{paths} move smoothly from row to row, and are tested as time series against each other")));
    } else if rows.matters_among(places) {
        remarks.push(Remark::Rows(describe(rows, names)));
    }
    if alike.len() >= 2 && alike.len() > paths.len() {
        remarks.push(Remark::MayBeSeries(alike));
    }
    remarks
}

/// Such as "18 subjects in `Subject`, followed over `Days`".
pub(super) fn describe(rows: &Rows, names: &[String]) -> String {
    let stamps = Stamps::of(&rows.layout);
    let groups = rows.layout.unit_count();
    let clock = Vec::from_iter(rows.clock.iter().map(|&part| format!("`{}`", names[part])));
    let order = match &clock[..] {
        [] => "in the order of the file".to_owned(),
        [only] => format!("over {only}"),
        [first @ .., last] => format!("over {} and {last}", first.join(", ")),
    };
    match (rows.groups, stamps) {
        (Some(Groups::Column(unit)), _) => {
            let name = &names[unit];
            let plural = UnitName::of(name).map_or("groups".to_owned(), UnitName::plural);
            match rows.layout.is_ordered() {
                true => format!("{groups} {plural} in `{name}`, followed {order}"),
                false => format!("{groups} {plural} in `{name}`"),
            }
        }
        (Some(Groups::Copies), None) => {
            format!("{groups} distinct rows, and the rest are their copies")
        }
        (Some(Groups::Copies), Some(stamps)) => {
            format!(
                "a time series of {} distinct rows, and the rest are their copies",
                stamps.count()
            )
        }
        (None, Some(stamps)) => {
            format!("a time series {order}, with {} distinct times", stamps.count())
        }
        (None, None) => format!("a time series {order}"),
    }
}
