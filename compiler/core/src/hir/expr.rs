//! Expressions. Parentheses leave no trace.

use algal_contract::{Text, Value};
pub use algal_syntax::ast::BinaryOp;

use super::{Annotation, BindingId, Function, FunctionId, Name, Scope};
use crate::origin::Loc;
use crate::types::Declared;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub usize);

#[derive(Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub loc: Loc,
    /// It needs cells of its own: it is an effect, or a branch or block that holds one or a typed `let`.
    pub effectful: bool,
    pub scope: Scope,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// Absent or faulty, and already reported.
    Missing,
    Literal(Value),
    Name(BindingId),
    List(Vec<ExprId>),
    Record(Vec<Entry>),
    Not(ExprId),
    Negate(ExprId),
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    Field {
        receiver: ExprId,
        name: Option<Name>,
        /// It is written with `?.`.
        is_guarded: bool,
    },
    Probability {
        decision: ExprId,
        label: ExprId,
    },
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Match {
        subject: ExprId,
        arms: Vec<Entry>,
        ends_in_else: bool,
    },
    /// The pieces of a string, with literals for its text.
    Interpolation(Vec<ExprId>),
    Index {
        receiver: ExprId,
        index: ExprId,
    },
    Function {
        function: &'static Function,
        arguments: Vec<ExprId>,
    },
    /// A call of a declared function.
    Apply {
        function: FunctionId,
        name: Name,
        arguments: Vec<ExprId>,
    },
    /// It is only ever the value of a [`Let`].
    Assert {
        condition: ExprId,
        message: ExprId,
    },
    /// It has at least one statement.
    Block(Block),
    Transform(Transform),
    Effect(Effect),
}

/// A pattern for each [`ExprKind`] that only computes: it has no arms, and is never more than a part of one cell.
#[macro_export]
macro_rules! operation {
    () => {
        $crate::hir::ExprKind::Missing
            | $crate::hir::ExprKind::Literal(_)
            | $crate::hir::ExprKind::Name(_)
            | $crate::hir::ExprKind::List(_)
            | $crate::hir::ExprKind::Record(_)
            | $crate::hir::ExprKind::Not(_)
            | $crate::hir::ExprKind::Negate(_)
            | $crate::hir::ExprKind::Binary { .. }
            | $crate::hir::ExprKind::Field { .. }
            | $crate::hir::ExprKind::Probability { .. }
            | $crate::hir::ExprKind::Interpolation(_)
            | $crate::hir::ExprKind::Index { .. }
            | $crate::hir::ExprKind::Function { .. }
            | $crate::hir::ExprKind::Apply { .. }
            | $crate::hir::ExprKind::Assert { .. }
            | $crate::hir::ExprKind::Transform(_)
    };
}

/// A key and its value in a record literal, or a label and its arm in a `match`.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: Name,
    pub value: ExprId,
    pub loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Transform {
    pub kind: TransformKind,
    pub item: BindingId,
    pub list: ExprId,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransformKind {
    Map,
    Filter,
    Any,
    All,
    Sort,
    Fold { accumulator: BindingId, seed: ExprId },
}

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Decide {
        question: Text,
        context: ExprId,
        form: DecideForm,
        dispatch: Dispatch,
    },
    /// A `generate` or an `agent`.
    Generate {
        instruction: ExprId,
        context: ExprId,
        output: Option<Annotation>,
        dialogue: Box<Dialogue>,
        dispatch: Dispatch,
    },
    Approve {
        question: Text,
        context: ExprId,
        within: Option<ExprId>,
        dispatch: Dispatch,
    },
    Call {
        callee: Callee,
        arguments: ExprId,
        over: Option<Over>,
    },
    Try {
        body: ExprId,
        error: Option<BindingId>,
        fallback: ExprId,
    },
    /// An `each` with a block.
    Loop {
        item: BindingId,
        over: Over,
        body: ExprId,
    },
    Repeat(Repeat),
}

/// The type of the answer to a request with this `as` clause.
pub fn answer_type(output: Option<&Annotation>) -> &Declared {
    output.map_or(&Declared::TEXT, |output| &output.ty)
}

/// What makes a request more than one plain question.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Dialogue {
    /// The list in `as text in labels`.
    pub labels: Option<ExprId>,
    /// The earlier messages, and the type that they must have.
    pub history: Option<(ExprId, Declared)>,
    /// The answer, as the conditions name it.
    pub it: Option<BindingId>,
    /// An [`ExprKind::Assert`] for each `ensure`.
    pub conditions: Vec<ExprId>,
    pub agent: Option<Agent>,
}

