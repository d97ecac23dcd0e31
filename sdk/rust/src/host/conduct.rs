//! What a program may do, on any branch, that decides how it can be offered.

use algal_contract::Result;
use algal_contract::admit::{Callee, ToolEffect};
use algal_contract::manifest::{CellKind, Role};
use algal_process::BuiltIn;

use super::Host;
use crate::program::Program;

/// What a program may do, on any branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conduct {
    /// It can wait for a person, a message or a timer, and so needs a process.
    pub waits: bool,
    /// It can call a tool that changes something.
    pub writes: bool,
}

impl Host {
    /// Finds that out, and calls nothing.
    pub fn conduct(&self, program: &Program) -> Result<Conduct> {
        let graph = self.admit(program)?.0;
        let asks = graph.any_cell(&|cell, _| {
            matches!(&cell.kind, CellKind::Agent(it) if it.role == Role::Gate && it.dispatch.route.is_none())
        });
        let calls = |tool: BuiltIn| graph.any_cell(&|_, node| node.callee(tool.name()).is_some());
        let writes = graph.any_cell(&|_, node| {
            let is_write =
                |callee: &Callee| matches!(callee, Callee::Tool(it) if it.effect == ToolEffect::Write);
            node.callees.iter().any(|(_, callee)| is_write(callee))
        });
        Ok(Conduct { waits: asks || calls(BuiltIn::Receive) || calls(BuiltIn::Sleep), writes })
    }
}
