//! `algal.app-export.v1`: a whole history as one document, and checking it with nothing else.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use algal::contract::json;
use algal::store::Shelf;
use algal::{Digest, Error, ErrorCode, Result, Value, files};
use algal_foundry::Room;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::kernel::{Head, Kernel};
use crate::transition::apply;

const CONTRACT: &str = "algal.app-export.v1";
/// Twice what a history's own objects may take, which leaves room for the receipts of its evaluations.
const MAX_BYTES: u64 = 2 << 30;
/// An object is found by a digest that another holds, which takes more than this.
const LEAST_OBJECT_BYTES: usize = 64;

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
struct Export<'a> {
    contract: String,
    head: Digest,
    /// As text, an object takes a fraction of the room.
    #[serde(borrow)]
    objects: Vec<&'a RawValue>,
}

impl Export<'_> {
    fn parse(bytes: &[u8]) -> Result<Export<'_>> {
        let refuse =
            |why: String| Error::new(ErrorCode::ParseFailed, format!("not an {CONTRACT}: {why:.300}"));
        // Its own members count too, and a small file is better refused for what it lacks.
        let room = Room { values: 1024 + bytes.len() / LEAST_OBJECT_BYTES, parts_at: Some(2) };
        let text = room.admit(bytes).map_err(|error| refuse(error.message))?;
        let export: Export = serde_json::from_slice(text).map_err(|error| refuse(error.to_string()))?;
        if export.contract == CONTRACT { Ok(export) } else { Err(refuse("it has another contract".into())) }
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
    let text = format!("{{\"contract\":\"{CONTRACT}\",\"head\":\"{head}\",\"objects\":[\n{objects}\n]}}\n");
    if text.len() as u64 > MAX_BYTES {
        let limit = MAX_BYTES >> 30;
        let message = format!(
            "the export would pass its limit of {limit} GiB; export an earlier state, or verify the folder"
        );
        return Err(Error::new(ErrorCode::BudgetExhausted, message));
    }
    Ok(text)
}

/// Checks an exported history, with no store, model or tool. Success shows that it is consistent, and not who made it
/// or that what its tools said was true.
///
/// # Errors
///
/// If the file is no export.
pub fn verify(path: &Path) -> Result<Audit> {
    let bytes = files::read_bytes(path, MAX_BYTES, Ok)?;
    let Export { head, objects, .. } = Export::parse(&bytes).map_err(files::about(path.display()))?;
    let objects = objects.into_iter().map(|it| Ok((json::parse(it.get())?.digest(), it.get())));
    let objects = objects.collect::<Result<BTreeMap<_, _>>>().map_err(files::about(path.display()))?;
    let unread = RefCell::new(std::collections::BTreeSet::from_iter(objects.keys()));
    let mut audit = audit(head, |_, digest| {
        unread.borrow_mut().remove(&digest);
        objects.get(&digest).map(json::parse).transpose()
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