impl Dialogue {
    /// How many model calls come before the last, and may be taken back.
    pub fn rounds(&self, dispatch: &Dispatch) -> u64 {
        match &self.agent {
            Some(agent) => agent.max_turns - 1,
            None if self.conditions.is_empty() => 0,
            None => dispatch.attempts - 1,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Agent {
    pub offers: Vec<Offer>,
    pub max_turns: u64,
}

/// A tool or a program that an agent may call.
#[derive(Debug, PartialEq, Eq)]
pub struct Offer {
    pub callee: Callee,
    /// It may write without asking a person.
    pub is_unattended: bool,
}

impl Offer {
    /// With the callee's name after it, what a test calls a person's approval of the call.
    pub const APPROVAL_PREFIX: &str = "approve_";
}

/// Where a request goes, and how often it is tried.
#[derive(Debug, PartialEq, Eq)]
pub struct Dispatch {
    pub route: Option<Text>,
    pub attempts: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Repeat {
    /// The last round's value in `body`, and the new one in `until`.
    pub state: BindingId,
    pub start: ExprId,
    pub annotation: Annotation,
    pub until: ExprId,
    pub max_rounds: u64,
    pub body: ExprId,
}

#[derive(Debug, PartialEq, Eq)]
pub enum DecideForm {
    Missing,
    /// Labels with their descriptions.
    Choice(Vec<(Name, Text)>),
    Noul,
    Score(Vec<Name>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Callee {
    pub name: Name,
    /// Its place among the module's imports.
    pub import: Option<usize>,
    /// Or among its tools.
    pub tool: Option<usize>,
}

/// The list of an `each`, and the parameter that takes its items when it calls a program.
#[derive(Debug, PartialEq, Eq)]
pub struct Over {
    pub parameter: Option<Name>,
    pub list: ExprId,
    pub max_items: u64,
    pub max_items_loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Block {
    pub lets: Vec<Let>,
    pub result: ExprId,
}

/// A `let`, or an `assert` with a binding that nothing can read.
#[derive(Debug, PartialEq, Eq)]
pub struct Let {
    pub binding: BindingId,
    pub annotation: Option<Annotation>,
    pub value: ExprId,
    /// Its expressions are numbered from this one up to `value`.
    pub first: ExprId,
    pub loc: Loc,
    /// It holds a syntax error, so its type is not to be trusted.
    pub broken: bool,
}

impl ExprKind {
    /// Whether it cannot be a part of one expression program, whatever its parts are.
    pub(super) fn needs_cells(&self) -> bool {
        match self {
            ExprKind::Effect(_) => true,
            ExprKind::Block(block) => block.lets.iter().any(|statement| statement.annotation.is_some()),
            operation!() | ExprKind::If { .. } | ExprKind::Match { .. } => false,
        }
    }

    pub fn as_effect(&self) -> Option<&Effect> {
        if let ExprKind::Effect(effect) = self { Some(effect) } else { None }
    }

    pub fn as_block(&self) -> Option<&Block> {
        if let ExprKind::Block(block) = self { Some(block) } else { None }
    }
}

impl TransformKind {
    pub fn keyword(self) -> &'static str {
        match self {
            TransformKind::Map => "map",
            TransformKind::Filter => "filter",
            TransformKind::Any => "any",
            TransformKind::All => "all",
            TransformKind::Sort => "sort",
            TransformKind::Fold { .. } => "fold",
        }
    }
}

impl Let {
    pub fn holds(&self, expr: ExprId) -> bool {
        (self.first.0..=self.value.0).contains(&expr.0)
    }
}

impl Effect {
    /// The tools and programs that it may call, if it is an agent.
    pub fn offers(&self) -> &[Offer] {
        let Effect::Generate { dialogue, .. } = self else { return &[] };
        dialogue.agent.as_ref().map_or(&[], |agent| &agent.offers)
    }

    /// All that it calls itself, or may call.
    pub fn callees(&self) -> impl Iterator<Item = &Callee> {
        let called = if let Effect::Call { callee, .. } = self { Some(callee) } else { None };
        called.into_iter().chain(self.offers().iter().map(|offer| &offer.callee))
    }

    pub fn keyword(&self) -> &'static str {
        match self {
            Effect::Generate { dialogue, .. } if dialogue.agent.is_some() => "agent",
            Effect::Decide { .. } => "decide",
            Effect::Generate { .. } => "generate",
            Effect::Call { over: None, .. } => "call",
            Effect::Call { over: Some(_), .. } | Effect::Loop { .. } => "each",
            Effect::Approve { .. } => "approve",
            Effect::Try { .. } => "try",
            Effect::Repeat(_) => "repeat",
        }
    }
}
