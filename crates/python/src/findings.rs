//! Findings as Python gets them: a dictionary of fields and remarks.

use depmeter::{Entries, Spelling};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub(crate) struct Findings<'py> {
    fields: Vec<Field<'py>>,
    remarks: Vec<String>,
    /// Those of the table, and of any columns that the study made.
    names: Vec<String>,
}

#[derive(IntoPyObject)]
struct Field<'py> {
    name: String,
    /// Whether the entries are places of columns in the table, for Python to give their labels.
    holds_columns: bool,
    /// For sets of columns, the places of their members.
    members: Option<Vec<Vec<usize>>>,
    entries: Array<'py>,
}

#[derive(IntoPyObject)]
enum Array<'py> {
    Whole(Bound<'py, PyArray1<i64>>),
    Numbers(Bound<'py, PyArray1<f64>>),
    Text(Vec<String>),
}

impl<'py> Findings<'py> {
    pub(crate) fn new(py: Python<'py>, findings: depmeter::Findings) -> Self {
        let field = |field: depmeter::Field| Field {
            name: field.name,
            holds_columns: matches!(field.entries, Entries::Columns(_)),
            members: match &field.entries {
                Entries::Sets { members, .. } => Some(members.clone()),
                _ => None,
            },
            entries: array(py, field.entries),
        };
        let remarks = findings.remarks.iter().map(|remark| remark.describe(Spelling::Keywords));
        Self {
            remarks: remarks.collect(),
            names: findings.names,
            fields: findings.fields.into_iter().map(field).collect(),
        }
    }
}

fn array(py: Python<'_>, entries: Entries) -> Array<'_> {
    match entries {
        Entries::Columns(all) | Entries::Counts(all) => {
            let whole: Vec<i64> = all.into_iter().map(|entry| entry as i64).collect();
            Array::Whole(whole.into_pyarray(py))
        }
        Entries::Numbers(all) => {
            let numbers: Vec<f64> = all.iter().map(|entry| entry.unwrap_or(f64::NAN)).collect();
            Array::Numbers(numbers.into_pyarray(py))
        }
        Entries::Text(texts) | Entries::Sets { texts, .. } => Array::Text(texts),
    }
}
