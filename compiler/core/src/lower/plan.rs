//! A manifest in the making: cells that know where they came from and name their children by file.

use algal_contract::{Map, Text, Value};

use crate::db::File;
use crate::hir::{ExprId, Loc};

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) key: String,
    pub(crate) name: Text,
    /// In the order of [`BudgetKey::ALL`](crate::hir::BudgetKey::ALL).
    pub(crate) budgets: [u64; 6],
    pub(crate) cells: Vec<Cell>,
    /// Outer branches come before those in their arms.
    pub(crate) branches: Vec<Branch>,
    pub(crate) outputs: Vec<(&'static str, Producer)>,
}

#[derive(Debug)]
pub(crate) struct Cell {
    pub(crate) id: Text,
    pub(crate) body: Body,
    /// Its incoming edges, in manifest order.
    pub(crate) wires: Vec<Wire>,
    /// The innermost arm that it lies in.
    pub(crate) arm: Option<ArmId>,
    pub(crate) mark: Mark,
}

#[derive(Debug)]
pub(crate) enum Body {
    /// Port names with their declarations.
    Input(Vec<(Text, Value)>),
    Expr {
        program: Value,
        output: Value,
    },
    /// A cell that asks an executor. `members` are its own, `kind` included.
    Model {
        members: Map,
        attempts: u64,
    },
    Child {
        target: Target,
        times: Times,
    },
    /// A host tool, and its place among the module's tools.
    Tool {
        name: Text,
        declaration: usize,
    },
    /// A `const` cell that gives `{}`.
    EmptyRecord,
}

#[derive(Debug)]
pub(crate) enum Target {
    /// An import that is faulty.
    Unknown,
    File(File),
    Generated(Box<Plan>),
}

#[derive(Debug)]
pub(crate) enum Times {
    Once,
    Each { over: Text, max_items: u64, least_items: u64 },
    Repeat { max_rounds: u64 },
}

#[derive(Debug)]
pub(crate) struct Wire {
    pub(crate) from: Producer,
    pub(crate) port: Text,
    /// The port's type, unless a child's interface gives it.
    pub(crate) declared: Option<Value>,
    pub(crate) guard: Option<Text>,
    /// It carries the failure of its producer instead of a value.
    pub(crate) on_failure: bool,
}

/// The output port that carries a value.
#[derive(Clone, Debug)]
pub(crate) struct Producer {
    pub(crate) cell: usize,
    pub(crate) port: Text,
    /// It is a `json` port, which can feed no other kind even when it carries text.
    pub(crate) json: bool,
}

/// Arms of which one runs.
#[derive(Debug)]
pub(crate) struct Branch {
    pub(crate) within: Option<ArmId>,
    /// The cell that chooses.
    pub(crate) selector: usize,
    pub(crate) labels: Vec<Text>,
    /// It is a `try`: the selector is the body, the first arm is empty and the second runs after a failure.
    pub(crate) catches: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ArmId {
    pub(crate) branch: usize,
    pub(crate) index: usize,
}

/// What in the source a cell stands for.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub(crate) role: Role,
    pub(crate) place: Place,
    /// The binding's name or `return`, then the arms and the operand on the way to the cell.
    pub(crate) title: Text,
    /// The name of the nearest `let` around it, or the program's.
    pub(crate) owner: Text,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Expr(ExprId),
    Other(Loc),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Expression,
    EffectInput,
    Generate,
    Decide,
    DecisionCheck,
    BranchSelector,
    BranchMerge,
    CallArgument,
    CallTrigger,
    Call,
    Each,
    EachResults,
    ResultCheck,
    Approve,
    ApprovalCheck,
    Try,
    TryFailure,
    RepeatStart,
    Repeat,
    RepeatUntil,
    RepeatResult,
    ToolCall,
    Tool,
    ToolResult,
}

impl Role {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Role::Input => "input",
            Role::Expression => "expression",
            Role::EffectInput => "effect-input",
            Role::Generate => "generate",
            Role::Decide => "decide",
            Role::DecisionCheck => "decision-check",
            Role::BranchSelector => "branch-selector",
            Role::BranchMerge => "branch-merge",
            Role::CallArgument => "call-argument",
            Role::CallTrigger => "call-trigger",
            Role::Call => "call",
            Role::Each => "each",
            Role::EachResults => "each-results",
            Role::ResultCheck => "result-check",
            Role::Approve => "approve",
            Role::ApprovalCheck => "approval-check",
            Role::Try => "try",
            Role::TryFailure => "try-failure",
            Role::RepeatStart => "repeat-start",
            Role::Repeat => "repeat",
            Role::RepeatUntil => "repeat-until",
            Role::RepeatResult => "repeat-result",
            Role::ToolCall => "tool-call",
            Role::Tool => "tool",
            Role::ToolResult => "tool-result",
        }
    }
}

impl Place {
    pub(crate) fn expr(self) -> Option<ExprId> {
        match self {
            Place::Expr(expr) => Some(expr),
            Place::Other(_) => None,
        }
    }

    pub(crate) fn loc(self, module: &crate::hir::Module) -> Loc {
        match self {
            Place::Expr(expr) => module[expr].loc,
            Place::Other(loc) => loc,
        }
    }
}

impl Times {
    /// How often the child runs, at least, in a run that completes.
    pub(crate) fn least(&self) -> u64 {
        match self {
            Times::Once | Times::Repeat { .. } => 1,
            Times::Each { least_items, .. } => *least_items,
        }
    }

    /// How often the child can run.
    pub(crate) fn most(&self) -> u64 {
        match self {
            Times::Once => 1,
            Times::Each { max_items, .. } => *max_items,
            Times::Repeat { max_rounds } => *max_rounds,
        }
    }
}

impl Plan {
    /// This plan and those generated for it, at any depth.
    pub(crate) fn with_generated(&self) -> Vec<&Plan> {
        let generated = self.cells.iter().filter_map(|cell| match &cell.body {
            Body::Child { target: Target::Generated(plan), .. } => Some(plan.with_generated()),
            _ => None,
        });
        std::iter::once(self).chain(generated.flatten()).collect()
    }

    /// The imported files that it runs, with repeats.
    pub(crate) fn callees(&self) -> impl Iterator<Item = File> {
        self.with_generated().into_iter().flat_map(|plan| &plan.cells).filter_map(|cell| match cell.body {
            Body::Child { target: Target::File(file), .. } => Some(file),
            _ => None,
        })
    }
}
