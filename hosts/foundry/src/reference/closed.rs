//! Reading closed objects, and refusing them with the place of the mistake.

use std::collections::BTreeMap;
use std::fmt::Display;

use algal::{Error, ErrorCode, Result, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// An object whose members are the author's own, in sorted order.
pub(super) type Members = BTreeMap<String, Value>;

pub(super) fn refusal(why: impl Display) -> Error {
    Error::new(ErrorCode::ParseFailed, why.to_string())
}

pub(super) fn require(holds: bool, why: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(why)) }
}

/// For the limits that have a code of their own.
pub(super) fn at_most(most: usize, found: usize, what: &str) -> Result<()> {
    let excess = || Error::new(ErrorCode::BudgetExhausted, format!("{found} {what} are more than {most}"));
    if found <= most { Ok(()) } else { Err(excess()) }
}

/// Serde also takes null for an absent member, and a list for an object. Neither is written back as it was read.
pub(super) fn check_spelling(document: &Value, read: &impl Serialize) -> Result<()> {
    compare("", document, &algal::report::document(read))
}

pub(super) fn read<T: Serialize + DeserializeOwned>(document: &Value) -> Result<T> {
    let read = algal::from_value(document)?;
    check_spelling(document, &read).map(|()| read)
}

fn compare(place: &str, given: &Value, read: &Value) -> Result<()> {
    let refuse = |why: &str| Err(refusal(format_args!("{}: {why}", place.trim_start_matches('.'))));
    match (given, read) {
        _ if given == read => Ok(()),
        (Value::Map(given), Value::Map(read)) => given.iter().try_for_each(|(key, member)| {
            compare(&format!("{place}.{key}"), member, read.get(key).unwrap_or(&Value::Bool(false)))
        }),
        (Value::List(given), Value::List(read)) => (given.iter().zip(read.iter()).enumerate())
            .try_for_each(|(at, (given, read))| compare(&format!("{place}[{at}]"), given, read)),
        (Value::Null, _) => refuse("leave it out in place of null"),
        (_, Value::Map(_)) => refuse("expected an object"),
        _ => refuse(&format!("expected {read}")),
    }
}
