//! What completion and signature help ask of one file: the types in it, and what it can call or answer.

mod builtin;
mod callable;
mod dialogue;
mod scope;
mod shape;
mod target;

use algal_compiler::Compiler;
use algal_compiler::check::{self, Checked};
use algal_compiler::db::{Db, File};
use algal_compiler::hir::{self, BindingId, ExprId, ExprKind, Module};
use algal_compiler::origin::{Loc, Origin};
use algal_syntax::Parse;
use algal_syntax::ast::{self, AstNode};
use text_size::TextRange;

pub use algal_compiler::diagnostic::words::key as spelled_key;
pub use builtin::{Builtin, Limit, builtins};
pub use callable::{Callable, CallableKind};
pub use dialogue::IMAGE;
pub(super) use dialogue::{IT, answered_by};
pub use scope::{Draft, Visible};
pub use shape::{Shape, Slot};
pub use target::Target;

use crate::semantics::written;

/// The types of one file, looked up by where things stand in its text.
pub struct Typing<'db> {
    db: &'db dyn Db,
    file: File,
    /// The types in the tests, which no query keeps.
    tests: std::cell::OnceCell<Checked>,
}

pub(crate) fn typing<'db>(compiler: &'db Compiler, key: &str) -> Option<Typing<'db>> {
    Some(Typing { db: compiler.db(), file: compiler.file(key)?, tests: Default::default() })
}

impl<'db> Typing<'db> {
    /// The file's syntax.
    pub fn parse(&self) -> &'db Parse {
        hir::parse(self.db, self.file)
    }

    /// The type of the parameter, `let` or binder whose name is declared at `name`.
    pub fn binding(&self, name: TextRange) -> Option<Shape> {
        let (module, checked) = self.module_at(name);
        let id = BindingId(module.bindings.iter().rposition(|binding| self.range(binding.name.loc) == name)?);
        let of_functions = module.functions.iter().flat_map(|function| &function.parameters);
        let mut parameters =
            module.program.iter().flat_map(|program| &program.parameters).chain(of_functions);
        if let Some(parameter) = parameters.find(|parameter| parameter.binding == id) {
            return Some(Shape::declared(&parameter.annotation.ty));
        }
        if let Some(answer) = answered_by(module, id) {
            return Some(Shape::declared(answer));
        }
        Some(match module.lets().find(|statement| statement.binding == id) {
            Some(hir::Let { annotation: Some(annotation), .. }) => Shape::declared(&annotation.ty),
            // The checker distrusts a `let` next to a syntax error, but while typing a guess is of use.
            Some(statement) => Shape::inferred(&checked[statement.value]),
            None => Shape::inferred(&checked[id]),
        })
    }

    /// The type of an expression. It may come from another tree, if the text up to its end is the same.
    pub fn expression(&self, expr: &ast::Expr) -> Option<Shape> {
        if let ast::Expr::Paren(paren) = expr {
            return self.expression(&paren.inner()?);
        }
        let (module, checked, id) = self.find(expr)?;
        if let ExprKind::Name(binding) = module[id].kind
            && checked[id].is_error()
        {
            return self.binding(self.range(module[binding].name.loc));
        }
        Some(Shape::inferred(&checked[id]))
    }

    /// The type of an expression for a `.` that follows it. That is not reached once a `?.` has met a null.
    pub fn receiver(&self, expr: &ast::Expr) -> Option<Shape> {
        if let Some((module, checked, id)) = self.find(expr)
            && let ExprKind::Field { receiver, name: Some(name), .. } = &module[id].kind
            && checked[*receiver].is_optional()
            && let Some(member) = checked[*receiver].without_null().member(&name.text)
        {
            return Some(Shape::inferred(&member));
        }
        self.expression(expr)
    }

    fn find(&self, expr: &ast::Expr) -> Option<(&'db Module, &Checked, ExprId)> {
        let (module, checked) = self.module_at(expr.range());
        let index = module.exprs.iter().rposition(|other| self.range(other.loc) == expr.range())?;
        Some((module, checked, ExprId(index)))
    }

    /// The type that is written at `range` for a result, a `let` or a `repeat`.
    pub fn annotation(&self, range: TextRange) -> Option<Shape> {
        let module = hir::module(self.db, self.file);
        let states = module.effects().filter_map(|effect| {
            let hir::Effect::Repeat(repeat) = effect else { return None };
            Some(&repeat.annotation)
        });
        let lets = module.lets().filter_map(|statement| statement.annotation.as_ref());
        let results = module.functions.iter().map(|function| &function.result);
        let results = module.program.iter().map(|program| &program.result).chain(results);
        results
            .chain(lets)
            .chain(states)
            .find(|annotation| self.range(annotation.loc) == range)
            .map(|found| Shape::declared(&found.ty))
    }

    /// The comment above the declaration of a field or parameter, in whichever file that is.
    pub fn doc(&self, slot: &Slot) -> Option<String> {
        self.doc_at(slot.origin?)
    }

    /// The `///` lines of that comment.
    pub fn description(&self, slot: &Slot) -> Option<String> {
        let declaration = written::declaration(self.db, slot.origin?)?;
        match ast::Field::cast(declaration.clone()) {
            Some(field) => field.description(),
            None => ast::Param::cast(declaration)?.description(),
        }
    }

    /// The `///` lines above any declaration, whose name is at `name`.
    pub fn description_at(&self, name: Origin) -> Option<String> {
        ast::description(&written::declaration(self.db, name)?)
    }

    fn range(&self, loc: Loc) -> TextRange {
        hir::spans(self.db, self.file)[loc]
    }

    fn module_at(&self, range: TextRange) -> (&'db Module, &Checked) {
        let module = hir::module(self.db, self.file);
        match module.tests_at(hir::spans(self.db, self.file), range) {
            Some(tests) => {
                (&tests.module, self.tests.get_or_init(|| check::tests(self.db, self.file, tests)))
            }
            None => (module, check::check(self.db, self.file)),
        }
    }
}
