//! What reading a schema has in common across versions.

use std::fmt::Display;

use super::Kind;
use crate::{Error, ErrorCode, Map, Result, Text, Value, names};

const MAX_NAME_UNITS: usize = 64;

pub(super) fn fault(message: String) -> Error {
    Error::new(ErrorCode::ParseFailed, message)
}

pub(super) fn object<'a>(value: &'a Value, path: &dyn Display) -> Result<&'a Map> {
    value.as_map().ok_or_else(|| fault(format!("{path} must be an object")))
}

/// Reads `type`. A schema without one describes an object.
pub(super) fn kinds(schema: &Map, path: &dyn Display) -> Result<Vec<Kind>> {
    let names = match schema.get("type") {
        None => return Ok(vec![Kind::Object]),
        Some(Value::List(names)) => names,
        Some(name) => std::slice::from_ref(name),
    };
    let kinds: Option<Vec<Kind>> = names.iter().map(|name| Kind::from_name(name.as_str()?)).collect();
    kinds.filter(|kinds| !kinds.is_empty() && are_distinct(kinds)).ok_or_else(|| {
        fault(format!("{path}.type must name a supported JSON type or a nonempty unique union"))
    })
}

/// Reads one entry of `required`.
pub(super) fn required_name(entry: &Value) -> Option<Text> {
    entry.as_text().filter(|name| names::utf16_len(name) <= MAX_NAME_UNITS).cloned()
}

/// Quadratic, so only for short lists or few possible values.
pub(super) fn are_distinct<T: PartialEq>(items: &[T]) -> bool {
    items.iter().enumerate().all(|(index, item)| !items[..index].contains(item))
}
