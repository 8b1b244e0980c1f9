//! The settings of reading, and a table from a file.

use std::path::PathBuf;

use depmeter::Spelling;
use depmeter::table::{self, DateOrder, Decimal, Reader, Sampling};
use pyo3::prelude::*;

use crate::value_error;

#[derive(FromPyObject)]
pub(crate) struct Reading {
    pub(crate) is_frame: bool,
    na: Vec<String>,
    keep: Vec<String>,
    categorical: Vec<String>,
    numeric: Vec<String>,
    order: Vec<(String, Vec<String>)>,
    keep_totals: bool,
    skip: usize,
    header: Option<bool>,
    separator: Option<String>,
    encoding: Option<String>,
    decimal: Option<String>,
    dates: Option<String>,
    sheet: Option<String>,
    sample: Option<Sample>,
}

#[derive(FromPyObject)]
pub(crate) struct Sample {
    rows: usize,
    seed: u64,
    group: Option<String>,
    ordered: bool,
    independent: bool,
}

impl Sample {
    pub(crate) fn sampling(&self) -> Sampling {
        let &Self { rows, seed, ref group, ordered, independent } = self;
        Sampling { rows, seed, group: group.clone(), ordered, independent }
    }
}

impl Reading {
    pub(crate) fn reader(&self) -> PyResult<Reader> {
        let decimal = match self.decimal.as_deref() {
            None => None,
            Some("point" | ".") => Some(Decimal::Point),
            Some("comma" | ",") => Some(Decimal::Comma),
            Some(_) => return Err(value_error("decimal must be point or comma")),
        };
        let order = match self.dates.as_deref() {
            None => None,
            Some("day-first") => Some(DateOrder::DayFirst),
            Some("month-first") => Some(DateOrder::MonthFirst),
            Some("year-first") => Some(DateOrder::YearFirst),
            Some(_) => {
                return Err(value_error("dates must be day-first, month-first or year-first"));
            }
        };
        let mut reader = Reader::default()
            .sample(self.sample.as_ref().map(Sample::sampling))
            .separator(self.separator.as_deref())
            .map_err(value_error)?
            .encoding(self.encoding.clone())
            .sheet(self.sheet.clone())
            .header(self.header)
            .skip(self.skip)
            .keep_totals(self.keep_totals)
            .decimal(decimal)
            .date_order(order);
        reader = self.na.iter().fold(reader, |reader, token| reader.missing(token));
        reader = self.keep.iter().fold(reader, |reader, token| reader.keep(token));
        for (column, categories) in &self.order {
            reader = reader.order(column, categories);
        }
        reader = self.numeric.iter().fold(reader, |reader, name| reader.numeric(name));
        Ok(self.categorical.iter().fold(reader, |reader, name| reader.categorical(name)))
    }
}

#[pyclass(frozen)]
pub(crate) struct File(pub(crate) table::Table<'static>);

#[pymethods]
impl File {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, reading: Reading) -> PyResult<Self> {
        let reader = reading.reader()?;
        let pool = rayon::ThreadPoolBuilder::new().build().map_err(value_error)?;
        let table = py.detach(|| pool.install(|| reader.open(&path)));
        let failed = |error| {
            value_error(format!("{}: {}", path.display(), Spelling::Keywords.explain(error)))
        };
        table.map(Self).map_err(failed)
    }

    fn names(&self) -> Vec<&str> {
        self.0.columns.iter().map(|column| column.name.as_str()).collect()
    }
}
