//! `test` declarations.

use std::ops::Range;

use super::{BindingId, ExprId, Module, Name};
use crate::origin::Loc;

/// The tests of a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Tests {
    /// Their expressions, bindings and findings. Lints and lowering never see this module.
    pub module: Module,
    pub observed: Observed,
    pub items: Vec<Test>,
}

/// The names that an `expect` can read.
#[derive(Debug, PartialEq, Eq)]
pub struct Observed {
    pub result: BindingId,
    pub outcome: BindingId,
    pub failure: BindingId,
    pub calls: BindingId,
    /// Stands for their declarations, which are nowhere in the text.
    pub loc: Loc,
}

impl Observed {
    pub(crate) const NAMES: [&str; 4] = ["result", "outcome", "failure", "calls"];
}

#[derive(Debug, PartialEq, Eq)]
pub struct Test {
    pub title: Name,
    pub loc: Loc,
    pub arguments: Option<ExprId>,
    pub scripts: Vec<Script>,
    pub expects: Vec<Expect>,
    /// Unless it only tries out functions.
    pub runs_program: bool,
}

/// An `answer` statement.
#[derive(Debug, PartialEq, Eq)]
pub struct Script {
    pub path: Vec<Name>,
    pub answers: Vec<(Answer, Loc)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Fail,
    Wait,
    Constant(ExprId),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Expect {
    pub condition: ExprId,
    /// The numbers of all its expressions.
    pub exprs: Range<usize>,
}
