//! Bindings, the order in which they run, and declared types that values must meet.

use algal_contract::{Value, value};

use super::pure::without_nulls;
use super::{Lowering, Producer, Role, Slot, Wire, port};
use crate::hir::{BindingKind, Block, Effect, ExprId, ExprKind, Program, kebab};
use crate::operation;
use crate::order::is_ordered;
use crate::types::Declared;

impl Lowering<'_> {
    /// Gives each binding its cells, and then lowers the block's value with `finish`.
    ///
    /// Tool calls and approvals happen in source order: each binding that holds one waits for the one before, and
    /// the block's value waits for the last. An `assert` takes its turn among them, and all after it wait for it.
    pub(super) fn block(
        &mut self,
        block: &Block,
        outer: Option<&Slot>,
        finish: impl FnOnce(&mut Self) -> Producer,
    ) -> Producer {
        let inherited = self.after.take();
        let outer_assertion = self.assertion.clone();
        let mut last = inherited.clone();
        for (index, statement) in block.lets.iter().enumerate() {
            let name = &self.module[statement.binding].name.text;
            let (id, title) = match outer {
                None => (format!("b{}-{}", index + 1, kebab(name)), name.clone()),
                Some(outer) => (
                    format!("l{}-{}", next(&mut self.numbers.locals), kebab(name)),
                    format!("{} › {name}", outer.title).into(),
                ),
            };
            let slot = Slot { id: id.into(), title, owner: name.clone(), offer: None };
            let ordered = is_ordered(self.db, self.file, statement);
            self.after = last.clone().filter(|_| ordered);
            let producer = match &statement.annotation {
                Some(declared) => self.checked_value(statement.value, &slot, &declared.ty),
                None => self.value(statement.value, &slot),
            };
            if ordered {
                last = Some(producer.clone());
            }
            if self.module[statement.binding].kind == BindingKind::Assertion {
                self.assertion = Some(producer.clone());
            }
            self.producers[statement.binding.0] = Some(producer);
        }
        self.after = last;
        let result = finish(self);
        (self.after, self.assertion) = (inherited, outer_assertion);
        result
    }

    /// Lowers the value of `return`.
    pub(super) fn result(&mut self, program: &Program, slot: &Slot) -> Producer {
        let expr = program.body.result;
        // A text that travels as `json` must still leave as text.
        let is_hidden_text = program.result.ty == Declared::TEXT && !self.reprs[expr].is_textual();
        let enforced = self.module.enforced_result(program).or(is_hidden_text.then_some(&Declared::TEXT));
        let Some(ty) = enforced else { return self.value(expr, slot) };
        // The reference checks a returned answer again, even against the type that it was asked for.
        let is_answer = matches!(self.module[expr].kind, ExprKind::Effect(Effect::Generate { .. }));
        if is_answer && matches!(ty, Declared::Record(_) | Declared::List { .. }) {
            self.check_after(expr, slot, port::declared_output(ty))
        } else {
            self.checked_value(expr, slot, ty)
        }
    }

    /// Lowers a value so that its last cell enforces `ty`.
    pub(super) fn checked_value(&mut self, expr: ExprId, slot: &Slot, ty: &Declared) -> Producer {
        let output = port::declared_output(ty);
        match &self.module[expr].kind {
            _ if self.has_late_omission(expr) => self.check_after(expr, slot, output),
            ExprKind::Effect(Effect::Try { body, error, fallback }) => {
                self.try_catch(expr, slot, (*body, *error, *fallback), Some(ty))
            }
            ExprKind::Effect(effect)
                if self.enforced(effect).is_some_and(|own| port::declared_output(own) == output) =>
            {
                self.value(expr, slot)
            }
            ExprKind::Effect(_) => self.check_after(expr, slot, output),
            ExprKind::Block(block) if self.module[expr].effectful => {
                self.block(block, Some(slot), |this| this.checked_value(block.result, slot, ty))
            }
            operation!() | ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Block(_) => {
                self.expression(expr, slot, output)
            }
        }
    }

    /// Whether a value has nulls to shed, and is made by cells that cannot do that.
    pub(super) fn has_late_omission(&self, expr: ExprId) -> bool {
        self.module[expr].effectful && self.checked.omission(expr).is_some()
    }

    pub(super) fn check_after(&mut self, expr: ExprId, slot: &Slot, output: Value) -> Producer {
        let wire = Wire::new(self.plain_value(expr, &slot.suffixed("value")), "value-1", port::json());
        let program = self.checked.omission(expr).into_iter().fold(value!(["get", "value-1"]), without_nulls);
        self.expr_cell(slot, Role::ResultCheck, expr, program, output, vec![wire])
    }
}

/// Counts one more, from 1.
pub(super) fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}
