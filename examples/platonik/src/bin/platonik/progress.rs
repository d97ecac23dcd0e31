//! A bar for a long job, and the Ctrl-C that pauses one.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

/// How often a log gets a line.
const LINE_EVERY: Duration = Duration::from_secs(2);

/// Shows on standard error how many of the cases are done: at a terminal as a bar, which goes when this is dropped.
pub(crate) fn of(cases: usize, hint: &'static str) -> impl FnMut(usize) + use<> {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} cases {msg}").expect("the template is valid");
    let bar = ProgressBar::new(cases as u64)
        .with_style(style)
        .with_message(hint)
        .with_finish(ProgressFinish::AndClear);
    let mut told = Instant::now();
    move |done| {
        bar.set_position(done as u64);
        if bar.is_hidden() && told.elapsed() >= LINE_EVERY {
            told = Instant::now();
            _ = writeln!(io::stderr(), "{done}/{cases} cases");
        }
    }
}

/// From now on Ctrl-C only sets a flag. If that cannot be arranged it ends the process, which loses only unsaved work.
pub(crate) fn catch_interrupt() {
    _ = ctrlc::try_set_handler(|| IS_CANCELLED.store(true, Ordering::Relaxed));
}

pub(crate) fn is_cancelled() -> bool {
    IS_CANCELLED.load(Ordering::Relaxed)
}
