//! Which columns a study can use, and how they were read.

use std::collections::BTreeMap;

use depmeter_names::Named;
use depmeter_sample::{Error, Series};
use depmeter_table::{self as table, Note, Table};
use rayon::prelude::*;

use crate::{Findings, Remark, SetAside, Spelling};

/// Those of some columns that a question about a whole table takes, with their places. It stops for
/// none: what it leaves out, or takes in a way of its own, becomes a remark. A column of one value and
/// gaps is not left out of a question that `uses_gaps`.
pub(super) fn usable<'a>(
    table: &Table<'a>,
    places: &[usize],
    uses_gaps: bool,
    remarks: &mut Vec<Remark>,
) -> BTreeMap<usize, Series<'a>> {
    let reason =
        |&place: &usize| table.columns[place].series.as_ref().ok().and_then(Series::unusable);
    let reasons: Vec<_> = places.par_iter().map(reason).collect();
    let (mut usable, mut aside, mut odd) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (&place, reason) in places.iter().zip(reasons) {
        let column = &table.columns[place];
        match (&column.series, reason, &column.as_categories) {
            (Ok(series), Some(_), _)
                if uses_gaps && series.has_gaps() && series.distinct() == 1 => {}
            (_, Some(reason), _) => aside.push(SetAside { column: column.name.clone(), reason }),
            (Ok(series), ..) => drop(usable.insert(place, series.clone())),
            (Err(error), _, Some(categories)) => {
                usable.insert(place, categories.clone());
                odd.push(Remark::AsCategories(error.clone()));
            }
            (Err(error), _, None) => odd.push(Remark::Unreadable(error.clone())),
        }
    }
    if !aside.is_empty() {
        remarks.push(Remark::SetAside(aside));
    }
    remarks.extend(odd);
    usable
}

/// Stops for the named columns that cannot be read, and names them all.
pub(super) fn require(
    table: &Table<'_>,
    places: &[usize],
    spelling: Spelling,
) -> Result<(), Error> {
    let (columns, mut faults) = (table.columns.len(), Vec::new());
    for &index in places {
        let column = table.columns.get(index).ok_or(Error::NoSuchColumn { index, columns })?;
        let fault =
            column.series.as_ref().err().map(|error| spelling.explain(error.clone()).to_string());
        faults.extend(fault.filter(|fault| !faults.contains(fault)));
    }
    if faults.is_empty() { Ok(()) } else { Err(Error::table(faults.join("; and "))) }
}

/// Columns that come one by one, as from Python, may differ in length.
pub(super) fn require_one_length<'s>(
    mut all: impl Iterator<Item = &'s Series<'s>>,
) -> Result<(), Error> {
    let expected = all.next().map_or(0, Series::rows);
    match all.find(|series| series.rows() != expected) {
        Some(odd) => {
            Err(Error::UnequalLengths { column: odd.name().into(), expected, found: odd.rows() })
        }
        None => Ok(()),
    }
}

/// Each guess of the reader about some columns, once.
pub(super) fn guesses(table: &Table<'_>, places: &[usize]) -> Vec<Remark> {
    let mut guesses: Vec<(&Note, Vec<String>)> = Vec::new();
    for column in places.iter().map(|&place| &table.columns[place]) {
        for note in &column.notes {
            match guesses.iter_mut().find(|(known, _)| *known == note) {
                Some((_, names)) => names.push(column.name.clone()),
                None => guesses.push((note, vec![column.name.clone()])),
            }
        }
    }
    let read =
        guesses.into_iter().map(|(note, columns)| Remark::Read { note: note.clone(), columns });
    table.guessed_encoding.map(Remark::Encoding).into_iter().chain(read).collect()
}

/// How each column of a table was read. The fields are `column, kind, n, missing, distinct, note`.
pub fn columns(table: &Table<'_>, spelling: Spelling) -> Findings {
    let all = || table.columns.iter();
    let counts = |count: fn(&Series<'_>) -> usize| -> Vec<usize> {
        table.columns.par_iter().map(|column| column.series.as_ref().map_or(0, count)).collect()
    };
    let mut findings = Findings {
        names: all().map(|column| column.name.clone()).collect(),
        ..Findings::default()
    };
    findings.remarks.extend(table.guessed_encoding.map(Remark::Encoding));
    findings.add_columns("column", 0..table.columns.len());
    findings
        .add_text("kind", all().map(|column| column.series.as_ref().map_or("unreadable", kind)));
    findings.add_counts("n", counts(|series| series.count()).into_iter());
    findings.add_counts("missing", counts(|series| series.rows() - series.count()).into_iter());
    findings.add_counts("distinct", counts(|series| series.distinct()).into_iter());
    findings.add_text("note", all().map(|column| note(column, spelling)));
    findings
}

pub(super) fn kind(series: &Series<'_>) -> &'static str {
    if series.is_categorical() {
        "categories"
    } else if series.is_time() {
        "times"
    } else if series.labels().is_empty() {
        "numbers"
    } else {
        "ordered categories"
    }
}

fn note(column: &table::Column<'_>, spelling: Spelling) -> String {
    let mut parts = match &column.series {
        Ok(series) => {
            Vec::from_iter(series.unusable().map(|reason| format!("set aside: {reason}")))
        }
        Err(error) => vec![spelling.explain(error.clone()).to_string()],
    };
    parts.extend(column.notes.iter().map(Note::to_string));
    parts.join("; ")
}
