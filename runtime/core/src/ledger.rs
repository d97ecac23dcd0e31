//! What a run has done and spent so far: a receipt in the making.

use std::collections::BTreeMap;

use algal_contract::receipt::{self, CellRecord, Effect, Event, EventKind, Failure, Outcome, Status, Work};
use algal_contract::{Digest, Error, ErrorCode, Manifest, Map, Reason, Receipt, Result, Text, Value};

/// More than a receipt adds around one cell's, effect's or event's values, in values and in bytes.
const FRAME: (usize, usize) = (32, 8_192);
/// More than a run adds to its receipt by failing at once, at any depth.
const LAST_WORDS: (usize, usize) = (512, 131_072);

#[derive(Default)]
pub(crate) struct Ledger {
    args: Map,
    pub(crate) work: Work,
    pub(crate) effects: Vec<Effect>,
    cells: BTreeMap<Text, CellRecord>,
    events: Vec<Event>,
    /// The arguments, outputs and answers so far, in values and in bytes.
    held: (usize, usize),
}

fn grown((nodes, size): (usize, usize), value: &Value) -> (usize, usize) {
    let measures = value.measures();
    (nodes + measures.nodes as usize, size + measures.size)
}

/// A receipt that nests too deep could not be given, and all that its run had done would be lost. So the cell fails.
pub(crate) fn check_depth(record: CellRecord) -> Result<CellRecord> {
    // `cells`, the path, `outputs` and the port; or `toolCalls` and an index.
    const MAX: u16 = receipt::MAX_DEPTH - 4;
    let is_too_deep = |value: &Value| value.as_text().is_none() && value.measures().depth > MAX;
    let outputs = record.outputs.iter().flat_map(Map::values);
    if outputs.chain(record.tool_calls.iter().flat_map(|calls| calls.iter())).any(is_too_deep) {
        let message = format!("a value nests deeper than {MAX} levels, which no receipt can hold");
        return Err(Error::new(ErrorCode::BudgetExhausted, message));
    }
    Ok(record)
}

impl Ledger {
    pub(crate) fn open(manifest_digest: Digest) -> Ledger {
        let mut ledger = Ledger::default();
        ledger.log(EventKind::RunStart, None, Some(manifest_digest), None);
        ledger
    }

    pub(crate) fn note_args(&mut self, args: &Map) {
        self.held = grown(self.held, &args.into());
        self.args = args.clone();
    }

    pub(crate) fn note_effect(&mut self, effect: Effect) -> &Effect {
        self.held = effect.result.iter().fold(self.held, grown);
        self.effects.push_mut(effect)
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
        let values = [record.outputs.clone().map(Value::from), record.tool_calls.clone().map(Value::List)];
        self.held = values.iter().chain([&record.shadow_out]).flatten().fold(self.held, grown);
        self.cells.insert(path, record);
    }

    /// Refuses once the receipt could no longer tell even of a failure, so that no call is made for nothing.
    pub(crate) fn check_room(&self) -> Result<()> {
        let parts = self.cells.len() + self.effects.len() + self.events.len();
        let fits = |(nodes, size): (usize, usize)| {
            nodes + LAST_WORDS.0 <= receipt::MAX_VALUES as usize && size + LAST_WORDS.1 <= receipt::MAX_BYTES
        };
        if fits((self.held.0 + parts * FRAME.0, self.held.1 + parts * FRAME.1)) {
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
        fits(grown((0, 0), &so_far.to_value())).then_some(()).ok_or_else(|| full.into())
    }

    pub(crate) fn close(
        mut self,
        manifest: &Manifest,
        runtime_version: Text,
        (outcome, failure): (Outcome, Option<Failure>),
    ) -> Result<Receipt> {
        self.log(EventKind::RunEnd, None, None, Some(outcome.as_str().into()));
        let Ledger { args, work, effects, cells, events, .. } = self;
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
