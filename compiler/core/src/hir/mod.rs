//! What a file means, with names resolved and no byte offsets.
//!
//! Places are [`Loc`] numbers into a side table, so an edit to comments or layout leaves the [`Module`] equal
//! and nothing that reads it runs again.

mod budget;
mod build;
mod expr;
mod function;
mod scope;
mod spans;
pub mod test;
mod walk;

use self::build::Purpose;
use crate::origin::Loc;
use std::ops::Index;
use std::sync::Arc;
use text_size::TextRange;

use algal_contract::Text;
use algal_syntax::SyntaxError;

pub use budget::{Budget, BudgetKey};
pub use expr::*;
pub use function::{FUNCTIONS, Function, Gives};
pub use scope::Scope;
pub use spans::Spans;
pub use walk::Held;

use crate::db::{Db, File};
use crate::diagnostic::Finding;
use crate::types::{Declared, DeclaredRecord, Interface};

/// The tree, for the few things that need it after the module is built.
#[salsa::tracked]
pub fn parse(db: &dyn Db, file: File) -> algal_syntax::Parse {
    algal_syntax::parse(file.text(db))
}

#[salsa::tracked(no_eq)]
fn built(db: &dyn Db, file: File) -> (Arc<Module>, Spans, Vec<SyntaxError>) {
    // Not `parse`: keeping every tree would take a third of a compilation's memory.
    let parse = algal_syntax::parse(file.text(db));
    let (module, spans) = build::module(file, &parse, Purpose::Compiling);
    (Arc::new(module), spans, parse.errors().to_vec())
}

/// The scopes that `file` would have with this tree, for an editor that tries out another text.
pub fn draft(file: File, parse: &algal_syntax::Parse) -> (Module, Spans) {
    build::module(file, parse, Purpose::Editing)
}

pub(crate) fn syntax_errors(db: &dyn Db, file: File) -> &[SyntaxError] {
    &built(db, file).2
}

#[salsa::tracked(returns(deref))]
pub fn module(db: &dyn Db, file: File) -> Arc<Module> {
    built(db, file).0.clone()
}

pub fn spans(db: &dyn Db, file: File) -> &Spans {
    &built(db, file).1
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Module {
    pub imports: Vec<Import>,
    pub records: Vec<RecordItem>,
    pub tools: Vec<Tool>,
    pub program: Option<Program>,
    pub tests: Option<Box<test::Tests>>,
    pub exprs: Vec<Expr>,
    pub bindings: Vec<Binding>,
    pub(crate) findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: Text,
    pub loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Import {
    pub alias: Option<Name>,
    pub path: Option<Name>,
    /// From `import` to the end of the path.
    pub loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub struct RecordItem {
    pub name: Name,
    /// Absent when the declaration is faulty.
    pub record: Option<Arc<DeclaredRecord>>,
    pub loc: Loc,
    /// The types that name it.
    pub uses: Vec<Loc>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Tool {
    pub name: Name,
    /// Its name in the host's registry.
    pub id: Text,
    pub write: bool,
    /// Absent when the declaration is too broken to check a call against.
    pub interface: Option<Interface>,
    pub loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Program {
    pub name: Name,
    /// From `program` to the end of the last parameter's name.
    pub header: Loc,
    pub parameters: Vec<Parameter>,
    /// A syntax error may have hidden parameters, or there are too many.
    pub broken_header: bool,
    pub result: Annotation,
    pub budget: Budget,
    pub body: Block,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub binding: BindingId,
    pub annotation: Annotation,
}

/// A type as written somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    pub ty: Declared,
    pub loc: Loc,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Binding {
    pub name: Name,
    pub kind: BindingKind,
    /// The scope that it adds to.
    outer: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Parameter,
    Let,
    /// The item or accumulator of a list transform.
    Binder,
    /// The item of an `each` block, the state of a `repeat` or the failure of a `catch`.
    Item,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingId(pub usize);

impl Module {
    /// Every `let` of the program, in any block.
    pub fn lets(&self) -> impl Iterator<Item = &Let> {
        let inner = self.exprs.iter().filter_map(|expr| expr.kind.as_block());
        self.program.iter().map(|program| &program.body).chain(inner).flat_map(|block| &block.lets)
    }

    /// Every effect, each after those in it.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.exprs.iter().filter_map(|expr| expr.kind.as_effect())
    }

    /// The innermost `let` that holds `expr`.
    pub fn let_around(&self, expr: ExprId) -> Option<&Let> {
        self.lets().filter(|statement| statement.holds(expr)).min_by_key(|statement| statement.value.0)
    }

    /// The tests, if `range` lies in one of them.
    pub fn tests_at(&self, spans: &Spans, range: TextRange) -> Option<&test::Tests> {
        self.tests
            .as_deref()
            .filter(|tests| tests.items.iter().any(|test| spans[test.loc].contains_range(range)))
    }

    /// The type that a run checks the result against. Plain `text` and `json` are not checked, except in a `try`.
    pub(crate) fn enforced_result<'p>(&self, program: &'p Program) -> Option<&'p Declared> {
        let declared = &program.result.ty;
        let is_plain = *declared == Declared::TEXT || *declared == Declared::Json;
        (!is_plain || self.ends_in_try(program.body.result)).then_some(declared)
    }

    /// Whether a value is a `try`, or a block that yields one.
    fn ends_in_try(&self, value: ExprId) -> bool {
        match self[value].kind.as_block() {
            Some(block) => self.ends_in_try(block.result),
            None => matches!(self[value].kind, ExprKind::Effect(Effect::Try { .. })),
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
pub fn kebab(name: &str) -> Text {
    name.chars().map(|c| if c == '_' { '-' } else { c.to_ascii_lowercase() }).collect()
}
