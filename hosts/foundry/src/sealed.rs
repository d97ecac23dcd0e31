//! Reports as documents that carry their own digest, and what checking one finds.

use std::path::Path;

use algal::{Digest, Error, ErrorCode, Map, Result, Value, files};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::bulk::{Bulk, MAX_BYTES, MAX_VALUES};
use crate::room::Room;

const MOST_DIFFERENCES: usize = 20;
const MOST_FAULTS: usize = 1_000;
const LONGEST_FAULT: usize = 2_000;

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
    /// A sentence for each fault, up to a thousand.
    pub mismatches: Vec<String>,
    /// What the replays have given. A small report could name one large run very many times.
    #[serde(skip)]
    pub(crate) replayed: Bulk,
}

/// Checks that a report could be read back, before it is given out.
///
/// # Errors
///
/// `BUDGET_EXHAUSTED`, with the limit that it passes.
pub fn check_size(report: &Value) -> Result<()> {
    Bulk::of("the report").add(report).map_err(|error| {
        Error::new(error.code, format!("{}; use fewer or smaller cases, or fewer candidates", error.message))
    })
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
    files::read_bytes(path, MAX_BYTES as u64, |bytes| {
        let text = Room { values: MAX_VALUES, parts_at: None }.admit(&bytes)?;
        // A file of data that is no report is refused before any value is built.
        serde_json::from_slice(text).and_then(|_: Named| serde_json::from_slice(text)).map_err(|error| {
            Error::new(ErrorCode::ParseFailed, format!("not a report: {:.300}", error.to_string()))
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
    let mut checked = Checked {
        ok: true,
        digest,
        checked_receipts: 0,
        mismatches: Vec::new(),
        replayed: Bulk::of("what the runs give"),
    };
    checked.expect(body.digest() == digest, || {
        format!("the report's digest is {}, not what it claims", body.digest())
    });
    let report = algal::from_value(&body).map_err(|error| Error::new(error.code, brief(error.message)))?;
    Ok((report, body, checked))
}

/// A message may quote a report, whose texts can be of any length.
fn brief(message: String) -> String {
    match message.char_indices().nth(LONGEST_FAULT) {
        Some((end, _)) => format!("{}…", &message[..end]),
        None => message,
    }
}

impl Checked {
    pub(crate) fn expect(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        self.ok &= holds;
        if !holds && !self.is_full() {
            self.mismatches.push(brief(fault()));
        }
    }

    /// Whether no more faults are noted, so that there is no use in looking for any.
    pub(crate) fn is_full(&self) -> bool {
        self.mismatches.len() >= MOST_FAULTS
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
                    .for_each(|((key, a), b)| self.compare(&format!("{place}.{key:.200}"), a, b));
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
