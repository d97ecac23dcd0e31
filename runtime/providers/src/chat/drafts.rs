//! The replies that held no answer. A receipt has no place for one, and the next attempt shows it to the model.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use algal_contract::{Digest, Text};
use algal_runtime::Request;

/// More than can be between their attempts at once. Those of requests with no attempt left make room in time.
const KEPT: usize = 256;
/// A reply that rambles to its limit is not worth sending back whole.
const LONGEST_BYTES: usize = 8_192;

/// A request's digest and path, or the stage of a dialogue, whose attempts are cells of their own.
type Key = (Digest, Option<Text>);

#[derive(Default)]
pub(super) struct Drafts(Mutex<VecDeque<(Key, Draft)>>);

#[derive(Clone)]
pub(super) struct Draft {
    pub(super) text: String,
    pub(super) fault: String,
}

impl Drafts {
    pub(super) fn keep(&self, request: &Request, stage: Option<Digest>, text: &str, fault: String) {
        let draft = Draft { text: clipped(text).into(), fault };
        for key in stage.map(|stage| (stage, None)).into_iter().chain([key(request)]) {
            self.remove(&key);
            let mut drafts = self.all();
            drafts.truncate(KEPT);
            drafts.push_front((key, draft.clone()));
        }
    }

    pub(super) fn take(&self, request: &Request) -> Option<Draft> {
        self.remove(&key(request))
    }

    pub(super) fn of(&self, request: &Request) -> Option<Draft> {
        self.find(&key(request))
    }

    /// It stays, since each later attempt shows it again.
    pub(super) fn at(&self, stage: Digest) -> Option<Draft> {
        self.find(&(stage, None))
    }

    pub(super) fn forget(&self, stage: Digest) {
        self.remove(&(stage, None));
    }

    fn find(&self, key: &Key) -> Option<Draft> {
        self.all().iter().find(|(other, _)| other == key).map(|(_, draft)| draft.clone())
    }

    fn remove(&self, key: &Key) -> Option<Draft> {
        let mut drafts = self.all();
        let at = drafts.iter().position(|(other, _)| other == key)?;
        drafts.remove(at).map(|(_, draft)| draft)
    }

    fn all(&self) -> MutexGuard<'_, VecDeque<(Key, Draft)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(request: &Request) -> Key {
    (request.digest, Some(request.path.clone()))
}

pub(super) fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_BYTES)]
}
