//! Reports as documents that carry their own digest, and what checking one finds.

use std::path::Path;

use algal::{Digest, Error, ErrorCode, Map, Result, Value, files};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A report has a few values for each run, and so may have more than any other document.
const MAX_BYTES: u64 = 1 << 30;
const MOST_DIFFERENCES: usize = 20;

/// What checking a report found.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    /// Whether all of it holds.
    pub ok: bool,
    /// The digest that it claims.
    pub digest: Digest,
    /// How many runs were replayed.
    pub checked_receipts: u64,
    /// A sentence for each fault.
    pub mismatches: Vec<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `contract`")]
struct Named {
    #[serde(rename = "contract")]
    _contract: String,
}

/// The report with a member `digest`, which is that of the rest.
pub(crate) fn seal(report: &impl Serialize) -> Value {
    let body = algal::report::document(report);
    body.as_map().map_or(Value::Null, |members| members.with("digest", body.digest()).into())
}

/// Reads a report's file.
pub(crate) fn read(path: &Path) -> Result<Value> {
    files::read_bytes(path, MAX_BYTES, |bytes| {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        // As values, a file takes many times its size. One that is no report is refused before any is built.
        serde_json::from_slice(text).and_then(|_: Named| serde_json::from_slice(text)).map_err(|error| {
            let wanted = if error.is_data() { "a report" } else { "JSON" };
            Error::new(ErrorCode::ParseFailed, format!("not {wanted}: {error}"))
        })
    })
}

/// The report in a document, what it has but for its digest, and the beginning of a check.
pub(crate) fn open<T: DeserializeOwned>(document: &Value, contract: &str) -> Result<(T, Value, Checked)> {
    let text = |name| document.get(name).and_then(Value::as_str);
    let Some(digest) = text("digest").and_then(Digest::parse).filter(|_| text("contract") == Some(contract))
    else {
        return Err(Error::new(
            ErrorCode::ParseFailed,
            format!("expected a report of the format {contract}, with its digest"),
        ));
    };
    let body = Value::from(document.as_map().unwrap_or(&Map::new()).without("digest"));
    let mut checked = Checked { ok: true, digest, checked_receipts: 0, mismatches: Vec::new() };
    checked.expect(body.digest() == digest, || {
        format!("the report's digest is {}, not what it claims", body.digest())
    });
    Ok((algal::from_value(&body)?, body, checked))
}

impl Checked {
    pub(crate) fn expect(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        if !holds {
            self.ok = false;
            self.mismatches.push(fault());
        }
    }

    /// Notes the error, if there is one.
    pub(crate) fn note<T>(&mut self, subject: impl std::fmt::Display, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.expect(false, || format!("{subject}: {}", error.message))).ok()
    }

    /// Notes each place at which the report differs from what its runs give.
    pub(crate) fn compare(&mut self, place: &str, claimed: &Value, found: &Value) {
        match (claimed, found) {
            _ if claimed == found || self.mismatches.len() >= MOST_DIFFERENCES => {}
            (Value::Map(a), Value::Map(b)) if a.keys().eq(b.keys()) => {
                a.iter()
                    .zip(b.values())
                    .for_each(|((key, a), b)| self.compare(&format!("{place}.{key}"), a, b));
            }
            (Value::List(a), Value::List(b)) if a.len() == b.len() => {
                a.iter()
                    .zip(b.iter())
                    .enumerate()
                    .for_each(|(at, (a, b))| self.compare(&format!("{place}[{at}]"), a, b));
            }
            _ => self.expect(false, || {
                let [claimed, found] = [claimed, found].map(Value::canonical);
                format!("{} is {claimed:.200}, and the runs give {found:.200}", place.trim_start_matches('.'))
            }),
        }
    }
}
