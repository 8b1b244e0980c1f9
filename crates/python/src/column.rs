//! From the columns that the Python layer prepares to a frame.

use std::borrow::Cow;

use depmeter::analysis::{Frame, Series};
use depmeter_table::{Reader, Values};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::value_error;

#[derive(FromPyObject)]
pub(crate) struct Column<'py> {
    name: String,
    values: Data<'py>,
    missing: Option<PyReadonlyArray1<'py, bool>>,
}

#[derive(FromPyObject)]
enum Data<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Codes(PyReadonlyArray1<'py, u32>),
    Text(Vec<String>),
}

/// How a series holds floats: borrowed, or copied for work that may outlive the call.
pub(crate) type Hold<'s, 'o> = fn(&'s [f64]) -> Cow<'o, [f64]>;

impl Column<'_> {
    pub(crate) fn series<'s, 'o>(&'s self, hold: Hold<'s, 'o>) -> PyResult<Series<'o>> {
        let name = self.name.clone();
        let missing = self.missing.as_ref().map(|missing| missing.as_slice()).transpose()?;
        let is_present =
            |row: usize| missing.is_none_or(|missing| missing.get(row) == Some(&false));
        let series = match &self.values {
            Data::Floats(values) => Series::floats(name, hold(values.as_slice()?)),
            Data::Integers(values) => Series::integers(
                name,
                values
                    .as_slice()?
                    .iter()
                    .enumerate()
                    .map(|(row, &value)| is_present(row).then_some(value)),
            ),
            Data::Codes(codes) => Series::categories(
                name,
                codes
                    .as_slice()?
                    .iter()
                    .enumerate()
                    .map(|(row, &code)| is_present(row).then_some(code)),
            ),
            // Text is read as the command line reads it, so dates are ordered and a stray word is
            // named.
            Data::Text(cells) => match Reader::default()
                .column(&name, cells.iter().map(String::as_str))
                .map_err(with_mend)?
            {
                Values::Floats(values) => Series::floats(name, values),
                Values::Integers(values) | Values::Times(values) => Series::integers(name, values),
                Values::Categories { codes, .. } => Series::categories(name, codes),
            },
        };
        series.map_err(value_error)
    }
}

fn with_mend(error: depmeter_table::Error) -> PyErr {
    value_error(format!("{error}; convert the column to numbers, dates or a categorical type"))
}

/// Columns, and how their rows relate.
#[derive(FromPyObject)]
pub(crate) struct Table<'py> {
    columns: Vec<Column<'py>>,
    ordered: bool,
    group: Option<Column<'py>>,
}

impl Table<'_> {
    pub(crate) fn frame<'s, 'o>(&'s self, hold: Hold<'s, 'o>) -> PyResult<Frame<'o>> {
        let frame = Frame::new(
            self.columns.iter().map(|column| column.series(hold)).collect::<PyResult<Vec<_>>>()?,
        )
        .map_err(value_error)?;
        match (&self.group, self.ordered) {
            (Some(_), true) => {
                Err(value_error("rows are either ordered or grouped; give one of the two"))
            }
            (Some(group), false) => frame.grouped(&group.series(hold)?).map_err(value_error),
            (None, ordered) => Ok(if ordered { frame.ordered() } else { frame }),
        }
    }
}

#[pyfunction]
pub(crate) fn unusable(column: Column<'_>) -> PyResult<Option<String>> {
    Ok(column.series(Cow::Borrowed)?.unusable().map(|reason| reason.to_string()))
}
