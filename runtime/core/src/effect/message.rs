//! What passes between a run and its executors and tools.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use algal_contract::guide::{self, Guide};
use algal_contract::image::Image;
use algal_contract::manifest::Role;
use algal_contract::receipt::Usage;
use algal_contract::{Digest, Error, ErrorCode, Map, Reason, Result, Text, Value, value};

use super::Activity;
use crate::{Cancel, Time};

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
    /// The kinds that a model answers. An approval is for a person, and a search for an index.
    pub const FOR_MODELS: [EffectKind; 3] = [EffectKind::Agent, EffectKind::Classifier, EffectKind::Decide];

    /// Whether it is one of [those](Self::FOR_MODELS).
    pub fn is_for_model(self) -> bool {
        EffectKind::FOR_MODELS.contains(&self)
    }

    pub(crate) fn named(name: &str) -> Option<EffectKind> {
        use EffectKind::{Agent, Classifier, Decide, Gate, Recall};
        [Agent, Classifier, Gate, Decide, Recall].into_iter().find(|it| it.as_str() == name)
    }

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

impl From<Role> for EffectKind {
    fn from(role: Role) -> EffectKind {
        match role {
            Role::Agent => EffectKind::Agent,
            Role::Classifier => EffectKind::Classifier,
            Role::Gate => EffectKind::Gate,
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
    /// When an `approve … within` expires. That is fixed when it is first asked for, and holds when the run is resumed.
    pub deadline: Option<Time>,
    /// The run's token. An executor should give up once it is cancelled, with any error.
    pub cancel: Cancel,
    /// Whether the answer may be `{"tool", "inputs"}`, to call one of the cell's tools.
    pub may_call_tools: bool,
    /// The latest answer of this cell that was refused, if this is a further attempt.
    pub refused: Option<Refused>,
    /// The most tokens that the reply may have. A limit on cost sets it, for an executor whose
    /// [`most_tokens`](crate::Executor::most_tokens) has no `output`.
    pub token_limit: Option<u64>,
    /// How many more attempts may follow this one.
    pub(crate) attempts_left: usize,
    pub(crate) beside: Beside,
}

/// An answer that a cell did not take.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// There is none if the executor itself could not read one.
    pub answer: Option<Value>,
    /// Why, as a receipt has it.
    pub fault: String,
}

/// What a host has for every request, and keeps out of its document.
#[derive(Clone, Default)]
pub(crate) struct Beside {
    pub(crate) guides: Option<Arc<Guides>>,
    pub(crate) images: Option<Arc<Images>>,
    pub(crate) keeper: Option<Arc<Keeper>>,
    pub(crate) observer: Option<Arc<Observer>>,
    pub(crate) hears_text: bool,
}

type Guides = dyn Fn(&str) -> Option<Guide> + Send + Sync;
type Images = dyn Fn(Digest) -> Result<Option<Vec<u8>>> + Send + Sync;
type Keeper = dyn Fn(&[u8]) -> Result<Image> + Send + Sync;
type Observer = dyn Fn(Activity) + Send + Sync;

impl fmt::Debug for Beside {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

impl Request {
    /// What the source knows of it: the order of fields, their comments, and what is read of a decision.
    pub fn guide(&self) -> Guide {
        self.beside.guides.as_ref().and_then(|guides| guides(&self.path)).unwrap_or_default()
    }

    /// The bytes of an [image](algal_contract::image::Image) in its context, if the host has them.
    pub fn image(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        self.beside.images.as_ref().map_or(Ok(None), |images| images(digest))
    }

    /// Whether anyone waits for [`Activity::Text`].
    pub fn wants_text(&self) -> bool {
        self.beside.hears_text
    }

    /// Tells the run's observer how the attempt is going. It must hold no secret.
    pub fn tell(&self, activity: Activity) {
        // An abandoned request can go on long after its run.
        self.beside
            .observer
            .iter()
            .filter(|_| !self.cancel.is_cancelled())
            .for_each(|observer| observer(activity));
    }

    /// Tells this attempt from every other of its run.
    pub(crate) fn turn(&self) -> Digest {
        value!([&self.path, self.digest, self.attempts_left]).digest()
    }

    /// False for an earlier decision that lacks numbers which this one needs.
    pub(crate) fn can_reuse(&self, answer: &Value) -> bool {
        let sources =
            answer.get(guide::SOURCES).and_then(Value::as_map).filter(|_| self.kind == EffectKind::Decide);
        sources.is_none_or(|sources| sources.values().all(|it| it.as_str() != Some(guide::UNMEASURED)))
            || self.guide().label_suffices
    }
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
    /// Whether the tool is one that writes.
    pub is_write: bool,
    /// Whether an `agent` chose it, or a program that calls it. Its model then reads the message of a failure.
    pub is_for_agent: bool,
    /// The same whenever this call is repeated, as when a run is resumed or recovered. A write of another run, or
    /// of a process with another name, has another.
    pub idempotency_key: Digest,
    /// The cell's `maxEffectMs`. A tool should give up by then: a later reply is discarded.
    pub timeout: Option<Duration>,
    /// The run's token. A read should give up once it is cancelled, with any error. A write should finish: one that
    /// gives up with [`Cancel::check`] or [`Reply::cancelled`] is recorded as having no known outcome.
    pub cancel: Cancel,
    pub(crate) beside: Beside,
}

impl ToolCall {
    /// The bytes of an [`Image`] in its inputs, if the host has them.
    pub fn image(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        self.beside.images.as_ref().map_or(Ok(None), |images| images(digest))
    }

    /// Has the host keep these bytes, and gives the image to answer with.
    pub fn keep_image(&self, bytes: &[u8]) -> Result<Image> {
        let nowhere = || Err(Error::new(ErrorCode::ToolFailed, "the host has nowhere to keep an image"));
        self.beside.keeper.as_ref().map_or_else(nowhere, |keep| keep(bytes))
    }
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
    /// Set if the request was never sent or was refused before any work, to how long the refusal is known to last.
    pub not_taken: Option<Duration>,
    /// Whether a failure with no `usage` has cost nothing. By default it has only if the request was not taken, is put
    /// off or has nobody to answer it. The words of its message never decide that.
    pub is_free: Option<bool>,
    /// What the provider says was used.
    pub usage: Option<Usage>,
    /// Of the tokens read, those that came from the provider's cache. It bears on the cost, and is in no receipt.
    pub cached_input: u64,
    /// The same for those that went into that cache.
    pub cache_write: u64,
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

    /// A tool's answer is not due before `end`. A process waits for that as it does for a timer, and then calls again.
    pub fn sleep_until(end: crate::Time) -> Reply {
        Err(Reason::Sleeping { until: &end.to_string() }.into()).into()
    }

    /// The call was given up because its run was cancelled.
    pub fn cancelled() -> Reply {
        Err(Reason::Cancelled.into()).into()
    }

    /// The same reply, marked as not to be retried.
    #[must_use]
    pub fn without_retry(self) -> Reply {
        Reply { retryable: false, ..self }
    }

    /// The same failure, for a request that was never sent or was refused before any work, as in an outage. A process
    /// does not fail of it, but waits, and a worker sends it again no sooner than after `wait`.
    #[must_use]
    pub fn not_taken(self, wait: Duration) -> Reply {
        Reply { not_taken: Some(wait), ..self }
    }

    /// The same reply, for a request whose fate is unknown. It is never sent again, and if it is a write, the run
    /// stops.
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
            not_taken: None,
            is_free: None,
            usage: None,
            cached_input: 0,
            cache_write: 0,
            cached: false,
            configuration_digest: None,
            wake: Vec::new(),
        }
    }
}
