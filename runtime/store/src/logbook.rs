//! What a long job has finished, so that it can go on after a kill.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use algal_contract::{Digest, Receipt, Result, Value};
use algal_runtime::Shelf;
use rusqlite::params;

use crate::transaction::fault;
use crate::{Address, Database, Json, Lease, Tx};

/// How long a commit waits for more notes, when the last one was shared.
const GATHERING: Duration = Duration::from_millis(3);

/// Notes by key, under one heading. One holder at a time has it, and any number of its threads may write.
pub struct Logbook {
    store: Database,
    id: i64,
    /// Where each note stands that it had when it was opened. With no index to keep, a note is only appended.
    earlier: HashMap<Digest, i64>,
    queue: Mutex<Queue>,
    /// Held during a commit. It says whether the last one was shared.
    turn: Mutex<bool>,
    _lease: Lease,
}

/// Notes that come during a commit share the next one, so that many threads do not wait for the disk in turn.
#[derive(Default)]
struct Queue {
    entries: Vec<Entry>,
    outcome: Arc<OnceLock<Result<()>>>,
}

struct Entry {
    key: Digest,
    note: String,
    receipt: Option<(Digest, String)>,
}

impl Database {
    /// The logbook of this name, which is empty at first. `None` while another holds it.
    pub fn logbook(&self, name: &str) -> Result<Option<Logbook>> {
        let lock = format!("logbook-{}", Digest::of_bytes(name.as_bytes()).hex());
        let Some(lease) = self.lease(&lock, Duration::ZERO)? else { return Ok(None) };
        let id = self.write(|tx| {
            tx.connection
                .execute_batch(include_str!("logbook.sql"))
                .map_err(|error| fault("write to", tx.file, &error))?;
            tx.run("INSERT OR IGNORE INTO logbooks (name) VALUES (?)", [name])?;
            tx.cell("SELECT id FROM logbooks WHERE name = ?", [name])
        })?;
        let (store, id) = (self.clone(), id.expect("it has just been made"));
        let sql = "SELECT key, ordinal FROM logbook_notes WHERE logbook = ? ORDER BY ordinal";
        let earlier =
            self.read(|tx| tx.rows(sql, [id]))?.into_iter().map(|(Address(key), at)| (key, at)).collect();
        Ok(Some(Logbook {
            store,
            id,
            earlier,
            queue: Mutex::default(),
            turn: Mutex::default(),
            _lease: lease,
        }))
    }
}

impl Logbook {
    /// What its notes are about, if that has been said.
    pub fn heading(&self) -> Result<Option<Value>> {
        let sql = "SELECT heading FROM logbooks WHERE id = ? AND heading IS NOT NULL";
        Ok(self.store.read(|tx| tx.cell(sql, [self.id]))?.map(|Json(heading)| heading))
    }

    /// Changes the heading, and keeps the notes.
    pub fn set_heading(&self, heading: &Value) -> Result<()> {
        self.store.write(|tx| self.head(tx, heading))
    }

    /// Changes the heading, and forgets the notes. Their receipts stay in the store.
    pub fn start_over(&mut self, heading: &Value) -> Result<()> {
        self.earlier = HashMap::new();
        self.store.write(|tx| {
            tx.run("DELETE FROM logbook_notes WHERE logbook = ?", [self.id])?;
            self.head(tx, heading)
        })
    }

    /// How many keys had a note when it was opened.
    pub fn count(&self) -> u64 {
        self.earlier.len() as u64
    }

    /// Those keys, in no order.
    pub fn keys(&self) -> impl Iterator<Item = Digest> {
        self.earlier.keys().copied()
    }

    /// The note that this key had then.
    pub fn note(&self, key: Digest) -> Result<Option<Value>> {
        let Some(ordinal) = self.earlier.get(&key) else { return Ok(None) };
        let sql = "SELECT body FROM logbook_notes WHERE logbook = ? AND ordinal = ?";
        Ok(self.store.read(|tx| tx.cell(sql, [self.id, *ordinal]))?.map(|Json(note)| note))
    }

    /// Stores a receipt and, in place of any other under `key`, the note that `note` makes of its address. Both are on
    /// the disk when it returns.
    pub fn keep(&self, key: Digest, receipt: &Receipt, note: impl FnOnce(Digest) -> Value) -> Result<()> {
        let mut text = String::new();
        receipt.write(|piece| text.push_str(piece));
        let address = Digest::of_bytes(text.as_bytes());
        self.commit(Entry { key, note: note(address).canonical(), receipt: Some((address, text)) })
    }

    /// The same for a note that has no receipt.
    pub fn jot(&self, key: Digest, note: &Value) -> Result<()> {
        self.commit(Entry { key, note: note.canonical(), receipt: None })
    }

    /// The first in the queue commits it, and the others sleep until that is done.
    fn commit(&self, entry: Entry) -> Result<()> {
        let mut queue = self.queue();
        let (is_first, outcome) = (queue.entries.is_empty(), queue.outcome.clone());
        queue.entries.push(entry);
        drop(queue);
        if is_first {
            let mut was_shared = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            if *was_shared {
                thread::sleep(GATHERING);
            }
            let entries = mem::take(&mut *self.queue()).entries;
            *was_shared = entries.len() > 1;
            _ = outcome.set(self.store.write(|tx| entries.iter().try_for_each(|it| self.insert(tx, it))));
        }
        outcome.wait().clone()
    }

    fn insert(&self, tx: &Tx, Entry { key, note, receipt }: &Entry) -> Result<()> {
        receipt.iter().try_for_each(|(address, text)| tx.file_under(Shelf::Runs, *address, text, true))?;
        let sql = "INSERT INTO logbook_notes
            VALUES (?1, (SELECT coalesce(max(ordinal), 0) + 1 FROM logbook_notes WHERE logbook = ?1), ?2, ?3)";
        tx.run(sql, params![self.id, Address(*key), note]).map(drop)
    }

    fn head(&self, tx: &Tx, heading: &Value) -> Result<()> {
        tx.run("UPDATE logbooks SET heading = ? WHERE id = ?", params![heading.canonical(), self.id])
            .map(drop)
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
