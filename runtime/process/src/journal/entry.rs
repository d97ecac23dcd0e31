//! One call in a journal, and the record that it is stored as.

use algal_contract::receipt::Effect;
use algal_contract::{Digest, Result, Text, Value};
use algal_runtime::durable::Binding;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::document::{self, member};

const RECORD: &str = "algal.process-effect-record.v1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Stored {
    request_digest: Digest,
    idempotency_key: Digest,
    executor: Text,
    configuration_digest: Digest,
    recovery: Text,
    #[serde(deserialize_with = "member::count::<_, 0, { u64::MAX }>")]
    attempt: u64,
    previous: Option<Digest>,
    receipt: Option<Value>,
    // The journal checks these by writing the record again.
    #[serde(default, rename = "intent")]
    _intent: IgnoredAny,
    #[serde(default, rename = "ordinal")]
    _ordinal: IgnoredAny,
    #[serde(default, rename = "state")]
    _state: IgnoredAny,
}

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
        let stored: Stored = document::read(document, RECORD)?;
        let binding = Binding {
            request_digest: stored.request_digest,
            idempotency_key: stored.idempotency_key,
            executor: stored.executor,
            configuration_digest: stored.configuration_digest,
            is_read: stored.recovery == "read",
            is_local: false,
        };
        let effect = stored.receipt.as_ref().map(Effect::parse).transpose()?;
        Ok(Entry { binding, attempt: stored.attempt, previous: stored.previous, effect })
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
