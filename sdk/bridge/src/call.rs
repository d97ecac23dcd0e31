//! A call that is handed to the language, and answered from there at any later time.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};

use algal::{Activity, Digest, Request, Value};

/// A call to one of the language's tools or executors. Dropping it unanswered counts as an exception.
pub struct Call {
    id: u64,
    details: Value,
    request: Option<Box<Request>>,
    answers: Sender<Heard>,
}

/// How a function ended.
#[derive(Clone, Debug)]
pub enum Answer {
    /// It returned.
    Value {
        /// For a tool, an object of its result's fields. For an executor, what the model wrote, as text or parsed.
        value: Value,
        /// Null, or `{model?, tokensIn?, tokensOut?}` from an executor.
        usage: Value,
    },
    /// It failed on purpose, having changed nothing. The message goes in the receipt, with credentials masked.
    Failed(String),
    /// Its service is out, and nothing was done. A process or a batch tries again, no sooner than after this long.
    Unavailable(String, std::time::Duration),
    /// It raised anything else, or returned what JSON has no form for. A write is then uncertain.
    ///
    /// This is the name of the exception's type, and not its text, which may hold a secret.
    Raised(String),
    /// It was never called, since the job has been cancelled.
    NotBegun,
}

pub(crate) enum Heard {
    Answer(Answer),
    Cancelled,
}

impl Call {
    pub(crate) fn new(
        details: Value,
        request: Option<Request>,
    ) -> (Call, Sender<Heard>, mpsc::Receiver<Heard>) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let ((answers, heard), request) = (mpsc::channel(), request.map(Box::new));
        let call =
            Call { id: NEXT.fetch_add(1, Ordering::Relaxed), details, request, answers: answers.clone() };
        (call, answers, heard)
    }

    /// What [`Message::Withdrawn`](crate::Message::Withdrawn) knows it by.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// `{kind, name, path, timeoutMs?}` and, by `kind`:
    ///
    /// | `kind` | Other members |
    /// | --- | --- |
    /// | `tool` | `inputs` by their names in the source, `effect` (`read` or `write`), `idempotencyKey` |
    /// | `executor` | `messages` (each `{role, content}`), `schema?`, `images` (each `{digest, mediaType}`), `wantsText`, and the `document` that a command would get |
    pub fn details(&self) -> &Value {
        &self.details
    }

    /// Only the first answer counts, and none once the call is withdrawn.
    pub fn answer(&self, answer: Answer) {
        _ = self.answers.send(Heard::Answer(answer));
    }

    /// Passes on more of an executor's text answer, if anyone follows the job.
    pub fn text(&self, text: &str) {
        if let Some(request) = self.request.as_ref().filter(|request| request.wants_text()) {
            request.tell(Activity::Text { path: &request.path, text });
        }
    }

    /// The bytes of one of an executor's `images`.
    pub fn image(&self, digest: &str) -> crate::Result<Option<Vec<u8>>> {
        let wanted = self.request.as_ref().zip(Digest::parse(digest));
        Ok(wanted.map(|(request, digest)| request.image(digest)).transpose()?.flatten())
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.answer(Answer::Raised("an exception".into()));
    }
}
