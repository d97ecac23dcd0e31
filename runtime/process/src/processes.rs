//! The processes in a store, for reading.

use algal_contract::{Error, ErrorCode, Manifest, Receipt, Result, Text, Value};
use algal_runtime::Time;
use algal_runtime::{Runtime, Shelf, Store};
use algal_store::{Database, Tx, params};

use crate::chain::{self, Chain, Verified};
use crate::events::{self, ProcessEvent};
use crate::names::check_name;
use crate::record::{Record, Snapshot};
use crate::standing::{self, Standing};

/// The processes of one store.
#[derive(Clone)]
pub struct Processes {
    pub(crate) store: Database,
}

/// A part of the processes, in the order of their names.
#[derive(Clone, Copy, Debug)]
pub enum Selection {
    /// Every one.
    All,
    /// Those that have not been abandoned.
    Kept,
    /// Those that wait for a person.
    Asking,
}

impl Processes {
    /// Nothing is read or written yet.
    pub fn new(store: Database) -> Processes {
        Processes { store }
    }

    /// Up to `most` names that come after `after`.
    pub fn names(&self, selection: Selection, after: &str, most: u32) -> Result<Vec<Text>> {
        let chosen = match selection {
            Selection::All => "names WHERE NOT is_pruned",
            Selection::Kept => {
                "names LEFT JOIN processes USING (name) WHERE NOT is_pruned AND is_abandoned IS NOT TRUE"
            }
            Selection::Asking => "processes INDEXED BY asking WHERE waits_for = 'person'",
        };
        let sql = format!("SELECT name FROM {chosen} AND name > ? ORDER BY name LIMIT ?");
        let names = self.store.read(|tx| tx.cells::<String>(&sql, params![after, most]))?;
        Ok(names.into_iter().map(Text::from).collect())
    }

    /// Up to `most` names with their times, the latest to change first, from after such a pair. Each has `text` in its
    /// own name or its program's, and has the `status`, if one is given.
    pub fn latest(
        &self,
        text: &str,
        status: Option<&str>,
        after: Option<(Time, &str)>,
        most: u32,
    ) -> Result<Vec<(Time, Text)>> {
        let sql = "SELECT since, name FROM processes
            WHERE (?1 IS NULL OR (status = ?1 AND NOT is_abandoned)) AND (since, name) < (?2, ?3)
            AND (instr(name, ?4) OR EXISTS (
              SELECT 1 FROM events WHERE process = name AND kind = 'created'
              AND CASE WHEN json_valid(body) THEN instr(replace(lower(body ->> 'program'), '_', '-'), ?4) END))
            ORDER BY since DESC, name DESC LIMIT ?5";
        let (Time(since), name) = after.unwrap_or((Time(i64::MAX), ""));
        let wanted = params![status, since, name, text.to_lowercase().replace('_', "-"), most];
        let rows = self.store.read(|tx| tx.rows::<(i64, String)>(sql, wanted))?;
        Ok(rows.into_iter().map(|(since, name)| (Time(since), name.into())).collect())
    }

    /// Whether a process has ever had this name.
    pub fn is_used(&self, name: &str) -> Result<bool> {
        Ok(self.store.read(|tx| standing::was_pruned(tx, name))?.is_some())
    }

    /// Its row, and its newest record, which is checked only on its own.
    pub fn head(&self, name: &str) -> Result<(Standing, Snapshot)> {
        self.look(name, |tx, standing| {
            let head = chain::record(tx, standing.head).map_err(about(name))?;
            own(name, &head).map(|()| (standing, head))
        })
    }

    /// The same, once the whole chain has been checked.
    pub fn inspect(&self, name: &str) -> Result<(Standing, Snapshot)> {
        self.load(name).map(|(standing, chain)| (standing, chain.head().clone()))
    }

    /// Every record, oldest first, once the links between them have been checked.
    pub fn history(&self, name: &str) -> Result<Vec<Snapshot>> {
        Ok(self.load(name)?.1.links.into_iter().map(|(snapshot, _)| snapshot).collect())
    }

    /// What the host has left with a process.
    pub fn notes(&self, standing: &Standing) -> Result<Option<Value>> {
        let read = |notes| {
            let found = self.store.get(Shelf::Values, notes)?;
            found.ok_or_else(|| Error::new(ErrorCode::StoreMiss, format!("the notes {notes} are missing")))
        };
        standing.notes.map(read).transpose()
    }

    /// The latest receipt as of a record. A process that has not finished a run has none.
    pub fn receipt(&self, record: &Record) -> Result<Option<Receipt>> {
        record
            .receipt
            .map(|address| chain::receipt(&self.store, address))
            .transpose()
            .map_err(about(&record.name))
    }

    /// The root manifest.
    pub fn manifest(&self, record: &Record) -> Result<Manifest> {
        chain::manifest(&self.store, record)
    }

    /// Checks the chain, and replays every receipt with no executor or tool.
    pub fn verify(&self, name: &str, runtime: &Runtime) -> Result<Verified> {
        self.load(name)?.1.verify(runtime, &self.store).map_err(about(name))
    }

    /// Up to `most` of the events after the id `after`, of one process or of all, oldest first.
    pub fn events(&self, name: Option<&str>, after: i64, most: u32) -> Result<Vec<ProcessEvent>> {
        self.store.read(|tx| events::after(tx, name, after, most))
    }

    /// The id that the newest `count` events come after.
    pub fn before_last_events(&self, count: u32) -> Result<i64> {
        self.store.read(|tx| events::before_last(tx, count))
    }

    /// Whether some command holds a claim on it just now.
    pub fn is_claimed(&self, name: &str) -> bool {
        check_name("process", name).is_ok() && self.store.is_leased(&lease_name(name))
    }

    pub(crate) fn load(&self, name: &str) -> Result<(Standing, Chain)> {
        self.look(name, |tx, standing| {
            let chain = Chain::load(tx, standing.head).map_err(about(name))?;
            own(name, chain.head()).map(|()| (standing, chain))
        })
    }

    /// Reads one process in one state of the store.
    pub(crate) fn look<T>(&self, name: &str, read: impl FnOnce(&Tx, Standing) -> Result<T>) -> Result<T> {
        check_name("process", name)?;
        self.store
            .read(|tx| read(tx, Standing::of(tx, name)?).map(Some))?
            .ok_or_else(|| standing::unknown(name))
    }
}

pub(crate) fn lease_name(process: &str) -> String {
    format!("process-{process}")
}

pub(crate) fn about(name: &str) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.code, format!("process `{name}`: {}", error.message))
}

fn own(name: &str, head: &Snapshot) -> Result<()> {
    let message = || format!("the head of `{name}` is a record of `{}`", head.record.name);
    (head.record.name == name).then_some(()).ok_or_else(|| Error::new(ErrorCode::ReceiptMismatch, message()))
}
