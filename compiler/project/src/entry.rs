//! From the path that a user typed to a root and a key.

use std::fmt;
use std::path::{self, Component, Path, PathBuf};

use crate::Root;

/// The file that a compilation starts from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The boundary for imports.
    pub root: Root,
    /// The file's path below the root, with `/` separators.
    pub key: String,
}

/// Why a path cannot be an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryError {
    /// The source root is missing or is not a folder.
    NoRoot(PathBuf),
    /// The file does not lie under this source root.
    OutsideRoot(PathBuf),
    /// The path does not end in a file name, or is not Unicode.
    BadName,
}

impl Entry {
    /// Places `file` under `source_root`, which defaults to the file's own folder.
    ///
    /// The file is not opened: a missing one is for the compiler to report.
    pub fn locate(file: &Path, source_root: Option<&Path>) -> Result<Entry, EntryError> {
        let (folder, below) = match source_root {
            Some(folder) => (folder, path_below(folder, file)?),
            None => file.parent().zip(file.file_name().map(PathBuf::from)).ok_or(EntryError::BadName)?,
        };
        let names: Option<Vec<&str>> = below.iter().map(|name| name.to_str()).collect();
        Ok(Entry { root: Root::new(folder), key: names.ok_or(EntryError::BadName)?.join("/") })
    }
}

/// Links are resolved only down to the root, so that one below it stays in the key and is refused on reading.
fn path_below(root: &Path, file: &Path) -> Result<PathBuf, EntryError> {
    let real_root = root.canonicalize().ok().filter(|real| real.is_dir());
    let real_root = real_root.ok_or_else(|| EntryError::NoRoot(root.into()))?;
    let file = path::absolute(file).map_err(|_| EntryError::BadName)?;
    let folders = file.ancestors().skip(1);
    let roots = folders.filter(|folder| folder.canonicalize().is_ok_and(|real| real == real_root));
    let outermost = roots.filter_map(|folder| without_dots(file.strip_prefix(folder).ok()?)).last();
    outermost.ok_or_else(|| EntryError::OutsideRoot(root.into()))
}

/// Resolves `..` as text, like an import path. `None` if it steps above its start.
fn without_dots(relative: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in relative.components() {
        match part {
            Component::ParentDir => plain.pop().then_some(())?,
            name => plain.push(name),
        }
    }
    Some(plain)
}

impl fmt::Display for EntryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            EntryError::NoRoot(root) => {
                write!(formatter, "the source root `{}` is not a folder", root.display())
            }
            EntryError::OutsideRoot(root) => {
                write!(formatter, "this file is outside the source root `{}`", root.display())
            }
            EntryError::BadName => formatter.write_str("this path does not end in a Unicode file name"),
        }
    }
}

impl std::error::Error for EntryError {}
