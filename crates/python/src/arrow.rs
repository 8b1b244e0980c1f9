//! The columns of anything that offers an Arrow stream.

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{ArrayRef, RecordBatchReader};
use arrow_pyarrow::FromPyArrow;
use arrow_schema::{DataType, FieldRef};
use depmeter::table::{Error, arrow_texts};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::value_error;

/// One column, which Python only passes on.
#[pyclass(frozen)]
pub(crate) struct ArrowColumn {
    pub(crate) field: FieldRef,
    pub(crate) arrays: Vec<ArrayRef>,
}

#[pymethods]
impl ArrowColumn {
    #[getter]
    fn name(&self) -> &str {
        self.field.name()
    }

    #[getter]
    fn holds_dates(&self) -> bool {
        matches!(
            self.field.data_type(),
            DataType::Date32 | DataType::Date64 | DataType::Timestamp(..)
        )
    }

    /// Its cells as text, which is empty in a gap.
    fn texts(&self) -> PyResult<Vec<String>> {
        let nested =
            || PyTypeError::new_err(Error::Nested { column: self.name().to_owned() }.to_string());
        let mut texts = Vec::new();
        for array in &self.arrays {
            texts.extend(arrow_texts(&self.field, array).ok_or_else(nested)?);
        }
        Ok(texts)
    }
}

/// Reads a table that has `__arrow_c_stream__` to its end.
#[pyfunction]
pub(crate) fn arrow_columns(
    py: Python<'_>,
    table: &Bound<'_, PyAny>,
) -> PyResult<Vec<ArrowColumn>> {
    let stream = RecordBatchStreamReader::from_pyarrow_bound(table)?;
    let empty = |field: &FieldRef| ArrowColumn { field: field.clone(), arrays: Vec::new() };
    let mut columns: Vec<ArrowColumn> = stream.schema().fields().iter().map(empty).collect();
    for batch in py.detach(|| stream.collect::<Result<Vec<_>, _>>()).map_err(value_error)? {
        for (column, array) in columns.iter_mut().zip(batch.columns()) {
            column.arrays.push(array.clone());
        }
    }
    Ok(columns)
}
