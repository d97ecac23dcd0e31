//! A manifest in the making: cells that know where they came from and name their children by file.

use algal_contract::expr::Language;
use algal_contract::{Map, Text, Value};

use crate::db::File;
use crate::hir::{Callee, Effect, ExprId, Module};
use crate::origin::Loc;

#[derive(Debug, Default)]
pub struct Plan {
    pub key: String,
    pub name: Text,
    pub cells: Vec<Cell>,
    /// Outer branches come before those in their arms.
    pub branches: Vec<Branch>,
    pub outputs: Vec<(&'static str, Producer)>,
}

#[derive(Debug)]
pub struct Cell {
    pub id: Text,
    pub body: Body,
    /// Its incoming edges, in manifest order.
    pub wires: Vec<Wire>,
    /// The innermost arm that it lies in.
    pub arm: Option<ArmId>,
    pub mark: Mark,
}

#[derive(Debug)]
pub enum Body {
    /// Port names with their declarations.
    Input(Vec<(Text, Value)>),
    Expr {
        program: Value,
        output: Value,
        language: Language,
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
    /// A `const` cell, whose port `out` gives this.
    Constant(Value),
    /// A `fn` cell that answers a Datalog query.
    Query,
}

#[derive(Debug)]
pub enum Target {
    /// An import that is faulty.
    Unknown,
    File(File),
    Generated(Box<Plan>),
}

#[derive(Debug)]
pub enum Times {
    Once,
    Each { over: Text, max_items: u64, least_items: u64 },
    Repeat { max_rounds: u64 },
}

#[derive(Clone, Debug)]
pub struct Wire {
    pub from: Producer,
    pub port: Text,
    /// The port's type, unless a child's interface gives it.
    pub declared: Option<Value>,
    pub guard: Option<Text>,
    /// It carries the failure of its producer instead of a value.
    pub on_failure: bool,
}

/// The output port that carries a value.
#[derive(Clone, Debug)]
pub struct Producer {
    pub cell: usize,
    pub port: Text,
    /// It is a `json` port, which can feed no other kind even when it carries text.
    pub json: bool,
}

/// Arms of which one runs.
#[derive(Debug)]
pub struct Branch {
    pub within: Option<ArmId>,
    /// The cell that chooses.
    pub selector: usize,
    pub labels: Vec<Text>,
    /// It is a `try`: the selector is the body, the first arm is empty and the second runs after a failure.
    pub catches: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArmId {
    pub branch: usize,
    pub index: usize,
}

/// What in the source a cell stands for.
#[derive(Clone, Debug)]
pub struct Mark {
    pub role: Role,
    pub place: Place,
    /// The binding's name or `return`, then the arms and the operand on the way to the cell.
    pub title: Text,
    /// The name of the nearest `let` around it, or the program's.
    pub owner: Text,
    /// Which of an agent's tools it serves.
    pub offer: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Expr(ExprId),
    Other(Loc),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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
    Assert,
    Default,
    /// The loop over all but the last of an agent's turns, or of the attempts to meet an `ensure`.
    Turns,
    /// Says which tool a model has chosen, or that it has answered.
    TurnChoice,
    /// Checks the arguments that a model has written.
    ToolArguments,
    /// Checks an answer in the loop. Its failure goes back to the model.
    TurnCheck,
    /// Adds a turn to the steps, or says whether the loop is over.
    TurnRecord,
    /// Gives the answer that the loop took, or checks the last one.
    AnswerCheck,
    /// The program of a file of rules.
    QueryRules,
    Query,
    /// Makes records of the query's rows.
    QueryRows,
}

impl Role {
    pub(crate) fn is_written(self) -> bool {
        match self {
            Role::Expression
            | Role::Generate
            | Role::Decide
            | Role::Approve
            | Role::Call
            | Role::Each
            | Role::Assert
            | Role::Query
            | Role::BranchSelector
            | Role::Repeat
            // Of these two, one is committed each time that a `try` runs.
            | Role::Try
            | Role::TryFailure
            | Role::ToolCall => true,
            Role::Input
            | Role::EffectInput
            | Role::DecisionCheck
            | Role::BranchMerge
            | Role::CallArgument
            | Role::CallTrigger
            | Role::EachResults
            | Role::ResultCheck
            | Role::ApprovalCheck
            | Role::RepeatStart
            | Role::RepeatUntil
            | Role::RepeatResult
            | Role::Tool
            | Role::Default
            | Role::Turns
            | Role::TurnChoice
            | Role::ToolArguments
            | Role::TurnCheck
            | Role::TurnRecord
            | Role::AnswerCheck
            | Role::QueryRules
            | Role::QueryRows
            | Role::ToolResult => false,
        }
    }

