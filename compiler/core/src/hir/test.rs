//! `test` declarations.

use std::ops::Range;

use super::{BindingId, ExprId, Loc, Module, Name};

/// The tests of a file.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Tests {
    /// Their expressions, bindings and findings. Lints and lowering never see this module.
    pub(crate) module: Module,
    pub(crate) observed: Observed,
    pub(crate) items: Vec<Test>,
}

/// The names that an `expect` can read.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Observed {
    pub(crate) result: BindingId,
    pub(crate) outcome: BindingId,
    pub(crate) failure: BindingId,
    pub(crate) calls: BindingId,
    /// Stands for their declarations, which are nowhere in the text.
    pub(crate) loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Test {
    pub(crate) title: Name,
    pub(crate) loc: Loc,
    pub(crate) arguments: Option<ExprId>,
    pub(crate) scripts: Vec<Script>,
    pub(crate) expects: Vec<Expect>,
}

/// An `answer` statement.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Script {
    pub(crate) path: Vec<Name>,
    pub(crate) answers: Vec<(Answer, Loc)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Fail,
    Wait,
    Constant(ExprId),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Expect {
    pub(crate) condition: ExprId,
    /// The numbers of all its expressions.
    pub(crate) exprs: Range<usize>,
}
