//! A thread for each job under way. One that has finished waits a while for the next, which is cheaper than starting.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use algal::{Error, ErrorCode};

use crate::failure::Result;

const LONGEST_IDLE: Duration = Duration::from_secs(10);
/// As much as a main thread has. Only what is used takes memory.
const STACK_BYTES: usize = 8 << 20;

/// It must call its argument once, just before it tells of its end, so that its caller's next job gets the same thread.
type Work = Box<dyn FnOnce(&dyn Fn()) + Send>;

#[derive(Default)]
pub(crate) struct Threads {
    /// The last is taken first, since its caches are the warmest.
    idle: Mutex<Vec<(ThreadId, Sender<Work>)>>,
}

impl Threads {
    pub(crate) fn run(self: &Arc<Self>, work: Work) -> algal::Result<()> {
        let idle = locked(&self.idle).pop();
        let sender = idle.map_or_else(|| self.start(), |(_, sender)| Ok(sender))?;
        sender.send(work).map_err(|_| Error::new(ErrorCode::Internal, "a thread has crashed"))
    }

    fn start(self: &Arc<Self>) -> algal::Result<Sender<Work>> {
        let (sender, queue) = mpsc::channel();
        let (threads, own) = (self.clone(), sender.clone());
        spawn(move || threads.serve(&own, &queue)).map(|()| sender)
    }

    fn serve(&self, own: &Sender<Work>, queue: &Receiver<Work>) {
        let id = thread::current().id();
        loop {
            match queue.recv_timeout(LONGEST_IDLE) {
                Ok(work) => work(&|| locked(&self.idle).push((id, own.clone()))),
                // If it is no longer listed, its next work is on the way.
                Err(_) if locked(&self.idle).extract_if(.., |(other, _)| *other == id).count() > 0 => return,
                Err(_) => {}
            }
        }
    }
}

/// Does work that is no [`Job`](crate::Job), such as a replay, on a new thread, and hands `then` what it gives.
pub fn aside<T>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
    then: impl FnOnce(Result<T>) + Send + 'static,
) -> Result<()> {
    Ok(spawn(move || then(surviving(work)))?)
}

/// A panic becomes a failure, so that its caller is not left waiting.
pub(crate) fn surviving<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let crash = |_| Err(Error::new(ErrorCode::Internal, "ALGAL crashed; standard error says where").into());
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(crash)
}

fn spawn(work: impl FnOnce() + Send + 'static) -> algal::Result<()> {
    let started = thread::Builder::new().name("algal".into()).stack_size(STACK_BYTES).spawn(work);
    started
        .map(drop)
        .map_err(|error| Error::new(ErrorCode::IoFailed, format!("cannot start a thread: {error}")))
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
