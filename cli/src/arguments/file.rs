//! Arguments that are read from a file, as `@PATH` names it.

use std::path::Path;

use algal::store::Database;
use algal::{Image, Parameter};
use algal_contract::image::{self, MAX_BYTES};
use algal_contract::manifest::limits::VALUE_BYTES;
use algal_contract::manifest::{Port, PortType};
use algal_contract::schema::{TAG, variant_label};
use algal_contract::{Error, ErrorCode, Map, Result, Text, Value, value};

use crate::files;

/// The path in `@PATH`. `@@` is a plain `@`.
pub(super) fn named(text: &str) -> Option<&Path> {
    text.strip_prefix('@').filter(|path| !path.starts_with('@')).map(Path::new)
}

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

/// The schema of all that a port holds, or null.
pub(super) fn schema(port: &Port) -> Value {
    let PortType::Json(Some(schema)) = &port.ty else { return Value::Null };
    if port.many { value!({ "items": schema.document() }) } else { schema.document().clone() }
}

/// Puts an image in place of each `"@PATH"` that stands where the parameter's type has one. No other text is a path.
pub(super) fn with_images(
    parameter: &Parameter,
    value: &Value,
    read: &dyn Fn(&Path) -> Result<Value>,
) -> Result<Value> {
    replace(&schema(parameter.port), value, read)
}

fn replace(schema: &Value, value: &Value, read: &dyn Fn(&Path) -> Result<Value>) -> Result<Value> {
    match value {
        Value::Text(text)
            if Image::is_schema(schema)
                && let Some(path) = named(text) =>
        {
            read(path)
        }
        Value::List(items) if let Some(schema) = schema.get("items") => {
            items.iter().map(|item| replace(schema, item, read)).collect()
        }
        Value::Map(members) => {
            let mut variants = schema.get("anyOf").and_then(Value::as_list).into_iter().flatten();
            let variant = variants.find(|it| variant_label(it) == members.get(TAG).and_then(Value::as_text));
            let Some(fields) = variant.unwrap_or(schema).get("properties") else { return Ok(value.clone()) };
            let member = |(name, value): (&Text, &Value)| {
                Ok((name.clone(), replace(fields.get(name).unwrap_or(&Value::Null), value, read)?))
            };
            members.iter_written().map(member).collect::<Result<Map>>().map(Value::from)
        }
        _ => Ok(value.clone()),
    }
}

/// An image that the JSON file `json` names. Others may have written that, so it reaches only its own folder.
pub(super) fn image_beside(json: &Path, path: &Path, store: &Database) -> Result<Value> {
    let refuse = |why: &str| {
        let message = format!("`@{}`: {why}; give it with --arg or --arg-json", path.display());
        Err(Error::new(ErrorCode::ParseFailed, message))
    };
    if json == "-" || !json.is_file() {
        return refuse("JSON from a pipe cannot name a file");
    }
    let folder = json.parent().filter(|it| *it != "").unwrap_or(Path::new("."));
    let file = folder.join(path);
    match (dunce::canonicalize(&file), dunce::canonicalize(folder)) {
        (Ok(real), Ok(folder)) if !real.starts_with(&folder) => {
            refuse(&format!("{} can name only files in or below its folder", json.display()))
        }
        _ => image(&file, store),
    }
}
