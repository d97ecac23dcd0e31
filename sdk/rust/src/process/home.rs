//! Which project a process belongs to, and finding it again after it has moved.
//!
//! A wrong guess would run another project's tools, so a folder counts only on evidence. Without any, the process has
//! no project until someone names one.

use std::fs;
use std::path::{Component, Path, PathBuf};

use algal_contract::Digest;
use algal_options::FILE_NAME;
use serde::{Deserialize, Serialize};

/// Where a process was last dispatched from. All paths have their links resolved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Home {
    /// That of its `algal.toml` or, lacking one, of its program.
    pub(super) folder: PathBuf,
    /// What the folder keeps when it is renamed.
    identity: String,
    /// The digest of its `algal.toml`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    options: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    store: Option<PathBuf>,
}

impl Home {
    pub(super) fn new(folder: &Path, store: Option<&Path>) -> Home {
        let folder = real(folder);
        Home { identity: identity(&folder), options: options(&folder), store: store.map(real), folder }
    }

    /// For notes that name only the program's file. If that is gone, it is looked for beside the store.
    pub(super) fn guess(
        program: &Path,
        is_program: impl Fn(&Path) -> bool,
        store: Option<&Path>,
    ) -> Option<PathBuf> {
        if program.parent().is_some_and(Path::is_dir) {
            return Some(program.into());
        }
        let beside = real(store?).parent()?.to_owned();
        let tails = program.ancestors().skip(1).filter_map(|folder| program.strip_prefix(folder).ok());
        tails.map(|tail| beside.join(tail)).find(|path| is_program(path))
    }

    pub(super) fn has_options(&self) -> bool {
        self.options.is_some()
    }

    /// Where its folder is now, given where the store is. `program` is the file as it was recorded.
    pub(super) fn find(&self, program: &Path, store: Option<&Path>) -> Option<PathBuf> {
        let is_same = |folder: &Path| identity(folder) == self.identity;
        let has_program = |folder: &Path| self.rebase(program, folder).is_file();
        // Without its own `algal.toml`, that of a folder above would apply.
        let is_whole = |folder: &Path| folder.is_dir() && (!self.has_options() || options(folder).is_some());
        let stayed = Some(&*self.folder).filter(|it| is_whole(it) && (is_same(it) || has_program(it)));
        let moved = self.store.as_ref().zip(store.map(real)).filter(|(old, new)| *old != new);
        let beside = moved.as_ref().map(|(old, new)| shift(&self.folder, old, new)).filter(|it| is_whole(it));
        let is_it = |beside: &PathBuf| match stayed {
            _ if is_same(beside) => true,
            // Both were copied. If the store has left, the project is where it was.
            Some(original) => {
                self.store.as_ref().is_some_and(|old| old.exists())
                    && has_program(beside)
                    && options(beside) == options(original)
            }
            None => has_program(beside) && options(beside) == self.options,
        };
        beside.filter(is_it).or(stayed.map(PathBuf::from))
    }

    /// Where a path that was recorded with it is, now that its folder is `folder`.
    pub(super) fn rebase(&self, path: &Path, folder: &Path) -> PathBuf {
        let shifted = shift(path, &self.folder, folder);
        if path.starts_with(&self.folder) || shifted.exists() { shifted } else { path.into() }
    }
}

/// The path that is to `to` as `path` is to `from`.
fn shift(path: &Path, from: &Path, to: &Path) -> PathBuf {
    let mut shifted = to.to_owned();
    for part in pathdiff::diff_paths(path, from).unwrap_or_else(|| path.into()).components() {
        match part {
            Component::ParentDir => _ = shifted.pop(),
            part => shifted.push(part),
        }
    }
    shifted
}

/// A path that does not exist yet, or any longer, is only made absolute.
pub(super) fn real(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    dunce::canonicalize(&path).or_else(|_| std::path::absolute(&path)).unwrap_or_default()
}

/// A file's own name may be a link, and stays.
pub(super) fn in_real_folder(file: &Path) -> PathBuf {
    file.parent().zip(file.file_name()).map_or_else(|| real(file), |(folder, name)| real(folder).join(name))
}

fn identity(folder: &Path) -> String {
    let Ok(found) = fs::metadata(folder) else { return String::new() };
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&found);
    #[cfg(not(unix))]
    let number = 0;
    let made = found.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    format!("{number}@{}", made.unwrap_or_default().as_nanos())
}

fn options(folder: &Path) -> Option<Digest> {
    let file = Some(folder.join(FILE_NAME)).filter(|file| file.is_file())?;
    fs::read(file).ok().map(|text| Digest::of_bytes(&text))
}
