//! What a run asks of the world: models, through executors, and host tools.

mod answer;
pub(crate) mod journal;
mod live;
mod scripted;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use algal_contract::receipt::{Effect, Usage};
use algal_contract::{Digest, Error, ErrorCode, Map, Result, Text, Value};
pub(crate) use live::{Call, Services};
pub use scripted::{ScriptedExecutor, ScriptedTool};

/// Answers model requests.
pub trait Executor: Send + Sync {
    /// The name that receipts record and routes select.
    fn id(&self) -> &str;

    /// Makes one attempt. The runtime checks the answer against the cell's contract, and does the retrying.
    fn execute(&self, request: &Request) -> Reply;

    /// Whether it answers this kind of request. By default: `agent` and `classifier`.
    fn serves(&self, kind: EffectKind) -> bool {
        matches!(kind, EffectKind::Agent | EffectKind::Classifier)
    }

    /// False if a cell's `retry` must never send it a request again, however the attempt ended.
    fn allows_retries(&self) -> bool {
        true
    }

    /// True if a request may be sent before its turn and beside others, because answering changes nothing.
    fn is_concurrent(&self) -> bool {
        false
    }

    /// A digest of how it is set up. Answers are cached under it, so without one they never are.
    fn identity(&self) -> Option<Digest> {
        None
    }

    /// True if its answers were written beforehand. A script stands in for any route that names no
    /// executor, and is never timed.
    fn is_script(&self) -> bool {
        false
    }
}

impl<E: Executor + ?Sized> Executor for Arc<E> {
    fn id(&self) -> &str {
        (**self).id()
    }

    fn execute(&self, request: &Request) -> Reply {
        (**self).execute(request)
    }

    fn serves(&self, kind: EffectKind) -> bool {
        (**self).serves(kind)
    }

    fn allows_retries(&self) -> bool {
        (**self).allows_retries()
    }

    fn is_concurrent(&self) -> bool {
        (**self).is_concurrent()
    }

    fn identity(&self) -> Option<Digest> {
        (**self).identity()
    }

    fn is_script(&self) -> bool {
        (**self).is_script()
    }
}

/// A host tool. A closure from `&ToolCall` to `Result<Value>` is one.
pub trait Tool: Send + Sync {
    /// Makes the call. The answer is an object of output ports.
    fn call(&self, call: &ToolCall) -> Reply;

    /// A digest of how it is set up, by which a journal knows it again.
    fn identity(&self) -> Option<Digest> {
        None
    }

    /// True if its answers were written beforehand. A script is never timed.
    fn is_script(&self) -> bool {
        false
    }
}

impl<F: Fn(&ToolCall) -> Result<Value> + Send + Sync> Tool for F {
    fn call(&self, call: &ToolCall) -> Reply {
        self(call).into()
    }
}

/// What a run is doing, for showing progress. None of it enters the receipt.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "`path` is that of the asking cell, and `effect` is as a receipt would record it"
)]
pub enum Activity<'a> {
    /// A request or a tool call is going out.
    Started { path: &'a str, executor: &'a str },
    /// It has ended.
    Finished { path: &'a str, effect: &'a Effect },
    /// The cache or an earlier run has answered in place of an executor.
    Reused { path: &'a str, effect: &'a Effect },
    /// A request was sent before its turn, and the run never came to it.
    Unused { path: &'a str, effect: &'a Effect },
}

/// The kinds of model request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EffectKind {
    /// Free generation.
    Agent,
    /// A choice among labels.
    Classifier,
    /// An approval.
    Gate,
    /// Answers to named questions. Log compaction and reranking ask these too.
    Decide,
    /// A search.
    Recall,
}

impl EffectKind {
    /// The request's `kind`.
    pub fn as_str(self) -> &'static str {
        match self {
            EffectKind::Agent => "agent",
            EffectKind::Classifier => "classifier",
            EffectKind::Gate => "gate",
            EffectKind::Decide => "decide",
            EffectKind::Recall => "recall",
        }
    }
}

impl fmt::Display for EffectKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

/// A model request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The `algal.effect.v1` document: `prompt`, `context`, `output`, `budget`, `route` and so on.
    pub document: Value,
    /// The document's digest, which is all that the receipt keeps of it.
    pub digest: Digest,
    /// The document's `kind`.
    pub kind: EffectKind,
    /// The document's `cellId`.
    pub cell_id: Text,
    /// The full path of the asking cell. It is no part of the digest.
    pub path: Text,
    /// The cell's `maxEffectMs`. An executor should give up by then: a later reply is discarded.
    pub timeout: Option<Duration>,
}

/// A call to a host tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name.
    pub tool: Text,
    /// The values on its input ports, already checked against its signature.
    pub inputs: Map,
    /// The path of the calling cell, followed by `/t` and the turn when a model makes the call.
    pub path: Text,
    /// The digest of the request. Equal runs give equal digests.
    pub digest: Digest,
    /// The same whenever this call is repeated: `digest` or, in a durable process, one that also covers its name.
    pub idempotency_key: Digest,
    /// The cell's `maxEffectMs`. A tool should give up by then: a later reply is discarded.
    pub timeout: Option<Duration>,
}

/// How one attempt ended. All of it enters the receipt, so it must hold no secret.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply {
    /// The answer, or the error. `EFFECT_SUSPENDED` pauses the run.
    pub result: Result<Value>,
    /// False if the request must not be sent again, as when its fate is unknown.
    pub retryable: bool,
    /// True if the request may have taken effect although no answer came.
    pub uncertain: bool,
    /// What the provider says was used.
    pub usage: Option<Usage>,
    /// Whether the answer came from a cache.
    pub cached: bool,
    /// A digest of how the executor is set up.
    pub configuration_digest: Option<Digest>,
    /// The capability handles that a suspension waits on: at most 16, distinct.
    pub wake: Vec<Text>,
}

impl Reply {
    /// A plain answer.
    pub fn answer(value: impl Into<Value>) -> Reply {
        Ok(value.into()).into()
    }

    /// A failure that a cell may retry.
    pub fn error(code: ErrorCode, message: impl Into<String>) -> Reply {
        Err(Error::new(code, message)).into()
    }

    /// The answer is not ready. The run pauses, and [`crate::Runtime::resume`] asks again.
    pub fn suspend(message: impl Into<String>) -> Reply {
        Reply::error(ErrorCode::EffectSuspended, message)
    }

    /// The same reply, marked as not to be retried.
    #[must_use]
    pub fn without_retry(self) -> Reply {
        Reply { retryable: false, ..self }
    }

    /// The same reply, for a request whose fate is unknown. It is never sent again.
    #[must_use]
    pub fn uncertain(self) -> Reply {
        Reply { uncertain: true, ..self.without_retry() }
    }
}

impl From<Result<Value>> for Reply {
    fn from(result: Result<Value>) -> Reply {
        Reply {
            result,
            retryable: true,
            uncertain: false,
            usage: None,
            cached: false,
            configuration_digest: None,
            wake: Vec::new(),
        }
    }
}

/// The longest start of `text` that has at most `max` UTF-16 units.
fn cut_to_units(text: &str, max: usize) -> &str {
    let mut units = 0;
    let excess = text.char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > max
    });
    excess.map_or(text, |(end, _)| &text[..end])
}
