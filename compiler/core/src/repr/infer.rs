//! Gives each expression and binding its representation. Nothing is refused here.

use std::ops::Index;

use algal_contract::Value;

use super::Repr;
use crate::check::{self, Checked};
use crate::db::{Db, File};
use crate::hir::test::{Answer, Tests};
use crate::hir::{
    self, BinaryOp, BindingId, Block, DecideForm, Effect, ExprId, ExprKind, Gives, Module, Name, Transform,
    TransformKind,
};
use crate::interface;
use crate::origin::Origin;
use crate::types::{Declared, Symbol};

/// The representations in one module.
#[derive(Debug)]
pub struct Reprs {
    exprs: Vec<Repr>,
    bindings: Vec<Repr>,
}

#[salsa::tracked(no_eq)]
pub fn reprs(db: &dyn Db, file: File) -> Reprs {
    let module = hir::module(db, file);
    let mut inference = Inference::new(db, file, module, check::check(db, file));
    for function in &module.functions {
        inference.parameters(&function.parameters);
        inference.value(function.body);
    }
    if let Some(program) = &module.program {
        inference.parameters(&program.parameters);
        inference.lets(&program.body);
        match module.enforced_result(program) {
            Some(declared) => inference.declared_as(program.body.result, declared),
            None => _ = inference.value(program.body.result),
        }
    }
    inference.found
}

/// Those in the module of `tests`, so that an expression means there what it does in a program.
pub(crate) fn of_tests(db: &dyn Db, file: File, tests: &Tests, checked: &Checked) -> Reprs {
    let mut inference = Inference::new(db, file, &tests.module, checked);
    if let Some(interface) = interface::interface(db, file) {
        inference.bind(tests.observed.result, Repr::of(&interface.result));
    }
    inference.bind(tests.observed.outcome, Repr::Text);
    for test in &tests.items {
        let answers = test.scripts.iter().flat_map(|script| &script.answers);
        let constants = answers.filter_map(|(answer, _)| match answer {
            Answer::Constant(value) => Some(*value),
            Answer::Fail | Answer::Wait => None,
        });
        let conditions = test.expects.iter().map(|expect| expect.condition);
        test.arguments
            .into_iter()
            .chain(constants)
            .chain(conditions)
            .for_each(|expr| _ = inference.value(expr));
    }
    inference.found
}

impl Index<ExprId> for Reprs {
    type Output = Repr;

    fn index(&self, id: ExprId) -> &Repr {
        &self.exprs[id.0]
    }
}

impl Index<BindingId> for Reprs {
    type Output = Repr;

    fn index(&self, id: BindingId) -> &Repr {
        &self.bindings[id.0]
    }
}

struct Inference<'db> {
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    checked: &'db Checked,
    found: Reprs,
}

