//! One call in a journal, and the record that it is stored as.

use algal_contract::receipt::Effect;
use algal_contract::{Digest, Result, Value};
use algal_runtime::durable::Binding;

use super::MAX_RECOVERIES;
use crate::fields::Fields;

const RECORD: &str = "algal.process-effect-record.v1";
const RECORD_KEYS: [&str; 11] = [
    "intent",
    "ordinal",
    "requestDigest",
    "idempotencyKey",
    "executor",
    "configurationDigest",
    "recovery",
    "state",
    "attempt",
    "previous",
    "receipt",
];

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) binding: Binding,
    pub(super) attempt: u64,
    /// The record that this one replaces.
    pub(super) previous: Option<Digest>,
    /// Absent while the call has only started.
    pub(super) effect: Option<Effect>,
}

impl Entry {
    pub(super) fn parse(document: &Value) -> Result<Entry> {
        let fields = Fields::of(document, RECORD, &RECORD_KEYS)?;
        let binding = Binding {
            request_digest: fields.digest("requestDigest")?,
            idempotency_key: fields.digest("idempotencyKey")?,
            executor: fields.text("executor")?,
            configuration_digest: fields.digest("configurationDigest")?,
            is_read: fields.text("recovery")? == "read",
        };
        Ok(Entry {
            binding,
            attempt: fields.count("attempt", 0..=MAX_RECOVERIES)?,
            previous: fields.optional("previous", Fields::digest)?,
            effect: fields.optional("receipt", |fields, key| Effect::parse(fields.value(key)?))?,
        })
    }

    pub(super) fn record(&self, intent: Digest, ordinal: usize) -> Value {
        let Entry { binding, attempt, previous, effect } = self;
        Value::of_present([
            ("attempt", Some((*attempt).into())),
            ("configurationDigest", Some(binding.configuration_digest.into())),
            ("contract", Some(RECORD.into())),
            ("executor", Some((&binding.executor).into())),
            ("idempotencyKey", Some(binding.idempotency_key.into())),
            ("intent", Some(intent.into())),
            ("ordinal", Some(ordinal.into())),
            ("previous", previous.map(Value::from)),
            ("receipt", effect.as_ref().map(Effect::to_value)),
            ("recovery", Some(if binding.is_read { "read" } else { "never" }.into())),
            ("requestDigest", Some(binding.request_digest.into())),
            ("state", Some(if effect.is_some() { "completed" } else { "started" }.into())),
        ])
    }
}
