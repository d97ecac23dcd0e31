//! Infers the type of every expression, and reports those that cannot be right.

mod block;
mod branch;
mod call;
mod fit;
mod function;
mod pure;
mod test;

use crate::hir::Held;
use crate::origin::Loc;
use crate::origin::Origin;
use std::ops::Index;

pub use test::tests;

use crate::db::{Db, File};
use crate::diagnostic::{Code, Finding};
use crate::hir::{self, BindingId, DecideForm, Effect, ExprId, ExprKind, Module, Name};
use crate::operation;
use crate::types::{Symbol, Type};

/// The types in one file.
#[derive(Debug)]
pub struct Checked {
    exprs: Vec<Type>,
    bindings: Vec<Type>,
    pub(crate) findings: Vec<Finding>,
}

// Types share their parts, so comparing two revisions of them could take exponential time.
#[salsa::tracked(no_eq)]
pub fn check(db: &dyn Db, file: File) -> Checked {
    let module = hir::module(db, file);
    let mut checker = Checker::new(db, file, module);
    if let Some(program) = &module.program {
        checker.program(program);
    }
    checker.checked
}

impl Index<ExprId> for Checked {
    type Output = Type;

    fn index(&self, id: ExprId) -> &Type {
        &self.exprs[id.0]
    }
}

impl Index<BindingId> for Checked {
    type Output = Type;

    fn index(&self, id: BindingId) -> &Type {
        &self.bindings[id.0]
    }
}

struct Checker<'db> {
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    checked: Checked,
    /// Expressions that are the whole of an argument, which is the one place for a capability.
    arguments: Vec<ExprId>,
}

impl<'db> Checker<'db> {
    fn new(db: &'db dyn Db, file: File, module: &'db Module) -> Checker<'db> {
        let checked = Checked {
            exprs: vec![Type::Error; module.exprs.len()],
            bindings: vec![Type::Error; module.bindings.len()],
            findings: Vec::new(),
        };
        Checker { db, file, module, checked, arguments: Vec::new() }
    }

    fn program(&mut self, program: &hir::Program) {
        for parameter in &program.parameters {
            self.bind(parameter.binding, parameter.annotation.ty.static_type());
        }
        self.lets(&program.body);
        self.result(program);
    }

    /// Checks an expression that stands where an effect may.
    fn value(&mut self, id: ExprId) -> Type {
        let ty = self.infer(id);
        self.checked.exprs[id.0] = ty.clone();
        ty
    }

    /// Checks an expression that stands where no effect may.
    fn pure(&mut self, id: ExprId) -> Type {
        let expr = &self.module[id];
        if expr.effectful {
            let what = match &expr.kind {
                ExprKind::Effect(effect) => format!("`{}`", effect.keyword()),
                ExprKind::Block(_) => "a block with an effect or a typed `let`".to_owned(),
                operation!() | ExprKind::If { .. } | ExprKind::Match { .. } => {
                    "a branch with effects".to_owned()
                }
            };
            let finding = Finding::new(
                Code::MisplacedEffect,
                expr.loc,
                format!("{what} cannot stand inside an expression"),
            )
            .help("give it a `let` of its own and use that name here; to run it only sometimes, make it the whole arm of an `if`");
            self.report(finding);
        }
        self.value(id)
    }

    /// Checks the parts of an expression that asks nothing of their types.
    fn parts(&mut self, id: ExprId) {
        self.module[id].kind.for_each_child(|part, held| {
            _ = match held {
                Held::AsOperand => self.pure(part),
                Held::AsValue => self.value(part),
            }
        });
    }

    fn effect(&mut self, id: ExprId, effect: &Effect) -> Type {
        match effect {
            Effect::Decide { form, .. } => {
                self.parts(id);
                match form {
                    DecideForm::Missing => Type::Error,
                    DecideForm::Noul => Type::Number(None),
                    DecideForm::Choice(choices) => Type::Decision {
                        labels: choices.iter().map(|(label, _)| self.symbol(label)).collect(),
                        scored: false,
                    },
                    DecideForm::Score(levels) => Type::Decision {
                        labels: levels.iter().map(|level| self.symbol(level)).collect(),
                        scored: true,
                    },
                }
            }
            Effect::Generate { instruction, context, output, .. } => {
                let ty = self.pure(*instruction);
                if !ty.is_textual() && !ty.is_error() {
                    let message = format!("an instruction must be text, but this is {}", ty.described());
                    let finding = self
                        .mismatch(*instruction, message)
                        .help("write what to do as text, and pass data after `using`");
                    self.report(finding);
                }
                self.pure(*context);
                output.as_ref().map_or(Type::Text(None), |output| output.ty.static_type())
            }
            Effect::Approve { .. } => {
                self.parts(id);
                Type::Boolean
            }
            Effect::Try { body, error, fallback } => {
                self.bind_failure(*error);
                self.join(id, &[*body, *fallback])
            }
            Effect::Loop { item, over, body } => {
                let ty = self.item_of(over.list);
                self.bind(*item, ty);
                Type::list_of(self.value(*body))
            }
            Effect::Repeat(repeat) => self.repeat(repeat),
            Effect::Call { callee, arguments, over } => self.call(id, callee, *arguments, over.as_ref()),
        }
    }

    fn bind(&mut self, binding: BindingId, ty: Type) {
        self.checked.bindings[binding.0] = ty;
    }

    fn report(&mut self, finding: Finding) {
        self.checked.findings.push(finding);
    }

    /// A type error at an expression. For a name, it also shows where that was declared.
    fn mismatch(&self, id: ExprId, message: impl Into<String>) -> Finding {
        let finding = Finding::new(Code::TypeMismatch, self.module[id].loc, message);
        let ExprKind::Name(binding) = self.module[id].kind else { return finding };
        let name = &self.module[binding].name;
        finding
            .label(self.origin(name.loc), format!("`{}` has the type `{}`", name.text, self.checked[binding]))
    }

    fn origin(&self, loc: Loc) -> Origin {
        Origin { file: self.file, loc }
    }

    fn symbol(&self, name: &Name) -> Symbol {
        Symbol { text: name.text.clone(), origin: self.origin(name.loc) }
    }
}
