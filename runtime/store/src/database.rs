//! The handle to a store, and its one connection.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use algal_contract::{Digest, Result, Text, Value};
use algal_runtime::durable::check_slot_name;
use algal_runtime::{Cache, Shelf, Store};
use rusqlite::{Connection, params};

use crate::transaction::{commit, fault};
use crate::{Address, Json, Tx, folder, layout};

/// A store. Any number of threads and programs can use one at once, and its clones share a connection.
///
/// In a folder, each change is on the disk before it is reported, and the folder is closed to other users and ignores
/// itself in git. Each object is checked against its digest when it is read, and storing it again mends a damaged copy.
#[derive(Clone)]
pub struct Database(Arc<Shared>);

struct Shared {
    root: Option<PathBuf>,
    /// What errors call it.
    file: PathBuf,
    connection: Mutex<Option<Connection>>,
    /// In memory there are no files to lock.
    leases: Mutex<BTreeSet<String>>,
}

impl Database {
    /// The store in the folder `root`. Nothing is created before the first write. A store of version 1 is migrated
    /// when it is first used.
    pub fn at(root: impl Into<PathBuf>) -> Database {
        let root = root.into();
        Database::new(layout::file(&root), Some(root))
    }

    /// An empty store that lasts as long as it or a clone of it does.
    pub fn in_memory() -> Database {
        Database::new("the store in memory".into(), None)
    }

    fn new(file: PathBuf, root: Option<PathBuf>) -> Database {
        Database(Arc::new(Shared { root, file, connection: Mutex::default(), leases: Mutex::default() }))
    }

    /// Its folder, unless it is in memory.
    pub fn root(&self) -> Option<&Path> {
        self.0.root.as_deref()
    }

    /// Whether anything has been written to it.
    pub fn exists(&self) -> Result<bool> {
        self.read(|_| Ok(true))
    }

    /// What tells its folder from another that is put in its place. `None` if it has none.
    #[doc(hidden)]
    pub fn identity(&self) -> Option<impl PartialEq + use<>> {
        same_file::Handle::from_path(self.0.file.parent().filter(|_| self.root().is_some())?).ok()
    }

    /// Closes its connection until it is next used. SQLite loses its locks if a connection is open across a `fork`.
    #[doc(hidden)]
    pub fn disconnect(&self) {
        if self.root().is_some() {
            self.0.connection.lock().unwrap_or_else(PoisonError::into_inner).take();
        }
    }

    /// Tries a write, so that a run need not find out late that it cannot be kept.
    pub fn check_writable(&self) -> Result<()> {
        self.write(|tx| tx.run(folder::STAMP, []).map(drop))
    }

    /// Looks at one state of the store. If there is no store, the answer is the default. `look` must not use `self`.
    #[doc(hidden)]
    pub fn read<T: Default>(&self, look: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let (mut open, file) = (self.connect(false)?, &self.0.file);
        let Some(connection) = open.as_mut() else { return Ok(T::default()) };
        let transaction = connection.transaction().map_err(|error| fault("read", file, &error))?;
        look(&Tx { connection: &transaction, file })
    }

    /// Makes all of a change durable, or none of it. Writers take turns. `change` must not use `self`.
    #[doc(hidden)]
    pub fn write<T>(&self, change: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let mut open = self.connect(true)?;
        commit(open.as_mut().expect("it has been created"), &self.0.file, change)
    }

    /// For the statements that SQLite runs only outside a transaction. `None` if there is no store.
    pub(crate) fn bare<T>(&self, act: impl FnOnce(&Tx) -> Result<T>) -> Result<Option<T>> {
        self.connect(false)?
            .as_ref()
            .map(|connection| act(&Tx { connection, file: &self.0.file }))
            .transpose()
    }

    pub(crate) fn create(&self) -> Result<()> {
        self.connect(true).map(drop)
    }

    pub(crate) fn leases(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.0.leases.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn connect(&self, is_writing: bool) -> Result<MutexGuard<'_, Option<Connection>>> {
        let mut open = self.0.connection.lock().unwrap_or_else(PoisonError::into_inner);
        // A writer needs the store itself, or the reason why it cannot be had.
        let needs_original =
            is_writing && self.root().is_some() && open.as_ref().is_some_and(folder::is_copy);
        if open.is_none() || needs_original {
            *open = match self.root() {
                Some(root) => folder::open(root, is_writing)?,
                None => Some(folder::in_memory(&self.0.file, |_| Ok(()))?),
            };
        }
        Ok(open)
    }
}

impl Store for Database {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        self.read(|tx| tx.get(shelf, digest))
    }

    fn put(&mut self, shelf: Shelf, object: &Value) -> Result<Digest> {
        self.write(|tx| tx.pin(shelf, object))
    }

    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>> {
        self.read(|tx| tx.list(shelf))
    }

    fn slot(&self, name: &str) -> Result<Option<Value>> {
        check_slot_name(name).and_then(|()| self.read(|tx| tx.slot(name)))
    }

    fn set_slot(&mut self, name: &str, value: &Value) -> Result<()> {
        check_slot_name(name).and_then(|()| self.write(|tx| tx.write_slot(name, value)))
    }

    fn slots(&self) -> Result<Vec<Text>> {
        self.read(|tx| tx.slots())
    }
}

impl Cache for Database {
    fn answer(&self, key: Digest) -> Option<Value> {
        let found = self.read(|tx| tx.cell("SELECT body FROM cached_answers WHERE key = ?", [Address(key)]));
        found.ok()?.map(|Json(entry)| entry)
    }

    fn keep_answer(&self, key: Digest, entry: &Value) -> Result<()> {
        let row = params![Address(key), entry.canonical()];
        self.write(|tx| tx.run("INSERT OR REPLACE INTO cached_answers VALUES (?, ?)", row).map(drop))
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Database").field(&self.0.file).finish()
    }
}
