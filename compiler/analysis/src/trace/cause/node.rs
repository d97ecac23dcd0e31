//! An expression beside the program that it was lowered to.

use algal_compiler::check::check;
use algal_compiler::diagnostic::Location;
use algal_compiler::hir::{Entry, ExprId, ExprKind, Transform, TransformKind};
use algal_compiler::lower::{WRITTEN_RECORD, selected};
use algal_compiler::repr::{Repr, reprs};
use algal_compiler::types::Kind;
use algal_contract::expr::Language;
use algal_contract::{ExprError, Map, Text, Value};

use crate::trace::evaluation::evaluate;
use crate::trace::run::Scene;

#[derive(Clone)]
pub(super) struct Node<'a> {
    /// It reads the file that holds the expression, which for a function need not be the cell's.
    pub(super) scene: Scene<'a>,
    pub(super) language: Language,
    pub(super) expr: ExprId,
    pub(super) program: Value,
    /// The names in scope.
    pub(super) names: Map,
}

/// A part of a program, and what it gave.
pub(super) type Operand<'a> = (Node<'a>, Value);

impl<'a> Node<'a> {
    pub(super) fn kind(&self) -> &'a ExprKind {
        &self.scene.module[self.expr].kind
    }

    pub(super) fn place(&self) -> Location {
        self.scene.place(self.expr)
    }

    pub(super) fn quote(&self) -> String {
        self.scene.quote(self.expr)
    }

    /// Whether its value can be read off the source.
    pub(super) fn is_constant(&self) -> bool {
        self.scene.module.constant(self.expr).is_some()
    }

    pub(super) fn evaluate(&self) -> Result<Value, ExprError> {
        // An evaluation may not give as large a value as a name may hold.
        match selected(&self.program, &self.names) {
            Some(value) => Ok(value.clone()),
            None => evaluate(self.language, &self.program, &self.names).result,
        }
    }

    /// The program for what is written, without what its place may add to leave out absent fields.
    pub(super) fn own_program(&self) -> &Value {
        let program = match self.program.as_list().map(|call| &call[..]) {
            Some([operator, inner, _]) if operator.as_str() == Some("omitNull") => inner,
            _ => &self.program,
        };
        match program.as_list().map(|call| &call[..]) {
            Some([_, name, written, _]) if name.as_str() == Some(WRITTEN_RECORD) => written,
            _ => program,
        }
    }

    /// What stands at a position in the call, or in a call within that.
    fn at(&self, positions: &[usize]) -> Option<&Value> {
        positions.iter().try_fold(self.own_program(), |call, at| call.as_list()?.get(*at))
    }

    /// The name at this position in the call.
    pub(super) fn word(&self, position: usize) -> Option<&Text> {
        self.at(&[position])?.as_text()
    }

    pub(super) fn operator(&self) -> Option<&str> {
        self.word(0).map(Text::as_str)
    }

    /// The node for `expr`, whose program is at this position in the call.
    pub(super) fn part(&self, expr: ExprId, position: usize) -> Option<Node<'a>> {
        self.below(expr, &[position])
    }

    /// The same, for a position in a call within a call.
    pub(super) fn below(&self, expr: ExprId, positions: &[usize]) -> Option<Node<'a>> {
        Some(self.with(expr, self.at(positions)?.clone()))
    }

    /// For a selection, the node for `receiver`, from which it selects.
    pub(super) fn receiver(&self, receiver: ExprId) -> Option<Node<'a>> {
        match (self.operator()?, self.own_program().as_list()?.split_last()?) {
            ("get", (_, rest)) => Some(self.with(receiver, rest.iter().cloned().collect())),
            _ => self.part(receiver, 2),
        }
    }

    /// For a selection, the node for `key`.
    pub(super) fn key(&self, key: ExprId) -> Option<Node<'a>> {
        let last = self.own_program().as_list()?.last()?;
        Some(self.with(key, if self.operator()? == "get" { last } else { last.as_list()?.last()? }.clone()))
    }

    /// The subject of a `match`, given the program for its label, which for a union selects the tag.
    pub(super) fn subject(self) -> Option<Node<'a>> {
        let is_union = check(self.scene.run.db, self.scene.file)[self.expr].without_null().is(Kind::Record);
        if is_union { self.receiver(self.expr) } else { Some(self) }
    }

    /// The arm for `label`, given the balanced tree of tests that a `match` is lowered to.
    pub(super) fn arm(self, arms: &[Entry], label: Option<&Text>) -> Option<Node<'a>> {
        if let [] | [_] = arms {
            return Some(Node { expr: arms.first()?.value, ..self });
        }
        let (left, right) = arms.split_at(arms.len().div_ceil(2));
        let (arms, position) =
            if left.iter().any(|arm| Some(&arm.name.text) == label) { (left, 2) } else { (right, 3) };
        self.part(self.expr, position)?.arm(arms, label)
    }

    /// A part of an interpolation, without what turns it into text.
    pub(super) fn unconverted(self) -> Option<Node<'a>> {
        match &reprs(self.scene.run.db, self.scene.file)[self.expr] {
            repr if repr.is_textual() => Some(self),
            repr => self.part(self.expr, if matches!(repr, Repr::Json) { 2 } else { 1 }),
        }
    }

    pub(super) fn list(&self, transform: &Transform) -> Option<Node<'a>> {
        self.below(transform.list, self.positions(transform).0)
    }

    pub(super) fn body(&self, transform: &Transform) -> Option<Node<'a>> {
        self.below(transform.body, self.positions(transform).1)
    }

    /// Where the list and the body of a transform are in its program.
    fn positions(&self, transform: &Transform) -> (&'static [usize], &'static [usize]) {
        use TransformKind::{All, Any, Filter, Fold, Map, Sort};
        match transform.kind {
            Sort if self.operator() != Some("sortBy") => (&[1, 1, 1], &[1, 1, 5, 2, 1, 1]),
            Map | Filter | Sort => (&[1], &[3]),
            Fold { .. } => (&[1], &[5]),
            Any | All => (&[1], &[5, 2]),
        }
    }

    pub(super) fn with(&self, expr: ExprId, program: Value) -> Node<'a> {
        Node { expr, program, names: self.names.clone(), ..*self }
    }
}
