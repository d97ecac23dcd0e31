//! What a run has done and spent so far: a receipt in the making.

use std::collections::BTreeMap;

use algal_contract::receipt::{self, CellRecord, Effect, Event, EventKind, Failure, Outcome, Status, Work};
use algal_contract::{Digest, Manifest, Map, Receipt, Result, Text};

#[derive(Default)]
pub(crate) struct Ledger {
    pub(crate) work: Work,
    pub(crate) effects: Vec<Effect>,
    cells: BTreeMap<Text, CellRecord>,
    events: Vec<Event>,
}

impl Ledger {
    pub(crate) fn open(manifest_digest: Digest) -> Ledger {
        let mut ledger = Ledger::default();
        ledger.log(EventKind::RunStart, None, Some(manifest_digest), None);
        ledger
    }

    pub(crate) fn charge(&mut self, units: u64) {
        self.work.units = self.work.units.saturating_add(units);
    }

    pub(crate) fn announce_effect(&mut self, path: &Text, request: Digest) {
        self.log(EventKind::Effect, Some(path.clone()), Some(request), None);
    }

    pub(crate) fn record(&mut self, path: Text, record: CellRecord) {
        let kind = match record.status {
            Status::Committed => EventKind::CellCommit,
            Status::Skipped => EventKind::CellSkip,
            Status::Failed => EventKind::CellFail,
            Status::Suspended => EventKind::CellSuspend,
        };
        self.log(kind, Some(path.clone()), None, None);
        self.cells.insert(path, record);
    }

    pub(crate) fn close(
        mut self,
        manifest: &Manifest,
        args: Map,
        runtime_version: Text,
        (outcome, failure): (Outcome, Option<Failure>),
    ) -> Result<Receipt> {
        self.log(EventKind::RunEnd, None, None, Some(outcome.as_str().into()));
        let Ledger { work, effects, cells, events } = self;
        let mut receipt = Receipt {
            digest: manifest.digest(),
            manifest_digest: manifest.digest(),
            manifest_key: manifest.key().clone(),
            runtime_version,
            args,
            outcome,
            cells,
            effects,
            events,
            work,
            failure,
        };
        receipt.seal()?;
        Ok(receipt)
    }

    /// A full log drops events and the run goes on.
    fn log(&mut self, kind: EventKind, path: Option<Text>, digest: Option<Digest>, outcome: Option<Text>) {
        if self.events.len() < receipt::MAX_EVENTS {
            self.events.push(Event { seq: self.events.len() as u64, kind, path, digest, outcome });
        }
    }
}
