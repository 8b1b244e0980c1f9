//! The questions that one machine answers.

use depmeter::{
    DiffOptions, Error, Layout, Measure, NamedMeasure, SearchOptions, SelectOptions, Study,
};
use depmeter_report::{self as plot, Figure};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::findings::Findings;
use crate::pictures::destination;
use crate::table::Table;
use crate::work::Options;
use crate::{duration, value_error};

#[derive(FromPyObject)]
pub(crate) struct Keep {
    top: Option<usize>,
    fdr: Option<f64>,
    missed: bool,
    matrix: bool,
}

impl Keep {
    pub(crate) fn options(&self) -> depmeter::PairsOptions {
        let layout = if self.matrix { Layout::Matrix } else { Layout::List };
        depmeter::PairsOptions { top: self.top, fdr: self.fdr, missed: self.missed, layout }
    }
}

/// Puts the study's own remarks before those of one question.
pub(crate) fn with_remarks(
    study: &Study<'_>,
    mut findings: depmeter::Findings,
) -> depmeter::Findings {
    findings.remarks.splice(0..0, study.remarks().iter().cloned());
    findings
}

/// Answers a question, and draws the findings if the options name a file.
fn ask<'py>(
    py: Python<'py>,
    table: &Table<'_>,
    options: &Options,
    question: impl FnOnce(&Study<'_>) -> Result<depmeter::Findings, Error> + Send,
    draw: impl FnOnce(&Study<'_>, &depmeter::Findings) -> Result<Figure, Error> + Send,
) -> PyResult<Findings<'py>> {
    let study = table.study()?;
    let destination = options.plot.as_deref().map(destination).transpose()?;
    let (findings, figure) = options.run(py, |progress| {
        let study = options.apply(study()?, progress);
        let findings = question(&study)?;
        let figure = destination.is_some().then(|| draw(&study, &findings)).transpose()?;
        Ok((with_remarks(&study, findings), figure))
    })?;
    if let Some((destination, figure)) = destination.zip(figure) {
        destination.save(&figure)?;
    }
    Ok(Findings::new(py, findings))
}

#[pyfunction]
pub(crate) fn score<'py>(
    py: Python<'py>,
    table: Table<'_>,
    options: Options,
) -> PyResult<Findings<'py>> {
    let measure = options.measure()?;
    let answer = move |study: &Study<'_>| study.score(&[NamedMeasure::from(measure)]);
    ask(py, &table, &options, answer, |study, _| plot::sides(study))
}

#[pyfunction]
pub(crate) fn pairs<'py>(
    py: Python<'py>,
    table: Table<'_>,
    keep: Keep,
    options: Options,
) -> PyResult<Findings<'py>> {
    let measure = options.measure()?;
    let pairs = |study: &Study<'_>| {
        let wanted = keep.options();
        let wanted =
            if options.plot.is_some() { plot::for_drawing(study, wanted)? } else { wanted };
        study.pairs(&measure.pair(), &wanted)
    };
    let name = measure.about().name;
    ask(py, &table, &options, pairs, |study, findings| Ok(plot::of_pairs(study, findings, name)))
}

#[pyfunction]
pub(crate) fn graph<'py>(
    py: Python<'py>,
    table: Table<'_>,
    level: f64,
    all: bool,
    max_lag: Option<usize>,
    options: Options,
) -> PyResult<Findings<'py>> {
    let measure = options.measure()?;
    let graph = |study: &Study<'_>| {
        study.graph(
            &measure.pair(),
            &depmeter::GraphOptions { level, all, max_lag, max_explained: None },
        )
    };
    ask(py, &table, &options, graph, |_, findings| Ok(plot::links(findings)))
}

#[pyfunction]
pub(crate) fn lags<'py>(
    py: Python<'py>,
    table: Table<'_>,
    max_lag: Option<usize>,
    options: Options,
) -> PyResult<Findings<'py>> {
    let measure = options.measure()?;
    let lags = |study: &Study<'_>| study.lags(&measure.pair(), max_lag);
    ask(py, &table, &options, lags, |_, findings| Ok(plot::leads(findings)))
}

#[pyfunction]
pub(crate) fn select<'py>(
    py: Python<'py>,
    table: Table<'_>,
    max: usize,
    level: f64,
    options: Options,
) -> PyResult<Findings<'py>> {
    let measure = options.measure()?;
    let select = |study: &Study<'_>| study.select(&measure.pair(), &SelectOptions { max, level });
    ask(py, &table, &options, select, |_, findings| Ok(plot::selection(findings)))
}

#[pyfunction]
pub(crate) fn search<'py>(
    py: Python<'py>,
    table: Table<'_>,
    sizes: [usize; 2],
    budget: Option<f64>,
    keep: Keep,
    options: Options,
) -> PyResult<Findings<'py>> {
    let measure = options.measure()?;
    let ([min_size, max_size], Keep { top, fdr, .. }) = (sizes, keep);
    let search = SearchOptions {
        min_size,
        max_size,
        budget: duration(budget)?,
        top,
        fdr,
        ..Default::default()
    };
    let search = |study: &Study<'_>| study.search(&measure.joint(), &search);
    ask(py, &table, &options, search, |_, findings| Ok(plot::sets(findings)))
}

#[pyfunction]
pub(crate) fn redundant<'py>(
    py: Python<'py>,
    table: Table<'_>,
    at: f64,
    options: Options,
) -> PyResult<Findings<'py>> {
    let draw = |study: &Study<'_>, findings: &_| Ok(plot::predictions(study, findings));
    ask(py, &table, &options, |study| study.redundant(at), draw)
}

/// The old table has the scope.
#[pyfunction]
pub(crate) fn diff<'py>(
    py: Python<'py>,
    old: Table<'_>,
    new: Table<'_>,
    fail_above: Option<f64>,
    options: Options,
) -> PyResult<Findings<'py>> {
    let (scope, old, new) = (old.scope(), old.table()?, new.table()?);
    let destination = options.plot.as_deref().map(destination).transpose()?;
    let findings = options.run(py, |progress| {
        let options = DiffOptions { fail_above, seed: options.seed, progress: Some(progress) };
        depmeter::diff(&old()?, &new()?, &scope, &options)
    })?;
    if let Some(destination) = destination {
        destination.save(&plot::changes(&findings))?;
    }
    match findings.verdict().filter(|verdict| verdict.has_failed()) {
        Some(verdict) => Err(value_error(verdict)),
        None => Ok(Findings::new(py, findings)),
    }
}

#[pyfunction]
pub(crate) fn columns<'py>(py: Python<'py>, table: Table<'_>) -> PyResult<Findings<'py>> {
    let table = table.table()?;
    let describe =
        |_: depmeter::Progress<'_>| Ok(depmeter::columns(&table()?, depmeter::Spelling::Keywords));
    Ok(Findings::new(py, Options::default().run(py, describe)?))
}

#[pyfunction]
pub(crate) fn measures(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let all = Measure::all().into_iter().map(|measure| measure.about());
    all.map(|about| (about.name, about.title)).into_py_dict(py)
}
