//! The replies that held no answer. A receipt has no place for one, and the next attempt shows it to the model.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use algal_contract::{Digest, Text};
use algal_runtime::Request;

/// More than can be between their attempts at once. Those of requests with no attempt left make room in time.
const KEPT: usize = 256;
/// A reply that rambles to its limit is not worth sending back whole.
const LONGEST_BYTES: usize = 8_192;

#[derive(Default)]
pub(super) struct Drafts(Mutex<VecDeque<((Digest, Text), Draft)>>);

pub(super) struct Draft {
    pub(super) text: String,
    pub(super) fault: String,
}

impl Drafts {
    pub(super) fn keep(&self, request: &Request, text: &str, fault: String) {
        self.take(request);
        let mut drafts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        drafts.truncate(KEPT);
        let text = text[..text.floor_char_boundary(LONGEST_BYTES)].into();
        drafts.push_front(((request.digest, request.path.clone()), Draft { text, fault }));
    }

    pub(super) fn take(&self, request: &Request) -> Option<Draft> {
        let mut drafts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let at = drafts
            .iter()
            .position(|((digest, path), _)| *digest == request.digest && *path == request.path)?;
        drafts.remove(at).map(|(_, draft)| draft)
    }
}
