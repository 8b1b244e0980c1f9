//! The stream monitor.

use depmeter::analysis::{self, Watch};
use depmeter::{AnyJoint, Error};
use depmeter_report::Trace;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::pictures::Figure;
use crate::work::Options;
use crate::{duration, value_error};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    window: usize,
    step: Option<usize>,
    subspaces: Vec<Vec<usize>>,
    categorical: Vec<usize>,
    false_alarms: f64,
    learn: Option<usize>,
    smooth: f64,
    budget: Option<f64>,
}

#[pyclass]
pub(crate) struct Monitor {
    monitor: analysis::Monitor<AnyJoint>,
    trace: Trace,
    options: Options,
}

#[derive(IntoPyObject)]
struct Estimate {
    row: u64,
    columns: String,
    score: Option<f64>,
    event: String,
    note: String,
    change: String,
    since: String,
    time: String,
}

#[pymethods]
impl Monitor {
    #[new]
    fn new(names: Vec<String>, settings: Settings, options: Options) -> PyResult<Self> {
        let watch = Watch::new(settings.window)
            .step(settings.step)
            .subspaces(settings.subspaces)
            .categorical(settings.categorical)
            .false_alarms(settings.false_alarms)
            .learning(settings.learn)
            .smoothing(settings.smooth)
            .budget(duration(settings.budget)?);
        let measure = options.measure()?;
        let monitor = watch.start(measure.joint(), names).map_err(value_error)?;
        Ok(Self { trace: Trace::new(&monitor, measure.about().name), monitor, options })
    }

    fn plot(&self) -> Figure {
        Figure(self.trace.figure())
    }

    fn push(
        &mut self,
        py: Python<'_>,
        rows: PyReadonlyArray2<'_, f64>,
        times: Vec<String>,
    ) -> PyResult<Vec<Estimate>> {
        let (monitor, trace, rows) = (&mut self.monitor, &mut self.trace, rows.as_array());
        self.options.run(py, |progress| {
            let mut estimates = Vec::new();
            for (index, row) in rows.rows().into_iter().enumerate() {
                if progress(0, 0).is_break() {
                    return Err(Error::Cancelled);
                }
                let time = times.get(index).map(String::as_str);
                for estimate in monitor.push_at(&row.to_vec(), time)? {
                    trace.add(monitor, &estimate);
                    let cause = estimate.cause.as_ref();
                    let event = estimate.event.map(|event| event.describe(monitor.names()));
                    estimates.push(Estimate {
                        row: estimate.row,
                        columns: monitor.label(estimate.subspace),
                        note: estimate.note(monitor.names()),
                        change: cause.map(|cause| cause.change.to_string()).unwrap_or_default(),
                        since: cause.map(|cause| cause.since.to_string()).unwrap_or_default(),
                        time: time.unwrap_or_default().to_owned(),
                        score: estimate.score.ok(),
                        event: event.unwrap_or_default(),
                    });
                }
            }
            Ok(estimates)
        })
    }
}
