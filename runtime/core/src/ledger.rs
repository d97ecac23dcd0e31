//! What a run has done and spent so far: a receipt in the making.

use std::collections::BTreeMap;

use algal_contract::receipt::{self, CellRecord, Effect, Event, EventKind, Failure, Outcome, Status, Work};
use algal_contract::{Digest, Manifest, Map, Measures, Reason, Receipt, Result, Text, Value};

/// More than a receipt adds around one cell's, effect's or event's values, in values and in bytes.
const FRAME: (usize, usize) = (32, 8_192);
/// More than a run adds to its receipt by failing at once, at any depth.
const LAST_WORDS: (usize, usize) = (512, 131_072);

#[derive(Default)]
pub(crate) struct Ledger {
    pub(crate) args: Map,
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

    /// Refuses once the receipt could no longer tell even of a failure, so that no call is made for nothing.
    pub(crate) fn check_room(&self) -> Result<()> {
        let cells = self.cells.values().flat_map(|cell| {
            [
                cell.outputs.clone().map(Value::from),
                cell.tool_calls.clone().map(Value::List),
                cell.shadow_out.clone(),
            ]
        });
        let answers = self.effects.iter().map(|effect| effect.result.clone().ok());
        let parts = self.cells.len() + self.effects.len() + self.events.len();
        let values = cells.chain(answers).flatten().chain([Value::from(&self.args)]);
        let fits = |(nodes, size): (usize, usize)| {
            nodes + LAST_WORDS.0 <= receipt::MAX_VALUES as usize && size + LAST_WORDS.1 <= receipt::MAX_BYTES
        };
        let add = |(nodes, size), measures: Measures| (nodes + measures.nodes as usize, size + measures.size);
        if fits(values.map(|value| value.measures()).fold((parts * FRAME.0, parts * FRAME.1), add)) {
            return Ok(());
        }
        let nothing = Value::Null.digest();
        let so_far = Receipt {
            digest: nothing,
            manifest_digest: nothing,
            manifest_key: Text::default(),
            runtime_version: Text::default(),
            args: self.args.clone(),
            outcome: Outcome::Failed,
            cells: self.cells.clone(),
            effects: self.effects.clone(),
            events: self.events.clone(),
            work: self.work,
            failure: None,
        };
        let full = Reason::ReceiptTooLarge { excess: "is full, so no further call was made" };
        fits(add((0, 0), so_far.to_value().measures())).then_some(()).ok_or_else(|| full.into())
    }

    pub(crate) fn close(
        mut self,
        manifest: &Manifest,
        runtime_version: Text,
        (outcome, failure): (Outcome, Option<Failure>),
    ) -> Result<Receipt> {
        self.log(EventKind::RunEnd, None, None, Some(outcome.as_str().into()));
        let Ledger { args, work, effects, cells, events } = self;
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
