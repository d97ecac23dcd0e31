//! Work that is under way on another thread, and what it sends to its caller.

use std::sync::{Arc, Mutex};

use algal::{Cancel, Value};

use crate::call::Call;
use crate::failure::Result;
use crate::finished::Finished;
use crate::threads::locked;

/// Work that is under way. Dropping this does not stop it.
///
/// Each function that starts one takes these `settings`, or null:
///
/// | Member | Meaning |
/// | --- | --- |
/// | `events` | send [`Message::Event`], and stream text |
/// | `jobs` | how many requests, rows or processes may be under way at once, up to 64 |
/// | `cache` | keep the answers of endpoints in the store, and use them again |
/// | `maxCost`, `maxCalls` | suspend at the request that could pass these dollars, or these model calls |
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) cancel: Cancel,
}

impl Job {
    /// Has it stop at the first call that it cannot finish. A write that is under way is waited for, so its calls must
    /// still be answered until [`Message::Done`].
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Whether it has been told to.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }
}

/// What a job's callback is given, from any thread but one at a time. The callback should only queue it.
pub enum Message {
    /// One of `algal::client::event`. A batch sends only `{event: "progress", done, failed, reused, total, cost}`, and
    /// a worker only `{event: "process", process}`.
    Event(Value),
    /// Something for the language's log, such as a provider's reason for an error. It has no credential in it, and may
    /// be about another job of the project.
    Notice(String),
    /// A function must be called.
    Call(Call),
    /// The call with this id is no longer waited for, and its function may be stopped. That is never a write.
    Withdrawn(u64),
    /// The last message. The callback is dropped after it.
    Done(Result<Output>),
}

/// What a job gives.
pub enum Output {
    /// For a run.
    Run(Box<Finished>),
    /// For anything else.
    Value(Value),
}

type Callback = Box<dyn Fn(Message) + Send>;

/// An abandoned call can outlast its job, and must then reach nobody.
pub(crate) struct Outbox(Mutex<Option<Callback>>);

impl Outbox {
    pub(crate) fn new(callback: Callback) -> Arc<Outbox> {
        Arc::new(Outbox(Mutex::new(Some(callback))))
    }

    pub(crate) fn send(&self, message: Message) {
        let (mut callback, is_last) = (locked(&self.0), matches!(message, Message::Done(_)));
        if let Some(callback) = &*callback {
            callback(message);
        }
        callback.take_if(|_| is_last);
    }
}
