//! What is on disk, and whether it has changed since.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ignore::WalkBuilder;

use crate::place::is_source;

/// File times move in ticks, so a second write this soon after the first may leave no trace.
const TICK: Duration = Duration::from_millis(50);

/// The state of a path at one moment.
pub(crate) struct Stamp {
    path: PathBuf,
    seen: Option<(SystemTime, u64)>,
    is_settled: bool,
}

impl Stamp {
    pub(crate) fn take(path: PathBuf) -> Stamp {
        let seen = look(&path);
        let is_settled = !seen.is_some_and(|(time, _)| time.elapsed().is_ok_and(|age| age < TICK));
        Stamp { path, seen, is_settled }
    }

    pub(crate) fn may_have_changed(&self) -> bool {
        !self.is_settled || look(&self.path) != self.seen
    }
}

/// The time and the length of a file.
pub(crate) fn look(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::symlink_metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// The source files below a folder, without hidden and ignored ones.
///
/// Unlike the search of `algalc check`, it passes over what it cannot read and keeps what `algal.toml` excludes:
/// a rename must reach those files too.
pub(crate) struct Listing {
    pub(crate) files: Vec<PathBuf>,
    folders: Vec<Stamp>,
}

impl Listing {
    /// Looks at no more than `limit` files and folders of any kind.
    pub(crate) fn of(folder: &Path, limit: usize) -> Listing {
        let in_repository = folder.ancestors().any(|folder| folder.join(".git").exists());
        let walk = WalkBuilder::new(folder).git_global(false).require_git(in_repository).build();
        let mut listing = Listing { files: Vec::new(), folders: Vec::new() };
        for item in walk.flatten().take(limit) {
            match item.file_type() {
                Some(kind) if kind.is_dir() => listing.folders.push(Stamp::take(item.into_path())),
                Some(kind) if kind.is_file() && is_source(item.path()) => {
                    listing.files.push(item.into_path())
                }
                _ => {}
            }
        }
        listing.files.sort();
        listing
    }

    pub(crate) fn may_have_changed(&self) -> bool {
        self.folders.is_empty() || self.folders.iter().any(Stamp::may_have_changed)
    }
}
