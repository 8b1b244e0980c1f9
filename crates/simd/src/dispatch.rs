//! Which instruction set the kernels use.

use std::cell::Cell;

use fearless_simd::Level;

thread_local! {
    static CHOSEN: Cell<Option<Level>> = const { Cell::new(None) };
}

/// Evaluates an expression with the instructions of [`level`] enabled.
///
/// Only inlined code gains them, so mark what the expression calls `#[inline(always)]`.
#[macro_export]
macro_rules! vectorize {
    ($simd:pat => $body:expr) => {
        $crate::dispatch_at!($crate::level(), $simd => $body)
    };
}

/// The instruction set in use on this thread: the host's widest, except inside [`with_level`].
#[inline]
pub fn level() -> Level {
    CHOSEN.get().unwrap_or_else(Level::new)
}

/// Every instruction set that the host can run, narrowest first.
pub fn levels() -> Vec<Level> {
    let widest = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let narrower = [
        widest.as_sse2().map(Level::Sse2),
        widest.as_sse4_2().map(Level::Sse4_2),
        widest.as_avx2().map(Level::Avx2),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let narrower: [Option<Level>; 0] = [];
    let mut levels: Vec<Level> = narrower.into_iter().flatten().chain([widest]).collect();
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

/// Runs `work` with this thread's kernels held to `level`, for tests and benchmarks.
///
/// Other threads are not affected, so call it inside a pool of one thread.
///
/// ```
/// use depmeter_simd::{level, levels, with_level};
///
/// for wanted in levels() {
///     assert_eq!(format!("{:?}", with_level(wanted, level)), format!("{wanted:?}"));
/// }
/// ```
pub fn with_level<R>(level: Level, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Level>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CHOSEN.set(self.0);
        }
    }
    let _restore = Restore(CHOSEN.replace(Some(level)));
    work()
}
