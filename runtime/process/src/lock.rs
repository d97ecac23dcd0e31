//! Locks that the operating system releases, so that a process that dies holds none.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use algal_contract::{Error, ErrorCode, Result};
use algal_runtime::DiskStore;

/// Outlasts any look at a lock, but not a command that was stopped in the middle of one.
const MAX_TRIES: usize = 5_000;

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
        for _ in 0..MAX_TRIES {
            match lock.file.try_lock() {
                Ok(()) => return Ok(Some(lock)),
                Err(TryLockError::WouldBlock) if Lock::is_held(store, name) => break,
                // Another command is only looking, which takes a shared lock for a moment.
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
                Err(TryLockError::Error(error)) => return Err(failed(&lock.path, &error)),
            }
        }
        Ok(None)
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

fn failed(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::IoFailed, format!("cannot lock {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_holder_makes_it_busy_and_an_onlooker_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let store = DiskStore::new(folder.path());
        let held = Lock::attempt(&store, "job").unwrap();
        assert!(held.is_some() && Lock::attempt(&store, "job").unwrap().is_none());
        drop(held);

        let onlooker = File::open(path(&store, "job")).unwrap();
        onlooker.lock_shared().unwrap();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(50));
            drop(onlooker);
        });
        assert!(Lock::attempt(&store, "job").unwrap().is_some());
    }
}
