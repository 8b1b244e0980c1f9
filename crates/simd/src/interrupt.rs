//! Ends long kernels from outside, without an error in each of their signatures.
//!
//! ```
//! use std::sync::Arc;
//! use std::sync::atomic::AtomicBool;
//!
//! use depmeter_simd::interrupt;
//!
//! interrupt::watch(Arc::new(AtomicBool::new(true)));
//! let work = || (0..u64::MAX).for_each(|_| interrupt::checkpoint());
//! assert_eq!(interrupt::catch(work), None);
//! ```

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static FLAG: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

struct Interrupted;

/// From now on, a [`checkpoint`] on this thread unwinds to [`catch`] once the flag is set. Call it as
/// each thread of a pool starts.
pub fn watch(flag: Arc<AtomicBool>) {
    FLAG.set(Some(flag));
}

/// Stands in the outer loop of a kernel that may take seconds. It does nothing on a thread that
/// watches no flag.
#[inline]
pub fn checkpoint() {
    if FLAG.with_borrow(|flag| flag.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))) {
        resume_unwind(Box::new(Interrupted));
    }
}

/// The result of some work, or `None` if it was interrupted. A panic passes through.
pub fn catch<R>(work: impl FnOnce() -> R) -> Option<R> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some(result),
        Err(payload) if payload.is::<Interrupted>() => None,
        Err(payload) => resume_unwind(payload),
    }
}
