//! `algal.app-export.v1`: a whole history as one document, and checking it with nothing else.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use algal::store::Shelf;
use algal::{Digest, Error, ErrorCode, Result, Value, files};
use serde::{Deserialize, Serialize};

use crate::kernel::{Head, Kernel};
use crate::transition::apply;

const CONTRACT: &str = "algal.app-export.v1";
/// Twice what a history's own objects may take, which leaves room for the receipts of its evaluations.
const MAX_BYTES: u64 = 2 << 30;

/// What checking a history found.
#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// Whether every state follows from the one before, and every run replays.
    pub ok: bool,
    /// The state that it ends with.
    pub head: Digest,
    /// How many states were made again.
    pub states: u64,
    /// The first fault, if there is one.
    pub mismatches: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Export {
    contract: String,
    head: Digest,
    objects: Vec<Canonical>,
}

/// As text, an object takes a fraction of the room.
#[derive(Deserialize)]
#[serde(from = "Value")]
struct Canonical(String);

impl From<Value> for Canonical {
    fn from(object: Value) -> Canonical {
        Canonical(object.canonical())
    }
}

/// The history up to `head` with all that a check of it reads, and nothing else of the store.
pub(crate) fn export(head: Digest, fetch: impl Fn(Shelf, Digest) -> Result<Option<Value>>) -> Result<String> {
    let read = RefCell::new(BTreeMap::new());
    let audit = audit(head, |shelf, digest| {
        let found = fetch(shelf, digest)?;
        found.iter().for_each(|it| _ = read.borrow_mut().entry(digest).or_insert_with(|| it.canonical()));
        Ok(found)
    })?;
    if let Some(fault) = audit.mismatches.first() {
        return Err(Error::new(ErrorCode::DigestMismatch, format!("the history does not verify: {fault}")));
    }
    let objects = Vec::from_iter(read.take().into_values()).join(",\n");
    Ok(format!("{{\"contract\":\"{CONTRACT}\",\"head\":\"{head}\",\"objects\":[\n{objects}\n]}}\n"))
}

/// Checks an exported history, with no store, model or tool. Success shows that it is consistent, and not who made it
/// or that what its tools said was true.
///
/// # Errors
///
/// If the file is no export.
pub fn verify(path: &Path) -> Result<Audit> {
    let Export { head, objects, .. } = files::read_bytes(path, MAX_BYTES, |bytes| {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let found = serde_json::from_slice::<Export>(text).map_err(|error| error.to_string());
        let found = found.and_then(|it| {
            if it.contract == CONTRACT { Ok(it) } else { Err("it has another contract".into()) }
        });
        found.map_err(|why| Error::new(ErrorCode::ParseFailed, format!("not an {CONTRACT}: {why}")))
    })?;
    let objects = BTreeMap::from_iter(
        objects.into_iter().map(|Canonical(text)| (Digest::of_bytes(text.as_bytes()), text)),
    );
    let unread = RefCell::new(std::collections::BTreeSet::from_iter(objects.keys()));
    let mut audit = audit(head, |_, digest| {
        unread.borrow_mut().remove(&digest);
        objects.get(&digest).map(algal::contract::json::parse).transpose()
    })?;
    // Or a reader could be shown an object that nothing vouches for.
    if let Some(stray) = unread.borrow().first().filter(|_| audit.ok) {
        audit = Audit {
            ok: false,
            mismatches: vec![format!("the object {stray} is no part of the history")],
            ..audit
        };
    }
    Ok(audit)
}

/// Makes every state again, from the first.
pub(crate) fn audit(head: Digest, fetch: impl Fn(Shelf, Digest) -> Result<Option<Value>>) -> Result<Audit> {
    let (kernel, mut states) = (Kernel::new(&fetch)?, 0);
    let mut remake = || {
        let mut line = vec![head];
        while let Some(previous) = kernel.head(line[line.len() - 1])?.state.previous {
            line.push(previous);
        }
        let mut parent: Option<Head> = None;
        for digest in line.into_iter().rev() {
            let about = files::about(format!("state {states}"));
            let made = apply(&kernel, parent.as_ref(), kernel.head(digest)?.state.change).map_err(&about)?;
            if made.digest != digest {
                return Err(about(Error::new(
                    ErrorCode::DigestMismatch,
                    "it does not follow from its change",
                )));
            }
            // What a change made is part of the history too, whether or not a later one reads it.
            for (shelf, object) in kernel.take_made() {
                kernel.object(shelf, object.digest()).map_err(&about)?;
            }
            (parent, states) = (Some(made), states + 1);
        }
        Ok(())
    };
    let mismatches = Vec::from_iter(remake().err().map(|error: Error| error.message));
    Ok(Audit { ok: mismatches.is_empty(), head, states, mismatches })
}
