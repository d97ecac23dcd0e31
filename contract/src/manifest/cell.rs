//! The kinds of cell.

use super::{AgentCell, CellBudget, DecideCell, Expression, Labels, Output, Ports, RecallCell, View};
use crate::{Map, Text, Value};

/// One node of a manifest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cell {
    /// The name by which edges and receipts refer to it.
    pub id: Text,
    /// What it does.
    pub kind: CellKind,
}

/// What a cell does, and the fields that go with that.
#[derive(Clone, Debug)]
pub enum CellKind {
    /// Outputs the run's arguments.
    Input {
        /// The ports that take arguments.
        outputs: Ports,
    },
    /// Outputs fixed values.
    Const {
        /// The declared ports.
        outputs: Ports,
        /// The value of each port, not yet checked against it.
        values: Map,
    },
    /// Calls a built-in function.
    Fn {
        /// The function's name.
        name: Text,
    },
    /// Calls one of the host's tools.
    Tool {
        /// The tool's name.
        name: Text,
        /// Only `max_effect_ms` can be set.
        budget: Option<CellBudget>,
    },
    /// Evaluates a program.
    Expr(ExprCell),
    /// Asks a model for an answer: an `agent`, `classifier` or `gate` cell.
    Agent(Box<AgentCell>),
    /// Asks a model a set of questions.
    Decide(Box<DecideCell>),
    /// Searches an index.
    Recall(Box<RecallCell>),
    /// Puts a value in the store.
    Store,
    /// Reads a value from the store.
    Load,
    /// Reads or writes a named slot.
    Slot(SlotCell),
    /// Runs a manifest that arrives as data.
    Spawn,
    /// Runs an embedded manifest: an `organism`, `repeat` or `each` cell.
    Child(Box<ChildCell>),
}

impl CellKind {
    /// The program that the cell evaluates, if any: its own, its query, or the one that gives its labels.
    pub fn expression(&self) -> Option<&Expression> {
        match self {
            CellKind::Expr(cell) => Some(&cell.expr),
            CellKind::Recall(cell) => Some(&cell.query),
            CellKind::Agent(cell) => match &cell.output {
                Output::Choice { labels: Labels::Computed(labels), .. } => Some(labels),
                _ => None,
            },
            _ => None,
        }
    }

    /// The `kind` member as manifests spell it.
    pub fn name(&self) -> &'static str {
        match self {
            CellKind::Input { .. } => "input",
            CellKind::Const { .. } => "const",
            CellKind::Fn { .. } => "fn",
            CellKind::Tool { .. } => "tool",
            CellKind::Expr(_) => "expr",
            CellKind::Agent(agent) => agent.role.name(),
            CellKind::Decide(_) => "decide",
            CellKind::Recall(_) => "recall",
            CellKind::Store => "store",
            CellKind::Load => "load",
            CellKind::Slot(_) => "slot",
            CellKind::Spawn => "spawn",
            CellKind::Child(child) => match child.mode {
                ChildMode::Once => "organism",
                ChildMode::Repeat(_) => "repeat",
                ChildMode::Each(_) => "each",
            },
        }
    }

    /// What the model sees, for the kinds that have a view.
    pub fn view(&self) -> Option<&View> {
        match self {
            CellKind::Agent(agent) => Some(&agent.view),
            CellKind::Decide(decide) => Some(&decide.view),
            _ => None,
        }
    }
}

/// The fields of an `expr` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExprCell {
    /// The names that the program can read.
    pub inputs: Ports,
    /// The program.
    pub expr: Expression,
    /// The type of the port `out`.
    pub output: Output,
}

/// The fields of a `slot` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SlotCell {
    /// The slot's name.
    pub name: Text,
    /// Whether the cell reads or writes it.
    pub mode: SlotMode,
    /// What a read of an empty slot gives.
    pub default: Option<Value>,
}

/// What a `slot` cell does with its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotMode {
    /// Outputs its value.
    Read,
    /// Overwrites it.
    Write,
}

impl SlotMode {
    /// The mode as manifests spell it.
    pub fn name(self) -> &'static str {
        match self {
            SlotMode::Read => "read",
            SlotMode::Write => "write",
        }
    }
}

/// The fields of an `organism`, `repeat` or `each` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChildCell {
    /// The child's digest as written. Only admission checks that it is one.
    pub manifest: Text,
    /// The transport to try when the store lacks the child.
    pub via: Option<Text>,
    /// How often the child runs.
    pub mode: ChildMode,
}

/// How often an embedded manifest runs.
#[derive(Clone, Debug)]
pub enum ChildMode {
    /// Once: an `organism` cell.
    Once,
    /// In rounds.
    Repeat(Repeat),
    /// For each item of a list.
    Each(Each),
}

/// The loop of a `repeat` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repeat {
    /// The most rounds that run.
    pub max_rounds: usize,
    /// Pairs of a child output and the input that it feeds in the next round, in written order.
    pub carry: Option<Vec<(Text, Text)>>,
    /// What ends the loop early.
    pub until: Option<Until>,
}

impl Repeat {
    /// The `carry` pairs, if any.
    pub fn carries(&self) -> &[(Text, Text)] {
        self.carry.as_deref().unwrap_or_default()
    }
}

/// The condition that ends a `repeat` cell's loop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Until {
    /// The child output to look at.
    pub output: Text,
    /// The member to look at, if not the whole value.
    pub field: Option<Text>,
    /// The string that ends the loop.
    pub equals: Text,
}

/// The loop of an `each` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Each {
    /// The child input that takes the items.
    pub over: Text,
    /// The longest list that is accepted.
    pub max_items: usize,
}
