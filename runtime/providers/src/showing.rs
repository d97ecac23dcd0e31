//! Passing a reply's text on as it comes, with no reasoning and no credential in it.

use std::cell::Cell;

use algal_prompt::visible;
use algal_runtime::{Activity, Request};

use crate::Secrets;

/// Each look reads the whole text. So the next waits until that has grown by this part, which keeps the time linear.
const LOOKS_PER_LENGTH: usize = 256;

pub(crate) struct Showing<'a> {
    request: &'a Request,
    secrets: &'a Secrets,
    /// The bytes that have been passed on.
    shown: Cell<usize>,
    /// The length of the reply at the last look.
    seen: Cell<usize>,
}

impl<'a> Showing<'a> {
    pub(crate) fn new(request: &'a Request, secrets: &'a Secrets) -> Showing<'a> {
        Showing { request, secrets, shown: Cell::new(0), seen: Cell::new(0) }
    }

    pub(crate) fn so_far(&self, reply: &str) {
        if reply.len() > self.seen.get() + self.seen.get() / LOOKS_PER_LENGTH {
            self.seen.set(reply.len());
            self.show(&self.secrets.redact_so_far(visible(reply)));
        }
    }

    pub(crate) fn whole(&self, reply: &str) {
        self.show(&self.secrets.redact(visible(reply)));
    }

    fn show(&self, safe: &str) {
        if let Some(text) = safe.get(self.shown.get()..).filter(|more| !more.is_empty()) {
            self.request.tell(Activity::Text { path: &self.request.path, text });
            self.shown.set(safe.len());
        }
    }
}
