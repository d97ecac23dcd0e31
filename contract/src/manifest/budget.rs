//! What a run, and one cell in it, may spend.

use crate::expr::MAX_TEXT_BYTES;

/// The limits on a whole run. Only the root manifest's apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budgets {
    /// Activations, at any depth.
    pub max_steps: u64,
    /// Executor attempts.
    pub max_agent_calls: u64,
    /// Work units.
    pub max_work: u64,
    /// Canonical bytes of one request's context.
    pub max_context_bytes: usize,
    /// Canonical bytes of one response.
    pub max_output_bytes: usize,
    /// How deep child runs may nest. The root is at depth 0.
    pub max_depth: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        Budgets {
            max_steps: 256,
            max_agent_calls: 16,
            max_work: 1_000_000,
            max_context_bytes: 65_536,
            max_output_bytes: 65_536,
            max_depth: 4,
        }
    }
}

impl Budgets {
    /// Whether an `algal.expr.v1` cell that runs out of room is evaluated again in the extended language.
    pub fn gives_extended_room(&self) -> bool {
        self.max_context_bytes > MAX_TEXT_BYTES
    }
}

/// The limits that one cell sets for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellBudget {
    /// Replaces the root's limit, even when larger.
    pub max_context_bytes: Option<usize>,
    /// Replaces the root's limit, even when larger.
    pub max_output_bytes: Option<usize>,
    /// Turns of the tool loop.
    pub max_turns: Option<usize>,
    /// Milliseconds that one call may take.
    pub max_effect_ms: Option<u64>,
}
