//! Blocks, declared types that values must meet, and the forms that run a block as a child.

use super::Checker;
use super::fit::Role;
use crate::diagnostic::{Code, Finding};
use crate::hir::{
    Annotation, BindingId, Block, Effect, ExprId, ExprKind, FunctionItem, Name, Program, Repeat,
};
use crate::operation;
use crate::types::{Declared, Kind, Symbol, Type};

pub(super) const LOOP_RESULT: &str = "a `repeat` gives `{ value, done }`: its last state is `.value`";

/// Whether this is the type of a `repeat`, whose two fields are both declared at the name of its state.
pub(super) fn is_loop_result(ty: &Type) -> bool {
    let Type::Record(record) = ty else { return false };
    matches!((record.field("value"), record.field("done")), (Some((value, _)), Some((done, _))) if value.origin == done.origin)
}

impl Checker<'_> {
    /// Checks the statements of a block, and then its value with `finish`.
    pub(super) fn block<T>(&mut self, block: &Block, finish: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.narrowed.len();
        for statement in &block.lets {
            let ty = match &statement.annotation {
                Some(declared) => {
                    let noun = format!("`{}`", self.module[statement.binding].name.text);
                    let role = Role { is_test: true, ..self.role(noun, declared) };
                    self.against(statement.value, &declared.ty, &role);
                    declared.ty.static_type()
                }
                None => {
                    Some(self.value(statement.value)).filter(|_| !statement.broken).unwrap_or(Type::Error)
                }
            };
            self.bind(statement.binding, ty);
        }
        let result = finish(self);
        self.narrowed.truncate(outer);
        result
    }

    /// What follows in its block may take the condition for granted.
    pub(super) fn assertion(&mut self, condition: ExprId, message: ExprId) -> Type {
        self.pure(condition);
        self.need(condition, Kind::Boolean, "a condition");
        self.assuming(condition, false, |this| this.pure(message));
        self.need(message, Kind::Text, "the message after `else`");
        self.assume(condition, true);
        Type::Boolean
    }

    pub(super) fn function_result(&mut self, function: &FunctionItem) {
        self.value(function.body);
        self.fit(function.body, &function.result.ty, &self.role("the result".into(), &function.result));
    }

    pub(super) fn default(&mut self, value: ExprId, ty: &Declared, parameter: &Symbol) {
        self.value(value);
        self.fit(value, ty, &Role::of(parameter));
        if self.checked.omissions.remove(&value.0).is_some() {
            let finding = Finding::new(
                Code::InvalidConstant,
                self.module[value].loc,
                "this default has `null` in an optional field",
            );
            self.report(finding.help("leave that field out"));
        }
    }

    pub(super) fn result(&mut self, program: &Program) {
        let (value, declared) = (program.body.result, &program.result);
        if self.module.enforced_result(program).is_some() {
            return self.against(value, &declared.ty, &self.role("the result".into(), declared));
        }
        // No run checks it, so the value itself must be of that kind.
        let ty = self.value(value);
        let mismatch = |this: &Self, message: String, help: &str| {
            this.mismatch(value, message).label(this.origin(declared.loc), "declared here").help(help)
        };
        if declared.ty == Declared::Json && ty.is_textual() {
            let message = "the result is declared `json`, but this is text".to_owned();
            self.formalities.push(mismatch(
                self,
                message,
                "declare the result as `text`, or put the text in a record",
            ));
        } else if declared.ty == Declared::TEXT && !self.is_text(value, "the result") {
            let message = format!("the result is declared `text`, but this is {}", ty.described());
            let help = if is_loop_result(&ty) {
                LOOP_RESULT
            } else {
                "return text, or declare the result as `json`"
            };
            self.report(mismatch(self, message, help));
        }
    }

    fn role(&self, noun: String, declared: &Annotation) -> Role {
        Role { noun, declared: Some(self.origin(declared.loc)), is_test: false }
    }

    /// Checks a value that must be of a declared type. A `try` takes that type, whatever its two blocks give.
    fn against(&mut self, id: ExprId, ty: &Declared, role: &Role) {
        match &self.module[id].kind {
            ExprKind::Effect(Effect::Try { body, error, fallback }) => {
                self.bind_failure(*error);
                self.against(*body, ty, role);
                self.against(*fallback, ty, role);
            }
            ExprKind::Block(block) if self.module[id].effectful => {
                self.block(block, |this| this.against(block.result, ty, role));
            }
            operation!()
            | ExprKind::If { .. }
            | ExprKind::Match { .. }
            | ExprKind::Block(_)
            | ExprKind::Effect(_) => {
                self.value(id);
                return self.arms_or_whole(id).into_iter().for_each(|part| self.fit(part, ty, role));
            }
        }
        self.checked.exprs[id.0] = ty.static_type();
    }

    /// The arms of a branch with effects, each of which is a value of its own; or else just `value`.
    fn arms_or_whole(&self, value: ExprId) -> Vec<ExprId> {
        let expr = &self.module[value];
        match &expr.kind {
            _ if !expr.effectful || self.checked[value].is_error() => vec![value],
            ExprKind::If { then, otherwise, .. } => vec![*then, *otherwise],
            ExprKind::Match { arms, .. } => arms.iter().map(|arm| arm.value).collect(),
            operation!() | ExprKind::Block(_) | ExprKind::Effect(_) => vec![value],
        }
    }

    pub(super) fn bind_failure(&mut self, error: Option<BindingId>) {
        let Some(error) = error else { return };
        let field = |text: &str| {
            (self.symbol(&Name { text: text.into(), loc: self.module[error].name.loc }), Type::TEXT)
        };
        self.bind(error, Type::exact_record(vec![field("code"), field("message")]));
    }

    pub(super) fn repeat(&mut self, repeat: &Repeat) -> Type {
        let (declared, state) = (&repeat.annotation, &self.module[repeat.state].name);
        let role = self.role(format!("`{}`", state.text), declared);
        self.pure(repeat.start);
        self.fit(repeat.start, &declared.ty, &role);
        self.bind(repeat.state, declared.ty.static_type());
        self.pure(repeat.until);
        self.need(repeat.until, Kind::Boolean, "`until`");
        self.against(repeat.body, &declared.ty, &role);
        let field = |text: &str, ty| (self.symbol(&Name { text: text.into(), loc: state.loc }), ty);
        Type::exact_record(vec![field("value", declared.ty.static_type()), field("done", Type::Boolean)])
    }
}
