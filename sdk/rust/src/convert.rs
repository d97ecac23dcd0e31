//! Between Rust's values and ALGAL's.

use std::fmt::Display;

use algal_contract::{Error, ErrorCode, Result, Value, json};
use ciborium::Value as Exact;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The value as JSON has it.
///
/// # Errors
///
/// If JSON has no form for it, or it holds a whole number whose digits a double would change.
pub fn to_value(value: &(impl Serialize + ?Sized)) -> Result<Value> {
    let text = serde_json::to_string(value).map_err(refused)?;
    // serde_json writes such a number as `null`, and says nothing.
    if text.contains("null") && Exact::serialized(value).is_ok_and(|exact| !is_finite(&exact)) {
        return Err(refused("JSON has no form for NaN or an infinity"));
    }
    json::parse_exact(text)
}

fn is_finite(value: &Exact) -> bool {
    match value {
        Exact::Float(number) => number.is_finite(),
        Exact::Array(items) => items.iter().all(is_finite),
        Exact::Map(members) => members.iter().all(|(_, member)| is_finite(member)),
        _ => true,
    }
}

/// The value as a `T`.
///
/// # Errors
///
/// `PARSE_FAILED`, with the path of the part that does not fit.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(sorted(value).map_err(refused)?).map_err(refused)
}

/// A report as a value, whose [`canonical`](Value::canonical) text is what the commands print. A figure past 2^53 is
/// rounded, as any reader of JSON would round it.
///
/// # Panics
///
/// If JSON has no form for it. Every report of this crate has one.
pub fn document(report: &(impl Serialize + ?Sized)) -> Value {
    sorted(report).and_then(Value::deserialize).expect("a report has a form in JSON")
}

/// The order must not depend on whether another crate turns on serde_json's `preserve_order`.
fn sorted(value: &(impl Serialize + ?Sized)) -> serde_json::Result<serde_json::Value> {
    let mut json = serde_json::to_value(value)?;
    json.sort_all_objects();
    Ok(json)
}

fn refused(reason: impl Display) -> Error {
    Error::new(ErrorCode::ParseFailed, reason.to_string())
}
