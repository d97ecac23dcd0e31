//! Which messages a program can take in. Source reads each one with an expression, and those have limits.

use algal_contract::expr::{MAX_LIST_ITEMS, MAX_MAP_KEYS, MAX_OUTPUT_BYTES};
use algal_contract::manifest::limits::VALUE_BYTES;
use algal_contract::{Error, ErrorCode, Result, Value};

use super::Mailbox;

/// An expression's limits, less room for the id and for the records that a loop or a call puts around a message.
const BYTES: usize = MAX_OUTPUT_BYTES - 256;
const EXTENDED_BYTES: usize = VALUE_BYTES - 256;
const NESTING: usize = 28;
/// A receipt's limit, less the levels around a tool's output in evidence.
const RECEIPT_NESTING: usize = 56;

/// One whose limit has been raised past what source can read is meant for other receivers.
pub(super) fn is_for_source(mailbox: &Mailbox) -> bool {
    mailbox.max_message_bytes <= MAX_OUTPUT_BYTES as u64
}

pub(crate) fn check_source_can_read(message: &Value) -> Result<()> {
    let measures = message.measures();
    check(measures.size, BYTES, "bytes")?;
    check(measures.nesting.into(), NESTING, "levels")?;
    check(measures.longest_list as usize, MAX_LIST_ITEMS, "items in a list")?;
    check(measures.largest_map as usize, MAX_MAP_KEYS, "keys in an object")
}

pub(crate) fn check_extended_expressions_can_read(message: &Value) -> Result<()> {
    let measures = message.measures();
    check(measures.size, EXTENDED_BYTES, "bytes")?;
    check(measures.nesting.into(), NESTING, "levels")
}

pub(crate) fn check_any_run_can_read(message: &Value) -> Result<()> {
    check(message.measures().nesting.into(), RECEIPT_NESTING, "levels")
}

fn check(found: usize, most: usize, unit: &str) -> Result<()> {
    let message = || format!("mailbox message has {found} {unit}, and a program can read at most {most}");
    (found <= most).then_some(()).ok_or_else(|| Error::new(ErrorCode::BudgetExhausted, message()))
}
