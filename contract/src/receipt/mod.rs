//! The record of one run: `algal.run.v1`.
//!
//! Reading a receipt and writing it again gives the same value, so two receipts are equal exactly when
//! their canonical forms are.

mod parts;
mod read;
mod stream;
mod words;
mod write;

use std::collections::BTreeMap;

pub use parts::{CellRecord, Effect, Event, Failure, SlotUse, Usage, Work};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use words::{EventKind, Outcome, SlotAccess, Status};

pub use crate::error::MAX_MESSAGE_UNITS;
use crate::{Digest, Error, ErrorCode, Map, Measures, Reason, Result, Text, Value};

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
/// The most handles that one suspension may wait on.
pub const MAX_WAKE: usize = 16;
/// The most values in a receipt.
pub const MAX_VALUES: u32 = 1_000_000;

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

    /// Whether the run is suspended because its host cancelled it.
    pub fn is_cancelled(&self) -> bool {
        self.outcome == Outcome::Suspended && self.effects.last().is_some_and(Effect::is_cancellation)
    }

    /// Whether the run is suspended because its host's limit on cost or calls had no room for a request.
    pub fn is_out_of_allowance(&self) -> bool {
        let error = self.effects.last().and_then(|effect| effect.result.as_ref().err());
        self.outcome == Outcome::Suspended
            && error.and_then(crate::Reason::of) == Some(crate::Reason::AllowanceSpent)
    }

    /// The error of the write with no known outcome that stopped the run, if one did.
    pub fn uncertain_write(&self) -> Option<&Error> {
        self.effects.last().filter(|effect| effect.is_uncertain_write())?.result.as_ref().err()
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
    Err(Error::new(code, Reason::ReceiptTooLarge { excess: &excess }.to_string()))
}

impl Serialize for Effect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Effect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Effect, D::Error> {
        Effect::parse(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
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
