//! The stream monitor.

use depmeter::analysis::{self, Watch};
use depmeter::{AdaptiveRdc, AnyJoint, Error};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::work::Options;
use crate::{duration, value_error};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    window: usize,
    step: Option<usize>,
    subspaces: Vec<Vec<usize>>,
    false_alarms: f64,
    learn: Option<usize>,
    smooth: f64,
    budget: Option<f64>,
}

#[pyclass]
pub(crate) struct Monitor {
    monitor: analysis::Monitor<AnyJoint, AdaptiveRdc>,
    options: Options,
}

type Estimate = (u64, usize, Option<f64>, String, String);

#[pymethods]
impl Monitor {
    #[new]
    fn new(names: Vec<String>, settings: Settings, options: Options) -> PyResult<Self> {
        let watch = Watch::new(settings.window)
            .step(settings.step)
            .subspaces(settings.subspaces)
            .false_alarms(settings.false_alarms)
            .learning(settings.learn)
            .smoothing(settings.smooth)
            .budget(duration(settings.budget)?);
        let monitor = watch.start(options.measure()?.joint(), AdaptiveRdc, names);
        Ok(Self { monitor: monitor.map_err(value_error)?, options })
    }

    fn push(&mut self, py: Python<'_>, rows: PyReadonlyArray2<'_, f64>) -> PyResult<Vec<Estimate>> {
        let (monitor, rows) = (&mut self.monitor, rows.as_array());
        self.options.run(py, |job| {
            let mut estimates = Vec::new();
            for row in rows.rows() {
                if (job.progress)(0, 0).is_break() {
                    return Err(Error::Cancelled);
                }
                for estimate in monitor.push(&row.to_vec())? {
                    let event = estimate.event.map(|event| event.describe(monitor.names()));
                    let note = estimate.note(monitor.names());
                    estimates.push((
                        estimate.row,
                        estimate.subspace,
                        estimate.score.ok(),
                        event.unwrap_or_default(),
                        note,
                    ));
                }
            }
            Ok(estimates)
        })
    }
}
