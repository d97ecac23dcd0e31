//! The handle to a store, and its one connection.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use algal_contract::Result;
use rusqlite::{Connection, TransactionBehavior};

use crate::transaction::fault;
use crate::{Tx, folder};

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
        Database::new(folder::file(&root), Some(root))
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

pub(crate) fn commit<T>(
    connection: &mut Connection,
    file: &Path,
    change: impl FnOnce(&Tx) -> Result<T>,
) -> Result<T> {
    let unwritable = |error| fault("write to", file, &error);
    // A deferred transaction that reads first could not wait for its turn to write.
    let transaction =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(unwritable)?;
    let changed = change(&Tx { connection: &transaction, file })?;
    let is_durable = transaction.path().is_some_and(|path| !path.is_empty());
    is_durable.then(crate::step).transpose().map_err(|error| crate::failed("write to", file, error))?;
    transaction.commit().map_err(unwritable)?;
    is_durable.then(crate::done);
    Ok(changed)
}

impl fmt::Debug for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Database").field(&self.0.file).finish()
    }
}
