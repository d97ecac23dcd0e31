//! The calls that may follow a decision.
//!
//! The run is replayed with the decision in place, which is exact up to the first call that has no answer yet. From
//! there on, every call counts unless what is already known rules it out.

use algal_contract::admit::{Callee, Graph, Node, ToolEffect};
use algal_contract::manifest::{CellKind, ChildMode, Guard, Role};
use algal_contract::receipt::{CellRecord, Status};
use algal_contract::{Error, ErrorCode, Receipt, Result, Value};
use algal_process::{BuiltIn, Decision};

use super::Process;
use crate::program::Program;

/// A call that a process may yet make.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What sort of call it is.
    pub kind: StepKind,
    /// The tool's name, if it is a tool.
    pub name: Option<String>,
    /// `PATH:LINE:COLUMN`, if there is source.
    pub place: Option<String>,
}

/// What a [`Step`] calls on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// A tool that changes something.
    Write,
    /// A tool that does not.
    Read,
    /// A model.
    Model,
    /// A person.
    Approval,
}

impl StepKind {
    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            StepKind::Write => "write",
            StepKind::Read => "read",
            StepKind::Model => "model",
            StepKind::Approval => "approval",
        }
    }
}

impl Process {
    /// The calls that may follow if its question gets this answer, in order, each once. Nothing is called or recorded.
    ///
    /// # Errors
    ///
    /// If it waits for no person, or its run cannot be replayed.
    pub fn steps_after(&self, decision: Decision) -> Result<Vec<Step>> {
        let unasked =
            || Error::new(ErrorCode::CapabilityDenied, format!("`{}` waits for no decision", self.name()));
        let mut decided = self.question()?.and(self.receipt()?).ok_or_else(unasked)?;
        decided.effects.last_mut().ok_or_else(unasked)?.result = Ok(decision.as_str().into());
        let replayed = self.host().replay(self.program(), &decided)?.into_receipt();
        let is_new = |path: &str| decided.cells.get(path).is_none_or(|it| it.status == Status::Suspended);
        let lacks_answer =
            |it: &CellRecord| it.failure.as_ref().is_some_and(|it| it.code == ErrorCode::EffectUnbound);
        let unanswered = replayed.cells.iter().filter(|(path, cell)| is_new(path) && lacks_answer(cell));
        let mut walk = Walk {
            program: self.program(),
            replayed: &replayed,
            unanswered: unanswered.map(|(path, _)| path.as_str()).collect(),
            is_exact: true,
            steps: Vec::new(),
        };
        walk.graph(&self.host().admit(self.program())?.0, "");
        Ok(walk.steps)
    }
}

struct Walk<'a> {
    program: &'a Program,
    replayed: &'a Receipt,
    /// The cells at which the replay lacked an answer.
    unanswered: Vec<&'a str>,
    /// Until the first of those, the replay's records are what will happen.
    is_exact: bool,
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
enum Fate<'a> {
    Known(&'a CellRecord),
    Skipped,
    Open,
}

impl Walk<'_> {
    fn graph(&mut self, graph: &Graph, prefix: &str) {
        let mut fates = vec![Fate::Skipped; graph.nodes().len()];
        for &index in graph.order() {
            let (cell, node) = (&graph.manifest().cells()[index], &graph.nodes()[index]);
            let (path, within) = (format!("{prefix}{}", cell.id), format!("{prefix}{}/", cell.id));
            if self.is_exact && !self.unanswered.iter().any(|it| *it == path || it.starts_with(&within)) {
                fates[index] = self.replayed.cells.get(&*path).map_or(Fate::Skipped, Fate::Known);
                continue;
            }
            if !self.is_exact && is_ruled_out(graph, node, &fates) {
                continue;
            }
            fates[index] = Fate::Open;
            match (&cell.kind, &node.child) {
                (CellKind::Child(it), Some(child)) => self.child(&it.mode, &child.graph, &within),
                (kind, _) => self.calls(kind, node, &path),
            }
            self.is_exact = false;
        }
    }

    fn child(&mut self, mode: &ChildMode, graph: &Graph, within: &str) {
        let letter = match mode {
            ChildMode::Once => return self.graph(graph, within),
            ChildMode::Repeat(_) => 'r',
            ChildMode::Each(_) => 'i',
        };
        let round = |path: &&str| {
            path.strip_prefix(within)?.strip_prefix(letter)?.split('/').next()?.parse::<u64>().ok()
        };
        if let Some(current) = self.unanswered.iter().filter_map(round).min().filter(|_| self.is_exact) {
            self.graph(graph, &format!("{within}{letter}{current}/"));
        }
        self.is_exact = false;
        self.graph(graph, &format!("{within}{letter}0/"));
    }

    fn calls(&mut self, kind: &CellKind, node: &Node, path: &str) {
        let asked = match kind {
            CellKind::Agent(agent) if agent.role == Role::Gate => Some(StepKind::Approval),
            CellKind::Agent(_) | CellKind::Decide(_) | CellKind::Recall(_) => Some(StepKind::Model),
            _ => None,
        };
        let tools = node.callees.iter().filter_map(|(name, callee)| match callee {
            Callee::Tool(_) if BuiltIn::named(name) == Some(BuiltIn::Now) => None,
            Callee::Tool(tool) if tool.effect == ToolEffect::Write => Some((StepKind::Write, Some(name))),
            Callee::Tool(_) => Some((StepKind::Read, Some(name))),
            Callee::Function(_) | Callee::Context => None,
        });
        for (kind, name) in asked.map(|kind| (kind, None)).into_iter().chain(tools) {
            let step = Step { kind, name: name.map(|it| it.to_string()), place: self.program.place(path) };
            if !self.steps.contains(&step) {
                self.steps.push(step);
            }
        }
    }
}

/// Whether the cell will be skipped whatever the open calls answer.
fn is_ruled_out(graph: &Graph, node: &Node, fates: &[Fate]) -> bool {
    let may_deliver = |&index: &usize| {
        let edge = &graph.manifest().edges()[index];
        match fates[graph.wires()[index].from.cell] {
            Fate::Open => true,
            Fate::Skipped => false,
            Fate::Known(record) if edge.on_fail => record.status == Status::Failed,
            Fate::Known(record) => {
                let value = record.outputs.as_ref().and_then(|outputs| outputs.get(&edge.from.port));
                value.is_some_and(|value| may_pass(edge.guard.as_ref(), value))
            }
        }
    };
    let is_empty = |port: usize| {
        !node.incoming.iter().filter(|&&edge| graph.wires()[edge].to.port == port).any(may_deliver)
    };
    let ports = || node.inputs.iter().enumerate().map(|(at, (_, port))| (port.optional, is_empty(at)));
    ports().any(|(is_optional, is_empty)| is_empty && !is_optional)
        || (ports().next().is_some() && ports().all(|(_, is_empty)| is_empty))
}

fn may_pass(guard: Option<&Guard>, value: &Value) -> bool {
    match guard {
        Some(Guard::Label(label)) => value.as_text() == Some(label),
        Some(Guard::Field { field, equals }) => value.get(field).and_then(Value::as_text) == Some(equals),
        Some(Guard::Expr(_)) | None => true,
    }
}
