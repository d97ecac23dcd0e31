//! Reading JSON text.

use crate::{Error, ErrorCode, Result, Value};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Reads strict JSON, after dropping one leading byte order mark.
///
/// Numbers are rounded exactly to the nearest double, and of two members with one key the later wins.
///
/// # Errors
///
/// `PARSE_FAILED`, with the line and column, for malformed text, an unpaired surrogate, a number too
/// large for a double, or 128 levels of nesting.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Value> {
    let text = text.as_ref();
    serde_json::from_slice(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text))
        .map_err(|error| Error::new(ErrorCode::ParseFailed, format!("invalid JSON: {}", explain(&error))))
}

/// Rewords the messages of serde_json that do not name their cause.
fn explain(error: &serde_json::Error) -> String {
    const UNPAIRED: &str = "a \\u escape is an unpaired surrogate";
    error
        .to_string()
        .replace("lone leading surrogate in hex escape", UNPAIRED)
        .replace("unexpected end of hex escape", UNPAIRED)
        .replace("recursion limit exceeded", "nested more than 127 levels deep")
        .replace("EOF while parsing", "the text ends inside")
        .replace("invalid unicode code point", "not UTF-8")
}
