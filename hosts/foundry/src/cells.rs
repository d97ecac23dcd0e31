//! The cells of an admitted program that need care: those that write, and those that ask a person.

use algal::contract::admit::{Callee, ToolEffect};
use algal::contract::manifest::{CellKind, Role};

pub(crate) fn is_approval(kind: &CellKind) -> bool {
    matches!(kind, CellKind::Agent(agent) if agent.role == Role::Gate)
}

pub(crate) fn is_write(callee: &Callee) -> bool {
    matches!(callee, Callee::Tool(tool) if tool.effect == ToolEffect::Write)
}
