//! The files that flags name: standard input for `-`, a stored receipt for an address, and outputs that spare inputs.

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use algal::files::{Draft, LARGE, SMALL, about, read, replace, unwritable};
use algal::files::{read_bytes, resolve, take};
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
    let targets = targets(outputs.iter().map(|(path, _)| *path), inputs)?;
    let drafts = outputs.iter().zip(&targets);
    let drafts = drafts.map(|((path, text), target)| Draft::new(target, text).map_err(unwritable(path)));
    for ((path, _), draft) in outputs.iter().zip(drafts.collect::<Result<Vec<_>>>()?) {
        draft.put_in_place().map_err(unwritable(path))?;
        terminal::note(format_args!("wrote {}", path.display()));
    }
    Ok(())
}

/// Where each output lands, if none is an input or another output.
pub(crate) fn targets<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: &[PathBuf],
) -> Result<Vec<PathBuf>> {
    let mut targets: Vec<PathBuf> = Vec::new();
    for path in outputs {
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
    Ok(targets)
}

/// Comparing opens both files, which would block on a pipe.
fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}
