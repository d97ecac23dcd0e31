//! Where an uncertain process stopped, and the ways on from there.

use algal::process::{Interruption, OpenCall, Process};
use algal_contract::Result;

use super::advice::{advice, obstacle};
use crate::report::spot;
use crate::terminal::count;

pub(crate) fn uncertainty(process: &Process) -> Result<String> {
    let found = if process.is_running() { None } else { process.interruption()? };
    let Some(Interruption { completed, recoveries_left, open, is_unrecorded, .. }) = found else {
        return Ok("It is running now.\n".into());
    };
    let path = open.as_ref().and_then(|call| call.path.as_deref()).unwrap_or_default();
    let stopped = match &open {
        Some(OpenCall { executor, is_repeatable: false, .. }) if is_unrecorded => {
            format!("no journal tells whether {executor} was called, so this may or may not have happened")
        }
        Some(OpenCall { executor, is_repeatable: false, .. }) => {
            format!("{executor} was called and never answered, so this may or may not have happened")
        }
        Some(OpenCall { executor, .. }) => {
            format!("a call to {executor} was interrupted, and is safe to repeat")
        }
        None if is_unrecorded => {
            "it was stopped with no whole journal, so any of its writes may have happened".into()
        }
        None => "it was stopped between calls".into(),
    };
    let recover = |purpose: &str| {
        advice(process, purpose, "recover", &["--expected-intent", &process.head().digest.to_string()])
    };
    let obstacle = if process.standing().due_at.is_some() { obstacle(process) } else { String::new() };
    let next = match (open.as_ref().filter(|call| !call.is_repeatable), recoveries_left) {
        _ if process.is_abandoned() => String::new(),
        (Some(call), _) => settlements(process, call),
        (None, Some(0)) => {
            advice(process, "it has no recovery left; to go on all the same", "settle", &["--not-done"])
        }
        (None, _) if is_unrecorded => recover("to go on, stopping before each write for you to settle it"),
        (None, Some(left)) => obstacle + &recover(&format!("to go on ({} left)", count(left, "attempt"))),
        (None, None) => obstacle + &recover("a worker recovers it by itself; to go on now"),
    };
    Ok(format!(
        "{}  journal: {} completed{}\n{next}",
        spot::draw(process.program(), path, "uncertain", &stopped),
        count(completed, "effect"),
        if completed > 0 { ", never to be repeated" } else { "" }
    ))
}

fn settlements(process: &Process, call: &OpenCall) -> String {
    let key = call.idempotency_key.to_string();
    let settle =
        |purpose, how: &[&str]| advice(process, purpose, "settle", &[&["--key", &key], how].concat());
    [
        "  It is never sent again unless you say so. Check by other means whether it took effect.\n".into(),
        settle("if it did, with its answer as JSON", &["--done", "OUTPUT"]),
        settle("if it did not, to send it again with the same key", &["--not-done"]),
        settle("if it failed, to let the program meet the failure", &["--failed"]),
        advice(process, "to retire it and keep its evidence", "abandon", &[]),
    ]
    .concat()
}
