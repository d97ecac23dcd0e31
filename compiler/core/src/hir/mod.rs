//! What a file means, with names resolved and no byte offsets.
//!
//! Places are [`Loc`] numbers into a side table, so an edit to comments or layout leaves the [`Module`] equal
//! and nothing that reads it runs again.

mod budget;
mod build;
mod expr;
mod function;
mod item;
mod rules;
mod scope;
mod spans;
pub mod test;
mod walk;

use self::build::Purpose;
use crate::origin::Loc;
use std::ops::Index;
use std::sync::Arc;
use text_size::TextRange;

pub use algal_contract::names::kebab;
use algal_contract::{Map, Text, Value};
use algal_syntax::SyntaxError;

pub use budget::{Budget, BudgetKey};
pub(crate) use build::REFERENCE_COUNT;
pub use expr::*;
pub use function::{FUNCTIONS, Function, Gives};
pub use item::*;
pub use rules::{FACTS, MOST_ROWS, Query, RESULT, ROWS};
pub use scope::Scope;
pub use spans::Spans;
pub use walk::Held;

use crate::db::{Db, File};
use crate::diagnostic::Finding;
use crate::types::Declared;

/// The tree, for the few things that need it after the module is built. That of a file of rules is empty of nodes.
#[salsa::tracked]
pub fn parse(db: &dyn Db, file: File) -> algal_syntax::Parse {
    match file.content(db) {
        _ if file.holds_rules(db) => algal_syntax::unparsed(file.text(db)),
        Ok(text) => algal_syntax::parse_shared(text),
        Err(_) => algal_syntax::parse(""),
    }
}

#[salsa::tracked(no_eq)]
fn built(db: &dyn Db, file: File) -> (Arc<Module>, Spans, Vec<SyntaxError>) {
    if file.holds_rules(db) {
        let (module, spans) = rules::module(file, crate::rules::reading(db, file));
        return (Arc::new(module), spans, Vec::new());
    }
    // Not `parse`: keeping every tree would take a third of a compilation's memory.
    let parse = algal_syntax::parse(file.text(db));
    let (module, spans) = build::module(db, file, &parse, Purpose::Compiling);
    (Arc::new(module), spans, parse.errors().to_vec())
}

/// The scopes that `file` would have with this tree, for an editor that tries out another text.
pub fn draft(db: &dyn Db, file: File, parse: &algal_syntax::Parse) -> (Module, Spans) {
    build::module(db, file, parse, Purpose::Editing)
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
    /// The records and unions that it imports or declares.
    pub types: Vec<TypeItem>,
    /// The tools that it imports or declares.
    pub tools: Vec<Tool>,
    /// The functions that it declares.
    pub functions: Vec<FunctionItem>,
    pub program: Option<Program>,
    /// In a file of rules that has no error, what its program computes.
    pub query: Option<Query>,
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
    /// It stands for an `assert`, and is in no scope.
    Assertion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingId(pub usize);

impl Module {
    /// Every `let` of the program and the functions, in any block.
    pub fn lets(&self) -> impl Iterator<Item = &Let> {
        let inner = self.exprs.iter().filter_map(|expr| expr.kind.as_block());
        let blocks = self.program.iter().map(|program| &program.body).chain(inner);
        blocks.flat_map(|block| &block.lets).filter(|it| self[it.binding].kind != BindingKind::Assertion)
    }

    /// The value of an expression that is made of literals alone.
    pub fn constant(&self, id: ExprId) -> Option<Value> {
        if let ExprKind::List(items) = &self[id].kind {
            return items.iter().map(|item| self.constant(*item)).collect();
        }
        if let ExprKind::Record(entries) = &self[id].kind {
            let members =
                entries.iter().map(|entry| Some((entry.name.text.clone(), self.constant(entry.value)?)));
            return members.collect::<Option<Map>>().map(Value::from);
        }
        if let ExprKind::Negate(operand) = self[id].kind {
            return Some((0.0 - self.constant(operand)?.as_number()?).into());
        }
        if let ExprKind::Literal(value) = &self[id].kind { Some(value.clone()) } else { None }
    }

    /// The text of a string without interpolations, or of a name that a `let` gives to one.
    pub(crate) fn known_text(&self, id: ExprId) -> Option<&str> {
        if let ExprKind::Name(binding) = self[id].kind {
            return self.known_text(self.lets().find(|statement| statement.binding == binding)?.value);
        }
        if let ExprKind::Literal(value) = &self[id].kind { value.as_str() } else { None }
    }

    /// The value that a parameter has when it is left out, if it can be.
    fn default_value(&self, ty: &Declared, written: Option<ExprId>) -> Option<Value> {
        match written {
            Some(default) => Some(self.constant(default).unwrap_or_default()),
            None => matches!(ty, Declared::Optional(_)).then_some(Value::Null),
        }
    }

    /// The names that another file can import.
    pub fn exports(&self) -> impl Iterator<Item = &Name> {
        let types = self.types.iter().filter(|item| !item.is_imported).map(|item| &item.name);
        let tools = self.tools.iter().filter(|tool| !tool.is_imported).map(|tool| &tool.name);
        types.chain(tools).chain(self.functions.iter().map(|function| &function.name))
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
