//! The files that flags name: standard input for `-`, a stored receipt for an address, and outputs that spare inputs.

use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) use algal::files::{Draft, LARGE, SMALL, about, read, replace, unwritable};
use algal::files::{read_bytes, take};
use algal::process::EVIDENCE_CONTRACT;
use algal::store::Store;
use algal_contract::{Digest, Error, ErrorCode, Receipt, Result, Value, json};

use crate::exit::usage;
use crate::terminal;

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

/// Reads a receipt from a file or, given its address, from the store.
pub(crate) fn receipt(path: &Path, store: &dyn Store) -> Result<Receipt> {
    match path.to_str().and_then(Digest::parse) {
        Some(address) => store.receipt(address)?.ok_or_else(|| {
            Error::new(ErrorCode::StoreMiss, format!("receipt {address} is not in the store"))
        }),
        None => read_record(path, |document| match document.get("contract").and_then(Value::as_str) {
            Some(EVIDENCE_CONTRACT) => Err(Error::new(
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

/// Writes each output, once none has been found to be an input or another output, and all are drafted.
pub(crate) fn write_all(outputs: &[(&Path, String)], inputs: &[PathBuf]) -> Result<()> {
    let mut targets: Vec<PathBuf> = Vec::new();
    for (path, _) in outputs {
        let target = resolve(path).map_err(unwritable(path))?;
        let clash =
            |role| Err(usage(format_args!("refusing to write {}: it is also {role}", path.display())));
        // Every command that loads a program reads the project's settings too.
        let is_settings = target.ends_with(algal::options::FILE_NAME) && target.is_file();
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
