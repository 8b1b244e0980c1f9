//! The native part of the Python package: arrays in, results out. `_native.pyi` describes it.

mod arrow;
mod blocks;
mod findings;
mod monitor;
mod pictures;
mod questions;
mod reading;
mod table;
mod work;

use std::ffi::OsString;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn duration(seconds: Option<f64>) -> PyResult<Option<Duration>> {
    let failed = |error| value_error(format!("the budget must be seconds: {error}"));
    seconds.map(Duration::try_from_secs_f64).transpose().map_err(failed)
}

/// Runs the command line with these arguments, and gives its exit status.
#[pyfunction]
fn command(python: Python<'_>, arguments: Vec<OsString>) -> u8 {
    python.detach(|| depmeter_cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::arrow::{ArrowColumn, arrow_columns};
    #[pymodule_export]
    use super::blocks::{screen, spread_pairs, tickets};
    #[pymodule_export]
    use super::command;
    #[pymodule_export]
    use super::monitor::Monitor;
    #[pymodule_export]
    use super::pictures::{Figure, check_output, diff_report, plot, report, write_whole};
    #[pymodule_export]
    use super::questions::{
        columns, diff, graph, lags, measures, pairs, redundant, score, search, select,
    };
    #[pymodule_export]
    use super::reading::File;
    #[pymodule_export]
    use super::table::period_starts;
    #[pymodule_export]
    const SELECT_MAX: usize = depmeter::analysis::Select::USUAL_MAX;
    #[pymodule_export]
    const SELECT_LEVEL: f64 = depmeter::analysis::Select::USUAL_LEVEL;
    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