impl<'db> Inference<'db> {
    fn new(db: &'db dyn Db, file: File, module: &'db Module, checked: &'db Checked) -> Inference<'db> {
        let found = Reprs {
            exprs: vec![Repr::Json; module.exprs.len()],
            bindings: vec![Repr::Json; module.bindings.len()],
        };
        Inference { db, file, module, checked, found }
    }

    fn parameters(&mut self, parameters: &[hir::Parameter]) {
        for parameter in parameters {
            self.bind(parameter.binding, Repr::of(&parameter.annotation.ty));
        }
    }

    fn bind(&mut self, binding: BindingId, repr: Repr) {
        self.found.bindings[binding.0] = repr;
    }

    fn value(&mut self, id: ExprId) -> &Repr {
        self.found.exprs[id.0] = self.infer(id);
        &self.found[id]
    }

    /// Infers the parts of an expression that binds no name.
    fn parts(&mut self, id: ExprId) -> &Reprs {
        self.module[id].kind.for_each_child(|part, _| _ = self.value(part));
        &self.found
    }

    /// The same, for one whose own representation does not depend on theirs.
    fn always(&mut self, id: ExprId, repr: Repr) -> Repr {
        self.parts(id);
        repr
    }

    fn infer(&mut self, id: ExprId) -> Repr {
        let expr = &self.module[id];
        match &expr.kind {
            ExprKind::Missing | ExprKind::Literal(Value::List(_) | Value::Map(_)) => Repr::Json,
            ExprKind::Literal(Value::Null) => Repr::Null,
            ExprKind::Literal(Value::Bool(_)) | ExprKind::Not(_) | ExprKind::Assert { .. } => {
                self.always(id, Repr::Boolean)
            }
            ExprKind::Literal(Value::Number(_)) | ExprKind::Negate(_) | ExprKind::Probability { .. } => {
                self.always(id, Repr::Number)
            }
            ExprKind::Literal(Value::Text(_)) | ExprKind::Interpolation(_) => self.always(id, Repr::Text),
            ExprKind::Name(binding) => self.found[*binding].clone(),
            ExprKind::List(items) => {
                Repr::Tuple(items.iter().map(|item| self.value(*item).clone()).collect())
            }
            ExprKind::Record(entries) => Repr::record(
                entries.iter().map(|entry| (entry.name.text.clone(), self.value(entry.value).clone())),
            ),
            ExprKind::Binary { op, left, right } => {
                let gives_text = self.checked[id].is_textual();
                let found = self.parts(id);
                operation(*op, gives_text || (found[*left].is_textual() && found[*right].is_textual()))
            }
            ExprKind::Apply { function, .. } => {
                self.always(id, Repr::of(&interface::function(self.db, *function).result.ty))
            }
            ExprKind::Field { receiver, name, .. } => {
                let receiver = self.value(*receiver);
                name.as_ref().map_or(Repr::Json, |name| receiver.field(&name.text))
            }
            ExprKind::Index { receiver, .. } => self.parts(id)[*receiver].item(),
            ExprKind::If { then, otherwise, .. } => {
                let found = self.parts(id);
                Repr::shared_by([&found[*then], &found[*otherwise]].into_iter(), expr.effectful)
            }
            ExprKind::Match { arms, .. } => {
                let found = self.parts(id);
                Repr::shared_by(arms.iter().map(|arm| &found[arm.value]), expr.effectful)
            }
            ExprKind::Function { function, arguments } => {
                let found = self.parts(id);
                given(function.gives, arguments.first().map_or(&Repr::Json, |first| &found[*first]))
            }
            ExprKind::Block(block) => {
                self.lets(block);
                self.value(block.result).clone()
            }
            ExprKind::Transform(transform) => self.transform(transform),
            ExprKind::Effect(effect) => self.effect(id, effect),
        }
    }

    fn lets(&mut self, block: &Block) {
        for statement in &block.lets {
            let repr = match &statement.annotation {
                Some(declared) => {
                    self.declared_as(statement.value, &declared.ty);
                    Repr::of(&declared.ty)
                }
                None if statement.broken => {
                    self.value(statement.value);
                    Repr::Json
                }
                None => self.value(statement.value).clone(),
            };
            self.bind(statement.binding, repr);
        }
    }

    /// Infers a value that is checked against `declared`. A `try` has that type, whatever its two blocks give.
    fn declared_as(&mut self, id: ExprId, declared: &Declared) {
        let expr = &self.module[id];
        if let ExprKind::Effect(Effect::Try { body, error, fallback }) = expr.kind {
            self.bind_failure(error);
            self.declared_as(body, declared);
            self.declared_as(fallback, declared);
        } else if let Some(block) = expr.kind.as_block().filter(|_| expr.effectful) {
            self.lets(block);
            self.declared_as(block.result, declared);
        } else {
            self.value(id);
            return;
        }
        self.found.exprs[id.0] = Repr::of(declared);
    }

    fn bind_failure(&mut self, error: Option<BindingId>) {
        if let Some(error) = error {
            self.bind(error, Repr::record([("code".into(), Repr::Text), ("message".into(), Repr::Text)]));
        }
    }

    fn transform(&mut self, transform: &Transform) -> Repr {
        let item = self.value(transform.list).item();
        self.bind(transform.item, item.clone());
        let whole = match transform.kind {
            TransformKind::Map => return Repr::list_of(self.value(transform.body).clone()),
            TransformKind::Filter | TransformKind::Sort => Repr::list_of(item),
            TransformKind::Any | TransformKind::All => Repr::Boolean,
            TransformKind::Fold { accumulator, seed } => {
                let wide = self.value(seed).clone().widened();
                self.bind(accumulator, wide.clone());
                wide
            }
        };
        self.value(transform.body);
        whole
    }

    fn effect(&mut self, id: ExprId, effect: &Effect) -> Repr {
        match effect {
            Effect::Decide { form, .. } => self.always(id, self.decision(form)),
            Effect::Generate { output, dialogue, .. } => {
                let answer = Repr::of(hir::answer_type(output.as_ref()));
                dialogue.it.into_iter().for_each(|it| self.bind(it, answer.clone()));
                self.always(id, answer)
            }
            Effect::Approve { .. } => self.always(id, Repr::Boolean),
            Effect::Call { over: Some(_), .. } => self.always(id, Repr::list_of(Repr::Json)),
            Effect::Call { callee, over: None, .. } => {
                let interface = interface::of_callee(self.db, self.file, callee);
                self.always(id, interface.map_or(Repr::Json, |interface| Repr::of(&interface.result)))
            }
            Effect::Try { body, error, fallback } => {
                self.bind_failure(*error);
                let found = self.parts(id);
                Repr::shared_by([&found[*body], &found[*fallback]].into_iter(), true)
            }
            Effect::Loop { item, over, body } => {
                let each = self.value(over.list).item();
                self.bind(*item, each);
                Repr::list_of(self.value(*body).clone())
            }
            Effect::Repeat(repeat) => {
                let state = Repr::of(&repeat.annotation.ty);
                self.bind(repeat.state, state.clone());
                self.value(repeat.start);
                self.value(repeat.until);
                self.declared_as(repeat.body, &repeat.annotation.ty);
                Repr::record([("value".into(), state), ("done".into(), Repr::Boolean)])
            }
        }
    }

    fn decision(&self, form: &DecideForm) -> Repr {
        let label = |name: &Name| Symbol {
            text: name.text.clone(),
            origin: Origin { file: self.file, loc: name.loc },
        };
        match form {
            DecideForm::Missing => Repr::Json,
            DecideForm::Noul => Repr::Number,
            DecideForm::Choice(choices) => Repr::Decision {
                labels: choices.iter().map(|(name, _)| label(name)).collect(),
                scored: false,
            },
            DecideForm::Score(levels) => {
                Repr::Decision { labels: levels.iter().map(label).collect(), scored: true }
            }
        }
    }
}

fn operation(op: BinaryOp, gives_text: bool) -> Repr {
    use BinaryOp::*;
    match op {
        Or | And | Eq | Ne | Lt | Le | Gt | Ge => Repr::Boolean,
        Add if gives_text => Repr::Text,
        OrElse => Repr::Json,
        Add | Sub | Mul | Div | Rem => Repr::Number,
    }
}

fn given(gives: Gives, first: &Repr) -> Repr {
    match gives {
        Gives::Number => Repr::Number,
        Gives::Boolean => Repr::Boolean,
        Gives::Text => Repr::Text,
        Gives::Texts => Repr::list_of(Repr::Text),
        Gives::SameItems => Repr::list_of(first.item()),
        Gives::List => Repr::list_of(Repr::Json),
        Gives::Json => Repr::Json,
    }
}
