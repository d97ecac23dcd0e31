//! The journal of one dispatch: each live call is durable before it is made, and again before the run moves on.

mod entry;
mod follow;

use std::sync::{Mutex, MutexGuard, PoisonError};

use algal_contract::receipt::Effect;
use algal_contract::{Digest, Error, ErrorCode, Result, Value, value};
use algal_runtime::durable::Binding;
use algal_runtime::{DiskStore, Shelf, Store};
use entry::Entry;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::document::{self, malformed, member};
use crate::processes::file;
use crate::record::Snapshot;

const HEADER: &str = "algal.process-journal.v1";
const ENTRY_HEAD: &str = "algal.process-effect-head.v1";
const MAX_ENTRIES: usize = 4_096;
const MAX_RECOVERIES: u64 = 8;
const MAX_RECORD_BYTES: usize = 1_048_576;
const MAX_BYTES: usize = 16_777_216;

pub(crate) struct Journal {
    store: DiskStore,
    folder: String,
    intent: Digest,
    header: Value,
    max_recoveries: u64,
    recoveries: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The newest record of each ordinal.
    entries: Vec<Entry>,
    /// The ordinal of the run's next call.
    next: usize,
    /// Of all records, replaced ones included.
    bytes: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Header {
    intent: Digest,
    #[serde(deserialize_with = "member::count::<_, 1, MAX_RECOVERIES>")]
    max_recoveries: u64,
    #[serde(default, rename = "process")]
    _process: IgnoredAny,
    #[serde(default, rename = "manifestDigest")]
    _manifest_digest: IgnoredAny,
    #[serde(default, rename = "maxEntries")]
    _max_entries: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EntryHead {
    record: Digest,
}

fn folder(intent: &Snapshot) -> String {
    file(&intent.record.name, &format!("journals/{}", intent.digest.hex()))
}

impl Journal {
    pub(crate) fn begin(store: &DiskStore, intent: &Snapshot, max_recoveries: u64) -> Result<Journal> {
        let header = value!({
            "contract": HEADER, "process": &intent.record.name, "intent": intent.digest,
            "manifestDigest": intent.record.manifest_digest, "maxEntries": MAX_ENTRIES, "maxRecoveries": max_recoveries,
        });
        let journal = Journal::of(store, intent, &header)?;
        for below in ["entries", "recoveries"] {
            store.create_folder(&format!("{}/{below}", journal.folder))?;
        }
        store.write(&format!("{}/header.json", journal.folder), &header)?;
        Ok(journal)
    }

    pub(crate) fn discard(store: &DiskStore, intent: &Snapshot) -> Result<()> {
        store.remove(&format!("{}/header.json", folder(intent)))
    }

    pub(crate) fn open(store: &DiskStore, intent: &Snapshot) -> Result<Option<Journal>> {
        let found = store
            .read(&format!("{}/header.json", folder(intent)), |header| Journal::of(store, intent, header))?;
        let Some(mut journal) = found else { return Ok(None) };
        journal.recoveries = journal.numbered("recoveries", 1)? as u64;
        let mut state = State::default();
        for ordinal in 0..journal.numbered("entries", 0)? {
            let read = |head: &Value| document::read(head, ENTRY_HEAD).map(|EntryHead { record }| record);
            let mut newer: Option<Entry> = None;
            let mut digest = store.read(&journal.entry_file(ordinal), read)?;
            while let Some(own) = digest {
                let (entry, size) = journal.entry(own, ordinal)?;
                (digest, state.bytes) = (entry.previous, state.bytes + size);
                newer.get_or_insert(entry);
            }
            state.entries.extend(newer);
        }
        if state.entries.iter().rev().skip(1).any(|entry| entry.effect.is_none()) {
            return Err(journal.damaged("a call before the last never ended"));
        }
        Ok(Some(Journal { state: state.into(), ..journal }))
    }

    fn of(store: &DiskStore, intent: &Snapshot, header: &Value) -> Result<Journal> {
        let Header { intent: named, max_recoveries, .. } = document::read(header, HEADER)?;
        if named != intent.digest {
            return Err(malformed("this is the journal of another dispatch".into()));
        }
        let (store, folder, header) = (store.clone(), folder(intent), header.clone());
        Ok(Journal {
            store,
            folder,
            intent: intent.digest,
            header,
            max_recoveries,
            recoveries: 0,
            state: Mutex::default(),
        })
    }

    /// How many files a folder has, which must be numbered from `first` with no gap.
    fn numbered(&self, below: &str, first: usize) -> Result<usize> {
        let names = self.store.names(&format!("{}/{below}", self.folder))?;
        let is_in_order =
            names.iter().zip(first..).all(|(name, number)| *name == format!("{number:06}.json"));
        if is_in_order {
            Ok(names.len())
        } else {
            Err(self.damaged(&format!("`{below}` has a gap or a foreign file")))
        }
    }

    fn entry(&self, digest: Digest, ordinal: usize) -> Result<(Entry, usize)> {
        let document = self
            .store
            .get(Shelf::Values, digest)?
            .ok_or_else(|| self.damaged(&format!("the record {digest} is missing")))?;
        let entry = Entry::parse(&document)?;
        // Writing it again checks its intent, its ordinal and its state.
        if entry.record(self.intent, ordinal) != document {
            return Err(self.damaged(&format!("the record {digest} does not belong at entry {ordinal}")));
        }
        Ok((entry, document.size()))
    }

    /// Makes `entry` the newest record of the current ordinal.
    fn write(&self, state: &mut State, mut entry: Entry) -> Result<()> {
        let ordinal = state.next;
        entry.previous =
            state.entries.get(ordinal).map(|replaced| replaced.record(self.intent, ordinal).digest());
        let record = entry.record(self.intent, ordinal);
        let limits = [
            (ordinal + 1, MAX_ENTRIES, "calls"),
            (record.size(), MAX_RECORD_BYTES, "bytes for one call"),
            (state.bytes + record.size(), MAX_BYTES, "bytes"),
        ];
        if let Some((_, limit, unit)) = limits.into_iter().find(|(needed, limit, _)| needed > limit) {
            let message = format!(
                "the journal of this dispatch is full: it holds at most {limit} {unit}, and a recovery has no more room"
            );
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        let digest = self.store.clone().put(Shelf::Values, &record)?;
        self.store.write(&self.entry_file(ordinal), &value!({ "contract": ENTRY_HEAD, "record": digest }))?;
        state.bytes += record.size();
        state.entries.truncate(ordinal);
        state.entries.push(entry);
        Ok(())
    }

    /// The effects that completed, and the call that did not.
    pub(crate) fn effects(&self) -> (Vec<Effect>, Option<Binding>) {
        let entries = &self.state().entries;
        let open = entries.last().filter(|last| last.effect.is_none()).map(|last| last.binding.clone());
        (entries.iter().filter_map(|entry| entry.effect.clone()).collect(), open)
    }

    pub(crate) fn recoveries_left(&self) -> u64 {
        self.max_recoveries.saturating_sub(self.recoveries)
    }

    pub(crate) fn check_recoverable(&self) -> Result<()> {
        if let Some(write) = self.effects().1.filter(|open| !open.is_read) {
            let message = format!(
                "recovery is blocked: a call to {} may have taken effect, so it is never sent again",
                write.executor
            );
            return Err(Error::new(ErrorCode::IoFailed, message));
        }
        let message = || format!("this dispatch has used all {} of its recoveries", self.max_recoveries);
        if self.recoveries_left() > 0 {
            Ok(())
        } else {
            Err(Error::new(ErrorCode::BudgetExhausted, message()))
        }
    }

    pub(crate) fn spend_recovery(&self) -> Result<()> {
        let attempt = self.recoveries + 1;
        let record = value!({ "contract": "algal.process-recovery-attempt.v1", "intent": self.intent, "attempt": attempt });
        self.store.write(&format!("{}/recoveries/{attempt:06}.json", self.folder), &record)
    }

    pub(crate) fn to_value(&self) -> Value {
        let state = self.state();
        let records =
            state.entries.iter().enumerate().map(|(ordinal, entry)| entry.record(self.intent, ordinal));
        let effects: Value =
            records.map(|record| value!({ "digest": record.digest(), "record": record })).collect();
        value!({ "header": &self.header, "effects": effects, "bytes": state.bytes })
    }

    fn entry_file(&self, ordinal: usize) -> String {
        format!("{}/entries/{ordinal:06}.json", self.folder)
    }

    fn damaged(&self, why: &str) -> Error {
        Error::new(
            ErrorCode::IoFailed,
            format!("the journal in {} is damaged: {why}", self.store.root().join(&self.folder).display()),
        )
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
