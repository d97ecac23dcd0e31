//! Expressions. Parentheses leave no trace.

use algal_contract::{Text, Value};
pub(crate) use algal_syntax::ast::BinaryOp;

use super::{Annotation, BindingId, Loc, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExprId(pub(crate) usize);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) loc: Loc,
    /// It is an effect, or a branch with one in an arm.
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
    },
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
    Fold { accumulator: BindingId, seed: ExprId },
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Decide { question: Text, context: ExprId, form: DecideForm },
    Generate { instruction: ExprId, context: ExprId, output: Option<Annotation> },
    Call { callee: Callee, arguments: ExprId, over: Option<Over> },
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
}

/// What makes a call an `each`.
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
    pub(crate) value: ExprId,
    /// Its expressions are numbered from this one up to `value`.
    pub(crate) first: ExprId,
    pub(crate) loc: Loc,
    /// It holds a syntax error, so its type is not to be trusted.
    pub(crate) broken: bool,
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
            Effect::Call { over: Some(_), .. } => "each",
        }
    }
}
