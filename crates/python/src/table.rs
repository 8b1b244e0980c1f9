//! From the arrays that the Python layer prepares to a study, and back.

use depmeter::sample::{TimeKind, TimeScale};
use depmeter::table::{self, Frequency, Reader};
use depmeter::{Column, Error, Scope, Series, Study};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;

use crate::arrow::ArrowColumn;
use crate::reading::{File, Reading};
use crate::value_error;

/// Columns, and which of them a question is about.
#[derive(FromPyObject)]
pub(crate) struct Table<'py> {
    file: Option<Bound<'py, File>>,
    arrays: Vec<Array<'py>>,
    reading: Reading,
    columns: Vec<usize>,
    against: Vec<usize>,
    target: Option<usize>,
    pub(crate) given: Vec<usize>,
    exclude: Vec<usize>,
    independent: bool,
    time: Option<usize>,
    ordered: bool,
    groups: Vec<Vec<usize>>,
    place: Option<[usize; 2]>,
    counts: Option<usize>,
    weights: Option<usize>,
    by: Option<usize>,
}

#[derive(FromPyObject)]
struct Array<'py> {
    name: String,
    values: Option<Values<'py>>,
    present: Option<PyReadonlyArray1<'py, bool>>,
    labels: Vec<String>,
    time: Option<Time>,
    is_index: bool,
}

#[derive(FromPyObject, Clone)]
struct Time {
    seconds: f64,
    is_duration: bool,
    zone: Option<String>,
}

impl Time {
    fn marked(self, series: Series<'_>) -> Series<'_> {
        let kind = if self.is_duration { TimeKind::Duration } else { TimeKind::Date };
        let times = series.into_times_in(TimeScale {
            seconds: self.seconds,
            kind,
            is_utc: self.zone.is_some(),
        });
        match &self.zone {
            Some(zone) => table::in_named_zone(times, zone),
            None => times,
        }
    }
}

#[derive(FromPyObject)]
enum Values<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Unsigned(PyReadonlyArray1<'py, u64>),
    Codes(PyReadonlyArray1<'py, u32>),
    Arrow(Bound<'py, ArrowColumn>),
    Text(Vec<String>),
}

/// Makes a column of borrowed values, and needs no GIL to do so.
type Build<'t> = Box<dyn FnOnce(&Reader) -> Result<table::Column<'t>, Error> + Send + 't>;

impl Table<'_> {
    /// The rest of the reading, which needs no GIL.
    pub(crate) fn table<'t>(
        &'t self,
    ) -> PyResult<impl FnOnce() -> Result<table::Table<'t>, Error> + Send + use<'t>> {
        let builds: Vec<Build<'t>> =
            self.arrays.iter().map(Array::build).collect::<PyResult<_>>()?;
        let (reader, reading) = (self.reading.reader()?, &self.reading);
        let file = self.file.as_ref().map(|file| &file.get().0);
        Ok(move || {
            let columns =
                builds.into_par_iter().map(|build| build(&reader)).collect::<Result<_, _>>()?;
            let mut table = table::Table::new(columns, "arrays");
            reader.interpret(&mut table, reading.is_frame);
            if file.is_none() {
                table = reader.sampled(table)?;
            }
            if let Some(file) = file {
                table = table::Table {
                    columns: [file.columns.clone(), table.columns].concat(),
                    ..file.clone()
                };
            }
            reader.check_named(&table)?;
            Ok(table)
        })
    }

    /// That, and the choice of the columns.
    pub(crate) fn study<'t>(
        &'t self,
    ) -> PyResult<impl FnOnce() -> Result<Study<'t>, Error> + Send + use<'t>> {
        let (table, scope) = (self.table()?, self.scope());
        Ok(move || Study::new(table()?, &scope))
    }

    pub(crate) fn scope(&self) -> Scope {
        Scope {
            columns: self.columns.clone(),
            against: self.against.clone(),
            target: self.target,
            given: self.given.clone(),
            exclude: self.exclude.clone(),
            independent: self.independent,
            time: self.time,
            ordered: self.ordered,
            groups: self.groups.clone(),
            place: self.place,
            counts: self.counts,
            weights: self.weights,
            by: self.by,
            ..Scope::default()
        }
    }
}

