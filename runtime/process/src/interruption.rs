//! What the journal tells of a dispatch, without running anything live.

use algal_contract::receipt::{EventKind, Outcome, RUNTIME_VERSION, Work};
use algal_contract::{Error, ErrorCode, Manifest, Receipt, Result, Text, Value};
use algal_runtime::Runtime;

use crate::journal::Journal;
use crate::processes::Processes;
use crate::record::{Snapshot, Status};

/// Where an uncertain process stopped, as its journal has it.
#[derive(Debug)]
pub struct Interruption {
    /// The effects that are safely recorded.
    pub completed: usize,
    /// How many more recoveries it is allowed.
    pub recoveries_left: u64,
    /// The executor of the call that never ended, and whether that is a read.
    pub open: Option<(Text, bool)>,
    /// The cell that made that call, if a replay could find it.
    pub path: Option<Text>,
}

impl Processes {
    /// `{header, effects, bytes}` for the latest dispatch.
    pub fn journal(&self, name: &str) -> Result<Value> {
        let chain = self.chain(name)?;
        let intent = chain
            .links
            .iter()
            .map(|(snapshot, _)| snapshot)
            .rfind(|snapshot| snapshot.record.status == Status::Uncertain);
        let journal = intent.map(|intent| Journal::open(&self.store, intent)).transpose()?.flatten();
        let message = || format!("the process `{name}` has no journal of a latest dispatch");
        Ok(journal.ok_or_else(|| Error::new(ErrorCode::StoreMiss, message()))?.to_value())
    }

    /// What the journal of an uncertain `head` shows, if it kept one. `runtime` is used only to replay.
    pub fn interruption(&self, head: &Snapshot, runtime: &Runtime) -> Result<Option<Interruption>> {
        let Some(journal) = Journal::open(&self.store, head)? else { return Ok(None) };
        let (completed, open) = journal.effects();
        let manifest = self.manifest(&head.record)?;
        let mut known = self.receipt(&head.record)?.unwrap_or_else(|| blank(&manifest, head));
        known.effects.retain(|effect| !effect.is_suspension());
        known.effects.extend(completed.iter().cloned());
        let asked = runtime
            .replay(&known, &manifest, &self.store)
            .map(|replayed| replayed.events)
            .unwrap_or_default();
        let next = asked.into_iter().filter(|event| event.kind == EventKind::Effect).nth(known.effects.len());
        Ok(Some(Interruption {
            completed: completed.len(),
            recoveries_left: journal.recoveries_left(),
            path: next
                .filter(|event| event.digest == open.as_ref().map(|open| open.request_digest))
                .and_then(|event| event.path),
            open: open.map(|open| (open.executor, open.is_read)),
        }))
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
