//! The sole right to something for longer than a transaction.
//!
//! A row cannot tell that its holder has died. So in a folder a lease is a lock of the operating system.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use algal_contract::Result;

use crate::Database;
use crate::file_lock::FileLock;
use crate::layout::DATABASE_FOLDER;

const MOMENT: Duration = Duration::from_millis(1);
/// Outlasts any look at a lock, but not a command that was stopped in the middle of one.
const LONGEST_LOOK: Duration = Duration::from_secs(5);

/// It lasts until it is dropped or its holder dies.
pub struct Lease(Kind);

enum Kind {
    File(#[expect(dead_code, reason = "dropping it ends the lease")] FileLock),
    Memory(Database, String),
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

impl Drop for Lease {
    fn drop(&mut self) {
        if let Kind::Memory(store, name) = &self.0 {
            store.leases().remove(name);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;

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
}
