//! From a state and a change to the next state. It is pure, so a history is checked by making it again.

mod amend;
mod plan;
mod publish;
mod question;
mod revise;

use std::collections::BTreeSet;
use std::rc::Rc;

use algal::{Digest, Result};

pub(crate) use self::plan::is_wanted;
pub(crate) use self::publish::{Outcome, outcome};
pub(crate) use self::question::trouble;
use self::question::{Question, options};
pub(crate) use self::revise::{accepted, earlier};
use crate::belief::Beliefs;
use crate::folder::Edition;
use crate::kernel::{Head, Kernel, refuse};
use crate::stored::{Change, Consequence, Event, Kind, Memory, Record, State, slot};

/// Of a whole memory, apart from the one or two of each probe.
const MAX_RECORDS: usize = 1_024;
/// Of the revisions and the memories that a state lists.
const MAX_KEPT: usize = 8;

/// A state in the making.
struct Draft<'a, 'k> {
    kernel: &'a Kernel<'k>,
    state: State,
    memory: Memory,
    edition: Rc<Edition>,
}

/// The new state and what it needs are left among the kernel's made objects.
///
/// # Errors
///
/// If the rules do not allow the change, or its evidence does not replay.
pub(crate) fn apply(kernel: &Kernel, parent: Option<&Head>, change: Change) -> Result<Head> {
    let (event, versions) = (change.event.clone(), change.versions.clone());
    let mut draft = Draft::new(kernel, parent, change)?;
    let before = draft.memory.clone();
    for intent in &mut draft.state.intents {
        intent.is_overtaken |=
            intent.scope.iter().any(|(scope, it)| versions.get(scope).is_some_and(|now| now != it));
    }
    draft.memory.versions = versions;
    match (event, parent) {
        (Event::Start { .. }, None) | (Event::Sense {}, Some(_)) => {}
        (Event::Request { probes }, Some(_)) => draft.request(&probes)?,
        (Event::Publish { process, run, failure }, Some(_)) => draft.publish(&process, run, failure)?,
        (Event::Suppose { facts }, Some(_)) => draft.suppose(&facts)?,
        (Event::Withdraw { record, reason }, Some(_)) => draft.withdraw(record, reason)?,
        (Event::Retry { name }, Some(_)) => draft.retry(&name)?,
        (Event::Propose { evaluation }, Some(parent)) => draft.propose(parent, evaluation)?,
        (Event::Activate { revision }, Some(parent)) => draft.activate(parent, revision)?,
        (Event::Rollback {}, Some(_)) => draft.roll_back()?,
        _ => return refuse("an application starts once, before all else"),
    }
    draft.note_versions(&before)?;
    draft.retire_lapsed()?;
    draft.state.memory = kernel.put(&draft.memory)?;
    let is_observation = |it: &Consequence| matches!(it, Consequence::Kept { what: Kind::Observation, .. });
    if draft.state.consequences.iter().any(is_observation) {
        remember(&mut draft.state.snapshots, draft.state.memory);
    }
    draft.plan()?;
    Ok(Head { digest: kernel.put(&draft.state)?, state: draft.state })
}

impl<'a, 'k> Draft<'a, 'k> {
    fn new(kernel: &'a Kernel<'k>, parent: Option<&Head>, change: Change) -> Result<Draft<'a, 'k>> {
        let (previous, consequences) = (parent.map(|it| it.digest), Vec::new());
        let state = match (parent, &change.event) {
            (Some(Head { state, .. }), _) => {
                State { sequence: state.sequence + 1, previous, change, consequences, ..state.clone() }
            }
            (None, &Event::Start { revision }) => State {
                sequence: 0,
                previous,
                change,
                consequences,
                revision,
                memory: kernel.put(&Memory::default())?,
                statuses: Default::default(),
                intents: Vec::new(),
                declined: Default::default(),
                earlier: Vec::new(),
                retained: Vec::new(),
                snapshots: Vec::new(),
                evaluation: None,
                costs: Default::default(),
            },
            (None, _) => return refuse("an application must start first"),
        };
        Ok(Draft {
            kernel,
            memory: kernel.get(state.memory)?,
            edition: kernel.edition(state.revision)?,
            state,
        })
    }

    fn beliefs(&self) -> Result<Beliefs<'_>> {
        Beliefs::of(self.kernel, &self.edition, &self.memory)
    }

    fn note(&mut self, consequence: Consequence) {
        self.state.consequences.push(consequence);
    }

    fn note_versions(&mut self, before: &Memory) -> Result<()> {
        if !self.memory.versions.keys().eq(self.edition.definition.scopes.keys()) {
            return refuse("a change must give the version of every scope, and of no other");
        }
        let has_moved =
            |(scope, now): &(&String, &Digest)| before.versions.get(*scope).is_some_and(|it| it != *now);
        let moved = self.memory.versions.iter().filter(has_moved);
        self.state
            .consequences
            .splice(..0, moved.map(|(scope, _)| Consequence::Moved { scope: scope.clone() }));
        Ok(())
    }

    /// Puts a record in place of whatever its slot held.
    fn keep(&mut self, slot: String, record: &Record) -> Result<()> {
        let digest = self.kernel.put(record)?;
        self.memory.records.insert(slot, digest);
        self.note(Consequence::Kept { name: record.name().into(), record: digest, what: record.kind });
        Ok(())
    }

    fn retire(&mut self, slot: &str) -> Result<()> {
        self.memory.unconfirmed.remove(slot);
        let Some(record) = self.memory.records.remove(slot) else { return Ok(()) };
        let name = self.kernel.get::<Record>(record)?.name().into();
        self.note(Consequence::Retired { name, record });
        Ok(())
    }

    /// Forgets each result whose row is known not to hold any more, so that the row's return is a new occasion.
    fn retire_lapsed(&mut self) -> Result<()> {
        let edition = self.edition.clone();
        let beliefs = Beliefs::of(self.kernel, &edition, &self.memory)?;
        for (_, name, entry) in edition.definition.entries() {
            let own = |slot: &&String| beliefs.held[*slot].record.name() == name;
            let results = Vec::from_iter(beliefs.held.keys().filter(own));
            let slots = |with_stale| {
                let rows = (!results.is_empty()).then(|| beliefs.findings(entry, with_stale).ok())??.0;
                Some(BTreeSet::from_iter(rows.iter().map(|it| slot(name, Some(&it.row)))))
            };
            if results.iter().any(|slot| self.memory.unconfirmed.contains(*slot)) {
                let proved = slots(false).unwrap_or_default();
                self.memory.unconfirmed.retain(|slot| !proved.contains(slot));
            }
            let Some(possible) = beliefs.is_observed(entry).then(|| slots(true)).flatten() else { continue };
            for slot in
                results.iter().filter(|slot| !possible.contains(**slot) && !beliefs.held[**slot].awaits_retry)
            {
                if !self.memory.unconfirmed.contains(*slot) {
                    self.retire(slot)?;
                }
            }
        }
        Ok(())
    }
}

/// Puts a digest first in a short list that has no repeats.
fn remember(list: &mut Vec<Digest>, newest: Digest) {
    list.retain(|it| *it != newest);
    list.insert(0, newest);
    list.truncate(MAX_KEPT);
}
