//! Slots, as calls of the journal: a recovery reads what the killed dispatch read, and writes nothing twice.

use algal_contract::{Digest, Result, Text, Value, value};
use algal_runtime::durable::Binding;
use algal_runtime::{Shelf, Store};

use super::{Entry, Recorder};

const PREFIX: &str = "slot:";

/// The store as a dispatch has it.
pub(crate) struct Journaled<'a>(pub(crate) &'a Recorder);

pub(super) fn is_slot(entry: &Entry) -> bool {
    entry.binding.executor.starts_with(PREFIX)
        && entry.binding.configuration_digest == Value::from(PREFIX).digest()
}

fn binding(slot: &str, written: Option<&Value>) -> Binding {
    let digest = Value::of_present([("data", written.cloned()), ("slot", Some(slot.into()))]).digest();
    Binding {
        request_digest: digest,
        idempotency_key: digest,
        executor: format!("{PREFIX}{slot}").into(),
        configuration_digest: Value::from(PREFIX).digest(),
        is_read: written.is_none(),
        is_local: true,
    }
}

impl Store for Journaled<'_> {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        self.0.pen.store.get(shelf, digest)
    }

    fn put(&mut self, shelf: Shelf, object: &Value) -> Result<Digest> {
        self.0.pen.store.clone().put(shelf, object)
    }

    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>> {
        self.0.pen.store.list(shelf)
    }

    fn slot(&self, name: &str) -> Result<Option<Value>> {
        let (state, binding) = (&mut *self.0.state(), binding(name, None));
        if let Some(effect) = state.recall(&binding)? {
            return Ok(effect.result?.get("data").cloned());
        }
        let data = self.0.pen.store.slot(name)?;
        state.journal.start(state.next, &binding);
        state.journal.complete(&binding.ending(Ok(Value::of_present([("data", data.clone())]))));
        state.next += 1;
        Ok(data)
    }

    fn set_slot(&mut self, name: &str, value: &Value) -> Result<()> {
        let (state, binding) = (&mut *self.0.state(), binding(name, Some(value)));
        if state.recall(&binding)?.is_some() {
            return Ok(());
        }
        state.journal.start(state.next, &binding);
        state.journal.complete(&binding.ending(Ok(value!({}))));
        state.next += 1;
        self.0.commit_in(state, |page, _| page.tx.write_slot(name, value))
    }

    fn slots(&self) -> Result<Vec<Text>> {
        self.0.pen.store.slots()
    }
}
