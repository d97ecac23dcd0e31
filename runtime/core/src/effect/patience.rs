//! Waiting for a call no longer than its time limit and a cancellation allow.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use algal_contract::{Error, ErrorCode, Reason, Result};

use super::{Call, Reply};
use crate::Cancel;

/// How long a call that should stop is given to end what it started, before it is abandoned.
const WIND_DOWN: Duration = Duration::from_millis(250);

/// What can end the wait for a call.
#[derive(Clone, Copy)]
pub(super) struct Patience<'a> {
    pub(super) limit: Option<Duration>,
    pub(super) cancel: Option<&'a Cancel>,
}

enum Event {
    /// With no reply if it came too late.
    Ended(thread::Result<Option<Reply>>),
    Cancelled,
}

impl Patience<'_> {
    pub(super) fn is_endless(self) -> bool {
        self.limit.is_none() && self.cancel.is_none()
    }

    /// Makes a call on a thread of its own, since only that lets a run walk away from one that hangs.
    pub(super) fn wait_for(self, call: Call, work: impl FnOnce() -> Reply + Send + 'static) -> Result<Reply> {
        self.wait_or(|limit| call.timed_out(limit), work)
    }

    /// The same, with the reply that `late` gives once the limit has passed.
    pub(super) fn wait_or(
        self,
        late: impl FnOnce(Duration) -> Reply,
        work: impl FnOnce() -> Reply + Send + 'static,
    ) -> Result<Reply> {
        let reply = self.reply_of(work)?;
        let reply = reply.or_else(|| self.limit.filter(|_| !self.is_cancelled()).map(late));
        Ok(reply.map_or_else(Reply::cancelled, |reply| self.unless_cancelled(reply)))
    }

    /// The cancellation may have caused a failure, so a `retry` or a failure edge must not see it.
    pub(super) fn unless_cancelled(self, reply: Reply) -> Reply {
        if reply.result.is_ok() || !self.is_cancelled() {
            return reply;
        }
        Reply { result: Err(Reason::Cancelled.into()), uncertain: false, wake: Vec::new(), ..reply }
    }

    fn is_cancelled(self) -> bool {
        self.cancel.is_some_and(Cancel::is_cancelled)
    }

    fn reply_of(self, work: impl FnOnce() -> Reply + Send + 'static) -> Result<Option<Reply>> {
        let (sender, events) = mpsc::channel();
        let (limit, waker) = (self.limit, sender.clone());
        let _waiting = self.cancel.map(|cancel| cancel.on_cancel(move || _ = waker.send(Event::Cancelled)));
        let timed_work = move || {
            let start = Instant::now();
            let reply = panic::catch_unwind(AssertUnwindSafe(work));
            let is_in_time = limit.is_none_or(|limit| start.elapsed() < limit);
            // Nobody listens any more if the call was abandoned.
            _ = sender.send(Event::Ended(reply.map(|reply| is_in_time.then_some(reply))));
        };
        thread::Builder::new()
            .spawn(timed_work)
            .map_err(|error| Error::new(ErrorCode::Internal, format!("cannot start a thread: {error}")))?;
        let mut wait = limit.map_or(Duration::MAX, |limit| limit + WIND_DOWN);
        loop {
            match self.cancel.map_or_else(|| events.recv_timeout(wait).ok(), |it| it.receive(&events, wait)) {
                // A panic surfaces as it would with no thread.
                Some(Event::Ended(reply)) => {
                    return Ok(reply.unwrap_or_else(|cause| panic::resume_unwind(cause)));
                }
                Some(Event::Cancelled) => wait = WIND_DOWN,
                None => return Ok(None),
            }
        }
    }
}