impl Array<'_> {
    fn build<'t>(&'t self) -> PyResult<Build<'t>> {
        let (name, labels, time, is_index) =
            (self.name.as_str(), &self.labels, self.time.clone(), self.is_index);
        let present = self.present.as_ref().map(|present| present.as_slice()).transpose()?;
        let indexed = move |mut column: table::Column<'t>| {
            if is_index {
                column.series = column.series.map(Series::into_index);
            }
            column
        };
        let marked = move |column: Column<'t>| {
            let mut series = match present {
                Some(present) => Series::with_gaps(column, present)?,
                None => column.into(),
            };
            series = series.with_labels(labels.clone());
            series = if let Some(time) = time { time.marked(series) } else { series };
            Ok(indexed(series.into()))
        };
        Ok(match &self.values {
            Some(Values::Floats(values)) => {
                let values = values.as_slice()?;
                Box::new(move |_| Ok(indexed(Series::floats(name, values)?.into())))
            }
            Some(Values::Integers(values)) => {
                let values = values.as_slice()?;
                Box::new(move |_| marked(Column::integers(name, values)?))
            }
            Some(Values::Unsigned(values)) => {
                let mut wide = Vec::new();
                for (row, &whole) in values.as_slice()?.iter().enumerate() {
                    wide.push(present.is_none_or(|present| present[row]).then_some(whole.into()));
                }
                Box::new(move |_| Ok(indexed(depmeter::names::wide_integers(name, &wide)?.into())))
            }
            Some(Values::Codes(codes)) => {
                let codes = codes.as_slice()?;
                Box::new(move |_| marked(Column::categories(name, codes)?))
            }
            Some(Values::Arrow(column)) => {
                let ArrowColumn { field, arrays } = column.get();
                Box::new(move |reader| Ok(indexed(reader.arrow_column(name, field, arrays))))
            }
            Some(Values::Text(cells)) => Box::new(move |reader| {
                Ok(indexed(reader.column(name, cells.iter().map(String::as_str))))
            }),
            None => Box::new(move |_| {
                Ok(table::Column::failed(name, table::Error::Nested { column: name.to_owned() }))
            }),
        })
    }
}

/// When some pandas periods begin, in ticks since 1970, and the seconds in a tick.
#[pyfunction]
pub(crate) fn period_starts<'py>(
    ordinals: PyReadonlyArray1<'py, i64>,
    frequency: &str,
) -> PyResult<(Bound<'py, PyArray1<i64>>, f64)> {
    let unknown =
        || value_error(format!("these periods of the frequency `{frequency}` are not read"));
    let frequency = Frequency::parse(frequency).ok_or_else(unknown)?;
    let starts: Option<Vec<i64>> =
        ordinals.as_array().iter().map(|&ordinal| frequency.start(ordinal)).collect();
    Ok((starts.ok_or_else(unknown)?.into_pyarray(ordinals.py()), frequency.tick() as f64 * 1e-9))
}

/// The keywords of a `Column` with the values of a series, as they were read.
pub(crate) fn to_python<'py>(py: Python<'py>, series: &Series<'_>) -> PyResult<Bound<'py, PyDict>> {
    let column = PyDict::new(py);
    column.set_item("name", series.name())?;
    match series.values() {
        table::Values::Floats(values) => column.set_item("values", values.into_pyarray(py))?,
        table::Values::Integers(values) | table::Values::Times(values) => column.set_item(
            "values",
            Vec::from_iter(values.into_iter().map(Option::unwrap_or_default)).into_pyarray(py),
        )?,
        table::Values::Categories { codes, .. } => column.set_item(
            "values",
            Vec::from_iter(codes.into_iter().map(Option::unwrap_or_default)).into_pyarray(py),
        )?,
    }
    if series.count() < series.rows() {
        column.set_item(
            "present",
            Vec::from_iter((0..series.rows()).map(|row| series.has(row))).into_pyarray(py),
        )?;
    }
    Ok(column)
}
