//! A source file with its root, its key and its settings.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use algal_compiler::{Settings, stdlib};

use crate::{Config, OptionsError, Root};

/// The file that a compilation starts from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The boundary for imports.
    pub root: Root,
    /// The file's path below the root, with `/` separators.
    pub key: String,
    /// The nearest `algal.toml` at or above the file's folder.
    pub config: Option<Arc<Config>>,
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
    /// Its path below the root starts with `std:`, as only the keys of the standard library may.
    LibraryName,
    /// The system refused to show it, for this reason.
    Unreadable(String),
    /// Its `algal.toml` has a mistake.
    Config(OptionsError),
}

impl Entry {
    /// The file's path from the working directory.
    pub fn path(&self) -> PathBuf {
        self.root.path(&self.key)
    }

    /// The dialect, lint levels and ceilings that `algal.toml` gives this file.
    pub fn settings(&self) -> Settings {
        self.config
            .as_ref()
            .map(|config| config.settings(&self.root.real_path(&self.key)))
            .unwrap_or_default()
    }

    /// Whether this file's `algal.toml` excludes the file `key` of the same root. The library always is excluded.
    pub fn excludes(&self, key: &str) -> bool {
        stdlib::is_key(key)
            || self.config.as_ref().is_some_and(|config| config.excludes(&self.root.real_path(key)))
    }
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
            EntryError::LibraryName => {
                formatter.write_str("a path that starts with `std:` names the standard library, not a file; import it with `std/`")
            }
            EntryError::Unreadable(reason) => write!(formatter, "cannot be read: {reason}"),
            EntryError::Config(error) => error.fmt(formatter),
        }
    }
}

impl std::error::Error for EntryError {}
