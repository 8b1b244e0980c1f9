//! How the rows relate, in words.

use std::collections::HashSet;

use depmeter_analysis::{FoundRows, Groups};
use depmeter_sample::{Stamps, UnitName};
use depmeter_table::listed;

use crate::Remark;

/// What is worth saying of the rows, to someone who studies the columns at these places.
pub(super) fn remarks(rows: &FoundRows, places: &[usize], names: &[String]) -> Vec<Remark> {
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
pub(super) fn describe(rows: &FoundRows, names: &[String]) -> String {
    let quoted = |columns: &[usize]| {
        let all = Vec::from_iter(columns.iter().map(|&column| format!("`{}`", names[column])));
        match &all[..] {
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            _ => all.concat(),
        }
    };
    let order = match rows.clock[..] {
        [] => "in the order of the file".to_owned(),
        _ => format!("over {}", quoted(&rows.clock)),
    };
    let (stamps, mut parts) = (Stamps::of(&rows.layout).map(|stamps| stamps.count()), Vec::new());
    for (place, groups) in rows.groups.iter().enumerate() {
        let count = rows
            .layout
            .groups
            .get(place)
            .map_or(0, |codes| HashSet::<&u32>::from_iter(&**codes).len());
        parts.push(match (groups, stamps) {
            (Groups::Columns(columns), _) => {
                let name = groups.column().and_then(|column| UnitName::of(&names[column]));
                let plural = name.map_or("groups".to_owned(), UnitName::plural);
                let crossed = if place > 0 { "crossed with " } else { "" };
                format!("{crossed}{count} {plural} in {}", quoted(columns))
            }
            (Groups::Copies, None) => {
                format!("{count} distinct rows, and the rest are their copies")
            }
            (Groups::Copies, Some(stamps)) => {
                format!("a time series of {stamps} distinct rows, and the rest are their copies")
            }
        });
    }
    match rows.groups.first().filter(|_| rows.layout.are_ordered()) {
        Some(Groups::Columns(_)) => parts.insert(1, format!("followed {order}")),
        None if rows.layout.are_ordered() => {
            parts.push(format!("a time series {order}"));
            parts.extend(stamps.map(|stamps| format!("with {stamps} distinct times")));
        }
        _ => {}
    }
    parts.extend(rows.place.map(|place| format!("on a map by {}", quoted(&place))));
    parts.join(", ")
}
