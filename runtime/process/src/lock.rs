//! Locks that the operating system releases, so that a process that dies holds none.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;

use algal_contract::{Error, ErrorCode, Result};
use algal_runtime::DiskStore;

/// Its file is empty and stays: removing it would let two holders lock two files.
pub(crate) struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Waits for it. Only for what is held briefly.
    pub(crate) fn wait(store: &DiskStore, name: &str) -> Result<Lock> {
        let lock = Lock::open(store, name)?;
        lock.file.lock().map_err(|error| failed(&lock.path, &error))?;
        Ok(lock)
    }

    /// `None` if another holds it.
    pub(crate) fn attempt(store: &DiskStore, name: &str) -> Result<Option<Lock>> {
        let lock = Lock::open(store, name)?;
        match lock.file.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failed(&lock.path, &error)),
        }
    }

    /// It writes nothing, so it works on a store that is read-only.
    pub(crate) fn is_held(store: &DiskStore, name: &str) -> bool {
        File::open(path(store, name))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn open(store: &DiskStore, name: &str) -> Result<Lock> {
        let path = path(store, name);
        store.create_folder("locks")?;
        Ok(Lock { file: File::create(&path).map_err(|error| failed(&path, &error))?, path })
    }
}

impl Drop for Lock {
    /// Closing would not do, if a child that is just being started still shares the file.
    fn drop(&mut self) {
        _ = self.file.unlock();
    }
}

fn path(store: &DiskStore, name: &str) -> PathBuf {
    store.root().join("locks").join(name)
}

fn failed(path: &std::path::Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::IoFailed, format!("cannot lock {}: {error}", path.display()))
}
