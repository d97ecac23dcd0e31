//! Expressions. Parentheses leave no trace.

use algal_contract::{Text, Value};
pub(crate) use algal_syntax::ast::BinaryOp;

use super::{Annotation, BindingId, Function, Loc, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExprId(pub(crate) usize);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) loc: Loc,
    /// It needs cells of its own: it is an effect, or a branch or block that holds one or a typed `let`.
    pub(crate) effectful: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ExprKind {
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
    /// It has at least one binding.
    Block(Block),
    Transform(Transform),
    Effect(Effect),
}

/// A key and its value in a record literal, or a label and its arm in a `match`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) name: Name,
    pub(crate) value: ExprId,
    pub(crate) loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Transform {
    pub(crate) kind: TransformKind,
    pub(crate) item: BindingId,
    pub(crate) list: ExprId,
    pub(crate) body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TransformKind {
    Map,
    Filter,
    Any,
    All,
    Sort,
    Fold { accumulator: BindingId, seed: ExprId },
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Decide {
        question: Text,
        context: ExprId,
        form: DecideForm,
        dispatch: Dispatch,
    },
    Generate {
        instruction: ExprId,
        context: ExprId,
        output: Option<Annotation>,
        dispatch: Dispatch,
    },
    Approve {
        question: Text,
        context: ExprId,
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

/// Where a request goes, and how often it is tried.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Dispatch {
    pub(crate) route: Option<Text>,
    pub(crate) attempts: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Repeat {
    /// The last round's value in `body`, and the new one in `until`.
    pub(crate) state: BindingId,
    pub(crate) start: ExprId,
    pub(crate) annotation: Annotation,
    pub(crate) until: ExprId,
    pub(crate) max_rounds: u64,
    pub(crate) body: ExprId,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum DecideForm {
    Missing,
    /// Labels with their descriptions.
    Choice(Vec<(Name, Text)>),
    Noul,
    Score(Vec<Name>),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Callee {
    pub(crate) name: Name,
    /// Its place among the module's imports.
    pub(crate) import: Option<usize>,
    /// Or among its tools.
    pub(crate) tool: Option<usize>,
}

/// The list of an `each`, and the parameter that takes its items when it calls a program.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Over {
    pub(crate) parameter: Option<Name>,
    pub(crate) list: ExprId,
    pub(crate) max_items: u64,
    pub(crate) max_items_loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub(crate) lets: Vec<Let>,
    pub(crate) result: ExprId,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Let {
    pub(crate) binding: BindingId,
    pub(crate) annotation: Option<Annotation>,
    pub(crate) value: ExprId,
    /// Its expressions are numbered from this one up to `value`.
    pub(crate) first: ExprId,
    pub(crate) loc: Loc,
    /// It holds a syntax error, so its type is not to be trusted.
    pub(crate) broken: bool,
}

impl TransformKind {
    pub(crate) fn keyword(self) -> &'static str {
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
    pub(crate) fn holds(&self, expr: ExprId) -> bool {
        (self.first.0..=self.value.0).contains(&expr.0)
    }
}

impl Effect {
    pub(crate) fn keyword(&self) -> &'static str {
        match self {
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
