//! Running the library without the GIL, and so that Ctrl-C ends it.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use depmeter::{Error, Measure, Progress, Study, interrupt};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::value_error;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Work shows its progress once it has taken so long.
const LONG_WORK: Duration = Duration::from_secs(2);

#[derive(Clone, Default, FromPyObject)]
pub(crate) struct Options {
    measure: String,
    pub(crate) seed: u64,
    pub(crate) permutations: Option<usize>,
    threads: Option<usize>,
    /// The file to draw the findings to.
    pub(crate) plot: Option<String>,
}

impl Options {
    pub(crate) fn measure(&self) -> PyResult<Measure> {
        Measure::parse(&self.measure, self.seed).map_err(value_error)
    }

    /// A pool for one call. A lasting one would have no threads in a forked process.
    fn pool(&self, is_cancelled: Arc<AtomicBool>) -> PyResult<ThreadPool> {
        Error::check_range("threads", 1..=1024, self.threads.unwrap_or(1)).map_err(value_error)?;
        ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0))
            .start_handler(move |_| interrupt::watch(Arc::clone(&is_cancelled)))
            .build()
            .map_err(value_error)
    }

    pub(crate) fn apply<'s>(&self, study: Study<'s>, progress: Progress<'s>) -> Study<'s> {
        study.seed(self.seed).permutations(self.permutations).progress(progress)
    }

    /// Runs a job. After Ctrl-C it waits until the job has seen its callback or a checkpoint.
    pub(crate) fn run<R: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(Progress<'_>) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        let is_cancelled = &Arc::new(AtomicBool::new(false));
        let ((sender, receiver), percent) = (channel(), &AtomicUsize::new(0));
        self.pool(Arc::clone(is_cancelled))?.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(perform(is_cancelled, percent, job))));
            let mut meter = Meter { start: Instant::now(), percent, shown: None };
            let result = wait(py, receiver, is_cancelled, &mut meter);
            meter.clear(py);
            result
        })
    }
}

fn perform<R>(
    is_cancelled: &AtomicBool,
    percent: &AtomicUsize,
    job: impl FnOnce(Progress<'_>) -> Result<R, Error>,
) -> Result<R, Error> {
    let progress = |done: usize, total: usize| {
        percent.store((100.0 * done as f64 / total.max(1) as f64) as usize, Ordering::Relaxed);
        if is_cancelled.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    interrupt::catch(|| job(&progress)).unwrap_or(Err(Error::Cancelled))
}

fn wait<R: Send>(
    py: Python<'_>,
    receiver: Receiver<Result<R, Error>>,
    is_cancelled: &AtomicBool,
    meter: &mut Meter<'_>,
) -> PyResult<R> {
    let receiver = Mutex::new(receiver);
    loop {
        match py.detach(|| {
            receiver.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(SIGNAL_INTERVAL)
        }) {
            Ok(result) => return result.map_err(value_error),
            Err(RecvTimeoutError::Timeout) => {
                meter.show(py);
                py.check_signals().inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))?
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("the work ended without a result"));
            }
        }
    }
}

/// One line that tells how far the work is.
struct Meter<'m> {
    start: Instant,
    percent: &'m AtomicUsize,
    shown: Option<usize>,
}

impl Meter<'_> {
    fn show(&mut self, py: Python<'_>) {
        let percent = self.percent.load(Ordering::Relaxed).min(100);
        if self.start.elapsed() > LONG_WORK && self.shown.replace(percent) != Some(percent) {
            Self::write(py, &format!("depmeter: {percent:3}%"));
        }
    }

    fn clear(&self, py: Python<'_>) {
        if self.shown.is_some() {
            Self::write(py, "");
        }
    }

    /// If the line cannot be written, the work goes on.
    fn write(py: Python<'_>, line: &str) {
        drop(
            py.import("depmeter._progress").and_then(|module| module.call_method1("show", (line,))),
        );
    }
}
