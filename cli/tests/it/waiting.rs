//! Waits and time limits that give the same outcome on a busy machine.

/// What `look` first finds. It gives up only so that a failing test ends.
#[cfg(unix)]
#[track_caller]
pub(crate) fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    use std::thread::sleep;
    use std::time::{Duration, Instant};

    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(300), "it never happened");
        sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
#[track_caller]
pub(crate) fn until(mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()));
}

/// For a time limit that must run out, but not before the work has reached a certain point. `attempt` gets a limit
/// in milliseconds. If it gives `None`, since the work had not got there, it is called again with twice as long.
#[track_caller]
pub(crate) fn with_enough_time<T>(attempt: impl FnMut(u32) -> Option<T>) -> T {
    (0..8).map(|doublings| 250 << doublings).find_map(attempt).expect("no limit was long enough")
}
