//! Asking one run to stop, from any thread.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};
use std::{fmt, mem};

use algal_contract::{Reason, Result};

/// A request to stop, which its clones share. It cannot be taken back.
///
/// [`Runtime::with_cancel`](crate::Runtime::with_cancel) says what it does to a run.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_cancelled: bool,
    actions: BTreeMap<u64, Box<dyn FnOnce() + Send>>,
    next_action: u64,
    poll: Option<Poll>,
}

struct Poll {
    thread: ThreadId,
    interval: Duration,
    last: Instant,
    should_stop: Arc<dyn Fn() -> bool + Send + Sync>,
}

/// Keeps an action of [`Cancel::on_cancel`] waiting, until it is dropped.
#[derive(Debug)]
#[must_use = "dropping it withdraws the action"]
pub struct OnCancel<'a> {
    cancel: &'a Cancel,
    action: u64,
}

impl Cancel {
    /// One that is not cancelled yet.
    pub fn new() -> Cancel {
        Cancel::default()
    }

    /// One that cancels itself when `should_stop` says so. That is asked on this thread alone, once in each `interval`
    /// while it waits for a model or a read. Python can hear of Ctrl-C in no other way.
    #[doc(hidden)]
    pub fn polling(interval: Duration, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Cancel {
        let (thread, last) = (thread::current().id(), Instant::now());
        let poll = Some(Poll { thread, interval, last, should_stop: Arc::new(should_stop) });
        Cancel(Arc::new(Mutex::new(State { poll, ..State::default() })))
    }

    /// Waits up to `limit` for a message, and [polls](Self::polling) meanwhile. Cancelling does not end the wait.
    #[doc(hidden)]
    pub fn receive<T>(&self, messages: &mpsc::Receiver<T>, limit: Duration) -> Option<T> {
        let start = Instant::now();
        loop {
            let (slice, left) = (self.poll(), limit.saturating_sub(start.elapsed()));
            match messages.recv_timeout(slice.min(left)) {
                Err(mpsc::RecvTimeoutError::Timeout) if slice < left => {}
                received => return received.ok(),
            }
        }
    }

    /// Asks if that is due, and gives the time until it next is.
    fn poll(&self) -> Duration {
        let mut state = self.state();
        let Some(poll) = state.poll.as_mut().filter(|it| it.thread == thread::current().id()) else {
            return Duration::MAX;
        };
        if let Some(left) = poll.interval.checked_sub(poll.last.elapsed()) {
            return left;
        }
        poll.last = Instant::now();
        let (interval, should_stop) = (poll.interval, poll.should_stop.clone());
        drop(state);
        if should_stop() {
            self.cancel();
        }
        interval
    }

    /// Cancels, and does not wait for the run to stop.
    pub fn cancel(&self) {
        let actions = {
            let mut state = self.state();
            state.is_cancelled = true;
            mem::take(&mut state.actions)
        };
        actions.into_values().for_each(|action| action());
    }

    /// Whether it, or a clone of it, has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.state().is_cancelled
    }

    /// For an executor or a tool to give up with `?`.
    ///
    /// # Errors
    ///
    /// [`Reason::Cancelled`], once it is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Reason::Cancelled.into()) } else { Ok(()) }
    }

    /// Sleeps for `duration`, or until it is cancelled.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check).
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let (wake, woken) = mpsc::channel();
        let _waiting = self.on_cancel(move || _ = wake.send(()));
        self.receive(&woken, duration);
        self.check()
    }

    /// Runs `action` on the thread that cancels, or now if that has happened. It should only wake something.
    pub fn on_cancel(&self, action: impl FnOnce() + Send + 'static) -> OnCancel<'_> {
        let mut state = self.state();
        let id = state.next_action;
        state.next_action += 1;
        if state.is_cancelled {
            drop(state);
            action();
        } else {
            state.actions.insert(id, Box::new(action));
        }
        OnCancel { cancel: self, action: id }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Cancel").field("is_cancelled", &self.is_cancelled()).finish()
    }
}

impl Drop for OnCancel<'_> {
    fn drop(&mut self) {
        // It is dropped after the lock is released, in case it holds something that uses this token.
        let _withdrawn = self.cancel.state().actions.remove(&self.action);
    }
}
