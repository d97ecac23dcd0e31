//! What a file means, with names resolved and no byte offsets.
//!
//! Places are [`Loc`] numbers into a side table, so an edit to comments or layout leaves the [`Module`] equal
//! and nothing that reads it runs again.

mod budget;
mod build;
mod expr;
mod function;
mod spans;
pub(crate) mod test;

use std::ops::Index;
use std::sync::Arc;

use algal_contract::Text;
use algal_syntax::SyntaxError;

pub(crate) use budget::{Budget, BudgetKey};
pub(crate) use expr::*;
pub(crate) use function::{FUNCTIONS, Function, Gives, Kind};
pub(crate) use spans::{Loc, Origin, Spans};

use crate::db::{Db, File};
use crate::diagnostic::Finding;
use crate::types::{Declared, DeclaredRecord, Interface};

/// The tree, for the few things that need it after the module is built.
#[salsa::tracked]
pub(crate) fn parse(db: &dyn Db, file: File) -> algal_syntax::Parse {
    algal_syntax::parse(file.text(db))
}

#[salsa::tracked(no_eq)]
fn built(db: &dyn Db, file: File) -> (Arc<Module>, Spans, Vec<SyntaxError>) {
    // Not `parse`: keeping every tree would take a third of a compilation's memory.
    let parse = algal_syntax::parse(file.text(db));
    let (module, spans) = build::module(file, &parse);
    (Arc::new(module), spans, parse.errors().to_vec())
}

pub(crate) fn syntax_errors(db: &dyn Db, file: File) -> &[SyntaxError] {
    &built(db, file).2
}

#[salsa::tracked(returns(deref))]
pub(crate) fn module(db: &dyn Db, file: File) -> Arc<Module> {
    built(db, file).0.clone()
}

pub(crate) fn spans(db: &dyn Db, file: File) -> &Spans {
    &built(db, file).1
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Module {
    pub(crate) imports: Vec<Import>,
    pub(crate) records: Vec<RecordItem>,
    pub(crate) tools: Vec<Tool>,
    pub(crate) program: Option<Program>,
    pub(crate) tests: Option<Box<test::Tests>>,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    pub(crate) text: Text,
    pub(crate) loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Import {
    pub(crate) alias: Option<Name>,
    pub(crate) path: Option<Name>,
    /// From `import` to the end of the path.
    pub(crate) loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RecordItem {
    pub(crate) name: Name,
    /// Absent when the declaration is faulty.
    pub(crate) record: Option<Arc<DeclaredRecord>>,
    pub(crate) loc: Loc,
    /// The types that name it.
    pub(crate) uses: Vec<Loc>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Tool {
    pub(crate) name: Name,
    /// Its name in the host's registry.
    pub(crate) id: Text,
    pub(crate) write: bool,
    /// Absent when the declaration is too broken to check a call against.
    pub(crate) interface: Option<Interface>,
    pub(crate) loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Program {
    pub(crate) name: Name,
    /// From `program` to the end of the last parameter's name.
    pub(crate) header: Loc,
    pub(crate) parameters: Vec<Parameter>,
    /// A syntax error may have hidden parameters, or there are too many.
    pub(crate) broken_header: bool,
    pub(crate) result: Annotation,
    pub(crate) budget: Budget,
    pub(crate) body: Block,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) binding: BindingId,
    pub(crate) annotation: Annotation,
}

/// A type as written somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Annotation {
    pub(crate) ty: Declared,
    pub(crate) loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub(crate) name: Name,
    pub(crate) kind: BindingKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BindingKind {
    Parameter,
    Let,
    /// The item or accumulator of a list transform.
    Binder,
    /// The item of an `each` block, the state of a `repeat` or the failure of a `catch`.
    Item,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BindingId(pub(crate) usize);

impl Module {
    /// Every `let` of the program, in any block.
    pub(crate) fn lets(&self) -> impl Iterator<Item = &Let> {
        let inner = self.exprs.iter().filter_map(|expr| match &expr.kind {
            ExprKind::Block(block) => Some(block),
            _ => None,
        });
        self.program.iter().map(|program| &program.body).chain(inner).flat_map(|block| &block.lets)
    }

    /// Whether a value is a `try`, or a block that yields one.
    pub(crate) fn ends_in_try(&self, value: ExprId) -> bool {
        match &self[value].kind {
            ExprKind::Block(block) => self.ends_in_try(block.result),
            kind => matches!(kind, ExprKind::Effect(Effect::Try { .. })),
        }
    }

    /// What stands before the `=>` of one arm, if `branch` is a `match`.
    pub(crate) fn arm_label(&self, branch: ExprId, index: usize) -> Option<&Text> {
        let ExprKind::Match { arms, .. } = &self[branch].kind else { return None };
        Some(&arms.get(index)?.name.text)
    }
}

impl Index<BindingId> for Module {
    type Output = Binding;

    fn index(&self, id: BindingId) -> &Binding {
        &self.bindings[id.0]
    }
}

impl Index<ExprId> for Module {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0]
    }
}

/// A name as ports and cell ids spell it.
pub(crate) fn kebab(name: &str) -> Text {
    name.chars().map(|c| if c == '_' { '-' } else { c.to_ascii_lowercase() }).collect()
}
