//! A bar for a long job, and the Ctrl-C that pauses one.

use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

/// It is drawn on standard error if that is a terminal, and goes when it is dropped.
pub(crate) fn bar(cases: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} cases {msg}").expect("the template is valid");
    ProgressBar::new(cases as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// From now on Ctrl-C only sets a flag. If that cannot be arranged it ends the process, which loses only unsaved work.
pub(crate) fn catch_interrupt() {
    _ = ctrlc::try_set_handler(|| IS_CANCELLED.store(true, Ordering::Relaxed));
}

pub(crate) fn is_cancelled() -> bool {
    IS_CANCELLED.load(Ordering::Relaxed)
}
