//! `algal.temporal.v1`: what passes between clients, workflows and activities. Histories hold it for as long as a
//! process lasts, so a later release must read it as it is.

pub mod activity;

use algal::process::{Attributed, Decision, Settlement};
use algal::relay::{Course, Errand, Parcel, Route, Target, Turn};
use algal::{Digest, Error, ErrorCode, Result, Text, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use temporalio_common::data_converters::{PayloadConverter, RawValue};
use temporalio_common::search_attributes::SearchAttributeKey;

pub const PROCESS: &str = "algal.process";
pub const PROGRAM: SearchAttributeKey<String> = SearchAttributeKey::keyword("AlgalProgram");
/// `person`, `mail`, `time`, `retry` or `settlement`; or [`NOTHING`] once a wait is over.
pub const WAITS_FOR: SearchAttributeKey<String> = SearchAttributeKey::keyword("AlgalWaitsFor");
/// A server refuses the SDK's way of unsetting an attribute.
pub const NOTHING: &str = "nothing";
pub const MAILBOXES: SearchAttributeKey<Vec<String>> = SearchAttributeKey::keyword_list("AlgalMailboxes");

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Contract {
    #[default]
    #[serde(rename = "algal.temporal.v1")]
    First,
}

/// A process's input. Its name is the workflow's id.
#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    pub contract: Contract,
    pub args: Value,
    /// How many requests may be under way at once.
    pub jobs: usize,
    pub program: Parcel,
}

impl Start {
    pub fn course(&self, name: &str) -> Result<Course> {
        Course::new(name, &self.program.bundle, &self.args.as_map().cloned().unwrap_or_default())
    }
}

/// Where a process stands.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// `{digest, process}`.
    pub head: Value,
    pub since: String,
    pub stage: Stage,
    pub acts: Vec<Value>,
    pub mailboxes: Vec<Digest>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Stage {
    Running,
    /// With the members that `pending` gives.
    Asking(Value),
    Waiting {
        what: String,
        reason: String,
    },
    Uncertain {
        executor: Text,
        key: Digest,
        location: Option<String>,
        reason: String,
    },
    Ended,
    /// Its workflow was closed before it had ended. `calls` tells of the tools that no receipt does.
    Abandoned {
        cause: String,
        calls: Vec<String>,
    },
}

impl Stage {
    pub fn waits_for(&self) -> Option<&str> {
        match self {
            Stage::Asking(_) => Some("person"),
            Stage::Waiting { what, .. } => Some(what),
            Stage::Uncertain { .. } => Some("settlement"),
            Stage::Running | Stage::Ended | Stage::Abandoned { .. } => None,
        }
    }
}

/// Something of a workflow's that may be too large for one payload.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Document {
    Status,
    Errand(Turn),
}

/// Some of a document's JSON. `digest` is that of the whole, which may change between two queries.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub text: String,
    pub length: usize,
    pub digest: Digest,
}

#[derive(Serialize, Deserialize)]
pub struct Decide {
    pub proposal: Digest,
    pub approve: bool,
    pub by: Option<String>,
    pub note: Option<String>,
}

impl Decide {
    pub fn signed(&self) -> Attributed<Decision> {
        let what = if self.approve { Decision::Approve } else { Decision::Deny };
        Attributed { what, by: self.by.clone(), note: self.note.clone() }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Settle {
    pub key: Digest,
    pub outcome: Fate,
    pub by: Option<String>,
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Done(Value),
    NotDone,
    Failed,
}

impl Settle {
    pub fn new(key: Digest, Attributed { what, by, note }: Attributed<Settlement>) -> Settle {
        let outcome = match what {
            Settlement::Done(output) => Fate::Done(output),
            Settlement::NotDone => Fate::NotDone,
            Settlement::Failed => Fate::Failed,
        };
        Settle { key, outcome, by, note }
    }

    pub fn signed(&self) -> Attributed<Settlement> {
        let what = match &self.outcome {
            Fate::Done(output) => Settlement::Done(output.clone()),
            Fate::NotDone => Settlement::NotDone,
            Fate::Failed => Settlement::Failed,
        };
        Attributed { what, by: self.by.clone(), note: self.note.clone() }
    }
}

/// How a validator turns away a decision that is on record already, so that repeats never fill a history.
pub const REPEATED: &str = "this decision was made before, and nothing has changed";

/// A signal's input. A handler takes it undecoded: the SDK fails the workflow's task for one that it cannot decode, and
/// the signal stays in the history, so every later task would fail too.
pub fn signal<T: Serialize + 'static>(input: &T) -> RawValue {
    RawValue::from_value(input, &PayloadConverter::default())
}

/// `None` for anything but one payload that holds a `T`.
pub fn signalled<T: DeserializeOwned>(input: &RawValue) -> Option<T> {
    let [payload] = &input.payloads[..] else { return None };
    serde_json::from_slice(&payload.data).ok()
}

/// An activity's input.
#[derive(Serialize, Deserialize)]
pub struct Call {
    /// The digest of the workflow's parcel.
    pub program: Digest,
    pub repeatable: bool,
    pub errand: Carried,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Carried {
    Whole(Box<Errand>),
    /// The activity asks the workflow for it, which keeps it out of the history.
    ByTurn(Turn),
}

#[derive(Serialize, Deserialize)]
pub struct Routing {
    pub program: Digest,
    pub route: Route,
}

/// Who makes a call, and the task queue that holds it to a rate, if one does.
#[derive(Clone, Serialize, Deserialize)]
pub struct Way {
    pub target: Target,
    pub queue: Option<String>,
}

/// An error as `CODE: message`, which reads well in Temporal's own tools.
pub fn spelled(error: Error) -> String {
    format!("{}: {}", error.code.as_str(), error.message)
}

pub fn unspelled(text: &str) -> Error {
    let coded =
        text.split_once(": ").and_then(|(code, message)| Some(Error::new(ErrorCode::parse(code)?, message)));
    coded.unwrap_or_else(|| Error::new(ErrorCode::IoFailed, text))
}
