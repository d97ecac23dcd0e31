//! The record of one run: `algal.run.v1`.
//!
//! Reading a receipt and writing it again gives the same value, so two receipts are equal exactly when
//! their canonical forms are.

mod read;
mod stream;
mod write;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Digest, Error, ErrorCode, List, Map, Measures, Result, Text, Value};

/// The `contract` of every receipt.
pub const CONTRACT: &str = "algal.run.v1";
/// The `runtime.name` of every receipt.
pub const RUNTIME_NAME: &str = "algal";
/// The `runtime.version` that a new receipt carries. It belongs to the format, not to a release.
pub const RUNTIME_VERSION: &str = "0.1.0";
/// The canonical bytes of the largest receipt.
pub const MAX_BYTES: usize = 67_108_864;
/// The canonical bytes of the largest `args`.
pub const MAX_ARGS_BYTES: usize = 1_048_576;
/// How far below the top of a receipt a value may lie.
pub const MAX_DEPTH: u16 = 64;
/// The length of a full event log.
pub const MAX_EVENTS: usize = 4_096;
/// The UTF-16 units of the longest executor id.
pub const MAX_EXECUTOR_UNITS: usize = 256;
/// The UTF-16 units of the longest model name.
pub const MAX_MODEL_UNITS: usize = 128;
/// The UTF-16 units of the longest error message in an effect.
pub const MAX_MESSAGE_UNITS: usize = 2_048;
/// The most handles that one suspension may wait on.
pub const MAX_WAKE: usize = 16;
const MAX_VALUES: u32 = 1_000_000;

/// Everything that a run did, with no clock values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// The digest that the receipt claims for its other fields. See [`Receipt::content_digest`].
    pub digest: Digest,
    /// The digest of the root manifest.
    pub manifest_digest: Digest,
    /// The key of the root manifest.
    pub manifest_key: Text,
    /// `runtime.version`.
    pub runtime_version: Text,
    /// The arguments: a map of ports for each input cell.
    pub args: Map,
    /// How the run ended.
    pub outcome: Outcome,
    /// The record of every cell that was reached, at any depth, by path.
    pub cells: BTreeMap<Text, CellRecord>,
    /// Every model attempt and host tool call, in order.
    pub effects: Vec<Effect>,
    /// The first [`MAX_EVENTS`] events.
    pub events: Vec<Event>,
    /// What the run cost.
    pub work: Work,
    /// What ended a failed run.
    pub failure: Option<Failure>,
}

impl Receipt {
    /// Reads a receipt. Its digest is not checked: see [`Receipt::is_sealed`].
    ///
    /// # Errors
    ///
    /// `PARSE_FAILED`, naming the place, for an unknown or missing field, a wrong type or a passed limit.
    pub fn parse(document: &Value) -> Result<Receipt> {
        read::receipt(document)
    }

    /// The whole document.
    pub fn to_value(&self) -> Value {
        write::receipt(self)
    }

    /// Gives `sink` the canonical text of [`to_value`](Self::to_value) in pieces, without building it.
    pub fn write(&self, mut sink: impl FnMut(&str)) {
        stream::write(self, Some(self.digest), &mut sink, None);
    }

    /// The digest of the document without its `digest` field.
    pub fn content_digest(&self) -> Digest {
        Digest::of_pieces(|sink| stream::write(self, None, sink, None))
    }

    /// Whether the `digest` field is right.
    pub fn is_sealed(&self) -> bool {
        self.digest == self.content_digest()
    }

    /// Sets the `digest` field.
    ///
    /// # Errors
    ///
    /// `BUDGET_EXHAUSTED` if the document is too large or too deep to be read back.
    pub fn seal(&mut self) -> Result<()> {
        let mut measures = Measures::default();
        let digest = Digest::of_pieces(|sink| stream::write(self, None, sink, Some(&mut measures)));
        // The `digest` member counts too.
        measures.nodes = measures.nodes.saturating_add(1);
        measures.size += r#""digest":"","#.len() + digest.to_string().len();
        check_measures(measures, ErrorCode::BudgetExhausted)?;
        self.digest = digest;
        Ok(())
    }

    /// The digest of the whole document, `digest` field included, under which a store files it.
    pub fn address(&self) -> Digest {
        Digest::of_pieces(|sink| self.write(sink))
    }

    /// The path of the innermost cell that a suspended run waits at.
    pub fn waiting_at(&self) -> Option<&Text> {
        let suspended = self.cells.iter().filter(|(_, cell)| cell.status == Status::Suspended);
        suspended.map(|(path, _)| path).max_by_key(|path| path.len())
    }

    /// The value that the cell at `path` produced on `port`.
    pub fn output(&self, path: &str, port: &str) -> Option<&Value> {
        self.cells.get(path)?.output(port)
    }
}

fn check_measures(measures: Measures, code: ErrorCode) -> Result<()> {
    let excess = if measures.depth > MAX_DEPTH {
        format!("nests deeper than {MAX_DEPTH} levels")
    } else if measures.nodes > MAX_VALUES {
        format!("holds more than {MAX_VALUES} values")
    } else if measures.size > MAX_BYTES {
        format!("exceeds {MAX_BYTES} bytes")
    } else {
        return Ok(());
    };
    Err(Error::new(code, format!("receipt {excess}")))
}

impl Serialize for Receipt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Receipt {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Receipt, D::Error> {
        Receipt::parse(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $wire:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            const WORDS: &[(&str, $name)] = &[$(($wire, $name::$variant),)*];

            /// The word that a receipt uses.
            pub fn as_str(self) -> &'static str {
                match self {
                    $($name::$variant => $wire,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    )*};
}

words! {
    /// How a run ended.
    Outcome {
        /// Every root cell has a record.
        Complete = "complete",
        /// A failure was not handled.
        Failed = "failed",
        /// An effect is waiting; the run can be resumed.
        Suspended = "suspended",
        /// No cell could run. The format allows it, but no admitted graph gives it.
        Stuck = "stuck",
    }

    /// How a cell ended.
    Status {
        /// It ran and its outputs were accepted.
        Committed = "committed",
        /// Its inputs did not arrive.
        Skipped = "skipped",
        /// It ran and failed.
        Failed = "failed",
        /// It, or a cell inside it, is waiting.
        Suspended = "suspended",
    }

    /// The direction of a slot access.
    SlotAccess {
        /// The slot was read.
        Read = "read",
        /// The slot was overwritten.
        Write = "write",
    }

    /// The kinds of event.
    EventKind {
        /// The run began.
        RunStart = "run.start",
        /// A model attempt or host tool call is about to be made.
        Effect = "effect",
        /// A cell committed.
        CellCommit = "cell.commit",
        /// A cell was skipped.
        CellSkip = "cell.skip",
        /// A cell failed.
        CellFail = "cell.fail",
        /// A cell was suspended.
        CellSuspend = "cell.suspend",
        /// The run ended.
        RunEnd = "run.end",
    }
}
