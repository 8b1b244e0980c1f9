//! For Dask: pairs a block at a time, and a sample a partition at a time.

use depmeter::analysis::Screen;
use depmeter::{Autocorrelation, Error, Rows};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::findings::Findings;
use crate::questions::{Keep, with_remarks};
use crate::reading::Sample;
use crate::table::{Table, to_python};
use crate::value_error;
use crate::work::Options;

/// Two blocks of columns side by side, or one alone.
#[derive(FromPyObject)]
pub(crate) struct Blocks {
    first_width: usize,
    /// Where each block starts among all usable columns.
    first_start: usize,
    second_start: usize,
    /// The pairs of the whole table.
    total: u64,
    /// The structure of its rows and the autocorrelation of each column, as JSON.
    related: String,
}

/// The pairs of a table, from the screens that `spread` yields for its usable and given columns.
#[pyfunction]
pub(crate) fn spread_pairs<'py>(
    py: Python<'py>,
    table: Table<'_>,
    spread: &Bound<'py, PyAny>,
    keep: Keep,
    options: Options,
) -> PyResult<Findings<'py>> {
    let study = table.study()?;
    let study = options.run(py, |_| study())?.permutations(options.permutations);
    let frame = study.frame().map_err(value_error)?;
    let columns = frame.series().iter().map(|series| to_python(py, series));
    let columns = columns.collect::<PyResult<Vec<_>>>()?;
    let autocorrelations =
        Vec::from_iter(frame.series().iter().map(|series| series.autocorrelation()));
    let related =
        serde_json::to_string(&(frame.structure(), autocorrelations)).map_err(value_error)?;
    let measure = options.measure()?;
    let mut merged: Option<Screen> = None;
    for part in spread.call1((columns, frame.rows(), related))?.try_iter()? {
        let part: Screen =
            serde_json::from_str(&part?.extract::<String>()?).map_err(value_error)?;
        match &mut merged {
            Some(screen) => py.detach(|| screen.merge(part)).map_err(value_error)?,
            None => merged = Some(part),
        }
    }
    let screen = merged.ok_or_else(|| value_error(Error::Empty))?;
    let findings = py
        .detach(|| study.finish(&measure.pair(), screen, &keep.options()))
        .map_err(value_error)?;
    Ok(Findings::new(py, with_remarks(&study, findings)))
}

/// The pairs of the first block with the second, or within the only one. The result can be pickled.
#[pyfunction]
pub(crate) fn screen(
    py: Python<'_>,
    table: Table<'_>,
    blocks: Blocks,
    keep: Keep,
    options: Options,
) -> PyResult<String> {
    let Blocks { first_width, first_start, second_start, total, related } = blocks;
    let (structure, autocorrelations): (Rows, Vec<Autocorrelation>) =
        serde_json::from_str(&related).map_err(value_error)?;
    let table_given = table.given.len();
    let (study, measure) = (table.study()?, options.measure()?);
    options.run(py, |progress| {
        let study = options.apply(study()?, progress);
        let width = study.places().len();
        let given = &autocorrelations[autocorrelations.len() - table_given..];
        let own = [
            &autocorrelations[first_start..][..first_width],
            &autocorrelations[second_start..][..width - first_width],
            given,
        ];
        let study = study.related(structure, &own.concat());
        let second = if first_width < width { first_width..width } else { 0..width };
        let ranges = [0..first_width, second];
        let mut screen = study.screen(&measure.pair(), &keep.options(), ranges, total)?;
        screen.renumber(|column| match column.checked_sub(first_width) {
            Some(place) => second_start + place,
            None => first_start + column,
        });
        serde_json::to_string(&screen).map_err(Error::undefined)
    })
}

/// The ticket of each row of a partition in the draw of a sample.
#[pyfunction]
pub(crate) fn tickets<'py>(
    py: Python<'py>,
    head: Table<'_>,
    part: Table<'_>,
    first_row: usize,
    sample: Sample,
) -> PyResult<Bound<'py, PyArray1<u64>>> {
    let (head, part) = (head.table()?, part.table()?);
    let draw =
        |_: depmeter::Progress<'_>| Ok(sample.sampling().tickets(&head()?, &part()?, first_row));
    Ok(Options::default().run(py, draw)?.into_pyarray(py))
}
