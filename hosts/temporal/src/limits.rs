//! Temporal's limits, as a server has them by default, and the share of them that each thing may take.
//!
//! A history holds 50 MB. Beside the answers, it has the input, 6 MB of requests, 4 MB of mail that waits, the result and
//! the events' own frames. It holds 51,200 events: some 20,000 for the most calls, and as many for a century of retries.

use std::time::Duration;

use algal::relay::Size;
use algal::{Error, ErrorCode, Host, Program, Result};
use serde::Serialize;

/// Of the 2 MB that one payload may have.
pub const PAYLOAD_BYTES: usize = 1_900_000;
/// Of JSON that is sent as text, in which each quote takes two bytes.
pub const PIECE_BYTES: usize = 900_000;
/// So that 64 requests together stay within the 4 MB of a workflow task.
pub const INLINE_BYTES: usize = 48_000;
pub const ALL_INLINE_BYTES: usize = 6_000_000;
const ANSWER_BYTES: u64 = 30_000_000;
pub const NOTE_BYTES: usize = 4_000;

pub fn size_of(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |it| it.len())
}

/// Refuses a program that could outgrow a history, and gives the time that one of its workflow tasks may take.
pub fn check(host: &Host, program: &Program) -> Result<Duration> {
    let refuse = |code, why: &str| {
        Error::new(code, format!("{}: this cannot run on Temporal: {why}", program.path().display()))
    };
    let size = Size::of(&host.admit(program)?.0).map_err(|error| refuse(error.code, &error.message))?;
    if size.answer_bytes > ANSWER_BYTES {
        let why = format!(
            "its answers could take {} MB, and a history has room for {}; lower `max_work` or `max_items`",
            size.answer_bytes.div_ceil(1_000_000),
            ANSWER_BYTES / 1_000_000
        );
        return Err(refuse(ErrorCode::BudgetExhausted, &why));
    }
    // A worker that takes a process over runs it again for each answer, all in one task. A longer limit is also a longer
    // wait for the task of a worker that has died.
    Ok(Duration::from_secs((10 + size.calls * size.answer_bytes / 20_000_000).min(120)))
}

pub fn check_payload(what: &str, value: &impl Serialize) -> Result<()> {
    let size = size_of(value);
    let message = || format!("{what} take {size} bytes, and Temporal takes {PAYLOAD_BYTES} at once");
    (size <= PAYLOAD_BYTES).then_some(()).ok_or_else(|| Error::new(ErrorCode::BudgetExhausted, message()))
}