    pub fn as_str(self) -> &'static str {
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
            Role::Assert => "assert",
            Role::Default => "default",
            Role::Turns => "turns",
            Role::TurnChoice => "turn-choice",
            Role::ToolArguments => "tool-arguments",
            Role::TurnCheck => "turn-check",
            Role::TurnRecord => "turn-record",
            Role::AnswerCheck => "answer-check",
            Role::QueryRules => "query-rules",
            Role::Query => "query",
            Role::QueryRows => "query-rows",
        }
    }
}

impl Cell {
    /// The effect that it is a part of.
    pub fn effect<'m>(&self, module: &'m Module) -> Option<&'m Effect> {
        module[self.mark.place.expr()?].kind.as_effect()
    }

    /// The tool or program whose call it is a part of.
    pub fn callee<'m>(&self, module: &'m Module) -> Option<&'m Callee> {
        let effect = self.effect(module)?;
        effect.callees().nth(if effect.offers().is_empty() { 0 } else { self.mark.offer? })
    }
}

impl Place {
    pub fn expr(self) -> Option<ExprId> {
        match self {
            Place::Expr(expr) => Some(expr),
            Place::Other(_) => None,
        }
    }

    pub fn loc(self, module: &Module) -> Loc {
        match self {
            Place::Expr(expr) => module[expr].loc,
            Place::Other(loc) => loc,
        }
    }
}

impl Times {
    /// How often the child runs, at least, in a run that completes.
    pub fn least(&self) -> u64 {
        match self {
            Times::Once | Times::Repeat { .. } => 1,
            Times::Each { least_items, .. } => *least_items,
        }
    }

    /// How often the child can run.
    pub fn most(&self) -> u64 {
        match self {
            Times::Once => 1,
            Times::Each { max_items, .. } => *max_items,
            Times::Repeat { max_rounds } => *max_rounds,
        }
    }
}

impl Plan {
    pub(super) fn result_on_json(&self) -> bool {
        self.outputs.first().is_some_and(|(_, result)| result.json)
    }

    /// This plan and those generated for it, at any depth.
    pub fn with_generated(&self) -> Vec<&Plan> {
        let generated = self.cells.iter().filter_map(|cell| match &cell.body {
            Body::Child { target: Target::Generated(plan), .. } => Some(plan.with_generated()),
            Body::Input(_)
            | Body::Expr { .. }
            | Body::Model { .. }
            | Body::Child { .. }
            | Body::Tool { .. }
            | Body::Constant(_)
            | Body::Query => None,
        });
        std::iter::once(self).chain(generated.flatten()).collect()
    }

    /// Its cells, and those of the plans generated for it.
    pub fn all_cells(&self) -> impl Iterator<Item = &Cell> {
        self.with_generated().into_iter().flat_map(|plan| &plan.cells)
    }

    /// The imported files that it runs, with repeats.
    pub(crate) fn callees(&self) -> impl Iterator<Item = File> {
        self.all_cells().filter_map(|cell| match cell.body {
            Body::Child { target: Target::File(file), .. } => Some(file),
            Body::Input(_)
            | Body::Expr { .. }
            | Body::Model { .. }
            | Body::Child { .. }
            | Body::Tool { .. }
            | Body::Constant(_)
            | Body::Query => None,
        })
    }
}
