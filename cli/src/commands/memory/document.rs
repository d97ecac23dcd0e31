//! Reading the memory's files, with the limits and the error codes that its format sets.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use algal_contract::{Error, ErrorCode, Result, Value, json};

use crate::files;

/// A JSON file; `-` is standard input. A whole number whose digits would change is refused, since it would join with another.
pub(in crate::commands) fn read(path: &Path, limit: usize) -> Result<Value> {
    json::parse_exact(bytes(path, limit)?).map_err(about(path))
}

/// The line break that ends a printed document is not counted, so that the largest can be read back.
pub(super) fn bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(limit + "\r\n".len() + 1);
    let most = bytes.capacity() as u64;
    let read = match path {
        _ if path == "-" => io::stdin().take(most).read_to_end(&mut bytes),
        _ => File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
    };
    let counted = bytes.strip_suffix(b"\r\n").or_else(|| bytes.strip_suffix(b"\n")).unwrap_or(&bytes);
    let error = match read {
        Err(error) => Error::new(ErrorCode::IoFailed, format!("cannot be read: {error}")),
        Ok(_) if counted.len() > limit => Error::new(
            ErrorCode::BudgetExhausted,
            format!("document bytes: the limit is {limit}, blanks included"),
        ),
        Ok(_) => return Ok(bytes),
    };
    Err(about(path)(error))
}

pub(super) fn about(path: &Path) -> impl Fn(Error) -> Error {
    files::about(if path == "-" { "standard input".into() } else { path.to_string_lossy() })
}
