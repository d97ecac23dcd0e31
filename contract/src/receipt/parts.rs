//! The parts of a receipt.

use super::{EventKind, SlotAccess, Status};
use crate::dialogue::EXPIRES_AT;
use crate::{Digest, Error, ErrorCode, List, Map, Reason, Result, Text, Value};

/// What became of one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellRecord {
    /// How it ended.
    pub status: Status,
    /// The units that it and its children spent.
    pub work: u64,
    /// The values that it produced, by port.
    pub outputs: Option<Map>,
    /// Why it failed.
    pub failure: Option<Error>,
    /// The digest of its last request.
    pub effect_digest: Option<Digest>,
    /// A model's tool log: `{"fn", "inputs", "output"}` for each call.
    pub tool_calls: Option<List>,
    /// The label that a shadowed classifier chose, when that was not the one taken.
    pub shadow_out: Option<Value>,
    /// The rounds of a `repeat`, when more than one.
    pub rounds: Option<u64>,
    /// The items of an `each`, when it had any.
    pub items: Option<u64>,
    /// The transport through which its child was fetched.
    pub via: Option<Text>,
    /// The slot that it read or wrote.
    pub slot: Option<SlotUse>,
}

impl CellRecord {
    /// A record with only this status.
    pub fn new(status: Status) -> CellRecord {
        CellRecord {
            status,
            work: 0,
            outputs: None,
            failure: None,
            effect_digest: None,
            tool_calls: None,
            shadow_out: None,
            rounds: None,
            items: None,
            via: None,
            slot: None,
        }
    }

    /// The value produced on `port`.
    pub fn output(&self, port: &str) -> Option<&Value> {
        self.outputs.as_ref()?.get(port)
    }
}

/// A `slot` cell's access.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotUse {
    /// The slot's name.
    pub name: Text,
    /// Whether it was read or written.
    pub mode: SlotAccess,
}

/// One model attempt or host tool call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    /// The digest of the request. The request itself is not recorded; replay rebuilds it.
    pub request_digest: Digest,
    /// The id of the executor, or `tool:` and the name of the tool.
    pub executor: Text,
    /// The raw answer, or the error that the executor reported.
    pub result: Result<Value>,
    /// False when the request must not be sent again.
    pub retryable: bool,
    /// What the provider says was used.
    pub usage: Option<Usage>,
    /// Whether the answer came from a cache.
    pub cached: bool,
    /// The executor's claim about how it was set up.
    pub configuration_digest: Option<Digest>,
    /// The capability handles that a suspension waits on.
    pub wake: Vec<Text>,
}

impl Effect {
    /// The name of the tool, if this is a call of one.
    pub fn tool(&self) -> Option<&str> {
        // A call that a person has settled says so after the name.
        self.executor.strip_prefix("tool:")?.split(' ').next()
    }

    /// Whether this is a write whose outcome is unknown. Nothing handles that failure, so it is a run's last effect.
    pub fn is_uncertain_write(&self) -> bool {
        self.tool().is_some() && self.result.as_ref().is_err_and(Error::is_uncertain_write)
    }

    /// Whether this is the call at which a cancelled run stopped.
    pub fn is_cancellation(&self) -> bool {
        self.result.as_ref().is_err_and(|Error { code, message }| {
            let cause = message.rsplit_once(EXPIRES_AT).map_or(&**message, |(cause, _)| cause);
            matches!(Reason::of(&Error::new(*code, cause)), Some(Reason::Cancelled | Reason::CutOff))
        })
    }

    /// Whether this is a request that was [cut off](Reason::CutOff) at an executor which can act.
    pub fn is_cut_off(&self) -> bool {
        self.result.as_ref().is_err_and(|error| Reason::of(error) == Some(Reason::CutOff))
    }

    /// Whether this effect suspended the run.
    pub fn is_suspension(&self) -> bool {
        self.result.as_ref().is_err_and(|error| error.code == ErrorCode::EffectSuspended)
    }
}

/// A provider's report on one attempt.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The model that answered.
    pub model: Option<Text>,
    /// Tokens read.
    pub tokens_in: Option<u64>,
    /// Tokens written.
    pub tokens_out: Option<u64>,
}

/// One line of the event log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Its position, from 0.
    pub seq: u64,
    /// What happened.
    pub kind: EventKind,
    /// The cell concerned.
    pub path: Option<Text>,
    /// The root manifest's digest on `run.start`; the request's on `effect`.
    pub digest: Option<Digest>,
    /// The outcome, on `run.end`.
    pub outcome: Option<Text>,
}

/// The counters of a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    /// Cell activations at any depth.
    pub steps: u64,
    /// Executor attempts.
    pub agent_calls: u64,
    /// Work units.
    pub units: u64,
}

/// The failure that ended a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Its code and message.
    pub error: Error,
    /// The innermost cell or child run in which it arose.
    pub path: Option<Text>,
}
