//! Which columns a study can use, and how they were read.

use depmeter_sample::{Error, Series};
use depmeter_table::{self as table, Note, Table};
use rayon::prelude::*;

use crate::{Findings, Remark, SetAside, Spelling};

/// Those of some columns that a question about a whole table takes. The rest become remarks.
pub(super) fn usable(
    table: &Table<'_>,
    places: &[usize],
    spelling: Spelling,
    remarks: &mut Vec<Remark>,
) -> Result<Vec<usize>, Error> {
    let reason = |&place: &usize| table.columns[place].series.as_ref().map(Series::unusable);
    let reasons: Vec<_> = places.par_iter().map(reason).collect();
    let (mut usable, mut aside, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
    for (&place, reason) in places.iter().zip(reasons) {
        match reason {
            Ok(None) => usable.push(place),
            Ok(Some(reason)) => {
                aside.push(SetAside { column: table.columns[place].name.clone(), reason })
            }
            Err(error) if error.can_be_mended() && !table.is_typed => {
                return Err(spelling.explain(error.clone()));
            }
            Err(error) => unreadable.push(Remark::Unreadable(error.clone())),
        }
    }
    if !aside.is_empty() {
        remarks.push(Remark::SetAside(aside));
    }
    remarks.extend(unreadable);
    Ok(usable)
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
    guesses
        .into_iter()
        .map(|(note, columns)| Remark::Read { note: note.clone(), columns })
        .collect()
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
    findings.add_columns("column", 0..table.columns.len());
    findings
        .add_text("kind", all().map(|column| column.series.as_ref().map_or("unreadable", kind)));
    findings.add_counts("n", counts(|series| series.count()).into_iter());
    findings.add_counts("missing", counts(|series| series.rows() - series.count()).into_iter());
    findings.add_counts("distinct", counts(|series| series.distinct()).into_iter());
    findings.add_text("note", all().map(|column| note(column, spelling)));
    findings
}

fn kind(series: &Series<'_>) -> &'static str {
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
