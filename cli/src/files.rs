//! Reading JSON files within a limit, and writing files without losing any.

mod draft;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use algal_contract::{Digest, Error, ErrorCode, Map, Receipt, Result, Value, json};
use algal_process::evidence;
use algal_runtime::Store;

pub(crate) use self::draft::Draft;
use crate::exit::usage;
use crate::terminal;

/// The most that a manifest or a run's arguments may take.
pub(crate) const SMALL: u64 = 1 << 20;
/// The most that a receipt, a bundle or any other JSON file may take.
pub(crate) const LARGE: u64 = 64 << 20;

/// Reads a JSON file and interprets it. Every error names the file.
pub(crate) fn read<T>(path: &Path, limit: u64, interpret: impl FnOnce(Value) -> Result<T>) -> Result<T> {
    read_bytes(path, limit, |bytes| json::parse(bytes).and_then(interpret))
}

/// Like [`read`], but `-` means standard input.
pub(crate) fn read_or_stdin<T>(
    path: &Path,
    limit: u64,
    interpret: impl FnOnce(Value) -> Result<T>,
) -> Result<T> {
    read_bytes_or_stdin(path, limit, |bytes| json::parse(bytes).and_then(interpret))
}

/// Reads what a person gives a program, from a file or from `-`. A whole number whose digits would change is refused.
pub(crate) fn read_exact<T>(
    path: &Path,
    limit: u64,
    interpret: impl FnOnce(Value) -> Result<T>,
) -> Result<T> {
    read_bytes_or_stdin(path, limit, |bytes| json::parse_exact(bytes).and_then(interpret))
}

/// Reads scripted answers. Such a number arrives as text, as it would from a model or a tool.
pub(crate) fn read_answers(path: &Path) -> Result<Value> {
    read_bytes(path, LARGE, json::parse_keeping_digits)
}

/// `-` means standard input.
pub(crate) fn read_bytes_or_stdin<T>(
    path: &Path,
    limit: u64,
    parse: impl FnOnce(Vec<u8>) -> Result<T>,
) -> Result<T> {
    if path == "-" {
        return take(io::stdin(), 0, limit).and_then(parse).map_err(about("standard input"));
    }
    read_bytes(path, limit, parse)
}

/// Like [`read`], for a caller that chooses the parser.
pub(crate) fn read_bytes<T>(path: &Path, limit: u64, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    let open = || {
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        if length > limit { Err(too_large(limit)) } else { take(file, length, limit) }
    };
    open().and_then(parse).map_err(about(path.display()))
}

/// Reads a receipt from a file or, given its address, from the store.
pub(crate) fn receipt(path: &Path, store: &dyn Store) -> Result<Receipt> {
    match path.to_str().and_then(Digest::parse) {
        Some(address) => store.receipt(address)?.ok_or_else(|| {
            Error::new(ErrorCode::StoreMiss, format!("receipt {address} is not in the store"))
        }),
        None => read_record(path, |document| match document.get("contract").and_then(Value::as_str) {
            Some(evidence::CONTRACT) => Err(Error::new(
                ErrorCode::ParseFailed,
                "this is the evidence of a process, not a receipt; `algal process verify-evidence`, `algal diagnose` and `algal report` take it",
            )),
            _ => Receipt::parse(&document),
        }),
    }
}

/// Reads what a run left. The program is easily given in its place, since other commands take that first.
pub(crate) fn read_record<T>(path: &Path, interpret: impl FnOnce(Value) -> Result<T>) -> Result<T> {
    read(path, LARGE, interpret).map_err(|error| match path.extension() {
        Some(extension) if extension == "algal" && path.is_file() => usage(format_args!(
            "{} is a program, and a receipt belongs here; `algal run` prints one",
            path.display()
        )),
        _ => error,
    })
}

/// Takes a file's value as an object. `shape` says what belongs in it.
pub(crate) fn object(value: Value, shape: &str) -> Result<Map> {
    match value {
        Value::Map(map) => Ok(map),
        _ => Err(Error::new(ErrorCode::ParseFailed, format!("expected a JSON object {shape}"))),
    }
}

/// Puts the name of a file in front of an error's message.
pub(crate) fn about(name: impl Display) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.code, format!("{name}: {}", error.message))
}

/// A pipe has no length to check beforehand, so reading stops just past the limit.
fn take(input: impl Read, expected: u64, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    input.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

pub(crate) fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorCode::ParseFailed, format!("cannot be read: {error}"))
}

fn too_large(limit: u64) -> Error {
    Error::new(ErrorCode::BudgetExhausted, format!("larger than the limit of {} MiB", limit >> 20))
}

/// Writes each output, once none has been found to be an input or another output, and all are drafted.
pub(crate) fn write_all(outputs: &[(&Path, String)], inputs: &[PathBuf]) -> Result<()> {
    let mut targets: Vec<PathBuf> = Vec::new();
    for (path, _) in outputs {
        let target = resolve(path).map_err(unwritable(path))?;
        let clash =
            |role| Err(usage(format_args!("refusing to write {}: it is also {role}", path.display())));
        // Every command that loads a program reads the project's settings too.
        let is_settings = target.ends_with(algal_project::CONFIG_FILE) && target.is_file();
        if is_settings || inputs.iter().any(|input| is_same_file(input, &target)) {
            return clash("an input");
        }
        if targets.iter().any(|other| *other == target || is_same_file(other, &target)) {
            return clash("another output");
        }
        targets.push(target);
    }
    let drafts = outputs.iter().zip(&targets);
    let drafts = drafts.map(|((path, text), target)| Draft::new(target, text).map_err(unwritable(path)));
    for ((path, _), draft) in outputs.iter().zip(drafts.collect::<Result<Vec<_>>>()?) {
        draft.put_in_place().map_err(unwritable(path))?;
        terminal::note(format_args!("wrote {}", path.display()));
    }
    Ok(())
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorCode::IoFailed, format!("{}: cannot be written: {error}", path.display()))
}

/// Where a write to `path` lands, with links followed. The file need not exist, but its folder must.
fn resolve(path: &Path) -> io::Result<PathBuf> {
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

/// Comparing opens both files, which would block on a pipe.
fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Gives a file new text. [`Draft`] says what is kept.
pub(crate) fn replace(target: &Path, text: &str) -> io::Result<()> {
    Draft::new(target, text)?.put_in_place()
}
