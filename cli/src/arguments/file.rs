//! Arguments that are read from a file, as `@PATH` names it.

use std::path::Path;

use algal::store::Database;
use algal::{Image, Spelling};
use algal_contract::image::{self, MAX_BYTES};
use algal_contract::manifest::limits::VALUE_BYTES;
use algal_contract::{Error, ErrorCode, Result, Value};

use crate::files;

/// Stores the file's bytes, and gives its value.
pub(super) fn image(path: &Path, store: &Database) -> Result<Value> {
    let bytes =
        files::read_bytes_or_stdin(path, MAX_BYTES as u64, |bytes| match image::media_type(&bytes) {
            Some(_) => Ok(bytes),
            None => Image::of_bytes(&bytes).map(|_| bytes),
        })?;
    store.put_image(&bytes).map(Value::from)
}

/// What `interpret` makes of the file's text, if a port has room for that.
pub(super) fn text(path: &Path, interpret: impl FnOnce(&str) -> Result<Value>) -> Result<Value> {
    files::read_bytes_or_stdin(path, files::LARGE, |bytes| {
        let value = interpret(decode(&bytes)?)?;
        let size = value.size();
        let message =
            || format!("it takes {size} bytes as JSON, and a parameter holds at most {VALUE_BYTES}");
        (size <= VALUE_BYTES)
            .then_some(value)
            .ok_or_else(|| Error::new(ErrorCode::BudgetExhausted, message()))
    })
}

fn decode(bytes: &[u8]) -> Result<&str> {
    let fault = match (image::media_type(bytes), std::str::from_utf8(bytes)) {
        (Some(kind), text) if text.is_err() || bytes.starts_with(b"%PDF-") => {
            format!("not text, but {kind}; a parameter of type `image` takes that")
        }
        _ if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") => {
            "UTF-16 text; save it as UTF-8".into()
        }
        (_, Ok(text)) if !text.contains('\0') => return Ok(text.strip_prefix('\u{feff}').unwrap_or(text)),
        (_, Ok(_)) => "not UTF-8 text: it holds a zero byte".into(),
        (_, Err(error)) => format!("not UTF-8 text, from byte {} on", error.valid_up_to()),
    };
    Err(Error::new(ErrorCode::ParseFailed, fault))
}

/// An image that the JSON file `json` names.
pub(super) fn image_beside(json: &Path, path: &Path, store: &Database) -> Result<Value> {
    let advised = |error: Error| Error::new(error.code, error.message + "; give it with --arg or --arg-json");
    image(&Spelling::beside(json, path).map_err(advised)?, store)
}
