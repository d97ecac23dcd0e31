//! The journal of one dispatch: each live call is durable before it is made, and again before the run moves on.

mod entry;
mod follow;
mod own_calls;
mod provisional;
mod slots;

use algal_contract::receipt::Effect;
use algal_contract::{Digest, Error, Result, Value, json, value};
use algal_runtime::durable::Binding;
use algal_store::{Address, Json, Tx, params};

use self::entry::Entry;
pub(crate) use self::follow::{Recorder, Setting};
pub(crate) use self::provisional::fatal_effect;
pub(crate) use self::slots::Journaled;
use crate::built_in::BuiltIn;
use crate::record::Snapshot;
use crate::standing::Standing;

const HEADER: &str = "algal.process-journal.v1";
/// No run's budgets allow so many calls.
const MAX_ENTRIES: usize = 4_096;
const USUAL_RECOVERIES: u64 = 2;

pub(crate) struct Journal {
    header: Value,
    intent: Digest,
    /// The head that the dispatch began from.
    pub(crate) resumes: Digest,
    /// Whether someone chose `maxRecoveries`. If not, a worker only slows down after so many.
    is_capped: bool,
    /// Since a call last completed.
    pub(crate) recoveries: u32,
    /// The newest record of each ordinal.
    entries: Vec<Entry>,
    /// How many of them the store has as they are.
    saved: usize,
    /// Of all records, replaced ones included.
    bytes: i64,
    /// Why some entries are left out.
    pub(crate) damage: Option<Error>,
}

impl Journal {
    pub(crate) fn new(intent: &Snapshot, resumes: Digest, max_recoveries: Option<u64>) -> Journal {
        let header = value!({
            "contract": HEADER, "process": &intent.record.name, "intent": intent.digest,
            "manifestDigest": intent.record.manifest_digest, "maxEntries": MAX_ENTRIES,
            "maxRecoveries": max_recoveries.unwrap_or(USUAL_RECOVERIES),
        });
        let (intent, is_capped) = (intent.digest, max_recoveries.is_some());
        Journal {
            header,
            intent,
            resumes,
            is_capped,
            recoveries: 0,
            entries: Vec::new(),
            saved: 0,
            bytes: 0,
            damage: None,
        }
    }

    /// That of a process's latest dispatch, as far as its entries are sound.
    pub(crate) fn latest(tx: &Tx, name: &str) -> Result<Option<Journal>> {
        let sql =
            "SELECT header, resumes, is_capped, recoveries, entries, bytes FROM journals WHERE process = ?";
        let Some((Json(header), Address(resumes), is_capped, recoveries, count, bytes)) =
            tx.row::<(_, _, _, _, u32, _)>(sql, [name])?
        else {
            return Ok(None);
        };
        let damaged = |why: &str| tx.damaged(format_args!("the journal of `{name}` {why}"));
        let intent = header.get("intent").and_then(Value::as_str).and_then(Digest::parse);
        let intent = intent.ok_or_else(|| damaged("names no dispatch"))?;
        let sql = "SELECT digest, CAST(body AS BLOB) FROM journal_entries WHERE process = ? ORDER BY ordinal";
        let rows: Vec<(String, Vec<u8>)> = tx.rows(sql, [name])?;
        let mut entries: Vec<Entry> = Vec::new();
        for (digest, body) in &rows {
            let entry = json::parse(body).and_then(|record| Entry::parse(&record)).ok();
            // Writing it again checks its intent, its ordinal and its state too.
            let is_sound =
                |entry: &Entry| entry.record(intent, entries.len()).digest().to_string() == *digest;
            let has_ended = entries.last().is_none_or(|before| before.effect.is_some());
            let Some(entry) = entry.filter(|entry| has_ended && is_sound(entry)) else { break };
            entries.push(entry);
        }
        let saved = entries.len();
        let damage = (saved != rows.len() || saved != count as usize)
            .then(|| damaged(&format!("ends early, at call {saved}")));
        Ok(Some(Journal { header, intent, resumes, is_capped, recoveries, entries, saved, bytes, damage }))
    }

    /// That of the dispatch which left `head` uncertain. If it has none, it is an empty one that says so.
    pub(crate) fn interrupted(tx: &Tx, head: &Snapshot) -> Result<Journal> {
        let name = &head.record.name;
        Ok(Journal::latest(tx, name)?.filter(|journal| journal.intent == head.digest).unwrap_or_else(|| {
            let damage = Some(tx.damaged(format_args!("the process `{name}` has lost its journal")));
            Journal { damage, ..Journal::new(head, head.record.previous.unwrap_or(head.digest), None) }
        }))
    }

