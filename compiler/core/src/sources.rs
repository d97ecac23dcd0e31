//! Where source text comes from, and the keys that name files.

use std::fmt;
use std::sync::Arc;

use algal_contract::Text;
use algal_contract::names::utf16_len;
use algal_stdlib::{IMPORT_PREFIX, KEY_PREFIX};

/// The most bytes that a source file may hold.
pub const MAX_FILE_BYTES: usize = algal_syntax::limits::MAX_BYTES;

/// The most files that a program may be made of.
pub(crate) const MAX_FILES: usize = 16;

const MAX_PATH_UNITS: usize = 512;
const EXTENSION: &str = ".algal";

/// Whether a key or a path names a file of Datalog rules.
pub fn is_rules(path: &str) -> bool {
    path.ends_with(algal_datalog::EXTENSION)
}

/// Whether a key or a path names a file that can be imported.
pub fn is_importable(path: &str) -> bool {
    path.ends_with(EXTENSION) || is_rules(path)
}

/// The files under one source root. A key is a path below the root, with `/` between its parts.
///
/// The keys of the standard library, which start with `std:`, are never asked for here.
pub trait Sources: Send + Sync {
    /// The text of the file `key`, as saved.
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError>;

    /// The keys of some files that a misspelt `key` may have meant. They are only used for suggestions.
    fn neighbours(&self, _key: &str) -> Vec<String> {
        Vec::new()
    }
}

/// Files held in memory, as pairs of key and text.
impl<K: AsRef<str> + Send + Sync, T: AsRef<str> + Send + Sync> Sources for Vec<(K, T)> {
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        let found = self.iter().find(|(name, _)| name.as_ref() == key);
        found.map(|(_, text)| text.as_ref().into()).ok_or(ReadError::Missing)
    }

    fn neighbours(&self, _key: &str) -> Vec<String> {
        self.iter().map(|(name, _)| name.as_ref().to_owned()).collect()
    }
}

/// Why a file has no text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReadError {
    /// Nothing is there.
    Missing,
    /// It is a folder, a device or the like.
    NotAFile,
    /// It is a symbolic link, or lies behind one.
    Symlink,
    /// It holds more than [`MAX_FILE_BYTES`].
    TooLarge,
    /// Its bytes are not UTF-8.
    NotUtf8,
    /// The system refused, for this reason.
    Io(String),
}

/// Reads as the end of a sentence that starts with the file's name.
impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ReadError::Missing => formatter.write_str("does not exist"),
            ReadError::NotAFile => formatter.write_str("is not a regular file"),
            ReadError::Symlink => formatter.write_str("is a symbolic link, or lies behind one"),
            ReadError::TooLarge => write!(formatter, "is larger than the limit of {MAX_FILE_BYTES} bytes"),
            ReadError::NotUtf8 => formatter.write_str("is not UTF-8 text"),
            ReadError::Io(reason) => write!(formatter, "cannot be read: {reason}"),
        }
    }
}

impl std::error::Error for ReadError {}

/// What is wrong with an import path or a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathError {
    NotRelative,
    Extension,
    Character,
    EmptySegment,
    TooLong,
    LeavesRoot,
}

impl PathError {
    pub fn reason(self) -> &'static str {
        match self {
            PathError::NotRelative => "does not start with `./`, `../` or `std/`",
            PathError::Extension => "does not end in `.algal` or `.dl`",
            PathError::Character => "holds a backslash, a colon or a control character",
            PathError::EmptySegment => "has an empty part between two slashes",
            PathError::TooLong => "is longer than 512 characters",
            PathError::LeavesRoot => "leads outside the source root",
        }
    }
}

/// The rules that keys and import paths share.
pub(crate) fn check_spelling(path: &str) -> Result<(), PathError> {
    if path.contains(|c: char| c == '\\' || c == ':' || c.is_ascii_control()) {
        Err(PathError::Character)
    } else if path.split('/').any(str::is_empty) {
        Err(PathError::EmptySegment)
    } else if !is_importable(path) {
        Err(PathError::Extension)
    } else if utf16_len(path) > MAX_PATH_UNITS {
        Err(PathError::TooLong)
    } else {
        Ok(())
    }
}

/// The key that `path` names when the file `importer` imports it. This is text alone: no folder need exist.
pub fn resolve(importer: &str, path: &str) -> Result<Text, PathError> {
    if let Some(inside) = path.strip_prefix(IMPORT_PREFIX) {
        return Ok(format!("{KEY_PREFIX}{inside}").into());
    }
    // The library is a root of its own, so its programs cannot reach a project's files.
    if let Some(importer) = importer.strip_prefix(KEY_PREFIX) {
        return resolve(importer, path).map(|key| format!("{KEY_PREFIX}{key}").into());
    }
    if !path.starts_with("./") && !path.starts_with("../") {
        return Err(PathError::NotRelative);
    }
    check_spelling(path)?;
    let mut segments: Vec<&str> = importer.split('/').collect();
    segments.pop();
    for segment in path.split('/') {
        match segment {
            "." => {}
            ".." => drop(segments.pop().ok_or(PathError::LeavesRoot)?),
            name => segments.push(name),
        }
    }
    let key = segments.join("/");
    check_spelling(&key)?;
    Ok(key.into())
}

/// The import path by which the file `importer` names the file `target`.
pub fn import_path(importer: &str, target: &str) -> String {
    match [importer, target].map(|key| key.strip_prefix(KEY_PREFIX)) {
        [Some(importer), Some(target)] => return import_path(importer, target),
        [None, Some(target)] => return format!("{IMPORT_PREFIX}{target}"),
        _ => {}
    }
    let mut folders: Vec<&str> = importer.split('/').collect();
    folders.pop();
    let parts: Vec<&str> = target.split('/').collect();
    let shared = folders.iter().zip(&parts[..parts.len() - 1]).take_while(|(a, b)| a == b).count();
    let start = if shared == folders.len() { "./".to_owned() } else { "../".repeat(folders.len() - shared) };
    start + &parts[shared..].join("/")
}
