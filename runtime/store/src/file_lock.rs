//! A lock of the operating system, on an empty file that is there only while it is held.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use algal_contract::Result;
use same_file::Handle;

use crate::failed;

pub(crate) struct FileLock {
    file: Handle,
    path: PathBuf,
}

impl FileLock {
    pub(crate) fn wait(path: &Path) -> Result<FileLock> {
        FileLock::take(path, true).map(|lock| lock.expect("it was waited for"))
    }

    pub(crate) fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(crate) fn take(path: &Path, waits: bool) -> Result<Option<FileLock>> {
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::thread;

    use super::*;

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
