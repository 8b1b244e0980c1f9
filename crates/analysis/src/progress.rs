//! How far long work is.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use depmeter_measure::{Error, Progress};

/// Counts the steps of work on several threads, and tells the callback if there is one.
pub(crate) struct Counter<'p> {
    progress: Option<Progress<'p>>,
    done: AtomicUsize,
    total: usize,
}

impl<'p> Counter<'p> {
    pub(crate) fn new(progress: Option<Progress<'p>>, total: usize) -> Self {
        Self { progress, done: AtomicUsize::new(0), total }
    }

    /// Begins one more step, unless the callback asks to stop.
    pub(crate) fn step(&self) -> Result<(), Error> {
        self.advance(1)
    }

    /// The same for a number of steps at once.
    pub(crate) fn advance(&self, steps: usize) -> Result<(), Error> {
        let flow = self.tell(self.done.fetch_add(steps, Ordering::Relaxed));
        if flow.is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// A callback for the work within a step, which moves no count and can still be cancelled.
    pub(crate) fn within_step(&self) -> impl Fn(usize, usize) -> ControlFlow<()> + Sync {
        |_, _| self.tell(self.done.load(Ordering::Relaxed).saturating_sub(1))
    }

    fn tell(&self, done: usize) -> ControlFlow<()> {
        self.progress.map_or(ControlFlow::Continue(()), |progress| progress(done, self.total))
    }
}
