//! From the typed receipt to its document. Members are listed in canonical order, which saves a sort.

use super::{CONTRACT, CellRecord, Effect, Event, Failure, RUNTIME_NAME, Receipt, SlotUse, Usage, Work};
use crate::{Digest, Error, Map, Value, value};

/// A record's keys in canonical order, each with its value if it has one.
pub(super) type Members<const N: usize> = [(&'static str, Option<Value>); N];

pub(super) fn receipt(receipt: &Receipt) -> Value {
    let cells: Map = receipt.cells.iter().map(|(path, record)| (path.clone(), record.to_value())).collect();
    let effects = receipt.effects.iter().map(Effect::to_value).collect();
    let events = receipt.events.iter().map(|event| Value::of_present(event.members())).collect();
    document(receipt, Some(receipt.digest), [cells.into(), effects, events])
}

/// The document with no cell, effect or event.
pub(super) fn frame(receipt: &Receipt, digest: Option<Digest>) -> Value {
    document(receipt, digest, [value!({}), value!([]), value!([])])
}

fn document(receipt: &Receipt, digest: Option<Digest>, [cells, effects, events]: [Value; 3]) -> Value {
    Value::of_present([
        ("args", some(&receipt.args)),
        ("cells", Some(cells)),
        ("contract", some(CONTRACT)),
        ("digest", digest.map(Value::from)),
        ("effects", Some(effects)),
        ("events", Some(events)),
        ("failure", receipt.failure.as_ref().map(Failure::to_value)),
        ("manifestDigest", some(receipt.manifest_digest)),
        ("manifestKey", some(&receipt.manifest_key)),
        ("outcome", some(receipt.outcome.as_str())),
        ("runtime", Some(value!({ "name": RUNTIME_NAME, "version": &receipt.runtime_version }))),
        ("work", Some(receipt.work.to_value())),
    ])
}

impl CellRecord {
    /// The record as a receipt holds it.
    pub fn to_value(&self) -> Value {
        Value::of_present(self.members())
    }

    pub(super) fn members(&self) -> Members<11> {
        [
            ("effectDigest", self.effect_digest.map(Value::from)),
            ("failure", self.failure.as_ref().map(Error::to_value)),
            ("items", self.items.map(Value::from)),
            ("outputs", self.outputs.as_ref().map(Value::from)),
            ("rounds", self.rounds.map(Value::from)),
            ("shadowOut", self.shadow_out.clone()),
            ("slot", self.slot.as_ref().map(SlotUse::to_value)),
            ("status", some(self.status.as_str())),
            ("toolCalls", self.tool_calls.clone().map(Value::from)),
            ("via", self.via.as_ref().map(Value::from)),
            ("work", some(self.work)),
        ]
    }
}

impl SlotUse {
    /// `{"mode", "name"}`.
    pub fn to_value(&self) -> Value {
        value!({ "mode": self.mode.as_str(), "name": &self.name })
    }
}

impl Effect {
    /// The record as a receipt holds it.
    pub fn to_value(&self) -> Value {
        Value::of_present(self.members())
    }

    pub(super) fn members(&self) -> Members<9> {
        [
            ("cached", self.cached.then_some(Value::Bool(true))),
            ("configurationDigest", self.configuration_digest.map(Value::from)),
            ("error", self.result.as_ref().err().map(Error::to_value)),
            ("executor", some(&self.executor)),
            ("output", self.result.as_ref().ok().cloned()),
            ("requestDigest", some(self.request_digest)),
            ("retryable", (!self.retryable).then_some(Value::Bool(false))),
            ("usage", self.usage.as_ref().map(Usage::to_value)),
            ("wake", (!self.wake.is_empty()).then(|| self.wake.iter().collect())),
        ]
    }
}

impl Usage {
    fn to_value(&self) -> Value {
        Value::of_present([
            ("model", self.model.as_ref().map(Value::from)),
            ("tokensIn", self.tokens_in.map(Value::from)),
            ("tokensOut", self.tokens_out.map(Value::from)),
        ])
    }
}

impl Event {
    pub(super) fn members(&self) -> Members<5> {
        [
            ("digest", self.digest.map(Value::from)),
            ("kind", some(self.kind.as_str())),
            ("outcome", self.outcome.as_ref().map(Value::from)),
            ("path", self.path.as_ref().map(Value::from)),
            ("seq", some(self.seq)),
        ]
    }
}

impl Work {
    /// `{"agentCalls", "steps", "units"}`.
    pub fn to_value(&self) -> Value {
        value!({ "agentCalls": self.agent_calls, "steps": self.steps, "units": self.units })
    }
}

impl Failure {
    /// `{"code", "message", "path"}`.
    pub fn to_value(&self) -> Value {
        Value::of_present([
            ("code", some(self.error.code.as_str())),
            ("message", some(&self.error.message)),
            ("path", self.path.as_ref().map(Value::from)),
        ])
    }
}

fn some(value: impl Into<Value>) -> Option<Value> {
    Some(value.into())
}
