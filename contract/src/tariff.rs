//! What a run is charged, in work units. The scheduler charges by it, and the bounds of a program are worked out from it.
//!
//! An expression pays its fuel, up to [`RUNTIME_FUEL`](crate::expr::RUNTIME_FUEL), and a function its own `cost`.
//!
//! ```
//! use algal_contract::tariff;
//!
//! // A model cell that sends 40 bytes of context and is given 12.
//! assert_eq!(tariff::CELL + tariff::attempt(40 + 12), 652);
//! ```

use crate::manifest::limits;

/// Running any cell.
pub const CELL: u64 = 100;

/// The attempt with the smallest context and the smallest answer.
pub const LEAST_ATTEMPT: u64 = attempt(r#"{"inputs":{},"turn":0}"#.len() + "0".len());
/// The attempt with the largest context and the largest answer that a budget can allow.
pub const MOST_ATTEMPT: u64 = attempt(2 * *limits::MAX_BYTES.end());
/// The tool call with the highest cost and the largest output that a signature can state.
pub const MOST_TOOL_CALL: u64 = tool_call(*limits::TOOL_COST.end(), *limits::MAX_BYTES.end());
/// The most `work` of a memory query, which `memory.query.v1` is charged besides its cost.
pub const MOST_QUERY_WORK: u64 = 250_000;

/// Sending, receiving, storing or loading a value of this canonical size.
pub const fn bytes(size: usize) -> u64 {
    size as u64
}

/// One attempt at a model request, whose context and answer have this canonical size together.
pub const fn attempt(size: usize) -> u64 {
    500 + bytes(size)
}

/// One call of a host tool whose signature states `cost`, and whose output has this canonical size.
pub const fn tool_call(cost: u64, size: usize) -> u64 {
    cost + bytes(size)
}
