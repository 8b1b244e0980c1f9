//! Figures and the page.

use std::path::PathBuf;

use depmeter::{Diff, DiffOptions, Study};
use depmeter_report::{Destination, Report};
use pyo3::prelude::*;

use crate::table::Table;
use crate::value_error;
use crate::work::Options;

/// A picture that a notebook shows.
#[pyclass(frozen, module = "depmeter")]
pub(crate) struct Figure(pub(crate) depmeter_report::Figure);

#[pymethods]
impl Figure {
    /// The picture as SVG.
    fn svg(&self) -> String {
        self.0.svg()
    }

    fn _repr_svg_(&self) -> String {
        self.0.svg()
    }

    /// Write it to a file whose name ends in .svg or .png.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        Ok(destination(&path.to_string_lossy())?.save(&self.0)?)
    }
}

pub(crate) fn destination(path: &str) -> PyResult<Destination> {
    path.parse().map_err(|reason| value_error(format!("cannot draw to `{path}`: {reason}")))
}

#[pyfunction]
pub(crate) fn plot(py: Python<'_>, table: Table<'_>) -> PyResult<Figure> {
    let study = table.study()?;
    let draw = |study: Study<'_>| depmeter_report::sides(&study);
    Options::default().run(py, |_| draw(study()?)).map(Figure)
}

#[pyfunction]
pub(crate) fn report(
    py: Python<'_>,
    table: Table<'_>,
    title: String,
    command: String,
    dots: bool,
    max_lag: Option<usize>,
    options: Options,
) -> PyResult<String> {
    let (read, scope) = (table.table()?, table.scope());
    options.run(py, |progress| {
        let report = Report::new(title).command(command).seed(options.seed).progress(progress);
        report.dots(dots).max_lag(max_lag).html(read()?, &scope)
    })
}

/// The old table has the scope.
#[pyfunction]
pub(crate) fn diff_report(
    py: Python<'_>,
    old: Table<'_>,
    new: Table<'_>,
    title: String,
    options: Options,
) -> PyResult<String> {
    let (scope, old, new) = (old.scope(), old.table()?, new.table()?);
    options.run(py, |progress| {
        let options =
            DiffOptions { fail_above: None, seed: options.seed, progress: Some(progress) };
        let diff = Diff::new(&old()?, &new()?, &scope, &options)?;
        Ok(Report::new(title).of_diff(&diff, scope.spelling))
    })
}

#[pyfunction]
pub(crate) fn check_output(output: PathBuf, input: Option<PathBuf>) -> PyResult<()> {
    depmeter_report::check_output(&output, input.as_deref()).map_err(value_error)
}

#[pyfunction]
pub(crate) fn write_whole(output: PathBuf, text: &str) -> PyResult<()> {
    Ok(depmeter_report::write_whole(&output, text.as_bytes())?)
}
