//! Faults at a chosen durable step, for the tests that show that nothing is lost.

use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, io, process};

/// Counts a step from 1. `ALGAL_CRASH_AT` names one at which to die, and `ALGAL_DISK_FULL_AT` the first to fail.
pub(crate) fn step() -> io::Result<()> {
    static STEPS: AtomicU64 = AtomicU64::new(0);
    let step = STEPS.fetch_add(1, Ordering::SeqCst) + 1;
    let chosen = |variable| env::var(variable).ok().and_then(|step| step.parse::<u64>().ok());
    if chosen("ALGAL_CRASH_AT") == Some(step) {
        // As with a kill, no destructor runs and no buffer is flushed.
        process::exit(137);
    }
    if chosen("ALGAL_DISK_FULL_AT").is_some_and(|first| step >= first) {
        Err(io::ErrorKind::StorageFull.into())
    } else {
        Ok(())
    }
}

/// The moment after a durable step, at which a process can still die but the step can no longer fail.
pub(crate) fn done() {
    _ = step();
}
