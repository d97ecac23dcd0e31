//! Bindings, the order in which they run, and declared types that values must meet.

use algal_contract::value;

use super::{Lowering, Producer, Role, Slot, Wire, port};
use crate::hir::{Block, Effect, ExprId, ExprKind, Program, kebab};
use crate::operation;
use crate::order::is_ordered;
use crate::types::Declared;

impl Lowering<'_> {
    /// Gives each binding its cells, and then lowers the block's value with `finish`.
    ///
    /// Tool calls and approvals happen in source order: each binding that holds one waits for the one before, and
    /// the block's value waits for the last.
    pub(super) fn block(
        &mut self,
        block: &Block,
        outer: Option<&Slot>,
        finish: impl FnOnce(&mut Self) -> Producer,
    ) -> Producer {
        let inherited = self.after.take();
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
            let slot = Slot { id: id.into(), title, owner: name.clone() };
            let ordered = is_ordered(self.db, self.file, statement);
            self.after = last.clone().filter(|_| ordered);
            let producer = match &statement.annotation {
                Some(declared) => self.checked_value(statement.value, &slot, &declared.ty),
                None => self.value(statement.value, &slot),
            };
            if ordered {
                last = Some(producer.clone());
            }
            self.producers[statement.binding.0] = Some(producer);
        }
        self.after = last;
        let result = finish(self);
        self.after = inherited;
        result
    }

    /// Lowers the value of `return`.
    pub(super) fn result(&mut self, program: &Program, slot: &Slot) -> Producer {
        let expr = program.body.result;
        let Some(ty) = self.module.enforced_result(program) else { return self.value(expr, slot) };
        // The reference checks a returned answer again, even against the type that it was asked for.
        let is_answer = matches!(self.module[expr].kind, ExprKind::Effect(Effect::Generate { .. }));
        if is_answer && matches!(ty, Declared::Record(_) | Declared::List { .. }) {
            self.check_after(expr, slot, ty)
        } else {
            self.checked_value(expr, slot, ty)
        }
    }

    /// Lowers a value so that its last cell enforces `ty`.
    pub(super) fn checked_value(&mut self, expr: ExprId, slot: &Slot, ty: &Declared) -> Producer {
        let output = port::declared_output(ty);
        match &self.module[expr].kind {
            ExprKind::Effect(Effect::Try { body, error, fallback }) => {
                self.try_catch(expr, slot, (*body, *error, *fallback), Some(ty))
            }
            ExprKind::Effect(effect)
                if self.enforced(effect).is_some_and(|own| port::declared_output(own) == output) =>
            {
                self.value(expr, slot)
            }
            ExprKind::Effect(_) => self.check_after(expr, slot, ty),
            ExprKind::Block(block) if self.module[expr].effectful => {
                self.block(block, Some(slot), |this| this.checked_value(block.result, slot, ty))
            }
            operation!() | ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Block(_) => {
                self.expression(expr, slot, output)
            }
        }
    }

    fn check_after(&mut self, expr: ExprId, slot: &Slot, ty: &Declared) -> Producer {
        let wire = Wire::new(self.value(expr, &slot.suffixed("value")), "value-1", port::json());
        self.expr_cell(
            slot,
            Role::ResultCheck,
            expr,
            value!(["get", "value-1"]),
            port::declared_output(ty),
            vec![wire],
        )
    }
}

/// Counts one more, from 1.
pub(super) fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}