    pub(crate) fn save(&mut self, tx: &Tx, name: &str) -> Result<()> {
        let Journal { header, resumes, is_capped, recoveries, entries, bytes, .. } = &*self;
        let row = params![
            name,
            header.canonical(),
            Address(*resumes),
            is_capped,
            recoveries,
            entries.len() as u32,
            bytes
        ];
        tx.run("INSERT OR REPLACE INTO journals VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
        tx.run(
            "DELETE FROM journal_entries WHERE process = ? AND ordinal >= ?",
            params![name, self.saved as u32],
        )?;
        for (ordinal, entry) in entries.iter().enumerate().skip(self.saved) {
            let record = entry.record(self.intent, ordinal).canonical();
            let row = params![name, ordinal as u32, Address(Digest::of_bytes(record.as_bytes())), record];
            tx.run("INSERT INTO journal_entries VALUES (?, ?, ?, ?)", row)?;
        }
        self.saved = entries.len();
        Ok(())
    }

    /// Makes `entry` the newest record of this ordinal, and the last.
    fn write(&mut self, ordinal: usize, mut entry: Entry) {
        entry.previous =
            self.entries.get(ordinal).map(|replaced| replaced.record(self.intent, ordinal).digest());
        self.bytes += entry.record(self.intent, ordinal).size() as i64;
        self.entries.truncate(ordinal);
        self.entries.push(entry);
        self.saved = self.saved.min(ordinal);
    }

    fn start(&mut self, ordinal: usize, binding: &Binding) {
        let attempt = self.entries.get(ordinal).map_or(0, |interrupted| interrupted.attempt + 1);
        self.write(ordinal, Entry { binding: binding.clone(), attempt, previous: None, effect: None });
    }

    /// Gives the last call its ending.
    pub(crate) fn complete(&mut self, effect: &Effect) {
        self.amend_last(|entry| entry.effect = Some(effect.clone()));
    }

    /// Lets the call that never ended be made once more.
    pub(crate) fn allow_repeat(&mut self) {
        self.amend_last(|entry| entry.binding.is_read = true);
    }

    fn amend_last(&mut self, change: impl FnOnce(&mut Entry)) {
        let mut entry = self.entries.last().expect("a call has started").clone();
        change(&mut entry);
        self.write(self.entries.len() - 1, entry);
    }

    /// The effects that completed, as a receipt has them.
    pub(crate) fn effects(&self) -> Vec<Effect> {
        self.entries
            .iter()
            .filter(|entry| !slots::is_slot(entry))
            .filter_map(|entry| entry.effect.clone())
            .collect()
    }

    /// The call that never ended.
    pub(crate) fn open(&self) -> Option<&Binding> {
        self.entries.last().filter(|last| last.effect.is_none()).map(|last| &last.binding)
    }

    /// The same, if only a person can tell what became of it.
    pub(crate) fn unsettled(&self) -> Option<&Binding> {
        self.open().filter(|open| !is_repeatable(open))
    }

    /// Whether calls that it lacks may have been made too.
    pub(crate) fn may_lack_calls(&self, standing: &Standing) -> bool {
        standing.is_unrecorded || self.damage.is_some()
    }

    pub(crate) fn max_recoveries(&self) -> u32 {
        self.header.get("maxRecoveries").and_then(Value::as_u64).unwrap_or(USUAL_RECOVERIES) as u32
    }

    pub(crate) fn recoveries_left(&self) -> Option<u32> {
        self.is_capped.then(|| self.max_recoveries().saturating_sub(self.recoveries))
    }

    pub(crate) fn to_value(&self) -> Value {
        let records =
            self.entries.iter().enumerate().map(|(ordinal, entry)| entry.record(self.intent, ordinal));
        let effects: Value =
            records.map(|record| value!({ "digest": record.digest(), "record": record })).collect();
        value!({ "header": &self.header, "effects": effects, "bytes": self.bytes })
    }
}

/// A mailbox delivers once for each key.
fn is_repeatable(call: &Binding) -> bool {
    call.is_read || call.configuration_digest == BuiltIn::Send.identity()
}
