//! Reading JSON files within a limit, and writing files without losing any.

mod draft;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use algal_contract::{Error, ErrorCode, Map, Result, Value, json};

pub use self::draft::Draft;

/// The most that a manifest or a run's arguments may take.
pub const SMALL: u64 = 1 << 20;
/// The most that a receipt, a bundle or any other JSON file may take.
pub const LARGE: u64 = 64 << 20;

/// Reads a JSON file and interprets it. Every error names the file.
pub fn read<T>(path: &Path, limit: u64, interpret: impl FnOnce(Value) -> Result<T>) -> Result<T> {
    read_bytes(path, limit, |bytes| json::parse(bytes).and_then(interpret))
}

/// Like [`read`], for a caller that chooses the parser.
pub fn read_bytes<T>(path: &Path, limit: u64, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    let open = || {
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        if length > limit { Err(too_large(limit)) } else { take(file, length, limit) }
    };
    open().and_then(parse).map_err(about(path.display()))
}

/// All of an input that may have about `expected` bytes. A pipe has no length, so reading stops just past the limit.
pub fn take(input: impl Read, expected: u64, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected as usize + 1).map_err(|error| unreadable(error.into()))?;
    input.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

/// Gives a file new text. [`Draft`] says what is kept.
pub fn replace(target: &Path, text: &str) -> io::Result<()> {
    Draft::new(target, text)?.put_in_place()
}

/// Where a write to `path` lands, with links followed. The file need not exist, but its folder must.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if found.is_file() => dunce::canonicalize(path),
        Ok(_device_or_pipe) => Ok(path.into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) if let Ok(destination) = fs::read_link(path) => {
            resolve(&path.with_file_name("").join(destination))
        }
        Err(missing) => {
            let path = std::path::absolute(path)?;
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(missing)?;
            Ok(dunce::canonicalize(folder)?.join(name))
        }
    }
}

/// Puts the name of a file in front of an error's message.
pub fn about(name: impl Display) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.code, format!("{name}: {}", error.message))
}

/// The error for a file that cannot be written.
pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorCode::IoFailed, format!("{}: cannot be written: {error}", path.display()))
}

/// Reads scripted answers. A long whole number arrives as text, as it would from a model or a tool.
pub(crate) fn read_answers(path: &Path) -> Result<Value> {
    read_bytes(path, LARGE, json::parse_keeping_digits)
}

/// Takes a file's value as an object. `shape` says what belongs in it.
pub fn object(value: Value, shape: &str) -> Result<Map> {
    match value {
        Value::Map(map) => Ok(map),
        _ => Err(Error::new(ErrorCode::ParseFailed, format!("expected a JSON object {shape}"))),
    }
}

pub(crate) fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorCode::ParseFailed, format!("cannot be read: {error}"))
}

fn too_large(limit: u64) -> Error {
    let limit = if limit < SMALL { format!("{} KiB", limit >> 10) } else { format!("{} MiB", limit >> 20) };
    Error::new(ErrorCode::BudgetExhausted, format!("larger than the limit of {limit}"))
}
