//! Scores, selection and search.

use std::borrow::Cow;

use depmeter::analysis::{Frame, Search, Select};
use depmeter::{Error, Measure, Null, Question};
use pyo3::prelude::*;

use crate::column::Table;
use crate::duration;
use crate::work::{Job, Options};

/// A score cannot be interrupted. One that takes this many nanoseconds, and this many for each
/// cell, works on a copy that costs next to nothing beside it, so that Ctrl-C need not wait.
const SLOW: f64 = 5e8;
const SLOW_A_CELL: f64 = 500.0;

type Answer = (f64, Option<f64>, usize, String);

/// The first `split` columns against the rest, or without a split all jointly.
#[pyfunction]
pub(crate) fn score(
    py: Python<'_>,
    table: Table<'_>,
    split: Option<usize>,
    options: Options,
) -> PyResult<Answer> {
    let frame = table.frame(Cow::Borrowed)?;
    let (rows, width) = (frame.rows(), frame.series().len());
    if options.measure()?.work(rows, width) > SLOW.max(SLOW_A_CELL * (rows * width) as f64) {
        let frame = table.frame(|values| Cow::Owned(values.to_vec()))?;
        return options.run_owned(py, move |job| answer(&frame, split, &job));
    }
    options.run(py, |job| answer(&frame, split, &job))
}

fn answer(frame: &Frame<'_>, split: Option<usize>, job: &Job<'_>) -> Result<Answer, Error> {
    let all: Vec<usize> = (0..frame.series().len()).collect();
    let sample = frame.complete(&all)?;
    let question = match split.and_then(|split| all.split_at_checked(split)) {
        Some((x, y)) => Question::Between(sample.select(x)?, sample.select(y)?),
        None => Question::Among(sample),
    };
    let report = question.answer(&job.measure, job.testing)?;
    Ok((report.score, report.p_value, report.n, report.null.map(Null::note).unwrap_or_default()))
}

type Step = (usize, f64, f64, f64, usize, Vec<usize>, &'static str);

#[pyfunction]
pub(crate) fn select(
    py: Python<'_>,
    table: Table<'_>,
    target: usize,
    max: usize,
    level: f64,
    options: Options,
) -> PyResult<Vec<Step>> {
    let frame = table.frame(Cow::Borrowed)?;
    let steps = options.run(py, |job| {
        job.measure.select(
            Select::new(target).max(max).level(level).progress(job.progress),
            &frame,
            job.testing,
        )
    })?;
    Ok(steps
        .into_iter()
        .map(|step| {
            (
                step.column,
                step.score,
                step.p_value,
                step.gain,
                step.n,
                step.substitutes,
                frame.structure().note(),
            )
        })
        .collect())
}

type Subspace = (Vec<usize>, f64, f64, f64, &'static str);

#[pyfunction]
pub(crate) fn search(
    py: Python<'_>,
    table: Table<'_>,
    max_size: usize,
    budget: Option<f64>,
    options: Options,
) -> PyResult<Vec<Subspace>> {
    let frame = table.frame(Cow::Borrowed)?;
    let budget = duration(budget)?;
    let found = options.run(py, |job| {
        let search = Search::default().max_size(max_size).budget(budget).progress(job.progress);
        job.measure.search(search, &frame, job.testing)
    })?;
    Ok(found
        .subspaces
        .into_iter()
        .map(|set| (set.columns, set.score, set.p_value, set.q_value, frame.structure().note()))
        .collect())
}

#[pyfunction]
pub(crate) fn measures() -> Vec<(&'static str, &'static str)> {
    Measure::all().iter().map(|measure| (measure.about().name, measure.about().title)).collect()
}
