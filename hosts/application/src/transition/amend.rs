//! What a person can do to the memory: offer a hypothesis, withdraw a record, or have a failure forgotten.

use algal::{Digest, Result, Value};

use super::{Draft, MAX_RECORDS};
use crate::belief::Held;
use crate::folder::{Facts, Policy};
use crate::kernel::refuse;
use crate::stored::{Kind, Record, slot};

const MAX_REASON_BYTES: usize = 4_096;

impl Draft<'_, '_> {
    pub(super) fn suppose(&mut self, facts: &Value) -> Result<()> {
        let facts = self.edition.schema.admit(facts).or_else(refuse)?;
        if facts.is_empty() {
            return refuse("a hypothesis needs a fact");
        }
        if self.memory.records.len() >= MAX_RECORDS {
            return refuse(format!(
                "the memory has its limit of {MAX_RECORDS} records; withdraw a hypothesis"
            ));
        }
        let (slot, schema) = (slot("", Some(&algal::report::document(&facts))), self.edition.schema.digest);
        let (reason, replaces) = (None, None);
        self.keep(
            slot,
            &Record { kind: Kind::Hypothesis, origin: None, schema, facts, reason, attempts: 0, replaces },
        )
    }

    pub(super) fn withdraw(&mut self, digest: Digest, reason: String) -> Result<()> {
        let Some((slot, _)) = self.memory.records.iter().find(|(_, held)| **held == digest) else {
            return refuse(format!("the memory does not hold {digest}"));
        };
        let (slot, record) = (slot.clone(), self.kernel.get::<Record>(digest)?);
        if !matches!(record.kind, Kind::Observation | Kind::Hypothesis) {
            return refuse(format!("{digest} is a {}, and states nothing", record.kind.as_str()));
        }
        if reason.trim().is_empty() || reason.len() > MAX_REASON_BYTES {
            return refuse(format!("a withdrawal needs a reason, of at most {MAX_REASON_BYTES} bytes"));
        }
        // Only a run could bring the same back, and so only a run's record needs something in its place.
        if record.origin.is_none() {
            return self.retire(&slot);
        }
        let (kind, facts) = (Kind::Withdrawal, Facts::new());
        self.keep(slot, &Record { kind, facts, reason: Some(reason), replaces: Some(digest), ..record })
    }

    pub(super) fn retry(&mut self, name: &str) -> Result<()> {
        if self.edition.actor(name).is_none() {
            return refuse(algal::options::suggest("program", name, self.edition.definition.actors()));
        }
        let held = self.beliefs()?.held.into_iter();
        let has_given_nothing =
            |it: &Held| it.awaits_retry || matches!(it.record.kind, Kind::Failure | Kind::Withdrawal);
        let own = held.filter(|(_, held)| held.record.name() == name && has_given_nothing(held));
        let slots = Vec::from_iter(own.map(|(slot, _)| slot));
        let declined = Policy::named(name).and_then(|policy| self.state.declined.remove(&policy));
        if slots.is_empty() && declined.is_none() {
            return refuse(format!(
                "`{name}` has no failure or withdrawal to forget; to repeat a run that ended, withdraw its record first"
            ));
        }
        slots.iter().try_for_each(|slot| self.retire(slot))
    }
}
