//! What the journal tells of a dispatch, without running anything live.

use algal_contract::receipt::{Effect, EventKind, Outcome, RUNTIME_VERSION, Work};
use algal_contract::{Digest, Error, ErrorCode, Manifest, Receipt, Result, Text, Value};
use algal_runtime::Runtime;

use crate::chain;
use crate::journal::Journal;
use crate::processes::Processes;
use crate::record::Snapshot;

/// Where an uncertain process stopped, as its journal has it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Interruption {
    /// The effects that are safely recorded.
    pub completed: usize,
    /// How many more recoveries it is allowed, if there is a limit.
    pub recoveries_left: Option<u32>,
    /// The call that never ended.
    pub open: Option<OpenCall>,
    /// Whether calls that the journal lacks may have been made too. A recovery then stops before each write.
    pub is_unrecorded: bool,
}

/// A call that was made, and never answered.
#[derive(Debug)]
#[non_exhaustive]
pub struct OpenCall {
    /// The id of the executor, or `tool:` and the name of the tool.
    pub executor: Text,
    /// The key that a tool was given, and would be given again.
    pub idempotency_key: Digest,
    /// Whether a recovery makes it again. If not, it must be settled.
    pub is_repeatable: bool,
    /// The cell that made it, if a replay could find it.
    pub path: Option<Text>,
}

impl Processes {
    /// `{header, effects, bytes}` for the latest dispatch.
    pub fn journal(&self, name: &str) -> Result<Value> {
        let message = || format!("the process `{name}` has no journal of a latest dispatch");
        let journal = self.look(name, |tx, _| Journal::latest(tx, name))?;
        let journal = journal.ok_or_else(|| Error::new(ErrorCode::StoreMiss, message()))?;
        journal.damage.clone().map_or(Ok(journal.to_value()), Err)
    }

    /// The outcome that an uncertain `head` is to replace, if its dispatch extends the last generation. No record of
    /// the chain names it.
    pub fn extended(&self, head: &Snapshot) -> Result<Option<Snapshot>> {
        let resumes = self.look(&head.record.name, |tx, _| Journal::interrupted(tx, head))?.resumes;
        let is_extension = head.record.previous.is_some_and(|previous| previous != resumes);
        is_extension.then(|| chain::record(&self.store, resumes)).transpose()
    }

    /// What the journal of an uncertain `head` shows. `runtime` is used only to replay.
    pub fn interruption(&self, head: &Snapshot, runtime: &Runtime) -> Result<Interruption> {
        let (standing, journal) =
            self.look(&head.record.name, |tx, standing| Ok((standing, Journal::interrupted(tx, head)?)))?;
        let (replayed, known) = self.replay_journal(head, &journal, None, runtime)?;
        let asked = replayed.into_iter().flat_map(|receipt| receipt.events);
        let next = asked.filter(|event| event.kind == EventKind::Effect).nth(known);
        Ok(Interruption {
            completed: journal.effects().len(),
            recoveries_left: journal.recoveries_left(),
            open: journal.open().map(|open| OpenCall {
                executor: open.executor.clone(),
                idempotency_key: open.idempotency_key,
                is_repeatable: journal.unsettled().is_none(),
                path: next
                    .filter(|event| event.digest == Some(open.request_digest))
                    .and_then(|event| event.path),
            }),
            is_unrecorded: journal.may_lack_calls(&standing),
        })
    }

    /// The run as far as the journal's effects and one `more` take it, if it replays, and how many come before that one.
    pub(crate) fn replay_journal(
        &self,
        head: &Snapshot,
        journal: &Journal,
        more: Option<&Effect>,
        runtime: &Runtime,
    ) -> Result<(Option<Receipt>, usize)> {
        let manifest = self.manifest(&head.record)?;
        let checkpoint = self.receipt(&chain::record(&self.store, journal.resumes)?.record)?;
        let mut known = checkpoint.unwrap_or_else(|| blank(&manifest, head));
        known.effects.retain(|effect| !effect.is_suspension());
        known.effects.extend(journal.effects());
        let count = known.effects.len();
        known.effects.extend(more.cloned());
        Ok((runtime.replay(&known, &manifest, &self.store).ok(), count))
    }
}

/// A run that has not begun, as something to replay from.
fn blank(manifest: &Manifest, head: &Snapshot) -> Receipt {
    Receipt {
        digest: head.digest,
        manifest_digest: manifest.digest(),
        manifest_key: manifest.key().clone(),
        runtime_version: RUNTIME_VERSION.into(),
        args: head.record.args.clone(),
        outcome: Outcome::Suspended,
        cells: Default::default(),
        effects: Vec::new(),
        events: Vec::new(),
        work: Work::default(),
        failure: None,
    }
}
