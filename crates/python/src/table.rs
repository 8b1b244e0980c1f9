//! From the arrays that the Python layer prepares to a study.

use depmeter::table::{self, Reader};
use depmeter::{Column, Error, Scope, Series, Study};
use numpy::{PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

/// Columns, and which of them a question is about.
#[derive(FromPyObject)]
pub(crate) struct Table<'py> {
    arrays: Vec<Array<'py>>,
    columns: Vec<usize>,
    against: Vec<usize>,
    target: Option<usize>,
    ordered: bool,
    group: Option<usize>,
}

#[derive(FromPyObject)]
struct Array<'py> {
    name: String,
    values: Values<'py>,
    present: Option<PyReadonlyArray1<'py, bool>>,
}

#[derive(FromPyObject)]
enum Values<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Codes(PyReadonlyArray1<'py, u32>),
    Text(Vec<String>),
}

/// Makes a column of borrowed values, and needs no GIL to do so.
type Build<'t> = Box<dyn FnOnce() -> Result<table::Column<'t>, Error> + Send + 't>;

impl Table<'_> {
    /// The rows and the columns.
    pub(crate) fn shape(&self) -> [usize; 2] {
        let rows = self.arrays.first().map_or(0, |array| match &array.values {
            Values::Floats(values) => values.len(),
            Values::Integers(values) => values.len(),
            Values::Codes(codes) => codes.len(),
            Values::Text(cells) => cells.len(),
        });
        [rows, self.columns.len() + self.against.len()]
    }

    /// The rest of the work, which needs no GIL.
    pub(crate) fn study<'t>(
        &'t self,
    ) -> PyResult<impl FnOnce() -> Result<Study<'t>, Error> + Send + use<'t>> {
        let builds: Vec<Build<'t>> =
            self.arrays.iter().map(Array::build).collect::<PyResult<_>>()?;
        let scope = Scope {
            columns: self.columns.clone(),
            against: self.against.clone(),
            target: self.target,
            ordered: self.ordered,
            group: self.group,
            ..Scope::default()
        };
        Ok(move || {
            let columns = builds.into_par_iter().map(|build| build()).collect::<Result<_, _>>()?;
            Study::new(table::Table::new(columns, "arrays"), &scope)
        })
    }
}

impl Array<'_> {
    fn build<'t>(&'t self) -> PyResult<Build<'t>> {
        let name = self.name.as_str();
        let present = self.present.as_ref().map(|present| present.as_slice()).transpose()?;
        let with_gaps = move |column: Column<'t>| match present {
            Some(present) => Ok(Series::with_gaps(column, present)?.into()),
            None => Ok(Series::from(column).into()),
        };
        Ok(match &self.values {
            Values::Floats(values) => {
                let values = values.as_slice()?;
                Box::new(move || Ok(Series::floats(name, values)?.into()))
            }
            Values::Integers(values) => {
                let values = values.as_slice()?;
                Box::new(move || with_gaps(Column::integers(name, values)?))
            }
            Values::Codes(codes) => {
                let codes = codes.as_slice()?;
                Box::new(move || with_gaps(Column::categories(name, codes)?))
            }
            Values::Text(cells) => Box::new(move || {
                Ok(Reader::default().column(name, cells.iter().map(String::as_str)))
            }),
        })
    }
}
