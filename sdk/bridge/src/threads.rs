//! A thread for each job under way. One that has finished waits a while for the next, which is cheaper than starting.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use algal::{Error, ErrorCode};

const LONGEST_IDLE: Duration = Duration::from_secs(10);
/// As much as a main thread has. Only what is used takes memory.
const STACK_BYTES: usize = 8 << 20;

type Work = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(crate) struct Threads {
    state: Mutex<State>,
    has_work: Condvar,
}

#[derive(Default)]
struct State {
    /// Never longer than there are idle threads.
    queue: VecDeque<Work>,
    idle: usize,
}

impl Threads {
    pub(crate) fn run(self: &Arc<Self>, work: Work) -> algal::Result<()> {
        let mut state = locked(&self.state);
        if state.idle > state.queue.len() {
            state.queue.push_back(work);
            drop(state);
            self.has_work.notify_one();
            return Ok(());
        }
        drop(state);
        let threads = self.clone();
        let serve = move || {
            work();
            while let Some(work) = threads.next() {
                work();
            }
        };
        let started = thread::Builder::new().name("algal".into()).stack_size(STACK_BYTES).spawn(serve);
        started
            .map(drop)
            .map_err(|error| Error::new(ErrorCode::IoFailed, format!("cannot start a thread: {error}")))
    }

    fn next(&self) -> Option<Work> {
        let mut state = locked(&self.state);
        state.idle += 1;
        let waited = self.has_work.wait_timeout_while(state, LONGEST_IDLE, |state| state.queue.is_empty());
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.idle -= 1;
        state.queue.pop_front()
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
