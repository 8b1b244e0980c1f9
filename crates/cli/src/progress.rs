//! A progress bar, on a terminal only.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// A callback for the library's long work. The bar goes away when it is dropped.
pub(crate) fn bar(label: &str) -> impl Fn(usize, usize) -> ControlFlow<()> + Sync + use<> {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent}%, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_prefix(label.to_owned())
        .with_finish(ProgressFinish::AndClear);
    let start = Instant::now();
    move |done, total| {
        if start.elapsed() > PATIENCE {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
        ControlFlow::Continue(())
    }
}
