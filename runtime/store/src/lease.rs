//! The sole right to something for longer than a transaction.
//!
//! A row cannot tell that its holder has died. So in a folder a lease is a lock of the operating system, on an empty
//! file that is there only while it is held.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{io, thread};

use algal_contract::Result;
use same_file::Handle;

use crate::folder::DATABASE_FOLDER;
use crate::{Database, failed};

const MOMENT: Duration = Duration::from_millis(1);
/// Outlasts any look at a lock, but not a command that was stopped in the middle of one.
const LONGEST_LOOK: Duration = Duration::from_secs(5);

/// It lasts until it is dropped or its holder dies.
pub struct Lease(Kind);

enum Kind {
    File(#[expect(dead_code, reason = "dropping it ends the lease")] FileLock),
    Memory(Database, String),
}

pub(crate) struct FileLock {
    file: Handle,
    path: PathBuf,
}

/// Each `name` must be fit to name a file.
#[doc(hidden)]
impl Database {
    /// `None` if another still holds it after `patience`.
    pub fn lease(&self, name: &str, patience: Duration) -> Result<Option<Lease>> {
        self.create()?;
        let began = Instant::now();
        loop {
            let taken = match self.lock_file(name) {
                Some(path) => FileLock::take(&path, false)?.map(Kind::File),
                None => self.leases().insert(name.into()).then(|| Kind::Memory(self.clone(), name.into())),
            };
            // Someone who is only looking has a shared lock for a moment.
            let waited = began.elapsed();
            if taken.is_some() || (waited >= patience && (self.is_leased(name) || waited > LONGEST_LOOK)) {
                return Ok(taken.map(Lease));
            }
            thread::sleep(MOMENT);
        }
    }

    /// It writes nothing, so it works on a store that is read-only.
    pub fn is_leased(&self, name: &str) -> bool {
        self.lock_file(name).map_or_else(|| self.leases().contains(name), |path| FileLock::is_held(&path))
    }

    fn lock_file(&self, name: &str) -> Option<PathBuf> {
        Some(self.root()?.join(DATABASE_FOLDER).join(format!("{name}.lock")))
    }
}

impl FileLock {
    pub(crate) fn wait(path: &Path) -> Result<FileLock> {
        FileLock::take(path, true).map(|lock| lock.expect("it was waited for"))
    }

    pub(crate) fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn take(path: &Path, waits: bool) -> Result<Option<FileLock>> {
        let take = || loop {
            let file = File::create(path)?;
            match if waits { file.lock().map_err(TryLockError::Error) } else { file.try_lock() } {
                Err(TryLockError::WouldBlock) => return Ok(None),
                locked => locked?,
            }
            // The holder before may have removed this file since it was opened.
            let file = Handle::from_file(file)?;
            if Handle::from_path(path).is_ok_and(|named| named == file) {
                return Ok(Some(FileLock { file, path: path.into() }));
            }
        };
        take().map_err(|error: io::Error| failed("lock", path, error))
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
        // Closing would not do, if a child that is just being started still shares the file.
        _ = self.file.as_file().unlock();
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Kind::Memory(store, name) = &self.0 {
            store.leases().remove(name);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[test]
    fn a_holder_makes_it_busy_and_an_onlooker_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let on_disk = Database::at(folder.path());
        for store in [&Database::in_memory(), &on_disk] {
            let held = store.lease("job", Duration::ZERO).unwrap();
            assert!(held.is_some() && store.is_leased("job"));
            assert!(store.lease("job", Duration::ZERO).unwrap().is_none());
            drop(held);
            assert!(!store.is_leased("job"));
        }
        let onlooker = File::create_new(on_disk.lock_file("job").unwrap()).unwrap();
        onlooker.lock_shared().unwrap();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(50));
            drop(onlooker);
        });
        assert!(on_disk.lease("job", Duration::ZERO).unwrap().is_some());
    }

    #[test]
    fn removing_its_file_never_lets_two_hold_it() {
        let (folder, is_held) = (tempfile::tempdir().unwrap(), AtomicBool::new(false));
        let take_turns = || {
            for _ in 0..500 {
                let _lock = FileLock::wait(&folder.path().join("job")).unwrap();
                assert!(!is_held.swap(true, Ordering::SeqCst));
                thread::yield_now();
                is_held.store(false, Ordering::SeqCst);
            }
        };
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(take_turns)));
    }
}
