//! Which bindings must run in source order, because the world outside sees them happen.

use crate::db::{Db, File};
use crate::hir::{self, BindingKind, Effect, Let};
use crate::imports;

/// Whether a statement is an `assert`, or holds a tool call or an approval, its imports included.
pub(crate) fn is_ordered(db: &dyn Db, file: File, statement: &Let) -> bool {
    let module = hir::module(db, file);
    let mut found = module[statement.binding].kind == BindingKind::Assertion;
    if module[statement.value].effectful {
        module.walk(statement.value, &mut |expr| {
            found |= module[expr].kind.as_effect().is_some_and(|effect| takes_a_turn(db, file, effect));
        });
    }
    found
}

/// A query of its own, so that most edits to a program leave its importers' plans alone.
#[salsa::tracked(returns(copy))]
fn program_is_ordered(db: &dyn Db, file: File) -> bool {
    hir::module(db, file).effects().any(|effect| takes_a_turn(db, file, effect))
}

/// Whether the effect itself is ordered, whatever its blocks hold.
fn takes_a_turn(db: &dyn Db, file: File, effect: &Effect) -> bool {
    match effect {
        Effect::Approve { .. } => true,
        Effect::Call { callee, .. } => {
            let import = callee.import.and_then(|import| imports::linked(db, file, import));
            callee.tool.is_some() || import.is_some_and(|import| program_is_ordered(db, import))
        }
        Effect::Decide { .. }
        | Effect::Generate { .. }
        | Effect::Try { .. }
        | Effect::Loop { .. }
        | Effect::Repeat(_) => false,
    }
}
