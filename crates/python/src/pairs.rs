//! Pairs, on one machine or a block at a time.

use std::borrow::Cow;

use depmeter::analysis::{self, Baseline, Frame, Matrix, Pair, Pairs, Screened};
use depmeter::compare::Spearman;
use depmeter::{Error, PairMeasure};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::column::Table;
use crate::value_error;
use crate::work::{Job, Options};

const SPEARMAN: Baseline<'static> = &|x, y| Spearman.score(x, y);

/// Which pairs to keep.
#[derive(Clone, Copy, FromPyObject)]
pub(crate) struct Keep {
    top: Option<usize>,
    fdr: Option<f64>,
    missed: bool,
    /// The pairs of the whole table.
    total: u64,
}

impl Keep {
    fn pairs<'j>(self, frame: &Frame<'_>, job: &Job<'j>) -> Pairs<'j> {
        let pairs = job.measure.pairs(frame.rows(), self.total, frame.structure(), job.testing);
        pairs
            .top(self.top)
            .fdr(self.fdr)
            .beyond(self.missed.then_some(SPEARMAN))
            .progress(job.progress)
    }
}

/// x, y and n; the score, p-value, q-value and baseline; the notes; and the pairs without a
/// p-value.
type Columns<'py> =
    ([Bound<'py, PyArray1<i64>>; 3], [Bound<'py, PyArray1<f64>>; 4], Vec<String>, u64);

fn columns(py: Python<'_>, Screened { pairs, untested, .. }: Screened) -> Columns<'_> {
    let counts: [fn(&Pair) -> usize; 3] = [|pair| pair.x, |pair| pair.y, |pair| pair.n];
    let numbers: [fn(&Pair) -> Option<f64>; 4] = [
        |pair| pair.score.as_ref().ok().copied(),
        |pair| pair.p_value,
        |pair| pair.q_value,
        |pair| pair.baseline,
    ];
    (
        counts.map(|field| {
            pairs.iter().map(|pair| field(pair) as i64).collect::<Vec<_>>().into_pyarray(py)
        }),
        numbers.map(|field| {
            pairs
                .iter()
                .map(|pair| field(pair).unwrap_or(f64::NAN))
                .collect::<Vec<_>>()
                .into_pyarray(py)
        }),
        pairs.iter().map(Pair::note).collect(),
        untested,
    )
}

#[pyfunction]
pub(crate) fn pairs<'py>(
    py: Python<'py>,
    table: Table<'_>,
    target: Option<usize>,
    keep: Keep,
    options: Options,
) -> PyResult<Columns<'py>> {
    let frame = table.frame(Cow::Borrowed)?;
    Ok(columns(
        py,
        options.run(py, |job| {
            keep.pairs(&frame, &job).target(target).run(&job.measure.pair(), &frame)
        })?,
    ))
}

#[pyfunction]
pub(crate) fn matrix(
    py: Python<'_>,
    table: Table<'_>,
    keep: Keep,
    options: Options,
) -> PyResult<Vec<Vec<Option<f64>>>> {
    let frame = table.frame(Cow::Borrowed)?;
    options.run(py, |job| {
        let found = keep.pairs(&frame, &job).run(&job.measure.pair(), &frame)?;
        let measure = job.measure;
        Ok(Matrix::new(&measure.pair(), &frame, &found.pairs, measure.is_symmetric())
            .rows()
            .to_vec())
    })
}

/// The pairs of the first `split` columns with the rest, or among themselves if there is no rest.
/// `starts` are the places of the two blocks in the whole table. The result can be pickled.
#[pyfunction]
pub(crate) fn screen(
    py: Python<'_>,
    table: Table<'_>,
    split: usize,
    starts: [usize; 2],
    keep: Keep,
    options: Options,
) -> PyResult<String> {
    let frame = table.frame(Cow::Borrowed)?;
    let width = frame.series().len();
    options.run(py, |job| {
        let ranges = [0..split, if split < width { split..width } else { 0..width }];
        let mut screen =
            keep.pairs(&frame, &job).screen(&job.measure.pair(), &frame, ranges, keep.total)?;
        screen.renumber(|column| {
            if column < split { starts[0] + column } else { starts[1] + column - split }
        });
        serde_json::to_string(&screen).map_err(Error::undefined)
    })
}

/// Gathers the results of `screen`.
#[pyclass]
#[derive(Default)]
pub(crate) struct Screen(Option<analysis::Screen>);

#[pymethods]
impl Screen {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn merge(&mut self, py: Python<'_>, part: &str) -> PyResult<()> {
        py.detach(|| {
            let part: analysis::Screen = serde_json::from_str(part).map_err(value_error)?;
            match &mut self.0 {
                Some(screen) => screen.merge(part).map_err(value_error)?,
                None => self.0 = Some(part),
            }
            Ok(())
        })
    }

    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Columns<'py>> {
        let screen = self.0.take().ok_or_else(|| value_error(Error::Empty))?;
        Ok(columns(py, py.detach(|| screen.finish())))
    }
}
